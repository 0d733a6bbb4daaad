"""Observers: whatever wants a part of the world."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ._catalog import CatalogMethods
from ._clients import Packet, from_c_packet
from ._clock import SimulatedClock
from ._errors import ArgumentError, TimedOutError
from ._events import Event
from ._ffi import ffi, lib, text
from ._frames import next_slice
from ._values import (
    FilePath,
    OpenEnum,
    Vector,
    c_path,
    fill,
    from_struct,
    new_struct,
    not_a_string,
    vector,
    zero_allowed,
)
from ._windows import LayerRadii, Shape, Windows

# How long a wait pauses while only another thread can finish the uploads.
_UPLOAD_TICK_S = 0.001


class Readiness(OpenEnum):
    PENDING = lib.OWS_READINESS_PENDING
    READY = lib.OWS_READINESS_READY
    FAILED = lib.OWS_READINESS_FAILED
    CANNOT_FIT = lib.OWS_READINESS_CANNOT_FIT


@dataclass(frozen=True)
class ObserverInfo:
    readiness: Readiness
    progress: float  # From 0 to 1.
    required_cells: int
    missing_cells: int
    position: Vector
    space: int
    velocity: Vector  # As given or estimated.
    name: str = ""


class Waypoint(NamedTuple):
    position: Sequence[float]
    time_s: float | None = None  # On the clock that update is given. With none, it goes at the speed that it has.
    space: str | int | None = None  # By default that of the waypoint before, or the observer's.
    teleport: bool = False  # It jumps here.


class Observer:
    """Made by World.add_observer. Changes take effect in the next update. It stays until it is removed."""

    def __init__(self, world: CatalogMethods, handle: int, window: Windows) -> None:
        self._world = world
        self._connection = world._connection
        self.handle = handle  # As in events.
        self._window = window

    def move(self, x: float, y: float, z: float = 0.0) -> None:
        self._connection.call(lib.ows_observer_move, self.handle, x, y, z)

    def teleport(self, x: float, y: float, z: float = 0.0, *, space: str | int | None = None) -> None:
        """Puts it anywhere with no motion implied, in its own space unless another is named."""
        with self._connection.locked():
            number = self.info().space if space is None else self._world._space_number(space)
            self._connection.call(lib.ows_observer_teleport, self.handle, number, x, y, z)

    def change(
        self,
        *,
        radius: float | None = None,
        required_radius: float | None = None,
        shape: Shape | None = None,
        priority: int | None = None,
        layers: LayerRadii | None = None,
        lod_count: int | None = None,
        listed_only: bool | None = None,
        name: str | None = None,
    ) -> None:
        """Changes the settings that are given, and keeps the others."""
        given = {
            "radius": radius,
            "required_radius": required_radius,
            "shape": shape,
            "priority": priority,
            "lod_count": lod_count,
            "listed_only": listed_only,
            "name": name,
        }
        changes = {field: value for field, value in given.items() if value is not None}
        with self._connection.locked():
            window = replace(self._window, **changes, layers=dict(self._window.layers if layers is None else layers))
            info = self.info()
            desc, _kept = window.describe(self._world, info.position, info.space)
            self._connection.call(lib.ows_observer_set, self.handle, desc)
            self._window = window

    def set_velocity(self, velocity: Iterable[float] | None) -> None:
        """Gives its velocity in units a second. With None, as at first, that is estimated from its moves."""
        given = ffi.NULL if velocity is None else vector("velocity", velocity)
        self._connection.call(lib.ows_observer_set_velocity, self.handle, given)

    def set_route(self, route: Iterable[Waypoint | Iterable[float]] | None) -> None:
        """Tells the path ahead, as waypoints or plain positions, in place of any earlier one."""
        points = [] if route is None else [one if isinstance(one, Waypoint) else Waypoint(tuple(one)) for one in route]
        if len({point.time_s is None for point in points}) > 1:
            raise ArgumentError("Give every waypoint a time, or none.")
        structs, space = ffi.new("ows_waypoint[]", len(points)), self.info().space
        for struct, point in zip(structs, points, strict=True):
            space = space if point.space is None else self._world._space_number(point.space)
            struct.flags = lib.OWS_WAYPOINT_TELEPORT if point.teleport else 0
            struct.time_s = 0 if point.time_s is None else point.time_s + self._connection.time_offset_s
            fill(struct, position=vector("position", point.position), space=space)
        self._connection.call(lib.ows_observer_set_route, self.handle, structs, len(structs))

    def set_view(self, planes: Iterable[Iterable[float]] | None) -> None:
        """Makes what a camera sees load first: where ax + by + cz + d >= 0 for each of six planes (a, b, c, d)."""
        rows = None if planes is None else [list(plane) for plane in planes]
        if rows is not None and [len(row) for row in rows] != [4] * 6:
            raise ArgumentError("A view is six planes of four numbers.")
        given = ffi.NULL if rows is None else [number for row in rows for number in row]
        self._connection.call(lib.ows_observer_set_view, self.handle, given)

    def subscribe(self, layers: Iterable[str | int] = ()) -> None:
        """Begins afresh to follow what its client has: of `layers`, or by default of all that it wants."""
        numbers = ffi.new("uint32_t[]", [self._world._layer_number(one) for one in not_a_string("layers", layers)])
        desc = new_struct("ows_subscription_desc", layers=numbers, layer_count=len(numbers))
        self._connection.call(lib.ows_observer_subscribe, self.handle, desc)

    def unsubscribe(self) -> None:
        self._connection.call(lib.ows_observer_subscribe, self.handle, ffi.NULL)

    def poll(self, max_bytes: int) -> Packet:
        """Takes the news for its client, the nearest first if not all fits. It counts as sent."""
        zero_allowed("max_bytes", max_bytes)
        packet = new_struct("ows_packet")
        with self._connection.locked():
            self._connection.call(lib.ows_observer_poll, self.handle, max_bytes, packet)
            return from_c_packet(packet)

    def remove(self) -> None:
        self._connection.call(lib.ows_observer_remove, self.handle)

    def info(self) -> ObserverInfo:
        info = new_struct("ows_observer_info")
        with self._connection.locked():
            self._connection.call(lib.ows_observer_get_info, self.handle, info)
            if info.readiness == Readiness.READY and self._connection.holds_back_required():
                info.readiness = Readiness.PENDING
            name = text(info.name)
        vectors = {"position": tuple(info.position), "velocity": tuple(info.velocity)}
        return from_struct(ObserverInfo, info, readiness=Readiness(info.readiness), name=name, **vectors)

    @property
    def ready(self) -> bool:
        """Whether every required chunk that exists has been delivered, and is usable."""
        return self.info().readiness == Readiness.READY

    def wait(self, timeout_s: float = 30.0, *, on_frame: Callable[[list[Event]], object] | None = None) -> list[Event]:
        """Updates the world until this observer is ready, and returns the events as World.update does.

        It also waits for mounts, restores and switches. `on_frame` is your loading screen's frame, in which to finish
        uploads: it runs after each update, and takes that update's events in place of the caller.

        Raises CorruptError, BudgetError or TimedOutError if it is not ready. The events then come with the next call.
        """
        zero_allowed("timeout_s", timeout_s)
        connection, clock = self._connection, self._connection.clock
        deadline = (clock.now_s if clock else time.monotonic()) + timeout_s
        while True:
            with connection.outermost("wait"):
                needs_uploads = self._wait_once(deadline)
                info = self.info()
                is_over = info.readiness == Readiness.READY and not connection.events.awaits_outcome
                if is_over and clock:
                    connection.wait(self.handle, 0)  # Tells a recording that these frames were a loading screen.
                events = connection.finish_call() if is_over or on_frame else []
            if on_frame:
                on_frame(events)
            if is_over:
                return [] if on_frame else events
            if clock.has_reached(deadline) if clock else time.monotonic() >= deadline:
                cause = self._cause_of_delay(info, has_frames=on_frame is not None)
                raise TimedOutError(f"The observer was not ready after {timeout_s} s: {cause}")
            if clock:
                clock.advance()
            # Gives other threads their turn at the world.
            time.sleep(_UPLOAD_TICK_S if needs_uploads and not on_frame else 0)

    def _wait_once(self, deadline: float) -> bool:
        """Tells whether the library has asked for uploads."""
        connection = self._connection
        try:
            if connection.clock is None:
                return connection.wait(self.handle, next_slice(deadline))
            self._simulate_frame(connection.clock)
            return False
        finally:
            connection.hooks.raise_failure()

    def _cause_of_delay(self, info: ObserverInfo, *, has_frames: bool) -> str:
        cause = f"{info.missing_cells} of its {info.required_cells} required cells are missing."
        if info.readiness == Readiness.READY:
            cause = "a mount, a restore or a switch is still under way."
        if self._connection.has_uploads and not has_frames:
            cause += " If it waits for set_usable, give wait an on_frame that finishes uploads."
        return cause

    def _simulate_frame(self, clock: SimulatedClock) -> None:
        self._connection.simulate_frame(clock)
        if self.info().readiness in (Readiness.FAILED, Readiness.CANNOT_FIT):
            self._connection.wait(self.handle, 0)  # Raises the library's explanation.


class ObserverMethods(CatalogMethods):
    """The part of World that makes observers."""

    def add_observer(
        self,
        position: Iterable[float],
        radius: float,
        *,
        required_radius: float | None = None,
        shape: Shape = Shape.SPHERE,
        priority: int = 0,
        space: str | int = 0,
        layers: LayerRadii | None = None,
        lod_count: int | None = None,
        listed_only: bool = False,
        name: str = "",
    ) -> Observer:
        """Adds an observer that wants each cell within `radius` of it, in world units.

        `required_radius` is the part that loads first and that readiness counts: by default all, and with 0 none.
        `priority` is from -100 to 100. `layers` gives other radii, or a LayerWindow, to the layers that it names.
        With `listed_only` it wants no others.
        `lod_count` is how many levels of detail to use, each twice as far as the last, with SHOW and HIDE events.
        `name` is what reasons, lists and the log call it.
        """
        window = Windows(radius, required_radius, shape, priority, dict(layers or {}), lod_count, listed_only, name)
        desc, _kept = window.describe(self, vector("position", position), self._space_number(space))
        return Observer(self, self._connection.call_for_number(lib.ows_observer_add, desc), window)

    def start_recording(self, path: FilePath) -> None:
        """Records the game to a text file that `replay` plays again. It replaces the file."""
        self._connection.call(lib.ows_world_set_recording, c_path(path))

    def stop_recording(self) -> None:
        self._connection.call(lib.ows_world_set_recording, ffi.NULL)

    def start_trace(self, path: FilePath) -> None:
        """Writes down what happens, in a text file that `owstream report` makes a page of. It replaces the file."""
        self._connection.call(lib.ows_world_set_trace, c_path(path))

    def stop_trace(self) -> None:
        self._connection.call(lib.ows_world_set_trace, ffi.NULL)
