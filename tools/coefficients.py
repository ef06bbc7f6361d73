"""Derives the constants of the elementary functions.

Run it from the root of the repository to rewrite src/backend/coefficients.h. It needs mpmath.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mpmath import mp, mpf

mp.prec = 1400

Function = Callable[[mpf], mpf]

SIGNIFICAND_BITS = (24, 53)


@dataclass
class Series:
    """A polynomial P(z) to be fitted to `exact` on [low, high]."""

    name: str
    formula: str
    exact: Function
    weight: Function  # What an error in P adds to the relative error of the whole formula.
    low: float
    high: float
    terms: tuple[int, int]  # In binary32 and in binary64.


def of_root(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


QUARTER_TURN = 0.79**2  # A little over pi/4, since the nearest quadrant is found with rounding.
LOG_RANGE = 0.1716**2  # s = (m - 1) / (m + 1) for m between the roots of 1/2 and 2.

SERIES = [
    Series(
        "sine",
        "sin r = r + r^3 P(r^2)",
        of_root(lambda r: (mp.sin(r) - r) / r**3),
        of_root(lambda r: r**3 / mp.sin(r)),
        0,
        QUARTER_TURN,
        (3, 6),
    ),
    Series(
        "cosine",
        "cos r = 1 + r^2 P(r^2)",
        of_root(lambda r: (mp.cos(r) - 1) / r**2),
        of_root(lambda r: r**2 / mp.cos(r)),
        0,
        QUARTER_TURN,
        (4, 7),
    ),
    Series(
        "arctangent",
        "atan t = t + t^3 P(t^2)",
        of_root(lambda t: (mp.atan(t) - t) / t**3),
        of_root(lambda t: t**3 / mp.atan(t)),
        0,
        0.25,
        (5, 12),
    ),
    Series(
        "exponential",
        "exp r = 1 + r + r^2 P(r)",
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r: r**2 / mp.expm1(r),
        -0.35,
        0.35,
        (5, 11),
    ),
    Series(
        "logarithm",
        "2 atanh s = 2 s + s^3 P(s^2)",
        of_root(lambda s: 2 * (mp.atanh(s) - s) / s**3),
        lambda z: z / 2,
        0,
        LOG_RANGE,
        (3, 7),
    ),
    Series(
        "long_logarithm",
        "2 atanh s = 2 s + 2/3 s^3 + s^5 P(s^2)",
        of_root(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3) / s**5),
        lambda z: z**2 / 2,
        0,
        LOG_RANGE,
        (3, 7),
    ),
]


def rounded(x: mpf, bits: int) -> mpf:
    with mp.workprec(bits):
        return +x


def fit(series: Series, terms: int, bits: int) -> tuple[list[mpf], mpf]:
    """Least squares at Chebyshev's nodes, which is close to minimax.

    The coefficients are rounded in turn, so that the later ones make up for the earlier.
    """
    middle, radius = (series.high + series.low) / 2, (series.high - series.low) / 2
    nodes = [middle + radius * mp.cospi(mpf(2 * i + 1) / 200) for i in range(100)]
    weights = [series.weight(z) for z in nodes]
    errors = [w * series.exact(z) for z, w in zip(nodes, weights, strict=True)]
    coefficients = []
    for first in range(terms):
        basis = mp.matrix(
            [[w * z**k for k in range(first, terms)] for z, w in zip(nodes, weights, strict=True)]
        )
        coefficient = rounded(mp.lu_solve(basis, mp.matrix(errors))[0], bits)
        errors = [error - coefficient * basis[i, 0] for i, error in enumerate(errors)]
        coefficients.append(coefficient)
    return coefficients, max(abs(error) for error in errors)


def split(x: mpf, widths: list[int]) -> list[mpf]:
    """Parts with so many bits each, whose sum is nearly x."""
    parts: list[mpf] = []
    for bits in widths:
        parts.append(rounded(x - sum(parts), bits))
    return parts


def literal(x: mpf) -> str:
    digits, exponent = float(x).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}"


def table(name: str, comment: str, rows: list[list[mpf]]) -> str:
    lines = [f"// {comment}", f"static const lu_terms {name}[] = {{"]
    for row in rows:
        lines.append(f"    {{{len(row)}, {{")
        for start in range(0, len(row), 3):
            lines.append("        " + " ".join(f"{literal(x)}," for x in row[start : start + 3]))
        lines.append("    }},")
    return "\n".join([*lines, "};"])


def series_table(series: Series) -> str:
    fits = [fit(series, *size) for size in zip(series.terms, SIGNIFICAND_BITS, strict=True)]
    errors = " and ".join(f"2^{float(mp.log(error, 2)):.1f}" for _, error in fits)
    comment = f"{series.formula}, with relative errors of {errors}."
    return table(f"{series.name}_series", comment, [row for row, _ in fits])


def two_over_pi() -> str:
    """Begins with two words of zeros, which stand before the binary point."""
    words = [int(mp.ldexp(2 / mp.pi, 32 * (i - 1))) % 2**32 for i in range(40)]
    lines = ["// The binary digits of 2/pi from 2^63 down, as text.", "#define LU_TWO_OVER_PI"]
    for start in range(0, len(words), 7):
        row = " ".join(f"0x{word:08x}," for word in words[start : start + 7])
        lines[-1] += " \\"
        lines.append(f'  "      {row}\\n"')
    return "\n".join(lines)


HEAD = """\
// The constants of the elementary functions, for each lu_precision. Written by
// tools/coefficients.py.
#ifndef LU_BACKEND_COEFFICIENTS_H
#define LU_BACKEND_COEFFICIENTS_H

typedef struct lu_terms {
  int count;
  double term[12];
} lu_terms;

// clang-format off"""


def main() -> None:
    sections = [
        HEAD,
        *(series_table(series) for series in SERIES),
        table("half_pi", "In parts.", [split(mp.pi / 2, [b] * 3) for b in SIGNIFICAND_BITS]),
        table("two_thirds", "In parts.", [split(mpf(2) / 3, [b] * 2) for b in SIGNIFICAND_BITS]),
        table(
            "log_two",
            "The first part is short, so that its product with any exponent is exact.",
            [split(mp.ln2, [16, 24]), split(mp.ln2, [42, 53])],
        ),
        two_over_pi(),
        "// clang-format on\n\n#endif\n",
    ]
    Path("src/backend/coefficients.h").write_text("\n\n".join(sections))


if __name__ == "__main__":
    main()
