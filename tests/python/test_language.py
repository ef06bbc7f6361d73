"""The files under tests/language give the values that their comments announce.

A law's file has lines `// expect: f(arguments) -> value`. A program's has `// sizes:`, then
`// store: object.field <- value`, `// run: entry` and `// expect: object.field -> value` in order.
Arguments and values are NumPy expressions. tests/c/test_language.c checks the errors.
"""

import re
from pathlib import Path

import numpy as np
import pytest

from lusine import trait_run

LANGUAGE = Path(__file__).parent.parent / "language"
TOLERANCE = {"single": 2e-6, "double": 1e-14}
NUMPY = dict(vars(np))


def directives(path):
    return re.findall(r"^// (sizes|store|run|expect): (.*)$", path.read_text("utf-8"), re.M)


def assert_close(got, expected, precision):
    """NaN passes only where it is expected, and ints and bools must be exact."""
    want = np.asarray(eval(expected, NUMPY))
    assert np.shape(got) == want.shape
    if np.asarray(got).dtype.kind == "f":
        np.testing.assert_allclose(got, want, rtol=TOLERANCE[precision], equal_nan=True)
    else:
        np.testing.assert_array_equal(got, want)


def parameter_names(path, law):
    signature = re.search(rf"^\S.*?\b{law}\((.*?)\)\s*\{{", path.read_text("utf-8"), re.M)
    return re.findall(r"(\w+)(?:,|$)", re.sub(r"<[^<>]*(<[^<>]*>)?[^<>]*>", "", signature[1]))


def files(folder):
    return pytest.mark.parametrize(
        "path", sorted((LANGUAGE / folder).glob("*.trait")), ids=lambda path: path.stem
    )


@files("values")
@pytest.mark.parametrize("precision", TOLERANCE)
def test_laws(path, precision):
    assert directives(path)
    for _, line in directives(path):
        law, arguments, expected = re.fullmatch(r"(\w+)\((.*)\) -> (.*)", line).groups()
        values = eval(f"[{arguments}]", NUMPY)
        named = dict(zip(parameter_names(path, law), values, strict=True))
        assert_close(trait_run.law(str(path), law, precision, **named), expected, precision)


@files("programs")
@pytest.mark.parametrize("precision", TOLERANCE)
def test_programs(path, precision):
    (_, sizes), *actions = directives(path)
    assert actions[-1][0] == "expect"
    program = trait_run.Program([], path.read_text("utf-8"), eval(sizes), precision=precision)
    for action, line in actions:
        if action == "run":
            program.run(f"t.{line}", 1)
            continue
        name, field, value = re.fullmatch(r"(\w+)\.(\w+) (?:<-|->) (.*)", line).groups()
        if action == "store":
            program.store(f"t.{name}", field, eval(value, NUMPY))
        else:
            assert_close(program.load(f"t.{name}", field), value, precision)


def test_a_field_costs_the_same_in_a_large_struct():
    fields = ", ".join(f"f{i}" for i in range(1000))
    body = "l.f999 = l.f0 + 1; " * 3000
    text = f"struct site {{ float {fields}; }}; lattice<site, 1> l; void main() {{ {body} }}"
    program = trait_run.Program([], text, {"l": [1]})
    program.run("main")
    assert program.load("l", "f999").tolist() == [1]
