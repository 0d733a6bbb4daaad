"""Events, and the objects that `prepare` makes for them."""

import itertools
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from ._entity import Entity, from_c_entities
from ._errors import Error, error_for
from ._ffi import copy_bytes, ffi, lib, text
from ._hooks import Hooks
from ._values import Key, OpenEnum, Vector, from_c_key

_BATCH = 256


class EventKind(OpenEnum):
    """Ignore the kinds that you do not know."""

    LOAD = lib.OWS_EVENT_LOAD
    EVICT = lib.OWS_EVENT_EVICT
    FAIL = lib.OWS_EVENT_FAIL
    CHANGE = lib.OWS_EVENT_CHANGE
    OVER_BUDGET = lib.OWS_EVENT_OVER_BUDGET
    ASSET_LOAD = lib.OWS_EVENT_ASSET_LOAD
    ASSET_EVICT = lib.OWS_EVENT_ASSET_EVICT
    SAVED = lib.OWS_EVENT_SAVED
    SAVED_OVER_CHANGED = lib.OWS_EVENT_SAVED_OVER_CHANGED
    ORIGIN_SHIFT = lib.OWS_EVENT_ORIGIN_SHIFT
    SHOW = lib.OWS_EVENT_SHOW
    HIDE = lib.OWS_EVENT_HIDE
    LATE_WARNING = lib.OWS_EVENT_LATE_WARNING
    RECORDING_FAILED = lib.OWS_EVENT_RECORDING_FAILED
    SAVE_DAMAGED = lib.OWS_EVENT_SAVE_DAMAGED
    ASSET_CHANGE = lib.OWS_EVENT_ASSET_CHANGE
    MOUNTED = lib.OWS_EVENT_MOUNTED
    RESTORED = lib.OWS_EVENT_RESTORED
    SWITCHED = lib.OWS_EVENT_SWITCHED
    ENTITIES_APPEAR = lib.OWS_EVENT_ENTITIES_APPEAR
    ENTITIES_DISAPPEAR = lib.OWS_EVENT_ENTITIES_DISAPPEAR
    ENTITY_SAVED_OVER_CHANGED = lib.OWS_EVENT_ENTITY_SAVED_OVER_CHANGED
    ENTITIES_MOVE = lib.OWS_EVENT_ENTITIES_MOVE
    ENTITIES_EDIT = lib.OWS_EVENT_ENTITIES_EDIT
    LEASE_BEGIN = lib.OWS_EVENT_LEASE_BEGIN
    LEASE_END = lib.OWS_EVENT_LEASE_END
    RECORD_CHANGE = lib.OWS_EVENT_RECORD_CHANGE
    LEASES_LOST = lib.OWS_EVENT_LEASES_LOST


_OF_ASSETS = {EventKind.ASSET_LOAD, EventKind.ASSET_CHANGE, EventKind.ASSET_EVICT}
_WITH_NAME = {*_OF_ASSETS, EventKind.LEASE_BEGIN, EventKind.LEASE_END, EventKind.RECORD_CHANGE}
_COMINGS_AND_GOINGS = {EventKind.ENTITIES_APPEAR, EventKind.ENTITIES_DISAPPEAR}
_OF_ENTITIES = {*_COMINGS_AND_GOINGS, EventKind.ENTITIES_MOVE, EventKind.ENTITIES_EDIT}
_OUTCOMES = {EventKind.MOUNTED, EventKind.RESTORED, EventKind.SWITCHED}
# In any other kind, `data` is not a chunk, and `size` need not be its length.
_WITH_BYTES = {EventKind.LOAD, EventKind.EVICT, EventKind.CHANGE, *_OF_ASSETS}
# The other kinds are notices, which may come in the middle of a swap.
_IN_SWAP = {EventKind.LOAD, EventKind.SHOW, EventKind.HIDE}
_AFTER_SWAP = {*_WITH_BYTES, EventKind.FAIL, *_OF_ENTITIES}


class Event(NamedTuple):
    """Something that happened. It holds copies, so it may be kept for ever."""

    kind: EventKind
    key: Key
    data: bytes
    size: int  # Of the chunk. For OVER_BUDGET, of the excess.
    prepared: Any  # What `prepare` made of the data. SHOW and HIDE have it too.
    error: Error | None  # Why it failed.
    name: str = ""  # Of the asset that loads, changes or leaves, or of the record that changes or is leased.
    # For SAVED, the ticket, or 0 for the background commits. For LATE_WARNING, the observer's. For SAVE_DAMAGED, the
    # entity's id, or 0. For ENTITY_SAVED_OVER_CHANGED, its id. For MOUNTED, RESTORED and SWITCHED, the ticket.
    handle: int = 0
    entities: tuple[Entity, ...] = ()
    shift: Vector = (0.0, 0.0, 0.0)  # For ORIGIN_SHIFT: subtract it from every local position.
    within_s: float = 0.0  # For LATE_WARNING: how soon a required chunk will be late.
    urgency: int = 0  # Of a load or a change, an asset's too: the lower, the sooner it is needed.


def _details(kind: EventKind, event: Any) -> dict[str, Any]:
    if kind in _WITH_NAME:
        return {"name": text(event.text)}
    if kind in _OF_ENTITIES:
        return {"entities": tuple(from_c_entities(event.data, event.count))}
    if kind == EventKind.ORIGIN_SHIFT:
        return {"shift": tuple(ffi.cast("const double *", event.data)[0:3])}
    if kind == EventKind.LATE_WARNING:
        return {"within_s": ffi.cast("const double *", event.data)[0]}
    return {}


class PreparedObjects:
    """Holds the results of `prepare` for the library, which knows them by number."""

    def __init__(self, prepare: Callable[[Key, bytes], Any] | None, dispose: Callable[[Key, Any], object] | None):
        self._prepare = prepare
        self._dispose = dispose
        self._objects: dict[int, tuple[Key, Any]] = {}
        self._numbers = itertools.count(1)
        self._returned: deque[int] = deque()

    def callbacks(self, hooks: Hooks) -> dict[str, Any]:
        """The fields for `ows_world_desc`."""
        if self._prepare is None:
            return {}
        return {
            "prepare": hooks.wrap("void *(void *, const ows_key *, const void *, uint64_t)", self._make),
            "dispose": hooks.wrap("void(void *, const ows_key *, void *)", self._take_back, self._take_back),
        }

    def find(self, pointer: Any) -> Any:
        entry = self._objects.get(int(ffi.cast("uintptr_t", pointer))) if pointer else None
        return entry[1] if entry else None

    def dispose_returned(self, hooks: Hooks, *, everything: bool = False) -> None:
        if everything:
            self._returned.extend(self._objects)
        while self._returned:
            number = self._returned.popleft()
            if number not in self._objects:
                continue
            entry = self._objects[number]
            del self._objects[number]
            try:
                if self._dispose:
                    self._dispose(*entry)
            except Exception as error:
                hooks.note_failure(error)

    def _make(self, c_key: Any, data: Any, size: int) -> Any:
        assert self._prepare is not None
        key = from_c_key(c_key)
        result = self._prepare(key, copy_bytes(data, size))
        if result is None:
            return ffi.NULL
        number = next(self._numbers)
        self._objects[number] = (key, result)
        return ffi.cast("void *", number)

    def _take_back(self, _key: Any, pointer: Any) -> None:
        self._returned.append(int(ffi.cast("uintptr_t", pointer)))


class EventQueue:
    """Polls the library's events and keeps them until the caller has them, whatever is raised on the way."""

    def __init__(self, prepared: PreparedObjects) -> None:
        self._prepared = prepared
        self._polled = ffi.new("ows_event[]", _BATCH)
        self._count = ffi.new("uint32_t *")
        self.waiting: deque[Event] = deque()
        self.in_swap = False  # Whether a show or a hide may belong with the events that were handed over last.
        self.tickets: set[int] = set()  # Of the caller's flushes and snapshots that are still going on.
        self.live_changes: set[int] = set()  # The same of mounts and restores.
        self.switches: set[int] = set()
        self._swap_kinds: set[EventKind] = set()

    @property
    def awaits_outcome(self) -> bool:
        return bool(self.live_changes or self.switches)

    def expect_swaps(self, *, of_entities: bool) -> None:
        """Levels of detail swap chunks. Proxies and states swap entities too."""
        self._swap_kinds |= _IN_SWAP | _COMINGS_AND_GOINGS if of_entities else _IN_SWAP

    def poll(self, call: Callable[..., None], capacity: int = _BATCH) -> bool:
        """Adds to `waiting`, and tells whether there was anything to add."""
        before = len(self.waiting)
        self.copy_polled()
        while len(self.waiting) == before:
            call(lib.ows_world_poll, self._polled, capacity, self._count)
            if not self._count[0]:
                return False
            self.copy_polled()
        return True

    def copy_polled(self) -> None:
        """Must come before each update, wait or close, which free the bytes, in case a poll was interrupted."""
        if self._count[0]:
            events = [self._convert(self._polled[index]) for index in range(self._count[0])]
            events = [event for event in events if not self._is_stray(event)]
            # Python handles signals at calls and loops, so none comes between these two lines.
            self._count[0] = 0
            self.waiting += events
            if self.tickets:
                self.tickets -= {event.handle for event in events if event.kind == EventKind.SAVED}
            if self.awaits_outcome:
                ended = {event.handle for event in events if event.kind in _OUTCOMES}
                self.live_changes -= ended
                self.switches -= ended

    def hand_next_to(self, on_event: Callable[[Event], object]) -> None:
        # Not popleft: Ctrl-C could strike as it returns, and the event would be lost.
        event = self.waiting[0]
        del self.waiting[0]
        self.in_swap = event.kind in self._swap_kinds or (self.in_swap and event.kind not in _AFTER_SWAP)
        on_event(event)

    def take(self) -> list[Event]:
        events = list(self.waiting)
        self.waiting.clear()
        return events

    def _is_stray(self, event: Event) -> bool:
        """A close is made of short ones, and each that runs out of time leaves a flush of its own behind."""
        return event.kind == EventKind.SAVED and event.handle != 0 and event.handle not in self.tickets

    def _convert(self, event: Any) -> Event:
        kind = EventKind(event.kind)
        return Event(
            kind,
            from_c_key(event.key),
            copy_bytes(event.data, event.size) if kind in _WITH_BYTES else b"",
            event.size,
            self._prepared.find(event.prepared),
            error_for(event.status, text(event.text)) if event.status != lib.OWS_OK else None,
            handle=event.handle,
            urgency=event.urgency,
            **_details(kind, event),
        )
