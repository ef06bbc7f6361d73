"""Curves of orientation through timed keys."""

from __future__ import annotations

import copyreg
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeGuard

import numpy as np

from . import _lusine
from ._elementwise import as_array, as_packed, check_items, is_instance, precision
from ._times import as_times, key_seconds, seconds, times_at
from ._torque import Torque, measure

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from ._elementwise import Floats

Method = Literal[
    "smooth",
    "slerp",
    "squad",
    "squad-weighted",
    "catmull-rom",
    "barry-goldman",
    "cubic",
    "min-torque",
]


class Spline(_lusine.SplineBase):
    """A curve of orientation through the keys `q`, of shape (n, 4), at the increasing times `t`.

    Calling it with times of any shape and order gives quaternions of shape (*t.shape, 4). A spline
    never changes, so threads can share it, and its pickled copy gives the same bits. Its results
    are float32 if `q` is. Over a Dask array of times they are lazy.

    Args:
        t: Seconds, datetime64 or timedelta64. None starts at 0 and spaces the keys by `alpha`.
        q: Quaternions (x, y, z, w) of any length but zero.
        method: "smooth" never swings wide of its keys, and elsewhere has continuous acceleration.
            "cubic" always has, and "min-torque" has the least. The classical curves are "slerp",
            "squad", "squad-weighted", "catmull-rom" and "barry-goldman".
        closed: The last key repeats the first, and the curve is as smooth there as elsewhere.
        path: "shortest", or "as-given" to keep the keys' signs, the long way round included.
        outside: What a time outside the keys gives: "error", "hold", or "extend" at a steady rate.
        ends: How an open curve starts and stops: "natural" (no acceleration), "parabolic" (steady
            acceleration) or "chord" (the end segment's mean rate). By default, the method's own.
        alpha: Without times, each interval is its turn in radians to this power.
        tcb: Tension, continuity and bias for "catmull-rom": one row, or a row for each key.
        velocities: Angular velocities that the curve must have, at each key or at its two ends.
        frame: The frame of `velocities`, "world" or "body".
        progress: Called with the fraction done, now and then during a long search.

    >>> s = lu.Spline([0, 1, 3], lu.from_rotvec([[0, 0, 0], [0, 0, 0.5], [0, 0, 1.5]]))
    >>> lu.to_rotvec(s([0.5, 2])).round(12)
    array([[0.  , 0.  , 0.25],
           [0.  , 0.  , 1.  ]])
    """

    __module__ = "lusine"

    def __init__(
        self,
        t: Any,
        q: ArrayLike,
        method: Method = "smooth",
        closed: bool = False,
        path: Literal["shortest", "as-given"] = "shortest",
        outside: Literal["error", "hold", "extend"] = "error",
        *,
        ends: Literal["natural", "parabolic", "chord"] | None = None,
        alpha: float | None = None,
        tcb: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        frame: Literal["world", "body"] = "world",
        progress: Callable[[float], object] | None = None,
    ) -> None:
        if t is not None and alpha is not None:
            raise ValueError("alpha makes the times, so give one or the other")
        if progress is not None and not callable(progress):
            raise TypeError(f"progress must be a function, not {type(progress).__name__}")
        times, origin = (None, None) if t is None else key_seconds(t)
        keys = np.asarray(as_array(q))
        if tcb is not None:
            tcb = as_rows("tcb", np.atleast_2d(tcb), 3).copy()
        if velocities is not None:
            velocities = as_rows("velocities", velocities, 3).copy()
        options = {
            "method": method,
            "closed": bool(closed),
            "path": path,
            "outside": outside,
            "ends": ends,
            "tcb": tcb,
            "velocities": velocities,
            "frame": frame,
            "constant_speed": False,
            "is_single": precision(keys) is np.float32,
        }
        stamps = None if origin is None else as_times(t).copy()
        self._build(times, as_rows("q", keys, 4), stamps, origin, options, alpha or 0, progress)

    def _build(
        self,
        times: NDArray[np.float64] | None,
        keys: NDArray[np.float64],
        stamps: NDArray[Any] | None,
        origin: Any,
        options: dict[str, Any],
        alpha: float = 0,
        progress: Callable[[float], object] | None = None,
    ) -> None:
        has_origin = origin is not None
        self._create(times, keys, **options, alpha=alpha, has_origin=has_origin, progress=progress)
        self._stamps, self._origin, self._options = stamps, origin, options

    @property
    def t(self) -> NDArray[Any]:
        """When the curve passes each key: as given, unless `alpha` or a constant speed decides."""
        if self._options["constant_speed"]:
            return times_at(_lusine.arrivals(self), self._origin)
        return self._seconds if self._stamps is None else self._stamps.copy()

    @property
    def q(self) -> Floats:
        """The keys at unit length, with the signs that the curve has there."""
        return self._keys.astype(self._dtype, copy=False)

    @property
    def method(self) -> Method:
        return self._options["method"]

    @property
    def closed(self) -> bool:
        return self._options["closed"]

    @property
    def _dtype(self) -> type[np.floating[Any]]:
        return np.float32 if self._options["is_single"] else np.float64

    def torque(self, samples: int | None = None) -> Torque:
        """The mean, rms and peak of |angular acceleration|, and the sum of the jumps of velocity.

        They are the curve's own, by adaptive quadrature. With `samples`, they are instead estimated
        from that many evenly spaced orientations, by differentiating cubic splines twice. That
        smears each jump into the other figures, and overcounts it.

        >>> s = lu.Spline([0, 1, 2], lu.from_rotvec([[0, 0, 0], [0, 0, 0.5], [0, 0, 2]]))
        >>> round(s.torque().rms, 12), s.torque().jumps
        (1.0, 0.0)
        """
        return measure(self, samples)

    def constant_speed(self) -> Spline:
        """The same path between the same first and last times, followed at one angular speed.

        >>> s = lu.Spline([0, 2, 4], lu.from_rotvec([[0, 0, 0], [0, 0, 0.5], [0, 0, 2]]))
        >>> s.constant_speed().velocity(3).round(9)
        array([0. , 0. , 0.5])
        """
        copy = type(self).__new__(type(self))
        options = {**self._options, "constant_speed": True}
        copy._build(self._seconds, self._keys, self._stamps, self._origin, options)
        return copy

    def _sample(self, quantity: int, frame: int, t: Any) -> Any:
        """Take the times that are not plain seconds."""
        labelled = is_instance(t, "xarray", "DataArray")
        if not labelled and not is_instance(t, "dask.array", "Array"):
            return self._sample_seconds(quantity, frame, seconds(t, self._origin))

        from . import _lazy

        over = _lazy.over_labels if labelled else _lazy.over_chunks
        on_block = functools.partial(self._sample, quantity, frame)
        return over(on_block, self._dtype, [()], (3,) if quantity else (4,), t)

    def __reduce__(self) -> tuple[Any, ...]:
        # Building is exactly repeatable, so the definition is all that is stored.
        state = {
            "seconds": self._seconds,
            "keys": self._keys,
            "stamps": self._stamps,
            "origin": self._origin,
            "options": self._options,
        }
        return copyreg.__newobj__, (type(self),), state  # type: ignore[attr-defined]

    def __setstate__(self, state: dict[str, Any]) -> None:
        times, keys = as_packed(state["seconds"]), as_packed(state["keys"])
        self._build(times, keys, state["stamps"], state["origin"], state["options"])

    def __repr__(self) -> str:
        times = self.t
        kind = f"{'closed ' * self.closed}{self.method}"
        pace = " at constant speed" * self._options["constant_speed"]
        return f"<Spline: {kind}, {len(times)} keys from {times[0]} to {times[-1]}{pace}>"


def unflip(q: ArrayLike) -> Floats:
    """Negate each quaternion of a series that points away from the result before it.

    The rotations stay the same, and so do the lengths and the first sign.

    >>> lu.unflip([[0, 0, 0, 1], [0.6, 0, 0, -0.8]]) + 0
    array([[ 0. ,  0. ,  0. ,  1. ],
           [-0.6,  0. ,  0. ,  0.8]])
    """
    if _is_packed(q, 4):
        return _lusine.unflip(q)
    given = np.asarray(as_array(q))
    return _lusine.unflip(as_rows("q", given, 4)).astype(precision(given), copy=False)


def check_method(method: str, choices: tuple[str, ...]) -> None:
    if method not in choices:
        raise ValueError(f"there is no method {method!r}; choose from {', '.join(choices)}")


def _is_packed(value: object, width: int) -> TypeGuard[NDArray[np.float64]]:
    """Whether C can take the rows as they lie."""
    if type(value) is not np.ndarray or value.shape[1:] != (width,):
        return False
    return value.dtype == np.float64 and value.flags.c_contiguous and value.flags.aligned


def as_rows(name: str, value: ArrayLike, width: int) -> NDArray[np.float64]:
    if _is_packed(value, width):
        return value
    rows = np.asarray(as_array(value))
    check_items(name, rows, ())
    if rows.ndim != 2 or rows.shape[1] != width:
        raise ValueError(f"{name} must have the shape (n, {width}), but has {rows.shape}")
    return as_packed(rows)
