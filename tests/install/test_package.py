"""The package in empty environments, with the oldest and newest Python and NumPy that it declares.

The interpreters come from conda-forge, by micromamba.
"""

import os
import re
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROJECT = (ROOT / "pyproject.toml").read_text()
PYTHONS = re.findall(r"Python :: (3\.\d+)", PROJECT)
OLDEST_NUMPY = re.search(r'dependencies = \["numpy>=([\d.]+)"', PROJECT)[1]
TRAJECTORY = ROOT / "examples" / "data" / "tumble.txt"
# The same folder as `make` builds in, so that ccache knows the objects if it is in use.
BUILD_FOLDER = "--config-settings=build-dir=build/release"

JOB = """
import sys, numpy as np, lusine as lu
keys, dense = lu.read(sys.argv[1]), lu.read("dense.txt")
spline = lu.Spline(keys.t, keys.q, method="squad")
assert len(dense.t) > len(keys.t) and np.max(lu.distance(spline(dense.t), dense.q)) < 1e-6
turned = lu.rotate(lu.step([0, 0, 0, 1], [0, 0, np.pi], 0.5), [1, 0, 0])
assert np.max(np.abs(turned - [0, 1, 0])) < 1e-14
print(np.__version__)
"""


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("CCACHE_BASEDIR", str(tmp_path))
    return tmp_path


def new_environment(run, version, scratch):
    python = scratch / "python"
    run("micromamba", "create", "-y", "-p", python, "-c", "conda-forge", f"python={version}")
    run(python / "bin" / "python", "-m", "venv", scratch / "venv")
    return scratch / "venv" / "bin"


def do_the_main_job(run, programs):
    """With nothing on the PATH but the environment, so no C compiler. Returns NumPy's version."""
    bare = {"PATH": str(programs), "HOME": os.getcwd()}
    options = ("--rate", 100, "--method", "squad", "-o", "dense.txt")
    run("lusine", "resample", TRAJECTORY, *options, env=bare)
    run("lusine", "plot", "dense.txt", "-o", "dense.png", env=bare)
    assert Path("dense.png").read_bytes().startswith(b"\x89PNG")
    return run("python", "-c", JOB, TRAJECTORY, env=bare)


def test_a_wheel_from_the_sdist_on_the_oldest_python_and_numpy(run, scratch):
    run(sys.executable, "-m", "build", "--sdist", "--no-isolation", "--outdir", scratch, ROOT)
    programs = new_environment(run, PYTHONS[0], scratch)
    run(programs / "pip", "wheel", "--no-deps", BUILD_FOLDER, next(scratch.glob("*.tar.gz")))
    wheel = next(scratch.glob("lusine-*.whl"))
    run(programs / "pip", "install", f"{wheel}[plot]", f"numpy=={OLDEST_NUMPY}.*")
    assert do_the_main_job(run, programs).startswith(OLDEST_NUMPY)


def test_a_git_url_on_the_newest_python_and_numpy(run, scratch):
    programs = new_environment(run, PYTHONS[-1], scratch)
    run(programs / "pip", "install", BUILD_FOLDER, f"lusine[plot] @ git+{ROOT.as_uri()}")
    do_the_main_job(run, programs)
