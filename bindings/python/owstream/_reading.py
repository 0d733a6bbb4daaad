"""Reading a world whole, with no observer and outside the budget."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ._connection import Connection
from ._errors import CorruptError
from ._ffi import copy_bytes, ffi, lib, text
from ._handle import Handle
from ._values import Key, KeyLike, c_key, c_string, from_c_key

Progress = Callable[[int, int], object]
_BATCH = 1024
_LEAST_KEY = Key(-(2**31), -(2**31), -(2**31))
_GREATEST_KEY = Key(2**31 - 1, 2**31 - 1, 2**31 - 1, 255, 65535, 255)


class ChunkEntry(NamedTuple):
    key: Key
    size: int
    stored_size: int


class SavedCell(NamedTuple):
    """What the save holds of one cell."""

    key: Key
    written_s: int  # When its chunk or one of its entities was last written, as `time.time` gives it.
    size: int  # Of its chunk, or 0.
    generator_version: int  # That of the layer's generator when the chunk was written, or 0.
    entity_count: int  # The changed entities that lie in it, as of the last commit.
    deleted: bool  # Its chunk was deleted, so that the packs' does not show.


class Damage(NamedTuple):
    key: Key | None  # None unless the damaged part is a chunk.
    message: str


def progress_callback(handle: Handle, on_progress: Progress | None) -> Any:
    """Makes an `ows_progress_fn` that stops the work on an exception. It is also where Ctrl-C is noticed."""
    # Exit stops the work that it finds running, but not that of a later exit handler.
    began_at_exit = Handle.exiting

    def report(done: int, total: int) -> int:
        if on_progress is not None:
            on_progress(done, total)
        return int(Handle.exiting and not began_at_exit)

    return handle.hooks.wrap("ows_progress_fn", report, lambda *_: 1)


def _from_c_saved_cell(cell: Any) -> SavedCell:
    deleted = bool(cell.flags & lib.OWS_SAVED_DELETED)
    return SavedCell(
        from_c_key(cell.key), cell.written_s, cell.size, cell.generator_version, cell.entity_count, deleted
    )


class ReadingMethods:
    """The part of World that tools use. Each call blocks on the disk."""

    _connection: Connection

    def chunks(self) -> Iterator[ChunkEntry]:
        """Lists the chunks of the packs and the save, in the order that is quickest to read."""
        entries, count = ffi.new("ows_chunk_entry[]", _BATCH), ffi.new("uint32_t *")
        after = ffi.NULL
        while True:
            self._connection.call_blocking(lib.ows_chunk_list, after, entries, _BATCH, count)
            batch = [
                ChunkEntry(from_c_key(entry.key), entry.size, entry.stored_size) for entry in entries[0 : count[0]]
            ]
            if not batch:
                return
            yield from batch
            after = c_key(batch[-1].key)

    def saved_cells(self, min: KeyLike = _LEAST_KEY, max: KeyLike = _GREATEST_KEY) -> Iterator[SavedCell]:
        """Lists the cells that play has changed: all, or those from `min` to `max` inclusive in each field of a key."""
        cells, count = ffi.new("ows_saved_cell[]", _BATCH), ffi.new("uint32_t *")
        low, high, after = c_key(min), c_key(max), ffi.NULL
        while True:
            self._connection.call_blocking(lib.ows_save_list, low, high, after, cells, _BATCH, count)
            batch = [_from_c_saved_cell(cell) for cell in cells[0 : count[0]]]
            if not batch:
                return
            yield from batch
            after = c_key(batch[-1].key)

    def read(self, key: KeyLike) -> bytes:
        """Reads one chunk now, or raises AbsentError."""
        data, size = ffi.new("const void **"), ffi.new("uint64_t *")
        with self._connection.locked():
            self._connection.call_blocking(lib.ows_chunk_read, c_key(key), data, size)
            return copy_bytes(data[0], size[0])

    def read_assets(self, key: KeyLike) -> tuple[str, ...]:
        """Reads one chunk as `read` does, and names the assets that it needs. The world may lack a saved chunk's."""
        data, size = ffi.new("const void **"), ffi.new("uint64_t *")
        names = ffi.new("const char *const **")
        with self._connection.locked():
            self._connection.call_blocking(lib.ows_chunk_read, c_key(key), data, size)
            count = self._connection.call_for_number(lib.ows_chunk_read_assets, names)
            return tuple(text(names[0][index]) for index in range(count))

    def add_saved_layers(self) -> None:
        """Adds the layers and spaces that only the save has, before the first observer, so that they can be read."""
        self._connection.call(lib.ows_world_add_saved_layers)

    def records(self) -> list[str]:
        """The names of the records of the packs and the save, sorted."""
        names, count = ffi.new("const char *[]", _BATCH), ffi.new("uint32_t *")
        found: list[str] = []
        with self._connection.locked():
            while True:
                after = c_string(found[-1]) if found else ffi.NULL
                self._connection.call(lib.ows_record_list, after, names, _BATCH, count)
                if count[0] == 0:
                    return found
                found += map(text, names[0 : count[0]])

    def verify(self, on_progress: Progress | None = None) -> list[Damage]:
        """Checks every part of every file, and returns the damaged ones. `on_progress` takes done and total."""
        found: list[Damage] = []

        def note(key: Any, message: Any) -> None:
            found.append(Damage(from_c_key(key) if key else None, text(message)))

        hooks = self._connection.hooks
        with self._connection.locked():
            callbacks = hooks.wrap("ows_damage_fn", note), progress_callback(self._connection, on_progress)
            try:
                self._connection.call(lib.ows_world_verify, *callbacks, ffi.NULL)
            except CorruptError as error:
                found = found or [Damage(None, str(error))]
            finally:
                hooks.release(*callbacks)
                hooks.raise_failure()
        return found
