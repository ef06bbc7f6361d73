"""The programs in JAX: each call is one jitted loop."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from harness import Array, Call

from ._models import DT, SHARE, STEPS, formulas

jax.config.update("jax_enable_x64", True)
MODEL = formulas(jnp, lambda function: function, float)


def planes(*arrays: Array) -> tuple[Any, ...]:
    return tuple(jnp.asarray(column) for array in arrays for column in array.T)


def looped(update: Callable[..., Any], state: Any, *constants: Any) -> Call:
    @jax.jit
    def run(state: Any, *constants: Any) -> Any:
        return jax.lax.fori_loop(0, STEPS, lambda _, now: update(*now, *constants), state)

    return Call(lambda: jax.block_until_ready(run(state, *constants)))


def step(q: Array, w: Array) -> Call:
    return looped(MODEL.step, planes(q), *planes(w)).then(np.transpose)


def tumbling(q: Array, w: Array, inertia: Array) -> Call:
    call = looped(MODEL.tumble, planes(q, w), *planes(inertia))
    return call.then(lambda state: np.transpose(state[:4]))


def heat(plate: Array) -> Call:
    def update(t: Any) -> Any:
        p = jnp.pad(t, 1, mode="edge")
        return (t + SHARE * (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * t),)

    return looped(update, (jnp.asarray(plate),)).then(lambda state: state[0])


def spin_waves(spins: Array) -> Call:
    def beside(spin: Any) -> list[Any]:
        return [jnp.roll(part, 1) + jnp.roll(part, -1) for part in spin]

    def update(*spin: Any) -> Any:
        midway = MODEL.precess(*spin, *beside(spin), DT / 4)
        return MODEL.precess(*spin, *beside(midway), DT / 2)

    return looped(update, planes(spins)).then(np.transpose)


def first_run() -> Call:
    def compile_and_run() -> Any:
        jax.clear_caches()
        return step(np.float32([[0, 0, 0, 1]]), np.float32([[0, 3, 4]])).answer()

    return Call(compile_and_run)
