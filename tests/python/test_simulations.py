"""The example programs against theory."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import numpy as np
import pytest
from scipy.special import ellipj, ellipk

matplotlib.use("Agg")

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def example(name):
    return SimpleNamespace(**runpy.run_path(EXAMPLES / f"{name}.py"))


def test_tumbling_follows_jacobi_and_keeps_its_momentum():
    tumbling = example("tumbling")
    a, b, c = tumbling.INERTIA
    start = np.array([0.0, 4.0, 0.1])
    spin, momentum = (x[:, 0] for x in tumbling.simulate(start[None], 10_000))

    # Landau and Lifshitz, Mechanics, section 37, a quarter period on.
    energy, square = tumbling.INERTIA @ start**2, tumbling.INERTIA**2 @ start**2
    rate = np.sqrt((c - b) * (square - energy * a) / (a * b * c))
    parameter = (b - a) * (energy * c - square) / ((c - b) * (square - energy * a))
    time = tumbling.DT * np.arange(1, len(spin) + 1)
    middle = start[1] * ellipj(rate * time + ellipk(parameter), parameter)[0]
    assert np.count_nonzero(np.diff(np.sign(middle))) >= 4
    assert np.abs(spin[:, 1] - middle).max() < 5e-3
    assert np.abs(momentum - tumbling.INERTIA * start).max() < 1e-4 * np.sqrt(square)


def test_spins_about_the_other_axes_stay():
    spin, _ = example("tumbling").simulate(4 * np.eye(3)[[0, 2]] + 0.02, 10_000)
    assert spin[:, 0, 0].min() > 4
    assert spin[:, 1, 2].min() > 4


@pytest.mark.parametrize("waves", [(1, 1), (0, 5), (4, 3)])
def test_a_mode_of_heat_decays_at_its_rate(waves):
    heat = example("heat")
    hottest, plate = heat.simulate(50 * heat.mode(waves), 500)
    assert hottest[-1] == plate.max()

    # On the grid a mode shrinks by an exact factor, which is near the continuum's.
    bend = 4 * np.sum(np.sin(np.pi * np.divide(waves, heat.SHAPE) / 2) ** 2)
    remaining = (1 - heat.DIFFUSIVITY * heat.DT * bend) ** 500
    assert np.abs(plate - 50 * remaining * heat.mode(waves)).max() < 2e-4
    rate = np.log(hottest[0] / hottest[-1]) / (499 * heat.DT)
    assert abs(rate / heat.decay_rate(waves) - 1) < 2e-3


@pytest.mark.parametrize(("waves", "tilt"), [(16, 0.05), (64, 0.3), (100, 0.1)])
def test_a_spin_wave_has_its_frequency(waves, tilt):
    chain = example("spin_waves")
    phase_step = 2 * np.pi * waves / chain.SITES
    lean = np.sin(tilt) * np.exp(1j * phase_step * np.arange(chain.SITES))
    history = chain.simulate(lean, 500)
    turned = np.unwrap(np.angle(history / lean), axis=0)[-1]
    assert np.abs(-turned / (500 * chain.DT) / chain.frequency(phase_step, tilt) - 1).max() < 2e-3


@pytest.mark.parametrize("name", ["tumbling", "heat", "spin_waves"])
def test_each_example_draws_its_picture(name, tmp_path):
    example(name).main(str(tmp_path / "picture.png"))
    assert (tmp_path / "picture.png").read_bytes().startswith(b"\x89PNG")
