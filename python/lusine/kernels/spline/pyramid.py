"""Bézier and Barry–Goldman curves, as six slerps each."""

from .. import Array
from ..quaternion.slerp import arc


def bezier(points: Array, u: Array) -> Array:
    """Return De Casteljau's curve on control points, which lie along the first axis."""
    while len(points) > 1:
        points = arc(points[:-1], points[1:], u)
    return points[0]


def barry_goldman(t: Array, q: Array, time: Array) -> Array:
    """Return the curve between the middle two of four keys."""
    for starts, ends in (t[:3], t[1:]), (t[:2], t[2:]), (t[1:2], t[2:3]):
        q = arc(q[:-1], q[1:], (time - starts) / (ends - starts))
    return q[0]
