"""Reading trajectories and gyro logs."""

from __future__ import annotations

import os
import warnings
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _lusine

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import NDArray

# From here on, float64 seconds no longer tell nanoseconds apart.
_COARSE_SECONDS = 2.0**23

# As lu_need numbers them.
_NEEDS = {None: 0, "orientations": 2, "rates": 3}

# The reader's messages name its options as the command does.
_OPTIONS = "columns prefix order euler angle-unit rate-unit time-column time-unit sample-rate times"


class Recording:
    """What a file holds. Whatever it lacks is None.

    Attributes:
        t: The times, as float64 seconds. Dates, Unix nanoseconds and stamps too close for floats
            to tell apart are datetime64[ns] instead. `Spline` and `integrate` take both.
        stamps: The same times, always as datetime64[ns].
        elapsed: Seconds from the first row, subtracted before they were rounded.
        q: Unit quaternions (x, y, z, w).
        position: Positions in metres.
        w: Angular velocities in rad/s.
        frame: Theirs: "body" or "world".
        others: The remaining columns by name, with repeats as "v", "v.1". Text is NaN.
        summary: The layout, order, units and frame that were recognised.
        notes: Each kind of dirt that was met, with its count.
    """

    def __init__(self, fields: dict[str, Any]) -> None:
        timed = fields["stamps"] is not None
        self.stamps: Any = fields["stamps"][:, 0].view("datetime64[ns]") if timed else None
        self.t: Any = self.stamps if timed and _needs_dates(fields) else fields["seconds"]
        self.elapsed: Any = fields["elapsed"]
        self.q: Any = fields["q"]
        self.position: Any = fields["position"]
        self.w: Any = fields["w"]
        self.frame: Any = None if self.w is None else fields["frame"]
        self.others: dict[str, NDArray[np.float64]] = {}
        copies: dict[str, int] = {}
        for index, written in enumerate(fields["other_names"]):
            name = written
            while name in self.others:
                copies[written] = copies.get(written, 0) + 1
                name = f"{written}.{copies[written]}"
            self.others[name] = fields["others"][:, index]
        self.summary: str = fields["summary"]
        self.notes: list[str] = fields["notes"]

    def __repr__(self) -> str:
        return f"<Recording: {self.summary}>"


def _needs_dates(fields: dict[str, Any]) -> bool:
    if fields["is_dated"]:
        return True
    seconds = fields["seconds"]
    if np.abs(seconds[[0, -1]]).max() < _COARSE_SECONDS:
        return False
    return bool(fields["exponent"] == -9 or (seconds[1:] == seconds[:-1]).any())


def _with_keywords(message: str) -> str:
    for option in _OPTIONS.split():
        keyword = option.replace("-", "_")
        message = message.replace(f"--{option} is", f"{keyword} is")
        message = message.replace(f"--{option}", f"{keyword}=").replace(
            f"{keyword}= ", f"{keyword}="
        )
    return message.replace("--sort", "sort=True")


def read(
    path: str | os.PathLike[str],
    *,
    need: Literal["orientations", "rates"] | None = None,
    order: Literal["xyzw", "wxyz"] | None = None,
    time_unit: str | None = None,
    time_column: str | None = None,
    sample_rate: float | str | None = None,
    times: str | os.PathLike[str] | None = None,
    sort: bool = False,
    rate_unit: str | None = None,
    euler: str | None = None,
    angle_unit: str | None = None,
    prefix: str | None = None,
    columns: str | Sequence[str] | None = None,
    keep_signs: bool = False,
) -> Recording:
    """Read a trajectory or a gyro log as its tool wrote it.

    Columns are found by name. Where the file leaves something open that would change the answer, a
    ValueError names the option that settles it. Rows that are lost or repeat a time are dropped,
    with a warning.

    Args:
        path: The file.
        need: Keeps every row that has this, in a file whose orientations and rates have holes.
        order: Of a quaternion whose columns do not name its parts.
        time_unit: "s", "ms", "us" or "ns".
        time_column: The name of the clock to use.
        sample_rate: Times the rows by their count, in hertz.
        times: A file with a time for each row, as KITTI has.
        sort: Puts the rows in order of time, instead of refusing a clock that goes back.
        rate_unit: "deg/s", "rad/s" or "rpm".
        euler: Reads Euler angles of this sequence, as `from_euler` takes it.
        angle_unit: Theirs: "deg" or "rad".
        prefix: Picks among several bodies or sensors by a part of their columns' names.
        columns: A name for every column, in place of the header.
        keep_signs: Leaves each quaternion's sign, for `Spline(..., path="as-given")`.

    Example:
        poses = lu.read("poses.txt")
        spline = lu.Spline(poses.t, poses.q)
    """
    if need not in _NEEDS:
        raise ValueError(f"need is {need!r}, but must be 'orientations', 'rates' or None")
    for name in path, times:
        # Raises FileNotFoundError and its kin, which the reader's status cannot tell apart.
        if name is not None and name != "-":
            os.stat(name)
    try:
        fields = _lusine.read(
            os.fsencode(path),
            _NEEDS[need],
            columns if columns is None or isinstance(columns, str) else ",".join(columns),
            prefix,
            order,
            euler,
            angle_unit,
            rate_unit,
            time_column,
            time_unit,
            None if sample_rate is None else str(sample_rate),
            b"" if times is None else os.fsencode(times),
            sort,
            keep_signs,
        )
    except ValueError as error:
        raise ValueError(_with_keywords(str(error))) from None

    if fields["dropped"]:
        dropped = "; ".join(note for note in fields["notes"] if note.startswith("dropped"))
        warnings.warn(f"{os.fspath(path)}: {dropped}", stacklevel=2)
    return Recording(fields)
