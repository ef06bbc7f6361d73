"""The algebra of quaternions of any length, in which q and -q differ."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._elementwise import apply, shortcut

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

    from ._elementwise import Floats, Options


@shortcut()
def multiply(
    a: ArrayLike, b: ArrayLike, out: Floats | None = None, **options: Unpack[Options]
) -> Floats:
    """Return Hamilton's product a b. As rotations, that is b and then a.

    >>> lu.multiply([1, 0, 0, 0], [0, 1, 0, 0])
    array([0., 0., 1., 0.])
    """
    return apply("multiply", {"a": a, "b": b}, out, options)


@shortcut()
def conjugate(q: ArrayLike, out: Floats | None = None, **options: Unpack[Options]) -> Floats:
    """Return q with its vector part negated. As a rotation, that is the opposite one.

    >>> lu.conjugate([1, 2, 3, 4])
    array([-1., -2., -3.,  4.])
    """
    return apply("conjugate", {"q": q}, out, options)


@shortcut()
def inverse(q: ArrayLike, out: Floats | None = None, **options: Unpack[Options]) -> Floats:
    """Return the quaternion whose product with q is 1. Zero gives NaN.

    >>> lu.inverse([1, 1, 1, 1])
    array([-0.25, -0.25, -0.25,  0.25])
    """
    return apply("inverse", {"q": q}, out, options)


@shortcut()
def normalize(q: ArrayLike, out: Floats | None = None, **options: Unpack[Options]) -> Floats:
    """Return q divided by its length, however small or large that is. Zero gives NaN.

    >>> lu.normalize([0, 3e-300, 0, 4e-300])
    array([0. , 0.6, 0. , 0.8])
    """
    return apply("normalize", {"q": q}, out, options)


@shortcut()
def exp(q: ArrayLike, out: Floats | None = None, **options: Unpack[Options]) -> Floats:
    """Return the exponential of q. That of (v, 0) turns by 2 |v| about v.

    >>> lu.exp([0, 0, np.pi / 4, 0])
    array([0.    , 0.    , 0.7071, 0.7071])
    """
    return apply("exp", {"q": q}, out, options)


@shortcut()
def log(q: ArrayLike, out: Floats | None = None, **options: Unpack[Options]) -> Floats:
    """Return the logarithm of q, whose vector part is at most pi long. Zero gives NaN.

    The sign of q matters. For a rotation's axis and angle, use `to_rotvec`.

    >>> lu.log([0, 0, 2, 0])
    array([0.    , 0.    , 1.5708, 0.6931])
    """
    return apply("log", {"q": q}, out, options)


@shortcut()
def sqrt(q: ArrayLike, out: Floats | None = None, **options: Unpack[Options]) -> Floats:
    """Return the square root of q whose w is not negative. A negative number's lies along x.

    >>> lu.sqrt([0, 0, 4, 3])
    array([0., 0., 1., 2.])
    """
    return apply("sqrt", {"q": q}, out, options)


@shortcut()
def power(
    q: ArrayLike, exponent: ArrayLike, out: Floats | None = None, **options: Unpack[Options]
) -> Floats:
    """Return q to a real power, exp(exponent log q).

    The sign of q matters: with a negative w the turn goes the long way round.

    >>> lu.power([0, 0, 1, 2], 2)
    array([0., 0., 4., 3.])
    """
    return apply("power", {"q": q, "exponent": exponent}, out, options)
