"""A world's entities."""

from collections.abc import Iterable, Iterator

from ._arrays import Positions, c_ids, c_positions
from ._catalog import CatalogMethods
from ._entity import Entity, c_entities, from_c_entities, from_c_entity
from ._errors import AbsentError, ArgumentError
from ._ffi import ffi, lib
from ._values import KeyLike, c_key, c_string, new_struct, vector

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

    def find(self, id: int) -> Entity | None:
        """The active entity with this id, if there is one."""
        entity = ffi.new("ows_entity *")
        with self._connection.locked():
            try:
                self._connection.call(lib.ows_entity_find, id, entity)
            except AbsentError:
                return None
            return from_c_entity(entity)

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


class EntityMethods(CatalogMethods):
    """The part of World that has to do with entities."""

    @property
    def entities(self) -> Entities:
        """Spawns, edits and lists entities."""
        return Entities(self)

    def add_entity_layer(self, name: str, cell_size: Iterable[float]) -> int:
        """Adds an entity layer that no pack has, or finds it, before the first observer. Returns its number."""
        c_name = c_string(name)
        desc = new_struct("ows_entity_layer_desc", name=c_name, cell_size=vector("cell_size", cell_size))
        return self._connection.call_for_number(lib.ows_entity_layer_add, desc)
