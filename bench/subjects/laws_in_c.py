"""The elementwise functions of <lusine/laws.h>, against C, C++ and ISPC."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import lusine as lu
from harness import (
    BOTH,
    FAST_MATH,
    Array,
    Call,
    Case,
    Moves,
    Row,
    Target,
    lusine_c,
    native,
    rotation_difference,
)
from harness.native import SOURCES

PEERS = {
    "Eigen": ("eigen.cpp", ()),
    "cglm": ("cglm.c", ()),
    "ISPC": ("lanes.ispc", ()),
    "fast-math C": ("loops.c", FAST_MATH),
}

# Each makes one argument, with its place in the call as the seed.
Maker = Callable[[Case, int], Array]
TWICE = Target(times=2, near_limit=1.2)


def rotations(case: Case, seed: int) -> Array:
    return case.quaternions(seed)


def quaternions(case: Case, seed: int) -> Array:
    return case.normal(4, seed=seed)


def vectors(case: Case, seed: int) -> Array:
    return case.normal(3, seed=seed)


def fractions(case: Case, seed: int) -> Array:
    return case.normal(seed=seed) % 1


def matrices(case: Case, seed: int) -> Array:
    return lu.to_matrix(case.quaternions(seed))


def durations(case: Case, seed: int) -> Array:
    return fractions(case, seed) / 3


def row(
    name: str, makers: Sequence[Maker], shape: tuple[int, ...], cached: Target = TWICE, **more: Any
) -> Row:
    def call(function: Callable[..., Call], *arrays: Array) -> Call:
        out = np.empty((len(arrays[0]), *shape), arrays[0].dtype)
        return function(len(out), *arrays, out).into(out)

    def ours(*arrays: Array) -> Call:
        return call(lambda *arguments: lusine_c(f"lu_{name}", *arguments), *arrays)

    def peer(source: str, flags: Sequence[str]) -> Callable[..., Call | None]:
        def side(*arrays: Array) -> Call | None:
            if source == "cglm.c" and arrays[0].dtype != np.float32:
                return None
            return call(lambda *words: native(source, f"peer_{name}", *words, flags=flags), *arrays)

        return side

    def target(case: Case) -> Target:
        return Target(near_limit=1.2, near_cached=1.2) if case.size > 1_000_000 else cached

    return Row(
        name,
        lambda case: [make(case, seed) for seed, make in enumerate(makers)],
        ours,
        {
            label: peer(source, flags)
            for label, (source, flags) in PEERS.items()
            if f"peer_{name}(" in (SOURCES / source).read_text()
        },
        interface="C",
        precisions=BOTH,
        moves=Moves(sum(make(Case(1), 0).size for make in makers), int(np.prod(shape))),
        target=target,
        **more,
    )


ROWS = [
    row("multiply", [rotations, rotations], (4,)),
    row("conjugate", [rotations], (4,)),
    row("inverse", [quaternions], (4,)),
    row("normalize", [quaternions], (4,)),
    row("exp", [quaternions], (4,)),
    row("log", [quaternions], (4,)),
    # The peers' textbook root loses digits near the negative reals.
    row("sqrt", [quaternions], (4,), tolerance=1e-2),
    row("power", [quaternions, fractions], (4,), scaling=1.8),
    row("step", [rotations, vectors, durations], (4,), Target(times=1.5)),
    row("rotate", [rotations, vectors], (3,)),
    row("unrotate", [rotations, vectors], (3,)),
    # ISPC's binary64 arccosine has only eight digits.
    row(
        "slerp",
        [rotations, rotations, fractions],
        (4,),
        compare=rotation_difference,
        tolerance=1e-4,
    ),
    row("angle", [rotations], ()),
    row("distance", [rotations, rotations], ()),
    row("from_rotvec", [vectors], (4,)),
    row("to_rotvec", [rotations], (3,)),
    row("from_matrix", [matrices], (4,), compare=rotation_difference),
    row("to_matrix", [rotations], (3, 3)),
]
