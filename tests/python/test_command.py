"""The verbs that work on tables, and how the command treats its output."""

import json
import os
import pty
import resource
import shutil
import signal
import subprocess
from fractions import Fraction

import numpy as np
import pytest
from file_tools import Csv, apart, run, save, table, text_of
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation, Slerp

import lusine as lu

VERBS = ["resample", "integrate", "rates", "compare", "convert"]
METHODS = ["smooth", "slerp", "squad", "squad-weighted", "catmull-rom", "barry-goldman", "cubic"]


def motion(t):
    turns = np.stack([np.sin(1.3 * t), 0.7 * np.cos(0.9 * t), 2 * np.sin(0.4 * t)], axis=1)
    return np.stack([np.sin(t), np.cos(t), 0.1 * t], axis=1), Rotation.from_rotvec(turns).as_quat()


def uneven(count, step):
    jitter = np.random.default_rng(count).uniform(0, 0.4, count)
    return np.round(step * (np.arange(count) + jitter - jitter[0]), 6)


T = uneven(30, 0.2)
P, Q = motion(T)


@pytest.fixture
def poses(tmp_path):
    return save(tmp_path, text_of("", T, P, Q, separator=" "), "poses.txt")


def test_slerp_agrees_with_scipy(poses):
    out = np.loadtxt(run("resample", poses, "--rate", 50, "--method", "slerp").stdout.splitlines())
    assert_array_equal(out[:, 0], np.arange(int(T[-1] * 50) + 1) / 50)
    assert apart(out[:, 4:], Slerp(T, Rotation.from_quat(Q))(out[:, 0]).as_quat()) < 1e-14
    assert_allclose(out[:, 1], np.interp(out[:, 0], T, P[:, 0]), atol=1e-14, equal_nan=False)


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ([], {}),
        *((["--method", method], {"method": method}) for method in [*METHODS, "min-torque"]),
        (["--ends", "chord"], {"ends": "chord"}),
        (
            ["--method=catmull-rom", "--tcb=0.5,-0.2,0"],
            {"method": "catmull-rom", "tcb": [0.5, -0.2, 0]},
        ),
        (["--velocities", "1,0,0,0,2,0"], {"velocities": [[1, 0, 0], [0, 2, 0]]}),
    ],
)
def test_curves_are_the_librarys(poses, flags, options):
    out = table("resample", poses, "--rate", 20, "--rates", *flags)
    spline = lu.Spline(T, Q, **options)
    assert out.names[:8] == ["t", "x", "y", "z", "qx", "qy", "qz", "qw"]
    assert apart(out.q, spline(out.t)) < 1e-12
    assert np.abs(out["world_wx,world_wy,world_wz"] - spline.velocity(out.t)).max() < 1e-10


def test_the_other_spline_options(tmp_path):
    keys = np.array([[0, 0, 0, 1], [0.6, 0, 0, -0.8], [0, 0.8, 0, 0.6], [0, 0, 0, 1]])
    path = save(tmp_path, text_of("t,qx,qy,qz,qw", np.arange(4.0), keys))
    out = table("resample", path, "--rate", 8, "--closed", "--path", "as-given")
    assert apart(out.q, lu.Spline(np.arange(4), keys, closed=True, path="as-given")(out.t)) < 1e-13

    out = table("resample", path, "--rate", 8, "--constant-speed", "--rates", "--frame", "body")
    assert np.ptp(np.linalg.norm(out["body_wx,body_wy,body_wz"], axis=1)) < 1e-6

    out = table(
        "resample", save(tmp_path, text_of("qx,qy,qz,qw", keys)), "--rate", 8, "--alpha", 0.5
    )
    assert apart(out.q, lu.Spline(None, keys, alpha=0.5)(out.t)) < 1e-8

    path = save(tmp_path, text_of("t,qx,qy,qz,qw,wx,wy,wz", np.arange(4.0), keys, keys[:, 1:]))
    out = table("resample", path, "--rate", 1, "--velocities", "file", "--rates", "--frame", "body")
    assert np.abs(out["body_wx,body_wy,body_wz"] - keys[:, 1:]).max() < 1e-13


@pytest.fixture(scope="module")
def long_file(tmp_path_factory):
    t = uneven(40_000, 0.05)
    return t, save(tmp_path_factory.mktemp("long"), text_of("", t, *motion(t), separator=" "))


@pytest.mark.parametrize("method", ["smooth", "squad"])
def test_a_long_file_is_one_curve_on_any_threads(long_file, method):
    t, path = long_file
    words = "resample", path, "--rate", 25, "--method", method
    text = run(*words, LUSINE_THREADS="1").stdout
    assert run(*words, LUSINE_THREADS="3").stdout == text
    out = np.loadtxt(text.splitlines())
    assert np.abs(out[:, 4:] - lu.Spline(t, motion(t)[1], method)(out[:, 0])).max() < 1e-14
    assert np.abs(out[:, 1:4] - lu.VectorSpline(t, motion(t)[0])(out[:, 0])).max() < 1e-12


@pytest.mark.parametrize("method", ["smooth", "slerp", "barry-goldman", "cubic"])
def test_a_long_files_rates_are_those_of_one_curve(long_file, method):
    t, path = long_file
    out = table("rates", path, "--method", method)
    want = lu.angular_velocity(t, motion(t)[1], method=method)
    assert np.abs(out["world_wx,world_wy,world_wz"] - want).max() < 1e-11


@pytest.mark.parametrize("rate", ["0.003", "1001/30000"])
def test_times_do_not_drift(tmp_path, rate):
    start = 1760000000123456789
    rows = f"t_ns,qx,qy,qz,qw\n{start},0,0,0,1\n{start + 10**14},0,0,1,0\n"
    lines = run("resample", save(tmp_path, rows), "--rate", rate).stdout.splitlines()[1:]
    exact = [
        start + round(k * 10**9 / Fraction(rate)) for k in range(int(10**5 * Fraction(rate)) + 1)
    ]
    assert [int(line.split(",")[0]) for line in lines] == exact


def test_at_keeps_the_order_and_the_digits_of_its_times(poses, tmp_path):
    at = save(tmp_path, "3.000000000000123\n-1\n0.25\n0.25\n99\n", "at.txt")
    done = run("resample", poses, "--at", at, "--to", "csv")
    assert Csv(done.stdout).stamps == ["3.000000000000123", "0.25", "0.25"]
    assert "skipped 2 times" in done.stderr
    for outside in "hold", "extend":
        out = table("resample", poses, "--at", at, "--outside", outside)
        assert apart(out.q, lu.Spline(T, Q, outside=outside)(out.t)) < 1e-11
    assert (
        "-1.0 is outside" in run("resample", poses, "--at", at, "--outside=error", status=1).stderr
    )


@pytest.mark.parametrize(
    ("text", "message"), [("0 0.25\n1 0.5\n2 0.75\n", "add a header"), ("0.5,1,2\n", "of its own")]
)
def test_at_does_not_guess_which_numbers_are_times(poses, text, message):
    assert message in run("resample", poses, "--at", "-", stdin=text, status=1).stderr


def test_counts_stay_whole_numbers():
    text = "t,qx,qy,qz,qw,seq\n0.5,0,0,0,1,100000\n"
    assert run("convert", "-", stdin=text).stdout == text


def test_at_takes_any_file_with_times(poses, tmp_path):
    frames = save(tmp_path, "#timestamp [ns],filename\n500000000,a.png\n1500000000,b.png\n")
    assert list(table("resample", poses, "--at", frames).t) == [0.5, 1.5]
    assert apart(table("resample", poses, "--at", "-", stdin=poses.read_text()).q, Q) < 1e-15
    ticks = save(tmp_path, "time,name\n500,a\n1500,b\n")
    assert "--at-unit" in run("resample", poses, "--at", ticks, status=1).stderr
    assert list(table("resample", poses, "--at", ticks, "--at-unit", "ms").t) == [0.5, 1.5]
    for text, cause in ("70.5\n80.5\n", "outside"), ("0,5\n1,25\n", "comma"):
        assert cause in run("resample", poses, "--at", save(tmp_path, text), status=1).stderr


def test_dropouts_are_bridged_tamely_or_left_empty(tmp_path):
    t = np.concatenate([np.arange(20), np.arange(1000, 1020)]) / 100
    noise = np.random.default_rng(2).normal(0, 0.01, (40, 3))
    path = save(tmp_path, text_of("t,x,y,z,qx,qy,qz,qw", t, noise, motion(t)[1]))
    assert np.abs(table("resample", path, "--rate", 100)["x,y,z"]).max() < 0.1
    done = run("resample", path, "--rate", 100, "--max-gap", 0.5)
    assert_array_equal(Csv(done.stdout).t, t)
    assert "9.81 s before line 22" in done.stderr
    assert "left out 980 times" in done.stderr


def test_a_lost_position_is_bridged(tmp_path):
    path = save(tmp_path, "t,x,y,z,qx,qy,qz,qw\n0,1,2,3,0,0,0,1\n1,,,,0,0,0,1\n2,3,2,1,0,0,0,1\n")
    assert list(table("resample", path, "--rate", 2)["x"][:, 0]) == [1, 1.5, 2, 2.5, 3]
    assert np.isnan(table("resample", path, "--rate", 2, "--max-gap", 1.5)["x"][1:4]).all()


def test_other_columns_are_resampled_by_their_kind(tmp_path):
    header = "t;qx;qy;qz;qw;heat;label;yaw;hip_qx;hip_qy;hip_qz;hip_qw"
    rows = '\n0,0;0;0;0;1;10;"a;b";179;0;0;0;1\n1,0;0;0;0;1;11;c;-179;0;0;-1;-1e-9\n'
    done = run("resample", save(tmp_path, header + rows), "--rate", 2)
    lines = done.stdout.splitlines()
    assert lines[0] == header.replace("yaw;", "")
    assert lines[2].startswith('0,5;0;0;0;1;10,5;"a;b";')
    assert [
        abs(float(cell.replace(",", "."))) for cell in lines[2].split(";")[-2:]
    ] == pytest.approx([0.5**0.5] * 2)
    assert "left out the column 'yaw'" in done.stderr


def test_convert_keeps_every_cell(tmp_path):
    text = "when,qw,qx,qy,qz,id,note,n\n"
    text += '2024-03-15T10:00:00.250Z,1,0,0,0,1760000000123456789,"a ""b""",\n'
    assert run("convert", save(tmp_path, text)).stdout == text


def test_text_cannot_become_a_formula(tmp_path):
    text = 't,qx,qy,qz,qw,=1+1,@SUM(A1),"a;=b"\n0.5,0,0,0,1,-1,+cmd,-2+3\n'
    expected = "t,qx,qy,qz,qw,'=1+1,'@SUM(A1),\"a;=b\"\n0.5,0,0,0,1,-1,'+cmd,'-2+3\n"
    assert run("convert", save(tmp_path, text)).stdout == expected


def test_euler_angles_wrap_or_run_on(tmp_path):
    angles = np.outer(np.arange(12), [50, 1, -2])
    q = Rotation.from_euler("ZYX", angles, degrees=True).as_quat()
    path = save(tmp_path, text_of("t,qx,qy,qz,qw", np.arange(12.0), q))
    names = "yaw_deg,pitch_deg,roll_deg"
    assert (
        np.abs(table("convert", path, "--to-euler=ZYX", "--continuous")[names] - angles).max()
        < 1e-11
    )
    assert np.abs(table("convert", path, "--to-euler=ZYX")[names]).max() <= 180
    text = run("convert", path, "--to-euler", "zxz", "--radians").stdout
    assert apart(table("convert", "-", "--euler", "zxz", stdin=text).q, q) < 1e-14


@pytest.mark.parametrize("layout", ["tum", "euroc", "kitti"])
def test_evo_opens_our_output(poses, tmp_path, layout, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))  # evo writes its settings there.
    from evo.tools import file_interface

    run("convert", poses, "--to", layout, "-o", tmp_path / "out")
    theirs = {
        "tum": file_interface.read_tum_trajectory_file,
        "euroc": file_interface.read_euroc_csv_trajectory,
        "kitti": file_interface.read_kitti_poses_file,
    }[layout](tmp_path / "out")
    assert theirs.check()[0]
    assert_array_equal(theirs.positions_xyz, P)
    assert apart(np.roll(theirs.orientations_quat_wxyz, -1, axis=1), Q) < 1e-14
    assert layout == "kitti" or np.abs(theirs.timestamps - T).max() < 1e-12


@pytest.mark.parametrize("frame", ["world", "body"])
def test_rates_piped_into_integrate_return_the_trajectory(tmp_path, frame):
    t = uneven(500, 0.01)
    p, q = motion(t)
    path = save(tmp_path, text_of("", t, p, q, separator=" "))
    rates = run("rates", path, "--frame", frame).stdout
    assert f"{frame}_wx" in rates.splitlines()[0]
    out = Csv(run("integrate", "-", stdin=rates).stdout)
    assert apart(out.q, q) < 1e-5
    assert_array_equal(out["x,y,z"], p)

    chords = run("rates", path, "--frame", frame, "--method", "slerp").stdout
    assert apart(table("integrate", "-", "--hold", "after", stdin=chords).q, q) < 1e-13
    other = "body" if frame == "world" else "world"
    assert "--frame" in run("integrate", "-", "--frame", other, stdin=rates, status=1).stderr


def test_rates_by_components(poses):
    out = table("rates", poses, "--method", "components")
    expected = lu.angular_velocity(T, Q, method="components")
    assert np.abs(out["world_wx,world_wy,world_wz"] - expected).max() < 1e-12


def test_a_gyro_turns_in_the_bodys_frame_less_its_bias(tmp_path):
    t = np.arange(31) / 10
    rates = np.array([1.0, -2.0, 0.5]) + np.outer(t >= 2, [0, 90, 0])
    path = save(tmp_path, text_of("t,gx (deg/s),gy (deg/s),gz (deg/s)", t, rates))
    start, turn = Rotation.from_quat([0.6, 0, 0, 0.8]), Rotation.from_rotvec([0, np.pi / 2, 0])
    words = "integrate", path, "--hold", "after", "--initial", "0.6,0,0,0.8"
    assert run(*words).stdout.startswith("t,qx,qy,qz,qw\n0.0,0.6,0,0,0.8\n")
    assert apart(table(*words, "--still", 2).q[-1], (start * turn).as_quat()) < 1e-14
    in_world = table(*words, "--bias", "1,-2,0.5", "--frame", "world")
    assert apart(in_world.q[-1], (turn * start).as_quat()) < 1e-14
    assert "lasts only 3 s" in run(*words, "--still", 4, status=1).stderr


def test_compare_as_a_table_and_as_json(poses):
    rows = {row["method"]: row for row in json.loads(run("compare", poses, "--json").stdout)}
    assert set(rows) == {*METHODS, "min-torque"}
    assert rows["squad"]["rms"] == pytest.approx(lu.Spline(T, Q, "squad").torque().rms, rel=1e-9)
    assert f"{rows['squad']['rms']:.6g}" in run("compare", poses).stdout
    rows = json.loads(run("compare", poses, "--json", "--ends", "parabolic").stdout)
    assert [row["method"] for row in rows if "error" not in row] == ["smooth", "cubic"]
    assert rows[1]["rms"] is None


@pytest.mark.parametrize("verb", VERBS)
def test_help_has_examples(verb):
    assert f"Examples:\n  lusine {verb} " in run(verb, "--help").stdout
    assert verb in run("--help").stdout


def test_version():
    assert run("--version").stdout == f"lusine {lu.__version__}\n"


@pytest.mark.parametrize(
    "words",
    [
        "",
        "turn f",
        "convert",
        "convert f g",
        "convert f --rate-of-turn",
        "convert f --to",
        "convert f --to xml",
        "convert f --order zyxw",
        "convert f --time-unit deg",
        "convert f --to-euler XXY",
        "resample f",
        "resample f --rate 10 --at g",
        "resample f --rate 0",
        "resample f --rate -5",
        "resample f --rate nan",
        "resample f --rate 1e12",
        "resample f --rate 10 --method spline",
        "resample f --rate 10 --max-gap 0",
        "resample f --rate 10 --rates --to tum",
        "resample - --at -",
        "resample f --rate 10 --method slerp --tcb 0,0,0",
        "integrate f --initial 1,2,3",
        "integrate f --initial 0,0,0,0",
        "integrate f --frame up",
        "compare f --samples 1.5",
    ],
)
def test_bad_usage_is_found_before_any_file_is_opened(words):
    assert "--help" in run(*words.split(), status=2).stderr


def test_a_mistyped_rate_is_refused(poses):
    assert "rows, and the limit" in run("resample", poses, "--rate", "1e9", status=1).stderr


def test_output_replaces_the_input_through_a_link_and_keeps_its_mode(poses, tmp_path):
    poses.chmod(0o640)
    link = tmp_path / "link"
    link.symlink_to(poses)
    run("resample", link, "--rate", 1, "-o", link)
    assert link.is_symlink()
    assert len(np.loadtxt(poses)) == 6
    assert poses.stat().st_mode & 0o777 == 0o640


def test_a_failed_write_leaves_the_old_file(poses, tmp_path):
    before = poses.read_bytes()
    done = subprocess.run(
        ["lusine", "resample", poses, "--rate", "1000", "-o", poses],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)),
    )
    assert (done.returncode, b"cannot write" in done.stderr) == (1, True)
    assert poses.read_bytes() == before
    assert os.listdir(tmp_path) == [poses.name]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("rate", [1, 20_000])
def test_a_full_disk_is_an_error(poses, rate):
    with open("/dev/full", "w") as full:
        words = ["lusine", "resample", poses, "--rate", str(rate)]
        done = subprocess.run(words, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, b"No space left" in done.stderr) == (1, True)


def test_a_closed_pipe_ends_quietly(poses):
    words = ["lusine", "resample", poses, "--rate", "1e7"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"write" not in process.stderr.read()
    assert process.returncode == 0


def test_long_work_shows_a_bar_on_a_terminal_and_can_be_stopped(poses, tmp_path):
    screen, terminal = pty.openpty()
    words = ["lusine", "resample", poses, "--rate", "1e7", "-o", tmp_path / "out"]
    with subprocess.Popen(words, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"%" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGTERM)
    os.close(screen)
    assert b"writing [" in shown
    assert os.listdir(tmp_path) == [poses.name]


def test_plot_says_what_to_install(tmp_path):
    lone = tmp_path / "lusine"
    shutil.copy(shutil.which("lusine"), lone)
    done = subprocess.run([lone, "plot"], capture_output=True, env={"PATH": str(tmp_path)})
    assert (done.returncode, b"pip install" in done.stderr) == (1, True)
