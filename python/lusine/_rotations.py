"""What rotations do. Each function gives the same rotation for q, -q and 2 q, and NaN for zero."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np

from ._elementwise import apply, as_array, kind, shortcut
from ._lusine import gufuncs

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

    from ._elementwise import Floats, Options


def _step_law(frame: str) -> tuple[np.ufunc]:
    if frame not in ("world", "body"):
        raise ValueError(f"frame must be 'world' or 'body', not {frame!r}")
    return (gufuncs["step" if frame == "world" else "step_body"],)


@shortcut(_step_law)
def step(
    q: ArrayLike,
    w: ArrayLike,
    dt: ArrayLike,
    frame: Literal["world", "body"] = "world",
    out: Floats | None = None,
    **options: Unpack[Options],
) -> Floats:
    """Return the orientation q after spinning at the steady angular velocity w for dt seconds.

    The step is exact however long it is. `frame` says along which axes w is given, in rad/s: a gyro
    gives the body's. The result has unit length, except that without a turn q comes back as it is.

    >>> lu.step([0, 0, 0, 1], [0, 0, np.pi], 0.5)
    array([0.    , 0.    , 0.7071, 0.7071])
    """
    (law,) = _step_law(frame)
    time = as_array(dt)
    seconds = time / np.timedelta64(1, "s") if kind(time) == "m" else time
    return apply(law.__name__, {"q": q, "w": w, "dt": seconds}, out, options)


@shortcut()
def rotate(
    q: ArrayLike, v: ArrayLike, out: Floats | None = None, **options: Unpack[Options]
) -> Floats:
    """Return the vector v turned by q, from the body's frame into the world's.

    >>> lu.rotate([0, 0, 1, 1], [1, 0, 0])
    array([0., 1., 0.])
    """
    return apply("rotate", {"q": q, "v": v}, out, options)


@shortcut()
def unrotate(
    q: ArrayLike, v: ArrayLike, out: Floats | None = None, **options: Unpack[Options]
) -> Floats:
    """Return the vector v turned back by q, from the world's frame into the body's.

    >>> lu.unrotate([0, 0, 1, 1], [0, 1, 0])
    array([1., 0., 0.])
    """
    return apply("unrotate", {"q": q, "v": v}, out, options)


@shortcut()
def slerp(
    a: ArrayLike, b: ArrayLike, u: ArrayLike, out: Floats | None = None, **options: Unpack[Options]
) -> Floats:
    """Return the rotation a fraction u of the short way from a to b, at a steady rate.

    u may lie outside 0 to 1. The result has unit length, and starts from a's sign.

    >>> lu.slerp([0, 0, 0, 1], [0, 0, 1, 1], [0, 0.5, 1])
    array([[0.    , 0.    , 0.    , 1.    ],
           [0.    , 0.    , 0.3827, 0.9239],
           [0.    , 0.    , 0.7071, 0.7071]])
    """
    return apply("slerp", {"a": a, "b": b, "u": u}, out, options)


@shortcut()
def angle(q: ArrayLike, out: Floats | None = None, **options: Unpack[Options]) -> Floats:
    """Return how far q turns, from 0 to pi.

    >>> lu.angle([[0, 0, 1, 1], [0, 0, 0, -1]])
    array([1.5708, 0.    ])
    """
    return apply("angle", {"q": q}, out, options)


@shortcut()
def distance(
    a: ArrayLike, b: ArrayLike, out: Floats | None = None, **options: Unpack[Options]
) -> Floats:
    """Return the angle of the shortest turn from a to b, from 0 to pi.

    >>> lu.distance([0, 0, 1, 1], [[0, 0, -1, -1], [0, 0, -1, 1]])
    array([0.    , 3.1416])
    """
    return apply("distance", {"a": a, "b": b}, out, options)
