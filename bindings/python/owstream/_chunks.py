"""Memory: what is in it and why, and what it costs."""

import contextlib
from dataclasses import dataclass
from typing import Any, TypeVar

from ._connection import Connection
from ._errors import ClosedError, StaleHandleError
from ._ffi import copy_bytes, lib, text
from ._values import KeyLike, OpenEnum, c_key, from_struct, new_struct

_AnyLease = TypeVar("_AnyLease", bound="Lease")


class ChunkState(OpenEnum):
    UNWANTED = lib.OWS_CHUNK_UNWANTED
    LOCATING = lib.OWS_CHUNK_LOCATING
    ABSENT = lib.OWS_CHUNK_ABSENT
    QUEUED = lib.OWS_CHUNK_QUEUED
    NO_ROOM = lib.OWS_CHUNK_NO_ROOM
    LOADING = lib.OWS_CHUNK_LOADING
    UNDELIVERED = lib.OWS_CHUNK_UNDELIVERED
    RESIDENT = lib.OWS_CHUNK_RESIDENT
    LINGERING = lib.OWS_CHUNK_LINGERING
    EVICTING = lib.OWS_CHUNK_EVICTING
    CACHED = lib.OWS_CHUNK_CACHED
    RETRYING = lib.OWS_CHUNK_RETRYING
    CORRUPT = lib.OWS_CHUNK_CORRUPT
    NEEDS_ASSETS = lib.OWS_CHUNK_NEEDS_ASSETS
    UPLOADING = lib.OWS_CHUNK_UPLOADING
    AWAITED = lib.OWS_CHUNK_AWAITED


@dataclass(frozen=True)
class ChunkInfo:
    state: ChunkState
    reason: str  # Why it is, or is not, in memory.
    wanted_by: int
    required_by: int
    data: bytes  # Empty unless it is delivered.
    size: int
    prepared: Any
    host_bytes: int
    urgency: int = 0  # As in events, but as it is now.
    pool_bytes: tuple[int, ...] = ()  # Its cost in each pool, by number, as far as that is known.


@dataclass(frozen=True)
class Stats:
    """Memory and work. `ows_stats` in owstream.h explains each field."""

    observers: int
    budget_bytes: int
    used_bytes: int
    peak_bytes: int
    resident_bytes: int
    cached_bytes: int
    retained_bytes: int
    host_bytes: int
    shortfall_bytes: int
    slack_bytes: int
    staging_bytes: int
    index_cache_bytes: int
    window_bytes: int
    resident_chunks: int
    cached_chunks: int
    loading_chunks: int
    pending_jobs: int
    loads: int
    evictions: int
    failures: int
    reads: int
    read_bytes: int
    wasted_bytes: int
    unsaved_bytes: int
    commits: int
    latency_s: float
    bytes_per_s: float
    lookahead_s: float
    generated_chunks: int
    generator_cache_bytes: int
    total_bytes: int
    unsaved_entities: int
    save_bytes: int = 0
    commit_s: float = 0.0
    since_commit_s: float = 0.0
    unsaved_age_s: float = 0.0


class Lease:
    """Lasts until it is released, its `with` block ends, or the world closes."""

    def __init__(self, connection: Connection, handle: int) -> None:
        self._connection = connection
        self._handle = handle

    def release(self) -> None:
        """Does nothing the second time, or once the world is closing."""
        with self._connection.locked(), contextlib.suppress(ClosedError, StaleHandleError):
            handle, self._handle = self._handle, 0
            if handle:
                self._connection.call(lib.ows_handle_release, handle)

    def __enter__(self: _AnyLease) -> _AnyLease:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


class Retained(Lease):
    """Keeps a chunk's bytes counted in the budget."""

    def __init__(self, connection: Connection, handle: int, data: bytes) -> None:
        super().__init__(connection, handle)
        self.data = data


class ChunkMethods:
    """The part of World that concerns single chunks and the budget."""

    _connection: Connection

    def stats(self) -> Stats:
        stats = new_struct("ows_stats")
        self._connection.call(lib.ows_world_get_stats, stats)
        return from_struct(Stats, stats)

    def set_budget(self, budget_bytes: int) -> None:
        """Changes the budget. The next updates give up what no longer fits."""
        self._connection.call(lib.ows_world_set_budget, budget_bytes)

    def explain(self, key: KeyLike) -> ChunkInfo:
        """Tells any chunk's state as of the last update, and the reason for it."""
        info = new_struct("ows_chunk_info")
        with self._connection.locked():
            self._connection.call(lib.ows_chunk_get_info, c_key(key), info)
            return from_struct(
                ChunkInfo,
                info,
                state=ChunkState(info.state),
                reason=text(info.reason),
                data=copy_bytes(info.data, info.size),
                prepared=self._connection.prepared.find(info.prepared),
                pool_bytes=tuple(info.pool_bytes),
            )

    def retain(self, key: KeyLike) -> Retained:
        """Keeps a delivered chunk's bytes in the budget past its evict."""
        with self._connection.locked():
            handle = self._connection.call_for_number(lib.ows_chunk_retain, c_key(key))
            return Retained(self._connection, handle, self.explain(key).data)

    def set_cost(self, key: KeyLike, host_bytes: int, *, drop_bytes: bool = False) -> None:
        """Counts what a delivered chunk costs in your own memory against the budget.

        `drop_bytes` frees the library's copy now, and the chunk's evict then has no data.
        """
        flags = lib.OWS_COST_DROP_BYTES if drop_bytes else 0
        with self._connection.locked():
            self._connection.events.copy_polled()
            self._connection.call(lib.ows_chunk_set_cost, c_key(key), host_bytes, flags)

    def invalidate(self, first: KeyLike, last: KeyLike | None = None) -> None:
        """Says that a chunk has changed, or all from `first` to `last` in each field. Resident ones come as CHANGE."""
        self._connection.call(lib.ows_world_invalidate, c_key(first), c_key(first if last is None else last))
