"""A save in format 2 opens whole over the packs of release 1.0.0. As a script, this writes one to its argument."""

import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from saved_game import check_game, open_game

from owstream import Entity, saves

HERE = Path(__file__).resolve().parent
DIARY = b"It is too long for the index. " * 20
LARGE = bytes(range(256)) * 5000  # Two parts.
PASTURE = (1000, 1000)


def graze(scope, key, _seed):
    if (key.x, key.y) == (62, 62):
        scope.spawn_entities("herds", [Entity(PASTURE, "sheep", b"%d" % id, id=id) for id in (30, 20, 10)])


def open_with_herds(**options):
    world = open_game(**options)
    world.add_entity_layer("herds", (16, 16))
    world.add_generator("herds", graze, version=5, entity_keys=True)
    return world


def play_on():
    with open_with_herds(save="game.save") as world:
        world.write_record("diary", DIARY)
        world.write(world.key(-70, 70, layer="heights", space="cave"), LARGE)
        world.add_observer(PASTURE, 1).wait()
        sheep = {entity.data: entity for entity in world.entities}
        world.entities.destroy([sheep[b"10"].id])
        world.entities.edit([replace(sheep[b"20"], position=(1020, 1000), type="shorn")])


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(HERE / "1.0.0" / "files", tmp_path / "files"))
    return shutil.copy(HERE / "format-2" / "files" / "game.save", "game.save")


@pytest.mark.parametrize("way", ["save", "snapshot"])
def test_it_opens_whole(save, way):
    report = saves.verify(save)
    assert (report.format, report.entities, report.damage) == (2, 6, ())
    with open_with_herds(**{way: save}) as world:
        check_game(world, diary=DIARY)
        assert world.read(world.key(-70, 70, layer="heights", space="cave")) == LARGE
        world.add_observer(PASTURE, 30).wait()
        herd = sorted((it.data, it.type, it.position[0]) for it in world.entities if it.position[1] == PASTURE[1])
        assert herd == [(b"20", "shorn", 1020), (b"30", "sheep", 1000)]


def test_it_knows_where_its_entities_came_from_and_when_they_were_written(save):
    written_s = saves.info(save).written_s
    pasture = {"box": (PASTURE, PASTURE), "dry_run": True}
    assert saves.revert(save, before_s=written_s - 60, **pasture).changed_entities == 0
    assert saves.revert(save, before_s=written_s + 1, **pasture).changed_entities == 1


if __name__ == "__main__":
    output = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(shutil.copytree(HERE / "1.0.0" / "files", Path(folder) / "files"))
        play_on()
        saves.compact("game.save")
        shutil.copy("game.save", output)
        os.chdir(HERE)
