"""The other libraries' ways to do each rotation function.

Each peer gets its inputs already in its own type and order, and its answer is converted untimed.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from harness import Array, Call

Side = Callable[..., Call | None]


def is_quaternion(array: Any) -> bool:
    return np.shape(array)[-1:] == (4,)


def scipy(work: Callable[..., Any]) -> Side:
    """`work` takes the class Rotation, and then the inputs with quaternions as instances of it."""

    def side(*inputs: Any) -> Call:
        rotation = import_module("scipy.spatial.transform").Rotation
        converted = [rotation.from_quat(x) if is_quaternion(x) else x for x in inputs]
        call = Call(work, rotation, *converted)
        return call.then(lambda found: found.as_quat() if isinstance(found, rotation) else found)

    return side


def numpy_quaternion(work: Callable[..., Any]) -> Side:
    """`work` takes the module, and then the inputs with quaternions in its dtype."""

    def side(*inputs: Any) -> Call:
        module = import_module("quaternion")

        def read(found: Any) -> Array:
            if np.asarray(found).dtype != module.quaternion:
                return found
            return np.roll(module.as_float_array(found), -1, axis=-1)

        converted = [
            module.as_quat_array(np.roll(x, 1, axis=-1)) if is_quaternion(x) else x for x in inputs
        ]
        return Call(work, module, *converted).then(read)

    return side


def quaternionic(work: Callable[..., Any]) -> Side:
    """`work` takes the module, and then the inputs with quaternions as its arrays."""

    def side(*inputs: Any) -> Call:
        module = import_module("quaternionic")

        def read(found: Any) -> Array:
            return np.roll(found.ndarray, -1, axis=-1) if hasattr(found, "ndarray") else found

        converted = [
            module.array(np.roll(x, 1, axis=-1).astype(float)) if is_quaternion(x) else x
            for x in inputs
        ]
        return Call(work, module, *converted).then(read)

    return side


def jax(work: Callable[..., Any]) -> Side:
    """`work` is as for SciPy, whose interface JAX has, and is compiled whole."""

    def side(*inputs: Any) -> Call:
        module = import_module("jax")
        module.config.update("jax_enable_x64", True)
        rotation = import_module("jax.scipy.spatial.transform").Rotation

        def whole(*arrays: Any) -> Any:
            found = work(rotation, *(rotation(x) if is_quaternion(x) else x for x in arrays))
            return found.quat if isinstance(found, rotation) else found

        compiled = module.jit(whole)
        arrays = [module.numpy.asarray(x, inputs[0].dtype) for x in inputs]
        return Call(lambda: compiled(*arrays).block_until_ready())

    return side


def numba(name: str, *result: int) -> Side:
    """The loop of this name in _rotation_loops.py, whose results have the given shape."""

    def side(*inputs: Any) -> Call:
        loop = getattr(import_module("._rotation_loops", __package__), name)
        dtype = inputs[0].dtype
        count = max(len(x) for x in inputs if np.ndim(x) > 1)
        arrays = [
            dtype.type(x) if np.ndim(x) == 0
            else np.broadcast_to(x, (count, 4)) if np.shape(x) == (4,)
            else x
            for x in inputs
        ]  # fmt: skip
        out = np.empty((count, *result), dtype)
        return Call(loop, *arrays, out).into(out)

    return side
