"""The quintic piece, by solving for its polynomial's coefficients."""

import numpy as np
from numpy.polynomial import polynomial

from .. import Array
from ..kinematics import _quaternion
from .piece import Curve


def quintic(
    key: Array, slope: Array, bend: Array, chord: Array, last_slope: Array, last_bend: Array
) -> Curve:
    """Return the orientation as a function of the fraction, which has the shape (items, 1)."""
    conditions = [
        polynomial.polyval(end, polynomial.polyder(np.eye(6), order))
        for end in (0, 1)
        for order in range(3)
    ]
    given = np.array([0 * chord, slope, bend, chord, last_slope, last_bend])
    terms = np.tensordot(np.linalg.inv(conditions), given, axes=1)

    def at(u: Array) -> Array:
        rotvec = polynomial.polyval(u, terms, tensor=False)
        return _quaternion.multiply(key, _quaternion.turn(rotvec))

    return at
