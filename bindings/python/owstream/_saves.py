"""Changing a world, and making the changes last."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ._connection import Connection
from ._errors import ClosedError, TimedOutError
from ._ffi import copy_bytes, ffi, lib
from ._values import (
    BytesLike,
    FilePath,
    Key,
    KeyLike,
    c_bytes,
    c_key,
    c_path,
    c_string,
    c_strings,
    fill,
    from_c_key,
    not_a_string,
    positive,
)


class Write(NamedTuple):
    kind: int
    key: KeyLike = (0, 0)
    name: str = ""
    data: BytesLike = b""
    assets: Sequence[str] = ()


def apply_writes(call: Callable[..., None], function: Any, writes: Sequence[Write]) -> None:
    structs, kept = ffi.new("ows_write[]", len(writes)), []
    for struct, write in zip(structs, writes, strict=True):
        key, name, data = c_key(write.key), c_string(write.name), c_bytes(write.data)
        assets, names = c_strings("assets", write.assets)
        kept.append((name, data, assets, names))
        fill(struct, kind=write.kind, key=key[0], name=name, data=data, size=len(data))
        fill(struct, assets=assets, asset_count=len(assets))
    call(function, structs, len(structs))


class ChunkWriter:
    def write(self, key: KeyLike, data: BytesLike, *, assets: Iterable[str] = ()) -> None:
        """Replaces or creates a chunk, with the names of the assets that it needs. A resident one comes as CHANGE."""
        self._add(Write(lib.OWS_WRITE_CHUNK, key, data=data, assets=tuple(not_a_string("assets", assets))))

    def delete(self, key: KeyLike) -> None:
        """Makes a chunk absent, whatever the packs or a source have."""
        self._add(Write(lib.OWS_WRITE_DELETE_CHUNK, key))

    def _add(self, write: Write) -> None:
        raise NotImplementedError


class _Writer(ChunkWriter):
    def revert(self, key: KeyLike) -> None:
        """Forgets what was saved of a chunk, so that the packs show again."""
        self._add(Write(lib.OWS_WRITE_REVERT_CHUNK, key))

    def write_record(self, name: str, data: BytesLike) -> None:
        """Replaces or creates a named record: the player, an inventory."""
        self._add(Write(lib.OWS_WRITE_RECORD, name=name, data=data))

    def delete_record(self, name: str) -> None:
        self._add(Write(lib.OWS_WRITE_DELETE_RECORD, name=name))


class Batch(_Writer):
    """Writes that are accepted or refused together. A `with` block applies them, or on an exception none."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._writes: list[Write] = []
        self._applied = False

    def apply(self) -> None:
        """After BudgetError it keeps the writes: update the world, and apply it again."""
        if not self._applied:
            apply_writes(self._connection.call, lib.ows_world_write, self._writes)
            self._applied, self._writes = True, []

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.apply()

    def _add(self, write: Write) -> None:
        if self._applied:
            raise ClosedError("The batch has been applied. Start another.")
        self._writes.append(write._replace(data=memoryview(write.data).tobytes()))


class SaveMethods(_Writer):
    """The part of World that writes and saves."""

    _connection: Connection

    def batch(self) -> Batch:
        return Batch(self._connection)

    def peek(self, key: KeyLike) -> bytes:
        """A chunk's newest bytes, with writes that have not been delivered yet. It never blocks.

        Raises AbsentError if there is no such chunk, and NotLoadedError if its bytes are not in memory.
        """
        data, size = ffi.new("const void **"), ffi.new("uint64_t *")
        with self._connection.locked():
            self._connection.call(lib.ows_chunk_peek, c_key(key), data, size)
            return copy_bytes(data[0], size[0])

    def read_record(self, name: str) -> bytes:
        """The save's record, or else the packs'. Raises AbsentError if there is none."""
        data, size = ffi.new("const void **"), ffi.new("uint64_t *")
        with self._connection.locked():
            self._connection.call(lib.ows_record_read, c_string(name), data, size)
            return copy_bytes(data[0], size[0])

    def mark(self, key: KeyLike) -> None:
        """Says that you hold edits to a resident chunk. It stays, and `on_marked` must write it before a commit."""
        self._connection.call(lib.ows_chunk_mark, c_key(key))

    def outdated(self) -> list[Key]:
        """The coarse chunks that have not been written since a finer one under them was, finest first."""
        connection = self._connection
        with connection.locked():
            keys = ffi.new("ows_key[]", connection.call_for_number(lib.ows_chunk_list_outdated, ffi.NULL, 0))
            connection.call_for_number(lib.ows_chunk_list_outdated, keys, len(keys))
            return [from_c_key(key) for key in keys]

    def flush(self, timeout_s: float = 30.0) -> None:
        """Makes everything written so far durable: once it returns, no crash can lose it."""
        self._save("flush", lib.ows_world_flush, positive("timeout_s", timeout_s))

    def start_flush(self) -> int:
        """Flushes in the background. Returns the `handle` of the SAVED event that will tell how it ended."""
        return self._save("flush", lib.ows_world_flush, 0)

    def snapshot(self, path: FilePath, timeout_s: float = 30.0) -> None:
        """Writes the whole save, as of now, to `path`, which it replaces atomically. It works while commits fail."""
        self._save("take a snapshot", lib.ows_world_snapshot, positive("timeout_s", timeout_s), c_path(path))

    def start_snapshot(self, path: FilePath) -> int:
        """Takes a snapshot in the background, and returns a ticket as start_flush does."""
        return self._save("take a snapshot", lib.ows_world_snapshot, 0, c_path(path))

    def _add(self, write: Write) -> None:
        apply_writes(self._connection.call, lib.ows_world_write, [write])

    def _save(self, action: str, function: Any, timeout_s: float | None, *path: Any) -> int:
        connection, ticket = self._connection, ffi.new("uint64_t *")
        with connection.outermost(action), connection.hooks.as_cause():
            connection.events.copy_polled()
            event_follows = timeout_s == 0
            try:
                connection.call(function, *path, timeout_s, ticket)
            except TimedOutError:
                event_follows = True
                raise
            finally:
                if event_follows and ticket[0]:
                    connection.events.tickets.add(ticket[0])
        return int(ticket[0])
