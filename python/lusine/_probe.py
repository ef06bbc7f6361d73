"""The program that applies one law to a lattice of items."""

import functools
import os
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from . import _lusine
from ._fields import Array, Shape, Type

Path = str | os.PathLike[str]


class Probe:
    def __init__(self, path: str, name: str) -> None:
        self.path = path
        self.law, parameters, result, spellings, objects = _lusine.law_signature(
            os.fsencode(path), name
        )
        self.parameters = {name: Type.read(description) for name, description in parameters}
        self.result = Type.read(result)
        self.result_field = _unused("result_0", self.parameters)
        self._spellings = dict(zip([*self.parameters, self.result_field], spellings, strict=True))
        self._own_lattices = {name: [1] * rank for name, rank in objects if rank}

        # Our names must not hide any of the user's that the text mentions.
        taken = {name.partition(".")[0] for name in (self.law, *spellings, *dict(objects))}
        self._names = [_unused(n, taken) for n in ("probe", "item", "items", "settings", "main")]
        self.items, self.settings, self.entry = (f"{self._names[0]}.{n}" for n in self._names[2:])

    def sizes(self, count: int) -> dict[str, list[int]]:
        return {**self._own_lattices, self.items: [count]}

    def text(self, shared: Collection[str] = ()) -> str:
        """The `shared` parameters have one value for all items."""
        probe, item, items, settings, main = self._names
        declared = {name: f"{spelling} {name};" for name, spelling in self._spellings.items()}
        common = " ".join(declared[name] for name in shared)
        arguments = ", ".join(f"{settings if p in shared else items}.{p}" for p in self.parameters)
        lines = [
            f"namespace {probe};\n",
            "lusine.version version = { { number = 1 } };\n",
            f"struct {item} {{",
            *(f"  host {declared[name]}" for name in self.parameters if name not in shared),
            f"  {declared[self.result_field]}",
            "};",
            f"lattice<{item}, 1> {items}(spacing = 1 m, boundary = wall);",
            f"host struct {{ {common} }} {settings};\n" if shared else "",
            f"void {main}() {{ {items}.{self.result_field} = {self.law}({arguments}); }}\n",
        ]
        return "\n".join(lines)

    def bind(self, arguments: Mapping[str, Any]) -> tuple[list[tuple[str, Type, Array]], Shape]:
        """The arguments' checked arrays by field, and the shape that they broadcast to."""
        if arguments.keys() != self.parameters.keys():
            faults = [f"has no parameter {p!r}" for p in arguments if p not in self.parameters]
            faults += [f"is missing {p!r}" for p in self.parameters if p not in arguments]
            raise TypeError(f"{self.law}({', '.join(self.parameters)}) {' and '.join(faults)}")
        parts = [
            part for p, kind in self.parameters.items() for part in kind.split(p, arguments[p])
        ]
        for path, part, array in parts:
            if not part.fits(array):
                wanted = ", ".join(["...", *map(str, part.shape)])
                raise ValueError(
                    f"{path} of {self.law} expects shape ({wanted}), not {array.shape}"
                )
        try:
            return parts, np.broadcast_shapes(*(part.leading_shape(a) for _, part, a in parts))
        except ValueError:
            shapes = ", ".join(f"{path} has shape {array.shape}" for path, _, array in parts)
            raise ValueError(f"the arguments of {self.law} do not broadcast: {shapes}") from None


def read_probe(path: Path, name: str) -> Probe:
    """The same object as last time, while the file's text is the same."""
    return _probe_of_text(os.fsdecode(path), name, _lusine.trait_source(os.fsencode(path)))


@functools.lru_cache(maxsize=16)
def _probe_of_text(path: str, name: str, text: bytes) -> Probe:
    return Probe(path, name)


def _unused(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "_"
    return name
