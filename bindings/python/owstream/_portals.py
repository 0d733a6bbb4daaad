"""Portals: ways from one place to another, whose far side is read ahead."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ._catalog import CatalogMethods
from ._chunks import Lease
from ._ffi import ffi, lib
from ._values import Vector, fill, from_struct, new_struct, positive, vector


@dataclass(frozen=True)
class Portal:
    from_position: Vector
    to_position: Vector
    from_space: int
    to_space: int
    radius: float | None


def c_portal(start: Iterable[float], end: Iterable[float], from_space: int, to_space: int, radius: float | None) -> Any:
    ends = {"from": vector("from_position", start), "to": vector("to_position", end)}
    portal = fill(ffi.new("ows_portal *"), from_space=from_space, to_space=to_space, **ends)
    return fill(portal, radius=positive("radius", radius))


def _from_c_portal(portal: Any) -> Portal:
    ends = {"from_position": tuple(getattr(portal, "from")), "to_position": tuple(portal.to)}
    return from_struct(Portal, portal, radius=portal.radius or None, **ends)


class PortalMethods(CatalogMethods):
    """The part of World that concerns portals."""

    def add_portal(
        self,
        from_position: Iterable[float],
        to_position: Iterable[float],
        *,
        from_space: str | int = 0,
        to_space: str | int = 0,
        radius: float | None = None,
    ) -> Lease:
        """Adds a one-way portal. An observer within `radius` of it (by default its own) has the far side read ahead."""
        spaces = self._space_number(from_space), self._space_number(to_space)
        portal = c_portal(from_position, to_position, *spaces, radius)
        return Lease(self._connection, self._connection.call_for_number(lib.ows_portal_add, portal))

    def portals(self) -> list[Portal]:
        """Those of the packs."""
        info = new_struct("ows_world_info")
        with self._connection.locked():
            self._connection.call(lib.ows_world_get_info, info)
            return [_from_c_portal(info.portals[index]) for index in range(info.portal_count)]
