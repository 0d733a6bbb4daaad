"""Headless world streaming: open a World, add an observer, and each frame move it and call update."""

from ._catalog import Layer, Space, WorldInfo
from ._chunks import ChunkInfo, ChunkState, Retained, Stats
from ._clock import SimulatedClock
from ._errors import (
    AbsentError,
    ArgumentError,
    BudgetError,
    CancelledError,
    ClosedError,
    CorruptError,
    Error,
    InternalError,
    MismatchError,
    NoMemoryError,
    StaleHandleError,
    StateError,
    TimedOutError,
    UnavailableError,
    UnsupportedError,
)
from ._events import Event, EventKind
from ._ffi import VERSION
from ._observers import Observer, ObserverInfo, Readiness, Shape
from ._pack import PackWriter
from ._reading import ChunkEntry, Damage
from ._values import Key
from ._world import World

__version__ = VERSION
__all__ = [
    "AbsentError",
    "ArgumentError",
    "BudgetError",
    "CancelledError",
    "ChunkEntry",
    "ChunkInfo",
    "ChunkState",
    "ClosedError",
    "CorruptError",
    "Damage",
    "Error",
    "Event",
    "EventKind",
    "InternalError",
    "Key",
    "Layer",
    "MismatchError",
    "NoMemoryError",
    "Observer",
    "ObserverInfo",
    "PackWriter",
    "Readiness",
    "Retained",
    "Shape",
    "SimulatedClock",
    "Space",
    "StaleHandleError",
    "StateError",
    "Stats",
    "TimedOutError",
    "UnavailableError",
    "UnsupportedError",
    "World",
    "WorldInfo",
]
