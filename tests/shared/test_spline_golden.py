"""Splines against the peers' stored curves, reported bugs and real recordings."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, RotationSpline

import lusine as lu

SHARED = Path(__file__).resolve().parents[3] / "shared"
both_sets = pytest.mark.parametrize("keys", ["keys6", "keys12"])


def golden(name):
    return np.loadtxt(SHARED / "golden" / f"{name}.csv", delimiter=",", skiprows=1)


def keys_of(name, closed=False):
    table = golden(name)
    if closed and name == "keys12":
        table = np.vstack([table, [9, *table[0, 1:]]])
    return table[:, 0], table[:, 1:]


def distance(a, b):
    """Between quaternions whose signs are free."""
    return np.minimum(*(np.linalg.norm(a + side * b, axis=-1) for side in (1, -1)))


@both_sets
@pytest.mark.parametrize(
    ("name", "method", "options"),
    [
        ("quaternionic_slerp_raw", "slerp", {"path": "as-given"}),
        ("splines_slerp", "slerp", {}),
        ("quaternionic_squad_raw", "squad", {"path": "as-given"}),
        ("quaternionic_squad", "squad", {}),
        ("notebook_squad", "squad-weighted", {}),
        ("splines_squad_closed", "squad-weighted", {"closed": True}),
        ("splines_catmullrom_closed", "catmull-rom", {"closed": True}),
        ("splines_barrygoldman_closed", "barry-goldman", {"closed": True}),
    ],
)
def test_golden_curves(keys, name, method, options):
    t, q = keys_of(keys, "closed" in options)
    wanted = golden(f"{keys}_{name}")
    sign = -1 if name.startswith("splines") and q[0, 3] < 0 else 1
    ours = lu.Spline(t, q, method, **options)(wanted[:, 0])
    assert np.abs(ours - sign * wanted[:, 1:5]).max() < 1e-12


@both_sets
def test_golden_alpha(keys):
    s = lu.Spline(None, keys_of(keys, True)[1], "catmull-rom", True, outside="hold", alpha=0.5)
    wanted = golden(f"{keys}_splines_catmullrom_closed_alpha05")
    assert distance(s(wanted[:, 0]), wanted[:, 1:5]).max() < 1e-12


@both_sets
def test_golden_closed_tcb(keys):
    t, q = keys_of(keys, True)
    s = lu.Spline(t, q, "catmull-rom", True, tcb=golden("tcb")[: len(t) - 1, 1:])
    wanted = golden(f"{keys}_splines_tcb_closed")
    assert distance(s(wanted[:, 0]), wanted[:, 1:5]).max() < 1e-12


@both_sets
@pytest.mark.parametrize("name", ["catmullrom", "tcb"])
def test_golden_open_bezier(keys, name):
    t, q = keys_of(keys)
    tcb = golden("tcb")[1 : len(t) - 1, 1:] if name == "tcb" else None
    wanted = golden(f"{keys}_splines_{name}_natural")
    at, inner = wanted[:, 0], (wanted[:, 0] >= t[1]) & (wanted[:, 0] <= t[-2])
    natural = lu.Spline(t, q, "catmull-rom", tcb=tcb)
    assert distance(natural(at), wanted[:, 1:5])[inner].max() < 1e-12

    # The peer's ends are not natural: they move at 1.5 times their chords' rates.
    rates = 1.5 * lu.Spline(t, q, "slerp").velocity(t[[0, -1]])
    imitated = lu.Spline(t, q, "catmull-rom", tcb=tcb, velocities=rates)
    assert distance(imitated(at), wanted[:, 1:5]).max() < 1e-12


# SciPy's own iteration has not converged on the six keys.
@pytest.mark.parametrize(("keys", "bound"), [("keys6", 2e-4), ("keys12", 1e-12)])
def test_golden_scipy(keys, bound):
    s = lu.Spline(*keys_of(keys), "cubic", ends="chord")
    wanted = golden(f"{keys}_scipy_rotationspline")
    assert distance(s(wanted[:, 0]), wanted[:, 1:5]).max() < bound


@pytest.mark.parametrize("keys", ["keys6", "keys5001"])
@pytest.mark.parametrize("options", [{}, {"closed": True}, {"ends": "chord"}])
def test_cubic_converges_on_the_notebooks_keys(keys, options):
    t, q = keys_of(keys)
    s = lu.Spline(t, q, "cubic", **options)
    jumps = s.acceleration(t[1:-1]) - s.acceleration(np.nextafter(t[1:-1], 0))
    assert np.abs(jumps).max() < 1e-7


CASES = json.loads((SHARED / "cases.json").read_text())
CASES = {case["id"]: case for case in (CASES if isinstance(CASES, list) else CASES["cases"])}


def check_case(got, wanted, case):
    assert 2 * distance(got, np.array(wanted)).max() <= case["tolerance"]["angle_rad"]


@pytest.mark.parametrize(
    "name", [name for name, case in CASES.items() if case["operation"] == "spline"]
)
def test_spline_cases(name):
    case = CASES[name]
    given = case["input"]
    check_case(lu.Spline(given["t"], given["q"])(given["at"]), case["expected"]["q"], case)


@pytest.mark.parametrize(
    ("name", "message"), [("nan-gap", "index 2 is NaN"), ("duplicate-time", "index 2 is repeated")]
)
def test_refused_cases(name, message):
    given = CASES[name]["input"]
    with pytest.raises(ValueError, match=message):
        lu.Spline(given["t"], np.array(given["q"], dtype=float))


def test_epoch_case():
    case = CASES["epoch-nanoseconds"]
    t, at = (np.array(case["input"][name], np.int64).view("M8[ns]") for name in ("t_ns", "at_ns"))
    check_case(lu.Spline(t, case["input"]["q"])(at), case["expected"]["q"], case)


def test_extrapolation_case():
    case = CASES["extrapolate-after"]
    t, q, at, method = (case["input"][name] for name in ("t", "q", "at", "method"))
    check_case(lu.Spline(t, q, method, outside="extend")(at), case["expected"]["q"], case)
    with pytest.raises(ValueError, match="outside the keys"):
        lu.Spline(t, q, method)(at)


def test_pickle_case():
    case = CASES["pickle"]
    t, q = case["input"]["t"], case["input"]["q"]
    check_case(pickle.loads(pickle.dumps(lu.Spline(t, q)))(t), case["expected"]["q"], case)


def test_unflip_case():
    case = CASES["unflip"]
    assert lu.unflip(case["input"]["q"]).tolist() == case["expected"]["components_with_sign"]


def recording(name):
    table = np.loadtxt(SHARED / "recordings" / name)
    return table[:, 0] - table[0, 0], table[:, 4:]


def angles(a, b):
    return (Rotation.from_quat(a).inv() * Rotation.from_quat(b)).magnitude()


@pytest.mark.parametrize("first", range(10))
def test_smooth_predicts_held_out_samples_as_well_as_scipy(first):
    t, q = recording("freiburg1_xyz-groundtruth.txt")
    kept = np.arange(first, len(t), 10)
    held_out = np.setdiff1d(np.arange(kept[0], kept[-1]), kept)
    ours = lu.Spline(t[kept], q[kept])(t[held_out])
    scipys = RotationSpline(t[kept], Rotation.from_quat(q[kept]))(t[held_out]).as_quat()
    errors = [np.sqrt(np.mean(angles(curve, q[held_out]) ** 2)) for curve in (ours, scipys)]
    print(f"RMS error: {np.degrees(errors[0]):.4f} degrees, {errors[0] / errors[1]:.4f} of SciPy's")
    assert errors[0] < 1.05 * errors[1]


def test_smooth_stays_near_slerp_in_a_dropout():
    t, q = recording("fr2_desk_groundtruth.head.txt")
    gap = np.argmax(np.diff(t))
    at = np.linspace(t[gap], t[gap + 1], 2001)
    swing = np.degrees(angles(lu.Spline(t, q)(at), lu.Spline(t, q, "slerp")(at)).max())
    print(f"{swing:.1f} degrees from slerp in {t[gap + 1] - t[gap]:.1f} s")
    assert swing < 25
