"""Seeing inside a running world: statistics, the observers and the cells."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ._catalog import CatalogMethods
from ._chunks import ChunkState
from ._ffi import ffi, lib, text
from ._observers import Observer, Readiness
from ._values import Key, KeyLike, Vector, c_key, from_c_key, from_struct, new_struct

_FIRST_KEY = Key(-(2**31), -(2**31), -(2**31))
_LAST_KEY = Key(2**31 - 1, 2**31 - 1, 2**31 - 1, lib.OWS_ASSET_LAYER, lib.OWS_MAX_SPACES, lib.OWS_MAX_LODS - 1)


@dataclass(frozen=True)
class LayerStats:
    """One layer's memory and work. `ows_layer_stats` in inspect.h explains each field."""

    resident_chunks: int
    resident_bytes: int
    cached_chunks: int
    cached_bytes: int
    loading_chunks: int
    uploading_chunks: int
    pool_bytes: tuple[int, ...]
    loads: int
    evictions: int
    failures: int
    upload_s: float


@dataclass(frozen=True)
class PhaseTimes:
    """Where the library's part of one update went. The package polls, so `on_event` is no part of it."""

    update_s: float  # The sum of the others.
    collect_s: float
    chores_s: float
    save_s: float
    windows_s: float
    schedule_s: float


@dataclass(frozen=True)
class ObserverEntry:
    """What one observer holds and lacks. `ows_observer_entry` in inspect.h explains each field."""

    handle: int  # As Observer.handle.
    name: str
    position: Vector
    space: int
    readiness: Readiness
    required_cells: int
    missing_cells: int
    wanted_cells: int
    missing_wanted_cells: int
    usable_chunks: int
    usable_bytes: int


class CellEntry(NamedTuple):
    key: Key
    state: ChunkState
    size: int  # What it takes, or will take, in the budget. 0 while that is unknown.


class InspectingMethods(CatalogMethods):
    """The part of World for debug overlays and plots."""

    def layer_stats(self, layer: str | int) -> LayerStats:
        """Reports on a layer, or on ASSET_LAYER."""
        stats = new_struct("ows_layer_stats")
        self._connection.call(lib.ows_layer_get_stats, self._layer_number(layer), stats)
        return from_struct(LayerStats, stats, pool_bytes=tuple(stats.pool_bytes))

    def phase_times(self) -> PhaseTimes:
        """Reports on the last update. A world times its updates from the first call on, and that call gives zeros."""
        times = new_struct("ows_phase_times")
        self._connection.call(lib.ows_world_get_phase_times, times)
        return from_struct(PhaseTimes, times)

    def observers(self) -> list[ObserverEntry]:
        """Lists every observer, at its latest position."""
        with self._connection.locked():
            return [_observer_entry(entry) for entry in self._list(lib.ows_observer_list, "ows_observer_entry")]

    def observers_of(self, cell: KeyLike) -> list[int]:
        """The handles of the observers whose windows hold a cell, as of the last update."""
        with self._connection.locked():
            return list(self._list(lib.ows_cell_list_observers, "ows_observer", c_key(cell)))

    def cells(
        self,
        min: KeyLike = _FIRST_KEY,
        max: KeyLike = _LAST_KEY,
        *,
        observer: Observer | int | None = None,
        required: bool = False,
        missing: bool = False,
    ) -> list[CellEntry]:
        """Lists the cells that are wanted or in memory from `min` to `max` in each field, or everywhere, in no order.

        With `observer`, or its handle, only those of its windows; with `required`, only required ones; and with
        `missing`, only wanted ones that are neither usable nor known to be absent.
        """
        query = new_struct(
            "ows_cell_query",
            min=c_key(min)[0],
            max=c_key(max)[0],
            observer=observer.handle if isinstance(observer, Observer) else observer,
            flags=(lib.OWS_CELLS_REQUIRED if required else 0) | (lib.OWS_CELLS_MISSING if missing else 0),
        )
        with self._connection.locked():
            entries = self._list(lib.ows_cell_list, "ows_cell_entry", query)
        return [CellEntry(from_c_key(entry.key), ChunkState(entry.state), entry.size) for entry in entries]

    def _list(self, function: Any, ctype: str, *arguments: Any) -> Any:
        """Calls a function that fills an array, until there is room: another thread's unlock may come in between."""
        entries = ffi.new(f"{ctype}[]", 0)
        while (count := self._connection.call_for_number(function, *arguments, entries, len(entries))) != len(entries):
            entries = ffi.new(f"{ctype}[]", count)
        return entries


def _observer_entry(entry: Any) -> ObserverEntry:
    return from_struct(
        ObserverEntry,
        entry,
        handle=entry.observer,
        name=text(entry.name),
        position=tuple(entry.position),
        readiness=Readiness(entry.readiness),
    )
