"""The torque that curves ask for, one at a time or as a table."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from . import _lusine

_HEADINGS = ("method", "mean (rad/s^2)", "rms (rad/s^2)", "peak (rad/s^2)", "jumps (rad/s)")


class Torque(NamedTuple):
    """Measures of |angular acceleration| in rad/s^2: the torque on a ball of unit inertia.

    Attributes:
        mean: Over time, with the jumps counted. It is all change of angular velocity, per second.
        rms: Without the jumps, which would make it infinite.
        peak: Likewise.
        jumps: The sum of the sudden changes of angular velocity in rad/s, at a seam too.
    """

    mean: float
    rms: float
    peak: float
    jumps: float


def measure(spline: _lusine.SplineBase, samples: int | None) -> Torque:
    if samples is None:
        return Torque(*_lusine.torque(spline))
    if operator.index(samples) < 2:
        raise ValueError(f"the number of samples must be at least 2, but is {samples}")
    return Torque(*_lusine.torque(spline, samples))


class Comparison(Mapping[str, Torque]):
    """Each method's `Torque`, by name. It prints as a table.

    A method that has no curve through the keys has NaN figures, and its reason in `errors`.
    """

    def __init__(self, torques: dict[str, Torque], errors: dict[str, str]) -> None:
        self._torques = torques
        self.errors = errors

    def __getitem__(self, method: str) -> Torque:
        return self._torques[method]

    def __iter__(self) -> Iterator[str]:
        return iter(self._torques)

    def __len__(self) -> int:
        return len(self._torques)

    def rows(self) -> list[dict[str, str | float | None]]:
        """A dictionary for each method, as `pandas.DataFrame` and `csv.DictWriter` take them."""
        return [
            {"method": method, **torque._asdict(), "error": self.errors.get(method)}
            for method, torque in self.items()
        ]

    def __repr__(self) -> str:
        lines = [_line(*_HEADINGS)]
        for method, torque in self.items():
            if method in self.errors:
                lines.append(f"{_line(method)}  failed: {self.errors[method]}")
            else:
                lines.append(_line(method, *(f"{figure:.5g}" for figure in torque)))
        return "\n".join(lines)


def _line(method: str, *cells: str) -> str:
    return f"{method:<14}" + "".join(f"{cell:>16}" for cell in cells)
