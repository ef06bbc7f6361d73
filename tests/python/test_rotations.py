"""The elementwise functions' values: against SciPy, and at the edges."""

import cmath
import functools
import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import lusine as lu
from lusine.kernels.conversion.euler import SEQUENCES
from lusine.kernels.kinematics import _quaternion as Q

rng = np.random.default_rng(3)
EDGES = [[0, 0, 0, 1], [0, 0, 0, -1], [1, 0, 0, 0], [0, 0.6, -0.8, 1e-17], [1e-9, 0, 2e-9, -1]]
A = np.concatenate([EDGES, Q.random(rng, 500)])
B = Q.random(rng, len(A))
V = rng.normal(size=(len(A), 3))
U = rng.uniform(-1, 2, len(A))
RA, RB = Rotation.from_quat(A), Rotation.from_quat(B)
IDENTITY = np.array([0.0, 0, 0, 1])


def assert_near(got, want, tolerance):
    assert np.max(np.abs(np.subtract(got, want))) <= tolerance


def assert_rotation(got, want, tolerance):
    assert_near(Q.apart(got, want.as_quat() if isinstance(want, Rotation) else want), 0, tolerance)


def test_rotations_agree_with_scipy():
    assert_rotation(lu.multiply(A, B), RA * RB, 2e-15)
    assert_rotation(lu.inverse(A), RA.inv(), 2e-15)
    assert_near(lu.rotate(A, V), RA.apply(V), 5e-15)
    assert_near(lu.unrotate(A, V), RA.apply(V, inverse=True), 5e-15)
    assert_near(lu.angle(A), RA.magnitude(), 2e-15)
    assert_near(lu.distance(A, B), (RB * RA.inv()).magnitude(), 2e-15)
    assert_rotation(lu.power(B * np.sign(B[:, 3:]), 0.3), RB**0.3, 2e-15)

    turns = Rotation.from_rotvec(V * U[:, None])
    assert_rotation(lu.step(A, V, U), turns * RA, 4e-15)
    assert_rotation(lu.step(A, V, U, frame="body"), RA * turns, 4e-15)
    part = Rotation.from_rotvec((RB * RA.inv()).as_rotvec() * U[:, None])
    assert_rotation(lu.slerp(A, B, U), part * RA, 6e-15)


def test_conversions_agree_with_scipy():
    assert_rotation(lu.from_rotvec(V), Rotation.from_rotvec(V), 3e-15)
    assert_near(lu.to_rotvec(A), RA.as_rotvec(), 3e-15)
    assert_near(lu.to_matrix(A), RA.as_matrix(), 2e-15)
    assert_rotation(lu.from_matrix(RA.as_matrix()), RA, 2e-15)
    assert_rotation(lu.from_wxyz(RA.as_quat(scalar_first=True)), RA, 0)
    assert_near(lu.to_wxyz(RA.as_quat()), RA.as_quat(scalar_first=True), 0)
    rounded = RA.as_matrix().round(2)
    assert_rotation(lu.from_matrix(rounded), Rotation.from_matrix(rounded), 1e-14)


@pytest.mark.parametrize("degrees", [False, True])
@pytest.mark.parametrize("seq", SEQUENCES)
def test_euler_angles_agree_with_scipy(seq, degrees):
    angles = V * (100 if degrees else 2)
    want = Rotation.from_euler(seq, angles, degrees).as_quat()
    assert_near(lu.from_euler(seq, angles, degrees), want, 2e-15)
    assert_near(
        lu.to_euler(seq, B, degrees), RB.as_euler(seq, degrees), 1e-12 if degrees else 2e-14
    )


@pytest.mark.parametrize("seq", ["x", "Z", "zy", "XZ"])
def test_one_or_two_turns(seq):
    angles = V[:, : len(seq)]
    assert_near(lu.from_euler(seq, angles), Rotation.from_euler(seq, angles).as_quat(), 1e-15)
    assert lu.from_euler(seq, angles.astype(np.float32)).dtype == np.float32


def test_a_single_turn_needs_no_last_axis():
    assert_near(lu.from_euler("z", 90, degrees=True), Q.turn([0, 0, np.pi / 2]), 1e-15)
    three = np.array([0.1, 0.2, 0.3])
    assert_near(lu.from_euler("y", three), Q.turn(three[:, None] * [0, 1, 0]), 1e-15)
    with pytest.raises(ValueError, match="length 2 for the sequence 'xy'"):
        lu.from_euler("xy", three)


@pytest.mark.parametrize("seq", ["", "xYz", "xxy", "xx", "xyzx", "abc", "xZ", "rxyz", "xyé"])
def test_a_wrong_sequence_is_quoted(seq):
    with pytest.raises(ValueError, match=f'"{seq}"'):
        lu.from_euler(seq, V)
    with pytest.raises(ValueError, match=f'"{seq}"'):
        lu.to_euler(seq, A)


def test_a_forgotten_sequence():
    for seq in [V, [1, 2, 3], None]:
        with pytest.raises(TypeError, match="seq must be a string"):
            lu.from_euler(seq, "xyz")


@pytest.mark.parametrize("seq", SEQUENCES)
def test_at_and_beside_gimbal_lock(seq):
    gaps = np.concatenate([[0], np.geomspace(1e-17, 1e-2, 60), -np.geomspace(1e-17, 1e-2, 60)])
    for lock in [0, np.pi] if seq[0] == seq[2] else [-np.pi / 2, np.pi / 2]:
        angles = V[: len(gaps)] * [1, 0, 1] + np.outer(lock + gaps, [0, 1, 0])
        q = Rotation.from_euler(seq, angles).as_quat()
        found = lu.to_euler(seq, q)
        assert_rotation(q, Rotation.from_euler(seq, found), 6e-15)
        assert found[0, 2] == 0


OF_A_ROTATION = {
    "step": lambda q: Q.matrix(lu.step(q, V.astype(q.dtype), 0.7)),
    "step in body": lambda q: Q.matrix(lu.step(q, V.astype(q.dtype), 0.7, "body")),
    "rotate": lambda q: lu.rotate(q, V.astype(q.dtype)),
    "unrotate": lambda q: lu.unrotate(q, V.astype(q.dtype)),
    "slerp from": lambda q: Q.matrix(lu.slerp(q, A.astype(q.dtype), 0.3)),
    "slerp to": lambda q: Q.matrix(lu.slerp(A.astype(q.dtype), q, 0.3)),
    "distance from": lambda q: lu.distance(q, A.astype(q.dtype)),
    "distance to": lambda q: lu.distance(A.astype(q.dtype), q),
    "normalize": lambda q: Q.matrix(lu.normalize(q)),
    "angle": lu.angle,
    "to_rotvec": lu.to_rotvec,
    "to_matrix": lu.to_matrix,
    "to_euler": lambda q: Q.matrix(lu.from_euler("zyx", lu.to_euler("zyx", q))),
}


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("name", OF_A_ROTATION)
def test_sign_and_length_do_not_matter(name, dtype):
    function, limits = OF_A_ROTATION[name], np.finfo(dtype)
    q = np.round(B * 1024).astype(dtype) / 1024  # Few digits, so that subnormals keep them all.
    factors = [-1, 2, 1.0025, 1 + 3e-6, 0.04, 30, 1e-20, 1e20, limits.max, limits.tiny / 64]
    for factor in factors:
        assert_near(function(q * dtype(factor)), function(q), 40 * limits.eps)
    assert np.isnan(function(q * 0)).all()
    assert np.isnan(function(q + np.array([0, np.inf, 0, 0], dtype))).all()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("frame", ["world", "body"])
def test_no_turn_changes_no_bit(frame, dtype):
    q = np.concatenate([A, 3 * B, [[-0.0, 0.0, -0.0, 1]]]).astype(dtype)
    step = functools.partial(lu.step, q, frame=frame)
    assert step(np.zeros(3, dtype), 0.1).tobytes() == q.tobytes()
    assert step(np.ones(3, dtype), 0.0).tobytes() == q.tobytes()
    assert np.isnan(step(np.zeros(3, dtype), np.nan)).all()


@pytest.mark.parametrize("angle", [1e-11, 1e-160, 1e-200, 1e-300])
def test_tiny_angles_keep_their_digits(angle):
    rotvec = np.array([2, -1, 2]) / 3 * angle
    q = np.append(rotvec / 2, 1)
    vectors = [
        2 * lu.from_rotvec(rotvec)[:3],
        2 * lu.step(IDENTITY, rotvec, 1.0)[:3],
        2 * lu.step(IDENTITY, rotvec / angle, angle, "body")[:3],
        lu.to_rotvec(q),
        lu.to_rotvec(-q),
        2 * lu.log(q)[:3],
        2 * lu.exp(q - IDENTITY)[:3],
        4 * lu.sqrt(q)[:3],
        8 * lu.power(q, 0.25)[:3],
        8 * lu.slerp(IDENTITY, -q, 0.25)[:3],
        2 * lu.from_matrix(lu.to_matrix(q))[:3],
        2 * lu.mean([q, -q])[:3],
    ]
    for vector in vectors:
        assert_near(vector / rotvec, 1, 1e-15)
    assert_near([lu.angle(q) / angle, lu.distance(IDENTITY, -q) / angle], 1, 1e-15)
    for seq in SEQUENCES:
        if seq[0] != seq[2]:
            assert_near(lu.from_euler(seq, lu.to_euler(seq, q)) / q, 1, 2e-15)


def test_equal_opposite_and_close_keys():
    assert_rotation(lu.slerp(A, A, U), A, 0)
    assert_rotation(lu.slerp(A, -A, 1e6), A, 0)
    assert_rotation(lu.slerp(A, B, 0), A, 0)
    assert not lu.distance(A, -A).any()
    turn = V * 1e-9
    close = Q.multiply(Q.turn(turn), A)
    assert_rotation(lu.slerp(A, close, 0.3), Q.multiply(Q.turn(0.3 * turn), A), 1e-15)


def test_half_a_turn():
    axes = np.concatenate([np.eye(3), Q.unit(V)])
    q = Q.pure(axes)
    assert_near(lu.angle(q), np.pi, 0)
    assert_near(lu.to_rotvec(q), np.pi * axes, 2e-15)
    assert_rotation(lu.from_matrix(2 * axes[:, :, None] * axes[:, None] - np.eye(3)), q, 2e-15)
    assert_rotation(lu.power(lu.slerp(IDENTITY, q, 0.5), 2), q, 3e-15)


def test_half_a_turn_has_one_answer_for_both_signs():
    q = np.concatenate([np.eye(3, 4), [[0, 0.28, -0.96, 0], [-1, 1, 1, 0]]])
    assert_rotation(lu.slerp(IDENTITY, q, 0.5), lu.slerp(IDENTITY, 0 - q, 0.5), 0)
    assert_rotation(lu.slerp(-IDENTITY, q, 0.5), lu.slerp(IDENTITY, q, 0.5), 0)


def test_beside_minus_one():
    q = np.array([[3e-12, 0, 4e-12, -1], [3e-200, 0, 4e-200, -1]])
    assert_near(lu.log(q), np.outer(np.pi - Q.length(q[:, :3]), [0.6, 0, 0.8, 0]), 1e-15)
    assert_near(lu.multiply(lu.sqrt(q), lu.sqrt(q))[:, ::2] / q[:, ::2], 1, 1e-15)


def test_many_turns_in_one_step():
    assert_rotation(
        lu.step(A, [0, 0, 2e6], 1), Q.multiply([0, 0, np.sin(1e6), np.cos(1e6)], A), 1e-15
    )


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_what_is_not_a_rotation_matrix_gives_nan(dtype):
    rotations = RA.as_matrix()
    for wrong in [-rotations, rotations[:, ::-1], rotations * [1, 1, 0], rotations * 0]:
        assert np.isnan(lu.from_matrix(wrong.astype(dtype))).all()


def test_a_scaled_or_stretched_matrix_gives_its_rotation():
    for stretch in [2, 1e-300, 1e300, [1, 1, 1e-12], [1, 1e-6, 1e-6], [1e-8, 1, 1e-4], [1, 2, 3]]:
        assert_rotation(lu.from_matrix(RA.as_matrix() * stretch), A, 3e-15)


@pytest.mark.parametrize(
    ("dtype", "exponent"), [(np.float64, 600), (np.float64, 1020), (np.float32, 70)]
)
def test_an_angle_whose_square_overflows(dtype, exponent):
    half = 2.0**exponent
    want = np.array([0, math.sin(half), 0, math.cos(half)])
    rotvec = np.array([0, 2 * half, 0], dtype)
    for got in (
        lu.from_rotvec(rotvec),
        lu.exp(np.array([0, half, 0, 0], dtype)),
        lu.step(np.array([0, 0, 0, 1], dtype), rotvec, 1),
        lu.step(np.array([0, 0, 0, 2], dtype), rotvec, 1, "body"),
    ):
        assert np.abs(got - want).max() < 4 * np.finfo(dtype).eps


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_exp_of_any_angle_about_an_axis(dtype):
    multiples = np.pi / 2 * np.arange(1, 12_000, 7)
    angles = np.concatenate([np.geomspace(0.1, 1e6, 5000), multiples]).astype(dtype)
    got = lu.exp(angles[:, None] * np.array([0, 1, 0, 0], dtype))
    exact = angles.astype(np.longdouble)
    assert np.all(np.abs(got[:, 1] - np.sin(exact)) <= 3 * np.finfo(dtype).eps)
    assert np.all(np.abs(got[:, 3] - np.cos(exact)) <= 3 * np.finfo(dtype).eps)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_length_of_a_power_is_right_for_any_exponent(dtype):
    rng = np.random.default_rng(5)
    lengths = (2 ** rng.uniform(-7, 7, 5000)).astype(dtype)
    exponents = rng.uniform(-4, 4, 5000).astype(dtype)
    got = lu.power(lengths[:, None] * np.array([0, 0, 0, 1], dtype), exponents)[:, 3]
    exact = lengths.astype(np.longdouble) ** exponents
    assert np.all(np.abs(got / exact - 1) <= 5 * np.finfo(dtype).eps)


def test_an_overflow_gives_no_nan():
    assert lu.exp([0, 0, 0, np.inf]).tolist() == [0, 0, 0, np.inf]
    assert lu.exp(np.float32([0, -1, 0, 100])).tolist() == [0, -np.inf, 0, np.inf]
    assert lu.power([0, 0, 0, 2], 5000).tolist() == [0, 0, 0, np.inf]
    want = cmath.exp(709.9 + 1j)
    assert lu.exp([1, 0, 0, 709.9]) == pytest.approx([want.imag, 0, 0, want.real], 1e-15)
