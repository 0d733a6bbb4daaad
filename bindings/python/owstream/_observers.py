"""Observers: whatever wants a part of the world."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

from ._catalog import CatalogMethods
from ._clock import SimulatedClock
from ._errors import TimedOutError
from ._events import Event
from ._ffi import ffi, lib
from ._frames import next_slice
from ._values import OpenEnum, Vector, fill, from_struct, new_struct, vector, zero_allowed

# For each layer, by name: a radius, a radius and a required radius, or None for nothing of that layer.
LayerRadii = Mapping[str, float | tuple[float, float] | None]


class Shape(IntEnum):
    SPHERE = lib.OWS_SHAPE_SPHERE
    BOX = lib.OWS_SHAPE_BOX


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


@dataclass(frozen=True)
class _Window:
    radius: float
    required_radius: float | None
    shape: Shape
    priority: int
    layers: LayerRadii

    def describe(self, world: CatalogMethods, position: Vector, space: int) -> tuple[Any, Any]:
        """Returns an `ows_observer_desc`, and the array that it points to."""
        layers = ffi.new("ows_layer_radius[]", len(self.layers))
        for entry, (name, radii) in zip(layers, self.layers.items(), strict=True):
            radius, required = radii if isinstance(radii, tuple) else (radii, None)
            entry.flags = lib.OWS_LAYER_SKIP if radii is None else 0
            fill(entry, layer=world._layer_number(name), radius=radius)
            fill(entry, required_radius=zero_allowed("required_radius", required))
        desc = new_struct("ows_observer_desc", position=position, space=space, layers=layers, layer_count=len(layers))
        fill(desc, radius=self.radius, shape=self.shape, priority=self.priority)
        return fill(desc, required_radius=zero_allowed("required_radius", self.required_radius)), layers


class Observer:
    """Made by World.add_observer. Changes take effect in the next update. It stays until it is removed."""

    def __init__(self, world: CatalogMethods, handle: int, window: _Window) -> None:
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
    ) -> None:
        """Changes the settings that are given, and keeps the others."""
        given = {"radius": radius, "required_radius": required_radius, "shape": shape, "priority": priority}
        changes = {name: value for name, value in given.items() if value is not None}
        with self._connection.locked():
            window = replace(self._window, **changes, layers=dict(self._window.layers if layers is None else layers))
            info = self.info()
            desc, _layers = window.describe(self._world, info.position, info.space)
            self._connection.call(lib.ows_observer_set, self.handle, desc)
            self._window = window

    def remove(self) -> None:
        self._connection.call(lib.ows_observer_remove, self.handle)

    def info(self) -> ObserverInfo:
        info = new_struct("ows_observer_info")
        self._connection.call(lib.ows_observer_get_info, self.handle, info)
        return from_struct(ObserverInfo, info, readiness=Readiness(info.readiness), position=tuple(info.position))

    @property
    def ready(self) -> bool:
        """Whether every required chunk that exists has been delivered."""
        return self.info().readiness == Readiness.READY

    def wait(self, timeout_s: float = 30.0) -> list[Event]:
        """Updates the world until this observer is ready, and returns the events as World.update does.

        Raises CorruptError, BudgetError or TimedOutError if it is not ready. The events then come with the next call.
        """
        zero_allowed("timeout_s", timeout_s)
        connection, clock = self._connection, self._connection.clock
        deadline = (clock.now_s if clock else time.monotonic()) + timeout_s
        while True:
            with connection.outermost("wait"):
                try:
                    if clock:
                        self._simulate_frame(clock)
                    else:
                        connection.wait(self.handle, next_slice(deadline))
                finally:
                    connection.hooks.raise_failure()
                info = self.info()
                if info.readiness == Readiness.READY:
                    return connection.finish_call()
            if clock.has_reached(deadline) if clock else time.monotonic() >= deadline:
                missing = f"{info.missing_cells} of its {info.required_cells} required cells are missing"
                raise TimedOutError(f"The observer was not ready after {timeout_s} s: {missing}.")
            if clock:
                clock.advance()
            time.sleep(0)  # Gives other threads their turn at the world.

    def _simulate_frame(self, clock: SimulatedClock) -> None:
        self._connection.simulate_frame(clock)
        if self.info().readiness in (Readiness.FAILED, Readiness.CANNOT_FIT):
            self._connection.wait(self.handle, lib.OWS_NONE)  # Raises the library's explanation.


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
    ) -> Observer:
        """Adds an observer that wants each cell within `radius` of it, in world units.

        `required_radius` is the part that loads first and that readiness counts: by default all, and with 0 none.
        `priority` is from -100 to 100. `layers` gives other radii to the layers that it names.
        """
        window = _Window(radius, required_radius, shape, priority, dict(layers or {}))
        desc, _layers = window.describe(self, vector("position", position), self._space_number(space))
        return Observer(self, self._connection.call_for_number(lib.ows_observer_add, desc), window)
