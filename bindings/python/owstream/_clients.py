"""The packets that a server's world makes for each client, and that the client's world takes in."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ._catalog import CatalogMethods
from ._ffi import copy_bytes, lib
from ._values import BytesLike, Key, OpenEnum, Vector, c_bytes, from_c_key, vector


class ChangeKind(OpenEnum):
    """Ignore the kinds that you do not know."""

    CELL_ENTER = lib.OWS_CHANGE_CELL_ENTER
    CELL_EDIT = lib.OWS_CHANGE_CELL_EDIT
    CELL_LEAVE = lib.OWS_CHANGE_CELL_LEAVE
    ENTITY_ENTER = lib.OWS_CHANGE_ENTITY_ENTER
    ENTITY_EDIT = lib.OWS_CHANGE_ENTITY_EDIT
    ENTITY_LEAVE = lib.OWS_CHANGE_ENTITY_LEAVE


class Change(NamedTuple):
    kind: ChangeKind
    key: Key  # The cell, or the entity's. It is zero for an entity that leaves.
    entity: int  # Its id, or 0 for a cell.
    absent: bool  # The cell has no chunk.
    only_tiles: bool  # The packet has only the tiles that have changed.
    destroyed: bool  # The entity has left because it was destroyed.


@dataclass(frozen=True)
class Packet:
    """The news for one client. Send `data`, unless it is empty. The rest tells the server what that says."""

    data: bytes
    changes: list[Change]
    moves: dict[int, Vector]  # By the entity's id.
    more: bool  # More waits for a later poll.


def from_c_packet(packet: Any) -> Packet:
    changes = [
        Change(
            ChangeKind(change.kind),
            from_c_key(change.key),
            change.entity,
            bool(change.flags & lib.OWS_CHANGED_TO_ABSENT),
            bool(change.flags & lib.OWS_CHANGED_TILES),
            bool(change.flags & lib.OWS_CHANGED_TO_DESTROYED),
        )
        for change in (packet.changes[index] for index in range(packet.change_count))
    ]
    c_moves = (packet.moves[index] for index in range(packet.move_count))
    moves = {move.entity: vector("position", move.position) for move in c_moves}
    return Packet(copy_bytes(packet.data, packet.size), changes, moves, bool(packet.flags & lib.OWS_PACKET_MORE))


class ClientMethods(CatalogMethods):
    """The part of World for a client of a server."""

    def receive(self, data: BytesLike) -> None:
        """Takes in the `data` of one Packet. Give each once and in order, and the first before adding an observer.

        Raises CorruptError for one that is damaged and MismatchError for one that is out of turn, and changes nothing.
        """
        packet = c_bytes(data)
        self._connection.call(lib.ows_world_receive, packet, len(packet))
