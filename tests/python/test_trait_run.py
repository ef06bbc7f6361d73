"""Laws and programs as a user of trait_run meets them."""

import math
import os
import pickle
import signal
import threading

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import lusine as lu
from lusine import trait_run

LAWS = """namespace probe;
struct pair { float<_> low; vector<float<_>, 2> high; };
struct outcome { pair range; int count; bool is_odd; };
outcome stretch(pair range, int count, bool flip, matrix<float, 2, 2> map) {
  let high = map * range.high;
  return outcome(pair(flip ? -range.low : range.low, high), count + 1, count % 2 != 0);
}
float main(float x, int terms) {
  var total = 0.0;
  for (int i = 0; i < terms; i++) { total = total * x + 1.0; }
  return total;
}
host struct { float gain; } settings;
float amplified(float x) { return x * settings.gain; }
float<mm> in_mm(float<m> length) { return length; }
"""

FIELDS = """namespace demo;
struct motion { vector<float<m/s>, 3> velocity; int hits; };
struct cell { float<K> heat; matrix<float, 2, 3> map; bool is_hot; motion inner; };
lattice<cell, 2> plate(spacing = 1 m, boundary = wall);
host struct { float<K> rise; int turns; } settings;
struct { int steps; float<K> total; } totals;
void main() {
  plate.heat += settings.rise;
  totals.steps += 1;
  totals.total = sum(plate.heat);
}
void long_sum() {
  var heat = plate.heat;
  for (int i = 0; i < settings.turns; i++) { heat = 0.5 * heat + sin(heat / 1 K * 1 rad) * 1 K; }
  plate.heat = heat;
}
void long_step() {
  for (int i = 0; i < settings.turns; i++) {
    plate.inner.hits = plate.inner.hits[0, 1] + 1;
    totals.steps += 1;
  }
}
"""


@pytest.fixture
def laws(tmp_path):
    path = tmp_path / "my laws.trait"
    path.write_text(LAWS)
    return path


@pytest.fixture
def program():
    return trait_run.Program([], FIELDS, {"demo.plate": [4, 5]})


def test_a_library_law_broadcasts_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    turns = Rotation.random(300, 1)
    vectors = np.random.default_rng(1).normal(size=(250, 1, 3))  # More than one batch in all.
    got = trait_run.law(
        "kinematics/rotate.trait", "rotate", "double", orientation=turns.as_quat(), value=vectors
    )
    want = np.einsum("qij,vj->vqi", turns.as_matrix(), vectors[:, 0])
    assert got.dtype == np.float64
    assert np.abs(got - want).max() < 1e-14


def test_a_law_gives_the_bits_of_its_precompiled_form():
    rng = np.random.default_rng(2)
    q, w = Rotation.random(99, 2).as_quat().astype("f4"), rng.normal(size=(99, 3)).astype("f4")
    got = trait_run.law(
        "integrator/orientation.trait", "orientation", orientation=q, angular_velocity=w, dt=0.25
    )
    assert got.tobytes() == lu.step(q, w, 0.25).tobytes()


@pytest.mark.parametrize("count", [3, 40, 5000])
def test_rare_items_among_ordinary_ones_keep_their_bits(count):
    rng = np.random.default_rng(count)
    q, w = Rotation.random(count, 2).as_quat(), rng.normal(size=(count, 3))
    for scale in (0, 100, 1e9, np.nan):
        w[rng.integers(count, size=2)] *= scale
    q[rng.integers(count)] *= 3
    arguments = {"orientation": q, "angular_velocity": w, "dt": 0.25}
    got = trait_run.law("integrator/orientation.trait", "orientation", "double", **arguments)
    assert np.array_equal(got, lu.step(q, w, 0.25), equal_nan=True)


def test_laws_take_and_give_every_type(laws):
    range_ = {"low": [1, 2, 3], "high": [1.0, 10.0]}
    got = trait_run.law(
        laws, "stretch", range=range_, count=[4, 5, 6], flip=[True, False, 1], map=[[0, 1], [2, 0]]
    )
    (low, high), count, is_odd = pickle.loads(pickle.dumps(got))
    assert low.tolist() == got.range.low.tolist() == got["range"]["low"].tolist() == [-1, 2, -3]
    assert high.tolist() == [[10, 2]] * 3
    assert (count.dtype, count.tolist()) == (np.int32, [5, 6, 7])
    assert (is_odd.dtype, is_odd.tolist()) == (bool, [False, True, False])


def test_one_value_may_bound_a_loop(laws):
    assert trait_run.law(laws, "main", x=[2, 3], terms=4).tolist() == [15, 40]
    assert trait_run.law(laws, "main", x=2, terms=10) == 1023
    with pytest.raises(lu.CompileError, match="same at every site"):
        trait_run.law(laws, "main", x=2, terms=[3, 4])


def test_a_function_that_reads_fields_is_no_law(laws):
    with pytest.raises(ValueError, match="cannot run alone"):
        trait_run.law(laws, "amplified", x=1)


def test_no_items_and_edited_files(laws):
    assert trait_run.law(laws, "in_mm", length=np.empty((0, 7))).shape == (0, 7)
    assert trait_run.law(laws, "in_mm", length=2) == 2000
    laws.write_text(LAWS.replace("return length;", "return 2.0 * length;"))
    assert trait_run.law(laws, "in_mm", length=2) == 4000
    assert trait_run.source(laws) == laws.read_text()


@pytest.mark.parametrize(
    ("name", "arguments", "error", "message"),
    [
        ("rotat", {}, ValueError, "no law 'rotat'.*did you mean 'rotate'"),
        (
            "rotate",
            {"q": 1, "value": 1},
            TypeError,
            "no parameter 'q' and is missing 'orientation'",
        ),
        ("rotate", {"orientation": [0, 0, 1], "value": [1, 0, 0]}, ValueError, r"\(\.\.\., 4\)"),
        ("rotate", {"orientation": np.ones((2, 4)), "value": np.eye(3)}, ValueError, "broadcast"),
        ("rotate", {"orientation": [0, 0, 0, 1j], "value": [1, 0, 0]}, TypeError, "complex"),
    ],
)
def test_wrong_calls_of_a_law(name, arguments, error, message):
    with pytest.raises(error, match=message):
        trait_run.law("kinematics/rotate.trait", name, **arguments)


def test_a_missing_file_suggests_a_library_law():
    with pytest.raises(OSError, match=r"did you mean the library's kinematics/rotate\.trait"):
        trait_run.source("rotate.trait")


def test_fields_start_at_zero_and_keep_what_is_stored(program):
    assert program.load("demo.plate", "map").tolist() == np.zeros((4, 5, 2, 3)).tolist()
    maps = np.arange(120.0).reshape(5, 4, 2, 3).swapaxes(0, 1).astype(">f8")
    program.store("demo.plate", "map", maps)
    program.store("demo.plate", "is_hot", np.arange(5) > 2)
    program.store("demo.plate", "inner", {"velocity": [1, 2, 3], "hits": 7.0})
    assert np.array_equal(program.load("demo.plate", "map"), maps)
    assert program.load("demo.plate", "is_hot").tolist() == [[False] * 3 + [True] * 2] * 4
    assert program.load("demo.plate", "inner.velocity").tolist() == [[[1, 2, 3]] * 5] * 4
    assert program.load("demo.plate", "inner").hits.tolist() == [[7] * 5] * 4


def test_steps_records_each_step(program):
    program.store("demo.settings", "rise", 2)
    heat, total = program.steps("demo.main", 3, [("demo.plate", "heat"), ("demo.totals", "total")])
    assert heat.shape == (3, 4, 5)
    assert heat[:, 3, 4].tolist() == [2, 4, 6]
    assert total.tolist() == [40, 80, 120]
    assert program.steps("demo.main", 0, [("demo.plate", "map")])[0].shape == (0, 4, 5, 2, 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p: p.load("plate", "heat"), "did you mean 'demo.plate'"),
        (lambda p: p.load("demo.plate", "haet"), "it has heat, map, is_hot, inner.*mean 'heat'"),
        (lambda p: p.load("demo.plate", "inner.hit"), "'demo.plate.inner' has no field 'hit'"),
        (lambda p: p.run("demo.mian"), "did you mean 'demo.main'"),
        (lambda p: p.run("demo.main", -1), "number of steps is -1"),
        (lambda p: p.steps("demo.main", 1, ("demo.plate", "heat")), r"list of \(object, field\)"),
        (lambda p: p.store("demo.plate", "heat", np.ones((5, 4))), r"\(4, 5\).* not \(5, 4\)"),
        (lambda p: p.store("demo.plate", "map", 1), r"\(4, 5, 2, 3\), or \(2, 3\)"),
        (lambda p: p.store("demo.settings", "turns", 1.5), "whole numbers"),
        (lambda p: p.store("demo.settings", "turns", 2**31), "32 bits"),
        (lambda p: p.store("demo.plate", "inner", {"hits": 1}), "velocity, hits"),
    ],
)
def test_wrong_names_and_shapes_say_what_was_expected(program, call, message):
    with pytest.raises(ValueError, match=message):
        call(program)


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ({}, "no size is given for lattice 'demo.plate'"),
        ({"demo.plat": [1, 1]}, "did you mean 'demo.plate'"),
        ({"demo.plate": [4]}, "needs 2 sizes, not 1"),
        ({"demo.plate": [4, -1]}, "at least 1"),
        ({"demo.plate": [10**30, 10**6]}, "too large"),
    ],
)
def test_wrong_sizes(sizes, message):
    with pytest.raises(ValueError, match=message):
        trait_run.Program([], FIELDS, sizes)


def test_lattices_past_the_machines_memory_are_refused():
    fields = " ".join(f"matrix<float, 4, 4> m{i};" for i in range(60))
    text = f"struct s {{ {fields} }}; lattice<s, 1> a(spacing = 1 m, boundary = wall);"
    with pytest.raises(ValueError, match="GB of memory"):
        trait_run.Program([], text, {"a": 2 * 10**9})


def test_a_program_that_would_stall_the_c_compiler_is_refused():
    statements = "a.x = sin(a.x * 1 rad) + 1.0;" * 2000
    text = "struct s { float x; }; lattice<s, 1> a(spacing = 1 m, boundary = wall);"
    with pytest.raises(lu.CompileError, match="too large to compile"):
        trait_run.Program([], f"{text} void main() {{ {statements} }}", {"a": 1})


@pytest.mark.parametrize("precision", ["single", "double"])
def test_reductions_are_accurate_and_keep_special_values(precision):
    text = """struct s { float x; }; lattice<s, 1> a(spacing = 1 m, boundary = wall);
    struct { vector<float, 3> all; } out;
    void main() { out.all = vector<float, 3>(sum(a.x), minimum(a.x), maximum(a.x)); }"""
    x = (1e3 + np.random.default_rng(3).normal(size=1_000_003)).astype(precision)
    program = trait_run.Program([], text, {"a": len(x)}, precision)

    def reduce(values):
        program.store("a", "x", values)
        return program.steps("main", 1, [("out", "all")])[0][0]

    assert reduce(x).tolist() == np.array([math.fsum(x), x.min(), x.max()], precision).tolist()
    assert reduce(-x)[1:].tolist() == [-x.max(), -x.min()]
    x[77_777] = np.inf
    assert reduce(x).tolist() == [np.inf, x.min(), np.inf]
    for nan in (np.nan, -np.nan):
        x[77_777] = nan
        assert np.isnan(reduce(x)).all()


def test_ctrl_c_stops_after_a_whole_step(program):
    program.store("demo.settings", "rise", 1)
    threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        program.run("demo.main", 10**15)
    heat = min(program.load("demo.totals", "steps"), 2**24)
    assert heat > 0
    assert np.all(program.load("demo.plate", "heat") == heat)
    assert program.load("demo.totals", "total") == np.float32(20.0 * heat)


def test_progress_can_stop_a_loop_after_a_whole_turn(program):
    fractions = []

    def watch(fraction):
        fractions.append(fraction)
        assert np.all(
            program.load("demo.plate", "inner.hits") == program.load("demo.totals", "steps")
        )
        if len(fractions) == 2:
            raise TimeoutError

    program.store("demo.settings", "turns", 2**31 - 1)
    with pytest.raises(TimeoutError):
        program.run("demo.long_step", progress=watch)
    assert 0 < fractions[0] < fractions[1] < 1
    assert np.all(program.load("demo.plate", "inner.hits") == program.load("demo.totals", "steps"))

    program.run("demo.main", progress=fractions.append)
    assert fractions[-1] == 1


def test_a_loop_over_variables_can_be_stopped_too(program):
    program.store("demo.plate", "heat", 1)
    program.store("demo.settings", "turns", 2**31 - 1)
    with pytest.raises(ZeroDivisionError):
        program.run("demo.long_sum", progress=lambda fraction: 1 / 0)
    assert np.all(program.load("demo.plate", "heat") == 1)

    program.store("demo.settings", "turns", 100)
    program.run("demo.long_sum")
    heat = program.load("demo.plate", "heat")
    assert np.abs(0.5 * heat - np.sin(heat)).max() < 1e-6 < heat.min()


def test_threads_take_turns_at_one_program(program):
    program.store("demo.settings", "rise", 1)

    def work():
        for _ in range(50):
            program.run("demo.main", 200)

    workers = [threading.Thread(target=work) for _ in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert np.all(program.load("demo.plate", "heat") == 40_000)
