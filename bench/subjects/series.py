"""Integration, rates from samples, torque, the least-torque curve and splines of vectors."""

import functools
from typing import Any

import numpy as np

import lusine as lu
from harness import Array, Call, Case, Moves, Row, Target, lusine_c, native, rotation_difference

from .spline import KEYS, METHODS, keys, splines_builder

MANY = 1_000_000
INTEGRATION_TARGETS = {100: Target(times=2), 4_000: Target(times=1000), MANY: Target(near_cached=2)}


def coning(case: Case) -> tuple[Array, Array, Array]:
    """A cone of 10 degrees at 2 Hz, sampled at 200 Hz: times, orientations and world velocities."""
    t = np.arange(case.size) / 200
    tilt, rate = np.pi / 18, 4 * np.pi
    c, s = np.cos(rate * t), np.sin(rate * t)
    q = lu.from_rotvec(tilt * np.stack([c, s, 0 * t], axis=1))
    w = rate * np.stack([-np.sin(tilt) * s, np.sin(tilt) * c, 0 * t + 1 - np.cos(tilt)], axis=1)
    return t, q, w


def integrate_in_c(t: Array, q: Array, w: Array) -> Call:
    return native("series.c", "integrate", len(t), t, w, out := np.empty_like(q)).into(out)


def quaternionic_integrate(t: Array, q: Array, w: Array) -> Call | None:
    import quaternionic

    if len(t) > 4_000:
        return None
    call = Call(quaternionic.array.from_angular_velocity, w, t)
    return call.then(lambda r: lu.from_wxyz(r.ndarray))


def held_steps(t: Array, w: Array) -> Array:
    q = np.empty((len(t), 4))
    x, y, z, s = 0.0, 0.0, 0.0, 1.0
    q[0] = x, y, z, s
    for i in range(len(t) - 1):
        rate = np.sqrt(w[i, 0] ** 2 + w[i, 1] ** 2 + w[i, 2] ** 2)
        half = 0.5 * rate * (t[i + 1] - t[i])
        scale = np.sin(half) / rate if rate > 0 else 0.0
        a, b, c, d = scale * w[i, 0], scale * w[i, 1], scale * w[i, 2], np.cos(half)
        x, y, z, s = (
            d * x + a * s + b * z - c * y,
            d * y + b * s + c * x - a * z,
            d * z + c * s + a * y - b * x,
            d * s - a * x - b * y - c * z,
        )
        shrink = 1 / np.sqrt(x * x + y * y + z * z + s * s)
        x, y, z, s = x * shrink, y * shrink, z * shrink, s * shrink
        q[i + 1] = x, y, z, s
    return q


def numba_held_steps(t: Array, q: Array, w: Array) -> Call:
    import numba

    return Call(numba.njit(held_steps, fastmath=True, cache=True), t, w)


def integration_row(interface: str) -> Row:
    def in_python(t: Array, q: Array, w: Array) -> Call:
        return Call(lu.integrate, t, w, frame="world")

    return Row(
        "integrate",
        inputs=coning,
        ours=integrate_in_c if interface == "C" else in_python,
        peers={"quaternionic": quaternionic_integrate},
        interface=interface,
        sizes=tuple(INTEGRATION_TARGETS),
        compare=rotation_difference,
        tolerance=1e-6,
        moves=Moves(4, 4),
        target=lambda case: INTEGRATION_TARGETS[case.size],
    )


def quaternionic_rates(t: Array, q: Array, w: Array) -> Call:
    import quaternionic

    return Call(quaternionic.array(lu.to_wxyz(q)).to_angular_velocity, t)


def scipy_rates(t: Array, q: Array, w: Array) -> Call | None:
    from scipy.spatial.transform import Rotation, RotationSpline

    rotations = Rotation.from_quat(q)
    return Call(lambda: RotationSpline(t, rotations)(t, 1)) if len(t) <= 4_000 else None


def rates_in_c(t: Array, q: Array, w: Array) -> Call:
    return native("series.c", "body_rates", len(t), t, q, out := np.empty_like(w)).into(out)


def components_in_c(t: Array, q: Array, w: Array) -> Call:
    out = np.empty_like(w)
    return lusine_c("lu_angular_velocity_of_components", len(t), t, q, 0, out).into(out)


def positions(case: Case) -> tuple[Array, Array, Array]:
    """A regular recording, to be resampled at as many other times."""
    t, _, w = coning(case)
    return t, w, np.linspace(0, t[-1] - 0.001, case.size)


def resample_in_python(order: int, t: Array, values: Array, at: Array) -> Call:
    sample = lu.VectorSpline.derivative if order else lu.VectorSpline.__call__
    return Call(lambda: sample(lu.VectorSpline(t, values), at))


def resample_in_c(order: int, t: Array, values: Array, at: Array) -> Call:
    out = np.empty_like(values)
    return native("series.c", "resample", len(t), t, values, len(at), at, order, out).into(out)


def scipy_resample(order: int, t: Array, values: Array, at: Array) -> Call:
    from scipy.interpolate import CubicSpline

    return Call(lambda: CubicSpline(t, values)(at, order))


def vector_row(order: int, interface: str, sizes: tuple[int, ...]) -> Row:
    return Row(
        "vector spline, built and " + ("differentiated" if order else "sampled"),
        inputs=positions,
        ours=functools.partial(resample_in_c if interface == "C" else resample_in_python, order),
        peers={"SciPy": functools.partial(scipy_resample, order)},
        interface=interface,
        sizes=sizes,
        threaded_sizes=(),
    )


def study(t: Array, q: Array) -> Array:
    """The sampled mean torque of three classical curves, at 100 samples a key."""
    curves = (
        lu.Spline(t, q, "squad-weighted", closed=True),
        lu.Spline(t, q, "catmull-rom", closed=True),
        lu.Spline(t, q, "squad"),
    )
    return np.array([curve.torque(100 * (len(t) - 1)).mean for curve in curves])


def sampled_mean(rotors: Any, at: Array) -> float:
    from scipy.interpolate import CubicSpline

    sizes = np.linalg.norm(CubicSpline(at, rotors.to_angular_velocity(at))(at, 1), axis=1)
    return float(CubicSpline(at, sizes).integrate(at[0], at[-1]) / (at[-1] - at[0]))


def peers_study(t: Array, q: Array) -> Call | None:
    import quaternionic

    builders = [splines_builder(method, t, q) for method in ("squad-weighted", "catmull-rom")]

    def run() -> Array:
        at = np.linspace(t[0], t[-1], 100 * (len(t) - 1))
        drawn = [quaternionic.array([r.wxyz for r in build().evaluate(at)]) for build in builders]
        drawn.append(quaternionic.squad(quaternionic.array(lu.to_wxyz(q)), t, at))
        return np.array([sampled_mean(rotors, at) for rotors in drawn])

    return Call(run) if len(t) < KEYS else None


def peers_sampled_torque(t: Array, q: Array) -> Call:
    import quaternionic

    rotors, at = quaternionic.array(lu.to_wxyz(q)), np.linspace(t[0], t[-1], 100 * len(t))
    return Call(lambda: sampled_mean(quaternionic.squad(rotors, t, at), at))


def squad_in_c(t: Array, q: Array) -> Any:
    return native("spline.c", "create", METHODS.index("squad"), len(t), t, q).answer()


def torque_in_c(t: Array, q: Array) -> Call:
    return native("series.c", "torque", squad_in_c(t, q), out := np.empty(4)).then(lambda _: out[0])


def sampled_torque_in_c(t: Array, q: Array) -> Call:
    call = native("series.c", "sampled_torque", squad_in_c(t, q), 100 * len(t), out := np.empty(4))
    return call.then(lambda _: out[0])


def compare_in_c(t: Array, q: Array) -> Call:
    return native("series.c", "compare", len(t), t, q, out := np.empty(len(METHODS) + 1)).into(out)


def of_keys(case: Case) -> tuple[Array, Array]:
    return keys(case.size)


rates_row = functools.partial(Row, inputs=coning, sizes=(100, 4_000, MANY), threaded_sizes=())
torque_row = functools.partial(
    Row, inputs=of_keys, sizes=(KEYS,), peers={"quaternionic with SciPy": peers_sampled_torque}
)
compare_row = functools.partial(Row, "compare", of_keys, sizes=(100,), threaded_sizes=())

ROWS = [
    integration_row("Python"),
    integration_row("C"),
    rates_row(
        "integrate, held",
        ours=lambda t, q, w: Call(lu.integrate, t, w, frame="world", hold=True),
        peers={"Numba": numba_held_steps},
    ),
    rates_row(
        "angular_velocity",
        ours=lambda t, q, w: Call(lu.angular_velocity, t, q, "body"),
        peers={"SciPy": scipy_rates},
        unlike=("SciPy",),  # At the ends.
    ),
    rates_row(
        "angular_velocity",
        ours=rates_in_c,
        peers={"SciPy": scipy_rates},
        interface="C",
        sizes=(4_000,),
        unlike=("SciPy",),
    ),
    rates_row(
        "angular_velocity of components",
        ours=lambda t, q, w: Call(lu.angular_velocity, t, q, method="components"),
        peers={"quaternionic": quaternionic_rates},
    ),
    rates_row(
        "angular_velocity of components",
        ours=components_in_c,
        peers={"quaternionic": quaternionic_rates},
        interface="C",
        sizes=(100, 4_000),
    ),
    vector_row(0, "Python", (100, 4_000, MANY)),
    vector_row(0, "C", (100, 4_000)),
    vector_row(1, "Python", (4_000,)),
    vector_row(1, "C", (4_000,)),
    torque_row(
        "torque of squad, sampled",
        ours=lambda t, q: Call(lambda: lu.Spline(t, q, "squad").torque(100 * len(t)).mean),
    ),
    torque_row(
        "torque of squad, sampled",
        ours=sampled_torque_in_c,
        interface="C",
        peers={},
        threaded_sizes=(),
    ),
    torque_row(
        "torque of squad, exact",
        ours=lambda t, q: Call(lambda: lu.Spline(t, q, "squad").torque().mean),
        unlike=("quaternionic with SciPy",),
    ),
    torque_row("torque of squad, exact", ours=torque_in_c, interface="C", peers={}),
    compare_row(ours=lambda t, q: Call(lu.compare, t, q)),
    compare_row(ours=compare_in_c, interface="C"),
    Row(
        "torque study",
        inputs=of_keys,
        ours=lambda t, q: Call(study, t, q),
        peers={"splines, quaternionic and SciPy": peers_study},
        # The peers take the same time a key at any size, and too long at the larger.
        sizes=(201, KEYS),
        threaded_sizes=(),
        target=lambda case: Target(times=100) if case.size < KEYS else Target(seconds=0.24),
    ),
    Row(
        "build min-torque",
        inputs=of_keys,
        ours=lambda t, q: Call(lu.Spline, t, q, "min-torque").then(lambda curve: curve(t[1])),
        sizes=(100, KEYS, 50_000),
        threaded_sizes=(KEYS,),
        target=lambda case: Target(seconds=2 * max(case.size, KEYS) / KEYS),
    ),
]
