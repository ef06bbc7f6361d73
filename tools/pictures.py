"""Draw the manual's pictures of splines into docs/images."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import lusine as lu
from lusine import plot

ROOT = Path(__file__).resolve().parent.parent
IMAGES = ROOT / "docs" / "images"

# A loop through five keys at uneven times: yaw, pitch and roll in degrees.
TIMES = [0, 0.6, 1.5, 2.0, 3.1, 4]
ANGLES = [[-12, -5, 0], [15, -52, 20], [70, -40, 5], [45, -8, -25], [38, 35, 10]]
KEYS = lu.from_euler("ZYX", [*ANGLES, ANGLES[0]], degrees=True)


def methods_compared() -> Figure:
    """A turn about one axis, with a pause and then a dropout."""
    t = np.array([0, 0.3, 0.6, 0.9, 2.4, 2.7, 3, 3.3, 6.3, 6.6, 6.9])
    angles = np.array([0, 8, 26, 45, 45, 55, 75, 90, 100, 88, 70])
    keys = lu.from_euler("z", angles[:, None], degrees=True)
    at = np.linspace(t[0], t[-1], 700)

    figure = Figure(figsize=(7.5, 3.4), layout="constrained")
    ax = figure.subplots()
    for method, style in ("smooth", "-"), ("cubic", "--"), ("squad", "-."), ("slerp", ":"):
        turned = lu.to_rotvec(lu.Spline(t, keys, method)(at))[:, 2]
        ax.plot(at, np.degrees(turned), style, label=method)
    ax.plot(t, angles, "o", color="black", markersize=4, label="keys")
    ax.set(xlabel="time (s)", ylabel="angle (°)")
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(frameon=False)
    return figure


def main() -> None:
    methods_compared().savefig(IMAGES / "spline-methods.png", dpi=130)

    curves = plot.splines(TIMES, KEYS, ["slerp", "squad", "smooth"], closed=True)
    plot.overview(curves).savefig(IMAGES / "overview.png", dpi=130)
    plot.animate(curves).save(IMAGES / "bodies.gif")

    log = lu.read(ROOT / "examples" / "data" / "gyro.csv")
    q = lu.integrate(log.t, log.w - log.w[log.t < 2].mean(axis=0), frame="body")
    plot.overview(lu.Spline(log.t, q)).savefig(IMAGES / "tutorial.png", dpi=130)


if __name__ == "__main__":
    main()
