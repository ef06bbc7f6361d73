import io
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

import lusine as lu
from lusine.plot.__main__ import main

matplotlib.use("Agg")

DATA = Path(__file__).resolve().parents[2] / "examples" / "data"
T = np.linspace(0, 4, 9)


def yawing(t=T, angles=T**2 / 2):
    """By default at one radian a second squared, from rest."""
    return lu.Spline(t, Rotation.from_rotvec(np.outer(angles, [0, 0, 1])).as_quat())


def drawn(figure):
    """The points of each line but the keys' marks."""
    return [line.get_xydata().T for line in figure.axes[0].lines if len(line.get_xdata()) > 2]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    matplotlib.pyplot.close("all")


def test_speed_and_acceleration_are_those_of_the_curve():
    figure = lu.plot.speed(yawing())
    [(t, speed)] = drawn(figure)
    assert (t[0], t[-1]) == (0, 4)
    assert np.max(np.abs(speed - t)) < 1e-9
    assert [line.get_xdata()[0] for line in figure.axes[0].lines[:9]] == list(T)
    assert "rad/s" in figure.axes[0].get_ylabel()

    [(t, acceleration)] = drawn(lu.plot.acceleration(yawing(), span=(1, 2)))
    assert (t[0], t[-1]) == (1, 2)
    assert np.max(np.abs(acceleration - 1)) < 1e-9


def test_euler_angles_run_on_past_a_half_turn():
    (t, yaw), (_, pitch), _ = drawn(lu.plot.euler(yawing()))
    assert np.max(np.abs(yaw - np.degrees(t**2 / 2))) < 1e-7
    assert np.max(np.abs(pitch)) < 1e-7
    assert np.max(drawn(lu.plot.euler(yawing(), continuous=False))[0][1]) <= 180


def test_the_sphere_is_seen_from_outside():
    # From +x with z up, y is to the right.
    figure = lu.plot.sphere(yawing([0, 1], [0, 1]), "x", view="x")
    [path] = [x for x in figure.axes[0].lines if x.get_linewidth() > 1.5 and not x.get_alpha()]
    assert np.max(np.abs(path.get_xydata()[-1] - [np.sin(1), 0])) < 1e-12


@pytest.mark.parametrize(
    "t",
    [
        1.7e9 + T,
        np.datetime64("2025-01-01T00:00:00.000000001") + (T * 1000).astype("m8[ms]"),
        (T * 1000).astype("m8[ms]"),
    ],
)
def test_clock_times_count_from_the_first_key(t):
    figure = lu.plot.speed(yawing(t))
    [(seconds, speed)] = drawn(figure)
    assert (seconds[0], seconds[-1]) == (0, 4)
    assert np.max(np.abs(speed - seconds)) < 1e-6
    assert "first key" in figure.axes[0].get_xlabel()


def test_a_long_curve_is_cut_down_but_keeps_a_spike():
    t = np.arange(100_000) / 1000
    angles = t + 0.05 * (np.arange(len(t)) >= 54_321)
    q = Rotation.from_rotvec(np.outer(angles, [0, 0, 1])).as_quat()
    [(seconds, speed)] = drawn(lu.plot.speed(lu.Spline(t, q, "slerp")))
    assert len(seconds) <= 4000
    assert abs(speed.max() - 51) < 1e-6
    assert abs(seconds[speed.argmax()] - 54.32) < 0.05


def test_a_body_at_rest_can_be_drawn():
    still = yawing([0, 1], [0, 0])
    lu.plot.overview([still, still]).savefig(io.BytesIO())


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


def test_labels_stay_text():
    label = '_"></title><script>x()</script> $\\frac$ $frames'
    figure = lu.plot.speed({label: yawing()})
    figure.savefig(io.BytesIO())
    assert [text.get_text() for text in figure.axes[0].get_legend().get_texts()] == [label]

    animation = lu.plot.animate({label: yawing()}, seconds=0.1)
    tags = Tags(animation.html()).found
    assert [tag for tag, _ in tags].count("script") == 1
    assert dict(tags)["img"] == {"alt": f"Turning bodies: {label}"}
    [(tag, attributes)] = Tags(animation._repr_html_()).found
    assert (tag, attributes["srcdoc"]) == ("iframe", animation.html())


def test_a_gif_has_a_frame_for_each_moment(tmp_path):
    lu.plot.animate([yawing(), yawing()], seconds=0.2).save(tmp_path / "bodies.gif")
    with Image.open(tmp_path / "bodies.gif") as gif:
        assert (gif.n_frames, gif.info["duration"]) == (5, 40)


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda: lu.plot.speed(np.eye(4)), r"lusine\.Spline"),
        (lambda: lu.plot.speed([]), "no splines"),
        (lambda: lu.plot.speed(yawing(), span=(5, 6)), "from 0 s to 4 s"),
        (lambda: lu.plot.sphere(yawing(), "w"), "'x', 'y', 'z'"),
        (lambda: lu.plot.animate(yawing(), seconds=1e9), "60 seconds"),
    ],
)
def test_bad_requests_name_their_cause(draw, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        draw()


def test_the_command_draws_from_a_pipe(tmp_path):
    script = f"lusine integrate '{DATA}/gyro.csv' | lusine plot - --kind euler -o angles.svg"
    subprocess.run(["bash", "-c", script], cwd=tmp_path, check=True)
    assert "yaw" in (tmp_path / "angles.svg").read_text()


def test_the_command_integrates_a_gyro_log(tmp_path, capsys):
    assert main([str(DATA / "gyro.csv"), "-o", str(tmp_path / "gyro.PNG")]) == 0
    assert "integral" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["gyro.PNG"]


def test_a_failed_command_keeps_the_earlier_picture(tmp_path, capsys):
    picture = tmp_path / "old.png"
    picture.write_text("earlier")
    assert main([str(DATA / "tumble.txt"), "--method", "sqad", "-o", str(picture)]) == 1
    assert "sqad" in capsys.readouterr().err
    assert picture.read_text() == "earlier"
    with pytest.raises(SystemExit, match="2"):
        main([str(DATA / "tumble.txt"), "-o", "picture.txt"])
