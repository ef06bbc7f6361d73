"""Lusine moves orientations through time.

A quaternion is the last axis of an array, (x, y, z, w), and turns the body's frame into the
world's. Angles are radians and times are seconds.
"""

from importlib import import_module
from types import ModuleType

from ._lusine import CompileError, ConvergenceError, isa, set_isa, set_threads, threads
from ._lusine import __version__ as __version__

__all__ = [
    "CompileError",
    "ConvergenceError",
    "isa",
    "set_isa",
    "set_threads",
    "threads",
]

# Loaded on first use, to keep `import lusine` quick.
_SUBMODULES = ("kernels", "plot", "trait_run")


def __getattr__(name: str) -> ModuleType:
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_SUBMODULES])
