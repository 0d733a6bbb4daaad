"""Headless world streaming: open a World, add an observer, and each frame move it and call update."""

from . import saves
from ._assets import Acquired, Asset
from ._catalog import ASSET_LAYER, Layer, LayerState, Space, WorldInfo
from ._chunks import ChunkInfo, ChunkState, Lease, Retained, Stats
from ._clients import Change, ChangeKind, Packet
from ._clock import SimulatedClock
from ._entities import Entities
from ._entity import Entity
from ._errors import (
    AbsentError,
    ArgumentError,
    BudgetError,
    CancelledError,
    ClosedError,
    CommandError,
    CorruptError,
    Error,
    InternalError,
    LockedError,
    MismatchError,
    NoMemoryError,
    NotLoadedError,
    SaveWarning,
    StaleHandleError,
    StateError,
    TimedOutError,
    UnavailableError,
    UnsupportedError,
)
from ._events import Event, EventKind
from ._ffi import VERSION
from ._http import Http
from ._inspecting import CellEntry, LayerStats, ObserverEntry, PhaseTimes
from ._leases import LeaseInfo, LeaseState, Wish
from ._observers import Observer, ObserverInfo, Readiness, Waypoint
from ._pack import PackWriter
from ._pools import Pool
from ._portals import Portal
from ._reading import ChunkEntry, Damage, SavedCell
from ._regions import Region, RegionLock, Regions
from ._replay import ReplayResult, TuneResult, UpdateTimes, replay, tune
from ._saves import Batch
from ._scope import Scope
from ._tile import TILE_EMPTY, TILE_NOT_LOADED, Flip, Plane, Tile, TileFlag
from ._tiles import TileLayer, Tiles
from ._updates import PackInfo, PackLevel
from ._values import Key
from ._visibility import Box, Frustum, Order, Sphere
from ._watchers import LogLevel
from ._windows import LayerWindow, Shape
from ._world import World

__version__ = VERSION
__all__ = [
    "ASSET_LAYER",
    "TILE_EMPTY",
    "TILE_NOT_LOADED",
    "AbsentError",
    "Acquired",
    "ArgumentError",
    "Asset",
    "Batch",
    "Box",
    "BudgetError",
    "CancelledError",
    "CellEntry",
    "Change",
    "ChangeKind",
    "ChunkEntry",
    "ChunkInfo",
    "ChunkState",
    "ClosedError",
    "CommandError",
    "CorruptError",
    "Damage",
    "Entities",
    "Entity",
    "Error",
    "Event",
    "EventKind",
    "Flip",
    "Frustum",
    "Http",
    "InternalError",
    "Key",
    "Layer",
    "LayerState",
    "LayerStats",
    "LayerWindow",
    "Lease",
    "LeaseInfo",
    "LeaseState",
    "LockedError",
    "LogLevel",
    "MismatchError",
    "NoMemoryError",
    "NotLoadedError",
    "Observer",
    "ObserverEntry",
    "ObserverInfo",
    "Order",
    "PackInfo",
    "PackLevel",
    "PackWriter",
    "Packet",
    "PhaseTimes",
    "Plane",
    "Pool",
    "Portal",
    "Readiness",
    "Region",
    "RegionLock",
    "Regions",
    "ReplayResult",
    "Retained",
    "SaveWarning",
    "SavedCell",
    "Scope",
    "Shape",
    "SimulatedClock",
    "Space",
    "Sphere",
    "StaleHandleError",
    "StateError",
    "Stats",
    "Tile",
    "TileFlag",
    "TileLayer",
    "Tiles",
    "TimedOutError",
    "TuneResult",
    "UnavailableError",
    "UnsupportedError",
    "UpdateTimes",
    "Waypoint",
    "Wish",
    "World",
    "WorldInfo",
    "replay",
    "saves",
    "tune",
]
