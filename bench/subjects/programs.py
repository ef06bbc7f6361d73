"""Lattice programs, and how long they take to start.

Every side keeps its state between calls, with an array for each component. A call takes many steps,
and the peers sweep their arrays once a step, as their manuals do.
"""

import math
import os
import tempfile
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

import lusine as lu
from harness import BOTH, Array, Call, Case, Moves, Row, Target, native, rotation_difference
from harness.rows import Side
from lusine import trait_run

from ._models import DT, SHARE, STEPS
from ._programs_ours import Setup, emitted, from_c, from_python

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SINGLE_FIRST = BOTH[::-1]

SPUN = """namespace spun;
struct body { vector<float, 4> orientation; host vector<float<rad/s>, 3> spin; };
lattice<body, 1> bodies(spacing = 1 m, boundary = wall);
host struct { float<s> dt; } settings;
void main()
{
  bodies.orientation = lusine.integrator.orientation(bodies.orientation, bodies.spin, settings.dt);
}
"""

WATCHED = """namespace spun;
struct body { vector<float, 4> orientation; vector<float, 3> x_axis; };
lattice<body, 1> bodies(spacing = 1 m, boundary = wall);
host struct { vector<float<rad/s>, 3> spin; float<s> dt; } settings;
void main()
{
  bodies.orientation = lusine.integrator.orientation(
    bodies.orientation, settings.spin, settings.dt);
  bodies.x_axis = lusine.kinematics.rotate(bodies.orientation, vector<float, 3>(1.0, 0.0, 0.0));
}
"""


def example(name: str) -> str:
    return (EXAMPLES / f"{name}.trait").read_text()


def step(q: Array, w: Array, steps: int = STEPS) -> Setup:
    fields = {"orientation": q, "spin": w}
    return Setup(SPUN, "spun.bodies", (len(q),), fields, {"dt": DT}, "orientation", steps)


def tumbling(q: Array, w: Array, inertia: Array) -> Setup:
    fields = {"inertia": inertia, "spin": w, "orientation": q, "momentum": np.zeros_like(w)}
    text = example("tumbling")
    return Setup(text, "tumbling.bodies", (len(q),), fields, {"dt": DT}, "orientation")


def heat(plate: Array) -> Setup:
    fields, settings = {"temperature": plate}, {"diffusivity": SHARE, "dt": 1}
    return Setup(example("heat"), "heat.plate", plate.shape, fields, settings, "temperature")


def spin_waves(spins: Array) -> Setup:
    fields, settings = {"spin": spins, "midway": np.zeros_like(spins)}, {"exchange": 1.0, "dt": DT}
    return Setup(example("spin_waves"), "spin_waves.chain", (len(spins),), fields, settings, "spin")


def through(interface: Callable[[Setup], Call], model: Callable[..., Setup]) -> Side:
    return lambda *inputs: interface(model(*inputs))


def each_interface(name: str, model: Callable[..., Setup], **settings: Any) -> list[Row]:
    """A row from Python, then against the best peers its small sizes from C, and one emitted."""
    row = Row(name, ours=through(from_python, model), **settings)
    best = {peer: side for peer, side in row.peers.items() if peer in ("Numba", "ISPC")}
    small = [size for size in row.sizes if size <= row.middle_size]
    in_c = replace(row, interface="C", peers=best, sizes=small, threaded_sizes=())
    return [
        row,
        replace(in_c, ours=through(from_c, model)),
        replace(
            in_c,
            name=f"{name}, emitted",
            ours=through(emitted, model),
            sizes=[row.middle_size],
            precisions=["float32"],
        ),
    ]


def ispc_step(q: Array, w: Array, steps: int = STEPS) -> Call | None:
    if lu.threads() > 1:
        return None
    # Rows of an odd number of cache lines do not compete for cache sets.
    planes = np.zeros((7, len(q) // 32 * 32 + 48), q.dtype)
    planes[:, : len(q)] = np.hstack([q, w]).T
    arguments = (len(q), planes.shape[1], steps, np.array([DT], q.dtype), planes)
    return native("lattice.ispc", "spin", *arguments).into(planes[:4, : len(q)].T)


def ispc_heat(plate: Array) -> Call | None:
    if lu.threads() > 1 or len(plate) < 3:
        return None
    both = np.stack([plate, plate])
    arguments = (*plate.shape, STEPS, np.array([SHARE], plate.dtype), both)
    return native("lattice.ispc", "diffuse", *arguments).into(both[STEPS % 2])


def peers(model: str, *names: str) -> dict[str, Side]:
    def side(name: str) -> Side:
        def set_up(*inputs: Array) -> Call | None:
            module = import_module(f"._programs_{name.lower()}", __package__)
            return getattr(module, model)(*inputs)

        return set_up

    return {name: side(name) for name in names or ("Numba", "JAX", "Warp", "Taichi")}


def spinning(case: Case) -> tuple[Array, Array]:
    return case.quaternions(), 3 * case.normal(3)


def warm_plate(case: Case) -> tuple[Array]:
    side = math.isqrt(case.size)
    return (300 + case.normal().reshape(side, side),)


def leaning_spins(case: Case) -> tuple[Array]:
    spins = case.normal(3)
    return (spins / np.linalg.norm(spins, axis=1, keepdims=True),)


def start_spinning() -> Array:
    program = trait_run.Program([], WATCHED, {"spun.bodies": [1]})
    program.store("spun.settings", "spin", [0, 3, 4])
    program.store("spun.settings", "dt", DT)
    program.store("spun.bodies", "orientation", [0, 0, 0, 1])
    program.run("spun.main", STEPS)
    return program.load("spun.bodies", "orientation")


def with_an_empty_cache(function: Callable[[], Any]) -> Any:
    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["LUSINE_CACHE"] = cache
        result = function()
    os.environ.clear()
    os.environ.update(before)
    return result


def step_target(case: Case) -> Target:
    return Target(times=1.5 if case.size == 4000 else 2, near_limit=1.2)


ROWS = [
    *each_interface(
        "orientation step on a lattice",
        inputs=spinning,
        model=step,
        peers={**peers("step"), "ISPC": ispc_step},
        sizes=[1, 100, 4000],
        precisions=SINGLE_FIRST,
        steps=STEPS,
        compare=rotation_difference,
        target=step_target,
    ),
    Row(
        "orientation step on a lattice, against Numba",
        inputs=spinning,
        ours=through(from_python, step),
        peers={"Numba": peers("step")["Numba"]},
        sizes=[4000],
        threaded_sizes=(),
        precisions=["float32"],
        steps=STEPS,
        compare=rotation_difference,
        target=Target(times=10),
    ),
    Row(
        "orientation step on a lattice, 100 steps",
        inputs=spinning,
        ours=lambda q, w: from_python(step(q, w, 100)),
        peers={"ISPC": lambda q, w: ispc_step(q, w, 100)},
        sizes=[8_000_000],
        precisions=["float32"],
        steps=100,
        compare=rotation_difference,
        target=Target(times=2),
        scaling=1.8,
    ),
    *each_interface(
        "tumbling bodies",
        inputs=lambda case: (*spinning(case), 2 + np.tanh(case.normal(3, seed=1))),
        model=tumbling,
        peers=peers("tumbling"),
        sizes=[100, 4000, 250_000],
        precisions=SINGLE_FIRST,
        steps=STEPS,
        compare=rotation_difference,
        target=Target(times=4),
        scaling=1.8,
    ),
    *each_interface(
        "heat on a plate",
        inputs=warm_plate,
        model=heat,
        peers={**peers("heat"), "ISPC": ispc_heat},
        sizes=[100, 64**2, 500**2, 2800**2],
        precisions=SINGLE_FIRST,
        steps=STEPS,
        moves=Moves(1, 1),
        target=Target(times=1.5, near_limit=1.15),
    ),
    *each_interface(
        "spin waves",
        inputs=leaning_spins,
        model=spin_waves,
        peers=peers("spin_waves"),
        sizes=[100, 4000, 100_000],
        precisions=["float32"],
        steps=STEPS,
    ),
    Row(
        "a program's first run",
        inputs=lambda case: (),
        ours=lambda: Call(with_an_empty_cache, start_spinning),
        peers=peers("first_run", "JAX", "Numba"),
        sizes=[1],
        precisions=["float32"],
        threaded_sizes=[],
        target=Target(times=1, seconds=0.15),
    ),
    Row(
        "a cached program's start",
        inputs=lambda case: (),
        ours=lambda: Call(start_spinning),
        sizes=[1],
        precisions=["float32"],
        threaded_sizes=[],
        target=Target(seconds=0.005),
    ),
]
