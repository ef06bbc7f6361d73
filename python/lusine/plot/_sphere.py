"""Where an axis of the body points, traced on a globe."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike

from .. import rotate
from ._curves import Floats, Span, Splines, curves_of
from ._style import INK, add_legend, camera, clear_stage, figure_of, new_figure

_MOST_POINTS = 50_000
_SHADES = LinearSegmentedColormap.from_list("globe", ["#d9dfe8", "#f1f4f8", "#ffffff"])


def sphere(
    splines: Splines,
    axis: str | ArrayLike = "x",
    *,
    view: ArrayLike | None = None,
    span: Span = None,
    ax: Axes | None = None,
) -> Figure:
    """The path of a body's axis: "x", "y", "z" or a vector. It is faint on the far side.

    The globe is seen from the direction `view`, by default from above the middle of the path.
    """
    curves = curves_of(splines)
    direction = _direction(axis)
    paths = []
    for curve in curves:
        times = curve.samples(span)
        paths.append(
            rotate(curve.orientations(times[:: len(times) // _MOST_POINTS + 1]), direction)
        )
    eye = camera(np.concatenate(paths).mean(axis=0) if view is None else _direction(view))

    ax = ax or new_figure(5, 5.2).add_subplot()
    _draw_globe(ax, eye)
    lines = []
    for curve, path in zip(curves, paths, strict=True):
        marked = curve.marked_keys(span)
        width = 1.9 if len(marked) else 1.3
        lines.append(_draw_path(ax, path @ eye.T, 0.25, color=curve.colour, linewidth=width))
        keys = rotate(curve.orientations(marked), direction) @ eye.T
        _draw_path(ax, keys, 0.35, linestyle="", marker="o", ms=5, mfc="white", mec=INK, zorder=5)
    start = paths[0][:1] @ eye.T
    _draw_path(ax, start, 0.35, linestyle="", marker="o", ms=6, color=INK, zorder=6)

    add_legend(ax, lines, [curve.label for curve in curves])
    name = f"{axis} axis" if isinstance(axis, str) else "chosen axis"
    caption = f"the body's {name} in the world; ● is the start"
    ax.text(0, -1.2, caption, ha="center", va="top", color=INK, fontsize="small")
    clear_stage(ax, 1.2)
    return figure_of(ax)


def _direction(axis: str | ArrayLike) -> Floats:
    if isinstance(axis, str):
        vector = np.array([float(axis.lower() == name) for name in "xyz"])
    else:
        vector = np.asarray(axis, dtype=np.float64)
    if vector.shape != (3,) or not 0 < np.linalg.norm(vector) < np.inf:
        raise ValueError(f"a direction is 'x', 'y', 'z' or three numbers, not {axis!r}")
    return vector / np.linalg.norm(vector)


def _draw_path(ax: Axes, seen: Floats, far_alpha: float, **style: Any) -> Line2D:
    is_near = seen[:, 2:] >= 0
    ax.plot(*np.where(is_near, np.nan, seen[:, :2]).T, alpha=far_alpha, **style)
    return ax.plot(*np.where(is_near, seen[:, :2], np.nan).T, **style)[0]


def _draw_globe(ax: Axes, eye: Floats) -> None:
    x, y = np.meshgrid(*[np.linspace(-1, 1, 200)] * 2)
    light = -0.35 * x + 0.45 * y + 0.8 * np.sqrt(np.maximum(0, 1 - x**2 - y**2))
    rim = Circle((0, 0), 1, fill=False, color="#aab3bf", linewidth=0.9)
    ax.add_patch(rim)
    ax.imshow(light, _SHADES, origin="lower", extent=(-1, 1, -1, 1)).set_clip_path(rim)

    around = np.linspace(0, 2 * np.pi, 181)
    every_30_degrees = np.radians(np.arange(-90, 90, 30))
    circles = [(around, latitude) for latitude in every_30_degrees]
    circles += [(longitude, around) for longitude in every_30_degrees]
    for longitude, latitude in circles:
        ring = np.cos(latitude)
        points = np.broadcast_arrays(
            ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)
        )
        _draw_path(ax, np.column_stack(points) @ eye.T, 0, color="#c6ccd6", linewidth=0.5, zorder=1)

    for name, seen in zip("xyz", eye.T, strict=True):
        sign, (x, y) = ("+", seen[:2]) if seen[2] >= 0 else ("−", -seen[:2])
        ax.plot(x, y, "+", color=INK, zorder=4)
        label = ax.annotate(sign + name, (x, y), (5, 5), textcoords="offset points", color=INK)
        label.set_path_effects([withStroke(linewidth=3, foreground="white")])
