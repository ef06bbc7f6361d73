"""Users' times as seconds from an origin.

A double is 238 ns coarse at today's Unix time, so dates are subtracted as integers first.
"""

from __future__ import annotations

import datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from ._elementwise import as_packed, is_instance

if TYPE_CHECKING:
    from numpy.typing import NDArray

# None stands for plain seconds, which are used as they come.
Origin = np.datetime64 | np.timedelta64 | int | None

_SECOND = np.timedelta64(1, "s")
_LAST_EXACT_INTEGER = 2**53
_KINDS = {"M": "datetime64", "m": "timedelta64"}


def key_seconds(t: Any) -> tuple[NDArray[np.float64], Origin]:
    """The times of a series as seconds, and the origin that they count from."""
    if type(t) is np.ndarray and t.ndim == 1 and t.dtype.kind == "f":
        return as_packed(t), None
    times = as_times(t)
    if times.ndim != 1:
        raise ValueError(f"the times must have one axis, but their shape is {times.shape}")
    origin: Origin = None
    if times.size and times.dtype.kind in _KINDS:
        origin = times[0]
    elif times.size and times.dtype.kind in "iu":
        reach = max(abs(int(times[0])), abs(int(times[-1])))
        origin = int(times[0]) if reach > _LAST_EXACT_INTEGER else None
    elapsed = seconds(times, origin)
    if origin is not None:
        _check_order(times, elapsed)
    return elapsed, origin


def _check_order(times: NDArray[Any], elapsed: NDArray[np.float64]) -> None:
    """Name a fault in the caller's own times. The library sees only seconds from the origin."""
    faults = elapsed[1:] <= elapsed[:-1]
    if not faults.any():
        return
    index = int(faults.argmax()) + 1
    before, time = times[index - 1], times[index]
    if time == before:
        fault = f"is repeated: it equals the one before, {time}"
    elif time < before:
        fault = f"goes back, from {before} to {time}"
    else:
        fault = (
            f"cannot be told from the one before, as both are {elapsed[index]:g} s from the first"
        )
    raise ValueError(f"the time at index {index} {fault}")


def seconds(t: Any, origin: Origin) -> NDArray[np.float64]:
    """Times of any shape as contiguous seconds from an origin of the same kind."""
    times = as_times(t)
    kind, wanted = _kind(times), _kind(np.asarray(origin))
    if times.size == 0:
        return np.empty(times.shape)
    if kind != wanted:
        raise TypeError(f"the times are {kind}, but the keys' times are {wanted}")

    if isinstance(origin, (np.datetime64, np.timedelta64)):
        times = _elapsed(times, origin)
    elif origin is not None and times.dtype.kind in "iu":
        # Each side of the origin on its own, because an integer difference can wrap.
        after = times >= origin
        stamps, start = times.astype(np.uint64), np.uint64(origin % 2**64)
        times = np.where(after, 1.0 * np.subtract(stamps, start), -1.0 * np.subtract(start, stamps))
    elif origin is not None:
        times = times.astype(np.float64) - origin
    return as_packed(np.asarray(times))


def times_at(elapsed: NDArray[np.float64], origin: Origin) -> NDArray[Any]:
    """Seconds from an origin as times of its kind: dates to the nanosecond, integers as such."""
    if origin is None:
        return elapsed
    if isinstance(origin, int):
        return origin + np.rint(elapsed).astype(np.int64)
    return origin + np.rint(elapsed * 1e9).astype("timedelta64[ns]")


def _kind(times: NDArray[Any]) -> str:
    return _KINDS.get(times.dtype.kind, "seconds")


def as_times(t: Any) -> NDArray[Any]:
    """An array of numbers, datetime64 or timedelta64. Dates with a time zone become UTC."""
    if is_instance(t, "numpy.ma", "MaskedArray") and np.ma.is_masked(t):
        raise ValueError(f"the time at index {np.flatnonzero(t.mask)[0]} is masked")
    # pandas would otherwise make an object of each date.
    has_zone = getattr(getattr(t, "dtype", None), "tz", None)
    times = np.asarray(t.values if has_zone else t)
    if times.dtype.kind == "O":
        items = [_numpy_time(item) for item in times.flat]
        times = np.array(items).reshape(times.shape)
    if times.dtype.kind not in "iufMm":
        raise TypeError(f"times must be seconds, datetime64 or timedelta64, not {times.dtype}")
    if times.dtype.kind in _KINDS and np.datetime_data(times.dtype)[0] in "YM":
        if times.dtype.kind == "m":
            raise TypeError(f"times cannot be {times.dtype}, since months and years vary in length")
        return times.astype("datetime64[D]")
    return times


def _numpy_time(item: Any) -> Any:
    if isinstance(item, datetime.datetime) and item.utcoffset() is not None:
        item = item.astimezone(datetime.timezone.utc).replace(tzinfo=None)
    if hasattr(item, "to_numpy"):  # pandas keeps nanoseconds, which the classes below would drop.
        return item.to_numpy()
    if isinstance(item, datetime.date):
        return np.datetime64(item)
    if isinstance(item, datetime.timedelta):
        return np.timedelta64(item)
    return item


def _elapsed(times: NDArray[Any], origin: Any) -> NDArray[np.float64]:
    missing = np.flatnonzero(np.isnat(times))
    if missing.size:
        raise ValueError(f"the time at index {missing[0]} is NaT")

    # NumPy subtracts in the finer of two units, and wraps without a word if that overflows.
    whole = f"{_kind(times)}[s]"
    for extreme in times.min(), times.max():
        roughly = (extreme.astype(whole) - origin.astype(whole)) / _SECOND
        if not abs((extreme - origin) / _SECOND - roughly) < 1e3:
            raise ValueError(f"the time {extreme} is too far from {origin} for so fine a unit")
    elapsed: NDArray[np.float64] = (times - origin) / _SECOND
    return elapsed
