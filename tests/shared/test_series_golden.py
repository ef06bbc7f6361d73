"""Torque, rates and integration against the recorded figures of other libraries."""

import json
from pathlib import Path

import numpy as np
import pytest

import lusine as lu

SHARED = Path(__file__).parents[3] / "shared"
CASES = json.loads((SHARED / "cases.json").read_text())


def table(name):
    return np.loadtxt(SHARED / "golden" / f"{name}.csv", delimiter=",", skiprows=1)


def spline(count, method, **options):
    rows = table(f"keys{count}")
    return lu.Spline(rows[:, 0], rows[:, 1:], method, **options)


def cases(operation):
    return [pytest.param(case, id=case["id"]) for case in CASES if case["operation"] == operation]


@pytest.mark.parametrize(
    ("count", "method", "options", "printed"),
    [
        (6, "squad-weighted", {}, 23.000681774443358),
        (6, "catmull-rom", {"closed": True}, 27.8628395141665),
        (6, "squad", {}, 19.67899036911683),
        (5001, "squad-weighted", {}, 38.82708561646502),
        (5001, "catmull-rom", {"closed": True}, 31.329879084939655),
        (5001, "squad", {"path": "as-given"}, 33.4724947330974),
    ],
)
def test_printed_figures(count, method, options, printed):
    samples = 20_000 if count == 6 else 500_000
    assert abs(spline(count, method, **options).torque(samples=samples).mean - printed) <= 1e-9


@pytest.mark.parametrize(
    ("count", "method", "options", "figures"),
    [
        (6, "slerp", {}, "8.938 0.0000000 0.0000000"),
        (6, "squad-weighted", {}, "20.709 65.05 632.9"),
        (6, "squad", {}, "17.465 31.75 313.1"),
        (6, "cubic", {"ends": "chord"}, "15.480 19.71 68.4"),
        (6, "cubic", {}, "15.331 19.51 66.0"),
        (6, "slerp", {"closed": True}, "15.497 0.0000000 0.0000000"),
        (6, "catmull-rom", {"closed": True}, "24.482 56.18 439.9"),
        (6, "squad-weighted", {"closed": True}, "31.298 85.02 632.9"),
        (6, "barry-goldman", {"closed": True}, "100.919 398.00 4308"),
        (6, "cubic", {"closed": True}, "30.259 54.29 341.3"),
        (5001, "slerp", {}, "20.444 0.0000000 0.0000000"),
        (5001, "squad-weighted", {}, "37.834 139.40 63831"),
        (5001, "squad", {"path": "as-given"}, "33.498 100.57 42599"),
        (5001, "catmull-rom", {"closed": True}, "30.616 58.01 4743"),
        (5001, "squad-weighted", {"closed": True}, "37.836 139.40 63831"),
    ],
)
def test_exact_figures_to_their_last_digit(count, method, options, figures):
    found = spline(count, method, **options).torque()
    for ours, theirs in zip(found[:3], figures.split(), strict=True):
        assert abs(ours - float(theirs)) <= 0.55 * 10 ** -len(theirs.partition(".")[2])


@pytest.mark.parametrize(
    ("count", "closed", "bound"),
    [(6, False, 12.0), (6, True, 47.5), (5001, False, 48.1), (5001, True, 48.1)],
)
def test_min_torque(count, closed, bound):
    found = spline(count, "min-torque", closed=closed).torque()
    assert found.rms <= bound
    assert found.jumps == 0


@pytest.mark.parametrize("name", ["freiburg1_xyz-groundtruth.txt", "fr2_desk_groundtruth.head.txt"])
def test_min_torque_on_recordings(name):
    rows = np.loadtxt(SHARED / "recordings" / name)
    rows = rows[np.unique(rows[:, 0], return_index=True)[1]]
    t, q = rows[:, 0], rows[:, 4:]
    curve = lu.Spline(t, q, "min-torque")
    assert lu.distance(curve(t), q).max() < 1e-14
    assert curve.torque().rms <= lu.Spline(t, q).torque().rms


@pytest.mark.parametrize("count", [6, 12])
def test_angular_velocity_of_components(count):
    rows = table(f"keys{count}_to_angular_velocity")
    w = lu.angular_velocity(rows[:, 0], rows[:, 1:5], method="components")
    assert np.abs(w - rows[:, 5:8]).max() < 1e-12


@pytest.mark.parametrize("case", cases("integrate"))
def test_integration_case(case):
    given = case["input"]
    q = lu.integrate(given["t"], given["omega_rad_s"], given["q0"], frame=given["frame"])[-1]
    assert lu.distance(q, case["expected"]["q"]) <= case["tolerance"]["angle_rad"]


@pytest.mark.parametrize("case", cases("angular_velocity"))
@pytest.mark.parametrize("method", ["smooth", "components"])
def test_rate_case(case, method):
    given = case["input"]
    w = lu.angular_velocity(given["t"], given["q"], given["frame"], method=method)
    assert np.abs(w - case["expected"]["omega_rad_s"]).max() <= case["tolerance"]["abs"]
