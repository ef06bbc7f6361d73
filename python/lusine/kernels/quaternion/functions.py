"""Functions of a quaternion (v, w), as the same functions of the complex number w + i |v|."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import Array
from ..kinematics import _quaternion


def _in_plane(function: Callable[[Any], Any], q: ArrayLike) -> Array:
    items = np.asarray(q, float)
    v, w = items[..., :3], items[..., 3:]
    length = _quaternion.length(v)[..., None]
    axis = _quaternion.unit(np.where(length > 0, v, [1, 0, 0]))
    value = function(w + 1j * length)
    return np.concatenate([axis * value.imag, value.real], axis=-1)


def exp(q: ArrayLike) -> Array:
    return _in_plane(np.exp, q)


def log(q: ArrayLike) -> Array:
    return _in_plane(np.log, q)


def sqrt(q: ArrayLike) -> Array:
    return _in_plane(np.sqrt, q)


def inverse(q: ArrayLike) -> Array:
    return _in_plane(lambda z: 1 / z, q)


def power(q: ArrayLike, exponent: ArrayLike) -> Array:
    return _in_plane(lambda z: z ** np.asarray(exponent, float)[..., None], q)
