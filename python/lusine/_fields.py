"""The types of a program's fields, and the NumPy values that stand for them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]


class Struct(tuple[Any, ...]):
    """The value of a struct. Its fields come by position, as `s.name` or as `s["name"]`."""

    def __new__(cls, fields: Mapping[str, Any]) -> "Struct":
        struct = super().__new__(cls, fields.values())
        vars(struct).update(fields)
        return struct

    def __getnewargs__(self) -> tuple[dict[str, Any]]:
        return (vars(self),)

    def __getitem__(self, key: Any) -> Any:
        return vars(self)[key] if isinstance(key, str) else super().__getitem__(key)

    def __repr__(self) -> str:
        return f"Struct({vars(self)!r})"


class Type(NamedTuple):
    kind: str  # "float", "int", "bool" or "struct"
    shape: Shape
    fields: dict[str, "Type"]

    @staticmethod
    def read(description: Any) -> "Type":
        """From the nested tuples that the extension module gives."""
        kind, shape, fields = description
        return Type(kind, shape, {name: Type.read(field) for name, field in fields})

    def build(self, path: str, make_array: Callable[[str, "Type"], Array]) -> Any:
        """A value of this type, from an array for each part that is no struct."""
        if self.kind != "struct":
            return make_array(path, self)
        fields = self.fields.items()
        return Struct({name: field.build(f"{path}.{name}", make_array) for name, field in fields})

    def split(self, path: str, value: Any) -> Iterator[tuple[str, "Type", Array]]:
        """The checked array for each part of `value` that is no struct."""
        if self.kind != "struct":
            yield path, self, self._array(path, value)
            return
        if isinstance(value, Struct):
            value = vars(value)
        elif isinstance(value, Sequence) and len(value) == len(self.fields):
            value = dict(zip(self.fields, value, strict=True))
        if not isinstance(value, Mapping) or value.keys() != self.fields.keys():
            names = ", ".join(self.fields)
            raise ValueError(f"{path} is a struct: expected a dict or a tuple of {names}")
        for name, field in self.fields.items():
            yield from field.split(f"{path}.{name}", value[name])

    def leading_shape(self, array: Array) -> Shape:
        return array.shape[: max(array.ndim - len(self.shape), 0)]

    def fits(self, array: Array) -> bool:
        return array.shape == self.leading_shape(array) + self.shape

    def _array(self, path: str, value: Any) -> Array:
        try:
            array = np.asarray(value)
        except ValueError as error:
            raise ValueError(f"{path} is no array of numbers: {error}") from None
        if array.dtype.kind not in "biuf":
            raise TypeError(f"{path} takes {self.kind}s, not values of dtype {array.dtype}")
        if self.kind == "float":
            return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)
        with np.errstate(invalid="ignore"):
            exact = array.astype(np.int32 if self.kind == "int" else np.bool_, copy=False)
        changed = exact != array
        if changed.any():
            wanted = "whole numbers that fit 32 bits" if self.kind == "int" else "True or False"
            raise ValueError(f"{path} takes {wanted}, not {array[changed].flat[0]}")
        return exact
