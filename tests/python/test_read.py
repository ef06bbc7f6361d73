"""The table reader: one small motion, written as each tool would write it."""

import pickle
import re
import warnings
from decimal import Decimal

import numpy as np
import pytest
from file_tools import apart, run, save
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import lusine as lu

T = np.array([0.5, 0.75, 1.25])
Q = np.array([[0.1, -0.5, 0.5, 0.7], [0.18, -0.54, 0.26, 0.78], [0.2, -0.4, 0.4, 0.8]])
P = np.array([[1.5, -2.25, 3], [1.75, -2.5, 3.5], [2, -2.125, 4]])
W = np.array([[0.5, -0.25, 1.5], [0.75, -0.5, 1.25], [1, -0.125, 2]])


def fields(i):
    rotation = Rotation.from_quat(Q[i])
    values = {
        "i": i,
        "t": T[i],
        "ms": int(T[i] * 1e3),
        "us": int(T[i] * 1e6),
        "ns": int(T[i] * 1e9),
    }
    values |= {"ticks": int(T[i] * 1e4), "sec": int(T[i]), "nsec": int(T[i] % 1 * 1e9)}
    values |= zip(["qx", "qy", "qz", "qw"], Q[i], strict=True)
    values |= zip(["yaw", "pitch", "roll"], rotation.as_euler("ZYX", degrees=True), strict=True)
    for k, axis in enumerate("xyz"):
        values |= {axis: P[i, k], f"mm{axis}": P[i, k] * 1000}
        values |= {f"w{axis}": W[i, k], f"d{axis}": np.degrees(W[i, k])}
        values |= {f"r{k + 1}{j + 1}": rotation.as_matrix()[k, j] for j in range(3)}
    return values


def write(header, row):
    return header + "".join(row.format(**fields(i)) + "\n" for i in range(3))


XYZW, WXYZ, XYZ = "{qx},{qy},{qz},{qw}", "{qw},{qx},{qy},{qz}", "{x},{y},{z}"
RATES, DEGREES = "{wx},{wy},{wz}", "{dx},{dy},{dz}"
MATRIX = "{r11},{r12},{r13},{r21},{r22},{r23},{r31},{r32},{r33}"
TUM = "{t} {x} {y} {z} {qx} {qy} {qz} {qw}"
KITTI = "{r11} {r12} {r13} {x} {r21} {r22} {r23} {y} {r31} {r32} {r33} {z}"
PLAIN = write("t,x,y,z,qx,qy,qz,qw\n", "{t}," + XYZ + "," + XYZW)


def each(pattern, parts):
    return ",".join(pattern.format(part) for part in parts)


# The header, a row, what it holds (q, position, w), and the options that it needs.
LAYOUTS = {
    "tum": ("", TUM, "qp"),
    "tum with comments": ("# poses\n# timestamp tx ty tz qx qy qz qw\n# run 2\n", TUM, "qp"),
    "tum aligned": ("", "  {t}\t{x}   {y} {z}\t\t{qx} {qy} {qz} {qw} # fine ", "qp"),
    "comment says w first": (
        "# format: time, x, y, z, qw, qx, qy, qz\n",
        "{t} {x} {y} {z} {qw} {qx} {qy} {qz}",
        "qp",
    ),
    "euroc": (
        f"#timestamp, {each('p_RS_R_{} [m]', 'xyz')}, {each('q_RS_{} []', 'wxyz')}, "
        f"{each('b_w_RS_S_{} [rad s^-1]', 'xyz')}\n",
        "{ns}," + XYZ + "," + WXYZ + ",9,9,9,",
        "qp",
    ),
    "euroc imu": (
        f"#timestamp [ns],{each('w_RS_S_{} [rad s^-1]', 'xyz')},"
        f"{each('a_RS_S_{} [m s^-2]', 'xyz')}\n",
        "{ns}," + RATES + ",0,0,9.8",
        "w",
    ),
    "px4 attitude": (
        f"timestamp,{each('q[{}]', '0123')},{each('delta_q_reset[{}]', '0123')}\n",
        "{us}," + WXYZ + ",1,0,0,0",
        "q",
    ),
    "px4 combined": (
        f"timestamp,{each('gyro_rad[{}]', '012')},gyro_integral_dt\n",
        "{us}," + RATES + ",4000",
        "w",
    ),
    "px4 angular velocity": (
        f"timestamp,timestamp_sample,{each('xyz[{}]', '012')},"
        f"{each('xyz_derivative[{}]', '012')}\n",
        "{us},{us}," + RATES + ",9,9,9",
        "w",
    ),
    "rostopic pose": (
        "%time,field.header.seq,field.header.stamp,field.header.frame_id,"
        f"{each('field.pose.position.{}', 'xyz')},{each('field.pose.orientation.{}', 'xyzw')}\n",
        "9{ns},{i},{ns},map," + XYZ + "," + XYZW,
        "qp",
    ),
    "rostopic imu with no stamps or orientation": (
        f"%time,field.header.stamp,{each('field.orientation.{}', 'xyzw')},"
        f"{each('field.orientation_covariance{}', range(9))},"
        f"{each('field.angular_velocity.{}', 'xyz')},"
        f"{each('field.linear_acceleration.{}', 'xyz')}\n",
        "{ns},0,0,0,0,0,-1,0,0,0,0,0,0,0,0," + RATES + ",0,0,9.8",
        "w",
    ),
    "ros 2": (
        f"header.stamp.sec,header.stamp.nanosec,{each('orientation.{}', 'xyzw')}\n",
        "{sec},{nsec}," + XYZW,
        "q",
    ),
    "phyphox": ('"Time (s)","X (rad/s)","Y (rad/s)","Z (rad/s)"\n', "{t:E}," + RATES, "w"),
    "sensor logger": ("time,seconds_elapsed,z,y,x\n", "{ns},7.{i},{wz},{wy},{wx}", "w"),
    "sensor logger orientation": (
        "time,seconds_elapsed,yaw,qx,qz,roll,qw,qy,pitch\n",
        "{ns},7.{i},1,{qx},{qz},2,{qw},{qy},3",
        "q",
    ),
    "xsens": (
        "// Device information:\nPacketCounter;SampleTimeFine;Year;Second;Gyr_X;Gyr_Y;Gyr_Z;"
        "Quat_q0;Quat_q1;Quat_q2;Quat_q3\n",
        "{i};{ticks};;;" + (RATES + "," + WXYZ).replace(",", ";"),
        "qw",
    ),
    "xsens matrix": (
        "// MT\nSampleTimeFine," + ",".join(f"Mat[{r}][{c}]" for c in "123" for r in "123") + "\n",
        "{ticks},{r11},{r21},{r31},{r12},{r22},{r32},{r13},{r23},{r33}",
        "q",
    ),
    "xsens dot": (
        f"DeviceTag:,left\nPacketCounter,SampleTimeFine,{each('Quat_{}', 'WXYZ')},"
        f"{each('Gyr_{}', 'XYZ')}\n",
        "{i},{us}," + WXYZ + "," + DEGREES,
        "qw",
    ),
    "x-io gyro": (f"Timestamp (µs),{each('Gyroscope {} (°/s)', 'XYZ')}\n", "{us}," + DEGREES, "w"),
    "x-io quaternion": (f"Timestamp (us),{each('{} Element', 'WXYZ')}\n", "{us}," + WXYZ, "q"),
    "units in the names": (
        f"TimeMS,{each('gyro_{}_deg_s', 'xyz')},{each('pos_{}_mm', 'xyz')}\n",
        "{ms}," + DEGREES + ",{mmx},{mmy},{mmz}",
        "wp",
    ),
    "units after spaces": (
        "time (ms)  wx [deg/s] wy [deg/s] wz [deg/s]\n",
        "{ms} {dx} {dy} {dz}",
        "w",
    ),
    "a row of units": ("time,gx,gy,gz\nms,deg/s,deg/s,deg/s\n", "{ms}," + DEGREES, "w"),
    "a row of groups": (
        ",,Rotation,,,,Position,,\nFrame,Time (Seconds),X,Y,Z,W,X,Y,Z\n",
        "{i},{t}," + XYZW + "," + XYZ,
        "qp",
    ),
    "any order, an index and text": (
        ",QW,label,Z,qy,Y,TIME,qx,x,Qz\n",
        '{i},{qw},"a, ""b""\nc",{z},{qy},{y},{t},{qx},{x},{qz}',
        "qp",
    ),
    "a title that has commas": (
        "Walk,left\n" + PLAIN.splitlines(True)[0],
        "{t}," + XYZ + "," + XYZW,
        "qp",
    ),
    "a comment with commas": ("# t, x, y, z, qx, qy, qz, qw\n", TUM, "qp"),
    "a bare w": ("t,x,y,z,q_x,q_y,q_z,w\n", "{t}," + XYZ + "," + XYZW, "qp"),
    "q0 before qx": ("t,q0,qx,qy,qz\n", "{t}," + WXYZ, "q"),
    "suffixes": (
        f"t,{each('p{}_est', 'xyz')},{each('q{}_est', 'xyzw')},{each('w{}_est', 'xyz')}\n",
        "{t}," + XYZ + "," + XYZW + "," + RATES,
        "qpw",
    ),
    "a prefix before wx": (f"t,{each('left_w{}', 'xyz')}\n", "{t}," + RATES, "w"),
    "units inside names": (
        f"time_ms_since_boot,{each('pos_mm_{}', 'xyz')},{each('gyro_deg_s_{}', 'xyz')}\n",
        "{ms}.0,{mmx},{mmy},{mmz}," + DEGREES,
        "pw",
    ),
    "a unit in camel case": ("unixTimeMillis,qx,qy,qz,qw\n", "{ms}.0," + XYZW, "q"),
    "idle flags": ("t,wx,wy,wz,a,b,c,d\n", "{t}," + RATES + ",0,0,0,0", "w"),
    "an index with no name": ("    t qx qy qz qw\n", "{i} {t} {qx} {qy} {qz} {qw}", "q"),
    "matrix": ("t," + MATRIX.replace("{", "").replace("}", "") + "\n", "{t}," + MATRIX, "q"),
    "time of day": ("time,qx,qy,qz,qw\n", "00:00:0{t}," + XYZW, "q"),
    "numbered": ("t,q0,q1,q2,q3\n", "{t}," + WXYZ, "q", {"order": "wxyz"}),
    "nameless": ("t,a,b,c,d\n", "{t}," + XYZW, "q", {"order": "xyzw"}),
    "no header": ("", "{t}," + WXYZ, "q", {"order": "wxyz"}),
    "named by the caller": ("", RATES + ",{t}", "w", {"columns": ["wx", "wy", "wz", "t"]}),
    "integer times": ("time,qx,qy,qz,qw\n", "{ms}," + XYZW, "q", {"time_unit": "ms"}),
    "another clock": ("t,uptime,qx,qy,qz,qw\n", "{i},{t}," + XYZW, "q", {"time_column": "Uptime"}),
    "bare rates": ("t,x,y,z\n", "{t}," + DEGREES, "w", {"rate_unit": "deg/s"}),
    "euler": ("t,roll_deg,pitch_deg,yaw_deg\n", "{t},{roll},{pitch},{yaw}", "q", {"euler": "ZYX"}),
    "euler about the world's axes": (
        "t,Yaw,Pitch,Roll\n",
        "{t},{yaw},{pitch},{roll}",
        "q",
        {"euler": "xyz", "angle_unit": "deg"},
    ),
    "two bodies": (
        f"t,{each('hip_{}', 'xyz')},{each('hip_q{}', 'xyzw')},"
        f"{each('knee_{}', 'xyz')},{each('knee_q{}', 'xyzw')}\n",
        "{t},0,0,0,0,0,0,1," + XYZ + "," + XYZW,
        "qp",
        {"prefix": "knee"},
    ),
}


def check(recording, holds):
    assert_array_equal(recording.t, T)
    assert [recording.q is None, recording.position is None, recording.w is None] == [
        part not in holds for part in "qpw"
    ]
    assert "q" not in holds or apart(recording.q, Q) < 1e-14
    assert "p" not in holds or np.abs(recording.position - P).max() < 1e-14
    assert "w" not in holds or np.abs(recording.w - W).max() < 1e-13


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts_are_read_and_written_again(name, tmp_path):
    header, row, holds, options = (*LAYOUTS[name], {})[:4]
    path = save(tmp_path, write(header, row))
    check(lu.read(path, **options), holds)

    flags = [
        f"--{option.replace('_', '-')}={value if isinstance(value, str) else ','.join(value)}"
        for option, value in options.items()
    ]
    run("convert", path, *flags, "--to", "csv", "-o", tmp_path / "plain.csv")
    check(lu.read(tmp_path / "plain.csv"), holds)
    run("convert", path, *flags, "-o", path)
    check(lu.read(path, **options), holds)


SPELLINGS = {
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.rstrip(),
    "byte-order mark": "\ufeff" + PLAIN,
    "tabs": PLAIN.replace(",", "\t"),
    "spaces": PLAIN.replace(",", " "),
    "spaces after commas": PLAIN.replace(",", " , "),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": PLAIN.replace(",", " ").replace(".", ","),
    "quoted decimal commas": '"'
    + PLAIN.replace(",", '","').replace(".", ",").replace("\n", '"\n"'),
    "empty rows": PLAIN.replace("\n", "\n\n,,,,,,,\n  \n"),
    "trailing separators": PLAIN.replace("\n", ",,\n"),
    "comments": PLAIN.replace("\n", "\n# it's \"fine\n"),
    "titles": "sep=,\nTrial 3\nRate,100\n1,2,3,4,5\n\n" + PLAIN,
    "capitals": PLAIN.upper(),
    "typographic minus": PLAIN.replace("-", "\u2212"),
    "latin-1": b"Me\xdfung\n" + PLAIN.encode(),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings(name, tmp_path):
    check(lu.read(save(tmp_path, SPELLINGS[name])), "qp")


def test_kitti_takes_its_times_from_another_file(tmp_path):
    poses = save(tmp_path, write("", KITTI), "00.txt")
    check(lu.read(poses, times=save(tmp_path, write("", "{t:e}"), "times.txt")), "qp")
    assert lu.read(poses).t is None
    assert "--times" in run("resample", poses, "--rate", 10, status=1).stderr
    with pytest.raises(ValueError, match=r"3 rows, but .* 2 times"):
        lu.read(poses, times=save(tmp_path, "0.0\n0.1\n", "times.txt"))


def test_a_counter_shows_lost_samples_and_wraps(tmp_path):
    rows = "".join(f"{count}\t1\t0\t0\t0\n" for count in (65534, 65535, 0, 2))
    header = "Counter\tQuat_w\tQuat_x\tQuat_y\tQuat_z\n"
    assert list(lu.read(save(tmp_path, "// Sample rate: 4.0Hz\n" + header + rows)).t) == [
        0,
        0.25,
        0.5,
        1,
    ]
    assert list(lu.read(save(tmp_path, header + rows), sample_rate=0.5).t) == [0, 2, 4, 8]


def series(*stamps, name="t"):
    return f"{name},qx,qy,qz,qw\n" + "".join(f"{stamp},0,0,0,1\n" for stamp in stamps)


REFUSALS = [
    (write("t,q0,q1,q2,q3\n", "{t}," + WXYZ), "line 1: .*--order xyzw|wxyz"),
    (write("t,a,b,c,d\n", "{t}," + WXYZ), "line 1: .*--order"),
    (write("", "{t}," + XYZ + "," + WXYZ), "line 1: .*--order"),
    (write("# w x y z\n", TUM), "line 2: .*--order"),
    (write("", "{t} {qx} {qy} {qz} {qw} {x} {y} {z}"), "line 1: .*--order"),
    (write("", "{t} 1 2"), "line 1: .*--columns"),
    (write("t,roll,pitch,yaw\n", "{t},1,2,3"), "line 1: .*--euler"),
    (write("t,gx,gy,gz\n", "{t}," + DEGREES), "line 2: .*--rate-unit"),
    (write("# in deg/s\nt,gx,gy,gz\n", "{t}," + RATES), "line 2: .*speaks of deg/s.*--rate-unit"),
    (write("t,gx (LSB),gy (LSB),gz (LSB)\n", "{t},1,2,3"), r"line 1: the unit of 'gx \(LSB\)'"),
    (write("t,x,y,z\n", "{t}," + XYZ), "line 1: no rates.*--rate-unit"),
    (write("t,qx,qy,qz\n", "{t}," + XYZ), "line 1: no quaternion"),
    (write("", TUM.replace("{t}", "{us}")), "line 1: .*--time-unit"),
    (write("date,time,qx,qy,qz,qw\n", "2024-03-1{i},1{i}:00:00," + XYZW), "dates change"),
    (write("qx,qy,qz,qw\n", XYZW), "--sample-rate"),
    (write(*LAYOUTS["two bodies"][:2]), "'hip_qx' and 'knee_qx'.*--prefix"),
    (write("", KITTI.replace("{r11}", "2")), "line 1: its matrix is not a rotation"),
    (series(0, 10, 20, name="time"), "line 2: .*integers of unknown unit.*--time-unit"),
    (series(1760000000123, 1760000000133), "--time-unit"),
    (series(0.5, 1.5, name="time (fortnights)"), "line 1: .*--time-unit"),
    (series(1.0, 2.0, 1.5), "line 4: the clock runs backwards, from 2.0 to 1.5.*--sort"),
    (series("01/02/2024 10:00:00"), "line 2: '01/02/2024 10:00:00'.*2024-03-15T"),
    (series("2024-02-28T10:00", "2024-02-30T10:00"), "line 3: '2024-02-30T10:00'"),
    (series("2024-02-28T10:00Z", "2024-02-28T11:00"), "line 3: .*time zone"),
    (series(0.5, '"1,234"'), "line 3: .*thousands"),
    (PLAIN.replace("-0.54", "oops"), r"line 3: 'oops' in column 6 \('qy'\) is not a number"),
    (PLAIN + "2,0,0,0,0,0,0,1,5\n", "line 5: 9 fields found, 8 expected"),
    ("1.0 0 0 0 0 0 1\n" + write("", "2" + TUM), "line 1: 7 fields found, 8 expected"),
    ("t,wx,wy,wz\n" + "".join(f"{i // 3}.0,{i},0,0\n" for i in range(9)), "clock is too coarse"),
    ("t,qx,qy,qz,qw\n0.5,0,0,0,0\n", "in every row"),
    ("t,qx,qy,qz,qw\n", "no rows"),
    ("", "empty"),
    (PLAIN.encode("utf-16"), "UTF-16"),
    ("1" * 2_000_000, "line 1: .*1048576 bytes"),
    ("1," * 20_000, "20000 columns"),
]


@pytest.mark.parametrize(("text", "message"), REFUSALS, ids=[message for _, message in REFUSALS])
def test_refusals_name_the_line_the_cause_and_the_option(text, message, tmp_path):
    done = run("convert", save(tmp_path, text), status=1)
    assert re.search(message, done.stderr), done.stderr
    assert done.stdout == ""


def test_python_messages_name_keywords(tmp_path):
    with pytest.raises(ValueError, match=r"give time_unit=s\|ms"):
        lu.read(save(tmp_path, series(0, 10, name="time")))
    with pytest.raises(ValueError, match="order is 'zyxw'"):
        lu.read(save(tmp_path, PLAIN), order="zyxw")
    with pytest.raises(FileNotFoundError):
        lu.read(tmp_path / "none.csv")


def test_an_accelerometer_is_not_taken_for_a_gyro(tmp_path):
    path = save(tmp_path, write(*LAYOUTS["sensor logger"][:2]), "Accelerometer.csv")
    assert "no rates" in run("integrate", path, status=1).stderr


def test_a_renamed_sensor_is_judged_by_its_numbers(tmp_path):
    header, row = LAYOUTS["sensor logger"][:2]
    assert "took it for the gyro's" in run("integrate", "-", stdin=write(header, row)).stderr
    heavy = write(header, row.replace("{wz}", "9.81"))
    assert "accelerometer" in run("integrate", save(tmp_path, heavy), status=1).stderr
    assert lu.read(save(tmp_path, heavy, "magnus_Gyroscope.csv")).notes == []


def test_a_unit_inside_a_name_is_heeded(tmp_path):
    path = save(tmp_path, write(f"t,{each('gyro_mdps_{}', 'xyz')}\n", "{t}," + DEGREES))
    assert_allclose(lu.read(path).w, W / 1000, rtol=1e-15)


def test_seconds_are_floats_while_floats_tell_them_apart(tmp_path):
    np.savetxt(tmp_path / "poses.txt", np.column_stack([1305031098.6659 + T, P, Q]))
    assert_array_equal(lu.read(tmp_path / "poses.txt").t, 1305031098.6659 + T)
    close = lu.read(save(tmp_path, series("1760000000.000000001", "1760000000.000000002")))
    assert lu.Spline(close.t, close.q)(close.t).shape == (2, 4)


def test_dirt_is_dropped_and_counted(tmp_path):
    rows = ["1,0,0,0,2", "2,nan,nan,nan,nan", "3,0,0,0,0", "4,,,,", "5,0,0,-0.6,-0.8", "5,1,0,0,0"]
    path = save(
        tmp_path, "\n".join(["t,qx,qy,qz,qw", *rows, "6,0,0,0.8,0.6", "7,0,0,1,0", "99,0,0,1,0"])
    )
    with pytest.warns(UserWarning, match=r"3 lost rows.*line 3.*1 row with a repeated.*line 7"):
        recording = lu.read(path)
    assert list(recording.t) == [1, 5, 6, 7, 99]
    assert_allclose(recording.q[:2], [[0, 0, 0, 1], [0, 0, 0.6, 0.8]], atol=1e-15)
    assert any("2 sign flips" in note for note in recording.notes)
    assert any("92 s before line 10" in note for note in recording.notes)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert lu.read(path, keep_signs=True).q[1, 3] < 0


def test_sorting_and_need(tmp_path):
    path = save(tmp_path, "t,qx,qy,qz,qw,wx,wy,wz,n\n2,0,0,0,1,,,,7\n1,0,0,0,1,1,2,3,8\n")
    assert list(lu.read(path, sort=True, need="orientations").others["n"]) == [8, 7]


def test_unix_nanoseconds_stay_exact_through_a_spline(tmp_path):
    stamps = 1760000000123456789 + 1000003 * np.arange(4)
    q = Rotation.from_rotvec(np.outer(np.arange(4), [0, 0, 0.1])).as_quat()
    rows = (
        f"{stamp},{','.join(map(str, key))},0,0,0" for stamp, key in zip(stamps, q, strict=True)
    )
    recording = lu.read(save(tmp_path, "\n".join(["stamp,qx,qy,qz,qw,wx,wy,wz", *rows])))
    assert_array_equal(recording.t, stamps.astype("datetime64[ns]"))
    assert_array_equal(recording.elapsed, np.arange(4) * 1000003 / 1e9)
    found = lu.Spline(recording.t, recording.q)(recording.t[1] + np.timedelta64(400077, "ns"))
    assert apart(found, Rotation.from_rotvec([0, 0, 0.1 * 1400080 / 1000003]).as_quat()) < 1e-14
    assert lu.integrate(recording.t, recording.w, frame=recording.frame).shape == (4, 4)
    assert_array_equal(pickle.loads(pickle.dumps(recording)).q, recording.q)


def test_seconds_are_rounded_once_and_written_whole(tmp_path):
    rng = np.random.default_rng(0)
    seconds = np.sort(rng.choice([-1, 1], 2000) * 10 ** rng.uniform(-4, 6.5, 2000)).tolist()
    path = save(tmp_path, series(*seconds))
    assert lu.read(path).t.tolist() == seconds
    written = [line.split(",")[0] for line in run("convert", path).stdout.splitlines()[1:]]
    assert [Decimal(text) for text in written] == [Decimal(repr(second)) for second in seconds]


def test_dates_agree_with_numpy(tmp_path):
    rng = np.random.default_rng(1)
    dates = np.sort(rng.integers(-8 * 10**18, 8 * 10**18, 2000)).astype("datetime64[ns]")
    path = save(tmp_path, series(*dates))
    assert_array_equal(lu.read(path).t, dates)
    assert run("convert", path).stdout == path.read_text()


def test_time_zones_count(tmp_path):
    stamps = "2024-03-31 01:59:59.5+01:00", "2024-03-31 03:00:00+0200", "2024-03-31T01:00:01Z"
    path = save(tmp_path, series(*stamps))
    assert list(lu.read(path).elapsed) == [0, 0.5, 1.5]
    assert "2024-03-31 02:00:01+01:00," in run("convert", path).stdout


def test_lines_are_counted_across_a_long_file(tmp_path):
    rows = "".join(f'{i}.5,0,0,0,1,"two\r\nlines"\r\n\r\n' for i in range(90_000))
    assert len(lu.read(save(tmp_path, "t,qx,qy,qz,qw,note\n" + rows)).t) == 90_000
    with pytest.raises(ValueError, match="line 270002: 1 field found"):
        lu.read(save(tmp_path, "t,qx,qy,qz,qw,note\n" + rows + "1e6"))


def test_a_comment_names_a_last_column_that_is_empty(tmp_path):
    path = tmp_path / "poses.csv"
    path.write_text("#t,qw,qx,qy,qz,remark\n0,1,0,0,0,\n1,0,1,0,0,\n2,0,0,1,0,\n")
    poses = lu.read(path)
    assert poses.q.tolist() == [[0, 0, 0, 1], [1, 0, 0, 0], [0, 1, 0, 0]]
    assert list(poses.others) == ["remark"]


def read_on(threads, path):
    lu.set_threads(threads)
    try:
        return lu.read(path)
    finally:
        lu.set_threads(None)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_long_file_keeps_its_rows_and_its_first_fault(threads, tmp_path):
    rates = np.random.default_rng(0).normal(size=(90_000, 3))
    lines = [f'{i}, {x}, {y}, {z},"a\nb"\n' for i, (x, y, z) in enumerate(rates.tolist())]
    lines[50_000] += "# A comment.\n" * 100_000 + "\n" * 1_200_000
    path = tmp_path / "gyro.csv"
    path.write_text("time (ms),wx,wy,wz,label\n" + "".join(lines))
    assert np.array_equal(read_on(threads, path).w, rates)

    lines[49_000] = "1" * 2**21
    path.write_text("time (ms),wx,wy,wz,label\n" + "".join(lines))
    with pytest.raises(ValueError, match="line 98002: a line may have"):
        read_on(threads, path)

    lines[40_000] = "40000,1,oops,3,a\n"
    path.write_text("time (ms),wx,wy,wz,label\n" + "".join(lines))
    with pytest.raises(ValueError, match="line 80002: 'oops'"):
        read_on(threads, path)


def test_columns_of_one_name_are_all_kept(tmp_path):
    path = tmp_path / "repeats.csv"
    path.write_text("t,qx,qy,qz,qw,v,v,v\n0.5,0,0,0,1,1,2,3\n1.5,0,0,0,1,4,5,6\n")
    others = {name: list(column) for name, column in lu.read(path).others.items()}
    assert others == {"v": [1, 4], "v.1": [2, 5], "v.2": [3, 6]}
