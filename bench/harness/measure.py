"""Checking that the sides of a row agree, and timing them in turns."""

import os
import resource
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

import lusine as lu

from .native import MissingPeer, limit, lusine_library
from .rows import CACHED, Array, Call, Case, Row, Target

OURS, ALONE, LIMIT = "(ours)", "(ours on one thread)", "(limit)"

TURN_SECONDS = 0.002  # Long against the clock's grain, and short enough to fall between noises.
MOST_TURNS = 9
CASE_SECONDS = 0.6  # After which no further round of turns begins.
COMPARED_ITEMS = 50_000
# A peer this far behind the fastest, on items enough to hide its overheads, sits out larger cases.
OUTCLASSED = 4
OUTCLASSED_SECONDS = 0.5  # Unless it would be done this soon anyway.


@dataclass
class Result:
    """Times are the least seconds that one call took."""

    subject: str
    name: str
    interface: str
    case: Case
    items: int
    target: Target
    ours: float = 0.0
    peers: dict[str, float] = field(default_factory=dict)
    limit: float | None = None
    cached: float | None = None  # What the call would take if each thread kept our pace in cache.
    alone: float | None = None
    scaling: float | None = None
    unlike: tuple[str, ...] = ()
    skipped: dict[str, str] = field(default_factory=dict)
    differing: dict[str, float] = field(default_factory=dict)


def cpu_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def use_threads(count: int) -> None:
    lu.set_threads(count)
    lusine_library().lu_set_threads(count)
    os.environ["LUSINE_THREADS"] = str(count)


def sample(answer: Any) -> Array:
    """A copy of evenly spaced items, since a later call may overwrite the answer."""
    items = np.atleast_1d(np.squeeze(np.asarray(answer)))
    if len(items) > COMPARED_ITEMS:
        items = items[np.linspace(0, len(items) - 1, COMPARED_ITEMS).astype(int)]
    return items.astype(np.float64)


def disagreement(row: Row, ours: Array, theirs: Array) -> float:
    return row.compare(ours, theirs) if ours.shape == theirs.shape else np.inf


def on_one_thread(repeat: Callable[[int], float], threads: int) -> Callable[[int], float]:
    def repeat_alone(times: int) -> float:
        use_threads(1)
        seconds = repeat(times)
        use_threads(threads)
        return seconds

    return repeat_alone


def time_in_turns(sides: dict[str, Callable[[int], float]]) -> dict[str, float]:
    best = dict.fromkeys(sides, np.inf)
    times = dict.fromkeys(sides, 1)

    # Any turn may lengthen, since a noise can make one short call pass for a whole turn.
    def take_turn(name: str) -> None:
        while (seconds := sides[name](times[name])) < TURN_SECONDS:
            times[name] = int(times[name] * min(30, 1.5 * TURN_SECONDS / max(seconds, 1e-9))) + 1
        best[name] = min(best[name], seconds / times[name])

    for name in sides:
        take_turn(name)

    # A side that is hopelessly behind gives up its turns, so that the close ones get more.
    fastest_peer = min((best[name] for name in best.keys() - {OURS, ALONE, LIMIT}), default=0)
    hopeless = max(OUTCLASSED * fastest_peer, 10 * TURN_SECONDS)
    close = [name for name in sides if name in (OURS, ALONE, LIMIT) or best[name] < hopeless]
    deadline = time.perf_counter() + CASE_SECONDS
    for _ in range(MOST_TURNS):
        for name in close:
            take_turn(name)
        if time.perf_counter() > deadline:
            break
    return best


def agreeing_peers(
    row: Row, names: Iterable[str], inputs: Any, ours: Array, result: Result
) -> Iterator[tuple[str, Call]]:
    tolerance = row.tolerance or (1e-4 if result.case.precision == "float32" else 1e-9)
    for name in names:
        try:
            call = row.peers[name](*inputs)
        except (ModuleNotFoundError, MissingPeer) as error:
            result.skipped[name] = str(error)
            continue
        if call is None:
            continue
        answer = call.answer()
        error = 0.0 if name in row.unlike else disagreement(row, ours, sample(answer))
        if error <= tolerance:
            yield name, call
        else:
            result.differing[name] = error


def measure_case(
    subject: str, row: Row, case: Case, peers: Iterable[str], clock: Callable[[], float]
) -> Result | None:
    inputs = row.inputs(case)
    ours = row.ours(*inputs)
    if ours is None:
        return None
    target = row.target(case) if callable(row.target) else row.target
    result = Result(subject, row.name, row.interface, case, case.size * row.steps, target)
    result.unlike = tuple(row.unlike)

    answer = ours.answer()
    is_compared = row.peers.keys() - set(row.unlike)
    expected = sample(answer if is_compared else 0)
    calls = {OURS: ours, **dict(agreeing_peers(row, peers, inputs, expected, result))}
    has_limit = case.size >= 100 or row.interface == "C"
    if row.moves and has_limit and case.layout == "contiguous":
        calls[LIMIT] = limit(row.moves, case)
    sides = {name: call.repeater(clock) for name, call in calls.items()}
    if case.threads > 1:
        sides[ALONE] = on_one_thread(sides[OURS], case.threads)
        result.scaling = row.scaling if case.size == max(row.sizes) else None

    result.peers = time_in_turns(sides)
    result.ours = result.peers.pop(OURS)
    result.alone = result.peers.pop(ALONE, None)
    if LIMIT in result.peers:
        result.limit = result.peers.pop(LIMIT) * row.steps
    return result


def contenders(row: Row, case: Case, earlier: list[Result]) -> list[str]:
    """The peers, less those that a smaller case showed to be both slow and far behind."""
    alike = [
        result
        for result in earlier
        if (result.name, result.interface) == (row.name, row.interface)
        and (result.case.precision, result.case.layout) == (case.precision, case.layout)
        and result.case.threads == 1
        and 1000 <= result.case.size < case.size
        and result.peers
    ]
    names = set(row.peers)
    for result in alike:
        slow = max(
            OUTCLASSED * case.threads * min(result.peers.values()),
            OUTCLASSED_SECONDS * result.case.size / case.size,
        )
        # This much may be the peer's overhead, which a larger case would hide.
        overhead = 1e-4
        names -= {name for name, seconds in result.peers.items() if seconds - overhead > slow}
    return [name for name in row.peers if name in names]


def measure(
    subject: str,
    cases: Iterable[tuple[Row, Case]],
    earlier: list[Result],
    clock: Callable[[], float],
) -> Iterator[Result]:
    """Yields each result, and adds it to `earlier`."""
    for row, case in cases:
        result = measure_case(subject, row, case, contenders(row, case, earlier), clock)
        if result is None:
            continue
        in_cache = replace(case, size=CACHED, threads=1)
        for other in earlier:
            if (other.name, other.interface, other.case) == (row.name, row.interface, in_cache):
                result.cached = other.ours * case.size / CACHED / case.threads
        earlier.append(result)
        yield result
