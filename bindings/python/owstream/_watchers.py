"""The log, and the zones of a profiler."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from ._ffi import lib, text
from ._hooks import Hooks
from ._values import OpenEnum


class LogLevel(OpenEnum):
    INFO = lib.OWS_LOG_INFO
    WARNING = lib.OWS_LOG_WARNING
    ERROR = lib.OWS_LOG_ERROR


OnLog = Callable[[LogLevel, str], object]
MakeZone = Callable[[str], AbstractContextManager[object]]


class _OpenZones(threading.local):
    def __init__(self) -> None:
        self.stack: list[AbstractContextManager[object]] = []


def watcher_callbacks(hooks: Hooks, on_log: OnLog | None, zone: MakeZone | None) -> dict[str, Any]:
    """The fields of an `ows_world_desc`."""
    fields = {} if zone is None else _zone_callbacks(hooks, zone)
    if on_log is not None:
        fields["on_log"] = _log_callback(hooks, on_log)
    return fields


def _log_callback(hooks: Hooks, on_log: OnLog) -> Any:
    def tell(level: int, line: Any) -> None:
        on_log(LogLevel(level), text(line))

    return hooks.wrap("void(void *, uint32_t, const char *)", tell)


def _zone_callbacks(hooks: Hooks, zone: MakeZone) -> dict[str, Any]:
    zones = _OpenZones()

    def begin(name: Any) -> int:
        manager = zone(text(name))
        manager.__enter__()
        zones.stack.append(manager)
        return 1

    def end(_name: Any, has_begun: int) -> None:
        if has_begun:
            zones.stack.pop().__exit__(None, None, None)

    return {
        "on_zone_begin": hooks.wrap("uint64_t(void *, const char *)", begin, lambda _name: 0),
        "on_zone_end": hooks.wrap("void(void *, const char *, uint64_t)", end),
    }
