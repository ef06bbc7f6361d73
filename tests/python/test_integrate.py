import mpmath
import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

import lusine as lu


def apart(a, b):
    return (Rotation.from_quat(a).inv() * Rotation.from_quat(b)).magnitude()


def coning(t, tilt=np.pi / 18, rate=4 * np.pi):
    """A closed form: the orientations, and their angular velocities in the world's frame."""
    c, s, zero = np.cos(rate * t), np.sin(rate * t), 0 * t
    half = np.sin(tilt / 2)
    q = np.stack([half * c, half * s, zero, zero + np.cos(tilt / 2)], axis=1)
    w = rate * np.stack([-np.sin(tilt) * s, np.sin(tilt) * c, zero + 1 - np.cos(tilt)], axis=1)
    return q, w


def solved(rate_at, t):
    """SciPy's solution of the differential equation, for rates in the body's frame."""

    def change(time, q):
        w = rate_at(time)
        return 0.5 * np.append(q[3] * w + np.cross(q[:3], w), -q[:3] @ w)

    return solve_ivp(change, t[[0, -1]], [0, 0, 0, 1.0], "DOP853", t, rtol=1e-12, atol=1e-13).y.T


@pytest.mark.parametrize("frame", ["world", "body"])
def test_coning(frame):
    t = np.arange(2001) / 200
    q, w = coning(t)
    if frame == "body":
        w = Rotation.from_quat(q).apply(w, inverse=True)
    assert apart(lu.integrate(t, w, q[0], frame=frame), q).max() <= 2e-9


def test_error_falls_with_the_sixth_power_of_the_step():
    errors = []
    for count in (101, 201):
        t = np.linspace(0, 2, count)
        q, w = coning(t)
        errors.append(apart(lu.integrate(t, w, q[0], frame="world"), q)[-1])
    assert errors[0] / errors[1] > 50


def test_very_uneven_steps_stay_accurate():
    t = np.sort(np.random.default_rng(1).uniform(0, 10, 4000))
    q, w = coning(t)
    assert apart(lu.integrate(t, w, q[0], frame="world"), q).max() < 1e-5


@pytest.mark.parametrize("count", [0, 1, 2, 3, 4, 5, 6, 7, 263, 264, 1056, 1057, 1090, 40_000])
@pytest.mark.parametrize("frame", ["world", "body"])
def test_steady_spin_of_any_length(count, frame):
    t = np.cumsum(np.random.default_rng(count).uniform(0.001, 0.01, count))
    w, start = np.array([0.3, -0.4, 1.2]), Rotation.from_rotvec([1, 2, 0.5])
    q = lu.integrate(t, np.tile(w, (count, 1)), -3 * start.as_quat(), frame=frame)
    assert q.shape == (count, 4)
    if count:
        turns = Rotation.from_rotvec((t - t[0])[:, None] * w)
        truth = turns * start if frame == "world" else start * turns
        assert apart(q, truth.as_quat()).max() < 1e-12
        assert np.abs(np.linalg.norm(q, axis=1) - 1).max() < 5e-16
        assert np.all(np.sum(q[1:] * q[:-1], axis=1) > 0)


@pytest.mark.parametrize("count", [2, 3, 4, 5, 6, 12])
def test_polynomial_rates_are_followed_through_large_turns(count):
    terms = np.random.default_rng(count).normal(size=(min(count, 6), 3)) * 5
    rate_at = lambda time: np.vander(np.atleast_1d(time), len(terms)) @ terms  # noqa: E731
    t = np.linspace(-1, 1, count)
    truth = solved(lambda time: rate_at(time)[0], t)
    assert apart(lu.integrate(t, rate_at(t), frame="body"), truth).max() < 2e-6


def test_against_mpmaths_taylor_series():
    def change(time, q):
        x, y, z, s = q
        a, b, c = 1 + time, time**3, 2 - time**2
        world = [a * s + b * z - c * y, b * s + c * x - a * z, c * s + a * y - b * x]
        return [part / 2 for part in (*world, -a * x - b * y - c * z)]

    truth = np.array(mpmath.odefun(change, 0, [0, 0, 0, 1])(1), float)
    t = np.linspace(0, 1, 201)
    q = lu.integrate(t, np.column_stack([1 + t, t**3, 2 - t**2]), frame="world")
    assert np.abs(q[-1] - truth).max() < 5e-15


@pytest.mark.parametrize("missing", [1, 3, 8, 20, 200, 5000])
def test_a_dropout_in_noisy_rates_does_not_ring(missing):
    rng = np.random.default_rng(missing)
    t = np.delete(np.arange(missing + 40) / 200, np.s_[20 : 20 + missing])
    spin, noise = np.array([1.0, -2, 3]), 0.01
    for _ in range(20):
        q = lu.integrate(t, spin + rng.uniform(-noise, noise, (40, 3)), frame="body")
        gap = t[20] - t[19]
        truth = Rotation.from_quat(q[19]) * Rotation.from_rotvec(spin * gap)
        assert apart(q[20], truth.as_quat()) < 3 * noise * gap


def test_samples_that_come_in_bursts_do_not_magnify_noise():
    rng = np.random.default_rng(2)
    t = (np.arange(300)[:, None] * 0.02 + np.arange(3) * 1e-6).ravel()
    w = rng.uniform(-0.01, 0.01, (len(t), 3))
    q = lu.integrate(t, w, frame="body")
    assert np.all(apart(q[1:], q[:-1]) < 0.04 * np.diff(t))


@pytest.mark.parametrize(("hold", "used"), [(True, 0), ("after", 0), ("before", 1)])
def test_held_rates_are_plain_steps(hold, used):
    rng = np.random.default_rng(3)
    t, w = np.cumsum(rng.uniform(0.01, 3, 80)), rng.normal(size=(80, 3))
    truth = [Rotation.identity()]
    for i, dt in enumerate(np.diff(t)):
        truth.append(truth[-1] * Rotation.from_rotvec(w[i + used] * dt))
    q = lu.integrate(t, w, frame="body", hold=hold)
    assert apart(q, Rotation.concatenate(truth).as_quat()).max() < 1e-13


@pytest.mark.parametrize("frame", ["world", "body"])
def test_where_a_series_ends_changes_only_rounding(frame):
    t, w = np.arange(700) / 10, np.random.default_rng(2).normal(size=(700, 3))
    whole = lu.integrate(t, w, [1, 2, 3, 4], frame=frame, hold=True)
    for count in range(1, 400):
        start = lu.integrate(t[:count], w[:count], [1, 2, 3, 4], frame=frame, hold=True)
        assert np.abs(start - whole[:count]).max() < 5e-15
        assert np.abs(np.linalg.norm(start, axis=1) - 1).max() < 5e-16


def test_rates_of_a_trajectory_integrate_back_to_it():
    t = np.arange(1000) / 200
    q, _ = coning(t)
    back = lu.integrate(t, lu.angular_velocity(t, q, "body"), q[0], frame="body")
    assert apart(back, q).max() < 1e-5


def test_dates_keep_their_nanoseconds_and_float32_stays():
    t = np.datetime64("2026-01-01", "ns") + np.arange(5) * 101
    w = np.tile(np.float32([0, 0, 1e6]), (5, 1))
    q = lu.integrate(t, w, frame="body")
    assert q.dtype == np.float32
    assert abs(lu.to_rotvec(q[-1])[2] - 0.404) < 1e-7


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"t": [0, 1, 1]}, "index 2 is repeated"),
        ({"t": [0, 2, 1]}, "index 2 goes back"),
        ({"t": [0, 1]}, "2 times but 3"),
        ({"w": [[0, 0, 0], [0, np.nan, 0], [0, 0, 0]]}, "index 1 is NaN"),
        ({"w": np.full((3, 3), 1e300)}, "index 1 is too large"),
        ({"w": np.zeros((3, 4))}, r"\(n, 3\)"),
        ({"initial": [0, 0, 0, 0]}, "initial orientation is zero"),
        ({"initial": [0, 0, 1]}, r"\(4,\)"),
        ({"frame": "local"}, "body"),
        ({"hold": "always"}, "before"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        lu.integrate(**{"t": [0, 1, 2], "w": np.zeros((3, 3)), "frame": "body", **change})


def test_the_frame_has_no_default():
    with pytest.raises(TypeError, match="frame"):
        lu.integrate([0, 1], np.zeros((2, 3)))
