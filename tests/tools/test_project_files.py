"""How a project file is found and read, and what is wrong in one."""

import json
import re
from pathlib import Path

import pytest
from cli import owstream, refusal
from maps import fields, write
from projects import PROJECT, Packed, cook, folder, heights, refused, refused_file, tiled

CLEAN = {"name": "Vallée", "inputs": [{"path": "chunks/é", "cell-size": [8, 8], "offset": [16, 0]}]}
TEXT = json.dumps(CLEAN, indent=2, ensure_ascii=False)
SAVED = {
    "a mark": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "crlf": TEXT.replace("\n", "\r\n"),
    "escapes": json.dumps(CLEAN),
    "comments": "// By hand.\n" + TEXT.replace('"offset"', '/* Two cells. */ "offset"'),
    "a long preamble": "/*" + " " * 9000 + "*/" + TEXT,
    "backslashes": TEXT.replace("chunks/é", ".\\\\chunks\\\\é\\\\"),
    "underscores": TEXT.replace("cell-size", "cell_size"),
    "as typed": json.dumps(CLEAN).replace("[8, 8]", '"8x8"').replace("[16, 0]", '"16, 0"'),
    "reals": json.dumps(CLEAN).replace("[8, 8]", "8.0").replace("[16, 0]", "[1.6e1, 0.0, 0]"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_project_saved_in_another_way_gives_the_same_pack(way):
    folder("chunks/é", ["0_0"])
    owstream("pack", write("clean.json", TEXT), "-o", "clean.ows")
    owstream("pack", write("any.name", SAVED[way]), "-o", "out.ows")
    assert Path("out.ows").read_bytes() == Path("clean.ows").read_bytes()


@pytest.mark.parametrize("text", [f"```json\n{TEXT}\n```\n", f"# The valley.\r\n{TEXT}"], ids=["fence", "comment"])
def test_a_project_after_text_that_is_not_json_is_refused_as_a_project(text):
    assert "is not valid JSON: parse error at line 1, column 1" in refused_file(write(PROJECT, text))


@pytest.mark.parametrize("spell", [float, str])
def test_whole_numbers_may_have_a_point_or_quotes(spell):
    write("a.csv", "id,type,x,y\n7,oak,1,2\n")
    for name, number in (("clean", int), ("out", spell)):
        inputs = [{"path": "a.csv", "id-base": number(2**53 - 9)}]
        project = {"inputs": inputs, "compression": number(3), "slice": number(4)}
        owstream("pack", write(PROJECT, project), "-o", name)
    assert json.loads(owstream("dump", "out").stdout.splitlines()[-1])["id"] == 2**53 - 2
    assert Path("out/index.ows").read_bytes() == Path("clean/index.ows").read_bytes()


def test_paths_start_at_the_project():
    folder("art/chunks", ["0_0"]), write("art/sky", "blue"), write("cook/list.json", {"assets": {"sky": "../art/sky"}})
    inputs = [{"path": "../art/chunks", "manifest": "list.json"}, str(Path(tiled("a.tmx", [[1]])).resolve())]
    world = Packed(write("cook/game.json", {"inputs": inputs}))
    assert (len(world["chunk"]), len(world["tile"]), fields(world["asset"], "name")) == (1, 1, [("sky",)])


def test_options_take_numbers_lists_flags_and_their_other_names():
    world = cook({"path": heights("a.bin", 2), "raw_size": [2, 2.0], "meters-per-sample": 2.5, "void": 3})
    assert [row["value"] for row in world["height"]] == [0, 1, 2, None]
    write("a/cell_0_0.xml", "<cell><entity><position><x>1</x><y>1</y></position></entity></cell>")
    assert len(cook({"path": "a", "as-is": False})["entity"]) == 1
    assert len(cook({"path": "a", "as-is": True, "manifest": "none"})["chunk"]) == 1


def test_every_option_of_an_input_is_a_key():
    listed = re.findall(r"^  (?:-\w,)?--([\w-]+)", owstream("pack", "--help").stdout, re.MULTILINE)
    options = set(listed) - {"help", "output", "strict", "slice", "compression", "base"}
    message = refused({"path": "a", "colour": 1})
    assert 'input "a": "colour" is not known' in message
    assert {"offset", "lods", "as-is"} < options <= set(re.findall(r"[\w-]+", message.partition("Choose from")[2]))


def test_a_map_with_inputs_of_its_own_is_no_project():
    things = {"type": "objectgroup", "name": "inputs", "objects": [{"id": 4, "x": 1, "y": 2, "inputs": []}]}
    grid = {"orientation": "orthogonal", "width": 1, "height": 1, "tilewidth": 8, "tileheight": 8}
    world = Packed(write("project.json", {"layers": [things], "tilesets": [], "type": "map"} | grid))
    assert fields(world["entity"], "id", "layer") == [(4, "inputs")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '{"nmae": "a", "inputs": ["a"]}',
            '"nmae" is not known. Choose from: inputs, name, metadata, spaces, portals,',
        ),
        ('{"input": ["a"]}', 'the key "inputs"'),
        ('{"inputs": []}', "at least one input"),
        ('{"inputs": "a"}', '"inputs": expected an array'),
        ('{"inputs": ["a"], "inputs": ["a"]}', "twice"),
        ('{"name": "a"\n"inputs": ["a"]}', "line 2"),
        ('{"inputs": [\n"a",\n]}', "line 3"),
        ('{"inputs": ["a"], "name": 7}', '"name": expected a name'),
        ('{"inputs": ["a"], "compression": 23}', "from 0 to 22"),
        ('{"inputs": ["a"], "assets": {"sky": "gone"}}', "no file gone"),
        ('{"inputs": ["a"], "portals": [{"from": [0, 0, 0]}]}', 'item 1: "to" is missing'),
        ('{"inputs": ["a", 7]}', "item 2: expected a path"),
        ('{"inputs": ["a\\u0000b"]}', "item 1: expected a name"),
        ('{"inputs": [{"file": "a"}]}', 'item 1: "file" is not known'),
        ('{"inputs": [{"layer": "a"}]}', 'item 1: "path" is missing'),
        ('{"inputs": ["a", "gone.tmx"]}', 'input "gone.tmx": gone.tmx cannot be opened'),
        ('{"inputs": ["game.json"]}', 'input "game.json": game.json is a project too'),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_project_is_refused(text, message):
    folder("a", ["0_0"])
    assert message in refused_file(write(PROJECT, text))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"state": "hidden"}, '"state": expected "on", "preloaded" or "off"'),
        ({"offset": [1]}, '"offset" takes 2 to 3 numbers'),
        ({"offset": [1, None]}, '"offset", item 2: expected a number'),
        ({"cell-size": [0, 0]}, "above 0"),
        ({"cell-size": 8, "cell_size": 8}, "twice"),
        ({"as-is": "yes"}, "true or false"),
        ({"id-base": -1}, "a whole number"),
        ({"id-base": 1.5}, "a whole number"),
        ({"id-base": "many"}, "a whole number"),
        ({"id-base": 2**53}, "a whole number"),
        ({"lods": 2}, "--lods does not apply"),
        ({"manifest": "loop.json"}, 'loop.json, "assets": "b" needs "a"'),
        ({"path": "bad.tmx", "name": "a"}, "bad.tmx, line 2"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_input_is_named(keys, message):
    folder("a", ["0_0"]), write("bad.tmx", "<map>\n<layer")
    write("loop.json", {"assets": {name: {"file": "bad.tmx", "needs": [need]} for name, need in ("ab", "ba")}})
    text = refused({"path": "a"} | keys)
    assert text.startswith('owstream: game.json, input "a"')
    assert message in text


def test_a_warning_names_its_input_once():
    assert cook(folder("a", ["0_0"])).warnings.count('game.json, input "a": ') == 1
    assert refused_file(PROJECT, "--strict").count('game.json, input "a": ') == 1


@pytest.mark.parametrize("option", ["--layer", "--cell-size", "--lods"])
def test_an_option_of_one_input_is_refused_on_the_command_line(option):
    assert option in refused_file(write(PROJECT, {"inputs": [folder("a", ["0_0"])]}), option, 2)


@pytest.mark.parametrize("output", [PROJECT, "a", "a/0_0.bin", "b.r16", "list.json", "oak", "sky", "./c/../b.r16"])
def test_no_input_is_overwritten(output):
    write("list.json", {"assets": {"oak": write("oak", "oak")}}), write("c/other", "")
    inputs = [{"path": folder("a", ["0_0"]), "manifest": "list.json"}, {"path": heights("b.r16", 2), "raw-size": "2x2"}]
    write(PROJECT, {"inputs": inputs, "assets": {"sky": write("sky", "blue")}})
    files = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert "is an input" in refusal("pack", PROJECT, "-o", output)
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == files
