"""What makes the pictures look alike. It leaves Matplotlib's global settings alone."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

# Okabe and Ito's colours, which stay distinct to colour-blind eyes.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#8c6d31")
AXIS_COLOURS = ("#d55e00", "#009e73", "#0072b2")
INK = "#39424e"
MUTED = "#9aa3af"
FAINT = "#d5dae1"


def new_figure(width: float, height: float) -> Figure:
    return pyplot.figure(figsize=(width, height), layout="constrained")


def figure_of(ax: Axes) -> Figure:
    return ax.figure.figure


def add_legend(ax: Axes, lines: Sequence[Artist], labels: Sequence[str]) -> None:
    """Above the axes, where it covers nothing. A label is plain text, even with $ or _ in it."""
    legend = ax.legend(
        lines,
        [" "] * len(lines),
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=4,
        frameon=False,
        borderaxespad=0.2,
        handlelength=1.4,
        labelcolor=INK,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, parse_math=False)


def camera(towards: NDArray[Any]) -> NDArray[np.float64]:
    """Rows that point right, up and at a viewer who stands in this direction, with z upright."""
    azimuth = np.arctan2(towards[1], towards[0])
    elevation = np.arctan2(towards[2], np.hypot(towards[0], towards[1]))
    right = np.array([-np.sin(azimuth), np.cos(azimuth), 0])
    out = np.array([np.cos(azimuth), np.sin(azimuth), 0]) * np.cos(elevation)
    out[2] = np.sin(elevation)
    return np.array([right, np.cross(out, right), out])


def clear_stage(ax: Axes, reach: float) -> None:
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    ax.set_axis_off()
