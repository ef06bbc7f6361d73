"""What the files of bench/subjects use to state their rows."""

from .native import FAST_MATH, lusine_c, native
from .rows import (
    BOTH,
    LAYOUTS,
    SIZES,
    Array,
    Call,
    Case,
    Moves,
    Row,
    Target,
    command,
    difference,
    rotation_difference,
)

__all__ = [
    "BOTH",
    "FAST_MATH",
    "LAYOUTS",
    "SIZES",
    "Array",
    "Call",
    "Case",
    "Moves",
    "Row",
    "Target",
    "command",
    "difference",
    "lusine_c",
    "native",
    "rotation_difference",
]
