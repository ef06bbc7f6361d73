"""Quantities against time."""

from collections.abc import Callable
from itertools import cycle, islice
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogFormatter

from .. import Spline, to_euler
from ._curves import Curve, Floats, Span, Splines, curves_of
from ._style import AXIS_COLOURS, FAINT, INK, MUTED, add_legend, figure_of, new_figure

_COLUMNS = 2000  # More than a picture has pixels across.
_DECADES = 4
_LINE_STYLES: tuple[Any, ...] = ("-", "--", ":", "-.")


def speed(splines: Splines, *, span: Span = None, ax: Axes | None = None) -> Figure:
    """|ω| against time, with the keys marked. `span` is a start and an end on the time axis."""
    ax, _ = _draw_lengths(splines, Spline.velocity, span, ax)
    ax.set_ylabel("|ω| (rad/s)")
    ax.set_ylim(bottom=0)
    return figure_of(ax)


def acceleration(
    splines: Splines, *, log: bool = True, span: Span = None, ax: Axes | None = None
) -> Figure:
    """|dω/dt| against time. A jump of velocity at a key is not drawn: see `speed` for those."""
    ax, lengths = _draw_lengths(splines, Spline.acceleration, span, ax)
    ax.set_ylabel("|dω/dt| (rad/s²)")
    if log and lengths.max() > 0:
        # Natural ends and steady turns go to zero, which must not squeeze the rest.
        usual = np.quantile(lengths[lengths > lengths.max() / 10**_DECADES], 0.02)
        ax.set_yscale("log")
        ax.yaxis.set_major_formatter("{x:g}")
        ax.yaxis.set_minor_formatter(LogFormatter())
        ax.set_ylim(usual / 2, 1.5 * lengths.max())
    else:
        ax.set_ylim(bottom=0)
    return figure_of(ax)


def euler(
    splines: Splines,
    seq: str = "ZYX",
    *,
    continuous: bool = True,
    span: Span = None,
    ax: Axes | None = None,
) -> Figure:
    """Euler angles against time, in degrees. `continuous` lets them run on past ±180°.

    The default sequence gives yaw, pitch and roll. Each spline has a line style of its own.
    """
    curves = curves_of(splines)
    ax = _time_axes(curves, span, ax)
    names = [f"about {letter}" for letter in seq]
    if seq == "ZYX":
        names = ["yaw (Z)", "pitch (Y)", "roll (X)"]
    styles = list(islice(cycle(_LINE_STYLES), len(curves)))
    for curve, style in zip(curves, styles, strict=True):
        times = curve.samples(span)
        angles = to_euler(seq, curve.orientations(times), degrees=True)
        for angle, colour in zip(angles.T, AXIS_COLOURS[::-1], strict=True):
            shown = np.unwrap(angle, period=360) if continuous else angle
            _draw_line(ax, times, shown, color=colour, linestyle=style)

    handles = [Line2D([], [], color=colour) for colour in AXIS_COLOURS[::-1]]
    if len(curves) > 1:
        handles += [Line2D([], [], color=INK, linestyle=style) for style in styles]
        names += [curve.label for curve in curves]
    add_legend(ax, handles, names)
    ax.set_ylabel("angle (degrees)")
    return figure_of(ax)


def _draw_lengths(
    splines: Splines, rate: Callable[[Spline, Any], Floats], span: Span, ax: Axes | None
) -> tuple[Axes, Floats]:
    curves = curves_of(splines)
    ax = _time_axes(curves, span, ax)
    lines = []
    for curve in curves:
        times = curve.samples(span)
        vectors = rate(curve.spline, curve.own_times(times))
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        lines.append(_draw_line(ax, times, lengths, color=curve.colour))
    add_legend(ax, lines, [curve.label for curve in curves])
    return ax, np.concatenate([line.get_ydata() for line in lines])


def _time_axes(curves: list[Curve], span: Span, ax: Axes | None) -> Axes:
    starts, ends = zip(*(curve.bounds(span) for curve in curves), strict=True)
    ax = ax or new_figure(8, 3.6).add_subplot()
    for key in np.unique(np.concatenate([curve.marked_keys(span) for curve in curves])):
        ax.axvline(key, color=MUTED, linewidth=0.8, linestyle=(0, (3, 3)), zorder=1)
    margin = 0.005 * (max(ends) - min(starts))
    ax.set_xlim(min(starts) - margin, max(ends) + margin)
    ax.set_xlabel(curves[0].time_label)
    ax.xaxis.label.set_color(INK)
    ax.yaxis.label.set_color(INK)
    ax.grid(axis="y", color=FAINT, linewidth=0.5)
    ax.set_axisbelow(True)
    for side in ("top", "right", "left"):
        ax.spines[side].set_visible(False)
    ax.spines["bottom"].set_color(INK)
    ax.tick_params(which="both", colors=INK, left=False)
    return ax


def _draw_line(ax: Axes, times: Floats, values: Floats, **style: Any) -> Line2D:
    """A long line is cut down to the least and greatest value in each column, so spikes stay."""
    is_long = len(times) > 10 * _COLUMNS
    if is_long:
        edges = np.linspace(times[0], times[-1], _COLUMNS, endpoint=False)
        firsts = np.unique(np.searchsorted(times, edges))
        extremes = [np.minimum.reduceat(values, firsts), np.maximum.reduceat(values, firsts)]
        times, values = np.repeat(times[firsts], 2), np.column_stack(extremes).ravel()
    return ax.plot(times, values, linewidth=1.2 if is_long else 1.7, **style)[0]
