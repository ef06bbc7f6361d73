"""Draw the manual's pictures of splines into docs/images."""

from pathlib import Path

import lusine as lu
from lusine import plot

ROOT = Path(__file__).resolve().parent.parent
IMAGES = ROOT / "docs" / "images"

# A loop through five keys at uneven times: yaw, pitch and roll in degrees.
TIMES = [0, 0.6, 1.5, 2.0, 3.1, 4]
ANGLES = [[-12, -5, 0], [15, -52, 20], [70, -40, 5], [45, -8, -25], [38, 35, 10]]
KEYS = lu.from_euler("ZYX", [*ANGLES, ANGLES[0]], degrees=True)


def main() -> None:
    curves = plot.splines(TIMES, KEYS, ["slerp", "squad", "smooth"], closed=True)
    plot.overview(curves).savefig(IMAGES / "overview.png", dpi=130)
    plot.animate(curves).save(IMAGES / "bodies.gif")

    log = lu.read(ROOT / "examples" / "data" / "gyro.csv")
    q = lu.integrate(log.t, log.w - log.w[log.t < 2].mean(axis=0), frame="body")
    plot.overview(lu.Spline(log.t, q)).savefig(IMAGES / "tutorial.png", dpi=130)


if __name__ == "__main__":
    main()
