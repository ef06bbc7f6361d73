"""Bodies that turn side by side, as a GIF or as HTML that needs no network."""

import base64
import html
import io
import itertools
import math
import os
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from string import Template

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image

from .. import to_matrix
from ._curves import Curve, Floats, Span, Splines, curves_of
from ._style import AXIS_COLOURS, FAINT, INK, MUTED, camera, clear_stage

FRAME_RATE = 25
MOST_FRAMES = 1500  # A minute.
_TRAIL_FRAMES, _TRAIL_POINTS = 20, 120
_EYE = camera(np.array([1.0, 0.7, 0.55]))
_LIGHT = np.array([-0.3, 0.6, 0.74])  # As the viewer sees it.
_HALF_SIZES = np.array([0.58, 0.36, 0.15])
_COLOURS = np.array([to_rgb(colour) for colour in AXIS_COLOURS])


@dataclass(frozen=True, repr=False)
class Animation:
    """It plays in Jupyter as it is. `frames` are Pillow images, 25 to the second."""

    frames: list[Image.Image]
    labels: list[str]

    def gif(self) -> bytes:
        # One palette, so that colours do not flicker.
        width, height = self.frames[0].size
        chosen = self.frames[:: len(self.frames) // 8 + 1]
        sheet = Image.new("RGB", (width, height * len(chosen)))
        for index, frame in enumerate(chosen):
            sheet.paste(frame, (0, height * index))
        palette = sheet.quantize(method=Image.Quantize.MAXCOVERAGE)
        first, *rest = (f.quantize(palette=palette, dither=Image.Dither.NONE) for f in self.frames)
        return _encode(
            first, "gif", save_all=True, append_images=rest, duration=1000 // FRAME_RATE, loop=0
        )

    def html(self) -> str:
        """A whole page, with a button to pause and a slider."""
        frames = (base64.b64encode(_encode(f, "webp", quality=85, method=1)) for f in self.frames)
        page = resources.files(__package__).joinpath("player.html").read_text("utf-8")
        return Template(page).substitute(
            title=html.escape(", ".join(self.labels)),
            frames=",\n".join(f'"{frame.decode()}"' for frame in frames),
            last=len(self.frames) - 1,
            interval=1000 // FRAME_RATE,
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .gif or an .html file."""
        suffix = Path(path).suffix.lower()
        if suffix not in (".gif", ".html"):
            raise ValueError(f"an animation is saved as .gif or .html, not as '{path}'")
        Path(path).write_bytes(self.gif() if suffix == ".gif" else self.html().encode())

    def _repr_html_(self) -> str:
        # A frame keeps each player's script and style to itself.
        width, height = self.frames[0].size
        size = f'width="{width + 20}" height="{height + 60}" style="border: 0; max-width: 100%"'
        return f'<iframe {size} srcdoc="{html.escape(self.html())}"></iframe>'


def animate(splines: Splines, *, seconds: float | None = None, span: Span = None) -> Animation:
    """A turning body for each spline, with a trail behind its x axis.

    It plays for `seconds`: by default in real time, but for no less than 2 and no more than 10.
    """
    curves = curves_of(splines)
    starts, ends = zip(*(curve.bounds(span) for curve in curves), strict=True)
    if seconds is None:
        seconds = float(np.clip(max(ends) - min(starts), 2, 10))
    if not 2 <= seconds * FRAME_RATE <= MOST_FRAMES:
        raise ValueError(f"an animation plays for 0.08 to 60 seconds, not {seconds}")
    times, step = np.linspace(min(starts), max(ends), round(seconds * FRAME_RATE), retstep=True)

    columns = min(len(curves), 4)
    rows = math.ceil(len(curves) / columns)
    figure = Figure(figsize=(2.4 * columns, 2.6 * rows + 0.3), dpi=100, layout="constrained")
    stages = [_Stage(figure.add_subplot(rows, columns, i + 1), c) for i, c in enumerate(curves)]
    clock = figure.supxlabel(" ", color=INK, fontsize="medium", animated=True)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    background = canvas.copy_from_bbox(figure.bbox)  # type: ignore[no-untyped-call]

    frames = []
    for time in times:
        canvas.restore_region(background)  # type: ignore[no-untyped-call]
        trail = np.linspace(max(times[0], time - _TRAIL_FRAMES * step), time, _TRAIL_POINTS)
        for stage in stages:
            stage.draw(trail)
        clock.set_text(f"t = {time:.{max(0, math.ceil(-math.log10(step)))}f} s")
        figure.draw_artist(clock)
        pixels = np.asarray(canvas.buffer_rgba())  # type: ignore[no-untyped-call]
        frames.append(Image.fromarray(pixels).convert("RGB"))
    return Animation(frames, [curve.label for curve in curves])


def _encode(image: Image.Image, kind: str, **options: object) -> bytes:
    written = io.BytesIO()
    image.save(written, kind, **options)
    return written.getvalue()


def _faces() -> tuple[Floats, Floats, Floats]:
    """The corners, outward normals and colours of the body, a box."""
    corners, normals, colours = [], [], []
    for axis, side in itertools.product(range(3), (1, -1)):
        square = [(side, 1, 1), (side, -1, 1), (side, -1, -1), (side, 1, -1)]
        corners.append(np.roll(square, axis, axis=1) * _HALF_SIZES)
        normals.append(side * np.eye(3)[axis])
        colours.append(1 - (0.7 if side > 0 else 0.25) * (1 - _COLOURS[axis]))
    return np.array(corners), np.array(normals), np.array(colours)


class _Stage:
    """One body. It is convex, so its faces and axes are seen exactly if they face the viewer."""

    corners, normals, colours = _faces()

    def __init__(self, ax: Axes, curve: Curve) -> None:
        self.ax, self.curve = ax, curve
        clear_stage(ax, 1.15)
        ax.set_title(curve.label, color=INK, fontsize="medium", parse_math=False)
        around = np.linspace(0, 2 * np.pi, 121)
        ax.plot(*_EYE[:2, :2] @ [np.cos(around), np.sin(around)], color=FAINT, linewidth=0.8)
        for name, (x, y) in zip("xyz", _EYE[:2].T, strict=True):
            ax.plot([0, x], [0, y], color=FAINT, linewidth=0.8)
            ax.text(1.1 * x, 1.1 * y, name, color=MUTED, ha="center", va="center", size="small")

        self.behind = LineCollection([], animated=True, capstyle="round")
        self.body = PolyCollection([], animated=True, edgecolors=INK, linewidths=0.7)
        self.before = LineCollection([], animated=True, capstyle="round")
        for layer in (self.behind, self.body, self.before):
            ax.add_collection(layer, autolim=False)

    def draw(self, times: Floats) -> None:
        """The body at the last of the times, and the trail of its x axis through them all."""
        turns = _EYE @ to_matrix(self.curve.orientations(times))
        turn, trail = turns[-1], turns[:, :, 0]

        normals = self.normals @ turn.T
        is_seen = normals[:, 2] > 0
        brightness = 0.78 + 0.22 * np.maximum(0, normals @ _LIGHT)
        self.body.set_verts(list((self.corners @ turn.T)[is_seen, :, :2]))
        self.body.set(facecolor=(self.colours * brightness[:, None])[is_seen])

        # The trail's segments, then the three axes, each from its face to the unit sphere.
        starts = np.vstack([trail[:-1], turn.T * _HALF_SIZES[:, None]])
        ends = np.vstack([trail[1:], turn.T])
        freshness = np.linspace(0, 1, len(trail) - 1)
        colours = np.vstack([1 - np.outer(0.7 * freshness, 1 - _COLOURS[0]), 0.8 * _COLOURS])
        widths = np.concatenate([0.3 + 1.2 * freshness, [2.4] * 3])
        segments = np.stack([starts[:, :2], ends[:, :2]], axis=1)
        for layer, chosen in ((self.behind, ends[:, 2] < 0), (self.before, ends[:, 2] >= 0)):
            layer.set(segments=segments[chosen], color=colours[chosen], linewidth=widths[chosen])
        for drawn in (self.behind, self.body, self.before):
            self.ax.draw_artist(drawn)
