"""The built-in functions that laws/builtin makes from the primitive ones, against mpmath."""

import mpmath
import numpy as np
import pytest

from lusine import trait_run

DTYPES = {"single": np.float32, "double": np.float64}

# The reference, and the range of the argument's size. A negative start allows both signs.
FUNCTIONS = {
    "tan(x * 1 rad)": (mpmath.tan, -1e-20, 1e3),
    "asin(x) / 1 rad": (mpmath.asin, -1e-20, 1),
    "acos(x) / 1 rad": (mpmath.acos, -1e-3, 1),
    "atan(x) / 1 rad": (mpmath.atan, -1e-20, 1e20),
    "sinh(x)": (mpmath.sinh, -1e-9, 89),
    "cosh(x)": (mpmath.cosh, -1e-3, 89),
    "tanh(x)": (mpmath.tanh, -1e-9, 1e3),
    "asinh(x)": (mpmath.asinh, -1e-20, 1e30),
    "acosh(x)": (mpmath.acosh, 1, 1e30),
    "atanh(x)": (mpmath.atanh, -1e-9, 0.999),
    "exp2(x)": (lambda x: 2**x, -1e-3, 100),
    "log2(x)": (lambda x: mpmath.log(x, 2), 1e-30, 1e30),
    "log10(x)": (mpmath.log10, 1e-30, 1e30),
    "cbrt(x)": (lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x)), -1e-37, 1e38),
    "hypot(x, 0.5 * x)": (lambda x: mpmath.hypot(x, x / 2), -1e-37, 1e38),
}

EXACT = {
    "ceil(x)": np.ceil,
    "trunc(x)": np.trunc,
    "round(x)": lambda x: np.copysign(np.floor(np.abs(x.astype(float)) + 0.5), x),
    "sign(x)": np.sign,
    "min(x, 1)": lambda x: np.minimum(x, 1),
    "max(1, x)": lambda x: np.maximum(x, 1),
    "clamp(x, -1, 2)": lambda x: np.clip(x, -1, 2),
    "mod(x, 2)": lambda x: np.mod(x, 2),
    "mod(x, -2)": lambda x: np.mod(x, -2),
    "float(isfinite(x))": np.isfinite,
    "hypot(x, 0)": np.abs,
}


def evaluate(expressions, arguments, precision):
    """Each expression on its own row of arguments, all in one program."""
    fields = " ".join(f"float f{i};" for i in range(len(expressions)))
    body = " ".join(f"{{ let x = l.f{i}; l.f{i} = {e}; }}" for i, e in enumerate(expressions))
    text = f"namespace t; struct site {{ {fields} }}; lattice<site, 1> l; void main() {{ {body} }}"
    program = trait_run.Program([], text, {"t.l": [len(arguments[0])]}, precision=precision)
    for i, row in enumerate(arguments):
        program.store("t.l", f"f{i}", row)
    program.run("t.main", 1)
    return [program.load("t.l", f"f{i}") for i in range(len(expressions))]


@pytest.mark.parametrize("precision", DTYPES)
def test_within_four_ulp(precision):
    rng = np.random.default_rng(5)
    arguments = []
    for _, least, most in FUNCTIONS.values():
        sizes = np.exp(rng.uniform(np.log(abs(least)), np.log(most), 300))
        signs = rng.choice([np.sign(least), 1], 300)
        arguments.append((signs * sizes).astype(DTYPES[precision]))
    results = evaluate(FUNCTIONS, arguments, precision)
    for (name, (exact, *_)), xs, got in zip(FUNCTIONS.items(), arguments, results, strict=True):
        with mpmath.workprec(120):
            errors = [
                float(exact(mpmath.mpf(float(x))) - float(y)) for x, y in zip(xs, got, strict=True)
            ]
        assert np.all(np.abs(errors) <= 4 * np.spacing(np.abs(got))), name


@pytest.mark.parametrize("precision", DTYPES)
def test_exact_functions(precision):
    sizes = [0, 1e-30, 0.49999997, 0.5, 1, 1.5, 2.5, 3.75, 8388609, 1e30, np.inf, np.nan]
    xs = np.concatenate([sizes, np.negative(sizes)]).astype(DTYPES[precision])
    results = evaluate(EXACT, [xs] * len(EXACT), precision)
    for (name, exact), got in zip(EXACT.items(), results, strict=True):
        with np.errstate(invalid="ignore"):
            np.testing.assert_array_equal(got, exact(xs), err_msg=name)


@pytest.mark.parametrize("precision", DTYPES)
def test_logarithms_of_whole_powers_are_whole(precision):
    powers = np.arange(-37, 39)
    tens = [float(f"1e{power}") for power in powers]
    for got in evaluate(["log2(x)", "log10(x)"], [2.0**powers, tens], precision):
        np.testing.assert_array_equal(got, powers)
    ends = np.array([0, np.inf, np.finfo(DTYPES[precision]).max, -1], DTYPES[precision])
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(evaluate(["log2(x)"], [ends], precision)[0], np.log2(ends), 1e-6)


@pytest.mark.parametrize("precision", DTYPES)
def test_mod_is_exact_for_any_number_of_periods(precision):
    dtype = DTYPES[precision]
    rng = np.random.default_rng(6)
    xs = (rng.choice([-1, 1], 2000) * 10 ** rng.uniform(-3, 26, 2000)).astype(dtype)
    periods = {"7": 7, "-0.1": -0.1, "2 * pi": 2 * np.pi, "infinity": np.inf}
    results = evaluate([f"mod(x, {period})" for period in periods], [xs] * len(periods), precision)
    for period, got in zip(periods.values(), results, strict=True):
        np.testing.assert_array_equal(got, np.mod(xs, dtype(period)))


def test_derivatives_at_zero():
    expected = {
        "derivative(sign(x), x)": 0,
        "derivative(cbrt(x), x)": np.inf,
        "derivative(log2(x + 8), x)": 1 / (8 * np.log(2)),
        "derivative(pow(x, floor(x)), x)": 0,
        "derivative(derivative(pow(x, floor(x) + 1), x), x)": 0,
        "derivative(derivative(pow(x + 2, x), x), x)": 1 + np.log(2) ** 2,
    }
    got = np.ravel(evaluate(expected, [[0]] * len(expected), "double"))
    np.testing.assert_allclose(got, list(expected.values()), rtol=1e-14, equal_nan=False)
