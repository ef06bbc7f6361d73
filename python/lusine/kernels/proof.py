"""What the cells of the proof pages share."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import trait_run


def law(path: str, name: str, precision: str = "double") -> Callable[..., Any]:
    """Return a law of the library as a function of its arguments, in their order."""
    definition = re.search(rf"^\w[^\n(=]* {name}\(([^{{]*)\)\s*{{", trait_run.source(path), re.M)
    if not definition:
        raise ValueError(f"{path} has no law named {name}")
    parameters = re.findall(r"[\w>]\s+(\w+)\s*(?:,|$)", definition[1])

    def call(*arguments: Any) -> Any:
        return trait_run.law(path, name, precision, **dict(zip(parameters, arguments, strict=True)))

    return call


def within(what: str, error: ArrayLike, bound: float) -> None:
    """Print the greatest magnitude in `error`, and fail if it is NaN or above the bound."""
    worst = float(np.max(np.abs(error)))
    if not worst <= bound:
        raise AssertionError(f"{what}: {worst:.2g} is not within {bound:.2g}")
    print(f"{what}: {'exact' if worst == 0 else f'within {worst:.2g}'}")


def holds(what: str, condition: ArrayLike) -> None:
    """Print the claim, and fail unless it is true of every item."""
    if not np.all(condition):
        raise AssertionError(f"untrue: {what}")
    print(what)
