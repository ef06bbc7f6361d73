"""Samples over time: rates from orientations, orientations from rates, and methods compared."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np

from . import _lusine
from ._elementwise import as_array, precision
from ._spline import Method, Spline, as_rows, check_method
from ._times import key_seconds
from ._torque import Comparison, Torque

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._elementwise import Floats

Frame = Literal["world", "body"]

_METHODS = get_args(Method)

# The values of lu_hold.
_HOLDS = {False: 0, True: 1, "after": 1, "before": 2}


def integrate(
    t: Any,
    w: ArrayLike,
    initial: ArrayLike | None = None,
    *,
    frame: Frame,
    hold: bool | Literal["after", "before"] = False,
) -> Floats:
    """The orientation at each time, of shape (n, 4), from the angular velocity at those times.

    Args:
        t: Increasing seconds, datetime64 or timedelta64, evenly spaced or not.
        w: In rad/s, of shape (n, 3).
        initial: The orientation at the first time. By default, no rotation.
        frame: That of `w`: "body", as a gyro measures it, or "world".
        hold: By default the rate varies smoothly, and runs straight across a dropout. With True or
            "after", each sample holds until the next one's time. With "before", each is the mean
            since the time before, as many sensors report it.

    >>> q = lu.integrate([0, 1, 2], [[0, 0, 0], [0, 0, 1], [0, 0, 2]], frame="body")
    >>> lu.to_rotvec(q).round(12)
    array([[0. , 0. , 0. ],
           [0. , 0. , 0.5],
           [0. , 0. , 2. ]])
    """
    if hold not in _HOLDS:
        raise ValueError(f"hold must be False, True, 'after' or 'before', not {hold!r}")
    start = None if initial is None else _one_quaternion(initial)
    q: Floats | None = _lusine.integrate(t, w, start, frame, _HOLDS[hold])
    if q is not None:
        return q
    rates = np.asarray(as_array(w))
    q = _lusine.integrate(key_seconds(t)[0], as_rows("w", rates, 3), start, frame, _HOLDS[hold])
    assert q is not None
    return q.astype(precision(rates), copy=False)


def _one_quaternion(initial: ArrayLike) -> tuple[float, ...]:
    quaternion = np.asarray(as_array(initial))
    if quaternion.shape != (4,):
        raise ValueError(f"initial must have the shape (4,), but has {quaternion.shape}")
    return tuple(quaternion.tolist())


def angular_velocity(
    t: Any,
    q: ArrayLike,
    frame: Frame = "world",
    *,
    method: Method | Literal["components"] = "smooth",
    **options: Any,
) -> Floats:
    """The angular velocity in rad/s at each of the orientations `q`, of shape (n, 3).

    It is the exact rate of `Spline(t, q, method, **options)`. The method "components" instead
    differentiates a not-a-knot cubic through each of the four components, which needs small turns.

    >>> q = lu.from_rotvec([[0, 0, 0], [0, 0, 0.5], [0, 0, 2]])
    >>> lu.angular_velocity([0, 1, 2], q).round(12) + 0
    array([[0., 0., 0.],
           [0., 0., 1.],
           [0., 0., 2.]])
    """
    check_method(method, (*_METHODS, "components"))
    if method != "components":
        curve = Spline(t, q, method, frame=frame, **options)
        return curve.velocity(curve.t, frame)
    if options:
        raise TypeError(f"the method 'components' does not take {', '.join(options)}")
    keys = np.asarray(as_array(q))
    w = _lusine.velocity_of_components(key_seconds(t)[0], as_rows("q", keys, 4), frame)
    return w.astype(precision(keys), copy=False)


def compare(
    t: Any,
    q: ArrayLike,
    *,
    methods: Iterable[Method] | None = None,
    samples: int | None = None,
    progress: Callable[[float], object] | None = None,
    **options: Any,
) -> Comparison:
    """The torque of each method's curve through the same keys, as a table.

    A method that finds no curve, or lacks one of the options, says so in its own row.

    Args:
        t: The keys' times, as for `Spline`.
        q: The keys.
        methods: By default, all of them.
        samples: As for `Spline.torque`.
        progress: Called now and then with the fraction done.
        **options: For `Spline`, such as `closed` and `path`. Only "catmull-rom" gets `tcb`.

    >>> q = lu.from_rotvec([[0, 0, 0], [0, 0, 1], [0, 0, 1]])
    >>> table = lu.compare([0, 1, 2], q, methods=["slerp", "min-torque"])
    >>> round(table["slerp"].jumps, 9), round(table["min-torque"].rms, 3)
    (1.0, 0.866)
    """
    chosen: list[Any] = [methods] if isinstance(methods, str) else list(methods or _METHODS)
    for method in chosen:
        check_method(method, _METHODS)
    tcb = options.pop("tcb", None)
    torques: dict[str, Torque] = {}
    failures: dict[str, Exception] = {}

    def report(fraction: float) -> None:
        if progress:
            progress((len(torques) + fraction) / len(chosen))

    for method in chosen:
        own_tcb = tcb if method == "catmull-rom" else None
        try:
            curve = Spline(t, q, method, tcb=own_tcb, progress=report, **options)
        except (ValueError, _lusine.ConvergenceError) as failure:
            failures[method] = failure
            torques[method] = Torque(math.nan, math.nan, math.nan, math.nan)
        else:
            torques[method] = curve.torque(samples)
        report(0)

    # What no method accepts is a fault in the input.
    if failures and len(failures) == len(torques):
        raise next(iter(failures.values()))
    return Comparison(torques, {method: str(failure) for method, failure in failures.items()})
