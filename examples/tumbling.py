"""Spin a body about each of its three axes, and watch the middle one flip.

python examples/tumbling.py [PICTURE]
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

from lusine import trait_run

TEXT = Path(__file__).with_suffix(".trait").read_text()
INERTIA = np.array([1.0, 2.0, 3.0])  # kg m^2
DT = 0.002  # s


def simulate(spins: NDArray[np.float64], steps: int) -> list[NDArray[np.float64]]:
    """Each body's spin and momentum after every step."""
    program = trait_run.Program([], TEXT, {"tumbling.bodies": [len(spins)]}, "double")
    program.store("tumbling.settings", "dt", DT)
    program.store("tumbling.bodies", "inertia", INERTIA)
    program.store("tumbling.bodies", "orientation", [0, 0, 0, 1])
    program.store("tumbling.bodies", "spin", spins)
    watched = [("tumbling.bodies", "spin"), ("tumbling.bodies", "momentum")]
    return program.steps("tumbling.main", steps, watched)


def main(picture: str = "tumbling.png") -> None:
    spin, momentum = simulate(4 * np.eye(3) + 0.02, 10_000)
    time = DT * np.arange(1, len(spin) + 1)
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    for axis, name in enumerate(["least", "middle", "greatest"]):
        left.plot(time, spin[:, axis, axis], label=f"{name} inertia", ls=["--", "-", ":"][axis])
    left.set(xlabel="time (s)", ylabel="spin about its starting axis (rad/s)", ylim=(-4.5, 6.5))
    left.legend(ncols=3, loc="upper center", frameon=False, fontsize="small", columnspacing=1)
    for axis, name in enumerate("xyz"):
        right.plot(time, INERTIA[axis] * spin[:, 1, axis], alpha=0.6, label=f"body {name}")
    right.plot(time, momentum[:, 1], color="black", label=["world x, y, z", None, None])
    right.set(xlabel="time (s)", ylabel="momentum of the flipping body", ylim=(-9, 13))
    right.legend(ncols=4, loc="upper center", frameon=False, fontsize="small", columnspacing=1)
    figure.savefig(picture)
    drift = np.abs(momentum[-1] - momentum[0]).max() / np.abs(momentum[0]).max()
    print(f"the momentum drifts by {drift:.1e} of itself in {time[-1]:.0f} s; wrote {picture}")


if __name__ == "__main__":
    main(*sys.argv[1:])
