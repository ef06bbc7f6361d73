"""Curves through ordinary vectors, such as positions."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _lusine
from ._elementwise import as_array, precision
from ._spline import check_method
from ._times import as_times, key_seconds, seconds

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._elementwise import Floats

# In the order of lu_vector_method.
_METHODS = ("smooth", "linear", "cubic")


class VectorSpline:
    """A curve through `values`, whose first axis goes with the increasing times `t`.

    Calling it with times of any shape and order gives values of shape (*t.shape, ...). It never
    changes, so threads can share it, and it pickles.

    Args:
        t: Seconds, datetime64 or timedelta64.
        values: Of shape (n, ...). Each component is a curve of its own.
        method: "cubic" has continuous acceleration and not-a-knot ends. "smooth" is that same curve
            on regular data, but never swings wide in a dropout. "linear" is straight lines.
        outside: What a time outside the rows gives: "error", "hold", or "extend" at a steady rate.

    >>> path = lu.VectorSpline([0, 1, 2], [[0, 0], [1, 1], [2, 4]])
    >>> path(1.5), path.derivative(1.5)
    (array([1.5 , 2.25]), array([1., 3.]))
    """

    __module__ = "lusine"

    def __init__(
        self,
        t: Any,
        values: ArrayLike,
        method: Literal["smooth", "linear", "cubic"] = "smooth",
        outside: Literal["error", "hold", "extend"] = "error",
    ) -> None:
        check_method(method, _METHODS)
        # The curve reads these copies in place.
        stamps, given = as_times(t).copy(), np.array(as_array(values), order="C")
        if given.dtype.kind not in "biuf":
            raise TypeError(f"the values must be real numbers, not {given.dtype}")
        if given.ndim == 0:
            raise ValueError("the values must have an axis that goes with the times")
        times, self._origin = key_seconds(stamps)
        self._definition = stamps, given, method, outside
        self._shape, self._dtype = given.shape[1:], precision(given)
        rows = given.astype(np.float64, copy=False).reshape(len(given), math.prod(self._shape))
        self._curve = _lusine.vector_spline(times, rows, _METHODS.index(method), outside)

    def __call__(self, t: Any) -> Floats:
        return self._sample(t, derivative=False)

    def derivative(self, t: Any) -> Floats:
        """The rate of change per second."""
        return self._sample(t, derivative=True)

    def _sample(self, t: Any, derivative: bool) -> Floats:
        times = seconds(t, self._origin)
        rows = _lusine.sample_vector_spline(self._curve, times, derivative)
        return rows.reshape(times.shape + self._shape).astype(self._dtype, copy=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._definition

    def __repr__(self) -> str:
        times, values, method, _ = self._definition
        return f"<VectorSpline: {method}, shape {values.shape} from {times[0]} to {times[-1]}>"
