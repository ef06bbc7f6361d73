"""The real recordings, and the file cases, through the command."""

import json
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
import quaternionic
from file_tools import Csv, apart, run, save, table, text_of

import lusine as lu

SHARED = Path(__file__).resolve().parents[3] / "shared"
RECORDINGS = SHARED / "recordings"
CASES = {case["id"]: case for case in json.loads((SHARED / "cases.json").read_text())}
DEGREE = np.pi / 180

# The lines above the rows, the separator, seconds per tick, and the columns of q, position and w.
FILES = {
    "freiburg1_xyz-groundtruth.txt": (3, None, 1, [4, 5, 6, 7], [1, 2, 3], None),
    "fr2_desk_groundtruth.head.txt": (3, None, 1, [4, 5, 6, 7], [1, 2, 3], None),
    "kimera_sim_gt0.csv": (1, ",", "1e-9", [5, 6, 7, 4], [1, 2, 3], None),
    "kimera_sim_imu0.head.csv": (1, ",", "1e-9", None, None, ([1, 2, 3], 1)),
    "xio_fusion_sensor_data.head.csv": (1, ",", 1, None, None, ([1, 2, 3], DEGREE)),
    "ximu3_Inertial.csv": (1, ",", "1e-6", None, None, ([1, 2, 3], DEGREE)),
    "ximu3_Quaternion.csv": (1, ",", "1e-6", [2, 3, 4, 1], None, None),
    "phyphox_a_Gyroscope.head.csv": (1, ",", 1, None, None, ([1, 2, 3], 1)),
    "sensorlogger_a_Gyroscope.csv": (1, ",", "1e-9", None, None, ([4, 3, 2], 1)),
    "xsens_2.5.1_gyr_quat.txt": (5, None, "0.02", [11, 12, 13, 10], None, ([4, 5, 6], 1)),
    "px4_vehicle_attitude.csv": (1, ",", "1e-6", [2, 3, 4, 1], None, None),
}


@pytest.mark.parametrize("name", FILES)
def test_each_is_read_with_no_options(name):
    skipped, separator, tick, q, position, w = FILES[name]
    lines = (RECORDINGS / name).read_text().splitlines()[skipped:]
    cells = [line.rstrip(",").split(separator) for line in lines]
    numbers = np.array(cells, dtype=float)
    first = Decimal(cells[0][0]) if "xsens" in name else 0
    stamps = [(Decimal(row[0]) - first) * Decimal(tick) for row in cells]
    assert [Decimal(stamp) for stamp in table("convert", RECORDINGS / name).stamps] == stamps

    recording = lu.read(RECORDINGS / name)
    assert list(recording.elapsed) == [float(stamp - stamps[0]) for stamp in stamps]
    assert apart(recording.q, numbers[:, q]) < 1e-15 if q else recording.q is None
    assert (
        (recording.position == numbers[:, position]).all() if position else not recording.position
    )
    assert (recording.w == numbers[:, w[0]] * w[1]).all() if w else recording.w is None
    run("resample", RECORDINGS / name, "--rate", 30)


def test_xsens_without_times_asks_for_a_rate():
    paths = [RECORDINGS / f"xsens_MT2022_{kind}.txt" for kind in ("all_tab_nan", "mat_semicolon")]
    for path in paths:
        assert "--sample-rate" in run("resample", path, "--rate", 10, status=1).stderr
    quaternions, matrices = (table("convert", path, "--sample-rate", 100) for path in paths)
    assert quaternions.stamps == matrices.stamps == ["0.0", "0.01", "0.02", "0.03", "0.04"]
    assert apart(quaternions.q, matrices.q) < 1e-5


def test_freiburg_squad_agrees_with_quaternionic():
    path = RECORDINGS / "freiburg1_xyz-groundtruth.txt"
    out = np.loadtxt(run("resample", path, "--rate", 250, "--method", "squad").stdout.splitlines())
    keys = np.loadtxt(path)
    rotors = quaternionic.unflip_rotors(quaternionic.array(keys[:, [7, 4, 5, 6]]).normalized)
    theirs = quaternionic.squad(rotors, keys[:, 0], out[:, 0]).ndarray
    assert len(out) == 7523
    assert apart(out[:, 4:], np.roll(theirs, -1, axis=1)) < 1e-5


@pytest.mark.parametrize(
    ("gyro", "device", "degrees"),
    [
        ("ximu3_Inertial.csv", "ximu3_Quaternion.csv", 10),
        ("xsens_2.5.1_gyr_quat.txt", "xsens_2.5.1_gyr_quat.txt", 10),
        ("kimera_sim_imu0.head.csv", "kimera_sim_gt0.csv", 2),
    ],
)
def test_gyros_follow_their_devices(gyro, device, degrees):
    truth = table("resample", RECORDINGS / device, "--at", RECORDINGS / gyro, "--outside", "hold")
    initial = ",".join(map(str, truth.q[0]))
    assert apart(truth.q, truth.q[:1]) > 45 * DEGREE
    assert (
        apart(table("integrate", RECORDINGS / gyro, "--initial", initial).q, truth.q)
        < degrees * DEGREE
    )


@pytest.mark.parametrize(
    "name", ["px4_vehicle_attitude.csv", "ximu3_Quaternion.csv", "xsens_2.5.1_gyr_quat.txt"]
)
def test_rates_piped_into_integrate(name):
    out = table("integrate", "-", stdin=run("rates", RECORDINGS / name).stdout)
    assert apart(out.q, lu.read(RECORDINGS / name).q) < DEGREE


@pytest.mark.parametrize("name", [name for name, columns in FILES.items() if columns[3]])
def test_mean_rates_return_any_trajectory_dropouts_and_all(name):
    rates = run("rates", RECORDINGS / name, "--method", "slerp").stdout
    out = table("integrate", "-", "--hold", "after", stdin=rates)
    assert apart(out.q, lu.read(RECORDINGS / name).q) < 1e-12


def test_rate_in_degrees():
    case = CASES["rate-in-degrees"]
    out = Csv(run("integrate", "-", stdin=case["input"]["text"]).stdout)
    assert apart(out.q[-1], case["expected"]["q"]) < case["tolerance"]["angle_rad"]


def test_short_row(tmp_path):
    path = save(tmp_path, CASES["short-row-in-tum-file"]["input"]["text"])
    done = run("resample", path, "--at", "-", stdin="1.5\n", status=1)
    assert "line 2: 7 fields found, 8 expected" in done.stderr


def test_epoch_nanoseconds(tmp_path):
    case = CASES["epoch-nanoseconds"]
    given, expected = case["input"], case["expected"]
    rows = (",".join([t, *map(str, q)]) for t, q in zip(given["t_ns"], given["q"], strict=True))
    path = save(tmp_path, "\n".join(["timestamp,qx,qy,qz,qw", *rows]))
    out = Csv(run("resample", path, "--at", "-", stdin=given["at_ns"][0]).stdout)
    assert out.stamps == expected["t_ns_written"]
    assert apart(out.q, expected["q"]) < case["tolerance"]["angle_rad"]


@pytest.mark.parametrize(
    ("name", "answer", "flags"),
    [
        ("nan-gap", "q_if_asked_to_bridge_gaps", []),
        ("extrapolate-after", "q", ["--outside=extend"]),
    ],
)
def test_series_cases_as_files(name, answer, flags, tmp_path):
    case = CASES[name]
    given = case["input"]
    path = save(tmp_path, text_of("t,qx,qy,qz,qw", given["t"], np.array(given["q"], dtype=float)))
    out = table("resample", path, "--method=slerp", "--at", "-", *flags, stdin=str(given["at"][0]))
    assert apart(out.q, case["expected"][answer]) < case["tolerance"]["angle_rad"]
