"""The splines of a picture, with their labels, their colours and one clock in seconds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import Spline
from .._spline import Method
from ._style import COLOURS

Floats = NDArray[np.floating[Any]]
Splines = Spline | Iterable[Spline] | Mapping[Any, Spline]
Span = tuple[float, float] | None

METHODS: tuple[Method, ...] = ("squad", "catmull-rom", "smooth")
MOST_MARKED_KEYS = 40
_SAMPLES = 4000
# Later times, such as a Unix clock's, are shown from the first key.
_LAST_PLAIN_TIME = 1e6


def splines(
    t: ArrayLike, q: ArrayLike, methods: Iterable[Method] = METHODS, **options: Any
) -> dict[str, Spline]:
    """A spline of each method through the same keys, by name. `options` go to each."""
    return {method: Spline(t, q, method=method, **options) for method in methods}


@dataclass(frozen=True)
class Curve:
    spline: Spline
    label: str
    colour: str
    origin: Any  # The spline's own time at the picture's zero.
    keys: Floats  # Their times in the picture.

    @property
    def time_label(self) -> str:
        is_plain = isinstance(self.origin, float) and self.origin == 0
        return "time (s)" if is_plain else "time since the first key (s)"

    def own_times(self, seconds: Floats) -> NDArray[Any]:
        t = self.spline.t
        if t.dtype.kind in "Mm":
            seconds = np.round(seconds * 1e9).astype("timedelta64[ns]")
        return np.clip(self.origin + seconds, t[0], t[-1])

    def orientations(self, seconds: Floats) -> Floats:
        return self.spline(self.own_times(seconds))

    def bounds(self, span: Span) -> tuple[float, float]:
        start, end = span or (-np.inf, np.inf)
        start, end = max(start, self.keys[0]), min(end, self.keys[-1])
        if not start < end:
            raise ValueError(
                f"the span {span} holds none of the curve, which runs from {self.keys[0]:g} s to "
                f"{self.keys[-1]:g} s"
            )
        return start, end

    def keys_within(self, span: Span) -> Floats:
        start, end = self.bounds(span)
        return self.keys[(start <= self.keys) & (self.keys <= end)]

    def marked_keys(self, span: Span) -> Floats:
        """The keys' times, or none if there are too many to tell apart."""
        keys = self.keys_within(span)
        return keys if len(keys) <= MOST_MARKED_KEYS else keys[:0]

    def samples(self, span: Span) -> Floats:
        """Even times, and more in each segment, however short, up to just before its last key."""
        keys = self.keys_within(span)
        count = int(np.clip(10 * _SAMPLES // (len(keys) + 1), 2, 100))
        within = keys[:-1, None] + np.diff(keys)[:, None] * np.linspace(0, 1 - 1e-5, count)
        even = np.linspace(*self.bounds(span), _SAMPLES)
        return np.sort(np.concatenate([within.ravel(), even]), kind="stable")


def curves_of(given: Splines) -> list[Curve]:
    if isinstance(given, Mapping):
        labelled = [(str(label), spline) for label, spline in given.items()]
    else:
        listed = list(given) if isinstance(given, Iterable) else [given]
        labelled = [(getattr(spline, "method", ""), spline) for spline in listed]
    if not labelled:
        raise ValueError("there are no splines to draw")
    for _, spline in labelled:
        if not isinstance(spline, Spline):
            raise TypeError(
                f"pictures are of splines, such as lusine.Spline(t, q), not {type(spline).__name__}"
            )

    origin = min(spline.t[0] for _, spline in labelled)
    is_dated = origin.dtype.kind in "Mm"
    if not is_dated and abs(origin) < _LAST_PLAIN_TIME:
        origin = 0.0
    second = np.timedelta64(1, "s") if is_dated else 1.0
    return [
        Curve(spline, label, COLOURS[i % len(COLOURS)], origin, (spline.t - origin) / second)
        for i, (label, spline) in enumerate(labelled)
    ]
