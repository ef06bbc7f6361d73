"""Pictures of splines, on Matplotlib.

Each function takes one spline, a list of them, or a dict of them by label. Those that draw on one
pair of axes take an optional `ax`, and all but `animate` return the figure.
"""

try:
    import matplotlib  # noqa: F401
except ModuleNotFoundError as error:
    message = "pictures need Matplotlib: pip install matplotlib"
    raise ModuleNotFoundError(message, name=error.name) from None

from ._animation import Animation, animate
from ._curves import splines
from ._graphs import acceleration, euler, speed
from ._overview import overview
from ._sphere import sphere

__all__ = [
    "Animation",
    "acceleration",
    "animate",
    "euler",
    "overview",
    "speed",
    "sphere",
    "splines",
]
