"""random, mean and align."""

import mpmath
import numpy as np
import pytest
from scipy import stats
from scipy.spatial.transform import Rotation

import lusine as lu
from lusine.kernels.kinematics import _quaternion as Q

rng = np.random.default_rng(4)
CLUSTER = rng.normal([1, -2, 0.5, 1], 0.6, (30_000, 4)) * rng.choice([-1, 1], (30_000, 1))
WEIGHTS = rng.uniform(0, 1, 30_000)
B = rng.normal(size=(30_000, 3))
A = lu.rotate([1, 2, 3, -1], B) + rng.normal(0, 0.3, B.shape)


def test_random_is_uniform():
    q = lu.random(50_000, np.random.default_rng(1))
    assert np.abs(Q.length(q) - 1).max() <= 5e-16
    assert stats.kstest(lu.angle(q), lambda a: (a - np.sin(a)) / np.pi).pvalue > 0.01
    neighbours = lu.distance(q[1:], q[:-1])
    assert stats.kstest(neighbours, lambda a: (a - np.sin(a)) / np.pi).pvalue > 0.01
    assert np.abs(lu.to_matrix(q).mean(axis=0)).max() < 0.01


def test_random_follows_its_generator():
    generator = np.random.default_rng(5)
    first, second = lu.random(9, generator), lu.random(9, generator)
    assert np.array_equal(first, lu.random(20, rng=5)[:9])
    assert np.array_equal(first.astype(np.float32), lu.random(9, 5, np.float32))
    assert not np.isin(first, second).any()
    assert np.array_equal(*(lu.random(3, np.random.RandomState(1)) for _ in range(2)))
    assert [lu.random(n).shape for n in (None, 0, 1, (2, 3))] == [(4,), (0, 4), (1, 4), (2, 3, 4)]


@pytest.mark.parametrize("count", [2, 3, 127, 129, 4097, 30_000])
@pytest.mark.parametrize("weighted", [False, True])
def test_agreement_with_scipy(count, weighted):
    q, a, b, weights = CLUSTER[:count], A[:count], B[:count], WEIGHTS[:count] if weighted else None
    assert Q.apart(lu.mean(q, weights), Rotation.from_quat(q).mean(weights).as_quat()) <= 1e-14
    want = Rotation.align_vectors(a, b, weights)[0].as_quat()
    assert Q.apart(lu.align(a, b, weights), want) <= 2e-14


def test_same_bits_on_any_threads_and_instruction_set():
    def results():
        fits = [lu.mean(CLUSTER, WEIGHTS), lu.align(A, B), lu.align(A * 1e200, B)]
        return np.vstack([*fits, lu.random(9001, 1)]).tobytes()

    try:
        lu.set_threads(3)
        want = results()
        lu.set_threads(1)
        lu.set_isa("scalar")
        assert results() == want
    finally:
        lu.set_threads(None)
        lu.set_isa(None)


def test_any_layout_and_precision():
    q, weights = CLUSTER[:600], WEIGHTS[:600]
    want = lu.mean(q, weights)
    assert want[3] > 0
    assert np.array_equal(lu.mean(np.asfortranarray(q), weights.tolist()), want)
    assert np.array_equal(lu.mean(q.reshape(20, 30, 4), weights.reshape(20, 30)), want)
    assert Q.apart(lu.mean(q[0]), Q.unit(q[0])) <= 1e-15
    for given in [weights, weights.astype(np.float32)]:
        narrow = lu.mean(q.astype(np.float32), given)
        assert narrow.dtype == np.float32
        assert Q.apart(narrow, want) <= 2e-7
    assert Q.apart(lu.align(A.astype(np.float32), B.astype(np.float32)), lu.align(A, B)) <= 2e-7


@pytest.mark.parametrize("scale", [1e-305, 1e-160, 1e160, 1e305])
def test_scale_does_not_matter(scale):
    q, a, b, weights = CLUSTER[:300], A[:300], B[:300], WEIGHTS[:300]
    assert Q.apart(lu.mean(q * scale, weights * scale), lu.mean(q, weights)) <= 2e-15
    assert (
        Q.apart(lu.align(a * scale, b * scale, weights * scale), lu.align(a, b, weights)) <= 2e-15
    )


def test_one_pair_gives_the_shortest_turn():
    for a, b in zip(Q.unit(A[:200]), Q.unit(B[:200]), strict=True):
        q = lu.align(3 * a, b)
        assert Q.length(lu.rotate(q, b) - a) <= 3e-15
        assert abs(lu.angle(q) - 2 * np.arctan2(Q.length(a - b), Q.length(a + b))) <= 3e-15
        assert Q.apart(lu.align([a, -2 * a, 0 * a], [b, -5 * b, b]), q) <= 2e-14
        assert lu.angle(lu.align(a, a)) <= 2e-15


@pytest.mark.parametrize("gap", [0, 1e-17, 1e-15, 1e-12, 1e-8])
def test_opposite_vectors(gap):
    for b in np.concatenate([np.eye(3), Q.unit(B[:100])]):
        a = Q.unit(gap * A[0] - b)
        q = lu.align(a, b)
        assert Q.length(lu.rotate(q, b) - a) <= 3e-15
        assert abs(Q.length(q) - 1) <= 5e-16


def test_a_mirror_image_still_gets_a_rotation():
    a, b = B[:9] * [1, 1, -1], B[:9]
    assert Q.apart(lu.align(a, b), Rotation.align_vectors(a, b)[0].as_quat()) <= 2e-14


def test_an_infinite_weight_comes_first():
    a, b, weights = A[:5], B[:5], [1, 2, np.inf, 0.5, 0]
    q = lu.align(a, b, weights)
    assert Q.length(lu.rotate(q, Q.unit(b[2])) - Q.unit(a[2])) <= 2e-15
    assert Q.apart(q, Rotation.align_vectors(a, b, weights)[0].as_quat()) <= 1e-14
    assert Q.apart(lu.mean(CLUSTER[:5], weights), Q.unit(CLUSTER[2])) <= 1e-15


def exactly_aligned(a, b, weights):
    with mpmath.workdps(120):
        weighted = mpmath.matrix(a.tolist()).T * mpmath.diag(weights)
        u, _, v = mpmath.svd_r(weighted * mpmath.matrix(b.tolist()))
        return np.array((u * mpmath.diag([1, 1, mpmath.det(u * v)]) * v).tolist(), dtype=float)


@pytest.mark.parametrize("heavy", [1e4, 1e6, 1e10, 1e14, 1e20, 1e60])
@pytest.mark.parametrize("count", [2, 5])
def test_a_heavy_pair_leaves_the_turn_about_it_to_the_rest(heavy, count):
    for first in range(0, 50, count):
        a, b = Q.unit(A[first : first + count]), Q.unit(B[first : first + count])
        weights = [1.0, heavy, 0.5, 2.0, 1.0][:count]
        want = exactly_aligned(a, b, weights)
        assert np.abs(Q.matrix(lu.align(a, b, weights)) - want).max() <= 1e-14
        assert np.abs(Q.matrix(lu.align(a * 1e200, b, weights)) - want).max() <= 1e-14


def test_vectors_in_line_to_within_their_precision_give_the_shortest_turn():
    for dtype in np.float32, np.float64:
        a, b = (np.outer([1, 3, -0.7], v[0]).astype(dtype) for v in (A, B))
        assert Q.apart(lu.align(a, b), lu.align(A[0], B[0])) <= 8 * np.finfo(dtype).eps


def test_rotations_that_cancel_have_the_identity_for_a_mean():
    assert lu.mean(np.eye(4)).tolist() == [0, 0, 0, 1]


def spoiled(array, value):
    array = array[:5000].copy()
    array[4321] = value
    return array


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (lu.mean, [spoiled(CLUSTER, 0)], "quaternion at index 4321 is zero"),
        (lu.mean, [spoiled(CLUSTER, [0, np.nan, 0, 1])], "quaternion at index 4321 has a NaN"),
        (lu.mean, [CLUSTER[:5000], spoiled(WEIGHTS, -1e-9)], "weight at index 4321 is negative"),
        (lu.mean, [CLUSTER[:5000], spoiled(WEIGHTS, np.nan)], "weight at index 4321 is NaN"),
        (lu.mean, [CLUSTER, 0 * WEIGHTS], "every weight is zero"),
        (lu.mean, [CLUSTER[:0]], "at least one"),
        (lu.mean, [CLUSTER, WEIGHTS[:7]], r"weights must have the shape \(30000,\)"),
        (lu.mean, [A], "length 4"),
        (lu.align, [A[:5000], spoiled(B, np.inf)], "vector b at index 4321 is infinite"),
        (lu.align, [A, B[1:]], "the same shape"),
        (lu.align, [[0, 0, 0], [1, 0, 0]], "every pair has a vector or a weight that is zero"),
    ],
)
def test_bad_input_names_its_cause(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
