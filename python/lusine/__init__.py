"""Lusine moves orientations through time.

A quaternion is the last axis of an array, (x, y, z, w), and turns the body's frame into the
world's. Angles are radians and times are seconds.
"""

from importlib import import_module
from types import ModuleType

from ._algebra import conjugate, exp, inverse, log, multiply, normalize, power, sqrt
from ._conversions import (
    from_euler,
    from_matrix,
    from_rotvec,
    from_wxyz,
    to_euler,
    to_matrix,
    to_rotvec,
    to_wxyz,
)
from ._files import Recording, read
from ._lusine import CompileError, ConvergenceError, isa, set_isa, set_threads, threads
from ._lusine import __version__ as __version__
from ._rotations import angle, distance, rotate, slerp, step, unrotate
from ._series import angular_velocity, compare, integrate
from ._spline import Spline, unflip
from ._statistics import align, mean, random
from ._torque import Comparison, Torque
from ._vector_spline import VectorSpline

__all__ = [
    "Comparison",
    "CompileError",
    "ConvergenceError",
    "Recording",
    "Spline",
    "Torque",
    "VectorSpline",
    "align",
    "angle",
    "angular_velocity",
    "compare",
    "conjugate",
    "distance",
    "exp",
    "from_euler",
    "from_matrix",
    "from_rotvec",
    "from_wxyz",
    "integrate",
    "inverse",
    "isa",
    "log",
    "mean",
    "multiply",
    "normalize",
    "power",
    "random",
    "read",
    "rotate",
    "set_isa",
    "set_threads",
    "slerp",
    "sqrt",
    "step",
    "threads",
    "to_euler",
    "to_matrix",
    "to_rotvec",
    "to_wxyz",
    "unflip",
    "unrotate",
]

# Loaded on first use, to keep `import lusine` quick.
_SUBMODULES = ("kernels", "plot", "trait_run")


def __getattr__(name: str) -> ModuleType:
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_SUBMODULES])
