"""Verify decodes the chunks of tiles and entities, whose checksums only show that they are as they were written."""

import pytest

from owstream import Entity, Key, PackWriter, World


@pytest.fixture
def base(tmp_path):
    with PackWriter(tmp_path / "base.ows") as pack:
        pack.add_tile_layer("ground", (1, 1), (2, 2))
        pack.add_tiles("ground", [[1, 2], [3, 4]])
        pack.add_entities(Key(0, 0, layer=pack.add_entity_layer("things", (2, 2))), [Entity((1, 1, 0), id=1)])
    return tmp_path / "base.ows"


@pytest.mark.parametrize(("layer", "number", "cause"), [("ground", 0, "tiles"), ("things", 1, "entities")])
def test_a_chunk_that_does_not_hold_what_its_layer_does_is_named(base, tmp_path, layer, number, cause):
    with PackWriter(tmp_path / "patch.ows") as pack:
        pack.add_layer(layer, (2, 2))
        pack.add_chunk((3, 0), b"something else")
    with World(base, patches=[tmp_path / "patch.ows"]) as world:
        (damage,) = world.verify()
    assert damage.key == Key(3, 0, layer=number)
    assert "patch.ows" in damage.message
    assert cause in damage.message


def test_sound_edits_pass_before_and_after_they_are_saved(base, save):
    with World(base, save=save) as world:
        world.add_observer((1, 1), 1).wait()
        world.tiles("ground")[0, 0] = 9
        world.entities.move([1], [(9, 9, 0)])
        assert world.verify() == []
        world.flush()
        assert world.verify() == []
