"""Euler angles, as a product of the matrices of plane rotations."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from .. import Array

SEQUENCES = [
    a + b + c for axes in ("xyz", "XYZ") for a, b, c in product(axes, repeat=3) if a != b != c
]


def _about(axis: str, angle: Array) -> Array:
    i, j, k = ("xyz".index(axis.lower()) + np.arange(3)) % 3
    result = np.zeros((*angle.shape, 3, 3))
    result[..., i, i] = 1
    result[..., j, j] = result[..., k, k] = np.cos(angle)
    result[..., k, j] = np.sin(angle)
    result[..., j, k] = -np.sin(angle)
    return result


def matrix(seq: str, angles: ArrayLike) -> Array:
    result: Array = np.eye(3)
    for axis, angle in zip(seq, np.moveaxis(np.asarray(angles, float), -1, 0), strict=True):
        result = result @ _about(axis, angle) if seq.isupper() else _about(axis, angle) @ result
    return result


def convention(seq: str, unit: float = 1.0) -> dict[str, ArrayLike]:
    """Return the fields of the laws' struct for a sequence."""
    axes = np.eye(3)[["xyz".index(axis) for axis in seq.lower()]]
    return {"axes": axes, "sense": -1.0 if seq.isupper() else 1.0, "unit": unit}
