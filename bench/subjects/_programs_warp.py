"""The programs in Warp, on the CPU with fast math. Its literals and `quat` are binary32."""

from collections.abc import Callable
from typing import Any

import numpy as np
import warp as wp

from harness import Array, Call

from ._models import DT, SHARE, STEPS

wp.config.log_level = wp.LOG_ERROR
wp.set_module_options({"fast_math": True, "enable_backward": False})
Quaternions, Vectors = wp.array(dtype=wp.quat), wp.array(dtype=wp.vec3)
Plate = wp.array2d(dtype=float)


@wp.func
def turn(w: wp.vec3, time: float) -> wp.quat:
    rate = wp.sqrt(wp.dot(w, w) + 1e-30)
    return wp.quat_from_axis_angle(w / rate, rate * time)


@wp.func
def products(w: wp.vec3) -> wp.vec3:
    return wp.vec3(w[1] * w[2], w[2] * w[0], w[0] * w[1])


@wp.kernel
def step_kernel(q: Quaternions, w: Vectors) -> None:
    i = wp.tid()
    q[i] = wp.normalize(turn(w[i], DT) * q[i])


@wp.kernel
def tumble_kernel(q: Quaternions, w: Vectors, inertia: Vectors) -> None:
    i = wp.tid()
    m = inertia[i]
    coupling = wp.cw_div(wp.vec3(m[1] - m[2], m[2] - m[0], m[0] - m[1]), m)
    midway = w[i] + wp.cw_mul(coupling, products(w[i])) * (0.5 * DT)
    w[i] = w[i] + wp.cw_mul(coupling, products(midway)) * DT
    q[i] = wp.normalize(q[i] * turn(midway, DT))


@wp.kernel
def heat_kernel(old: Plate, out: Plate) -> None:
    i, j = wp.tid()
    last = old.shape[0] - 1
    around = old[wp.max(i - 1, 0), j] + old[wp.min(i + 1, last), j]
    around += old[i, wp.max(j - 1, 0)] + old[i, wp.min(j + 1, last)]
    out[i, j] = old[i, j] + SHARE * (around - 4.0 * old[i, j])


@wp.kernel
def precess_kernel(spin: Vectors, field: Vectors, out: Vectors, time: float) -> None:
    i = wp.tid()
    count = spin.shape[0]
    beside = field[(i + count - 1) % count] + field[(i + 1) % count]
    out[i] = wp.quat_rotate(turn(-beside, time), spin[i])


def array(values: Array, dtype: Any) -> Any:
    return wp.array(values, dtype=dtype, device="cpu")


def recorded(kernel: Any, *arguments: Any) -> Callable[[], None]:
    return wp.launch(kernel, arguments[0].shape, arguments, device="cpu", record_cmd=True).launch


def looped(like: Array, state: Any, launches: list[Callable[[], None]]) -> Call | None:
    def run() -> None:
        for launch in launches:
            launch()

    return Call(run).then(lambda _: state.numpy()) if like.dtype == np.float32 else None


def step(q: Array, w: Array) -> Call | None:
    state = array(q, wp.quat)
    return looped(q, state, [recorded(step_kernel, state, array(w, wp.vec3))] * STEPS)


def tumbling(q: Array, w: Array, inertia: Array) -> Call | None:
    state = array(q, wp.quat)
    launch = recorded(tumble_kernel, state, array(w, wp.vec3), array(inertia, wp.vec3))
    return looped(q, state, [launch] * STEPS)


def heat(plate: Array) -> Call | None:
    a, b = array(plate, float), array(plate, float)
    return looped(
        plate, a, [recorded(heat_kernel, a, b), recorded(heat_kernel, b, a)] * (STEPS // 2)
    )


def spin_waves(spins: Array) -> Call | None:
    s, midway = array(spins, wp.vec3), array(spins, wp.vec3)
    halves = [
        recorded(precess_kernel, s, s, midway, DT / 2),
        recorded(precess_kernel, s, midway, s, DT),
    ]
    return looped(spins, s, halves * STEPS)
