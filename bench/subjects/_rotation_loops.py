"""The loops that a Numba user would write: textbook formulas for unit quaternions, fast-math."""

import math

import numba
import numpy as np
from numba import prange

from harness import Array

loop = numba.njit(fastmath=True, error_model="numpy", parallel=numba.get_num_threads() > 1)
inline = numba.njit(fastmath=True, error_model="numpy", inline="always")

# In binary32, so that they widen no arithmetic.
HALF, ONE, TWO = np.float32(0.5), np.float32(1), np.float32(2)

Quaternion = tuple[float, float, float, float]


@inline
def load(q: Array, i: int) -> Quaternion:
    return q[i, 0], q[i, 1], q[i, 2], q[i, 3]


@inline
def store(out: Array, i: int, q: Quaternion, scale: float) -> None:
    out[i, 0], out[i, 1], out[i, 2], out[i, 3] = (
        q[0] * scale,
        q[1] * scale,
        q[2] * scale,
        q[3] * scale,
    )


@inline
def dot(a: Quaternion, b: Quaternion) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


@inline
def product(a: Quaternion, b: Quaternion) -> Quaternion:
    return (
        a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
        a[3] * b[1] + a[1] * b[3] + a[2] * b[0] - a[0] * b[2],
        a[3] * b[2] + a[2] * b[3] + a[0] * b[1] - a[1] * b[0],
        a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
    )


@inline
def turn(v: Array, i: int, scale: float) -> Quaternion:
    x, y, z = v[i, 0], v[i, 1], v[i, 2]
    length = math.sqrt(x * x + y * y + z * z)
    half = HALF * length * scale
    factor = math.sin(half) / length if length > 0 else length
    return x * factor, y * factor, z * factor, math.cos(half)


@inline
def store_turned(out: Array, i: int, q: Array, w: float, v: Array) -> None:
    x, y, z, a, b, c = q[i, 0], q[i, 1], q[i, 2], v[i, 0], v[i, 1], v[i, 2]
    tx, ty, tz = TWO * (y * c - z * b), TWO * (z * a - x * c), TWO * (x * b - y * a)
    out[i, 0] = a + w * tx + y * tz - z * ty
    out[i, 1] = b + w * ty + z * tx - x * tz
    out[i, 2] = c + w * tz + x * ty - y * tx


@loop
def multiply(a: Array, b: Array, out: Array) -> None:
    for i in prange(len(out)):
        store(out, i, product(load(a, i), load(b, i)), ONE)


@loop
def normalize(q: Array, out: Array) -> None:
    for i in prange(len(out)):
        item = load(q, i)
        store(out, i, item, ONE / math.sqrt(dot(item, item)))


@loop
def step(q: Array, w: Array, dt: float, out: Array) -> None:
    for i in prange(len(out)):
        end = product(turn(w, i, dt), load(q, i))
        store(out, i, end, ONE / math.sqrt(dot(end, end)))


@loop
def rotate(q: Array, v: Array, out: Array) -> None:
    for i in prange(len(out)):
        store_turned(out, i, q, q[i, 3], v)


@loop
def unrotate(q: Array, v: Array, out: Array) -> None:
    for i in prange(len(out)):
        store_turned(out, i, q, -q[i, 3], v)


@loop
def slerp(a: Array, b: Array, u: Array, out: Array) -> None:
    for i in prange(len(out)):
        cosine = dot(load(a, i), load(b, i))
        first, second = ONE - u[i], u[i]
        if abs(cosine) < ONE:
            angle = math.acos(abs(cosine))
            scale = ONE / math.sin(angle)
            first, second = math.sin(first * angle) * scale, math.sin(second * angle) * scale
        second = second if cosine >= 0 else -second
        for k in range(4):
            out[i, k] = first * a[i, k] + second * b[i, k]


@loop
def from_rotvec(v: Array, out: Array) -> None:
    for i in prange(len(out)):
        store(out, i, turn(v, i, ONE), ONE)


@loop
def to_rotvec(q: Array, out: Array) -> None:
    for i in prange(len(out)):
        x, y, z, w = load(q, i)
        length = math.sqrt(x * x + y * y + z * z)
        factor = TWO * math.atan2(length, abs(w)) / length if length > 0 else length
        factor = factor if w >= 0 else -factor
        out[i, 0], out[i, 1], out[i, 2] = x * factor, y * factor, z * factor


@loop
def to_matrix(q: Array, out: Array) -> None:
    for i in prange(len(out)):
        x, y, z, w = load(q, i)
        out[i, 0, 0], out[i, 1, 1] = ONE - TWO * (y * y + z * z), ONE - TWO * (z * z + x * x)
        out[i, 2, 2] = ONE - TWO * (x * x + y * y)
        out[i, 0, 1], out[i, 1, 0] = TWO * (x * y - z * w), TWO * (x * y + z * w)
        out[i, 1, 2], out[i, 2, 1] = TWO * (y * z - x * w), TWO * (y * z + x * w)
        out[i, 2, 0], out[i, 0, 2] = TWO * (z * x - y * w), TWO * (z * x + y * w)
