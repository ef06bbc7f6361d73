"""Random nests of branches, loops, calls and returns, against Python running one site at a time.

Each function is written in both languages at once. Conditions are on ints, so both take the same
branches, and Python finds derivatives by a complex step.
"""

import os
import random
import textwrap
from types import SimpleNamespace

import numpy as np
import pytest

from lusine import trait_run

SEEDS = range(int(os.environ.get("LUSINE_TEST_PROGRAMS", "6")))
SITES = 37
TURNS = 3


class Writer:
    """Its methods return the same code as (.trait, Python)."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0
        self.laws, self.procedures = [], []

    def name(self):
        self.names += 1
        return f"v{self.names}"

    def number(self, scope):
        a, b = self.random.choices(scope.floats, k=2)
        return self.random.choice([a, "0.25", f"wave({a} * {b} + 0.5)", f"wave({a} - 0.5 * {b})"])

    def whole(self, scope):
        a, b = self.random.choices(scope.ints, k=2)
        return f"(({a} * 3 + {b} + {self.random.randrange(5)}) % 7)"

    def value(self, scope):
        if not self.laws or self.random.random() < 0.8:
            return self.number(scope)
        return f"{self.random.choice(self.laws)}({self.number(scope)}, {self.whole(scope)})"

    def declaration(self, scope):
        name, is_float = self.name(), self.random.random() < 0.7
        value = self.value(scope) + " + 0.0" if is_float else self.whole(scope)
        (scope.floats if is_float else scope.ints).append(name)
        scope.mutable.append(name)
        return f"var {name} = {value};", f"{name} = {value}"

    def assignment(self, scope):
        target = self.random.choice(scope.mutable)
        value = self.value(scope) if target in scope.floats else self.whole(scope)
        return f"{target} = {value};", f"{target} = {value}"

    def branch(self, scope, depth):
        condition = f"{self.whole(scope)} < {self.random.randint(2, 5)}"
        yes, no = self.block(scope, depth, may_return=True), self.block(scope, depth)
        return f"if ({condition}) {yes[0]} else {no[0]}", f"if {condition}:{yes[1]}\nelse:{no[1]}"

    def loop(self, scope, depth):
        counter, bound = self.name(), self.random.choice(["2", "settings.turns", "settings.turns"])
        inner = SimpleNamespace(**{**vars(scope), "ints": [*scope.ints, counter]})
        body = self.block(inner, depth)
        return (
            f"for (int {counter} = 0; {counter} < {bound}; {counter}++) {body[0]}",
            f"for {counter} in range({bound}):{body[1]}",
        )

    def statement(self, scope, depth):
        choice = self.random.random()
        if depth and choice < 0.5:
            return (self.branch if choice < 0.3 else self.loop)(scope, depth - 1)
        if scope.is_void and self.procedures and choice > 0.9:
            call = (
                f"{self.random.choice(self.procedures)}({self.number(scope)}, {self.whole(scope)})"
            )
            return f"{call};", call
        return self.assignment(scope) if scope.mutable and choice < 0.8 else self.declaration(scope)

    def block(self, outer, depth, may_return=False, must_return=False):
        scope = SimpleNamespace(
            floats=outer.floats[:],
            ints=outer.ints[:],
            mutable=outer.mutable[:],
            is_void=outer.is_void,
        )
        lines = [self.statement(scope, depth) for _ in range(self.random.randint(2, 3))]
        if must_return or (may_return and self.random.random() < 0.4):
            value = "" if scope.is_void else f"wave({' + '.join(scope.floats)})"
            lines.append((f"return {value};", f"return {value}"))
        trait, python = ("\n".join(language) for language in zip(*lines, strict=True))
        return f"{{\n{trait}\n}}", "\n" + textwrap.indent(python, "  ")

    def function(self, is_void):
        floats, ints = (["site.a", "site.b"], ["site.k"]) if is_void else ([], [])
        scope = SimpleNamespace(
            floats=["x", *floats], ints=["n", *ints], mutable=floats + ints, is_void=is_void
        )
        name, body = self.name(), self.block(scope, depth=2, must_return=True)
        (self.procedures if is_void else self.laws).append(name)
        result = "void" if is_void else "float"
        return f"{result} {name}(float x, int n) {body[0]}", f"def {name}(x, n):{body[1]}"


@pytest.mark.parametrize("seed", SEEDS)
def test_agrees_with_python(seed):
    writer = Writer(seed)
    functions = [writer.function(is_void) for is_void in (False, False, True, True)]
    trait, python = ("\n".join(language) for language in zip(*functions, strict=True))
    law, procedure = writer.laws[-1], writer.procedures[-1]
    text = f"""namespace t;
        struct cell {{ float a, b, slope; int k; }};
        lattice<cell, 1> site;
        host struct {{ int turns; }} settings;
        float wave(float x) {{ return x / (1 + x * x); }}
        {trait}
        void main() {{
          let x = site.a;
          site.slope = derivative({law}(x, site.k), x);
          {procedure}(site.b, site.k);
        }}"""
    rng = np.random.default_rng(seed)
    start = {
        "a": rng.uniform(-1, 1, SITES),
        "b": rng.uniform(-1, 1, SITES),
        "k": np.arange(SITES) % 7,
    }
    program = trait_run.Program([], text, {"t.site": [SITES]}, precision="double")
    program.store("t.settings", "turns", TURNS)
    for field, values in start.items():
        program.store("t.site", field, values)
    program.run("t.main")
    got = {field: program.load("t.site", field) for field in [*start, "slope"]}

    scope = {"wave": lambda x: x / (1 + x * x), "settings": SimpleNamespace(turns=TURNS)}
    exec(python, scope)
    for i in range(SITES):
        site = scope["site"] = SimpleNamespace(**{field: start[field][i] for field in start})
        site.slope = scope[law](site.a + 1e-30j, site.k).imag / 1e-30
        scope[procedure](site.b, site.k)
        for field, want in vars(site).items():
            assert abs(got[field][i] - want) <= 1e-12, f"{field} at site {i} in\n{text}"
