"""Compile and run .trait text: one law over arrays, or a whole lattice program.

A path is one of the library's laws, such as "integrator/orientation.trait", or else a file of your
own. Compiling needs a C compiler ($CC, else cc), and what it makes is cached.
"""

import functools
import math
import operator
import os
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from . import _lusine
from ._fields import Array, Shape, Struct, Type
from ._lusine import CompileError
from ._probe import Path, Probe, read_probe

__all__ = ["CompileError", "Program", "Struct", "law", "law_program", "source"]

Progress = Callable[[float], object] | None

_FLOATS = {"single": np.float32, "double": np.float64}

# `law` takes its items through a lattice of at most this many, which stays in cache.
_BATCH = 1 << 14


def source(path: Path) -> str:
    """The text of a .trait file."""
    return _lusine.trait_source(os.fsencode(path)).decode("utf-8-sig")


class Program:
    """A compiled program with its fields, which start at zero.

    `paths` are the .trait files that `text` draws on, `sizes` gives each lattice's shape by its
    qualified name, and `precision` ("single" or "double") says what `float` is. Threads take turns
    at one program, and run different programs side by side.
    """

    def __init__(
        self,
        paths: Path | Iterable[Path],
        text: str,
        sizes: Mapping[str, int | Iterable[int]],
        precision: str = "single",
    ) -> None:
        if precision not in _FLOATS:
            raise ValueError(f"precision is {precision!r}, but must be 'single' or 'double'")
        if not isinstance(text, str):
            raise TypeError(f"text must be a str of .trait source, not {type(text).__name__}")
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise CompileError(f"<program>:{line}: error: the text holds a null character")
        if not isinstance(sizes, Mapping):
            raise TypeError("sizes must map each lattice's name to its shape, as {'demo.a': [8]}")
        files = [paths] if isinstance(paths, str | os.PathLike) else paths
        self._dtypes = {"float": _FLOATS[precision], "int": np.int32, "bool": np.bool_}
        self._fields: dict[tuple[str, str], tuple[Shape, Type]] = {}
        self._turn = threading.RLock()
        self._compiled = _lusine.Program(
            tuple(map(os.fsencode, files)),
            text,
            tuple(_lattice_size(name, shape) for name, shape in sizes.items()),
            precision == "double",
        )

    def store(self, object: str, field: str, value: Any) -> None:
        """Set a field, in its declared unit.

        The value's shape ends with the field's, and the rest broadcasts over the lattice. A struct
        takes a dict, and "outer.inner" names one of its fields.
        """
        lattice, type_ = self._field(object, field)
        parts = [
            (path, _fit_to_lattice(path, part, array, lattice))
            for path, part, array in type_.split(f"{object}.{field}", value)
        ]
        with self._turn:
            for path, array in parts:
                self._compiled.store(object, path.removeprefix(f"{object}."), array)

    def load(self, object: str, field: str) -> Any:
        """A copy of a field: an array of the lattice's shape followed by the field's."""
        arrays: list[tuple[str, str, Array]] = []
        value = self._empty(object, field, (), arrays)
        with self._turn:
            for array in arrays:
                self._compiled.load(*array)
        return value

    def run(self, entry: str, n: int = 1, *, progress: Progress = None) -> None:
        """Run an entry, such as "demo.main", `n` times.

        `progress` is called now and then with the fraction done. Ctrl-C, or an exception from
        `progress`, stops the run after a whole step.
        """
        n = _step_count(n, progress)
        with self._turn:
            self._compiled.run(entry, n, progress)

    def steps(
        self, entry: str, n: int, watched: Iterable[tuple[str, str]], *, progress: Progress = None
    ) -> list[Any]:
        """Like `run`, but return each watched (object, field) as it was after every step."""
        n = _step_count(n, progress)
        arrays: list[tuple[str, str, Array]] = []
        histories = []
        for pair in watched:
            if isinstance(pair, str) or len(pair) != 2:
                raise ValueError(f"watched must be a list of (object, field), but holds {pair!r}")
            histories.append(self._empty(*pair, (n,), arrays))
        with self._turn:
            self._compiled.steps(entry, n, tuple(arrays), progress)
        return histories

    def _field(self, object: str, field: str) -> tuple[Shape, Type]:
        if (object, field) not in self._fields:
            lattice, description = self._compiled.field(object, field)
            self._fields[object, field] = lattice, Type.read(description)
        return self._fields[object, field]

    def _empty(
        self, object: str, field: str, leading: Shape, arrays: list[tuple[str, str, Array]]
    ) -> Any:
        """Room for a field's value. Each array in it is also added to `arrays`."""
        lattice, type_ = self._field(object, field)

        def make_array(path: str, part: Type) -> Array:
            array: Array = np.empty(leading + lattice + part.shape, self._dtypes[part.kind])
            arrays.append((object, path, array))
            return array

        return type_.build(field, make_array)


def _step_count(n: int, progress: Progress) -> int:
    n = operator.index(n)
    if not 0 <= n <= sys.maxsize:
        raise ValueError(f"the number of steps is {n}, but must be from 0 to {sys.maxsize}")
    if progress is not None and not callable(progress):
        raise TypeError("progress must be a function of the fraction done, or None")
    return n


def _lattice_size(name: str, shape: int | Iterable[int]) -> tuple[str, int, int, int, int]:
    try:
        sizes = [operator.index(n) for n in (shape if isinstance(shape, Iterable) else [shape])]
    except TypeError:
        raise TypeError(f"the size of {name!r} must be whole numbers, not {shape!r}") from None
    first, second, third, *_ = (min(max(size, 0), sys.maxsize) for size in [*sizes, 1, 1, 1])
    return name, len(sizes), first, second, third


def _fit_to_lattice(path: str, part: Type, array: Array, lattice: Shape) -> Array:
    """The array packed, as one value or as a value for each site."""
    whole = lattice + part.shape
    leading = part.leading_shape(array)
    spreads = len(leading) <= len(lattice) and all(
        have in (1, want) for have, want in zip(leading[::-1], lattice[::-1], strict=False)
    )
    if not (part.fits(array) and spreads):
        everywhere = f", or {part.shape} for the same value at every site" if lattice else ""
        raise ValueError(f"{path} expects shape {whole}{everywhere}, not {array.shape}")
    if math.prod(leading) != 1 and leading != lattice:
        array = np.broadcast_to(array, whole)
    return _packed(array)


def _packed(array: Array) -> Array:
    return array if array.flags.c_contiguous and array.flags.aligned else array.copy()


def law_program(path: Path, name: str) -> str:
    """The text of the program by which `law` runs a law."""
    return read_probe(path, name).text()


def law(path: Path, name: str, precision: str = "single", /, **arguments: Any) -> Any:
    """Apply a law to arguments given by name, in its parameters' units.

    The arguments broadcast over their leading axes. A struct goes in as a dict and comes out as a
    `Struct`. An argument that bounds a loop must be one value.
    """
    probe = read_probe(path, name)
    parts, shape = probe.bind(arguments)
    count = math.prod(shape)
    fixed, varying = {}, {}
    for field, part, array in parts:
        if array.size == math.prod(part.shape):
            fixed[field] = array.reshape(part.shape)
        else:
            varying[field] = np.broadcast_to(array, shape + part.shape).reshape(count, *part.shape)

    batch = min(max(count, 1), _BATCH)
    varied = {field.partition(".")[0] for field in varying}
    single_valued = tuple(p for p in probe.parameters if p not in varied)
    setting = (_lusine.isa(), *map(os.environ.get, ("CC", "PATH", "LUSINE_CACHE")))
    program, shared = _compile_probe(probe, batch, precision, single_valued, setting)

    results: dict[str, Array] = {}

    def make_result(field: str, part: Type) -> Array:
        results[field] = np.empty((count, *part.shape), program._dtypes[part.kind])
        return results[field].reshape(shape + part.shape)

    result = probe.result.build(probe.result_field, make_result)
    with program._turn:
        for field, array in fixed.items():
            owner = probe.settings if field.partition(".")[0] in shared else probe.items
            program._compiled.store(owner, field, _packed(array))
        for start in range(0, count, batch):
            first = min(start, count - batch)  # The last batch overlaps the one before.
            for field, array in varying.items():
                program._compiled.store(probe.items, field, _packed(array[first : first + batch]))
            program.run(probe.entry)
            for field, array in results.items():
                program._compiled.load(probe.items, field, array[first : first + batch])
    return result


@functools.lru_cache(maxsize=16)
def _compile_probe(
    probe: Probe, batch: int, precision: str, single_valued: tuple[str, ...], setting: object
) -> tuple[Program, tuple[str, ...]]:
    """The program, and the parameters that its items share. A new `setting` compiles afresh."""
    sizes = probe.sizes(batch)
    try:
        return Program(probe.path, probe.text(), sizes, precision), ()
    except CompileError:
        if not single_valued:
            raise
    # A parameter that bounds a loop must be the same at every site.
    return Program(probe.path, probe.text(single_valued), sizes, precision), single_valued


# Another thread may be holding one of those programs when the process forks.
os.register_at_fork(after_in_child=_compile_probe.cache_clear)
