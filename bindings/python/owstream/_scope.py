"""Scope: the part of a world that a generator, a lock or a kernel reads and edits."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ._arrays import c_ids
from ._entity import Entity, c_entities, from_c_entities
from ._errors import AbsentError, CancelledError, ClosedError, invoke
from ._ffi import copy_bytes, ffi, lib
from ._saves import ChunkWriter, Write, apply_writes
from ._tiles import TileFunctions, Tiles
from ._values import KeyLike, c_key
from ._visits import ScopeCell


class Scope(ChunkWriter):
    """Its edits wait until it ends, and are then accepted whole or not at all. Its own reads see them."""

    def __init__(self, cell: ScopeCell, layers: Mapping[str, int], space: int = 0) -> None:
        self._cell = cell
        self._layers = layers
        self._space = space
        self._error = ffi.new("ows_error *")

    def layer(self, layer: str | int) -> int:
        """A layer's number, as in Key.layer."""
        if isinstance(layer, str) and layer not in self._layers:
            raise AbsentError(f"The scope has no layer {layer!r}. It has {', '.join(map(repr, self._layers))}.")
        return self._layers[layer] if isinstance(layer, str) else layer

    def read(self, key: KeyLike) -> bytes | None:
        """A chunk's bytes, or None where there is none. Raises NotLoadedError if that is unknown."""
        data, size = ffi.new("const void **"), ffi.new("uint64_t *")
        with self._cell.lock:
            try:
                self._call(lib.ows_scope_read, c_key(key), data, size)
            except AbsentError:
                return None
            return copy_bytes(data[0], size[0])

    def tiles(self, layer: str | int, space: int | None = None) -> Tiles:
        """By default in the space of the generator's key or the kernel's region, and for a lock in space 0."""
        functions = TileFunctions(
            lib.ows_scope_get_tile, lib.ows_scope_copy_tiles, lib.ows_scope_set_tiles, lib.ows_scope_fill_tiles
        )
        return Tiles(self._call, functions, self.layer(layer), self._space if space is None else space)

    def read_entities(self, cell: KeyLike) -> list[Entity]:
        """A cell's entities by id. Until the scope ends, a moved one stays listed there, and a spawned one is not."""
        entities, count = ffi.new("const ows_entity **"), ffi.new("uint32_t *")
        with self._cell.lock:
            self._call(lib.ows_scope_read_entities, c_key(cell), entities, count)
            return from_c_entities(entities[0], count[0])

    def spawn_entities(self, layer: str | int, entities: Iterable[Entity]) -> None:
        """They get their ids when the scope ends. A generator's must lie in its cell."""
        structs, _kept = c_entities(entities, self.layer(layer))
        self._call(lib.ows_scope_spawn_entities, structs, len(structs))

    def edit_entities(self, entities: Iterable[Entity]) -> None:
        """Replaces entities of the scope's cells. They may move anywhere."""
        structs, _kept = c_entities(entities)
        self._call(lib.ows_scope_edit_entities, structs, len(structs))

    def destroy_entities(self, ids: Iterable[int]) -> None:
        numbers = c_ids(ids)
        self._call(lib.ows_scope_destroy_entities, numbers, len(numbers))

    def check(self) -> None:
        """Raises CancelledError, as every method does, once the work is no longer wanted. Call it in long loops."""
        self._call(lib.ows_scope_check)

    def _add(self, write: Write) -> None:
        apply_writes(self._call, lib.ows_scope_write, [write])

    def _call(self, function: Any, *arguments: Any) -> None:
        with self._cell.lock:
            if not self._cell.pointer[0]:
                raise ClosedError("The scope has ended.")
            invoke(function, self._error, self._cell.pointer[0], *arguments)


def lend(scope: Scope, work: Callable[[Scope], object]) -> int:
    """Runs a callback's work on a scope that the library frees afterwards, and returns its status."""
    try:
        work(scope)
    except CancelledError:
        if lib.ows_scope_check(scope._cell.pointer[0], ffi.NULL) == lib.OWS_OK:
            raise
        return int(lib.OWS_ERROR_CANCELLED)
    finally:
        with scope._cell.lock:
            scope._cell.pointer[0] = ffi.NULL
    return int(lib.OWS_OK)
