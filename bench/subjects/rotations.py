"""The rotation library through Python."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import lusine as lu
from harness import BOTH, LAYOUTS, Array, Call, Case, Moves, Row, Target, rotation_difference

from . import _rotation_peers as peer

TWICE = Target(times=2, near_limit=1.2)


def one(case: Case) -> list[Array]:
    return [case.quaternions()]


def two(case: Case) -> list[Array]:
    return [case.quaternions(shared=True), case.quaternions(seed=1)]


def vectors(case: Case) -> list[Array]:
    return [case.normal(3)]


def with_vectors(case: Case) -> list[Array]:
    return [case.quaternions(shared=True), case.normal(3)]


def general(case: Case) -> list[Array]:
    return [case.normal(4)]


def with_spins(case: Case) -> list[Any]:
    return [case.quaternions(), case.normal(3), 1 / 3]


def with_fractions(case: Case) -> list[Array]:
    return [*two(case), case.normal() % 1]


def matrices(case: Case) -> list[Array]:
    exact = lu.to_matrix(case.quaternions())
    return [np.repeat(exact, 2, axis=0)[::2] if case.layout == "strided" else exact]


def target_for(cached: Target) -> Callable[[Case], Target]:
    def target(case: Case) -> Target:
        if case.size == 1:
            return Target(seconds=0.5e-6)
        if case.size > 1_000_000:
            return Target(near_limit=1.2, near_cached=1.2)
        return cached if case.size > 1000 and case.layout == "contiguous" else TWICE

    return target


def row(
    function: Callable[..., Array],
    inputs: Callable[[Case], Sequence[Any]],
    moves: Moves,
    peers: dict[str, peer.Side],
    *options: str,
    cached: Target = TWICE,
    **more: Any,
) -> Row:
    def ours(*arrays: Any) -> Call:
        return Call(function, *options, *arrays, out=function(*options, *arrays))

    shares = inputs in (two, with_vectors, with_fractions)
    return Row(
        function.__name__,
        inputs,
        ours,
        peers,
        precisions=BOTH,
        layouts=LAYOUTS if shares else LAYOUTS[:2],
        moves=moves,
        target=target_for(cached),
        **more,
    )


def like_scipy(work: Callable[..., Any]) -> dict[str, peer.Side]:
    return {"SciPy": peer.scipy(work), "JAX": peer.jax(work)}


def like_numpy(work: Callable[..., Any]) -> dict[str, peer.Side]:
    """The two packages that share NumPy's ufuncs and most names."""
    return {
        "numpy-quaternion": peer.numpy_quaternion(work),
        "quaternionic": peer.quaternionic(work),
    }


ALGEBRA = [
    row(
        lu.multiply,
        two,
        Moves(8, 4),
        {
            **like_scipy(lambda _, a, b: a * b),
            **like_numpy(lambda _, a, b: a * b),
            "Numba": peer.numba("multiply", 4),
        },
    ),
    row(
        lu.conjugate,
        one,
        Moves(4, 4),
        {**like_scipy(lambda _, q: q.inv()), **like_numpy(lambda _, q: np.conjugate(q))},
    ),
    row(lu.inverse, general, Moves(4, 4), like_numpy(lambda _, q: np.reciprocal(q))),
    row(
        lu.normalize,
        general,
        Moves(4, 4),
        {
            "SciPy": lambda q: peer.scipy(lambda r: r.from_quat(q))(),
            "numpy-quaternion": peer.numpy_quaternion(lambda _, q: vars(np)["normalized"](q)),
            "quaternionic": peer.quaternionic(lambda _, q: q.normalized),
            "Numba": peer.numba("normalize", 4),
        },
    ),
    row(lu.exp, general, Moves(4, 4), like_numpy(lambda _, q: np.exp(q)), scaling=1.8),
    row(lu.log, general, Moves(4, 4), like_numpy(lambda _, q: np.log(q)), scaling=1.8),
    row(lu.sqrt, general, Moves(4, 4), like_numpy(lambda _, q: np.sqrt(q))),
    row(
        lu.power,
        lambda case: [case.normal(4), 0.3],
        Moves(4, 4),
        like_numpy(lambda _, q, exponent: q**exponent),
        scaling=1.8,
    ),
]

ROTATIONS = [
    row(
        lu.step,
        with_spins,
        Moves(7, 4),
        {
            **like_scipy(lambda r, q, w, dt: r.from_rotvec(w * dt) * q),
            "numpy-quaternion": peer.numpy_quaternion(
                lambda m, q, w, dt: m.from_rotation_vector(w * dt) * q
            ),
            "quaternionic": peer.quaternionic(
                lambda m, q, w, dt: m.array.from_rotation_vector(w * dt) * q
            ),
            "Numba": peer.numba("step", 4),
        },
        cached=Target(times=8, peer="Numba"),
        compare=rotation_difference,
    ),
    row(
        lu.rotate,
        with_vectors,
        Moves(7, 3),
        {
            **like_scipy(lambda _, q, v: q.apply(v)),
            "numpy-quaternion": peer.numpy_quaternion(
                lambda m, q, v: m.as_vector_part(q * m.from_vector_part(v) * q.conj())
            ),
            "Numba": peer.numba("rotate", 3),
        },
    ),
    row(
        lu.unrotate,
        with_vectors,
        Moves(7, 3),
        {
            **like_scipy(lambda _, q, v: q.apply(v, inverse=True)),
            "Numba": peer.numba("unrotate", 3),
        },
    ),
    row(
        lu.slerp,
        with_fractions,
        Moves(9, 4),
        {
            **like_scipy(
                lambda r, a, b, u: a * r.from_rotvec((a.inv() * b).as_rotvec() * u[:, None])
            ),
            "numpy-quaternion": peer.numpy_quaternion(
                lambda _, *x: vars(np)["slerp_vectorized"](*x)
            ),
            "quaternionic": peer.quaternionic(lambda m, a, b, u: m.slerp(a, b, u)),
            "Numba": peer.numba("slerp", 4),
        },
        compare=rotation_difference,
        unlike=["quaternionic"],  # It keeps the signs, and so may go the long way.
    ),
    row(lu.angle, one, Moves(4, 1), like_scipy(lambda _, q: q.magnitude())),
    row(
        lu.distance,
        two,
        Moves(8, 1),
        {
            **like_scipy(lambda _, a, b: (a.inv() * b).magnitude()),
            "numpy-quaternion": peer.numpy_quaternion(
                lambda m, a, b: m.rotation_intrinsic_distance(a, b)
            ),
            "quaternionic": peer.quaternionic(lambda m, a, b: m.distance.rotation.intrinsic(a, b)),
        },
    ),
]

CONVERSIONS = [
    row(
        lu.from_rotvec,
        vectors,
        Moves(3, 4),
        {
            **like_scipy(lambda r, v: r.from_rotvec(v)),
            "numpy-quaternion": peer.numpy_quaternion(lambda m, v: m.from_rotation_vector(v)),
            "quaternionic": peer.quaternionic(lambda m, v: m.array.from_rotation_vector(v)),
            "Numba": peer.numba("from_rotvec", 4),
        },
    ),
    row(
        lu.to_rotvec,
        one,
        Moves(4, 3),
        {
            **like_scipy(lambda _, q: q.as_rotvec()),
            "numpy-quaternion": peer.numpy_quaternion(lambda m, q: m.as_rotation_vector(q)),
            "quaternionic": peer.quaternionic(lambda _, q: q.to_rotation_vector),
            "Numba": peer.numba("to_rotvec", 3),
        },
        unlike=["numpy-quaternion", "quaternionic"],  # They may go the long way.
    ),
    row(
        lu.from_matrix,
        matrices,
        Moves(9, 4),
        {
            **like_scipy(lambda r, m: r.from_matrix(m)),
            "numpy-quaternion": peer.numpy_quaternion(
                lambda m, x: m.from_rotation_matrix(x, nonorthogonal=False)
            ),
        },
        compare=rotation_difference,
    ),
    row(
        lu.to_matrix,
        one,
        Moves(4, 9),
        {
            **like_scipy(lambda _, q: q.as_matrix()),
            "numpy-quaternion": peer.numpy_quaternion(lambda m, q: m.as_rotation_matrix(q)),
            "quaternionic": peer.quaternionic(lambda _, q: q.to_rotation_matrix),
            "Numba": peer.numba("to_matrix", 3, 3),
        },
    ),
    row(
        lu.from_euler,
        vectors,
        Moves(3, 4),
        {
            **like_scipy(lambda r, angles: r.from_euler("ZYZ", angles, degrees=False)),
            "numpy-quaternion": peer.numpy_quaternion(lambda m, x: m.from_euler_angles(x)),
            "quaternionic": peer.quaternionic(lambda m, x: m.array.from_euler_angles(x)),
        },
        "ZYZ",
        scaling=1.8,
    ),
    row(
        lu.to_euler,
        one,
        Moves(4, 3),
        {
            **like_scipy(lambda _, q: q.as_euler("ZYZ")),
            "numpy-quaternion": peer.numpy_quaternion(lambda m, q: m.as_euler_angles(q)),
            "quaternionic": peer.quaternionic(lambda _, q: q.to_euler_angles),
        },
        "ZYZ",
        unlike=["numpy-quaternion", "quaternionic"],  # Their angles have other ranges.
        scaling=1.8,
    ),
    row(lu.from_wxyz, one, Moves(4, 4), {"NumPy": lambda q: Call(np.roll, q, -1, axis=-1)}),
    row(lu.to_wxyz, one, Moves(4, 4), {"NumPy": lambda q: Call(np.roll, q, 1, axis=-1)}),
]

STATISTICS = [
    Row(
        "random",
        lambda case: [case.size, np.random.default_rng(0)],
        lambda count, rng: Call(lu.random, count, rng),
        {"SciPy": peer.scipy(lambda r, count, rng: r.random(count, rng=rng))},
        unlike=["SciPy"],
    ),
    Row(
        "mean",
        lambda case: [lu.normalize(case.normal(4) + 1)],
        lambda q: Call(lu.mean, q),
        like_scipy(lambda _, q: q.mean()),
        precisions=BOTH,
        moves=Moves(4, 0),
        compare=rotation_difference,
    ),
    Row(
        "align",
        lambda case: [case.normal(3, seed=1) / 8 + case.normal(3)[:, [1, 2, 0]], case.normal(3)],
        lambda a, b: Call(lu.align, a, b),
        {"SciPy": peer.scipy(lambda r, a, b: r.align_vectors(a, b)[0])},
        precisions=BOTH,
        moves=Moves(6, 0),
        compare=rotation_difference,
    ),
]

ROWS = ALGEBRA + ROTATIONS + CONVERSIONS + STATISTICS
