"""A world's entities."""

from collections.abc import Iterable, Iterator
from typing import Any

from ._arrays import Positions, c_ids, c_positions
from ._catalog import CatalogMethods
from ._entity import Entity, c_entities, from_c_entities, from_c_entity
from ._errors import AbsentError, ArgumentError
from ._ffi import ffi, lib
from ._values import BytesLike, KeyLike, c_bytes, c_key, c_string, fill, new_struct, vector

_BATCH = 256


class Entities:
    """`World.entities`. Iterating gives the active ones. Each change is accepted or refused whole."""

    def __init__(self, world: CatalogMethods) -> None:
        self._world = world
        self._connection = world._connection

    def spawn(self, layer: str | int, entities: Iterable[Entity]) -> list[int]:
        """Makes entities, anywhere, and returns their ids. They appear once their cell is resident."""
        structs, _kept = c_entities(entities, self._world._layer_number(layer))
        ids = ffi.new("uint64_t[]", len(structs))
        self._connection.call(lib.ows_entity_spawn, structs, len(structs), ids)
        return list(ids)

    def edit(self, entities: Iterable[Entity]) -> None:
        """Replaces everything but the layer of the entities with these ids: active, disappearing or just spawned."""
        structs, _kept = c_entities(entities)
        self._connection.call(lib.ows_entity_edit, structs, len(structs))

    def move(self, ids: Iterable[int], positions: Positions) -> None:
        """Moves entities in one call. It is quickest with arrays of 64-bit integers, and of n by 3 float64."""
        numbers, places = c_ids(ids), c_positions(positions)
        if len(places) != 3 * len(numbers):
            raise ArgumentError(f"There are {len(numbers)} ids, but {len(places) // 3} positions.")
        self._connection.call(lib.ows_entity_move, numbers, places, len(numbers))

    def destroy(self, ids: Iterable[int]) -> None:
        numbers = c_ids(ids)
        self._connection.call(lib.ows_entity_destroy, numbers, len(numbers))

    def put(self, layer: str | int, entities: Iterable[Entity]) -> None:
        """Makes or replaces the entities with these ids, loaded or not. Any id that the world could give serves."""
        structs, _kept = c_entities(entities, self._world._layer_number(layer))
        writes = ffi.new("ows_entity_write[]", [{"kind": lib.OWS_ENTITY_PUT, "entity": struct} for struct in structs])
        self._connection.call(lib.ows_entity_apply, writes, len(writes))

    def put_data(self, id: int, data: BytesLike) -> None:
        """Saves only the bytes of an active entity. Until it is moved or edited, all else follows the packs."""
        kept = c_bytes(data)
        write = {"kind": lib.OWS_ENTITY_PUT_DATA, "entity": {"id": c_ids([id])[0], "data": kept, "size": len(kept)}}
        self._connection.call(lib.ows_entity_apply, ffi.new("ows_entity_write *", write), 1)

    def erase(self, ids: Iterable[int]) -> None:
        """Destroys entities, loaded or not. An id that no entity has is no error."""
        self._apply(lib.OWS_ENTITY_DESTROY, ids)

    def revert(self, ids: Iterable[int]) -> None:
        """Makes entities, loaded or not, as their pack or generator has them. A spawned one is gone."""
        self._apply(lib.OWS_ENTITY_REVERT, ids)

    def revert_cell(self, cell: KeyLike) -> None:
        """Respawns a cell: reverts what its pack or generator has, wherever it is now, and all that lies in it.

        Unless the cell is resident, it blocks on the disk and on the generator.
        """
        self._connection.call_blocking(lib.ows_entity_revert_cell, c_key(cell))

    def locate(self, id: int) -> Entity | None:
        """The entity with this id, if it is loaded or play has changed it. It blocks on the disk."""
        return self._look_up(lib.ows_entity_locate, id)

    def find(self, id: int) -> Entity | None:
        """The active entity with this id, if there is one."""
        return self._look_up(lib.ows_entity_find, id)

    def read_cell(self, cell: KeyLike) -> list[Entity]:
        """Reads one cell's entities now, active or not. It blocks on the disk. World.chunks lists the cells."""
        entities, count = ffi.new("const ows_entity **"), ffi.new("uint32_t *")
        with self._connection.locked():
            self._connection.call_blocking(lib.ows_entity_read_cell, c_key(cell), entities, count)
            return from_c_entities(entities[0], count[0])

    def __iter__(self) -> Iterator[Entity]:
        """Copies them all first, so the loop may change or update the world."""
        found: list[Entity] = []
        cursor, batch = ffi.new("uint64_t *"), ffi.new("ows_entity[]", _BATCH)
        with self._connection.locked():
            while count := self._connection.call_for_number(lib.ows_entity_list, cursor, batch, _BATCH):
                found += from_c_entities(batch, count)
        return iter(found)

    def _apply(self, kind: int, ids: Iterable[int]) -> None:
        writes = ffi.new("ows_entity_write[]", [{"kind": kind, "entity": {"id": id}} for id in c_ids(ids)])
        self._connection.call(lib.ows_entity_apply, writes, len(writes))

    def _look_up(self, function: Any, id: int) -> Entity | None:
        entity = ffi.new("ows_entity *")
        with self._connection.locked():
            try:
                self._connection.call(function, id, entity)
            except AbsentError:
                return None
            return from_c_entity(entity)


class EntityMethods(CatalogMethods):
    """The part of World that has to do with entities."""

    @property
    def entities(self) -> Entities:
        """Spawns, edits and lists entities."""
        return Entities(self)

    def add_entity_layer(
        self,
        name: str,
        cell_size: Iterable[float],
        *,
        position_interval_s: float | None = None,
        by_bounds: bool = False,
    ) -> int:
        """Adds an entity layer that no pack has, or finds it, before the first observer. Returns its number.

        An entity that has only moved is saved every `position_interval_s`, when it disappears, and by a flush or a
        snapshot. By default it is saved with every commit. With `by_bounds`, each entity streams by its bounds and its
        `distance`, and not by its position alone.
        """
        c_name = c_string(name)
        desc = new_struct("ows_entity_layer_desc", name=c_name, cell_size=vector("cell_size", cell_size))
        fill(desc, position_interval_s=position_interval_s, flags=lib.OWS_LAYER_BY_BOUNDS if by_bounds else 0)
        return self._connection.call_for_number(lib.ows_entity_layer_add, desc)
