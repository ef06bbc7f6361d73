"""The orientation step, by solving dq/dt = (w / 2) q as a linear system, with no sine or cosine."""

import numpy as np
from numpy.typing import ArrayLike

from .. import Array
from ..kinematics import _quaternion


def _matrix_exponential(m: Array) -> Array:
    """Halve each matrix until its series is short, and then square the sum as often."""
    size = np.nan_to_num(np.abs(m).sum(axis=-1).max(axis=-1))
    halvings = np.maximum(np.frexp(size)[1], 0)[..., None, None]
    small = np.ldexp(m, -halvings)
    result = np.eye(4)
    for order in range(20, 0, -1):
        result = np.eye(4) + small @ result / order
    for done in range(halvings.max(initial=0)):
        result = np.where(done < halvings, result @ result, result)
    return result


def _half_turn(angular_velocity: ArrayLike, dt: ArrayLike) -> Array:
    turn = np.asarray(angular_velocity, float) * np.asarray(dt, float)[..., None]
    return _quaternion.pure(turn / 2)[..., None, :]


def _solve(orientation: ArrayLike, rates_of_basis: Array) -> Array:
    flow = _matrix_exponential(rates_of_basis)
    return np.einsum("...i,...ij->...j", _quaternion.unit(orientation), flow)


def orientation(orientation: ArrayLike, angular_velocity: ArrayLike, dt: ArrayLike) -> Array:
    return _solve(orientation, _quaternion.multiply(_half_turn(angular_velocity, dt), np.eye(4)))


def body_orientation(orientation: ArrayLike, angular_velocity: ArrayLike, dt: ArrayLike) -> Array:
    return _solve(orientation, _quaternion.multiply(np.eye(4), _half_turn(angular_velocity, dt)))
