"""The programs' formulas on single components, which Numba, JAX and Taichi can all compile."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

STEPS = 20
DT = 1 / 128
SHARE = 0.2  # Diffusivity times dt over the spacing squared.


def formulas(maths: Any, compiled: Callable[[Any], Any], real: Any) -> SimpleNamespace:
    """`maths` has sqrt, sin and cos, and `real` makes a constant of the working precision."""
    one, two, tiny, dt, half_dt = (real(x) for x in (1, 2, 1e-30, DT, DT / 2))

    @compiled
    def turn(x: Any, y: Any, z: Any, half_time: Any) -> Any:
        rate = maths.sqrt(x * x + y * y + z * z + tiny)
        scale = maths.sin(rate * half_time) / rate
        return x * scale, y * scale, z * scale, maths.cos(rate * half_time)

    @compiled
    def unit_product(a: Any, b: Any, c: Any, d: Any, x: Any, y: Any, z: Any, w: Any) -> Any:
        i = d * x + a * w + b * z - c * y
        j = d * y + b * w + c * x - a * z
        k = d * z + c * w + a * y - b * x
        r = d * w - a * x - b * y - c * z
        scale = one / maths.sqrt(i * i + j * j + k * k + r * r)
        return i * scale, j * scale, k * scale, r * scale

    @compiled
    def step(x: Any, y: Any, z: Any, w: Any, wx: Any, wy: Any, wz: Any) -> Any:
        a, b, c, d = turn(wx, wy, wz, half_dt)
        return unit_product(a, b, c, d, x, y, z, w)

    @compiled
    def tumble(
        x: Any, y: Any, z: Any, w: Any, wx: Any, wy: Any, wz: Any, ix: Any, iy: Any, iz: Any
    ) -> Any:
        cx, cy, cz = (iy - iz) / ix, (iz - ix) / iy, (ix - iy) / iz
        mx = wx + cx * wy * wz * half_dt
        my = wy + cy * wz * wx * half_dt
        mz = wz + cz * wx * wy * half_dt
        a, b, c, d = turn(mx, my, mz, half_dt)
        i, j, k, r = unit_product(x, y, z, w, a, b, c, d)
        return i, j, k, r, wx + cx * my * mz * dt, wy + cy * mz * mx * dt, wz + cz * mx * my * dt

    @compiled
    def precess(x: Any, y: Any, z: Any, hx: Any, hy: Any, hz: Any, half_time: Any) -> Any:
        a, b, c, d = turn(-hx, -hy, -hz, half_time)
        i, j, k = two * (b * z - c * y), two * (c * x - a * z), two * (a * y - b * x)
        return x + d * i + b * k - c * j, y + d * j + c * i - a * k, z + d * k + a * j - b * i

    return SimpleNamespace(step=step, tumble=tumble, precess=precess)
