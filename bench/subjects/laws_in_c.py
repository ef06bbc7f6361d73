"""The functions of <lusine/laws.h>, inline.h and rotation.h, against C, C++ and ISPC."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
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


def single(make: Maker) -> Maker:
    """One value for all items."""
    return lambda case, seed: make(replace(case, size=1), seed)


def filling(function: Callable[..., Call], shape: tuple[int, ...]) -> Callable[..., Call]:
    """A side that calls `function` with the count, the inputs and an array for the results."""

    def side(*arrays: Array) -> Call:
        count = max(map(len, arrays))
        out = np.empty((count, *shape), arrays[0].dtype)
        return function(count, *arrays, out).into(out)

    return side


def row(
    name: str, makers: Sequence[Maker], shape: tuple[int, ...], cached: Target = TWICE, **more: Any
) -> Row:
    def peer(source: str, flags: Sequence[str]) -> Callable[..., Call | None]:
        side = filling(partial(native, source, f"peer_{name}", flags=flags), shape)
        if source == "cglm.c":
            return lambda *arrays: side(*arrays) if arrays[0].dtype == np.float32 else None
        return side

    def target(case: Case) -> Target:
        return Target(near_limit=1.2, near_cached=1.2) if case.size > 1_000_000 else cached

    is_wrapped = f"void {name}(" in (SOURCES / "rotation.c").read_text()
    ours = partial(native, "rotation.c", name) if is_wrapped else partial(lusine_c, f"lu_{name}")
    varying = [make(Case(2), 0) for make in makers]
    return Row(
        name,
        lambda case: [make(case, seed) for seed, make in enumerate(makers)],
        filling(ours, shape),
        {
            label: peer(source, flags)
            for label, (source, flags) in PEERS.items()
            if f"peer_{name}(" in (SOURCES / source).read_text()
        },
        interface="C",
        precisions=BOTH,
        moves=Moves(sum(x[0].size for x in varying if len(x) > 1), int(np.prod(shape))),
        target=target,
        **more,
    )


def inline_row(law: Row) -> Row:
    def ours(*arrays: Array) -> Call:
        shape = law.ours(*arrays).answer().shape[1:]
        return filling(partial(native, "inline.c", f"inline_{law.name}"), shape)(*arrays)

    return replace(law, interface="inline C", ours=ours, sizes=[1], threaded_sizes=[])


LAWS = [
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
    row("step_body", [rotations, vectors, durations], (4,), Target(times=1.5)),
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
    row("from_wxyz", [rotations], (4,)),
    row("to_wxyz", [rotations], (4,)),
]

OTHERS = [
    row("step_all", [rotations, vectors, single(durations)], (4,), Target(times=1.5)),
    row("rotate_by_one", [single(rotations), vectors], (3,)),
    row("slerp_one_pair", [single(rotations), single(rotations), fractions], (4,)),
    row("from_euler", [vectors], (4,), scaling=1.8),
    # Eigen's angles have other ranges.
    row("to_euler", [rotations], (3,), unlike=["Eigen"], scaling=1.8),
]

ROWS = LAWS + OTHERS + [inline_row(law) for law in LAWS]
