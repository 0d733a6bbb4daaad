"""What a server sends a client, with every kind of message."""

import struct
from collections.abc import Iterator
from pathlib import Path

from owstream import Entity, Key, SimulatedClock, World

CHECKSUM_BYTES = 8


def packets(_scratch: Path) -> Iterator[bytes]:
    clock, sent = SimulatedClock(), []
    with World(clock=clock, hysteresis_cells=0, hysteresis_s=0) as server:
        server.add_layer("ground", (4, 4), lambda key: b"sand" * 9 if key.x else None, max_chunk_bytes=64, lod_count=2)
        server.add_tile_layer("blocks", (1, 1), (4, 4))
        server.add_entity_layer("mobs", (4, 4))
        player = server.add_observer((0, 1), 1)
        player.subscribe()

        def ticks() -> None:
            for _ in range(5):
                clock.advance()
                server.update()
                sent.append(player.poll(1000).data[CHECKSUM_BYTES:])

        ticks()
        server.tiles("blocks")[1, 1] = 7
        cow, pig = server.entities.spawn("mobs", [Entity((1, 1), "cow", b"moo", ["hide"]), Entity((2, 1))])
        ticks()
        server.tiles("blocks")[2, 1] = [3, 4]
        server.write(Key(0, 0), b"rock")
        server.entities.move([cow, pig], [(-1, 1), (2, 2)])
        ticks()
        server.entities.destroy([pig])
        player.teleport(1, 1, space=server.add_space("cellar"))
        ticks()
    yield b"".join(struct.pack("<H", len(packet)) + packet for packet in sent if packet)
