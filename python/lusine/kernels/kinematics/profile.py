"""The mean by the quaternions' principal axis, and alignment by a singular value decomposition."""

import numpy as np

from .. import Array
from ..conversion.matrix import nearest_rotation
from . import _quaternion


def mean(q: Array, weights: Array) -> Array:
    """Return a quaternion."""
    units = _quaternion.unit(q)
    return np.linalg.eigh((units.T * weights) @ units)[1][:, -1]


def align(a: Array, b: Array, weights: Array) -> Array:
    """Return a matrix."""
    return nearest_rotation((a.T * weights) @ b)
