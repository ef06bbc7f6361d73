"""Slerp, as the sum of its two ends with sines for weights."""

import numpy as np
from numpy.typing import ArrayLike

from .. import Array
from ..kinematics import _quaternion


def arc(a: ArrayLike, b: ArrayLike, u: ArrayLike) -> Array:
    """Keep the signs, and so perhaps go the long way round."""
    start, end = _quaternion.unit(a), _quaternion.unit(b)
    fraction = np.asarray(u, float)[..., None]
    halves = np.arctan2(_quaternion.length(end - start), _quaternion.length(end + start))
    turns = 2 * halves[..., None] / np.pi

    def weight(part: Array) -> Array:
        return part * np.sinc(part * turns) / np.sinc(turns)

    return start * weight(1 - fraction) + end * weight(fraction)


def slerp(a: ArrayLike, b: ArrayLike, u: ArrayLike) -> Array:
    start, end = _quaternion.unit(a), _quaternion.unit(b)
    return arc(start, np.where(np.sum(start * end, axis=-1, keepdims=True) < 0, -end, end), u)
