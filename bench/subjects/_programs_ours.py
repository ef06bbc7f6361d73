"""One program with its fields set, ready to time through each of Lusine's interfaces."""

import math
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness import Array, Call, native
from harness.native import build_folder
from lusine import trait_run

from ._models import STEPS

# More than any of these programs keeps at a site between its passes.
WORK_SCALARS = 8


@dataclass(frozen=True)
class Setup:
    text: str
    lattice: str
    shape: tuple[int, ...]
    fields: dict[str, Array]  # All of them, in the order of their struct.
    settings: dict[str, float]
    answer: str
    steps: int = STEPS

    @property
    def space(self) -> str:
        return self.lattice.partition(".")[0]

    @property
    def precision(self) -> str:
        return "single" if self.fields[self.answer].dtype == np.float32 else "double"


def from_python(setup: Setup) -> Call:
    program = trait_run.Program([], setup.text, {setup.lattice: setup.shape}, setup.precision)
    for name, value in setup.fields.items():
        program.store(setup.lattice, name, value)
    for name, number in setup.settings.items():
        program.store(f"{setup.space}.settings", name, number)
    call = Call(program.run, f"{setup.space}.main", setup.steps)
    return call.then(lambda _: program.load(setup.lattice, setup.answer))


def c_string(text: str) -> Array:
    return np.frombuffer(text.encode() + b"\0", np.uint8)


def from_c(setup: Setup) -> Call:
    shape = np.array(setup.shape, np.uintp)
    sizes = (c_string(setup.lattice), len(shape), shape, int(setup.precision == "double"))
    program = native("programs.c", "create", c_string(setup.text), *sizes).answer()

    def move(verb: str, owner: str, field: str, values: Array) -> Array:
        names = (c_string(owner), c_string(field))
        native("programs.c", verb, program, *names, values, values.size).answer()
        return values

    for name, value in setup.fields.items():
        move("store", setup.lattice, name, value)
    for name, number in setup.settings.items():
        move("store", f"{setup.space}.settings", name, np.array([number], float))
    result = np.zeros_like(setup.fields[setup.answer])
    call = native("programs.c", "run", program, c_string(f"{setup.space}.main"), setup.steps)
    return call.then(lambda _: move("load", setup.lattice, setup.answer, result))


def driver(setup: Setup, header: str) -> str:
    """A C function that takes the steps, given the sites and room to work in."""
    space, _, lattice = setup.lattice.partition(".")
    sizes = ", ".join(map(str, setup.shape))
    work = ", work" if f"{space}_{lattice}_work" in header else ""
    settings = ", ".join(f".{name} = {number}" for name, number in setup.settings.items())
    return f"""
        void run(void *sites, void *work) {{
          {space}_program program = {{
              .{lattice} = {{{{{sizes}}}, sites{work}}}, .settings = {{{settings}}}}};
          for (int step = 0; step < {setup.steps}; step++) {{
            {space}_main(&program);
            __asm__ volatile("" : : "r"(&program) : "memory"); // The caller may read any field.
          }}
        }}"""


def emitted(setup: Setup) -> Call:
    count = math.prod(setup.shape)
    columns = [value.reshape(count, -1) for value in setup.fields.values()]
    sites = np.hstack(columns)
    work = np.zeros((count, WORK_SCALARS), sites.dtype)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, f"{setup.space}.c")
        source.with_suffix(".trait").write_text(setup.text)
        words = ["emit", source.with_suffix(".trait"), "-o", source, "--precision", setup.precision]
        subprocess.run([str(word) for word in (build_folder() / "lusine", *words)], check=True)
        source.write_text(source.read_text() + driver(setup, source.with_suffix(".h").read_text()))
        call = native(str(source), "run", sites, work)
    index = list(setup.fields).index(setup.answer)
    answer = np.split(sites, np.cumsum([part.shape[1] for part in columns]), axis=1)[index]
    return call.then(lambda _: answer.reshape(setup.fields[setup.answer].shape))
