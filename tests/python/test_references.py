"""The references of lusine.kernels for the rotation laws, against SciPy and closed forms."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lusine.kernels.conversion import euler, matrix, rotvec
from lusine.kernels.integrator.orientation import body_orientation, orientation
from lusine.kernels.kinematics import _quaternion as Q
from lusine.kernels.kinematics import profile
from lusine.kernels.kinematics.rotate import rotate
from lusine.kernels.kinematics.unrotate import unrotate
from lusine.kernels.quaternion import angle, functions, slerp

rng = np.random.default_rng(2)
A, B, V = Q.random(rng, 100), Q.random(rng, 100), rng.normal(size=(100, 3))
WEIGHTS = rng.random(100)
RA, RB, RV = Rotation.from_quat(A), Rotation.from_quat(B), Rotation.from_rotvec(V)
PART = Rotation.from_rotvec(0.3 * (RB * RA.inv()).as_rotvec())

PAIRS = {
    "multiply": (Q.multiply(A, B), (RA * RB).as_quat()),
    "conjugate": (Q.conjugate(A), RA.inv().as_quat()),
    "matrix": (Q.matrix(2 * A), RA.as_matrix()),
    "turn": (Q.turn(V), RV.as_quat()),
    "apart": (Q.apart(A, -Q.multiply(Q.turn([0, 1e-6, 0]), A)), 1e-6),
    "rotate": (rotate(A, V), RA.apply(V)),
    "unrotate": (unrotate(A, V), RA.inv().apply(V)),
    "orientation": (orientation(A, V / 2, 2), (RV * RA).as_quat()),
    "body_orientation": (body_orientation(A, V * 4, np.full(100, 0.25)), (RA * RV).as_quat()),
    "exp": (functions.exp(Q.pure(V / 2)), RV.as_quat()),
    "log": (functions.exp(functions.log(3 * A)), 3 * A),
    "sqrt": (Q.multiply(functions.sqrt(3 * A), functions.sqrt(3 * A)), 3 * A),
    "inverse": (Q.multiply(2 * A, functions.inverse(2 * A)), [0, 0, 0, 1]),
    "power": (functions.power(A, 2), Q.multiply(A, A)),
    "angle": (angle.angle(A), RA.magnitude()),
    "distance": (angle.distance(A, B), (RB * RA.inv()).magnitude()),
    "slerp": (slerp.slerp(A, B, 0.3), (PART * RA).as_quat()),
    "arc": (slerp.arc(A, B, 0.5), Q.unit(A + B)),
    "rotvec": (rotvec.matrix(V), RV.as_matrix()),
    "nearest_rotation": (matrix.nearest_rotation(RA.as_matrix() * [3, 2, -1]), RA.as_matrix()),
    "mean": (
        Q.matrix(profile.mean(A + 1, WEIGHTS)),
        Rotation.from_quat(A + 1).mean(WEIGHTS).as_matrix(),
    ),
    "align": (profile.align(RA[0].apply(V), V, WEIGHTS), RA[0].as_matrix()),
    "euler": (
        [euler.matrix(seq, V) for seq in euler.SEQUENCES],
        [Rotation.from_euler(seq, V).as_matrix() for seq in euler.SEQUENCES],
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_reference(name):
    assert np.max(np.abs(np.subtract(*PAIRS[name]))) <= 1e-14


def test_there_are_24_sequences():
    assert len(set(euler.SEQUENCES)) == 24
