"""The mean, the alignment and the random rotations of <lusine/rotation.h>, against Eigen."""

from collections.abc import Callable
from functools import partial

import numpy as np

import lusine as lu
from harness import BOTH, Array, Call, Case, Moves, Row, lusine_c, native, rotation_difference

NO_WEIGHTS = 0
SEED = 1


def fitting(function: Callable[..., Call], *after: int) -> Callable[..., Call]:
    """A side that calls `function` with the count, the inputs and an array for one rotation."""

    def side(*arrays: Array) -> Call:
        out = np.empty(4, arrays[0].dtype)
        return function(len(arrays[0]), *arrays, *after, out).into(out)

    return side


def fit_row(name: str, inputs: Callable[[Case], list[Array]], read: int) -> Row:
    return Row(
        name,
        inputs,
        fitting(partial(lusine_c, f"lu_{name}"), NO_WEIGHTS),
        {"Eigen": fitting(partial(native, "eigen_statistics.cpp", f"peer_{name}"))},
        interface="C",
        sizes=[100, 4_000, 8_000_000],
        precisions=BOTH,
        compare=rotation_difference,
        moves=Moves(read, 0),
    )


def scattered_rotations(case: Case) -> list[Array]:
    return [lu.from_rotvec(1 + case.normal(3) / 4)]


def noisy_pairs(case: Case) -> list[Array]:
    b = case.normal(3)
    turned = lu.rotate(lu.from_rotvec(np.ones(3, case.precision)), b)
    return [turned + case.normal(3, seed=1) / 10, b]


def drawing(function: Callable[..., Call], *before: int) -> Callable[..., Call]:
    return lambda out: function(*before, len(out), out).into(out)


ROWS = [
    fit_row("mean", scattered_rotations, read=4),
    fit_row("align", noisy_pairs, read=6),
    Row(
        "random",
        lambda case: [np.empty((case.size, 4), case.precision)],
        drawing(partial(lusine_c, "lu_random"), SEED),
        {"Eigen": drawing(partial(native, "eigen_statistics.cpp", "peer_random"))},
        interface="C",
        precisions=BOTH,
        unlike=["Eigen"],
        moves=Moves(0, 4),
    ),
]
