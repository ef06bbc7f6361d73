"""The programs in Taichi, on its CPU back end with fast math."""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np
import taichi as ti

from harness import Array, Call

from ._models import DT, SHARE, STEPS, formulas


def func(function: Any) -> Any:
    """Taichi would read annotations as types of its own."""
    function.__annotations__ = {}
    return ti.func(function)


def start(like: Array) -> Any:
    real = ti.f32 if like.dtype == np.float32 else ti.f64
    with contextlib.redirect_stdout(None):
        ti.init(ti.cpu, default_fp=real, log_level=ti.ERROR)
    return formulas(ti, func, float)


def vectors(*arrays: Array) -> Any:
    values = np.hstack(arrays)
    field = ti.Vector.field(values.shape[1], float, len(values), layout=ti.Layout.SOA)
    field.from_numpy(values)
    return field


def looped(sweep: Callable[[], None], times: int = STEPS) -> Call:
    def run() -> None:
        for _ in range(times):
            sweep()
        ti.sync()

    return Call(run)


def step(q: Array, w: Array) -> Call:
    model, s = start(q), vectors(q, w)

    @ti.kernel
    def sweep():  # noqa: ANN202
        for i in s:
            s[i][0], s[i][1], s[i][2], s[i][3] = model.step(*s[i])

    return looped(sweep).then(lambda _: s.to_numpy()[:, :4])


def tumbling(q: Array, w: Array, inertia: Array) -> Call:
    model, s, m = start(q), vectors(q, w), vectors(inertia)

    @ti.kernel
    def sweep():  # noqa: ANN202
        for i in s:
            s[i] = ti.Vector(model.tumble(*s[i], *m[i]))

    return looped(sweep).then(lambda _: s.to_numpy()[:, :4])


def heat(plate: Array) -> Call:
    start(plate)
    a, b = ti.field(float, plate.shape), ti.field(float, plate.shape)
    a.from_numpy(plate)
    last = len(plate) - 1

    @func
    def diffused(up: Any, down: Any, left: Any, right: Any, here: Any) -> Any:
        return here + SHARE * (up + down + left + right - 4 * here)

    @ti.kernel
    def two_sweeps():  # noqa: ANN202
        for old, new in ti.static([(a, b), (b, a)]):
            for i, j in old:
                up, down = old[max(i - 1, 0), j], old[min(i + 1, last), j]
                left, right = old[i, max(j - 1, 0)], old[i, min(j + 1, last)]
                new[i, j] = diffused(up, down, left, right, old[i, j])

    return looped(two_sweeps, STEPS // 2).then(lambda _: a.to_numpy())


def spin_waves(spins: Array) -> Call:
    model, s, midway, last = start(spins), vectors(spins), vectors(spins), len(spins) - 1

    @ti.kernel
    def sweeps():  # noqa: ANN202
        for field, out, half_time in ti.static([(s, midway, DT / 4), (midway, s, DT / 2)]):
            for i in s:
                beside = field[i - 1 if i > 0 else last] + field[i + 1 if i < last else 0]
                out[i] = ti.Vector(model.precess(*s[i], *beside, half_time))

    return looped(sweeps).then(lambda _: s.to_numpy())
