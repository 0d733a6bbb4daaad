"""The streaming side of a small game: a player who walks, sprints, digs and goes down into a dungeon."""

from pathlib import Path

import owstream
from owstream import EventKind, Key

FPS = 60
CELL = 32
CHUNK_BYTES = 4096
SIGHT = 96  # What is drawn.
REACH = 32  # What the player can stand on or touch, and so must never be missing.
SPRINT = 60
BUDGET_BYTES = 1 << 20
STAIRS = (500.0, 16.0)


def build_world(path: Path) -> None:
    """A field of 48 by 9 cells, with stairs to a dungeon of 3 by 3."""
    with owstream.PackWriter(path) as pack:
        pack.add_layer("ground", (CELL, CELL))
        dungeon = pack.add_space("dungeon")
        for x in range(48):
            for y in range(-4, 5):
                pack.add_chunk((x, y), b"grass".ljust(CHUNK_BYTES))
        for x in range(-1, 2):
            for y in range(-1, 2):
                pack.add_chunk(Key(x, y, space=dungeon), b"stone".ljust(CHUNK_BYTES))
        pack.add_portal(STAIRS, (16, 16), to_space="dungeon")


class Game:
    def __init__(self, path: Path, save: Path, clock: owstream.SimulatedClock) -> None:
        self.ground: dict[Key, bytes] = {}
        self.frames = self.frames_in_the_void = 0
        self.world = owstream.World(path, save=save, clock=clock, budget_bytes=BUDGET_BYTES, on_event=self._on_event)
        self.player = self.world.add_observer((16, 16), SIGHT, required_radius=REACH)
        self.player.wait()

    def _on_event(self, event: owstream.Event) -> None:
        if event.kind in (EventKind.LOAD, EventKind.CHANGE):
            self.ground[event.key] = event.data
        elif event.kind == EventKind.EVICT:
            del self.ground[event.key]

    def _cell(self) -> Key:
        player = self.player.info()
        return Key(int(player.position[0] // CELL), int(player.position[1] // CELL), space=player.space)

    def underfoot(self) -> bytes | None:
        data = self.ground.get(self._cell())
        return None if data is None else data.rstrip()

    def frame(self) -> None:
        self.frames += 1
        self.world.update(self.frames / FPS)  # A simulated clock follows the game's time.
        self.frames_in_the_void += self.underfoot() is None

    def run_to(self, x: float, speed: float = SPRINT) -> None:
        start, y, _ = self.player.info().position
        frames = max(1, round(abs(x - start) / speed * FPS))
        for frame in range(1, frames + 1):
            self.player.move(start + (x - start) * frame / frames, y)
            self.frame()

    def dig(self) -> None:
        self.world.write(self._cell(), b"hole")
        self.frame()

    def go_downstairs(self) -> None:
        self.player.teleport(16, 16, space="dungeon")
        self.frame()
