"""Plain quaternion arithmetic for the references. A quaternion is the last axis, (x, y, z, w)."""

import numpy as np
from numpy.typing import ArrayLike

from .. import Array


def length(items: ArrayLike) -> Array:
    """Return the length along the last axis, with no square to overflow or underflow."""
    return np.hypot.reduce(np.asarray(items, float), axis=-1)


def unit(q: ArrayLike) -> Array:
    return np.asarray(q, float) / length(q)[..., None]


def random(rng: np.random.Generator, count: int) -> Array:
    """Return uniformly distributed unit quaternions."""
    return unit(rng.normal(size=(count, 4)))


def multiply(a: ArrayLike, b: ArrayLike) -> Array:
    """Multiply as pairs of complex numbers: (w + x i) + (y + z i) j."""
    (a1, a2), (b1, b2) = (
        (q[..., 3] + 1j * q[..., 0], q[..., 1] + 1j * q[..., 2])
        for q in (np.asarray(a, float), np.asarray(b, float))
    )
    first, second = a1 * b1 - a2 * b2.conj(), a1 * b2 + a2 * b1.conj()
    return np.stack([first.imag, second.real, second.imag, first.real], axis=-1)


def conjugate(q: ArrayLike) -> Array:
    return np.asarray(q, float) * [-1, -1, -1, 1]


def pure(v: ArrayLike) -> Array:
    """Return the quaternion (v, 0)."""
    return np.insert(np.asarray(v, float), 3, 0, axis=-1)


def matrix(q: ArrayLike) -> Array:
    """Return the rotation's matrix, whose columns are q i q*, q j q* and q k q*."""
    turn = unit(q)[..., None, :]
    columns = multiply(multiply(turn, np.eye(3, 4)), conjugate(turn))
    return columns[..., :3].swapaxes(-1, -2)


def turn(rotvec: ArrayLike) -> Array:
    """Return the turn about a vector by its length."""
    angle = length(rotvec)[..., None]
    vector = np.asarray(rotvec, float) * np.sinc(angle / (2 * np.pi)) / 2
    return np.concatenate([vector, np.cos(angle / 2)], axis=-1)


def apart(a: ArrayLike, b: ArrayLike) -> Array:
    """Return twice the distance from a to the nearer of b and -b.

    Between close unit quaternions that is the angle. An error of length counts too.
    """
    return 2 * np.minimum(length(np.subtract(a, b)), length(np.add(a, b)))
