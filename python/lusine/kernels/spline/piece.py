"""The rates of any curve, by differences."""

from collections.abc import Callable

import numpy as np

from .. import Array
from ..kinematics import _quaternion

Curve = Callable[[Array], Array]


def slope(curve: Curve, step: float) -> Curve:
    """Return the derivative by central differences of the sixth order."""

    def at(t: Array) -> Array:
        rises = [curve(t + k * step) - curve(t - k * step) for k in (1, 2, 3)]
        return (45 * rises[0] - 9 * rises[1] + rises[2]) / (60 * step)

    return at


def rates(curve: Curve, t: Array, step: float = 2e-3) -> tuple[Array, Array]:
    """Return the body's angular velocity, and the derivative of that."""

    def velocity(time: Array) -> Array:
        backwards = _quaternion.conjugate(curve(time))
        return 2 * _quaternion.multiply(backwards, slope(curve, step)(time))[..., :3]

    return velocity(t), slope(velocity, step)(np.asarray(t))
