"""Building and sampling splines, on random orientations at uneven times."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

import lusine as lu
from harness import Array, Call, Case, Moves, Row, Target, lusine_c, native, rotation_difference

# In the order of lu_method.
METHODS = ("smooth", "slerp", "squad", "squad-weighted", "catmull-rom", "barry-goldman", "cubic")
KEYS = 5_001
SAMPLES = 500_000
BODY = 1  # As lu_frame numbers it.

# The splines package takes some 100 µs a sample, and more a key.
MOST_FOR_SPLINES = 100


@functools.cache
def keys(count: int) -> tuple[Array, Array]:
    """The last key repeats the first, for the peers that only draw closed curves."""
    case = Case(count)
    t = np.cumsum(np.random.default_rng(0).uniform(0.05, 1, count))
    q = case.quaternions()
    q[0] *= np.sign(q[0, 3])
    q[-1] = q[0]
    return t, lu.unflip(q)


def queries(case: Case, is_sorted: bool = True) -> tuple[Array, Array, Any]:
    """Times away from the ends, where open and closed curves differ."""
    t, q = keys(KEYS)
    at = np.linspace(t[1], t[-2], case.size)
    if not is_sorted:
        np.random.default_rng(1).shuffle(at)
    return t, q, float(t[KEYS // 2] + 0.03) if case.size == 1 else at


def scipy_curve(method: str, t: Array, q: Array) -> Any:
    from scipy.spatial.transform import Rotation, RotationSpline, Slerp

    return (Slerp if method == "slerp" else RotationSpline)(t, Rotation.from_quat(q))


def scipy_sample(method: str, order: int, t: Array, q: Array, at: Any) -> Call:
    curve = scipy_curve(method, t, q)
    return Call(curve, at, order) if order else Call(curve, at).then(lambda r: r.as_quat())


def quaternionic_squad(t: Array, q: Array, at: Any) -> Call:
    import quaternionic

    rotors = quaternionic.array(lu.to_wxyz(q))
    call = Call(quaternionic.squad, rotors, t, np.atleast_1d(at))
    return call.then(lambda r: lu.from_wxyz(r.ndarray).reshape(*np.shape(at), 4))


def numpy_quaternion_squad(t: Array, q: Array, at: Any) -> Call:
    import quaternion

    call = Call(quaternion.squad, quaternion.as_quat_array(lu.to_wxyz(q)), t, np.atleast_1d(at))
    return call.then(lambda r: lu.from_wxyz(quaternion.as_float_array(r)).reshape(*np.shape(at), 4))


def splines_builder(method: str, t: Array, q: Array) -> Callable[[], Any]:
    from splines import quaternion

    rotations = [quaternion.UnitQuaternion.from_unit_xyzw(key) for key in q[:-1].tolist()]
    kind = {
        "squad-weighted": quaternion.Squad,
        "catmull-rom": functools.partial(quaternion.CatmullRom, endconditions="closed"),
        "barry-goldman": quaternion.BarryGoldman,
    }[method]
    return functools.partial(kind, rotations, t.tolist())


@functools.cache
def splines_curve(method: str) -> Any:
    return splines_builder(method, *keys(KEYS))()


def splines_sample(method: str, t: Array, q: Array, at: Any) -> Call | None:
    if np.size(at) > MOST_FOR_SPLINES:
        return None
    call = Call(splines_curve(method).evaluate, at)
    return call.then(lambda r: np.array([one.xyzw for one in r] if np.ndim(at) else r.xyzw))


def sampling_peers(method: str) -> dict[str, Any]:
    if method == "squad":
        return {"quaternionic": quaternionic_squad, "numpy-quaternion": numpy_quaternion_squad}
    if method in ("smooth", "slerp", "cubic"):
        return {"SciPy": functools.partial(scipy_sample, method, 0)}
    return {"splines": functools.partial(splines_sample, method)}


def sampling_target(method: str, is_sorted: bool, case: Case) -> Target:
    if method == "smooth" and case.size == 1:
        return Target(times=20, peer="SciPy")
    if method == "smooth" and case.size == SAMPLES and is_sorted:
        return Target(times=40, peer="SciPy")
    if method == "squad" and case.size == SAMPLES and is_sorted:
        return Target(times=20, peer="quaternionic")
    return Target(times=2)


def sample_in_python(method: str, t: Array, q: Array, at: Any) -> Call:
    return Call(lu.Spline(t, q, method), at)


def sample_in_c(method: str, t: Array, q: Array, at: Any) -> Call:
    spline = native("spline.c", "create", METHODS.index(method), len(t), t, q).answer()
    out = np.empty((*np.shape(at), 4))
    return lusine_c("lu_spline_evaluate", spline, np.size(at), np.atleast_1d(at), out).into(out)


def sampling_row(method: str, interface: str, is_sorted: bool) -> Row:
    sizes = (1, 100, SAMPLES) if is_sorted else (SAMPLES,)
    # In C, only the default's peer is timed again, to keep the run short.
    has_peers = interface == "Python" or method == "smooth"
    return Row(
        f"spline {method}" + ("" if is_sorted else ", unsorted"),
        inputs=functools.partial(queries, is_sorted=is_sorted),
        ours=functools.partial(sample_in_c if interface == "C" else sample_in_python, method),
        peers=sampling_peers(method) if has_peers else {},
        interface=interface,
        sizes=sizes,
        threaded_sizes=sizes[-1:] if method == "smooth" else (),
        compare=rotation_difference,
        # SciPy's cubic diverges on these keys, and numpy-quaternion flips its control points.
        unlike=("SciPy", "numpy-quaternion") if method != "slerp" else (),
        target=functools.partial(sampling_target, method, is_sorted),
    )


def rate_in_python(name: str, t: Array, q: Array, at: Any) -> Call:
    return Call(getattr(lu.Spline(t, q), name), at, "body")


def rate_in_c(name: str, t: Array, q: Array, at: Any) -> Call:
    spline = native("spline.c", "create", METHODS.index("smooth"), len(t), t, q).answer()
    out = np.empty((len(at), 3))
    return lusine_c(f"lu_spline_{name}", spline, BODY, len(at), at, out).into(out)


def rate_row(name: str, order: int, interface: str) -> Row:
    return Row(
        f"spline {name}",
        inputs=queries,
        ours=functools.partial(rate_in_c if interface == "C" else rate_in_python, name),
        peers={"SciPy": functools.partial(scipy_sample, "smooth", order)},
        interface=interface,
        sizes=(4_000,) if interface == "C" else (1, 100, SAMPLES),
        threaded_sizes=() if interface == "C" else None,
        unlike=("SciPy",),
    )


def build_in_python(method: str, t: Array, q: Array) -> Call:
    return Call(lu.Spline, t, q, method).then(lambda s: s(t[len(t) // 2]))


def build_in_c(method: str, t: Array, q: Array) -> Call:
    middle = np.empty(4)
    return native("spline.c", "build", METHODS.index(method), len(t), t, q, middle).into(middle)


def scipy_build(method: str, t: Array, q: Array) -> Call | None:
    if len(t) > KEYS:
        return None
    return Call(scipy_curve, method, t, q).then(lambda curve: curve(t[len(t) // 2]).as_quat())


def splines_build(method: str, t: Array, q: Array) -> Call | None:
    if len(t) > MOST_FOR_SPLINES:
        return None
    call = Call(splines_builder(method, t, q))
    return call.then(lambda curve: np.array(curve.evaluate(t[len(t) // 2]).xyzw))


def building_target(method: str, case: Case) -> Target:
    if case.size > KEYS:
        return Target(near_cached=2)  # Time is linear in keys.
    return Target(times=10 if method == "smooth" and case.size == KEYS else 2)


def building_row(method: str, interface: str) -> Row:
    peers: dict[str, Any] = {}
    if method in ("smooth", "slerp", "cubic"):
        peers["SciPy"] = functools.partial(scipy_build, method)
    elif method != "squad":  # Its peers build it again in every call.
        peers["splines"] = functools.partial(splines_build, method)
    grows = method == "smooth" and interface == "Python"
    return Row(
        f"build {method}",
        inputs=lambda case: keys(case.size),
        ours=functools.partial(build_in_c if interface == "C" else build_in_python, method),
        peers=peers,
        interface=interface,
        sizes=(100, 4_000, KEYS, 1_000_000, 10_000_000) if grows else (100, KEYS),
        threaded_sizes=(1_000_000,) if grows else (),
        compare=rotation_difference,
        target=functools.partial(building_target, method),
    )


def quaternionic_unflip(q: Array) -> Call:
    import quaternionic

    call = Call(quaternionic.unflip_rotors, quaternionic.array(lu.to_wxyz(q)), axis=-2)
    return call.then(lambda r: lu.from_wxyz(r.ndarray))


def unflip_in_c(q: Array) -> Call:
    return lusine_c("lu_unflip", len(q), q, out := np.empty_like(q)).into(out)


def unflip_row(interface: str) -> Row:
    return Row(
        "unflip",
        inputs=lambda case: (case.quaternions(),),
        ours=unflip_in_c if interface == "C" else lambda q: Call(lu.unflip, q),
        peers={"quaternionic": quaternionic_unflip},
        interface=interface,
        sizes=(4_000,) if interface == "C" else (100, 4_000, 1_000_000),
        threaded_sizes=(),
        moves=Moves(4, 4),
    )


def arrivals_in_c(t: Array, q: Array) -> Call:
    return native("spline.c", "arrivals", len(t), t, q, out := np.empty_like(t)).into(out)


peerless_row = functools.partial(Row, sizes=(4_000,), threaded_sizes=())

ROWS = [
    *(sampling_row(method, side, True) for method in METHODS for side in ("Python", "C")),
    *(sampling_row(method, "Python", False) for method in ("smooth", "slerp", "squad")),
    sampling_row("smooth", "C", False),
    *(rate_row("velocity", 1, side) for side in ("Python", "C")),
    *(rate_row("acceleration", 2, side) for side in ("Python", "C")),
    peerless_row(
        "spline min-torque",
        lambda case: (*keys(100), np.linspace(*keys(100)[0][[0, -1]], case.size)),
        functools.partial(sample_in_python, "min-torque"),
    ),
    peerless_row(
        "spline at constant speed",
        queries,
        lambda t, q, at: Call(lu.Spline(t, q).constant_speed(), at),
    ),
    peerless_row(
        "build at constant speed",
        lambda case: keys(case.size),
        lambda t, q: Call(lu.Spline(t, q).constant_speed),
    ),
    peerless_row(
        "build at constant speed", lambda case: keys(case.size), arrivals_in_c, interface="C"
    ),
    *(building_row(method, "Python") for method in METHODS),
    building_row("smooth", "C"),
    unflip_row("Python"),
    unflip_row("C"),
]
