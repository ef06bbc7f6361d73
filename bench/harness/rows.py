"""A row says what is timed, against whom, on which inputs and with what target."""

import subprocess
import timeit
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SIZES = (1, 100, 4_000, 8_000_000)
BOTH = ("float64", "float32")
LAYOUTS = ("contiguous", "strided", "broadcast")

# The size that fits in a core's cache, at which layouts and instruction sets are varied.
CACHED = 4_000

# Larger inputs repeat after this many items, which is more than a branch predictor remembers.
PERIOD = 100_003


@dataclass(frozen=True)
class Case:
    """One setting of a row. It also makes seeded inputs of its size, precision and layout."""

    size: int
    precision: str = "float64"
    layout: str = "contiguous"
    threads: int = 1
    isa: str = ""

    def normal(self, *shape: int, seed: int = 0, shared: bool = False) -> Array:
        """An array (size, *shape). If `shared`, it is one item in the broadcast layout."""
        return self._arrange(self._draw(shape, seed), shared)

    def quaternions(self, seed: int = 0, shared: bool = False) -> Array:
        items = self._draw((4,), seed)
        return self._arrange(items / np.linalg.norm(items, axis=1, keepdims=True), shared)

    def _draw(self, shape: tuple[int, ...], seed: int) -> Array:
        rng = np.random.default_rng([seed, *shape])
        return rng.normal(size=(min(self.size, PERIOD), *shape))

    def _arrange(self, items: Array, shared: bool) -> Array:
        items = items.astype(self.precision)
        if shared and self.layout == "broadcast":
            return items[0]
        items = np.resize(items, (self.size, *items.shape[1:]))
        return np.repeat(items, 2, axis=0)[::2] if self.layout == "strided" else items


class Call:
    """`function(*arguments, **keywords)`, to be timed with no wrapper around it."""

    def __init__(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> None:
        self.function, self.arguments, self.keywords = function, arguments, keywords
        self.read: Callable[[Any], Any] = lambda returned: returned

    def then(self, read: Callable[[Any], Any]) -> "Call":
        """Take the answer from `read(returned)`, which is not timed."""
        self.read = read
        return self

    def into(self, result: Array) -> "Call":
        """Take the answer from an array that the call fills."""
        return self.then(lambda _: result)

    def answer(self) -> Any:
        return self.read(self.function(*self.arguments, **self.keywords))

    def repeater(self, clock: Callable[[], float]) -> Callable[[int], float]:
        """A function that makes the call so many times, and returns the seconds that took."""
        positional = {f"_{i}": argument for i, argument in enumerate(self.arguments)}
        written = [*positional, *(f"{name}={name}" for name in self.keywords)]
        scope = {"_function": self.function, **positional, **self.keywords}
        return timeit.Timer(f"_function({', '.join(written)})", timer=clock, globals=scope).timeit


def command(*words: object) -> Call:
    """A whole process. It runs in a scratch folder, where `inputs` may have written files."""
    return Call(subprocess.run, [str(word) for word in words], check=True, capture_output=True)


def difference(ours: Array, theirs: Array) -> float:
    """The largest error, relative to our largest value if that is above one."""
    return float(np.max(np.abs(ours - theirs)) / max(1.0, np.max(np.abs(ours))))


def rotation_difference(ours: Array, theirs: Array) -> float:
    """The same for quaternions, whose signs are free."""
    signs = np.where(np.sum(ours * theirs, axis=-1, keepdims=True) < 0, -1, 1)
    return difference(ours, signs * theirs)


@dataclass(frozen=True)
class Moves:
    """The floats that an item reads and writes, from which the limit is timed."""

    read: int
    written: int
    in_place: bool = False  # What is written is among what was read.


@dataclass(frozen=True)
class Target:
    """It is met if any bound that it states holds."""

    times: float | None = None  # This many times as fast as the fastest peer,
    peer: str | None = None  # or as this one.
    near_limit: float | None = None  # At most this many times the limit's time.
    near_cached: float | None = None  # At most this many times our own time for items in cache.
    seconds: float | None = None  # At most this long a call.


# Takes a case's inputs and sets up, untimed, the call to time; None if it cannot do that case.
# It imports its own peer, so that a missing one is skipped.
Side = Callable[..., Call | None]


@dataclass(frozen=True)
class Row:
    name: str
    inputs: Callable[[Case], Sequence[Any]]
    ours: Side
    peers: Mapping[str, Side] = field(default_factory=dict)
    interface: str = "Python"  # Or "C", "inline C" or "command".

    sizes: Sequence[int] = SIZES
    precisions: Sequence[str] = ("float64",)
    layouts: Sequence[str] = ("contiguous",)
    threaded_sizes: Sequence[int] | None = None  # Also run on all threads. By default, the largest.
    steps: int = 1  # How often one call works on each item.

    compare: Callable[[Array, Array], float] = difference
    tolerance: float | None = None  # By default 1e-9, or 1e-4 in float32.
    unlike: Sequence[str] = ()  # Peers that do the nearest job, so their answer is another.

    moves: Moves | None = None
    target: Target | Callable[[Case], Target] = Target(times=2, near_limit=1.2)
    # The least gain from a second thread at the largest size. Other rows and sizes must not lose.
    scaling: float | None = None

    @property
    def middle_size(self) -> int:
        return min(self.sizes, key=lambda size: abs(np.log(size / CACHED)))

    def cases(self, threads: int, isa: str, is_forced: bool) -> Iterator[Case]:
        """Every size in every precision; the other factors are varied one at a time."""
        usual = self.precisions[0]
        if threads > 1:
            sizes = [max(self.sizes)] if self.threaded_sizes is None else self.threaded_sizes
            yield from (Case(size, usual, self.layouts[0], threads, isa) for size in sizes)
            return
        for precision in self.precisions:
            for size in [self.middle_size] if is_forced else sorted(self.sizes):
                yield Case(size, precision, self.layouts[0], threads, isa)
        if not is_forced:
            for layout in self.layouts[1:]:
                yield Case(self.middle_size, usual, layout, threads, isa)
