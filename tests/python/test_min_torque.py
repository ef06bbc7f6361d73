import numpy as np
import pytest
from scipy.interpolate import CubicSpline

import lusine as lu


def size(vectors):
    return np.linalg.norm(vectors, axis=-1)


def keys(seed, count, ratio, closed=False):
    rng = np.random.default_rng(seed)
    q = lu.random(count, rng)
    q[-1] = q[0] if closed else q[-1]
    return np.cumsum(ratio ** rng.uniform(size=count)), q


def assert_twice_differentiable(curve):
    t, torque = curve.t, curve.torque()
    assert torque.jumps == 0
    before, after = np.nextafter(t[1:-1], 0), t[1:-1]
    if curve.closed:
        before, after = np.append(before, t[-1]), np.append(after, t[0])
    assert np.all(size(curve.acceleration(before) - curve.acceleration(after)) < 1e-8 * torque.peak)


@pytest.mark.parametrize("count", [3, 4, 33, 34, 66, 150])
@pytest.mark.parametrize("closed", [False, True])
def test_it_is_smooth_and_beats_the_cubic(count, closed):
    t, q = keys(count, count, 5, closed)
    curve = lu.Spline(t, q, "min-torque", closed=closed)
    assert lu.distance(curve(t), q).max() < 1e-14
    assert_twice_differentiable(curve)
    assert curve.torque().rms <= lu.Spline(t, q, "cubic", closed=closed).torque().rms * (1 + 1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_harsh_keys(seed):
    t, q = keys(seed, 12, 1000, closed=seed % 2)
    q[4] = lu.multiply(q[3], [0.6, 0.8, 0, 0])  # Half a turn on.
    q[7] = -q[6]
    curve = lu.Spline(t, q, "min-torque", closed=seed % 2)
    assert lu.distance(curve(t), q).max() < 1e-14
    assert_twice_differentiable(curve)
    assert curve.torque().rms < lu.Spline(t, q, closed=seed % 2).torque().rms


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("path", ["shortest", "as-given"])
def test_segments_that_spin_hundreds_of_turns_are_no_worse_than_the_cubic(seed, path):
    rng = np.random.default_rng(seed)
    t, q = np.cumsum(rng.choice([1, 3000], 8)), lu.random(8, rng)
    found, cubic = (lu.Spline(t, q, name, path=path).torque() for name in ("min-torque", "cubic"))
    assert found.jumps == 0
    assert found.rms <= cubic.rms * (1 + 1e-6)


@pytest.mark.parametrize("turn", [1e-9, 1])
def test_about_one_axis_it_is_the_natural_cubic_spline(turn):
    rng = np.random.default_rng(1)
    t, angles = np.cumsum(rng.uniform(0.5, 2, 100)), turn * np.cumsum(rng.uniform(-1, 1, 100))
    curve = lu.Spline(t, lu.from_rotvec(np.outer(angles, [0, 0.6, 0.8])), "min-torque")
    at = np.linspace(t[0], t[-1], 1000)
    truth = np.outer(CubicSpline(t, angles, bc_type="natural")(at, 1), [0, 0.6, 0.8])
    assert np.abs(curve.velocity(at) - truth).max() < 1e-6 * turn


def test_it_satisfies_the_euler_lagrange_equation():
    """Between keys, w'' - w x w' is constant, where w is the velocity in the world's frame."""
    t, q = np.array([0.0, 1, 2, 3]), lu.from_rotvec([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 1]])
    at, dt = np.linspace(1.1, 1.9, 8), 1e-5

    def wander(curve):
        jerk = (curve.acceleration(at + dt) - curve.acceleration(at - dt)) / (2 * dt)
        momentum = jerk - np.cross(curve.velocity(at), curve.acceleration(at))
        return size(momentum - momentum.mean(axis=0)).max() / size(momentum).max()

    assert wander(lu.Spline(t, q, "min-torque")) < 0.02
    assert wander(lu.Spline(t, q, "cubic")) > 0.05


@pytest.mark.parametrize("closed", [False, True])
def test_two_keys(closed):
    q = lu.from_rotvec([[1, 2, 0], [1, 2, 0] if closed else [0, -1, 1]])
    at = np.linspace(2, 5, 20)
    curve = lu.Spline([2, 5], q, "min-torque", closed=closed)
    assert lu.distance(curve(at), lu.slerp(q[0], q[1], (at - 2) / 3)).max() < 1e-13


@pytest.mark.parametrize("closed", [False, True])
def test_a_whole_turn_as_given(closed):
    q = [[0, 0, 0, 1], [0, 0, 0, -1]]
    curve = lu.Spline([0, 1], q, "min-torque", closed=closed, path="as-given")
    assert np.abs(size(curve.velocity(np.linspace(0, 1, 9))) - 2 * np.pi).max() < 1e-9


def test_the_long_way_round_keeps_its_signs():
    t, q = keys(2, 40, 3)
    curve = lu.Spline(t, q, "min-torque", path="as-given")
    assert np.abs(curve(t) - q).max() < 1e-14
    assert np.abs(np.diff(curve(np.linspace(t[0], t[-1], 5000)), axis=0)).max() < 0.1
    assert_twice_differentiable(curve)


@pytest.mark.parametrize("frame", ["world", "body"])
@pytest.mark.parametrize("given", [np.s_[:], np.s_[::39]])
def test_given_velocities_are_met(frame, given):
    t, q = keys(3, 40, 3)
    w = np.random.default_rng(3).normal(size=(40, 3))[given]
    curve = lu.Spline(t, q, "min-torque", velocities=w, frame=frame)
    assert np.abs(curve.velocity(t[given], frame) - w).max() < 1e-13
    assert_twice_differentiable(curve)


@pytest.mark.parametrize(("scale", "start"), [(1e-9, 0), (1e9, 0), (1, 2.0**30)])
def test_the_clock_does_not_matter(scale, start):
    t, q = keys(4, 50, 4)
    t = np.round(t * 64) / 64
    rms = lu.Spline(t * scale + start, q, "min-torque").torque().rms
    assert rms * scale**2 == pytest.approx(lu.Spline(t, q, "min-torque").torque().rms, rel=1e-6)


def test_progress_rises_and_can_stop_the_search():
    t, q = keys(5, 600, 3)
    fractions = []
    lu.Spline(t, q, "min-torque", progress=fractions.append)
    assert fractions == sorted(fractions)
    assert 0 <= fractions[0] < fractions[-2] < fractions[-1] == 1

    def interrupt(fraction):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        lu.Spline(t, q, "min-torque", progress=interrupt)
