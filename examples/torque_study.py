"""Which curve through the same keys asks for the least torque?

python examples/torque_study.py [FOLDER]

The keys, and the three classical curves, are those of a comparison that the author of the
quaternionic package published. The pictures go into FOLDER.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import lusine as lu

Keys = tuple[NDArray[np.float64], NDArray[np.float64]]


def few_keys() -> Keys:
    """Five poses and back to the first, with two of the intervals far shorter than the rest."""
    poses = [(0, 0, 0), (90, 0, -45), (-45, 45, -90), (135, -35, 90), (90, 0, 0), (0, 0, 0)]
    return np.array([0, 0.15, 1.2, 2, 3.9, 4]), lu.from_euler("ZXY", poses, degrees=True)


def many_keys(count: int = 5000) -> Keys:
    """Random poses and back to the first, between 0.05 and 1 s apart."""
    rng = np.random.RandomState(1234)
    poses = lu.unflip(lu.normalize(lu.from_wxyz(rng.randn(count, 4))))
    return np.cumsum(0.05 + 0.95 * rng.rand(count + 1)), np.vstack([poses, poses[:1]])


def curves_through(keys: Keys) -> dict[str, lu.Spline]:
    return {
        "squad-weighted": lu.Spline(*keys, "squad-weighted"),
        "catmull-rom, closed": lu.Spline(*keys, "catmull-rom", closed=True),
        "squad": lu.Spline(*keys, "squad"),
        "squad, as given": lu.Spline(*keys, "squad", path="as-given"),
        "smooth": lu.Spline(*keys),
        "cubic": lu.Spline(*keys, "cubic"),
        "min-torque": lu.Spline(*keys, "min-torque"),
    }


def show_signs(keys: Keys, curves: dict[str, lu.Spline]) -> None:
    """A quaternion and its negative are one rotation, but lead to it by opposite ways round."""
    t, q = keys
    for name in ("squad", "squad, as given"):
        passed = curves[name](t)
        negated = np.flatnonzero(np.sum(passed * q, axis=1) < 0).tolist()
        miss = lu.distance(passed, q).max()
        print(f"{name}: within {miss:.0e} rad of every key, and negates the keys {negated}")


def show_torque(curves: dict[str, lu.Spline], samples: int) -> None:
    """Sampling makes each jump of velocity ring, so it overcounts the curves that have any."""
    headings = ("sampled mean", "mean", "rms", "peak", "jumps")
    print(f"{'':20}" + "".join(f"{heading:>14}" for heading in headings))
    for name, curve in curves.items():
        figures = (curve.torque(samples).mean, *curve.torque())
        print(f"{name:20}" + "".join(f"{figure:14.6f}" for figure in figures))


def draw(curves: dict[str, lu.Spline], folder: Path) -> None:
    shortest = {name: curve for name, curve in curves.items() if "as given" not in name}
    lu.plot.speed(shortest).savefig(folder / "speed.png")
    lu.plot.acceleration(shortest).savefig(folder / "torque.png")

    # The classical curves jump at the last key but one, and the squads spike after the second.
    lu.plot.speed(shortest, span=(3.8, 4)).savefig(folder / "speed-end.png")
    lu.plot.acceleration(shortest, span=(3.85, 4)).savefig(folder / "torque-end.png")
    lu.plot.acceleration(shortest, span=(0, 0.3)).savefig(folder / "torque-start.png")
    shown = ("squad, as given", "squad-weighted", "catmull-rom, closed", "min-torque")
    lu.plot.animate({name: curves[name] for name in shown}).save(folder / "turning.html")


def main(folder: str = "torque-study") -> None:
    keys = few_keys()
    curves = curves_through(keys)
    show_signs(keys, curves)
    print("\n6 keys. Torque is in rad/s^2, and jumps in rad/s.")
    show_torque(curves, samples=20_000)

    print("\n5,001 random keys")
    show_torque(curves_through(many_keys()), samples=500_000)

    Path(folder).mkdir(exist_ok=True)
    draw(curves, Path(folder))
    print(f"\nThe pictures are in {folder}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
