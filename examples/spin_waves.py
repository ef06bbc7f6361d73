"""Disturb a ring of spins, and find the frequency of every spin wave in what follows.

python examples/spin_waves.py [PICTURE]
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import ArrayLike, NDArray

from lusine import trait_run

TEXT = Path(__file__).with_suffix(".trait").read_text()
SITES = 256
EXCHANGE = 1.0  # rad/ps
DT = 0.02  # ps


def frequency(phase_step: ArrayLike, tilt: float = 0.0) -> NDArray[np.float64]:
    """Theory, in rad/ps, for a wave whose spins lean `tilt` from the z axis."""
    return 2 * EXCHANGE * np.cos(tilt) * (1 - np.cos(phase_step))


def simulate(lean: NDArray[np.complex128], steps: int) -> NDArray[np.complex64]:
    """Each spin's x + iy after every step, given the same at the start."""
    program = trait_run.Program([], TEXT, {"spin_waves.chain": [SITES]})
    program.store("spin_waves.settings", "exchange", EXCHANGE)
    program.store("spin_waves.settings", "dt", DT)
    spins = np.stack([lean.real, lean.imag, np.sqrt(1 - np.abs(lean) ** 2)], axis=-1)
    program.store("spin_waves.chain", "spin", spins)
    (history,) = program.steps("spin_waves.main", steps, [("spin_waves.chain", "spin")])
    return history[..., 0] + 1j * history[..., 1]


def main(picture: str = "spin_waves.png") -> None:
    lean = np.zeros(SITES, complex)
    lean[SITES // 2] = 0.1  # One tipped spin holds every wave.
    history = simulate(lean, 8192)

    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    shown = np.abs(history[:3000])
    extent = (0, SITES, 0, DT * len(shown))
    left.imshow(shown, origin="lower", aspect="auto", extent=extent, vmax=0.025, cmap="magma")
    left.set(title="how far each spin leans", xlabel="site", ylabel="time (ps)")

    window = np.hanning(len(history))[:, None]
    power = np.fft.fftshift(np.abs(np.fft.fft2(history * window)), axes=1)
    rates = 2 * np.pi * np.fft.fftfreq(len(history), DT)
    phase_steps = 2 * np.pi * np.fft.fftshift(np.fft.fftfreq(SITES))
    measured = np.abs(rates[power.argmax(axis=0)])
    right.plot(phase_steps, frequency(phase_steps), color="black", label="theory")
    right.plot(phase_steps[::8], measured[::8], "o", label="simulated")
    right.set(xlabel="phase between neighbours (rad)", ylabel="frequency (rad/ps)")
    right.legend(frameon=False)
    figure.savefig(picture)
    error = np.abs(measured - frequency(phase_steps)).max()
    print(f"all {SITES} frequencies are within {error:.2f} rad/ps of theory; wrote {picture}")


if __name__ == "__main__":
    main(*sys.argv[1:])
