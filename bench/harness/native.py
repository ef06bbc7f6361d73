"""Calls into C, C++ and ISPC, repeated by a loop in C so that Python's overhead is not timed."""

import ctypes
import functools
import hashlib
import os
import platform
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .rows import Array, Call, Case, Moves

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "bench" / "native"
OBJECTS = ROOT / "build" / "bench" / "objects"
FAST_MATH = ("-ffast-math",)
MOST_ARGUMENTS = 12  # As in repeat.c.
CXX = os.environ.get("CXX", "c++")


class MissingPeer(Exception):
    """A compiler or a header that a peer needs is not installed."""


def build_folder() -> Path:
    return Path(os.environ["LUSINE_BENCH_BUILD"])


@functools.cache
def lusine_library() -> ctypes.CDLL:
    return ctypes.CDLL(str(build_folder() / "liblusine.so"), ctypes.RTLD_GLOBAL)


def compiler(source: Path) -> list[str]:
    # Peers use all that the processor has, unless an instruction set is forced on everyone.
    is_forced = os.environ.get("LUSINE_ISA") == "avx2"
    if source.suffix == ".ispc":
        target = "avx2-i32x8" if is_forced else "host"
        return ["ispc", "-O3", "--pic", "--woff", f"--target={target}"]
    words = [CXX if source.suffix == ".cpp" else os.environ.get("CC", "cc"), "-c", "-fPIC"]
    words += ["-O3", "-DNDEBUG", "-fopenmp", "-march=haswell" if is_forced else "-march=native"]
    if platform.machine() == "x86_64":
        words.append("-mprefer-vector-width=512")
    folders = [ROOT / "include", build_folder() / "generated", "/usr/include/eigen3"]
    return words + [f"-I{folder}" for folder in folders]


@functools.cache
def load(name: str, real: str, flags: tuple[str, ...]) -> ctypes.CDLL:
    source = SOURCES / name
    words = [*compiler(source), f"-DREAL={real}", *flags, str(source)]
    if not shutil.which(words[0]):
        raise MissingPeer(f"no {words[0]}")

    # A source that calls Lusine, inline forms included, is built again whenever that is.
    text = source.read_text()
    lusine_time = os.stat(lusine_library()._name).st_mtime_ns if "<lusine/" in text else 0
    headers = [header.read_text() for header in sorted(SOURCES.glob("*.*h"))]
    digest = hashlib.sha256(repr((words, text, headers, lusine_time)).encode()).hexdigest()
    library = OBJECTS / f"{source.stem}-{digest[:16]}.so"
    if not library.exists():
        OBJECTS.mkdir(parents=True, exist_ok=True)
        compiled = library.with_suffix(".o")
        run = subprocess.run([*words, "-o", compiled], capture_output=True, text=True)
        if "No such file" in run.stderr or "file not found" in run.stderr:
            raise MissingPeer(f"a header that {name} includes is missing")
        if run.returncode != 0:
            raise RuntimeError(run.stderr)
        # Linked apart, or -ffast-math would turn off subnormal numbers for the whole process.
        subprocess.run([CXX, "-shared", "-fopenmp", compiled, "-o", library, "-lm"], check=True)
    return ctypes.CDLL(str(library))


class NativeCall(Call):
    def __init__(self, function: Any, arguments: Sequence[Array | int]) -> None:
        words = [a.ctypes.data if isinstance(a, np.ndarray) else a for a in arguments]
        self.kept = arguments
        self.words = (ctypes.c_size_t * MOST_ARGUMENTS)(*words)
        self.repeat = load("repeat.c", "double", ()).repeat
        self.repeat.restype = ctypes.c_void_p
        super().__init__(self.repeat, function, self.words, ctypes.c_size_t(1))

    def repeater(self, clock: Callable[[], float]) -> Callable[[int], float]:
        def repeat(times: int) -> float:
            start = clock()
            self.repeat(self.arguments[0], self.words, ctypes.c_size_t(times))
            return clock() - start

        return repeat


def is_single(arguments: Sequence[Array | int]) -> bool:
    return any(isinstance(a, np.ndarray) and a.dtype == np.float32 for a in arguments)


def native(source: str, function: str, *arguments: Array | int, flags: Sequence[str] = ()) -> Call:
    """A function of a file in bench/native, whose parameters are all pointers or integers.

    The file is compiled with REAL as float if any array is float32, and else as double. It may use
    OpenMP and call Lusine. `.answer()` is the pointer that it returns, if any.
    """
    library = load(source, "float" if is_single(arguments) else "double", tuple(flags))
    return NativeCall(library[function], arguments)


def lusine_c(function: str, *arguments: Array | int) -> Call:
    """The same for a function of the shared library, with `_f` added for float32."""
    return NativeCall(lusine_library()[function + "_f" * is_single(arguments)], arguments)


def limit(moves: Moves, case: Case) -> Call:
    """A loop that only moves the bytes of a case."""
    if case.size == 1:
        return native("move.c", "nothing")
    item = np.dtype(case.precision).itemsize
    read = moves.read - moves.written if moves.in_place else moves.read
    source = np.ones((case.size, read), case.precision)
    target = np.ones((case.size, moves.written), case.precision)
    sizes = (case.size, read * item, moves.written * item, int(moves.in_place))
    return native("move.c", "move", source, target, *sizes)
