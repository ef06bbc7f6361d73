"""Squad, as three slerps."""

from .. import Array
from ..kinematics._quaternion import conjugate, multiply, turn
from ..quaternion.functions import log
from ..quaternion.slerp import arc


def squad(t: Array, q: Array, time: Array) -> Array:
    """Return the curve between the middle two of four keys, weighted for their times."""
    h = t[1:] - t[:-1]
    chords = 2 * log(multiply(q[1:], conjugate(q[:-1])))[..., :3] / h[..., None]
    weights = h[1] ** 2 / (2 * (h[:-1] + h[1:]))
    first, second = multiply(turn((chords[:-1] - chords[1:]) * weights[..., None]), q[1:3])
    u = (time - t[1]) / h[1]
    return arc(arc(q[1], q[2], u), arc(first, second, u), 2 * u * (1 - u))
