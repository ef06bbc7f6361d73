"""What the tests of files and of the command share."""

import io
import os
import subprocess

import numpy as np
from scipy.spatial.transform import Rotation


def run(*words, status=0, stdin=None, **environment):
    """Runs the `lusine` on the PATH, which must end with this status."""
    done = subprocess.run(
        ["lusine", *map(str, words)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, **environment},
    )
    assert done.returncode == status, done.stderr
    return done


def save(folder, text, name="log.csv"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


class Csv:
    """Output in the csv layout, parsed without Lusine."""

    def __init__(self, text):
        header, *rows = text.splitlines()
        self.names = header.split(",")
        self.stamps = [row.split(",")[0] for row in rows]
        self.numbers = np.genfromtxt(io.StringIO(text), delimiter=",", skip_header=1, ndmin=2)

    def __getitem__(self, names):
        return self.numbers[:, [self.names.index(name) for name in names.split(",")]]

    @property
    def t(self):
        return self["t"][:, 0]

    @property
    def q(self):
        return self["qx,qy,qz,qw"]


def table(*words, **options):
    return Csv(run(*words, "--to", "csv", **options).stdout)


def apart(a, b):
    """The largest angle between two lists of rotations. NaN raises."""
    return np.max((Rotation.from_quat(a).inv() * Rotation.from_quat(b)).magnitude())


def text_of(header, *columns, separator=","):
    rows = (separator.join(map(repr, row)) for row in np.column_stack(columns).tolist())
    return "\n".join([header, *rows] if header else rows) + "\n"
