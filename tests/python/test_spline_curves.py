"""What each spline method draws."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation, RotationSpline
from spline_keys import (
    AXIS,
    CLASSICAL,
    METHODS,
    about_axis,
    acceleration_scales,
    apart,
    chord_rates,
    harsh,
    jumps,
    norm,
    wander,
    within_segments,
)
from spline_mpmath import Segment

import lusine as lu

every_method = pytest.mark.parametrize("method", METHODS)
open_and_closed = pytest.mark.parametrize("closed", [False, True])

KEYS = {
    "gentle": wander(1, 6),
    "wide": wander(2, 6, turns=(2, np.pi)),
    "harsh": harsh(3, 6),
    "tiny": wander(4, 6, turns=(1e-10, 1e-9)),
}


@every_method
@pytest.mark.parametrize("kind", KEYS)
def test_curve_and_rates_match_mpmath(method, kind):
    t, q = KEYS[kind]
    s = lu.Spline(t, q, method)
    for i in 1, 2, 3:
        rates = s.velocity(t[i : i + 2], "body")
        segment = Segment(method, t[i - 1 : i + 3], s.q[i - 1 : i + 3], rates)
        at = t[i] + np.array([0, 0.31, 0.83]) * (t[i + 1] - t[i])
        orientations, velocities, accelerations = zip(*map(segment.motion, at), strict=True)
        speed = norm(velocities).max()
        scale = norm(accelerations).max() + speed**2 + speed / (t[i + 1] - t[i])
        assert norm(s(at) - orientations).max() < (1e-12 if kind == "harsh" else 1e-14)
        assert norm(s.velocity(at) - velocities).max() < 1e-11 * speed
        assert norm(s.acceleration(at) - accelerations).max() < 1e-10 * scale


@every_method
@open_and_closed
@pytest.mark.parametrize("path", ["shortest", "as-given"])
def test_harsh_keys_are_met(method, closed, path):
    for seed in range(5):
        t, q = wander(seed) if (method, path) == ("cubic", "as-given") else harsh(seed)
        q = lu.unflip(q) if method == "cubic" else q
        t, q = (np.append(t, t[-1] + 2), np.vstack([q, q[0]])) if closed else (t, q)
        s = lu.Spline(t, q, method, closed, path)
        assert norm(s(t) - (q if path == "as-given" else lu.unflip(q))).max() < 4e-15
        assert apart(s(np.nextafter(t[1:], 0)), q[1:]).max() < 1e-7
        assert np.abs(norm(s(within_segments(t, 20))) - 1).max() < 1e-13


@pytest.mark.parametrize("method", [*CLASSICAL, "smooth", "cubic"])
@open_and_closed
def test_velocity_is_continuous(method, closed):
    # Between harsh keys, the classical curves' control points wrap round.
    t, q = (wander if method in CLASSICAL else harsh)(5, closed=closed)
    s = lu.Spline(t, q, method, closed)
    assert jumps(s.velocity, t, closed).max() < 1e-9


@every_method
def test_body_rates_are_world_rates_turned_back(method):
    t, q = wander(6)
    s = lu.Spline(t, q, method)
    at = within_segments(t, 5).ravel()
    for rate in s.velocity, s.acceleration:
        assert_allclose(
            Rotation.from_quat(s(at)).apply(rate(at, "body")), rate(at), 0, 1e-14, False
        )


@every_method
@open_and_closed
def test_equal_keys_are_still(method, closed):
    q = about_axis(np.ones(5)) * [[1], [-1], [2], [1], [-4]]
    q[[2, 4]] = q[0]
    s = lu.Spline([0, 1, 1.001, 5, 6], q, method, closed)
    at = np.linspace(0, 6, 50)
    assert_array_equal(s(at), np.tile(q[0], (50, 1)))
    assert not s.velocity(at).any()
    assert not s.acceleration(at).any()


@every_method
@pytest.mark.parametrize("count", [2, 3, 4, 9])
@pytest.mark.parametrize(("path", "rate"), [("shortest", 1.5), ("as-given", 2.9)])
def test_steady_spin_stays_steady(method, count, path, rate):
    t = np.cumsum([0.3, 2, 0.1, 1, 1.9, 0.02, 0.7, 2, 1.1][:count])
    s = lu.Spline(t, about_axis(rate * t), method, path=path)
    at = np.linspace(t[0], t[-1], 101)
    assert apart(s(at), about_axis(rate * at)).max() < 1e-13
    assert norm(s.velocity(at) - rate * AXIS).max() < 1e-12


@every_method
def test_closed_curve_does_not_depend_on_where_it_starts(method):
    t, q = wander(7, 8, closed=True)
    later_t = np.append(t[3:], t[1:4] + t[-1] - t[0])
    later = lu.Spline(later_t, np.vstack([q[3:], q[1:4]]), method, closed=True)
    at = np.linspace(t[3], t[-1], 60)
    assert apart(lu.Spline(t, q, method, closed=True)(at), later(at)).max() < 1e-12


@every_method
@pytest.mark.parametrize("count", [2, 3])
def test_smallest_closed_curves(method, count):
    t, q = wander(8, count, closed=True)
    s = lu.Spline(t, q, method, closed=True)
    assert apart(s(t), q).max() < 4e-15
    assert method == "slerp" or jumps(s.velocity, t, closed=True).max() < 1e-12


@pytest.mark.parametrize("method", [*CLASSICAL, "smooth", "cubic"])
@pytest.mark.parametrize("frame", ["world", "body"])
@pytest.mark.parametrize("keys", [slice(None), [0, -1]])
@open_and_closed
def test_given_velocities_are_met(method, frame, keys, closed):
    t, q = wander(9, closed=closed)
    given = 0.4 * np.random.default_rng(0).normal(size=(len(t), 3))
    given[-1] = given[0] if closed else given[-1]
    s = lu.Spline(t, q, method, closed, velocities=given[keys], frame=frame)
    assert norm(s.velocity(t[keys], frame) - given[keys]).max() < 1e-13
    assert jumps(s.velocity, t).max() < 1e-12


@pytest.mark.parametrize("method", ["smooth", "cubic", "catmull-rom"])
def test_natural_ends_have_no_acceleration(method):
    t, q = wander(10, turns=(0.6, 1), ratio=1.5)
    assert norm(lu.Spline(t, q, method, ends="natural").acceleration(t[[0, -1]])).max() < 1e-12


@every_method
def test_chord_ends(method):
    t, q = wander(11)
    s = lu.Spline(t, q, method, ends="chord")
    assert norm(s.velocity(t[[0, -1]]) - chord_rates(t, q)[[0, -1]]).max() < 1e-14


def test_cubic_with_chord_ends_is_scipys():
    t, q = wander(12, 30, turns=(0.01, 0.3))
    ours, theirs = lu.Spline(t, q, "cubic", ends="chord"), RotationSpline(t, Rotation.from_quat(q))
    at = np.linspace(t[0], t[-1], 300)
    assert apart(ours(at), theirs(at).as_quat()).max() < 1e-12
    assert norm(ours.velocity(at, "body") - theirs(at, 1)).max() < 1e-12
    assert norm(ours.acceleration(at, "body") - theirs(at, 2)).max() < 1e-12


@open_and_closed
@pytest.mark.parametrize("ratio", [1, 20, 1000])
@pytest.mark.parametrize("turns", [(0, np.pi), (3, np.pi)])
def test_cubic_converges_on_harsh_keys(closed, ratio, turns):
    for seed, count in enumerate([3, 4, 7, 40, 1200]):
        t, q = wander(seed, count, ratio, turns, closed)
        s = lu.Spline(t, q, "cubic", closed)
        assert (jumps(s.acceleration, t, closed) < 1e-9 * acceleration_scales(s, t, closed)).all()


@pytest.mark.parametrize("slowness", [1, 1e8])
def test_chord_ends_converge_where_scipy_does_not(slowness):
    t, q = harsh(12)
    s = lu.Spline(t * slowness, q, "cubic", ends="chord")
    assert (jumps(s.acceleration, s.t) < 1e-9 * acceleration_scales(s, s.t)).all()


def test_cubic_about_one_axis_is_the_natural_spline_of_the_angle():
    t, _ = harsh(13)
    angles = np.cumsum(np.random.default_rng(13).uniform(-0.5, 0.5, len(t)))
    at = within_segments(t, 7).ravel()
    wanted = about_axis(CubicSpline(t, angles, bc_type="natural")(at))
    assert apart(lu.Spline(t, about_axis(angles), "cubic")(at), wanted).max() < 1e-9


def test_cubic_is_continuous_or_says_that_it_is_not():
    refused = 0
    for seed in range(30):
        t, q = wander(seed, 20, 1000, (0, 0.01))
        try:
            s = lu.Spline(t, q, "cubic", path="as-given")
        except lu.ConvergenceError as error:
            assert "at index" in str(error)
            refused += 1
        else:
            slopes = norm(s.acceleration(within_segments(t, 9))).max()
            assert jumps(s.acceleration, t).max() < 1e-6 * slopes
    assert refused > 0


@open_and_closed
def test_tcb_shapes_the_rates_at_each_key(closed):
    t, q = wander(14, closed=closed)
    tcb = np.random.default_rng(14).uniform(-0.5, 0.5, (len(t), 3))
    s = lu.Spline(t, q, "catmull-rom", closed, tcb=tcb)
    h, chords = np.diff(t)[:, None], chord_rates(t, q)
    tension, continuity, bias = tcb[1:-1].T[:, :, None]
    early = (1 - tension) * (1 + bias) * chords[:-1] * h[1:] / (h[1:] + h[:-1])
    late = (1 - tension) * (1 - bias) * chords[1:] * h[:-1] / (h[1:] + h[:-1])
    leaving, arriving = s.velocity(t[1:-1]), s.velocity(np.nextafter(t[1:-1], 0))
    assert norm(leaving - (1 + continuity) * early - (1 - continuity) * late).max() < 1e-13
    assert norm(arriving - (1 - continuity) * early - (1 + continuity) * late).max() < 1e-13

    at = np.linspace(t[0], t[-1], 50)
    inner = lu.Spline(t, q, "catmull-rom", closed, tcb=tcb[:-1] if closed else tcb[1:-1])
    assert_array_equal(inner(at), s(at))
    one, each = (
        lu.Spline(t, q, "catmull-rom", closed, tcb=rows) for rows in (tcb[0], [tcb[0]] * len(t))
    )
    assert_array_equal(one(at), each(at))


@pytest.mark.parametrize("alpha", [None, 0, 0.5, 1])
def test_alpha_spaces_the_keys(alpha):
    _, q = wander(15, turns=(0.1, 3))
    s = lu.Spline(None, q, alpha=alpha)
    assert s.t[0] == 0
    assert_allclose(np.diff(s.t), apart(q[:-1], q[1:]) ** (alpha or 0), 1e-13, 0, False)


def test_as_given_goes_the_long_way_round():
    q = about_axis(np.array([0, 5.0]))
    assert_allclose(lu.Spline([0, 1], q).velocity(0.5), (5 - 2 * np.pi) * AXIS, 1e-14)
    assert_allclose(lu.Spline([0, 1], q, path="as-given").velocity(0.5), 5 * AXIS, 1e-14)


@every_method
def test_outside(method):
    t, q = wander(16)
    at = np.array([t[0] - 9, t[3], t[-1] + 0.5, t[0] - 0.1, t[0] - 0.2, t[-1]])
    nearest, beyond = np.clip(at, t[0], t[-1]), (at < t[0]) | (at > t[-1])
    plain = lu.Spline(t, q, method)
    held, extended = (lu.Spline(t, q, method, outside=outside) for outside in ("hold", "extend"))

    assert norm(held(at) - plain(nearest)).max() < 2e-15
    assert_array_equal(held.velocity(at), plain.velocity(nearest) * ~beyond[:, None])
    rates = plain.velocity(nearest)
    turned = Rotation.from_rotvec(rates * (at - nearest)[:, None]) * Rotation.from_quat(held(at))
    assert apart(extended(at), turned.as_quat()).max() < 1e-14
    assert norm(extended.velocity(at) - rates).max() < 1e-14
    for s in held, extended:
        assert_array_equal(s.acceleration(at), plain.acceleration(nearest) * ~beyond[:, None])
