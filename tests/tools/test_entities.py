"""The generated world of entities, and its saves."""

import struct
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from cli import as_json, command, json_lines, owstream, refusal
from replays import write_path

WALK = [(0, 600, 600), (10, 2400, 2200)]


@pytest.fixture
def boxes():
    owstream("generate", "entities", "-o", "boxes.ows", "--cells", "12x12")
    return "boxes.ows"


def entities(*arguments):
    lines = [line for line in json_lines(owstream("dump", *arguments).stdout) if line["type"] == "entity"]
    by_id = {line["id"]: line for line in lines}
    assert len(by_id) == len(lines)
    return by_id


def churn(world, save, share=0.25):
    return as_json("replay", world, write_path(WALK), "--radius", 500, "--save", save, "--churn", share)


def test_each_cell_has_two_to_four_boxes_with_shared_textures(boxes):
    found = entities(boxes).values()
    counts = Counter(tuple(entity["cell"]) for entity in found)
    assert (len(counts), set(counts.values())) == (144, {2, 3, 4})
    assert all([part // 250 for part in entity["position"]] == entity["cell"] for entity in found)
    assert {(entity["entity_type"], entity["layer"], entity["space"]) for entity in found} == {
        ("box", "entities", "main")
    }
    assert all(b"box" in bytes.fromhex(entity["data"]) for entity in found)
    names = {name for entity in found for name in entity["assets"]}
    pictures = {subprocess.check_output(command("cat", boxes, "--asset", name)) for name in names}
    assert len(pictures) == as_json("info", boxes)["assets"] == 7
    for picture in pictures:
        width, height, bits = struct.unpack_from("<HHB", picture, 12)
        assert len(picture) == 18 + width * height * bits // 8


def test_a_cell_takes_under_140_bytes():
    owstream("generate", "entities", "-o", "a.ows", "--cells", "100x100")
    assert Path("a.ows").stat().st_size < 140 * 100 * 100


def test_churn_moves_entities_and_loses_none(boxes):
    before = entities(boxes)
    result = churn(boxes, "a.save")
    assert result["commits"] > 0 == result["save_failures"]
    after = entities(boxes, "--save", "a.save")
    assert after.keys() == before.keys()
    moved = [key for key in before if after[key]["position"] != before[key]["position"]]
    assert result["entity_moves"] / 4 < len(moved) <= result["entity_moves"]
    assert any(after[key]["cell"] != before[key]["cell"] for key in moved)
    assert entities(boxes) == before

    churn(boxes, "b.save")
    assert entities(boxes, "--save", "b.save") == after
    churn(boxes, "b.save", 1)
    again = entities(boxes, "--save", "b.save")
    assert again.keys() == before.keys()
    assert again != after


def test_looking_at_a_save_never_writes(boxes, tmp_path):
    churn(boxes, "a.save")
    files = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    for arguments in [["dump"], ["verify"], ["cat", "--cell", "11,0"]]:
        owstream(*arguments, boxes, "--save", "a.save")
        assert "gone.save" in refusal(*arguments, boxes, "--save", "gone.save")
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == files


def test_a_foreign_or_damaged_save_is_named(boxes):
    churn(boxes, "a.save")
    owstream("generate", "entities", "-o", "other.ows", "--cells", "2x2")
    assert "entities-12x12-seed1" in refusal("verify", "other.ows", "--save", "a.save")
    whole = Path("a.save").read_bytes()
    Path("a.save").write_bytes(whole[: len(whole) // 2])
    assert "a.save" in owstream("verify", boxes, "--save", "a.save", status=1).stderr
