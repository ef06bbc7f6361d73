import itertools
import signal
from typing import get_args

import numpy as np
import pytest
import quaternionic
from scipy.integrate import quad
from scipy.interpolate import CubicSpline
from scipy.optimize import minimize_scalar

import lusine as lu
from lusine._spline import Method

METHODS = get_args(Method)


def about_z(angles):
    return lu.from_rotvec(np.outer(angles, [0, 0, 1]))


def keys(seed, count=6, ratio=4):
    rng = np.random.default_rng(seed)
    return np.cumsum(ratio ** rng.uniform(size=count)) / ratio, lu.random(count, rng)


def size(vectors):
    return np.linalg.norm(vectors, axis=-1)


def test_slerp_is_all_jumps():
    found = lu.Spline([0, 1, 3, 4], about_z([0, 1, 0.5, 0]), "slerp", closed=True).torque()
    assert found == pytest.approx((3 / 4, 0, 0, 1.25 + 0.25 + 1.5), abs=1e-14)


def test_a_rest_to_rest_turn_has_its_closed_form():
    found = lu.Spline([0, 2], about_z([0, 1]), "cubic", velocities=np.zeros((2, 3))).torque()
    assert found == pytest.approx((3 / 4, 3**0.5 / 2, 3 / 2, 0), abs=1e-10)


@pytest.mark.parametrize("method", METHODS)
def test_against_scipys_quadrature(method):
    t, q = keys(1)
    curve = lu.Spline(t, q, method)
    torque = lambda time: size(curve.acceleration(time))  # noqa: E731
    spans = list(itertools.pairwise(t))
    integrals = [
        sum(quad(lambda x, p=p: torque(x) ** p, *span, limit=200, epsrel=1e-9)[0] for span in spans)
        for p in (1, 2)
    ]
    jumps = size(curve.velocity(t[1:-1]) - curve.velocity(np.nextafter(t[1:-1], 0))).sum()
    dense = np.concatenate([np.linspace(a, np.nextafter(b, 0), 20_000) for a, b in spans])

    found, duration = curve.torque(), t[-1] - t[0]
    assert found.jumps == pytest.approx(jumps, abs=1e-9)
    assert found.mean == pytest.approx((integrals[0] + jumps) / duration, rel=1e-7)
    assert found.rms == pytest.approx((integrals[1] / duration) ** 0.5, rel=1e-7, abs=1e-12)
    assert found.peak == pytest.approx(torque(dense).max(), rel=1e-4, abs=1e-12)


def test_a_spike_far_narrower_than_the_first_samples_is_found():
    # The squad's two inner curves pass within 1e-5 of opposite each other.
    turn = np.array([[0, 0, 0], [1e-5, 0, 0], [1e-5, 0, 0], [0, 0, 0]])
    rates = np.array([[0, 0, 0], [0, 0, 10], [0, 0, -15.3], [0, 0, 0]])
    q = lu.from_rotvec(turn * [[0], [0], [4], [0]])
    curve = lu.Spline([0, 1, 2, 3], q, "squad", velocities=rates)
    torque = lambda time: size(curve.acceleration(time))  # noqa: E731
    dense = np.linspace(0, 3, 300_001)
    top = dense[np.argmax(torque(dense))]
    best = minimize_scalar(
        lambda x: -torque(top + x), bounds=(-1e-5, 1e-5), options={"xatol": 1e-15}
    )
    offsets = np.geomspace(1e-11, 0.1, 100_000)
    near = top + best.x + np.concatenate([-offsets[::-1], offsets])
    change = size(np.diff(curve.velocity(np.union1d(dense, near)), axis=0)).sum()

    found = curve.torque()
    assert found.peak > 1e8
    assert found.peak >= -best.fun * (1 - 1e-6)
    assert found.mean == pytest.approx(change / 3, rel=1e-4)


@pytest.mark.parametrize("samples", [4, 5, 100, 673, 674, 675, 5000])
def test_sampled_is_quaternionic_with_scipy(samples):
    t, q = keys(2)
    curve = lu.Spline(t, q, "squad")
    at = np.linspace(t[0], t[-1], samples)
    w = quaternionic.array(lu.to_wxyz(curve(at))).to_angular_velocity(at)
    sizes = size(CubicSpline(at, w)(at, 1))
    found = curve.torque(samples=samples)
    mean = CubicSpline(at, sizes).integrate(t[0], t[-1]) / (t[-1] - t[0])
    assert (found.mean, found.peak) == pytest.approx((mean, sizes.max()), rel=1e-9)


@pytest.mark.parametrize("samples", [-1, 0, 1, 10**12])
def test_a_bad_number_of_samples_is_refused(samples):
    with pytest.raises(ValueError, match="number of samples"):
        lu.Spline(*keys(3)).torque(samples=samples)


def test_compare_has_every_method():
    t, q = keys(4)
    fractions = []
    table = lu.compare(t, q, progress=fractions.append)
    assert dict(table) == {method: lu.Spline(t, q, method).torque() for method in METHODS}
    assert [line.split()[0] for line in str(table).splitlines()] == ["method", *METHODS]
    assert table.rows()[0] == {"method": "smooth", **table["smooth"]._asdict(), "error": None}
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_a_method_that_fails_does_not_sink_the_rest():
    table = lu.compare(*keys(5), ends="natural")
    assert np.isnan(table["slerp"].mean)
    assert f"failed: {table.errors['slerp']}" in str(table)
    assert table["min-torque"].rms < table["cubic"].rms


def test_compare_refuses_bad_keys():
    with pytest.raises(ValueError, match="index 1 is repeated"):
        lu.compare([0, 0], about_z([0, 1]))


@pytest.mark.parametrize("method", METHODS)
def test_constant_speed_follows_the_same_path_evenly(method):
    t, q = keys(6, ratio=2)
    curve = lu.Spline(t, q, method)
    steady = curve.constant_speed()
    speed = lambda time: size(curve.velocity(time))  # noqa: E731
    lengths = [quad(speed, *span, epsrel=1e-11, limit=200)[0] for span in itertools.pairwise(t)]
    rate = sum(lengths) / (t[-1] - t[0])
    assert np.abs(steady.t - t[0] - np.cumsum([0, *lengths]) / rate).max() < 1e-8
    assert lu.distance(steady(steady.t), q).max() < 1e-12

    at, dt = np.linspace(t[0] + 0.01, t[-1] - 0.01, 300), 1e-6
    assert np.abs(size(steady.velocity(at)) / rate - 1).max() < 1e-8
    turned = lu.to_rotvec(lu.multiply(steady(at + dt), lu.conjugate(steady(at - dt))))
    assert np.abs(turned / (2 * dt) - steady.velocity(at)).max() < 1e-6
    change = (steady.velocity(at + dt) - steady.velocity(at - dt)) / (2 * dt)
    assert np.all(size(change - steady.acceleration(at)) < 1e-5 * (1 + size(change)))

    dense = steady.velocity(np.linspace(t[0], t[-1], 40_000))
    variation = size(np.diff(dense, axis=0)).sum() / (t[-1] - t[0])
    assert steady.torque().mean == pytest.approx(variation, rel=2e-3)


def test_constant_speed_skips_rests_and_counts_reversals():
    axis = np.array([2, 3, 6]) / 7
    curve = lu.Spline(np.arange(5), lu.from_rotvec(np.outer([0, 0, 1, 1, 0], axis)))
    steady, at = curve.constant_speed(), np.linspace(0, 4, 81)
    assert np.abs(lu.to_rotvec(steady(at)) @ axis - (1 - np.abs(at - 2) / 2)).max() < 1e-12
    assert np.abs(size(steady.velocity(at)) - 0.5).max() < 1e-12
    assert steady.torque() == pytest.approx((0.25, 0, 0, 1), abs=1e-9)


def test_constant_speed_turns_back_inside_a_piece():
    rates = [[0, 0, 4], [0, 0, -2]]
    steady = lu.Spline([0, 1], about_z([0, 1]), "cubic", velocities=rates).constant_speed()
    assert steady.torque() == pytest.approx((10 / 3, 0, 0, 10 / 3), abs=1e-9)


def test_constant_speed_of_a_curve_that_never_moves():
    steady = lu.Spline([0, 1], about_z([1, 1])).constant_speed()
    assert lu.distance(steady([0, 0.3, 1]), about_z([1])).max() < 1e-15
    assert not steady.velocity([0, 0.3, 1]).any()
    assert steady.torque() == (0, 0, 0, 0)


def test_threads_and_instruction_sets_change_no_bit():
    t, q = keys(7, count=130)
    q[-1] = q[0]
    dense = np.linspace(t[0], t[-1], 20_000)

    def results():
        curve = lu.Spline(t, q, "min-torque", closed=True)
        w = curve.velocity(dense)
        parts = [curve.torque(), curve.torque(5000), curve.constant_speed()(dense[::10])]
        parts += [lu.integrate(dense, w, frame="world"), lu.VectorSpline(dense, w)(t)]
        return b"".join(np.array(part).tobytes() for part in parts)

    threads, isa = lu.threads(), lu.isa()
    try:
        lu.set_threads(5)
        many = results()
        lu.set_threads(1)
        lu.set_isa("scalar")
        assert results() == many
    finally:
        lu.set_threads(threads)
        lu.set_isa(isa)


@pytest.mark.parametrize("samples", [None, 10**8])
def test_a_signal_stops_a_long_measurement(samples):
    curve = lu.Spline(None, lu.random(200_000, 1), "barry-goldman")
    calls = itertools.count()

    # A signal that waited for the whole measurement would be handled only once.
    def stop_at_second_call(*_):
        if next(calls) == 1:
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGVTALRM, stop_at_second_call)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.02, 0.02)
    try:
        with pytest.raises(KeyboardInterrupt):
            curve.torque(samples)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
