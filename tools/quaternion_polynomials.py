"""Derive the polynomials of the quaternion laws, and print laws/quaternion/polynomials.trait.

Each function is 1 at zero, so it is written 1 + x g(x), and g is fitted at Chebyshev points with
the fewest terms that leave an error well below a rounding.
"""

from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp
import numpy as np

mp.mp.dps = 60


@dataclass
class Fit:
    name: str
    comment: str
    function: Callable[[mp.mpf], mp.mpf]
    limit: float


def arc_over_sine(versine: mp.mpf) -> mp.mpf:
    angle = mp.acos(1 - versine)
    return angle / mp.sin(angle)


FITS = [
    Fit("sinc_polynomial", "sin(a) / a, from x = a^2", lambda x: mp.sinc(mp.sqrt(x)), 2.5),
    Fit("cos_polynomial", "cos(a), from x = a^2", lambda x: mp.cos(mp.sqrt(x)), 2.5),
    Fit("short_arc_polynomial", "a / sin(a), from x = 1 - cos(a)", arc_over_sine, 0.03125),
    Fit("arc_polynomial", "a / sin(a), from x = 1 - cos(a)", arc_over_sine, 1.0625),
]


def coefficients(fit: Fit, dtype: type) -> list[float]:
    """Return those of g, highest power first."""
    allowed = float(np.finfo(dtype).eps) / 6
    for terms in range(2, 40):
        found, error = mp.chebyfit(
            lambda x: (fit.function(x) - 1) / x, [1e-25, fit.limit], terms, error=True, asc=True
        )
        if error * fit.limit < allowed:
            return [float(dtype(c)) for c in reversed(found)]
    raise ArithmeticError(f"{fit.name} does not converge")


def literal(number: float) -> str:
    digits, exponent = number.hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}"


def horner(name: str, variable: str, terms: list[float]) -> list[str]:
    steps = [f"{name} * {variable} {'-' if c < 0 else '+'} {literal(abs(c))}" for c in terms[1:]]
    return [f"var {name} = {literal(terms[0])};", *(f"{name} = {step};" for step in steps)]


def body(terms: list[float], indent: str) -> list[str]:
    """A long polynomial goes in two halves, which the processor works on side by side."""
    if len(terms) < 8:
        lines = [*horner("p", "x", terms), "return p * x + 1.0;"]
    else:
        *higher, lowest = terms
        lines = ["let square = x * x;"]
        lines += horner("even", "square", higher[::-2][::-1])
        lines += horner("odd", "square", higher[-2::-2][::-1])
        lines.append(
            f"return ((odd * x + even) * x + {literal(lowest)}) * x + 1.0;".replace("+ -", "- ")
        )
    return [indent + line for line in lines]


def main() -> None:
    lines = ["// Printed by tools/quaternion_polynomials.py.", "namespace lusine.quaternion;"]
    for fit in FITS:
        lines += ["", f"// {fit.comment}, for x up to {fit.limit}."]
        lines += [f"float {fit.name}(float x)", "{", "  if (epsilon > 1e-10) {"]
        lines += [*body(coefficients(fit, np.float32), "    "), "  }"]
        lines += [*body(coefficients(fit, np.float64), "  "), "}"]
    print("\n".join(lines))


if __name__ == "__main__":
    main()
