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


class ChunkEntry(NamedTuple):
    key: Key
    size: int
    stored_size: int


class Damage(NamedTuple):
    key: Key | None  # None unless the damaged part is a chunk.
    message: str


def progress_callback(handle: Handle, on_progress: Progress | None) -> Any:
    """Makes an `ows_progress_fn` that stops the work on an exception. It is also where Ctrl-C is noticed."""

    def report(done: int, total: int) -> int:
        if on_progress is not None:
            on_progress(done, total)
        return int(Handle.exiting)

    return handle.hooks.wrap("ows_progress_fn", report, lambda *_: 1)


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

    def read(self, key: KeyLike) -> bytes:
        """Reads one chunk now, or raises AbsentError."""
        data, size = ffi.new("const void **"), ffi.new("uint64_t *")
        with self._connection.locked():
            self._connection.call_blocking(lib.ows_chunk_read, c_key(key), data, size)
            return copy_bytes(data[0], size[0])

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
