"""Calling a law's gufunc on whatever the caller has: lists, arrays, Dask or xarray."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, cast

import numpy as np

from ._lusine import Shortcut, gufuncs

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

    Floats = NDArray[np.floating[Any]]

    class Options(TypedDict, total=False):
        """The keywords of a NumPy gufunc that every elementwise function takes."""

        axes: Sequence[int | tuple[int, ...]] | None
        dtype: DTypeLike | None


Function = TypeVar("Function", bound=Callable[..., Any])
Shape = tuple[int, ...]

_NUMBERS = (int, float)
_ITEMS = {
    (4,): "quaternions, with a last axis of length 4",
    (3,): "vectors, with a last axis of length 3",
    (3, 3): "matrices, with last axes of shape (3, 3)",
}


def shortcut(choose: Callable[..., Any] | None = None) -> Callable[[Function], Function]:
    """Let the common calls of a function go straight to its law, in C.

    The law is the one of the function's name. If the function has options, they are the parameters
    of `choose`, which returns the gufunc and its last inputs, or None to call the function.
    """

    def parameters(function: Callable[..., Any]) -> tuple[str, ...]:
        return function.__code__.co_varnames[: function.__code__.co_argcount]

    def decorate(function: Function) -> Function:
        names = parameters(function)
        options = parameters(choose) if choose else ()
        roles = "".join("r" if name == "out" else "o" if name in options else "i" for name in names)
        choice = functools.cache(choose) if choose else gufuncs[function.__name__]
        function.__module__ = "lusine"
        fast = Shortcut(function, names, function.__defaults__ or (), roles, choice)
        return cast(Function, functools.update_wrapper(fast, function))

    return decorate


def is_instance(value: object, module: str, name: str) -> bool:
    """Test for a class of an optional package, without importing that."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def as_array(value: Any) -> Any:
    """Return an array, unless the value is a Python number or handles ufuncs in its own way."""
    if type(value) is np.ndarray:
        return _from_objects(value) if value.dtype.hasobject else value
    if isinstance(value, _NUMBERS):
        return value
    if is_instance(value, "scipy.spatial.transform", "Rotation"):
        raise TypeError("a SciPy Rotation is not an array: pass its as_quat()")
    if is_instance(value, "xarray", "DataArray"):
        return value
    if is_instance(value, "numpy.ma", "MaskedArray"):
        return value.astype(precision(value)).filled(np.nan)
    # Data frames take ufuncs column by column, which is no use for items that span columns.
    if hasattr(value, "__array_ufunc__") and not hasattr(value, "to_numpy"):
        return value
    return as_array(np.asarray(value))


def _from_objects(array: NDArray[Any]) -> NDArray[Any]:
    """Return real numbers of any class as float64, and anything else as it is."""
    is_real = all(hasattr(item, "__float__") and np.isrealobj(item) for item in array.flat)
    return array.astype(np.float64) if is_real else array


def as_packed(array: NDArray[Any]) -> NDArray[np.float64]:
    """Return the array as C takes it: float64, contiguous and aligned."""
    return array.astype(np.float64, "C", copy=not array.flags.aligned)


def precision(*values: Any) -> type[np.floating[Any]]:
    """Return float32 if every array is that, and otherwise float64. Python numbers have no say."""
    found: type[np.floating[Any]] = np.float64
    for value in values:
        if not isinstance(value, _NUMBERS):
            if getattr(getattr(value, "dtype", None), "char", "") != "f":
                return np.float64
            found = np.float32
    return found


def float_type(dtype: DTypeLike) -> type[np.floating[Any]]:
    if np.dtype(dtype) not in (np.float64, np.float32):
        raise ValueError(f"dtype must be float32 or float64, not {np.dtype(dtype)}")
    return np.float32 if np.dtype(dtype) == np.float32 else np.float64


def kind(value: Any) -> str:
    """Return NumPy's letter for the kind of number that an array holds."""
    return getattr(getattr(value, "dtype", None), "kind", "f")


def check_items(name: str, value: Any, item: Shape) -> None:
    if kind(value) not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {value.dtype}")
    shape = () if isinstance(value, _NUMBERS) else getattr(value, "shape", item)
    if item and shape[-len(item) :] != item:
        raise ValueError(f"{name} must hold {_ITEMS[item]}, but its shape is {shape}")


@functools.cache
def item_shapes(law: str) -> list[Shape]:
    """Return the shape of one item of each input, and then of the result."""
    ports = str(gufuncs[law].signature).replace("->", ",")[1:-1].split("),(")
    return [tuple(int(size) for size in port.split(",") if size) for port in ports]


def apply(
    law: str,
    inputs: dict[str, Any],
    out: Any,
    options: Options,
    constants: tuple[Any, ...] = (),
) -> Any:
    """Apply a law to the caller's inputs, by name, and then to constants in their precision."""
    arrays = [as_array(value) for value in inputs.values()]
    shapes = item_shapes(law)
    if unknown := options.keys() - {"axes", "dtype"}:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    axes, wanted = options.get("axes"), options.get("dtype")
    for name, array, item in zip(inputs, arrays, shapes, strict=False):
        check_items(name, array, item if axes is None else ())
    dtype = precision(*arrays) if wanted is None else float_type(wanted)
    on_block = functools.partial(_compute, law, dtype, constants)

    foreign = [array for array in arrays if type(array) is not np.ndarray]
    labelled = any(is_instance(array, "xarray", "DataArray") for array in foreign)
    if labelled or any(is_instance(array, "dask.array", "Array") for array in foreign):
        from . import _lazy

        if out is not None or axes is not None:
            name = "axes" if out is None else "out"
            raise TypeError(f"{name} cannot be given together with Dask or xarray inputs")
        over = _lazy.over_labels if labelled else _lazy.over_chunks
        return over(on_block, dtype, shapes[: len(arrays)], shapes[-1], *arrays)

    if axes is not None:
        count = len(arrays)
        return on_block(
            *arrays, out=out, axes=[*axes[:count], *(-1 for _ in constants), *axes[count:]]
        )
    try:
        return on_block(*arrays, out=out)
    except ValueError:
        _check_shapes(list(inputs), arrays, shapes, out)
        raise


def _compute(
    law: str, dtype: DTypeLike, constants: tuple[Any, ...], *arrays: Any, **options: Any
) -> Any:
    return gufuncs[law](*arrays, *constants, dtype=dtype, **options)


def _check_shapes(names: list[str], arrays: list[Any], shapes: list[Shape], out: Any) -> None:
    """Say in the caller's terms if the inputs do not broadcast, or `out` does not fit them."""
    counts = {
        name: np.shape(array)[: np.ndim(array) - len(item)]
        for name, array, item in zip(names, arrays, shapes, strict=False)
    }
    try:
        result = np.broadcast_shapes(*counts.values()) + shapes[-1]
    except ValueError:
        found = ", ".join(f"{name} has {count}" for name, count in counts.items())
        raise ValueError(f"the numbers of items do not broadcast together: {found}") from None
    if getattr(out, "shape", result) != result:
        raise ValueError(f"out must have the shape {result}, but has {out.shape}") from None
