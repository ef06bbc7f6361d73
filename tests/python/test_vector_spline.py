import pickle

import numpy as np
import pytest
import quaternionic
from scipy.interpolate import CubicSpline

import lusine as lu


def uneven(rng, count, ratio=10):
    return np.cumsum(ratio ** rng.uniform(size=count))


@pytest.mark.parametrize("count", [2, 3, 4, 5, 640, 641, 642, 3000])
@pytest.mark.parametrize("shape", [(), (3,), (2, 3)])
def test_cubic_is_scipys(count, shape):
    rng = np.random.default_rng(count)
    t, values = uneven(rng, count), rng.normal(size=(count, *shape))
    at = rng.uniform(t[0], t[-1], (40, 50))
    ours, theirs = lu.VectorSpline(t, values, "cubic"), CubicSpline(t, values)
    assert np.abs(ours(at) - theirs(at)).max() < 1e-12
    assert np.abs(ours.derivative(t) - theirs(t, 1)).max() < 1e-12
    assert np.array_equal(ours(t), values)


def test_linear_is_numpys():
    rng = np.random.default_rng(1)
    t, values = uneven(rng, 50), rng.normal(size=50)
    at = np.linspace(t[0] - 5, t[-1] + 5, 999)
    ours = lu.VectorSpline(t, values, "linear", outside="hold")
    assert np.abs(ours(at) - np.interp(at, t, values)).max() < 1e-15


def test_smooth_is_the_cubic_on_regular_data():
    t = np.arange(500) / 50
    values = np.stack([np.sin(3 * t), np.cos(7 * t) * t, t**3], axis=1)
    at = np.linspace(0, t[-1], 4001)
    assert np.array_equal(lu.VectorSpline(t, values)(at), lu.VectorSpline(t, values, "cubic")(at))


def test_smooth_never_swings_wide():
    rng = np.random.default_rng(2)
    t, values = uneven(rng, 5000, ratio=1e4), rng.normal(size=5000)
    got = lu.VectorSpline(t, values)(
        t[:-1] + np.linspace(0, 1, 20, endpoint=False)[:, None] * np.diff(t)
    )
    changes = np.pad(np.abs(np.diff(values)), 1)
    slack = np.maximum.reduce([changes[:-2], changes[1:-1], changes[2:]])
    assert np.all(got <= np.maximum(values[:-1], values[1:]) + slack)
    assert np.all(got >= np.minimum(values[:-1], values[1:]) - slack)


def test_outside():
    t, values = np.arange(5.0), np.arange(5.0) ** 2
    extended = lu.VectorSpline(t, values, outside="extend")
    assert np.abs(extended([-2, 6]) - [0, 32]).max() < 1e-13
    assert np.abs(extended.derivative([-2, 6]) - [0, 8]).max() < 1e-13
    assert np.array_equal(lu.VectorSpline(t, values, outside="hold").derivative([-2, 6]), [0, 0])
    with pytest.raises(ValueError, match=r"index 1.* outside"):
        lu.VectorSpline(t, values)([1, 4.5])


def test_it_keeps_its_own_copy_and_pickles():
    t = np.datetime64("2026-01-01", "ns") + np.arange(4) * 10
    values = np.arange(4.0) ** 2
    curve = lu.VectorSpline(t, values)
    values[:] = 0
    assert abs(curve(t[0] + 15) - 2.25) < 1e-14
    assert pickle.loads(pickle.dumps(curve))(t[0] + 15) == curve(t[0] + 15)


@pytest.mark.parametrize(
    ("t", "values", "message"),
    [
        ([0], [1], "at least 2"),
        ([0, 1], [1, 2, 3], "2 times but 3"),
        ([0, 0], [1, 2], "index 1 is repeated"),
        ([0, 1], [[1, 2], [3, np.nan]], "index 1 is NaN"),
    ],
)
def test_bad_input_is_named(t, values, message):
    with pytest.raises(ValueError, match=message):
        lu.VectorSpline(t, values)


def test_angular_velocity_of_components_is_quaternionics():
    rng = np.random.default_rng(3)
    t = uneven(rng, 2000, ratio=3) / 50
    q = lu.unflip(lu.from_rotvec(np.sin(t[:, None] * [1, 2, 3])))
    world = quaternionic.array(lu.to_wxyz(q)).to_angular_velocity(t)
    scaled = q * rng.choice([1, -1, 2], (len(t), 1))
    assert np.abs(lu.angular_velocity(t, scaled, method="components") - world).max() < 1e-12
    body = lu.angular_velocity(t, scaled, "body", method="components")
    assert np.abs(body - lu.unrotate(q, world)).max() < 1e-12


def test_angular_velocity_of_a_steady_spin():
    t, spin = uneven(np.random.default_rng(4), 30) / 10, np.array([1.0, -2, 0.5])
    q = lu.multiply(lu.from_rotvec([1, 2, 3]), lu.from_rotvec(t[:, None] * spin))
    assert np.abs(lu.angular_velocity(t, q, "body") - spin).max() < 1e-12
    assert np.abs(lu.angular_velocity(t, q) - lu.rotate(q, spin)).max() < 1e-12


def test_masked_numbers_are_not_taken_as_data():
    masked = np.ma.array([0, 1.5, 2], mask=[False, True, False])
    for t, values in (([0, 1, 2], masked), (masked, [0, 1, 2])):
        with pytest.raises(ValueError, match="index 1"):
            lu.VectorSpline(t, values)
