"""Batches of ids and positions, from NumPy arrays or any sequences."""

import array
import itertools
from collections.abc import Iterable
from typing import Any

from ._errors import ArgumentError
from ._ffi import ffi
from ._values import Vector, vector

# Rows of two or three numbers.
Positions = Iterable[Iterable[float]]


def c_ids(ids: Iterable[int]) -> Any:
    try:
        return ffi.from_buffer("uint64_t[]", _copy_if_ready(ids, "QLql", 8, ()) or array.array("Q", _listed(ids)))
    except OverflowError:
        raise ArgumentError("An id is negative, or needs more than 64 bits.") from None


def c_positions(positions: Positions, ctype: str = "double") -> Any:
    """Gives x, y and z of each in turn, as double or float."""
    code = ctype[0]
    numbers = _copy_if_ready(positions, code, ffi.sizeof(ctype), (3,))
    if numbers is None:
        rows = _listed(positions)
        if not all(type(row) in (tuple, list) and len(row) == 3 for row in rows):
            rows = [vector("A position", row) for row in rows]
        numbers = array.array(code, itertools.chain.from_iterable(rows))
    return ffi.from_buffer(f"{ctype}[]", numbers)


def from_c_positions(numbers: Any) -> list[Vector]:
    flat = ffi.unpack(numbers, len(numbers))
    return list(zip(flat[0::3], flat[1::3], flat[2::3], strict=True))


def _listed(values: Any) -> list[Any]:
    return list(values.tolist() if hasattr(values, "tolist") else values)


def _copy_if_ready(values: Any, codes: str, item_bytes: int, row_shape: tuple[int, ...]) -> "array.array[Any] | None":
    """Copies a buffer that needs no conversion, so that no other thread changes it after the library's checks."""
    try:
        view = memoryview(values)
    except (TypeError, ValueError):
        return None
    if view.format not in codes or view.itemsize != item_bytes or not view.shape or view.shape[1:] != row_shape:
        return None
    return array.array(codes[0], view.tobytes())
