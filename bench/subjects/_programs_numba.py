"""The programs in Numba, with fast math, and parallel loops where there are threads."""

import functools
import math
from types import SimpleNamespace
from typing import Any

import numba
import numpy as np

from harness import Array, Call

from ._models import DT, SHARE, STEPS, formulas

inlined = numba.njit(fastmath=True, error_model="numpy", inline="always")
compiled = numba.njit(fastmath=True, error_model="numpy", parallel=numba.get_num_threads() > 1)


@functools.cache
def kernels(real: Any) -> SimpleNamespace:
    model = formulas(math, inlined, real)
    one_step, one_tumble, precess = model.step, model.tumble, model.precess
    share, four, quarter_dt, half_dt = real(SHARE), real(4), real(DT / 4), real(DT / 2)

    @compiled
    def step(s: Array) -> None:
        for _ in range(STEPS):
            for i in numba.prange(s.shape[1]):
                s[0, i], s[1, i], s[2, i], s[3, i] = one_step(
                    s[0, i], s[1, i], s[2, i], s[3, i], s[4, i], s[5, i], s[6, i]
                )

    @compiled
    def tumbling(s: Array, m: Array) -> None:
        for _ in range(STEPS):
            for i in numba.prange(s.shape[1]):
                x, y, z, w = s[0, i], s[1, i], s[2, i], s[3, i]
                s[0, i], s[1, i], s[2, i], s[3, i], s[4, i], s[5, i], s[6, i] = one_tumble(
                    x, y, z, w, s[4, i], s[5, i], s[6, i], m[0, i], m[1, i], m[2, i]
                )

    @compiled
    def diffuse(old: Array, new: Array) -> None:
        rows, last = old.shape[0], old.shape[1] - 1
        for i in numba.prange(rows):
            here = np.int64(i)
            up, row, down, out = old[max(here - 1, 0)], old[i], old[min(here + 1, rows - 1)], new[i]
            for j in range(last - 1):
                around = up[j + 1] + down[j + 1] + row[j] + row[j + 2]
                out[j + 1] = row[j + 1] + share * (around - four * row[j + 1])
            for j in (0, last):
                around = up[j] + down[j] + row[max(j - 1, 0)] + row[min(j + 1, last)]
                out[j] = row[j] + share * (around - four * row[j])

    @numba.njit
    def heat(a: Array, b: Array) -> None:
        for _ in range(STEPS // 2):
            diffuse(a, b)
            diffuse(b, a)

    @compiled
    def turn_about(s: Array, field: Array, out: Array, half_time: Any) -> None:
        last = s.shape[1] - 1
        for i in numba.prange(last + 1):
            left, right = np.int64(i) - 1, np.int64(i) + 1 if i < last else 0
            hx, hy = field[0, left] + field[0, right], field[1, left] + field[1, right]
            hz = field[2, left] + field[2, right]
            out[0, i], out[1, i], out[2, i] = precess(
                s[0, i], s[1, i], s[2, i], hx, hy, hz, half_time
            )

    @numba.njit
    def spin_waves(s: Array, midway: Array) -> None:
        for _ in range(STEPS):
            turn_about(s, s, midway, quarter_dt)
            turn_about(s, midway, s, half_dt)

    return SimpleNamespace(step=step, tumbling=tumbling, heat=heat, spin_waves=spin_waves)


def planes(*arrays: Array) -> Array:
    return np.hstack(arrays).T.copy()


def step(q: Array, w: Array) -> Call:
    state = planes(q, w)
    return Call(kernels(q.dtype.type).step, state).into(state[:4].T)


def tumbling(q: Array, w: Array, inertia: Array) -> Call:
    state = planes(q, w)
    return Call(kernels(q.dtype.type).tumbling, state, planes(inertia)).into(state[:4].T)


def heat(plate: Array) -> Call:
    state = plate.copy()
    return Call(kernels(plate.dtype.type).heat, state, plate.copy()).into(state)


def spin_waves(spins: Array) -> Call:
    state = planes(spins)
    return Call(kernels(spins.dtype.type).spin_waves, state, state.copy()).into(state.T)


def first_run() -> Call:
    def compile_and_run() -> Any:
        state = planes(np.float32([[0, 0, 0, 1, 0, 3, 4]]))
        kernels.__wrapped__(np.float32).step(state)
        return state[:4].T

    return Call(compile_and_run)
