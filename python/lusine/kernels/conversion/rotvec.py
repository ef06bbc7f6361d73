"""A rotation vector's matrix, by Rodrigues's formula, with no quaternion."""

import numpy as np
from numpy.typing import ArrayLike

from .. import Array
from ..kinematics import _quaternion


def matrix(rotvec: ArrayLike) -> Array:
    crossing = np.cross(np.eye(3), np.asarray(rotvec, float)[..., None, :])
    turns = _quaternion.length(rotvec)[..., None, None] / np.pi
    return np.eye(3) + np.sinc(turns) * crossing + np.sinc(turns / 2) ** 2 / 2 * crossing @ crossing
