"""The other pictures on one page."""

from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from ._curves import Span, Splines, curves_of
from ._graphs import acceleration, euler, speed
from ._sphere import sphere
from ._style import new_figure


def overview(
    splines: Splines, seq: str = "ZYX", axis: str | ArrayLike = "x", *, span: Span = None
) -> Figure:
    """The sphere beside |ω|, and |dω/dt| to compare several splines or Euler angles for one."""
    curves = curves_of(splines)
    if len({curve.label for curve in curves}) == len(curves):
        splines = {curve.label: curve.spline for curve in curves}
    else:
        splines = [curve.spline for curve in curves]

    figure = new_figure(11, 4.8)
    grid = figure.add_gridspec(2, 2, width_ratios=(1, 1.5))
    globe = figure.add_subplot(grid[:, 0])
    upper = figure.add_subplot(grid[0, 1])
    lower = figure.add_subplot(grid[1, 1], sharex=upper)
    sphere(splines, axis, span=span, ax=globe)
    if len(curves) > 1:
        speed(splines, span=span, ax=upper)
        acceleration(splines, span=span, ax=lower)
    else:
        euler(splines, seq, span=span, ax=upper)
        speed(splines, span=span, ax=lower)
    for ax in (globe, lower):
        if legend := ax.get_legend():
            legend.remove()
    upper.set_xlabel("")
    upper.tick_params(labelbottom=False)
    figure.align_ylabels([upper, lower])
    return figure
