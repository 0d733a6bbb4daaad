"""The floating origin."""

from ._arrays import Positions, c_positions, from_c_positions
from ._catalog import CatalogMethods
from ._ffi import ffi, lib
from ._observers import Observer
from ._values import Vector, positive


class OriginMethods(CatalogMethods):
    """The part of World that keeps 32-bit positions precise anywhere."""

    def follow_with_origin(
        self, observer: Observer | None, *, layer: str | int = 0, distance: float | None = None
    ) -> None:
        """Keeps the origin within `distance` (by default two cells) of an observer, on a corner of `layer`'s cells.

        Each move is an ORIGIN_SHIFT event. With None, the origin stays where it is.
        """
        handle = observer.handle if observer else 0
        self._connection.call(
            lib.ows_origin_follow, handle, self._layer_number(layer), positive("distance", distance) or 0
        )

    @property
    def origin(self) -> Vector:
        return self.to_world([(0, 0, 0)])[0]

    def to_local(self, positions: Positions) -> list[Vector]:
        """Makes world positions relative to the origin, rounded to 32-bit floats."""
        given = c_positions(positions)
        local = ffi.new("float[]", len(given))
        self._connection.call(lib.ows_origin_to_local, given, local, len(given) // 3)
        return from_c_positions(local)

    def to_world(self, local: Positions) -> list[Vector]:
        given = c_positions(local, "float")
        positions = ffi.new("double[]", len(given))
        self._connection.call(lib.ows_origin_to_world, given, positions, len(given) // 3)
        return from_c_positions(positions)
