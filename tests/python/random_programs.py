"""Seeded well-typed programs, each with its meaning as a NumPy function.

An exact program keeps every value a small whole number, so that NumPy must agree to the bit however
the operations are fused or ordered. An inexact one is smooth and bounded, so that rounding errors
stay small.
"""

import random
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

FIELDS = {"a": "float", "b": "float", "c": "float", "k": "int", "flag": "bool"}
TOTALS = {"x": "float", "y": "float", "n": "int"}


class Code(NamedTuple):
    text: str
    run: Callable  # Of the state: a dict from "object.field" or a variable's name to its value.


def combine(pattern, function, *parts):
    text = pattern.format(*(part.text for part in parts))
    return Code(text, lambda state: function(*(part.run(state) for part in parts)))


def neighbours(values, offsets, boundary):
    for axis, offset in enumerate(offsets):
        indices = np.arange(values.shape[axis]) + offset
        values = np.take(values, indices, axis, mode="clip" if boundary == "wall" else "wrap")
    return values


class RandomProgram:
    def __init__(self, seed, is_exact):
        self.random, self.is_exact = random.Random(seed), is_exact
        self.lattices = {
            name: (self.random.randint(1, 3), self.random.choice(["wall", "periodic"]))
            for name in ["p", "q"][: self.random.randint(1, 2)]
        }
        self.reach = self.random.choice([0, 1, 1, 2, 9])
        self.reduces = self.random.random() < 0.6
        self.variables, self.names = [], 0
        body = self.block(self.random.randint(3, 7), depth=2)
        self.step = body.run
        fields, totals = (" ".join(f"{t} {n};" for n, t in s.items()) for s in (FIELDS, TOTALS))
        lattices = "\n".join(
            f"lattice<site, {rank}> {name}(spacing = 1 m, boundary = {boundary});"
            for name, (rank, boundary) in self.lattices.items()
        )
        self.text = (
            f"namespace t;\nstruct site {{ {fields} }};\n{lattices}\n"
            f"struct {{ {totals} }} totals;\nhost struct {{ int turns; }} settings;\n"
            "float wrap(float x) { return x - 16.0 * floor(x / 16.0) - 8.0; }\n"
            "float repeat(float x, float y, int n) {\n"
            "  var z = x;\n"
            "  for (int i = 0; i < n; i++) { z = y - abs(z); }\n"
            "  return z;\n"
            "}\n"
            f"void main() {{\n{body.text}}}\n"
        )

    def start(self, shapes):
        rng = np.random.default_rng(self.random.getrandbits(32))

        def draw(kind, shape):
            if kind == "float" and not self.is_exact:
                return rng.uniform(-1, 1, shape).astype(np.float32).astype(float)
            whole = rng.integers(-8, 8, shape)
            return {"float": whole * 1.0, "int": whole, "bool": whole > 0}[kind]

        state = {f"totals.{name}": draw(kind, ()) for name, kind in TOTALS.items()}
        for lattice in self.lattices:
            state |= {f"{lattice}.{n}": draw(kind, shapes[lattice]) for n, kind in FIELDS.items()}
        return state | {"settings.turns": np.array(2)}

    def field(self, lattice, kind):
        name = f"{lattice}." + self.random.choice([n for n, k in FIELDS.items() if k == kind])
        rank, boundary = self.lattices[lattice]
        if not self.reach or self.random.random() < 0.5:
            return Code(name, lambda state: state[name])
        offsets = [self.random.randint(-self.reach, self.reach) for _ in range(rank)]
        return Code(f"{name}{offsets}", lambda state: neighbours(state[name], offsets, boundary))

    def position(self, lattice):
        rank, _ = self.lattices[lattice]
        axis = self.random.randrange(rank)
        text = f"position({lattice}){f'[{axis}]' if rank > 1 else ''} / 1 m"
        indices = Code(text, lambda state: np.indices(state[f"{lattice}.a"].shape)[axis] * 1.0)
        return self.bounded(indices, "float")

    def leaf(self, lattice, kind):
        known = [n for n, where, k in self.variables if k == kind and where in (None, lattice)]
        choice = self.random.random()
        if known and choice < 0.25:
            name = self.random.choice(known)
        elif lattice and kind == "float" and choice < 0.3:
            return self.position(lattice)
        elif lattice and choice < 0.85:
            return self.field(lattice, kind)
        else:
            name = "totals." + self.random.choice([n for n, k in TOTALS.items() if k == kind])
        return Code(name, lambda state: state[name])

    def bounded(self, value, kind):
        if kind == "int":
            return combine("(({}) % 7)", lambda x: np.fmod(x, 7), value)
        if self.is_exact:
            return combine("wrap({})", lambda x: x % 16 - 8, value)
        return combine("sin(({}) * 0.5 rad)", lambda x: np.sin(x / 2), value)

    def reduction(self, kind, depth):
        lattice = self.random.choice(list(self.lattices))
        terms = combine(
            "{} + {}", np.add, self.field(lattice, kind), self.value(lattice, kind, depth)
        )
        name, function = self.random.choice(
            [("sum", np.sum), ("minimum", np.min), ("maximum", np.max)]
        )
        total = combine(name + "({})", function, terms)
        if kind == "float" and not self.is_exact:
            return combine("tanh({} / 4096.0)", lambda x: np.tanh(x / 4096), total)
        return self.bounded(total, kind)

    def condition(self, lattice, depth):
        kind = self.random.choice(["int", "float"]) if self.is_exact else "int"
        sides = (self.value(lattice, kind, depth), self.value(lattice, kind, depth))
        sign, compare = self.random.choice(
            [("<", np.less), (">=", np.greater_equal), ("!=", np.not_equal)]
        )
        compared = combine(f"({{}} {sign} {{}})", compare, *sides)
        if lattice and self.random.random() < 0.4:
            return combine(
                "({} && !{})", lambda a, b: a & ~b, compared, self.field(lattice, "bool")
            )
        return compared

    def value(self, lattice, kind, depth):
        if kind == "bool":
            return self.condition(lattice, depth - 1)
        choice = self.random.random()
        if depth <= 0 or choice < 0.1:
            return self.leaf(lattice, kind)
        if self.reduces and choice < (0.2 if lattice else 0.6):
            return self.reduction(kind, depth - 1)
        a, b = (self.value(lattice, kind, depth - 1) for _ in range(2))
        if choice > 0.85:
            return combine("({} ? {} : {})", np.where, self.condition(lattice, depth - 2), a, b)
        forms = [
            ("{} + {}", np.add),
            ("{} - {}", np.subtract),
            ("{} * {} + 3", lambda a, b: a * b + 3),
            ("min({}, abs({}))", lambda a, b: np.minimum(a, np.abs(b))),
        ]
        if kind == "float":
            forms += [("repeat({}, {}, settings.turns)", lambda a, b: b - np.abs(b - np.abs(a)))]
        if kind == "float" and not self.is_exact:
            forms += [
                ("exp({}) / sqrt(2.0 + {})", lambda a, b: np.exp(a) / np.sqrt(2 + b)),
                ("log(2.0 + {}) * cos({} * 1 rad)", lambda a, b: np.log(2 + a) * np.cos(b)),
                ("atan2({}, 2.0 + {}) / 1 rad", lambda a, b: np.arctan2(a, 2 + b)),
            ]
        return self.bounded(combine(*self.random.choice(forms), a, b), kind)

    def fresh_name(self):
        self.names += 1
        return f"v{self.names}"

    def assignment(self, lattice):
        fields = FIELDS if lattice else TOTALS
        field = self.random.choice(list(fields))
        name, value = f"{lattice or 'totals'}.{field}", self.value(lattice, fields[field], 2)

        def run(state):
            state[name] = np.broadcast_to(value.run(state), np.shape(state[name]))

        return Code(f"{name} = {value.text};\n", run)

    def definition(self, lattice):
        name, value = self.fresh_name(), self.value(lattice, "float", 2)
        self.variables.append((name, lattice, "float"))
        return Code(f"var {name} = {value.text};\n", lambda s: s.update({name: value.run(s)}))

    def reassignment(self):
        name, lattice, _ = self.random.choice(self.variables)
        value = self.value(lattice, "float", 2)
        return Code(f"{name} = {value.text};\n", lambda s: s.update({name: value.run(s)}))

    def loop(self, depth):
        index, body = self.fresh_name(), self.block(self.random.randint(1, 3), depth - 1)
        bound = self.random.choice(["2", "settings.turns"])
        return Code(
            f"for (int {index} = 0; {index} < {bound}; {index}++) {{\n{body.text}}}\n",
            lambda state: [body.run(state) for _ in range(2)],
        )

    def branch(self, lattice):
        condition, body = self.condition(lattice, 1), self.assignment(lattice)

        def run(state):
            chosen, before = condition.run(state), dict(state)
            body.run(state)
            changed = [name for name in state if state[name] is not before[name]]
            state.update({name: np.where(chosen, state[name], before[name]) for name in changed})

        return Code(f"if ({condition.text}) {{ {body.text} }}\n", run)

    def statement(self, depth):
        lattice = self.random.choice([None, *self.lattices, *self.lattices, *self.lattices])
        choice = self.random.random()
        if depth > 0 and choice < 0.13:
            return self.loop(depth)
        if choice < 0.25:
            return self.definition(lattice)
        if self.variables and choice > 0.8:
            return self.reassignment()
        return self.branch(lattice) if choice < 0.35 else self.assignment(lattice)

    def block(self, count, depth):
        outer = list(self.variables)
        statements = [self.statement(depth) for _ in range(count)]
        self.variables = outer
        text = "".join(statement.text for statement in statements)
        return Code(text, lambda state: [statement.run(state) for statement in statements])
