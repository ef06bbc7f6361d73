"""Many steps in one call, which the runtime reorders and shortens, against one step at a time."""

import numpy as np
import pytest

import lusine as lu
from lusine import trait_run


@pytest.fixture(autouse=True)
def default_threads():
    yield
    lu.set_threads(None)


def program_of(fields, body, shape, boundary="wall", precision="single"):
    text = f"""namespace t;
    struct site {{ {fields} }};
    lattice<site, {len(shape)}> a(spacing = 1 m, boundary = {boundary});
    host struct {{ int turns; }} settings;
    struct {{ int total; }} totals;
    struct {{ int count; float time; }} clock;
    void main() {{ {body} }}"""
    return trait_run.Program([], text, {"t.a": shape}, precision)


def neighbour(values, offset, boundary):
    for axis, (size, distance) in enumerate(zip(values.shape, offset, strict=True)):
        mode = "clip" if boundary == "wall" else "wrap"
        values = np.take(values, np.arange(size) + distance, axis, mode=mode)
    return values


STENCILS = {
    1: [(-1,), (2,)],
    2: [(-1, 0), (1, 1), (0, -1), (2, -2)],
    3: [(1, 0, 0), (0, -1, 1), (0, 1, 0), (-1, 1, -2)],
}
SHAPES = [
    (100,),
    (9001,),
    (10, 10),
    (2, 64),
    (3, 50),
    (67, 64),
    (411, 254),
    (5, 6, 49),
    (90, 7, 56),
    (2601, 130),
]


@pytest.mark.parametrize("boundary", ["wall", "periodic"])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_a_stencil_agrees_with_numpy(shape, boundary):
    """Wrapping ints are exact, and a wrong site anywhere never fades."""
    offsets = STENCILS[len(shape)]
    around = " + ".join(f"a.u{list(offset)}" for offset in offsets)
    body = f"a.v += a.u; a.u = 3 * a.u + {around} - a.v; totals.total = sum(a.u);"
    program = program_of("int u; int v;", body, shape, boundary)
    u, v = np.random.default_rng(0).integers(-999, 999, (2, *shape), np.int32)
    program.store("t.a", "u", u)
    program.store("t.a", "v", v)
    for threads, steps in [(1, 1), (1, 6), (3, 7), (1, 67), (3, 130)]:
        lu.set_threads(threads)
        program.run("t.main", steps)
        for _ in range(steps):
            v = v + u
            u = 3 * u + sum(neighbour(u, offset, boundary) for offset in offsets) - v
        assert np.array_equal(program.load("t.a", "u"), u)
        assert program.load("t.totals", "total") == u.sum(dtype=np.int32)


@pytest.mark.parametrize("precision", ["single", "double"])
@pytest.mark.parametrize("count", [1, 41, 3001])
def test_repeated_turns_give_the_bits_of_the_precompiled_step(count, precision):
    """Among the sites are some that take a rare branch always, and some only at first."""
    fields = "vector<float, 4> q; host vector<float<rad/s>, 3> w; vector<float, 4> doubled;"
    body = "a.q = lusine.integrator.orientation(a.q, a.w, 0.125 s); a.doubled = 2.0 * a.q;"
    program = program_of(fields, body, (count,), precision=precision)
    rng = np.random.default_rng(count)
    dtype = np.float32 if precision == "single" else np.float64
    q = lu.normalize(rng.normal(size=(count, 4)).astype(dtype))
    w = rng.normal(size=(count, 3)).astype(dtype)
    q[rng.integers(count, size=2)] *= 3
    w[rng.integers(count)] *= 1000
    w[count - count // 30 :] = 0
    program.store("t.a", "q", q)
    for steps in [9, 1, 2, 700]:
        w = w[::-1]
        program.store("t.a", "w", w)
        program.run("t.main", steps)
        for _ in range(steps):
            q = lu.step(q, w, dtype(0.125))
        assert np.array_equal(program.load("t.a", "q"), q)
        assert np.array_equal(program.load("t.a", "doubled"), 2 * q)


@pytest.mark.parametrize("shape", [(70,), (40, 50)], ids=str)
@pytest.mark.parametrize("source", ["k", "u"])
def test_a_loop_takes_all_its_turns(shape, source):
    offset = STENCILS[len(shape)][1]
    body = f"""for (int i = 0; i < settings.turns; i += 1) {{
      a.u = 5 * a.u + (a.k > 0 ? a.k * a.k : 7) + a.{source}{list(offset)};
    }}"""
    program = program_of("int u; host int k;", body, shape, "periodic")
    u, k = np.random.default_rng(1).integers(-99, 99, (2, *shape), np.int32)
    program.store("t.a", "u", u)
    program.store("t.a", "k", k)
    for turns in [0, 1, 5, 150]:
        program.store("t.settings", "turns", turns)
        program.run("t.main", 2)
        for _ in range(2 * turns):
            beside = neighbour(k if source == "k" else u, offset, "periodic")
            u = 5 * u + np.where(k > 0, k * k, 7) + beside
        assert np.array_equal(program.load("t.a", "u"), u)


@pytest.mark.parametrize("count", [3, 3001])
@pytest.mark.parametrize("is_loop", [False, True], ids=["steps", "loop"])
@pytest.mark.parametrize("is_read", [False, True], ids=["unread", "read"])
def test_a_counter_keeps_pace_with_repeated_turns(is_read, is_loop, count):
    """The sites may read it from before and after its turn, and so does what only observes."""
    now = "clock.count" if is_read else "2"
    turn = f"a.u = 5 * a.u + a.k * a.k + {now}; clock.count += 3; a.u -= a.k * {now};"
    if is_loop:
        turn = f"for (int i = 0; i < settings.turns; i += 1) {{ {turn} }}"
    body = f"{turn} totals.total = sum(a.u + clock.count);"
    program = program_of("int u; host int k;", body, (count,))
    u, k = np.random.default_rng(2).integers(-99, 99, (2, count), np.int32)
    program.store("t.a", "u", u)
    program.store("t.a", "k", k)
    counted = 0
    for turns in [1, 2, 40, 64, 65, 200]:
        program.store("t.settings", "turns", turns)
        program.run("t.main", 3 if is_loop else 3 * turns)
        for _ in range(3 * turns):
            before, after = (counted, counted + 3) if is_read else (2, 2)
            u = 5 * u + k * k + before - k * after
            counted += 3
        assert np.array_equal(program.load("t.a", "u"), u)
        assert program.load("t.clock", "count") == counted
        assert program.load("t.totals", "total") == (u + counted).sum(dtype=np.int32)


def test_a_rare_branch_sees_the_time_of_its_own_turn():
    body = """clock.time += 0.25;
    a.x = sin(a.x * sqrt(a.h) * 1 rad) + 0.5;
    if (rarely(abs(clock.time - a.h) < 1.0)) a.y += cos(clock.time * a.x * 1 rad);"""
    together, singly = (program_of("float x; float y; host float h;", body, (2000,)) for _ in "ab")
    for program in together, singly:
        program.store("t.a", "h", np.linspace(3, 40, 2000))
    together.run("t.main", 200)
    for _ in range(200):
        singly.run("t.main")
    assert singly.load("t.a", "y").all()
    assert np.array_equal(together.load("t.a", "y"), singly.load("t.a", "y"))


@pytest.mark.parametrize(
    "body", ["a.u += 1;", "a.u = a.u[1] + 1;", "a.u += 1 + a.u - clock.count; clock.count += 1;"]
)
def test_a_stopped_run_has_taken_whole_steps(body):
    program = program_of("int u;", f"{body} totals.total = maximum(a.u);", (50,))
    steps = 2**31 - 1
    seen = []

    def stop(fraction):
        seen.append(round(fraction * steps))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        program.run("t.main", steps, progress=stop)
    assert 0 < seen[0] < steps
    assert (program.load("t.a", "u") == seen[0]).all()
    assert program.load("t.totals", "total") == seen[0]


def test_steps_that_only_look_light_are_not_taken_in_batches():
    """Each takes 20 ms or more, so a handful pass before the first report."""
    body = """var z = a.x;
    for (int i = 0; i < settings.turns; i += 1) { z = sqrt(z + 2.0); }
    a.x = z;
    a.u += 1;"""
    program = program_of("float x; int u;", body, (4,))
    program.store("t.settings", "turns", 8_000_000)
    with pytest.raises(ZeroDivisionError):
        program.run("t.main", 1000, progress=lambda _: 1 / 0)
    assert 0 < program.load("t.a", "u")[0] < 20
