"""The reported faults of other libraries that the elementwise functions cover."""

import json
from pathlib import Path

import numpy as np
import pytest

import lusine as lu
from lusine.kernels.kinematics import _quaternion as Q

CASES = json.loads((Path(__file__).parents[3] / "shared" / "cases.json").read_text("utf-8"))


def read_only(values):
    array = np.array(values, float)
    array.flags.writeable = False
    return array


def rotate_vector(given):
    q = lu.from_wxyz(given["q_wxyz"]) if "q_wxyz" in given else given["q"]
    return lu.rotate(read_only(q), read_only(given["v"]))


def rebuild_from_euler(given):
    assert given["sequence"] == "intrinsic ZYX"
    return lu.from_euler("ZYX", lu.to_euler("ZYX", given["q"]))


OPERATIONS = {
    "slerp": lambda given: lu.slerp(given["q0"], given["q1"], given["u"]),
    "from_matrix": lambda given: lu.from_matrix(given["matrix_rows"]),
    "to_rotvec": lambda given: lu.to_rotvec(given["q"]),
    "to_euler": rebuild_from_euler,
    "rotate_vector": rotate_vector,
    "step": lambda given: lu.step(given["q0"], given["omega_rad_s"], given["dt"], given["frame"]),
}
COVERED = {case["id"]: case for case in CASES if case["operation"] in OPERATIONS}


@pytest.mark.parametrize("name", COVERED)
def test_case(name):
    case = COVERED[name]
    got = OPERATIONS[case["operation"]](case["input"])
    kind, want = next(iter(case["expected"].items()))
    if case["tolerance"] is None:
        assert np.isnan(got).all()
    elif "angle_rad" in case["tolerance"]:
        assert Q.apart(got, want) <= case["tolerance"]["angle_rad"]
    else:
        signs = [1, -1] if kind.endswith("up_to_sign") else [1]
        assert any(np.abs(sign * got - want).max() <= case["tolerance"]["abs"] for sign in signs)


def test_the_angles_at_gimbal_lock():
    case = COVERED["euler-gimbal-lock"]
    got = lu.to_euler("ZYX", case["input"]["q"], degrees=True)
    assert np.abs(got - case["expected"]["one_valid_answer_deg"]).max() <= 1e-12
