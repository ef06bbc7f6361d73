"""Measure each function's worst error against mpmath, and write the table in docs/accuracy.md.

The tests run the same rows on fewer inputs, and hold them to the bounds.
"""

import argparse
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mpmath as mp
import numpy as np

import lusine as lu
from lusine.kernels import Array
from lusine.kernels.conversion.euler import SEQUENCES
from lusine.kernels.kinematics import _quaternion

PAGE = Path(__file__).resolve().parent.parent / "docs" / "accuracy.md"
DIGITS = 40

Exact = Any  # A NumPy array of mpmath's numbers.


def norm(x: Exact) -> Exact:
    return mp.norm(list(np.ravel(x)))


def unit(q: Exact) -> Exact:
    return q / norm(q)


def product(a: Exact, b: Exact) -> Exact:
    vector = b[:3] * a[3] + a[:3] * b[3] + a[[1, 2, 0]] * b[[2, 0, 1]] - a[[2, 0, 1]] * b[[1, 2, 0]]
    return np.append(vector, a[3] * b[3] - a[:3] @ b[:3])


def inverse(q: Exact) -> Exact:
    return q * [-1, -1, -1, 1] / (q @ q)


def in_plane(function: Callable[[Exact], Exact], q: Exact) -> Exact:
    """Apply a function of a complex number in the plane of q."""
    length = norm(q[:3])
    value = function(mp.mpc(q[3], length))
    return np.append((q[:3] / length if length else np.array([1, 0, 0])) * value.imag, value.real)


def from_rotvec(rotvec: Exact) -> Exact:
    return in_plane(mp.exp, np.append(rotvec / 2, 0))


def to_rotvec(q: Exact) -> Exact:
    return 2 * in_plane(mp.log, -q if q[3] < 0 else q)[:3]


def rotate(q: Exact, v: Exact) -> Exact:
    return product(product(q, np.append(v, 0)), inverse(q))[:3]


def to_matrix(q: Exact) -> Exact:
    return np.array([rotate(q, axis) for axis in np.eye(3, dtype=object)]).T


def slerp(a: Exact, b: Exact, u: Exact) -> Exact:
    return unit(product(from_rotvec(to_rotvec(product(b, inverse(a))) * u), a))


def best_rotation(b: Exact) -> Exact:
    """Return the matrix of the rotation R with the greatest trace(R^T b)."""
    left, _, right = mp.svd_r(mp.matrix(b.tolist()))
    return np.array((left * mp.diag([1, 1, mp.sign(mp.det(left * right))]) * right).tolist())


def from_euler(seq: str, angles: Exact) -> Exact:
    q = np.array([0, 0, 0, 1])
    for axis, angle in zip(seq, angles, strict=True):
        turn = from_rotvec(np.eye(3, dtype=object)["xyz".index(axis.lower())] * angle)
        q = product(q, turn) if seq.isupper() else product(turn, q)
    return q


def relative(got: Exact, want: Exact) -> Exact:
    return norm(got - want) / norm(want) if norm(want) else norm(got)


def beyond_one(got: Exact, want: Exact) -> Exact:
    return norm(got - want) / max(1, norm(want))


def turn(got: Exact, want: Exact) -> Exact:
    """The angle between two rotations, which an error of length adds to."""
    return 2 * min(norm(got - want), norm(got + want))


def turn_to_matrix(got: Exact, want: Exact) -> Exact:
    return mp.hypot(norm(to_matrix(got) - want) / mp.sqrt(2), 2 * (norm(got) - 1))


class Inputs:
    """Seeded inputs, of which half are ordinary and half are at some edge."""

    def __init__(self, count: int, dtype: type, seed: int) -> None:
        self.count, self.dtype, self.rng = count, dtype, np.random.default_rng(seed)
        self.decades = 200 if dtype == np.float64 else 25

    def _sometimes(self, share: float, edge: Any, usual: Any) -> Array:
        chosen = self.rng.random(self.count) < share
        return np.where(chosen, np.transpose(edge), np.transpose(usual)).T

    def _small(self) -> Array:
        decades = self.rng.choice([8, 17, self.decades], self.count)
        return 10.0 ** -(decades * self.rng.random(self.count))

    def between(self, low: float, high: float) -> Array:
        return self.rng.uniform(low, high, self.count)

    def vectors(self) -> Array:
        return self.rng.normal(size=(self.count, 3))

    def rotvecs(self, longest: float = 2 * np.pi) -> Array:
        edges = self._sometimes(0.5, self._small(), np.pi - self._small())
        angles = self._sometimes(0.5, edges, self.between(0, longest))
        return _quaternion.unit(self.vectors()) * angles[:, None]

    def rotations(self) -> Array:
        return _quaternion.turn(self.rotvecs(np.pi)) * self.rng.choice([-1, 1], (self.count, 1))

    def quaternions(self, decades: float | None = None) -> Array:
        """Rotations, some as a text file rounds them, and some of any length."""
        q = self.rotations()
        reach = self.decades / 2.5 if decades is None else decades
        lengths = self._sometimes(0.5, 10 ** self.between(-reach, reach), self.between(0.5, 2))
        return self._sometimes(0.3, q * lengths[:, None], self._sometimes(0.2, q.round(4) + 0.0, q))

    def pairs(self) -> list[Array]:
        """Not within rounding of half a turn apart, where either way round may be the shorter."""
        a = self.quaternions()
        between = _quaternion.turn(0.9999 * self.rotvecs(np.pi))
        return [a, _quaternion.multiply(between, a) * self.rng.choice([-1, 1], (self.count, 1))]

    def matrices(self) -> Array:
        noise = self._sometimes(0.5, 0.1 * self._small(), 0)[:, None, None]
        return _quaternion.matrix(self.rotations()) + noise * self.rng.normal(
            size=(self.count, 3, 3)
        )

    def near_lock(self, seq: str) -> Array:
        lock = self.rng.choice([0, np.pi], self.count) - (seq[0] != seq[2]) * np.pi / 2
        angles = self.rng.uniform(-np.pi, np.pi, (self.count, 3))
        angles[:, 1] = self._sometimes(0.5, lock + self._small(), angles[:, 1])
        return angles

    def clusters(self) -> Array:
        return self.rotations()[:, None] + self.rng.normal(0, 0.2, (self.count, 10, 4))

    def vector_sets(self) -> list[Array]:
        b, noise = self.rng.normal(size=(2, self.count, 10, 3))
        return [b @ _quaternion.matrix(self.rotations()) + 0.1 * noise, b]


@dataclass(frozen=True)
class Row:
    name: str
    inputs: Callable[[Inputs], list[Array]]
    exact: Callable[..., Exact]
    measure: Callable[[Exact, Exact], Exact]
    bound: float  # In epsilons.
    domain: str = ""

    def errors(self, inputs: Inputs) -> list[Exact]:
        items = zip(*(array.astype(inputs.dtype) for array in self.inputs(inputs)), strict=True)
        function = getattr(lu, self.name)
        return [self.measure(lift(function(*x)), self.exact(*map(lift, x))) for x in items]


class EulerRow(Row):
    def errors(self, inputs: Inputs) -> list[Exact]:
        inputs.count = max(2, inputs.count // len(SEQUENCES))
        errors = []
        for seq in SEQUENCES:
            angles = inputs.near_lock(seq).astype(inputs.dtype)
            q = lu.from_euler(seq, angles)
            if self.name == "to_euler":
                angles = lu.to_euler(seq, q)
            got = [unit(x) if self.name == "to_euler" else x for x in lift(q)]
            errors += [turn(x, from_euler(seq, y)) for x, y in zip(got, lift(angles), strict=True)]
        return errors


def lift(array: Array) -> Exact:
    return np.frompyfunc(mp.mpf, 1, 1)(np.asarray(array, float))


def one(inputs: Inputs) -> list[Array]:
    return [inputs.quaternions()]


def with_vector(inputs: Inputs) -> list[Array]:
    return [inputs.quaternions(), inputs.vectors()]


def exact_step(q: Exact, w: Exact, dt: Exact) -> Exact:
    return unit(product(from_rotvec(w * dt), q)) if norm(w) else q


def exact_angle(q: Exact) -> Exact:
    return norm(to_rotvec(q))


ROWS = [
    Row("multiply", lambda x: [x.quaternions(), x.quaternions()], product, relative, 2),
    Row("inverse", one, inverse, relative, 3),
    Row("normalize", one, unit, relative, 2),
    Row(
        "exp",
        lambda x: [x.quaternions(0.5)],
        lambda q: in_plane(mp.exp, q),
        relative,
        5,
        "q up to 3 long",
    ),
    Row("log", one, lambda q: in_plane(mp.log, q), beyond_one, 3),
    Row("sqrt", one, lambda q: in_plane(mp.sqrt, q), relative, 3),
    Row(
        "power",
        lambda x: [x.quaternions(), x.between(-2, 2)],
        lambda q, p: in_plane(lambda z: z**p, q),
        relative,
        8,
        "exponents from -2 to 2",
    ),
    Row(
        "step",
        lambda x: [x.quaternions(), x.rotvecs(), x.between(0.5, 1)],
        exact_step,
        turn,
        10,
        "up to a whole turn",
    ),
    Row("rotate", with_vector, rotate, relative, 5),
    Row("unrotate", with_vector, lambda q, v: rotate(inverse(q), v), relative, 5),
    Row("slerp", lambda x: [*x.pairs(), x.between(0, 1)], slerp, turn, 8, "u from 0 to 1"),
    Row("angle", one, exact_angle, relative, 3),
    Row("distance", Inputs.pairs, lambda a, b: exact_angle(product(b, inverse(a))), beyond_one, 4),
    Row("from_rotvec", lambda x: [x.rotvecs()], from_rotvec, turn, 10, "up to a whole turn"),
    Row("to_rotvec", one, to_rotvec, relative, 4),
    Row(
        "from_matrix", lambda x: [x.matrices()], best_rotation, turn_to_matrix, 6, "noise up to 0.1"
    ),
    Row("to_matrix", one, to_matrix, relative, 4),
    EulerRow("from_euler", one, from_euler, turn, 6, "24 sequences"),
    EulerRow("to_euler", one, from_euler, turn, 20, "the rebuilt rotation, lock included"),
    Row(
        "mean",
        lambda x: [x.clusters()],
        lambda q: best_rotation(sum(map(to_matrix, q))),
        turn_to_matrix,
        8,
        "10 rotations",
    ),
    Row(
        "align",
        Inputs.vector_sets,
        lambda a, b: best_rotation(a.T @ b),
        turn_to_matrix,
        16,
        "10 pairs",
    ),
]

MEASURES = {relative: "relative", beyond_one: "mixed", turn: "angle", turn_to_matrix: "angle"}


def worst(row: Row, dtype: type, count: int, seed: int = 0) -> float:
    """Return the greatest error in epsilons, or NaN if any is that."""
    with mp.workdps(DIGITS):
        errors = row.errors(Inputs(count, dtype, seed))
    return float(np.max(np.array(errors, float)) / np.finfo(dtype).eps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000, help="inputs for each cell")
    count = parser.parse_args().count
    lines = ["| function | error | float64 | float32 | bound | over |", "|---|---|--:|--:|--:|---|"]
    for row in ROWS:
        figures = " | ".join(
            f"{worst(row, x, count, seed=1):.1f}" for x in (np.float64, np.float32)
        )
        lines.append(
            f"| `{row.name}` | {MEASURES[row.measure]} | {figures} | {row.bound} | {row.domain} |"
        )
        print(lines[-1], flush=True)
    table = "\n".join(lines) + "\n"
    page = re.sub(r"^\| function .*\n(\|.*\n)*", table, PAGE.read_text("utf-8"), flags=re.MULTILINE)
    PAGE.write_text(page, "utf-8")


if __name__ == "__main__":
    main()
