"""The rotation nearest to a matrix, by a singular value decomposition."""

import numpy as np
from numpy.typing import ArrayLike

from .. import Array


def nearest_rotation(matrix: ArrayLike) -> Array:
    left, _, right = np.linalg.svd(np.asarray(matrix, float))
    left[..., -1] *= np.sign(np.linalg.det(left @ right))[..., None]
    return left @ right
