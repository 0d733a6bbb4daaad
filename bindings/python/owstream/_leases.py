"""Several servers on one world: the leases on its zones and records."""

from typing import Any, NamedTuple

from ._connection import Connection
from ._ffi import ffi, lib, text
from ._values import KeyLike, OpenEnum, c_key, c_string, new_struct


class Wish(OpenEnum):
    AUTO = lib.OWS_WISH_AUTO  # Hold a zone while observers require it. Leave a record alone.
    PIN = lib.OWS_WISH_PIN  # Hold it as soon as it is free, and keep it.
    REFUSE = lib.OWS_WISH_REFUSE  # Only follow it.


class LeaseState(OpenEnum):
    UNKNOWN = lib.OWS_LEASE_UNKNOWN
    FREE = lib.OWS_LEASE_FREE
    TAKEN = lib.OWS_LEASE_TAKEN  # By another server.
    HELD = lib.OWS_LEASE_HELD
    PASSING = lib.OWS_LEASE_PASSING  # This server is loading its newest content, or is giving it up.


class LeaseInfo(NamedTuple):
    state: LeaseState
    holder: str  # Its `server_name`, or "".


class LeaseMethods:
    """The part of World for one that has a `zone_size`. `what` is the key of a zone, or the name of a record."""

    _connection: Connection

    def set_lease(self, what: KeyLike | str, wish: Wish) -> None:
        """Sets what this server wants of it. The events LEASE_BEGIN and LEASE_END tell what comes of that."""
        self._connection.call(lib.ows_lease_set, *_zone_or_record(what), wish)

    def lease_info(self, what: KeyLike | str) -> LeaseInfo:
        """Tells who holds it, as of about a tenth of a second ago."""
        info = new_struct("ows_lease_info")
        with self._connection.locked():
            self._connection.call(lib.ows_lease_get_info, *_zone_or_record(what), info)
            return LeaseInfo(LeaseState(info.state), text(info.holder))


def _zone_or_record(what: KeyLike | str) -> tuple[Any, Any]:
    return (ffi.NULL, c_string(what)) if isinstance(what, str) else (c_key(what), ffi.NULL)
