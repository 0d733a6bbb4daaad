"""What lies in a frustum, a box or a sphere."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from ._catalog import CatalogMethods
from ._errors import ArgumentError, invoke
from ._ffi import ffi, lib
from ._values import Key, from_c_key, new_struct, not_a_string, vector

# To C, a range from 0 to 0 is endless.
_LEAST_ABOVE_ZERO = math.ulp(0)


class Order(IntEnum):
    """By the depth of each box's centre: in front of a frustum's near plane, or from a box's or a sphere's centre."""

    ANY = lib.OWS_ORDER_ANY
    NEAR_FIRST = lib.OWS_ORDER_NEAR_FIRST
    FAR_FIRST = lib.OWS_ORDER_FAR_FIRST


@dataclass(frozen=True, slots=True)
class Frustum:
    """Where ax + by + cz + d >= 0 for six planes (a, b, c, d). The fifth is the near. Observer.set_view takes one."""

    planes: Sequence[Sequence[float]]

    @classmethod
    def from_matrix(
        cls,
        matrix: Iterable[Iterable[float]],
        *,
        origin: Iterable[float] = (0, 0, 0),
        zero_to_one: bool = False,
        reversed_depth: bool = False,
        row_vectors: bool = False,
    ) -> "Frustum":
        """From the four rows of a view-projection matrix, for which clip = matrix @ (position - origin, 1).

        With `row_vectors`, clip = (position - origin, 1) @ matrix. `zero_to_one` is Direct3D's depth range.
        """
        flags = (
            (lib.OWS_MATRIX_ZERO_TO_ONE if zero_to_one else 0)
            | (lib.OWS_MATRIX_REVERSED_DEPTH if reversed_depth else 0)
            | (0 if row_vectors else lib.OWS_MATRIX_TRANSPOSED)
        )
        elements = _rows_of_four(matrix, 4, "A matrix is four rows of four numbers.")
        planes, centre = ffi.new("double[24]"), vector("origin", origin)
        invoke(lib.ows_frustum_from_matrix_double, ffi.new("ows_error *"), elements, flags, centre, planes)
        return cls(tuple(tuple(planes[at : at + 4]) for at in range(0, 24, 4)))

    def __iter__(self) -> Iterator[Sequence[float]]:
        return iter(self.planes)


@dataclass(frozen=True, slots=True)
class Box:
    """Its sides may be infinite. Given only x and y, it holds every z."""

    min: Sequence[float]
    max: Sequence[float]


@dataclass(frozen=True, slots=True)
class Sphere:
    center: Sequence[float]
    radius: float


Volume = Frustum | Box | Sphere


def _rows_of_four(rows: Iterable[Iterable[float]], count: int, complaint: str) -> list[float]:
    listed = [list(row) if isinstance(row, Iterable) else [] for row in rows]
    if [len(row) for row in listed] != [4] * count:
        raise ArgumentError(complaint)
    return [number for row in listed for number in row]


def _volume_fields(volume: Volume) -> dict[str, Any]:
    if isinstance(volume, Frustum):
        planes = _rows_of_four(volume.planes, 6, "A frustum is six planes of four numbers.")
        return {"volume": lib.OWS_VOLUME_FRUSTUM, "planes": planes}
    if isinstance(volume, Box):
        low, high = vector("min", volume.min), vector("max", volume.max)
        if len(volume.min) == len(volume.max) == 2:
            low, high = (*low[:2], -math.inf), (*high[:2], math.inf)
        return {"volume": lib.OWS_VOLUME_BOX, "min": low, "max": high}
    if isinstance(volume, Sphere):
        return {"volume": lib.OWS_VOLUME_SPHERE, "center": vector("center", volume.center), "radius": volume.radius}
    raise ArgumentError(f"A volume is a Frustum, a Box or a Sphere, not a {type(volume).__name__}.")


class VisibilityMethods(CatalogMethods):
    """The part of World that tells what lies in a volume. docs/visibility.md says exactly what that means."""

    _query_room = 256

    def query_chunks(
        self,
        volume: Volume,
        *,
        space: str | int = 0,
        layers: Iterable[str | int] | None = None,
        order: Order = Order.ANY,
        unsliced: tuple[float, float] | None = None,
        hidden_too: bool = False,
    ) -> list[Key]:
        """The resident chunks whose cell meets the volume. With levels of detail, those shown, unless `hidden_too`.

        `unsliced` is what chunks fill of an unsliced axis, such as the lowest and the highest ground; by default, all.
        """
        low, high = (0, 0) if unsliced is None else unsliced
        if unsliced is not None and low == high == 0:
            high = _LEAST_ABOVE_ZERO
        more = {"unsliced_min": low, "unsliced_max": high, "flags": lib.OWS_QUERY_HIDDEN_TOO if hidden_too else 0}
        keys, count = self._query(lib.ows_query_chunks, "ows_key[]", volume, space, layers, order=order, **more)
        return [from_c_key(keys[index]) for index in range(count)]

    def query_entities(
        self,
        volume: Volume,
        *,
        space: str | int = 0,
        layers: Iterable[str | int] | None = None,
        order: Order = Order.ANY,
    ) -> list[int]:
        """The ids of the active entities whose box meets the volume."""
        ids, count = self._query(lib.ows_query_entities, "uint64_t[]", volume, space, layers, order=order)
        return list(ffi.unpack(ids, count))

    def _query(
        self,
        function: Any,
        ctype: str,
        volume: Volume,
        space: str | int,
        layers: Iterable[str | int] | None,
        **more: Any,
    ) -> tuple[Any, int]:
        numbers = [] if layers is None else [self._layer_number(layer) for layer in not_a_string("layers", layers)]
        try:
            c_layers = ffi.new("uint32_t[]", numbers)
        except OverflowError:
            raise ArgumentError(f"A layer is out of range: {numbers}.") from None
        more.update(_volume_fields(volume), space=self._space_number(space))
        desc = new_struct("ows_query_desc", layers=c_layers, layer_count=len(numbers), **more)
        with self._connection.locked():
            while True:
                found = ffi.new(ctype, self._query_room)
                count = self._connection.call_for_number(function, desc, found, len(found))
                if count <= len(found):
                    # To C, no layers means all.
                    return found, count if numbers or layers is None else 0
                self._query_room = count + count // 4
