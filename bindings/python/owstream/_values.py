"""Keys, and the conversion of arguments and results between Python and C."""

import dataclasses
import os
from collections.abc import Iterable
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar

from ._errors import ArgumentError
from ._ffi import ffi, lib

T = TypeVar("T")
FilePath = str | os.PathLike[str]
Vector = tuple[float, float, float]
# Anything with the buffer protocol, such as bytes or a NumPy array. Python has no type for that before 3.12.
BytesLike = Any


class OpenEnum(IntEnum):
    """Takes the values of a newer library too, with names such as UNKNOWN_99."""

    @classmethod
    def _missing_(cls, value: object) -> Any:
        if not isinstance(value, int):
            return None
        member = int.__new__(cls, value)
        member._name_, member._value_ = f"UNKNOWN_{value}", value
        return member


class Key(NamedTuple):
    """Names one chunk. A cell is floor(position / cell size), and 0 on an unsliced axis."""

    x: int
    y: int
    z: int = 0
    layer: int = 0
    space: int = 0
    lod: int = 0

    @property
    def is_asset(self) -> bool:
        """If so, `x` is the asset's number."""
        return bool(self.layer == lib.OWS_ASSET_LAYER)


# A Key, or a plain tuple of its first fields: (x, y) or (x, y, z).
KeyLike = tuple[int, ...]


def from_c_key(key: Any) -> Key:
    return Key(key.x, key.y, key.z, key.layer, key.space, key.lod)


def c_key(key: KeyLike) -> Any:
    return fill(ffi.new("ows_key *"), **Key(*key)._asdict())


def fill(struct: Any, /, **fields: Any) -> Any:
    """Sets the fields that are not None. The caller keeps alive whatever they point to."""
    for name, value in fields.items():
        try:
            if value is not None:
                setattr(struct, name, value)
        except OverflowError:
            raise ArgumentError(f"{name} is out of range: {value}.") from None
    return struct


def new_struct(ctype: str, /, **fields: Any) -> Any:
    """Makes a growable struct."""
    return fill(ffi.new(f"{ctype} *"), struct_size=ffi.sizeof(ctype), **fields)


def from_struct(kind: type[T], struct: Any, /, **converted: Any) -> T:
    """Makes a dataclass from the fields of the same names, and those given."""
    names = (field.name for field in dataclasses.fields(kind) if field.name not in converted)
    return kind(**{name: getattr(struct, name) for name in names}, **converted)


def c_string(value: str) -> Any:
    if "\0" in value:
        raise ArgumentError(f"{value!r} holds a null character.")
    return ffi.new("char[]", value.encode("utf-8", "surrogateescape"))


def c_strings(name: str, values: Iterable[str]) -> tuple[Any, list[Any]]:
    """Returns an array of strings, and what it points to."""
    strings = [c_string(value) for value in not_a_string(name, values)]
    return ffi.new("char *[]", strings), strings


def c_path(path: FilePath) -> Any:
    return c_string(os.fsdecode(path))


def c_bytes(data: BytesLike) -> Any:
    """Never holds on to a memoryview: Python 3.11 crashes if it collects one that is held, as by a traceback."""
    with memoryview(data) as view:
        return ffi.from_buffer(data if view.c_contiguous and not isinstance(data, memoryview) else view.tobytes())


def not_a_string(name: str, items: Iterable[T]) -> Iterable[T]:
    if isinstance(items, str | os.PathLike):
        raise ArgumentError(f"{name} must be a list, such as [{items!r}].")
    return items


def vector(name: str, values: Iterable[float]) -> Vector:
    numbers = list(values)
    if len(numbers) not in (2, 3):
        raise ArgumentError(f"{name} needs two or three numbers, not {len(numbers)}.")
    x, y, z = [*numbers, 0.0][:3]
    return x, y, z


def zero_allowed(name: str, value: float | None) -> float | None:
    """For a field where C takes 0 as the default. In Python the default is None, and 0 is zero."""
    if value is not None and not value >= 0:
        raise ArgumentError(f"{name} must be 0 or more, not {value}.")
    return int(lib.OWS_NONE) if value == 0 else value


def positive(name: str, value: float | None) -> float | None:
    if value is not None and not value > 0:
        raise ArgumentError(f"{name} must be more than 0, not {value}.")
    return value
