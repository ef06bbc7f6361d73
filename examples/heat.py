"""Let a pattern of heat fade on a copper plate, and compare its decay with theory.

python examples/heat.py [PICTURE]
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

from lusine import trait_run

TEXT = Path(__file__).with_suffix(".trait").read_text()
SHAPE = (120, 160)  # Cells of 1 mm.
DIFFUSIVITY = 111.0  # mm^2/s
DT = 0.002  # s


def mode(waves: tuple[int, int]) -> NDArray[np.float64]:
    """So many half waves along each axis, level at the insulated edges."""
    rows, columns = (
        np.cos(np.pi * k * (np.arange(n) + 0.5) / n) for k, n in zip(waves, SHAPE, strict=True)
    )
    return np.outer(rows, columns)


def decay_rate(waves: tuple[int, int]) -> float:
    return DIFFUSIVITY * float(np.sum((np.pi * np.divide(waves, SHAPE)) ** 2))


def simulate(start: NDArray[np.float64], steps: int) -> list[NDArray[np.float32]]:
    """The hottest cell after every step, and the plate at the end."""
    program = trait_run.Program([], TEXT, {"heat.plate": SHAPE})
    program.store("heat.settings", "diffusivity", DIFFUSIVITY)
    program.store("heat.settings", "dt", DT)
    program.store("heat.plate", "temperature", start)
    (hottest,) = program.steps("heat.main", steps, [("heat.totals", "hottest")])
    return [hottest, program.load("heat.plate", "temperature")]


def main(picture: str = "heat.png") -> None:
    steps = 2000
    time = DT * np.arange(1, steps + 1)
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    for waves in [(1, 1), (2, 3), (4, 3)]:
        hottest, _ = simulate(50 * mode(waves), steps)
        right.semilogy(time, hottest, label=f"mode {waves}")
        theory = 50 * np.exp(-decay_rate(waves) * time)
        (dots,) = right.semilogy(time[::100], theory[::100], "k.")
        measured = np.log(hottest[0] / hottest[-1]) / (time[-1] - time[0])
        print(f"mode {waves} decays at {measured:.4f} /s; theory gives {decay_rate(waves):.4f} /s")
    dots.set_label("theory")
    right.set(xlabel="time (s)", ylabel="hottest cell (K)")
    right.legend(frameon=False)

    _, plate = simulate(50 * mode((2, 3)), steps)
    figure.colorbar(left.imshow(plate, cmap="RdBu_r"), label="K above the mean")
    left.set(title=f"mode (2, 3) after {time[-1]:.0f} s", xlabel="mm", ylabel="mm")
    figure.savefig(picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
