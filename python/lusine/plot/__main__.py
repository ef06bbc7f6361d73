"""The command `lusine plot`."""

import argparse
import io
import os
import sys
import tempfile
import warnings
from pathlib import Path

import matplotlib

from .. import ConvergenceError, Recording, Spline, integrate, read
from . import acceleration, animate, euler, overview, speed, sphere, splines
from ._curves import METHODS, MOST_MARKED_KEYS

STILLS = (".png", ".svg", ".pdf", ".jpg", ".jpeg", ".webp")
ANIMATIONS = (".gif", ".html")
READING = {
    "order": "xyzw or wxyz, for quaternion columns without names",
    "time_unit": "s, ms, us or ns",
    "time_column": "the name of the clock to use",
    "sample_rate": "times the rows by their count, in hertz",
    "times": "a file with a time for each row",
    "rate_unit": "deg/s, rad/s or rpm",
    "euler": "the sequence of the file's Euler angles",
    "angle_unit": "theirs: deg or rad",
    "prefix": "part of the names of the columns to use",
    "columns": "a name for each column, in place of the header",
}
EXAMPLES = """examples:
  lusine plot poses.txt -o poses.png
  lusine plot keys.csv --kind speed --method squad,cubic,min-torque -o speed.svg
  lusine plot keys.csv --method slerp,smooth -o bodies.gif
  lusine integrate gyro.csv --still 2 | lusine plot - --kind euler -o angles.png
"""


def words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]


def span(text: str) -> tuple[float, float]:
    start, end = map(float, words(text))
    return start, end


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lusine plot",
        description="Draw a trajectory, or the orientations that a gyro log integrates to.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="a trajectory or a gyro log; - is standard input")
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="PICTURE",
        help=f"{' '.join(STILLS)}, or {' '.join(ANIMATIONS)} for an animation",
    )
    add("--kind", choices=["overview", "speed", "acceleration", "euler", "sphere"])
    add(
        "--method",
        type=words,
        action="extend",
        metavar="M,...",
        help=f"default: {','.join(METHODS)} for up to {MOST_MARKED_KEYS} keys, else smooth",
    )
    add("--closed", action="store_true", help="the last key repeats the first")
    add("--path", choices=["shortest", "as-given"], default="shortest")
    add("--span", type=span, metavar="START,END", help="only these seconds of the time axis")
    add("--seq", default="ZYX", help="the Euler angles to draw (default: yaw, pitch and roll)")
    add("--axis", choices=["x", "y", "z"], default="x", help="the body's axis on the sphere")
    add("--seconds", type=float, help="how long an animation plays")

    add = parser.add_argument_group("reading, as in the other verbs").add_argument
    for option, meaning in READING.items():
        add("--" + option.replace("_", "-"), metavar=option.split("_")[-1].upper(), help=meaning)
    add("--sort", action="store_true", help="puts the rows in order of time")
    return parser


def note(text: str) -> None:
    print(f"lusine: {text}", file=sys.stderr)


def read_file(options: argparse.Namespace) -> Recording:
    reading = {name: getattr(options, name) for name in (*READING, "sort")}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They repeat the notes.
            recording = read(options.file, keep_signs=options.path == "as-given", **reading)
    except ValueError as error:
        # The reader's own message, which names options as the command does.
        raise error.__context__ or error from None
    for line in (recording.summary, *recording.notes):
        note(line)
    return recording


def read_splines(options: argparse.Namespace) -> dict[str, Spline]:
    recording = read_file(options)
    if recording.t is None:
        raise ValueError(f"{options.file} has no times: give --times FILE or --sample-rate HZ")

    q = recording.q
    if q is None and recording.w is not None:
        note("drawing the integral of the rates, from the identity and with no bias removed")
        q = integrate(recording.t, recording.w, frame=recording.frame)
    if q is None:
        raise ValueError(f"{options.file} has neither orientations nor rates")

    is_compared = len(q) <= MOST_MARKED_KEYS and options.kind != "euler"
    methods = options.method or (METHODS if is_compared else ["smooth"])
    return splines(recording.t, q, methods, closed=options.closed, path=options.path)


def draw(options: argparse.Namespace, suffix: str) -> bytes:
    curves = read_splines(options)
    if suffix in ANIMATIONS:
        animation = animate(curves, seconds=options.seconds, span=options.span)
        return animation.gif() if suffix == ".gif" else animation.html().encode()

    match options.kind:
        case "speed":
            figure = speed(curves, span=options.span)
        case "acceleration":
            figure = acceleration(curves, span=options.span)
        case "euler":
            figure = euler(curves, options.seq, span=options.span)
        case "sphere":
            figure = sphere(curves, options.axis, span=options.span)
        case _:
            figure = overview(curves, options.seq, options.axis, span=options.span)
    picture = io.BytesIO()
    figure.savefig(picture, format=suffix[1:], dpi=130)
    return picture.getvalue()


def replace(path: Path, content: bytes) -> None:
    """An earlier picture stays until the new one is whole."""
    path = path.resolve()
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".lusine-") as scratch:
        fresh = Path(scratch, path.name)
        fresh.write_bytes(content)
        if path.exists():
            fresh.chmod(path.stat().st_mode)
        os.replace(fresh, path)


def main(arguments: list[str] | None = None) -> int:
    parser = make_parser()
    options = parser.parse_args(arguments)
    suffix = options.output.suffix.lower()
    if suffix not in STILLS + ANIMATIONS:
        parser.error(f"'{options.output}' must end in one of {' '.join(STILLS + ANIMATIONS)}")
    if suffix in ANIMATIONS and options.kind:
        parser.error(f"--kind chooses a still picture, but {suffix} is an animation")

    matplotlib.use("Agg")
    try:
        picture = draw(options, suffix)
    except OSError as error:
        note(f"cannot read {error.filename}: {error.strerror}" if error.filename else str(error))
        return 1
    except (ValueError, MemoryError, ConvergenceError) as error:
        note(str(error))
        return 1
    try:
        replace(options.output, picture)
    except OSError as error:
        note(f"cannot write {options.output}: {error.strerror}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
