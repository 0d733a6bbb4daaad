"""Changing what a running world is made of."""

from typing import Any

from ._connection import Connection
from ._ffi import lib
from ._values import FilePath, c_path


class LiveMethods:
    """The part of World that mounts packs and restores snapshots. Observer.wait waits for both."""

    _connection: Connection

    def mount(self, path: FilePath) -> int:
        """Lays a pack or a patch over the world, or takes the rewritten file of one that it has, in the background.

        One update then delivers what differs. Returns the `handle` of the MOUNTED event that will tell how it ended.
        """
        return self._start_change(lib.ows_world_mount, path)

    def restore(self, path: FilePath) -> int:
        """Quick-loads: makes the world and its save as they are in a snapshot, which it reads in the background.

        One update then delivers what differs. Returns the `handle` of the RESTORED event that will tell how it ended.
        """
        return self._start_change(lib.ows_world_restore, path)

    def _start_change(self, function: Any, path: FilePath) -> int:
        with self._connection.locked():
            ticket = self._connection.call_for_number(function, c_path(path))
            self._connection.events.live_changes.add(ticket)
        return ticket
