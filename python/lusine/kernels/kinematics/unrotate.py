"""Turning a vector back, by the transpose of the rotation's matrix."""

import numpy as np
from numpy.typing import ArrayLike

from .. import Array
from . import _quaternion


def unrotate(orientation: ArrayLike, value: ArrayLike) -> Array:
    return np.einsum("...ji,...j->...i", _quaternion.matrix(orientation), np.asarray(value, float))
