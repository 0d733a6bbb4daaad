"""Jobs for the library. Each prepares a generated world of size `n`, and returns the work to measure."""

from collections.abc import Callable

from owstream import Box, Entity, PackWriter, World

Work = Callable[[], None]
EVERYWHERE = Box((-1e9, -1e9, -1e9), (1e9, 1e9, 1e9))


def open_world(path: str | None = "world.ows", save: str | None = None) -> World:
    return World(path, save=save, on_event=lambda _: None, budget_bytes=1 << 30)


def write_ground(columns: int, rows: int) -> None:
    with PackWriter("world.ows", compression=0) as pack:
        pack.add_layer("ground", (1, 1))
        for cell in range(columns * rows):
            pack.add_chunk(divmod(cell, rows), b"grass")


def observers(n: int, spacing: float = 4) -> Work:
    write_ground(int(n * spacing) + 12, 5)

    def work() -> None:
        with open_world() as world:
            crowd = [world.add_observer((i * spacing, 2), 2) for i in range(n)]
            for frame in range(10):
                for i, observer in enumerate(crowd):
                    observer.move(i * spacing + frame, 2)
                world.update()
            for observer in crowd:
                if not observer.ready:  # Each wait is an update of the whole crowd.
                    observer.wait()

    return work


def entities(n: int, width: float = 300) -> Work:
    def play(first: bool) -> None:
        with open_world(None, "game.save") as world:
            layer = world.add_entity_layer("things", (16, 16))
            places = [(i * 0.37 % width, i * 0.11 % width, 0.0) for i in range(n)]
            if first:
                world.entities.spawn(layer, (Entity(place, "hen") for place in places))
            world.add_observer((0, 0), 2 * width + 16).wait()
            found = world.query_entities(EVERYWHERE)
            assert len(found) == n
            world.entities.move(found, places[::-1])
            if not first:
                world.entities.destroy(found)

    def work() -> None:
        play(first=True)
        play(first=False)

    return work


def records(n: int) -> Work:
    def work() -> None:
        with open_world(None, "game.save") as world:
            for i in range(n):
                world.write_record(f"player {i}", b"state")
        with open_world(None, "game.save") as world:
            assert sum(world.read_record(name) == b"state" for name in world.records()) == n

    return work


def saved_chunks(n: int) -> Work:
    write_ground(n // 100, 50)

    def work() -> None:
        with open_world(save="game.save") as world:
            for i in range(n):
                world.write(divmod(i, 100), b"sand")
        with open_world(save="game.save") as world:
            assert sum(world.read(entry.key) == b"sand" for entry in world.chunks()) == n
            assert world.verify() == []
            world.snapshot("slot.save")

    return work


def assets(n: int) -> Work:
    def work() -> None:
        with PackWriter("world.ows", compression=0) as pack:
            pack.add_layer("ground", (1, 1))
            for i in range(n):
                pack.add_asset(f"a{i}", b"mesh", assets=[f"a{i // 2}"] * (i > 0))
                pack.add_chunk(divmod(i, 100), b"grass", assets=[f"a{i}"])
        with open_world() as world:
            world.add_observer((0, 0), 300).wait(600)
            assert world.stats().loads >= n

    return work


def spaces(n: int) -> Work:
    def work() -> None:
        with PackWriter("world.ows", compression=0) as pack:
            pack.add_layer("ground", (1, 1))
            for i in range(n):
                space = pack.add_space(f"s{i}")
                pack.add_chunk((0, 0, 0, 0, space), b"room")
                pack.add_portal((i, 0), (0, 0), to_space=space)
        with open_world(save="game.save") as world:
            for i in range(n):
                world.write((0, 0, 0, 0, world.add_space(f"new {i}")), b"hut")
            assert len(list(world.chunks())) == 2 * n

    return work


# The usual size, its unit, and the job.
CALLS = {
    "observers apart": (500, "observers", observers),
    "observers in a crowd": (1000, "observers", lambda n: observers(n, 0)),
    "entities apart": (5000, "entities", entities),
    "entities in one cell": (5000, "entities", lambda n: entities(n, 15)),
    "records": (3000, "records", records),
    "saved chunks": (3000, "chunks", saved_chunks),
    "assets": (2500, "assets", assets),
    "spaces and portals": (2000, "spaces", spaces),
}
