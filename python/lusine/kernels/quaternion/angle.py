"""Angles, from the eigenvalues of rotation matrices: 1 and exp(+-i angle)."""

import numpy as np
from numpy.typing import ArrayLike

from .. import Array
from ..kinematics import _quaternion


def angle(q: ArrayLike) -> Array:
    return distance([0, 0, 0, 1], q)


def distance(a: ArrayLike, b: ArrayLike) -> Array:
    between = _quaternion.matrix(b) @ _quaternion.matrix(a).swapaxes(-1, -2)
    return np.abs(np.angle(np.linalg.eigvals(between))).max(axis=-1)
