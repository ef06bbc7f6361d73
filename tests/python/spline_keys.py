"""Keys for the spline tests, and ways to measure a curve. None of it uses Lusine."""

import numpy as np
from scipy.spatial.transform import Rotation

CLASSICAL = ["squad", "squad-weighted", "catmull-rom", "barry-goldman"]
METHODS = ["smooth", "slerp", *CLASSICAL, "cubic"]
AXIS = np.array([2.0, 1.0, -2.0]) / 3
START = Rotation.from_rotvec([0.7, -0.4, 1.1])


def wander(seed, count=12, ratio=3.0, turns=(0.1, 1.0), closed=False):
    """Intervals from 1 to `ratio`, turns in a range about random axes, and random signs."""
    rng = np.random.default_rng(seed)
    t = np.cumsum(ratio ** rng.random(count))
    axes = rng.normal(size=(count, 3))
    axes *= (rng.uniform(*turns, count) / np.linalg.norm(axes, axis=1))[:, None]
    steps = Rotation.from_rotvec(axes).as_matrix()
    matrices = [START.as_matrix()]
    for step in steps[1:]:
        matrices.append(matrices[-1] @ step)
    if closed:
        matrices[-1] = matrices[0]
    return t, Rotation.from_matrix(matrices).as_quat() * rng.choice([-1, 1], (count, 1))


def harsh(seed, count=40, closed=False):
    return wander(seed, count, ratio=1000, turns=(0, np.pi), closed=closed)


def about_axis(angles):
    """Turns about one fixed axis of the world, with signs that follow the angle."""
    return (Rotation.from_rotvec(np.multiply.outer(angles, AXIS)) * START).as_quat()


def apart(a, b):
    """The angle between rotations."""
    a, b = np.broadcast_arrays(a, b)
    turn = Rotation.from_quat(a.reshape(-1, 4)).inv() * Rotation.from_quat(b.reshape(-1, 4))
    return turn.magnitude().reshape(a.shape[:-1])


def chord_rates(t, q):
    """Each segment's mean angular velocity, in the world's frame."""
    keys = Rotation.from_quat(q)
    return (keys[1:] * keys[:-1].inv()).as_rotvec() / np.diff(t)[:, None]


def within_segments(t, samples):
    """Times of shape (segments, samples), ends included."""
    return np.linspace(t[:-1], t[1:], samples, axis=1)


def norm(vectors):
    return np.linalg.norm(vectors, axis=-1)


def jumps(rate, t, closed=False):
    """How much a rate changes across each inner key, and then across the seam."""
    sizes = norm(rate(t[1:-1]) - rate(np.nextafter(t[1:-1], -np.inf)))
    return np.append(sizes, norm(rate(t[0]) - rate(t[-1]))) if closed else sizes


def acceleration_scales(spline, t, closed=False):
    """The size of the terms that make up the acceleration at those same keys."""
    speeds, durations = norm(spline.velocity(t)), np.diff(t)
    fastest = np.max([speeds[:-1], speeds[1:], apart(spline.q[:-1], spline.q[1:]) / durations], 0)
    scales = fastest / durations + fastest**2
    return (scales + np.roll(scales, -1))[: None if closed else -1]
