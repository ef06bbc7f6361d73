"""Turning a vector, by the rotation's matrix."""

import numpy as np
from numpy.typing import ArrayLike

from .. import Array
from . import _quaternion


def rotate(orientation: ArrayLike, value: ArrayLike) -> Array:
    return np.einsum("...ij,...j->...i", _quaternion.matrix(orientation), np.asarray(value, float))
