"""The verbs, file to file, and the reader. Every side of a verb is a whole process."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import lusine as lu
from harness import Array, Call, Case, Row, Target, command, native, rotation_difference

PEER = Path(__file__).with_name("_files_peer.py")
PROGRAM = Path(__file__).resolve().parents[2] / "examples" / "tumbling.trait"


def write_poses(case: Case) -> tuple[str]:
    """A hand-held camera at about 100 Hz, in the TUM layout with six decimals."""
    import polars as pl

    path = f"poses-{case.size}.txt"
    if not Path(path).exists():
        t = np.arange(case.size) / 100 + np.random.default_rng(0).uniform(0, 0.002, case.size)
        waves = np.sin(np.outer(t, [0.1, 0.2, 0.05, 0.3, 0.21, 0.7]))
        rows = np.column_stack([t - t[0], waves[:, :3], lu.from_rotvec(1.5 * waves[:, 3:])])
        pl.DataFrame(rows).write_csv(path, separator=" ", include_header=False, float_precision=6)
    return (path,)


def write_gyro(case: Case) -> tuple[str]:
    import polars as pl

    path = f"gyro-{case.size}.csv"
    if not Path(path).exists():
        t = np.arange(case.size) / 200
        rows = np.column_stack([t, np.sin(np.outer(t, [1.1, 0.7, 0.3]))])
        pl.DataFrame(rows, schema=["t", "wx", "wy", "wz"]).write_csv(path, float_precision=6)
    return (path,)


def write_noise(case: Case) -> tuple[str]:
    """A gyro at rest with an uneven clock, with every digit of each number."""
    import polars as pl

    path = f"noise-{case.size}.csv"
    if not Path(path).exists():
        t = np.cumsum(np.random.default_rng(0).uniform(0.004, 0.006, case.size))
        rows = np.column_stack([t, case.normal(3) / 10])
        pl.DataFrame(rows, schema=["t", "wx", "wy", "wz"]).write_csv(path)
    return (path,)


def last_columns(count: int, separator: str, has_header: bool) -> Callable[[Any], Array]:
    def read(_: Any) -> Array:
        import polars as pl

        frame = pl.read_csv("out", separator=separator, has_header=has_header, infer_schema=False)
        return frame[:, -count:].cast(pl.Float64).to_numpy()

    return read


def verb_row(
    name: str, words: str, answer: Callable[[Any], Array], peer_job: str, **options: Any
) -> Row:
    verb, *flags = words.split()

    def peer(tables: str) -> Callable[[str], Call | None]:
        def side(path: str) -> Call | None:
            __import__(tables)
            if tables == "pandas" and Path(path).stat().st_size > 10_000_000:
                return None  # Several times slower than Polars, and minutes of the run.
            return command(sys.executable, PEER, tables, peer_job, path).then(answer)

        return side

    return Row(
        name,
        ours=lambda path: command("lusine", verb, path, *flags, "-o", "out").then(answer),
        peers={"Polars with SciPy": peer("polars"), "pandas with SciPy": peer("pandas")},
        interface="command",
        target=Target(times=2),
        **{"inputs": write_poses, "sizes": (4_000,), "threaded_sizes": ()} | options,
    )


def polars_read(path: str) -> Call:
    import polars as pl
    from scipy.spatial.transform import Rotation

    def read() -> Array:
        rows = pl.read_csv(path, separator=" ", has_header=False).to_numpy()
        return Rotation.from_quat(rows[:, 4:]).as_quat()

    return Call(read)


def polars_read_rates(path: str) -> Call:
    import polars as pl

    return Call(lambda: pl.read_csv(path).to_numpy()[:, 1:])


def numpy_read(path: str) -> Call:
    return Call(np.loadtxt, path).then(lambda rows: lu.normalize(rows[:, 4:]))


def read_in_c(path: str) -> Call:
    out = np.empty_like(lu.read(path).q)
    return native("files.c", "read_orientations", np.array(f"{path}\0".encode()), out).into(out)


def lone_row(verb: str, *flags: str, inputs: Any = lambda case: (PROGRAM,), size: int = 1) -> Row:
    """A verb that has no peer."""
    return Row(
        f"lusine {verb}",
        inputs,
        lambda path: command("lusine", verb, path, *flags),
        interface="command",
        sizes=(size,),
        threaded_sizes=(),
    )


def figures(_: Any) -> Array:
    return np.array([row["mean"] for row in json.loads(Path("out").read_text())])


TUM_QUATERNIONS = last_columns(4, " ", has_header=False)
LARGE = {"sizes": (1_000_000,)}
BOTH_PEERS = ("Polars with SciPy", "pandas with SciPy")

ROWS = [
    verb_row(
        "lusine resample",
        "resample --rate 100",
        TUM_QUATERNIONS,
        "slerp",
        sizes=(4_000, 1_000_000),
        threaded_sizes=None,
        # SciPy's quickest curve, against our default.
        unlike=BOTH_PEERS,
    ),
    verb_row(
        "lusine resample --method slerp",
        "resample --rate 100 --method slerp",
        TUM_QUATERNIONS,
        "slerp",
        compare=rotation_difference,
    ),
    verb_row(
        "lusine convert", "convert --to kitti", last_columns(12, " ", False), "kitti", **LARGE
    ),
    verb_row("lusine rates", "rates", last_columns(3, ",", True), "rates", tolerance=1e-3, **LARGE),
    verb_row(
        "lusine integrate",
        "integrate --hold after",
        last_columns(4, ",", True),
        "integrate",
        inputs=write_gyro,
        sizes=(100_000,),
        compare=rotation_difference,
    ),
    Row(
        "lusine compare",
        write_poses,
        lambda path: command("lusine", "compare", path, "--json", "-o", "out").then(figures),
        interface="command",
        sizes=(4_000,),
        threaded_sizes=(),
        target=Target(seconds=2),
    ),
    lone_row("plot", "-o", "out.png", inputs=write_poses, size=4_000),
    lone_row("check"),
    lone_row("emit", "-o", "out.c"),
    Row(
        "read",
        write_poses,
        read_in_c,
        peers={"Polars with SciPy": polars_read, "NumPy": numpy_read},
        interface="C",
        sizes=(4_000,),
        threaded_sizes=(),
        compare=rotation_difference,
    ),
    Row(
        "read",
        write_poses,
        lambda path: Call(lu.read, path).then(lambda recording: recording.q),
        peers={"Polars with SciPy": polars_read, "NumPy": numpy_read},
        sizes=(100, 4_000, 1_000_000),
        compare=rotation_difference,
        target=Target(times=2),
    ),
    Row(
        "read 17 digits",
        write_noise,
        lambda path: Call(lu.read, path).then(lambda recording: recording.w),
        peers={"Polars": polars_read_rates},
        sizes=(4_000, 1_000_000),
        target=Target(times=2),
    ),
]
