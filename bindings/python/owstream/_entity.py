"""Entity, and its conversion between Python and C."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ._ffi import copy_bytes, ffi, lib, text
from ._values import BytesLike, Key, c_bytes, c_string, c_strings, fill, from_c_key, vector


@dataclass(frozen=True, slots=True)
class Entity:
    """A copy of an entity. To change one, give `dataclasses.replace(entity, ...)` to `World.entities.edit`."""

    position: Sequence[float]
    type: str = ""
    data: BytesLike = b""  # Your own. From the library, it is bytes.
    assets: Sequence[str] = ()
    # Its box, relative to the position.
    bounds_min: Sequence[float] = (0.0, 0.0, 0.0)
    bounds_max: Sequence[float] = (0.0, 0.0, 0.0)
    space: int = 0
    id: int = 0  # Yours to choose in a pack, for `put`, and as a generator's key.
    # Set by the library.
    cell: Key | None = None
    destroyed: bool = False
    off_map: bool = False  # It has left the packs' cells, and stays with the last one that it was in.
    # Yours. In a layer by bounds, it is there from at least this much further off than the radius.
    distance: float = 0.0
    # Set by the library in a disappearance: it has been changed, or has changed hands. If it remains, it appears again.
    replaced: bool = False
    missing_assets: bool = False  # Set by the library: it names an asset that the world lacks.
    foreign: bool = False  # Set by the library: this server does not hold its zone, and cannot change it.


def from_c_entity(entity: Any) -> Entity:
    cell = from_c_key(entity.cell)
    return Entity(
        tuple(entity.position),
        text(entity.type),
        copy_bytes(entity.data, entity.size),
        tuple(text(entity.assets[index]) for index in range(entity.asset_count)),
        tuple(entity.bounds_min),
        tuple(entity.bounds_max),
        cell.space,
        entity.id,
        cell,
        bool(entity.flags & lib.OWS_ENTITY_DESTROYED),
        bool(entity.flags & lib.OWS_ENTITY_OFF_MAP),
        entity.distance,
        bool(entity.flags & lib.OWS_ENTITY_REPLACED),
        bool(entity.flags & lib.OWS_ENTITY_MISSING_ASSETS),
        bool(entity.flags & lib.OWS_ENTITY_FOREIGN),
    )


def from_c_entities(pointer: Any, count: int) -> list[Entity]:
    entities = ffi.cast("const ows_entity *", pointer)
    return [from_c_entity(entities[index]) for index in range(count)]


def c_entities(entities: Iterable[Entity], layer: int | None = None) -> tuple[Any, list[Any]]:
    """Returns an array of `ows_entity`, and what it points to."""
    given, kept = list(entities), []
    structs = ffi.new("ows_entity[]", len(given))
    for struct, entity in zip(structs, given, strict=True):
        c_type, data = c_string(entity.type), c_bytes(entity.data)
        assets, names = c_strings("assets", entity.assets)
        kept.append((c_type, data, assets, names))
        fill(struct.cell, space=entity.space, layer=entity.cell.layer if layer is None and entity.cell else layer)
        fill(struct, id=entity.id, type=c_type, data=data, size=len(data), assets=assets, asset_count=len(assets))
        struct.distance = entity.distance
        for name in ("position", "bounds_min", "bounds_max"):
            setattr(struct, name, vector(name, getattr(entity, name)))
    return structs, kept
