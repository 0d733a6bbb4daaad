"""World: opening, updating and closing. Its other methods are in the classes that it inherits."""

import math
import time
from collections.abc import Callable, Iterable
from typing import Any

from ._assets import AssetMethods
from ._clients import ClientMethods
from ._clock import SimulatedClock
from ._connection import Connection
from ._entities import EntityMethods
from ._errors import ArgumentError, Error
from ._events import Event, PreparedObjects
from ._ffi import ffi, lib
from ._files import FileReader, Opener, open_from_disk
from ._generators import GeneratorMethods
from ._http import Http, c_http
from ._inspecting import InspectingMethods
from ._layers import LayerMethods
from ._leases import LeaseMethods
from ._live import LiveMethods
from ._observers import ObserverMethods
from ._origin import OriginMethods
from ._pools import PoolMethods
from ._portals import PortalMethods
from ._reading import Progress, ReadingMethods, progress_callback
from ._regions import Regions
from ._saves import SaveMethods
from ._tiles import TileMethods
from ._updates import UpdateMethods
from ._values import (
    FilePath,
    Key,
    c_path,
    c_string,
    fill,
    from_c_key,
    new_struct,
    not_a_string,
    positive,
    vector,
    zero_allowed,
)
from ._visibility import VisibilityMethods
from ._watchers import MakeZone, OnLog, watcher_callbacks


class World(
    ObserverMethods,
    OriginMethods,
    PortalMethods,
    AssetMethods,
    SaveMethods,
    ReadingMethods,
    VisibilityMethods,
    TileMethods,
    EntityMethods,
    GeneratorMethods,
    LayerMethods,
    PoolMethods,
    LiveMethods,
    UpdateMethods,
    InspectingMethods,
    ClientMethods,
    LeaseMethods,
):
    """A pack or a folder of slices, by path or URL, or else only layers that you add. Use it in a `with` block.

    A setting that is None takes the library's default, and 0 means zero. The settings are those of `ows_world_desc` in
    owstream.h, with the callbacks `on_event(event)`, `on_marked(keys)`, `prepare(key, data)` and
    `dispose(key, prepared)`. `opener(path)` gives a binary file in place of the disk's.

    With `read_only` it looks at `save` as of one frame, even while another process plays it. With `salvage` it opens
    what is left of a damaged save or snapshot. `on_progress(done, total)` reports the conversion of an old save, or the
    copying of `snapshot`; an exception in it stops the opening.

    `save` may be a postgresql:// URL. With a `zone_size`, the world is one of several servers on that database.

    With `without_base`, `path` may be a patch, to be described, listed or verified by itself.

    `on_log(level, text)` is told what is notable. `zone(name)` gives a context manager for a profiler, which is entered
    and left round each piece of the library's work, on the thread that does it. Neither may call the library.
    """

    def __init__(
        self,
        path: FilePath | None = None,
        *,
        patches: Iterable[FilePath] = (),
        without_base: bool = False,
        save: FilePath | None = None,
        snapshot: FilePath | None = None,
        read_only: bool = False,
        salvage: bool = False,
        on_progress: Progress | None = None,
        seed: int | None = None,
        on_event: Callable[[Event], object] | None = None,
        on_marked: Callable[[list[Key]], object] | None = None,
        prepare: Callable[[Key, bytes], Any] | None = None,
        dispose: Callable[[Key, Any], object] | None = None,
        budget_bytes: int | None = None,
        total_limit_bytes: int | None = None,
        frame_budget_s: float = 0.002,
        hysteresis_cells: float | None = None,
        hysteresis_s: float | None = None,
        lookahead_s: float | None = None,
        commit_interval_s: float | None = None,
        write_headroom_bytes: int | None = None,
        workers: int | None = None,
        max_requests: int | None = None,
        index_cache_bytes: int | None = None,
        opener: Opener | None = None,
        http: Http | None = None,
        clock: SimulatedClock | None = None,
        on_log: OnLog | None = None,
        zone: MakeZone | None = None,
        zone_size: Iterable[float] | None = None,
        server_name: str | None = None,
        lease_s: float | None = None,
    ) -> None:
        if clock is not None and workers:
            raise ArgumentError("A world on a simulated clock has no workers.")
        positive("frame_budget_s", frame_budget_s)
        self._frame_budget_s = frame_budget_s
        self._last_time_s: float | None = None
        self._connection = connection = Connection(on_event, PreparedObjects(prepare, dispose), clock)
        self._runs_jobs = clock is not None or workers == 0 or connection.exiting

        c_paths = [c_path(patch) for patch in not_a_string("patches", patches)]
        c_patches = ffi.new("char *[]", c_paths)
        c_base, c_save, c_snapshot = (None if file is None else c_path(file) for file in (path, save, snapshot))
        c_server_name = None if server_name is None else c_string(server_name)
        desc = new_struct(
            "ows_world_desc",
            path=c_base,
            patches=c_patches,
            patch_count=len(c_paths),
            pack_flags=lib.OWS_OPEN_WITHOUT_BASE if without_base else 0,
            save=c_save,
            snapshot=c_snapshot,
            save_flags=(lib.OWS_SAVE_READ_ONLY if read_only else 0) | (lib.OWS_SAVE_SALVAGE if salvage else 0),
            on_progress=progress_callback(connection, on_progress),
            seed=seed,
            zone_size=None if zone_size is None else vector("zone_size", zone_size),
            server_name=c_server_name,
            lease_s=positive("lease_s", lease_s),
            commit_interval_s=zero_allowed("commit_interval_s", commit_interval_s),
            write_headroom_bytes=positive("write_headroom_bytes", write_headroom_bytes),
            on_marked=None if on_marked is None else _marked_callback(connection, on_marked),
            budget_bytes=positive("budget_bytes", budget_bytes),
            total_limit_bytes=positive("total_limit_bytes", total_limit_bytes),
            hysteresis_cells=zero_allowed("hysteresis_cells", hysteresis_cells),
            hysteresis_s=zero_allowed("hysteresis_s", hysteresis_s),
            lookahead_s=zero_allowed("lookahead_s", lookahead_s),
            workers=zero_allowed("workers", 0 if self._runs_jobs else workers),
            max_requests=positive("max_requests", max_requests),
            index_cache_bytes=positive("index_cache_bytes", index_cache_bytes),
            **connection.prepared.callbacks(connection.hooks),
            **watcher_callbacks(connection.hooks, on_log, zone),
        )
        if clock is not None:
            now_s = _reader_of(clock)
            fill(desc, clock=connection.hooks.wrap("double(void *)", now_s, now_s))
            opener = opener or (open_from_disk if clock.latency_s > 0 else None)
        if opener is not None:
            # Its callbacks keep it alive.
            desc.file_reader = FileReader(opener, connection.hooks, connection.requests).struct
        # On a simulated clock a URL's reads take the clock's latency, and not the network's.
        pace = None if clock is None else connection.requests.callback(lambda _request: b"")
        http_desc, _pointed_to = c_http(http or Http(), pace)
        desc.http = http_desc
        if save and read_only:
            connection.wait_for_leaving(save)
        elif save:
            connection.claim_save(save)
        connection.create(lib.ows_world_open, desc)

    @property
    def regions(self) -> Regions:
        """Locks regions and runs kernels."""
        return Regions(self)

    def update(self, time_s: float | None = None) -> list[Event]:
        """Applies the observers' moves, starts and collects reads, and delivers events, most urgent first.

        Returns the events, unless they go to `on_event`. If a callback has raised an exception, on any thread, this
        raises it, and the undelivered events come with the next call.

        `time_s` is your game's clock, from any start; by default, real time. A simulated clock advances by the
        difference from the last `time_s`. Without one it stands still, and you call its `advance` each frame.
        """
        connection, clock = self._connection, self._connection.clock
        with connection.outermost("update"):
            if clock is not None:
                self._follow(clock, time_s)
                connection.simulate_frame(clock)
            else:
                connection.update(time.monotonic() if time_s is None else time_s, self._frame_budget_s)
                if self._runs_jobs:
                    connection.run_jobs()
            return connection.finish_call()

    def close(self, timeout_s: float = 30.0) -> list[Event]:
        """Delivers the last evicts as update does, flushes, and frees the world. Closing twice is fine.

        If it cannot save, or time runs out, it raises and the world lives on: close it again, or take a snapshot
        elsewhere and abandon it.
        """
        zero_allowed("timeout_s", timeout_s)
        with self._connection.outermost("close the world"):
            return self._connection.close(timeout_s)

    def abandon(self) -> None:
        """Gives up on a world, and on what is unsaved. It delivers no more, and is freed once its callbacks end."""
        with self._connection.outermost("abandon the world"):
            self._connection.abandon()

    @property
    def closed(self) -> bool:
        return self._connection.closed

    def __enter__(self) -> "World":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            self.close()
        except Error as error:
            if kind is None or self.closed or not self._connection.save:
                raise
            # The block's own exception goes on, and whoever catches it would not see this one.
            self._connection.warn_unsaved(error, " The world is still open.")

    def _follow(self, clock: SimulatedClock, time_s: float | None) -> None:
        if time_s is None:
            return
        if not math.isfinite(time_s):
            raise ArgumentError(f"time_s must be finite, not {time_s}.")
        if self._last_time_s is not None:
            clock.advance(max(0.0, time_s - self._last_time_s))
        self._last_time_s = time_s
        self._connection.time_offset_s = clock.now_s - time_s


def _marked_callback(connection: Connection, on_marked: Callable[[list[Key]], object]) -> Any:
    def ask(_world: Any, keys: Any, count: int) -> None:
        on_marked([from_c_key(keys[index]) for index in range(count)])

    return connection.hooks.wrap("void(void *, ows_world *, const ows_key *, uint32_t)", ask, may_call=True)


def _reader_of(clock: SimulatedClock) -> Callable[[], float]:
    return lambda: clock.now_s
