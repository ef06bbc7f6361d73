"""Between quaternions and the other ways to write a rotation."""

from __future__ import annotations

from itertools import permutations
from typing import TYPE_CHECKING, Any

import numpy as np

from ._elementwise import apply, as_array, check_items, is_instance, precision, shortcut
from ._lusine import euler_convention, gufuncs

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

    from ._elementwise import Floats, Options

    Convention = tuple[float, ...]


@shortcut()
def from_rotvec(rotvec: ArrayLike, out: Floats | None = None, **options: Unpack[Options]) -> Floats:
    """Return the unit quaternion that turns about `rotvec` by its length.

    >>> lu.from_rotvec([0, 0, np.pi / 2])
    array([0.    , 0.    , 0.7071, 0.7071])
    """
    return apply("from_rotvec", {"rotvec": rotvec}, out, options)


@shortcut()
def to_rotvec(q: ArrayLike, out: Floats | None = None, **options: Unpack[Options]) -> Floats:
    """Return the rotation's axis times its angle, taken the short way, so at most pi long.

    >>> lu.to_rotvec([0, 0, 1, 1])
    array([0.    , 0.    , 1.5708])
    """
    return apply("to_rotvec", {"q": q}, out, options)


@shortcut()
def from_matrix(matrix: ArrayLike, out: Floats | None = None, **options: Unpack[Options]) -> Floats:
    """Return the unit quaternion, with w not negative, of the rotation nearest to the matrix.

    A reflection or a singular matrix is no rotation, and gives NaN.

    >>> lu.from_matrix([[0, -1, 0], [1, 0, 0], [0, 0, 1]])
    array([0.    , 0.    , 0.7071, 0.7071])
    """
    return apply("from_matrix", {"matrix": matrix}, out, options)


@shortcut()
def to_matrix(q: ArrayLike, out: Floats | None = None, **options: Unpack[Options]) -> Floats:
    """Return the matrix M for which `M @ v` is `rotate(q, v)`.

    >>> lu.to_matrix([0, 0, 1, 1])
    array([[ 0., -1.,  0.],
           [ 1.,  0.,  0.],
           [ 0.,  0.,  1.]])
    """
    return apply("to_matrix", {"q": q}, out, options)


@shortcut()
def from_wxyz(wxyz: ArrayLike, out: Floats | None = None, **options: Unpack[Options]) -> Floats:
    """Return a quaternion stored with its scalar first in Lusine's order, (x, y, z, w).

    >>> lu.from_wxyz([4, 1, 2, 3])
    array([1., 2., 3., 4.])
    """
    return apply("from_wxyz", {"wxyz": wxyz}, out, options)


@shortcut()
def to_wxyz(q: ArrayLike, out: Floats | None = None, **options: Unpack[Options]) -> Floats:
    """Return q with its scalar first, (w, x, y, z).

    >>> lu.to_wxyz([1, 2, 3, 4])
    array([4., 1., 2., 3.])
    """
    return apply("to_wxyz", {"q": q}, out, options)


def _convention(seq: str, degrees: bool) -> Convention:
    if not isinstance(seq, str):
        raise TypeError(f"seq must be a string such as 'xyz', not {seq!r}")
    return tuple(euler_convention(seq, degrees).tolist())


# For each sequence of one or two turns, one of three that starts with it.
_COMPLETED = {
    "".join(axes[:count]): "".join(axes)
    for letters in ("xyz", "XYZ")
    for axes in permutations(letters)
    for count in (1, 2)
}


def _from_euler_law(seq: str, degrees: bool) -> tuple[np.ufunc, Convention] | None:
    return (gufuncs["from_turns"], _convention(seq, degrees)) if len(seq) > 2 else None


def _to_euler_law(seq: str, degrees: bool) -> tuple[np.ufunc, Convention]:
    return gufuncs["to_turns"], _convention(seq, degrees)


def _three_angles(seq: str, angles: Any) -> Any:
    """Follow the angles of one or two turns with zeros."""
    if len(seq) == 1 and isinstance(angles, (int, float)):
        return angles, 0, 0
    angles = as_array(np.asarray(angles) if np.isscalar(angles) else angles)
    check_items("angles", angles, ())
    if len(seq) == 1 and angles.shape[-1:] != (1,):
        labelled = is_instance(angles, "xarray", "DataArray")
        angles = angles.expand_dims("turn", -1) if labelled else angles[..., None]
    if angles.shape[-1:] != (len(seq),):
        raise ValueError(
            f"angles must have a last axis of length {len(seq)} for the sequence {seq!r}, "
            f"but its shape is {angles.shape}"
        )
    kept = np.array([1, len(seq) - 1, 0], precision(angles))
    return angles[..., [0, -1, -1]] * kept


@shortcut(_from_euler_law)
def from_euler(
    seq: str,
    angles: ArrayLike,
    degrees: bool = False,
    out: Floats | None = None,
    **options: Unpack[Options],
) -> Floats:
    """Return the unit quaternion of up to three turns, with an angle for each on the last axis.

    `seq` names their axes in order, as in SciPy: "xyz" and the like turn about the world's axes,
    and "XYZ" about the body's. For a single turn the last axis may be left out.

    >>> lu.from_euler("ZYX", [90, 0, 0], degrees=True)
    array([0.    , 0.    , 0.7071, 0.7071])
    """
    if isinstance(seq, str) and len(seq) < 3:
        if seq not in _COMPLETED:
            raise ValueError(
                f'the Euler sequence "{seq}" must be one to three letters, all of xyz or '
                "all of XYZ, with none twice in a row"
            )
        if axes := options.get("axes"):
            angles = (
                np.expand_dims(angles, -1)
                if axes[0] == ()
                else np.moveaxis(as_array(angles), axes[0], -1)
            )
            options["axes"] = [-1, *axes[1:]]
        return from_euler(_COMPLETED[seq], _three_angles(seq, angles), degrees, out, **options)
    return apply("from_turns", {"angles": angles}, out, options, (_convention(seq, degrees),))


@shortcut(_to_euler_law)
def to_euler(
    seq: str,
    q: ArrayLike,
    degrees: bool = False,
    out: Floats | None = None,
    **options: Unpack[Options],
) -> Floats:
    """Return the three angles that `from_euler` turns into the rotation q.

    The first and third lie in [-pi, pi]. The second lies in [0, pi] if those two share an axis, and
    otherwise in [-pi/2, pi/2]. At gimbal lock the third is zero.

    >>> lu.to_euler("ZYX", [1, 1, 1, 1], degrees=True)
    array([90.,  0., 90.])
    """
    return apply("to_turns", {"q": q}, out, options, (_convention(seq, degrees),))
