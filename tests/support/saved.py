"""A small world with entities, and ways to look into its saves and to damage them."""

from pathlib import Path

from worlds import CELL, content, square

from owstream import Entity, EventKind, Key, PackWriter

THINGS = 1
HOME, FAR = Key(0, 0, layer=THINGS), Key(50, 50, layer=THINGS)
CHEST, SMITH, WELL = 1, 2, 3
VILLAGE = [("chest", (1, 1), b"gold"), ("smith", (2, 2), b"idle"), ("well", (15, 5), b"full")]


def write_village(path):
    """The chest and the smith are in HOME, and the well is in the next cell. The ground reaches to FAR."""
    things = [Entity(position, kind, data, id=id) for id, (kind, position, data) in enumerate(VILLAGE, 1)]
    with PackWriter(path, name="village") as pack:
        pack.add_layer("ground", (CELL, CELL))
        for key in [*square(4), Key(FAR.x, FAR.y)]:
            pack.add_chunk(key, content(key))
        pack.add_entity_layer("things", (CELL, CELL))
        pack.add_entities(HOME, things[:2])
        pack.add_entities(HOME._replace(x=1), things[2:])
    return path


def brief(entities):
    """Sorted, and comparable with VILLAGE."""
    return sorted((entity.type, tuple(entity.position[:2]), entity.data) for entity in entities)


def all_things(world):
    """Loaded or not."""
    cells = [entry.key for entry in world.chunks() if entry.key.layer == THINGS]
    return brief(entity for cell in cells for entity in world.entities.read_cell(cell))


def damage_events(events):
    return [event for event in events if event.kind == EventKind.SAVE_DAMAGED]


def log_of(save):
    return save.with_name(f"{save.name}-wal")


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def flip_bit(path, bit):
    with open(path, "r+b") as file:
        file.seek(bit // 8)
        (byte,) = file.read(1)
        file.seek(bit // 8)
        file.write(bytes([byte ^ 1 << bit % 8]))


def damage(path, needle):
    """Flips a bit in the first place where the file has these bytes."""
    flip_bit(path, 8 * Path(path).read_bytes().index(needle))
