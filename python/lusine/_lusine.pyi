from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

__version__: str

class CompileError(ValueError): ...
class ConvergenceError(RuntimeError): ...

def threads() -> int: ...
def set_threads(count: int | None, /) -> None: ...
def isa() -> str: ...
def set_isa(name: str | None, /) -> None: ...

gufuncs: dict[str, np.ufunc]

class Shortcut:
    def __init__(
        self,
        function: Callable[..., Any],
        names: tuple[str, ...],
        defaults: tuple[Any, ...],
        roles: str,
        choice: Callable[..., Any],
        /,
    ) -> None: ...
    def __call__(self, *arguments: Any, **keywords: Any) -> Any: ...

def euler_convention(seq: str, degrees: bool, /) -> NDArray[np.float64]: ...
def fill_random(out: NDArray[Any], seed: int, /) -> None: ...
def mean(q: NDArray[Any], weights: NDArray[Any] | None, /) -> NDArray[Any]: ...
def align(a: NDArray[Any], b: NDArray[Any], weights: NDArray[Any] | None, /) -> NDArray[Any]: ...

class Program:
    def __init__(
        self,
        paths: tuple[bytes, ...],
        text: str,
        sizes: tuple[tuple[str, int, int, int, int], ...],
        is_double: bool,
        /,
    ) -> None: ...
    def field(self, object: str, field: str, /) -> tuple[tuple[int, ...], Any]: ...
    def store(self, object: str, field: str, array: Any, /) -> None: ...
    def load(self, object: str, field: str, array: Any, /) -> None: ...
    def steps(
        self, entry: str, n: int, watched: tuple[tuple[str, str, Any], ...], progress: object, /
    ) -> None: ...

def trait_source(path: bytes, /) -> bytes: ...
def law_signature(
    path: bytes, name: str, /
) -> tuple[str, Any, Any, tuple[str, ...], tuple[tuple[str, int], ...]]: ...

class SplineBase:
    _seconds: NDArray[np.float64]
    _keys: NDArray[np.float64]
    def __call__(self, t: Any) -> NDArray[np.floating[Any]]: ...
    def velocity(
        self, t: Any, frame: Literal["world", "body"] = "world"
    ) -> NDArray[np.floating[Any]]: ...
    def acceleration(
        self, t: Any, frame: Literal["world", "body"] = "world"
    ) -> NDArray[np.floating[Any]]: ...
    def _create(
        self, t: NDArray[np.float64] | None, q: NDArray[np.float64], **options: Any
    ) -> None: ...
    def _sample_seconds(
        self, quantity: int, frame: int, t: NDArray[np.float64], /
    ) -> NDArray[np.floating[Any]]: ...

def unflip(q: NDArray[np.float64], /) -> NDArray[np.float64]: ...
def read(
    path: bytes,
    columns: str | None,
    prefix: str | None,
    order: str | None,
    euler: str | None,
    angle_unit: str | None,
    rate_unit: str | None,
    time_column: str | None,
    time_unit: str | None,
    sample_rate: str | None,
    times: bytes,
    sort: bool,
    keep_signs: bool,
    /,
) -> dict[str, Any]: ...
