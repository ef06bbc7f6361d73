"""A cubic in the rotation vector, in Hermite's basis."""

import math

import numpy as np

from .. import Array
from ..kinematics._quaternion import multiply, turn


def jacobian(rotvec: Array) -> Array:
    """Return the matrix from a rotation vector's slope to the body's velocity, by its series."""
    crossing = np.cross(rotvec[..., None, :], np.eye(3))
    return np.sum(
        [np.linalg.matrix_power(crossing, k) / math.factorial(k + 1) for k in range(40)], 0
    )


def cubic(key: Array, chord: Array, leaving: Array, arriving: Array, u: Array) -> Array:
    """Return the curve from a key along a chord, with these velocities per unit of u."""
    slope = np.linalg.solve(jacobian(chord), arriving[..., None])[..., 0]
    u = u[..., None]
    rotvec = u * u * (3 - 2 * u) * chord + u * (1 - u) ** 2 * leaving + u * u * (u - 1) * slope
    return multiply(key, turn(rotvec))
