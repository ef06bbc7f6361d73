"""Sets of rotations: drawing them at random, and finding the one that fits many best."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _lusine
from ._elementwise import Shape, as_array, check_items, float_type, precision

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike

    from ._elementwise import Floats


def random(
    n: int | tuple[int, ...] | None = None,
    rng: np.random.Generator | np.random.RandomState | int | None = None,
    dtype: DTypeLike = np.float64,
) -> Floats:
    """Return n uniformly distributed unit quaternions, or one if n is None. n may be a shape.

    `rng` is a NumPy generator, from which one number is drawn, or a seed for one.

    >>> lu.random(1000, rng=7).shape
    (1000, 4)
    """
    shape = () if n is None else tuple(n) if isinstance(n, tuple | list) else (n,)
    generator = rng if isinstance(rng, np.random.RandomState) else np.random.default_rng(rng)
    result = np.empty((*shape, 4), float_type(dtype))
    _lusine.fill_random(result, int(generator.random() * 2**53))
    return result


def mean(q: ArrayLike, weights: ArrayLike | None = None) -> Floats:
    """Return the rotation whose matrix is nearest to those of all of q, by least squares.

    The signs and lengths in q do not matter. There is a weight for each rotation, and infinite ones
    outrank the rest. A quaternion that is zero or not finite is a ValueError naming its index.

    >>> lu.mean([[0, 0, 0, 1], [0, 0, -1, -1]])
    array([0.    , 0.    , 0.3827, 0.9239])
    """
    rotations = _items("q", q, (4,))
    result = _lusine.mean(*_packed([rotations], weights))
    return result.astype(precision(rotations), copy=False)


def align(a: ArrayLike, b: ArrayLike, weights: ArrayLike | None = None) -> Floats:
    """Return the rotation q that brings `rotate(q, b)` nearest to a, by least squares.

    Longer vectors count for more. A pair with an infinite weight is aligned exactly, and the others
    settle the turn about it. Among equally good rotations the smallest is chosen, so one pair gives
    the shortest turn from b to a.

    >>> lu.align([0, 1, 0], [1, 0, 0])
    array([0.    , 0.    , 0.7071, 0.7071])
    """
    vectors = [_items("a", a, (3,)), _items("b", b, (3,))]
    if vectors[0].shape != vectors[1].shape and not vectors[0].size == vectors[1].size == 3:
        shapes = f"{vectors[0].shape} and {vectors[1].shape}"
        raise ValueError(f"a and b must have the same shape, but have {shapes}")
    result = _lusine.align(*_packed(vectors, weights))
    return result.astype(precision(*vectors), copy=False)


def _items(name: str, value: ArrayLike, item: Shape) -> Floats:
    array = np.asarray(as_array(value))
    check_items(name, array, item)
    return array


def _packed(arrays: list[Floats], weights: ArrayLike | None) -> list[Any]:
    """Return the arrays and then the weights or None, packed and in one precision."""
    if weights is not None:
        given = _items("weights", weights, ())
        shape = arrays[0].shape[:-1] or (1,)
        try:
            arrays = [*arrays, given if given.shape == shape else np.broadcast_to(given, shape)]
        except ValueError:
            raise ValueError(
                f"weights must have the shape {shape}, one for each item, but have {given.shape}"
            ) from None
    dtype = precision(*arrays)
    packed = [
        array.astype(dtype, "C", "same_kind", copy=not array.flags.aligned) for array in arrays
    ]
    return [*packed, None] if weights is None else packed
