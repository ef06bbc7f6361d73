"""The promises of the default spline."""

import numpy as np
import pytest
from spline_keys import (
    AXIS,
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

import lusine as lu


@pytest.mark.parametrize("count", [3, 4, 10, 2500])
@pytest.mark.parametrize("start", [0, 0.3, 1])
def test_steady_acceleration_is_reproduced(count, start):
    t = np.cumsum(30 ** np.random.default_rng(count).random(count))
    t = (t - t[0]) / (t[-1] - t[0])
    gain = -1 if start == 1 else 2  # The last case slows down to a stop.
    s = lu.Spline(t, about_axis(start * t + gain * t**2 / 2))
    at = within_segments(t, 5).ravel()
    assert apart(s(at), about_axis(start * at + gain * at**2 / 2)).max() < 1e-13
    assert norm(s.velocity(at) - np.outer(start + gain * at, AXIS)).max() < 1e-13 * count


@pytest.mark.parametrize("held", [0, 4, 8])
def test_two_equal_keys_hold_still(held):
    t, q = harsh(held, 10)
    q[held + 1] = -q[held]
    s = lu.Spline(t, q)
    at = np.linspace(t[held], t[held + 1], 20, endpoint=False)
    assert (s(at) == s.q[held]).all()
    assert not s.velocity(at).any()


def mixed_turns(seed, closed):
    t, q = wander(seed, 300, 1000, (0, 0.02), closed)
    wide = np.random.default_rng(seed).random(300) < 0.3
    wide[[0, -1]] = False
    q[wide] = harsh(seed, 300)[1][wide]
    return t, q


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize(
    "keys",
    [
        lambda seed, closed: harsh(seed, 3 + seed, closed),
        lambda seed, closed: harsh(seed, 1020 + 20 * seed, closed),
        lambda seed, closed: wander(seed, 300, 1.5, (3.1, np.pi), closed),
        lambda seed, closed: wander(seed, 300, 1000, (0, 0.1), closed),
        mixed_turns,
    ],
)
def test_it_stays_near_its_keys_and_is_smooth_where_no_cap_binds(keys, closed):
    for seed in range(5):
        t, q = keys(seed, closed)
        s = lu.Spline(t, q, closed=closed)
        reach = apart(q[:-1, None], s(within_segments(t, 12))).max(axis=1)
        assert (reach <= 2 * apart(q[:-1], q[1:])).all()

        chords = norm(chord_rates(t, q))
        slower = np.minimum(chords, np.roll(chords, -1))[: None if closed else -1]
        speeds = norm(s.velocity(t[1 : None if closed else -1]))
        assert (speeds <= 3.000001 * slower).all()
        smooth = jumps(s.acceleration, t, closed) < 1e-9 * acceleration_scales(s, t, closed)
        assert smooth[speeds < 2.999999 * slower].all()


@pytest.mark.parametrize("closed", [False, True])
def test_it_is_the_cubic_where_no_cap_binds(closed):
    t = np.cumsum(2 ** np.random.default_rng(1).random(3000))
    phase = (t - t[0]) / (t[-1] - t[0]) * 400 * np.pi
    q = lu.from_rotvec(np.stack([np.sin(phase), np.cos(phase), 0.3 * np.sin(2 * phase)], axis=1))
    cubic = lu.Spline(t, q, "cubic", closed, ends=None if closed else "parabolic")
    at = within_segments(t, 3)
    assert norm(lu.Spline(t, q, closed=closed)(at) - cubic(at)).max() < 1e-13


def test_motion_about_one_axis_stays_on_it():
    rng = np.random.default_rng(2)
    for ratio in 1, 3, 1000:
        t = np.cumsum(ratio ** rng.random(500))
        s = lu.Spline(t, about_axis(np.cumsum(rng.uniform(-1, 3.14, 500))))
        assert norm(np.cross(s.velocity(within_segments(t, 4)), AXIS)).max() < 1e-10


def test_it_never_fails_on_whole_turns():
    t, q = wander(3, 200, 1000, (0, 1e-3))
    q[50:60] = q[50] * (-1) ** np.arange(10)[:, None]
    s = lu.Spline(t, q, path="as-given")
    at = within_segments(t, 10)
    assert norm(s(t) - q).max() < 4e-15
    assert np.isfinite(s.acceleration(at)).all()
    assert (norm(s.velocity(at)).max(axis=1) * np.diff(t) < 60).all()
