"""The turn under a sampled angular velocity, by many small steps of Runge and Kutta's method."""

import numpy as np

from .. import Array
from ..kinematics import _quaternion


def sampled_turn(t: Array, w: Array, part: Array, hand: float, steps: int = 100) -> Array:
    """Take any number of samples: `t` is (samples, items), and `w` is (samples, items, 3)."""
    h = (t[1] - t[0])[:, None]
    nodes = (t - t[0]).T / h
    powers = np.arange(len(t))
    terms = np.linalg.solve(nodes[..., None] ** powers, w.swapaxes(0, 1))

    def change(u: float, q: Array) -> Array:
        half = _quaternion.pure(u**powers @ terms * h / 2)
        return _quaternion.multiply(half, q) if hand > 0 else _quaternion.multiply(q, half)

    q = np.tile([0.0, 0, 0, 1], (len(h), 1))
    starts, du = np.linspace(part[0], part[1], steps, endpoint=False, retstep=True)
    for u in starts:
        k1 = change(u, q)
        k2 = change(u + du / 2, q + k1 * du / 2)
        k3 = change(u + du / 2, q + k2 * du / 2)
        k4 = change(u + du, q + k3 * du)
        q = q + (k1 + 2 * k2 + 2 * k3 + k4) * du / 6
    return q
