"""Random programs against NumPy, and bit for bit across instruction sets, threads and `emit`.

LUSINE_TEST_PROGRAMS sets how many of each kind are tried.
"""

import contextlib
import os
import subprocess

import numpy as np
import pytest
from random_programs import RandomProgram

import lusine as lu
from lusine import trait_run

SEEDS = range(int(os.environ.get("LUSINE_TEST_PROGRAMS", "6")))
SHAPES = {
    1: [(1,), (2,), (67,), (20_011,)],
    2: [(1, 1), (3, 1), (1, 70), (700, 3), (2, 130), (151, 140)],
    3: [(1, 1, 1), (2, 3, 2), (5, 1, 9), (1, 4, 131), (90, 13, 11)],
}


@pytest.fixture(autouse=True)
def default_settings():
    yield
    lu.set_isa(None)
    lu.set_threads(None)


def available_isas():
    for name in ("scalar", "avx2", "avx512", "neon"):
        with contextlib.suppress(ValueError):
            lu.set_isa(name)
            yield name


def choose_shapes(source, turn):
    return {
        name: SHAPES[rank][-1 - (turn * (i + 1)) % len(SHAPES[rank])]
        for i, (name, (rank, _)) in enumerate(source.lattices.items())
    }


def ours(source, shapes, start, steps, precision):
    program = trait_run.Program(
        [], source.text, {f"t.{n}": s for n, s in shapes.items()}, precision
    )
    for name, value in start.items():
        program.store(*f"t.{name}".rsplit(".", 1), value)
    program.run("t.main", steps)
    return {name: program.load(*f"t.{name}".rsplit(".", 1)) for name in start}


def numpys(source, start, steps):
    state = dict(start)
    for _ in range(steps):
        source.step(state)
    return state


def assert_same_bits(got, want, text):
    for name in got:
        assert got[name].tobytes() == want[name].tobytes(), f"{name} differs in\n{text}"


@pytest.mark.parametrize("seed", SEEDS)
def test_exact_programs_agree_with_numpy_at_any_size(seed):
    source = RandomProgram(seed, is_exact=True)
    for turn in range(6):
        shapes = choose_shapes(source, turn)
        start = source.start(shapes)
        lu.set_threads([3, 1][turn % 2])
        got = ours(source, shapes, start, 7, ["single", "double"][seed % 2])
        want = numpys(source, start, 7)
        for name in got:
            assert np.array_equal(got[name], want[name]), f"{name} on {shapes} in\n{source.text}"


@pytest.mark.parametrize("seed", SEEDS)
def test_threads_keep_to_their_own_blocks(seed):
    """A write past a block's end shows only in some orders of the threads, so try many."""
    source = RandomProgram(seed, is_exact=True)
    shapes = choose_shapes(source, 0)
    start, precision = source.start(shapes), ["single", "double"][seed % 2]
    lu.set_threads(1)
    want = ours(source, shapes, start, 7, precision)
    lu.set_threads(3)
    for _ in range(10):
        assert_same_bits(ours(source, shapes, start, 7, precision), want, source.text)


def emitted(source, shapes, like, steps, precision, folder):
    """Runs the emitted C from a state `like` the given one, which goes through a pipe."""
    (folder / "t.trait").write_text(source.text)
    emit = ["lusine", "emit", "t.trait", "-o", "t.c", "--precision", precision]
    subprocess.run(emit, cwd=folder, check=True)
    header = (folder / "t.h").read_text()
    setup, moves = [], []
    for name, shape in shapes.items():
        count = np.prod(shape)
        setup += [f"s.{name}.size[{axis}] = {size};" for axis, size in enumerate(shape)]
        for part in ["sites", "work"][: 1 + (f"t_{name}_work" in header)]:
            setup.append(f"s.{name}.{part} = calloc({count}, sizeof *s.{name}.{part});")
    for name in like:
        owner, field = name.split(".")
        member = f"s.{owner}.sites[i].{field}" if owner in shapes else f"s.{name}"
        moves.append(f"for (int i = 0; i < {like[name].size}; i++) MOVE({member});")
    lines = [
        '#include "t.h"\n#include <stdio.h>\n#include <stdlib.h>\nstatic t_program s;',
        "int main(void) {",
        *setup,
        "#define MOVE(x) if (fread(&x, sizeof x, 1, stdin) != 1) return 1",
        *moves,
        f"for (int i = 0; i < {steps}; i++) t_main(&s);",
        "#undef MOVE\n#define MOVE(x) fwrite(&x, sizeof x, 1, stdout)",
        *moves,
        "}",
    ]
    (folder / "main.c").write_text("\n".join(lines))
    flags = ["-O2", "-march=native", "-Wall", "-Wextra", "-Wshadow", "-Wpedantic", "-Werror"]
    subprocess.run(["cc", *flags, "main.c", "t.c", "-lm", "-o", "t"], cwd=folder, check=True)
    given = b"".join(value.tobytes() for value in like.values())
    return subprocess.run(folder / "t", input=given, capture_output=True, check=True).stdout


@pytest.mark.parametrize("seed", SEEDS)
def test_inexact_programs_give_the_same_bits_everywhere(seed, tmp_path):
    source = RandomProgram(1000 + seed, is_exact=False)
    precision, tolerance = [("single", 1e-4), ("double", 1e-12)][seed % 2]
    shapes = choose_shapes(source, 0 if seed % 3 else seed // 3)
    start = source.start(shapes)
    lu.set_threads(1)
    first = ours(source, shapes, start, 3, precision)
    want = numpys(source, start, 3)
    for name in first:
        assert np.abs(first[name] * 1.0 - want[name]).max() <= tolerance, f"{name}\n{source.text}"

    typed = ours(source, shapes, start, 0, precision)
    whole = b"".join(value.tobytes() for value in first.values())
    assert emitted(source, shapes, typed, 3, precision, tmp_path) == whole, source.text

    lu.set_threads(5)
    for _ in available_isas():
        assert_same_bits(ours(source, shapes, start, 3, precision), first, source.text)
