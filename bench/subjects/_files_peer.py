"""What a SciPy user would write for each verb: `python _files_peer.py polars|pandas JOB FILE`."""

import sys

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation, Slerp

Array = NDArray[np.float64]


def slerp(rows: Array) -> Array:
    t = rows[:, 0]
    at = t[0] + np.arange(int((t[-1] - t[0]) * 100) + 1) / 100
    positions = [np.interp(at, t, column) for column in rows[:, 1:4].T]
    return np.column_stack(
        [at, *positions, Slerp(t, Rotation.from_quat(rows[:, 4:]))(at).as_quat()]
    )


def kitti(rows: Array) -> Array:
    matrices = Rotation.from_quat(rows[:, 4:]).as_matrix()
    return np.concatenate([matrices, rows[:, 1:4, None]], axis=2).reshape(-1, 12)


def rates(rows: Array) -> Array:
    """From the turns between rows, which is far quicker than RotationSpline."""
    keys = Rotation.from_quat(rows[:, 4:])
    turned = np.vstack([np.zeros(3), np.cumsum((keys[1:] * keys[:-1].inv()).as_rotvec(), axis=0)])
    velocities = np.gradient(turned, rows[:, 0], axis=0, edge_order=2)
    return np.column_stack([rows[:, :4], keys.as_quat(), velocities])


def integrate(rows: Array) -> Array:
    """A scan by doubling, so that no Python loop runs over the rows."""
    steps = np.vstack([np.zeros(3), rows[:-1, 1:] * np.diff(rows[:, 0])[:, None]])
    turns = Rotation.from_rotvec(steps)
    reach = 1
    while reach < len(rows):
        turns[reach:] = turns[:-reach] * turns[reach:]
        reach *= 2
    return np.column_stack([rows[:, 0], turns.as_quat()])


def main(tables: str, job: str, path: str) -> None:
    work = {"slerp": slerp, "kitti": kitti, "rates": rates, "integrate": integrate}[job]
    reads_csv, writes_csv = path.endswith(".csv"), job in ("rates", "integrate")
    between, after = "," if reads_csv else " ", "," if writes_csv else " "
    if tables == "polars":
        import polars as pl

        rows = pl.read_csv(path, separator=between, has_header=reads_csv).to_numpy()
        pl.DataFrame(work(rows)).write_csv("out", separator=after, include_header=writes_csv)
    else:
        import pandas as pd

        rows = pd.read_csv(path, sep=between, header=0 if reads_csv else None).to_numpy(copy=True)
        pd.DataFrame(work(rows)).to_csv("out", sep=after, header=writes_csv, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
