"""Elementwise functions over Dask and xarray arrays, computing nothing until asked.

Neither package takes a gufunc whose items have fixed sizes through `__array_ufunc__`, so each is
told here which axes belong to an item.
"""

import functools
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from ._elementwise import Shape, is_instance

# For a result whose items are unlike any input's.
_DIMENSIONS: dict[Shape, list[str]] = {
    (): [],
    (3,): ["xyz"],
    (4,): ["quaternion"],
    (3, 3): ["row", "column"],
}


def over_chunks(
    on_block: Callable[..., Any], dtype: type, inputs: list[Shape], result: Shape, *arrays: Any
) -> Any:
    if not any(is_instance(array, "dask.array", "Array") for array in arrays):
        return on_block(*arrays)
    dask = import_module("dask.array")

    axes = [[f"i{port}_{axis}" for axis in range(len(item))] for port, item in enumerate(inputs)]
    sizes = {f"o{axis}": size for axis, size in enumerate(result)}
    signature = ",".join(f"({','.join(names)})" for names in axes) + f"->({','.join(sizes)})"
    meta: Any = np.empty(0, dtype)
    return dask.apply_gufunc(
        on_block, signature, *arrays, output_sizes=sizes, allow_rechunk=True, meta=meta
    )


def over_labels(
    on_block: Callable[..., Any], dtype: type, inputs: list[Shape], result: Shape, *arrays: Any
) -> Any:
    """An item lies along an array's last dimensions, and the others are matched by name."""
    dimensions = [
        list(array.dims[array.ndim - len(item) :]) if hasattr(array, "dims") else []
        for array, item in zip(arrays, inputs, strict=True)
    ]
    alike = (names for names, item in zip(dimensions, inputs, strict=True) if item == result)
    return import_module("xarray").apply_ufunc(
        functools.partial(over_chunks, on_block, dtype, inputs, result),
        *arrays,
        input_core_dims=dimensions,
        output_core_dims=[next(filter(None, alike), _DIMENSIONS[result])],
        exclude_dims={name for names in dimensions for name in names},
        dask="allowed",
        keep_attrs=False,
    )
