"""Writes the two simulated recordings in this folder."""

from pathlib import Path

import numpy as np

import lusine as lu

FOLDER = Path(__file__).parent
rng = np.random.default_rng(7)


def write_tumble() -> None:
    """A body that spins and wobbles along a helix, tracked unevenly at about 10 Hz."""
    t = np.round(0.1 * np.arange(61) + rng.uniform(0, 0.04, 61), 4)
    q = lu.from_euler("ZXZ", np.stack([1.1 * t, 0.6 + 0.3 * np.sin(2 * t), 2.3 * t], axis=1))
    q *= np.sign(q[:, 3:])  # Many trackers keep w positive, which flips the sign now and then.
    position = np.stack([np.cos(t), np.sin(t), 0.2 * t], axis=1)
    np.savetxt(
        FOLDER / "tumble.txt",
        np.column_stack([1760000000 + t, position, q]),
        fmt=["%.4f"] * 4 + ["%.6f"] * 4,
        header="timestamp tx ty tz qx qy qz qw",
    )


def write_gyro() -> None:
    """A noisy, biased gyro: still for 2 s, then turns about its z, its y and its x."""
    t = np.arange(451) / 50
    rates = rng.normal([0.8, -0.5, 0.3], 0.05, (len(t), 3))
    for start, axis, degrees in (2, 2, 90), (4, 1, 40), (6, 0, 60):
        rates[:, axis] += degrees * np.sin(np.pi / 2 * np.clip(t - start, 0, 2)) ** 2
    np.savetxt(
        FOLDER / "gyro.csv",
        np.column_stack([t, rates]),
        fmt=["%.2f"] + ["%.3f"] * 3,
        delimiter=",",
        header="Time (s)," + ",".join(f"Gyroscope {axis} (deg/s)" for axis in "XYZ"),
        comments="",
    )


write_tumble()
write_gyro()
