"""OWMAN worlds in their three dialects, through `pack` and `dump`."""

import json
import math
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest
from cli import as_json, cat, json_lines, owstream, real_files, refusal, write_files
from replays import write_path

INIT = "<window_title>A game</window_title>\n<cell_size>100.0</cell_size>\n<window_size>2</window_size>\n"
BODY = "<physics><shape>box</shape><width>4</width><height>30</height><mass>0</mass></physics>"
FRAME = "<frame><tex>{}</tex><rect><x>0</x> <y>1</y> <w>8</w> <h>9</h></rect><time>.5</time></frame>"
SPRITE = f"""<sprite>
<textures><tex id="a">hen/0.png</tex><tex id="7">hen\\1.png</tex></textures>
<animations><anim id="peck">{FRAME.format("a")}{FRAME.format("7")}</anim></animations>
</sprite>"""


def entity(x, y, more="", tag="entity"):
    return f"<{tag}>\n<position><x>{x}</x><y>{y}</y></position>\n{more}</{tag}>\n"


def cell(*entities):
    return f"<cell>\n{''.join(entities)}</cell>\n"


def looks(kind, name):
    return f"<graphics><{kind}>{name}</{kind}><width>10</width><height>20</height></graphics>"


def game(cells, init=INIT, **others):
    """Writes game/, whose world folder holds `cells`."""
    shutil.rmtree("game", ignore_errors=True)
    files = {f"world_folder/{name}": text for name, text in cells.items()} | others
    if init is not None:
        files["init_file.xml"] = init
    write_files(Path("game"), {name: text.encode() if isinstance(text, str) else text for name, text in files.items()})
    return "game"


class Imported:
    def __init__(self, source, *options):
        self.warnings = owstream("pack", source, "-o", "out.ows", *options).stderr
        lines = json_lines(owstream("dump", "out.ows").stdout)
        for line in lines:
            if "data" in line:
                line["data"] = json.loads(bytes.fromhex(line["data"]))
        self.entities = [line for line in lines if line["type"] == "entity"]
        self.assets = {line["name"]: line["needs"] for line in lines if line["type"] == "asset"}
        self.records = {line["name"]: line["data"] for line in lines if line["type"] == "record"}
        self.ids = {tuple(line["position"][:2]): line["id"] for line in self.entities}
        assert len({line["id"] for line in self.entities}) == len(self.entities)


def failure(source, *options):
    message = refusal("pack", source, "-o", "out.ows", *options)
    assert not [*Path().glob("out.ows"), *Path().glob(".owstream*")]
    return message


@pytest.mark.parametrize("options", [[], ["--slice", 2]])
def test_each_entity_lies_where_the_engine_puts_it(options):
    rng, cells, expected = random.Random(5), {}, Counter()
    for x, y in {(rng.randint(-4, 4), rng.randint(-4, 4)) for _ in range(40)}:
        places = [(rng.randint(-500, 900) / 2, rng.choice([0, 100, -100, 37.25])) for _ in range(rng.randrange(6))]
        cells[f"cell_{x}_{y}.xml"] = cell(*(entity(*place, f"<id>{rng.randrange(3)}</id>") for place in places))
        expected.update((x * 100 + dx, y * 100 + dy, 0) for dx, dy in places)
    world = Imported(game(cells), "--strict", *options)
    assert Counter(tuple(line["position"]) for line in world.entities) == expected
    assert all([part // 100 for part in line["position"]] == line["cell"] for line in world.entities)


def test_the_three_dialects_keep_every_value():
    circle = "<physics><shape>circle</shape><radius> 12 </radius><mass>+2.</mass></physics>"
    sprite = "<graphics><sprite>hen</sprite><width>10</width><height>20</height><priority>-3</priority></graphics>"
    own = '<loot kind="egg">2</loot><loot>007</loot><note>"é"</note>'
    cells = {
        "cell_0_0.xml": entity(1, 2, "<id>9</id>" + looks("texture", "1.5") + BODY),
        "cell_1_0.xml": cell(entity(1, 2, sprite + circle), entity(3, 4, own, "chest")),
        "cell_5_-5.xml": "<cell> </cell>",
    }
    art = {"sprites/hen.xml": SPRITE, "img/hen/0.png": "0", "img/hen/1.png": "1", "img/1.5": "wall"}
    world = Imported(game(cells, **art), "--strict")
    wall, hen, chest = sorted(world.entities, key=lambda line: line["position"])
    assert wall["data"] == {
        "id": 9,
        "graphics": {"texture": "1.5", "width": 10, "height": 20},
        "physics": {"shape": "box", "width": 4, "height": 30, "mass": 0},
    }
    assert (wall["assets"], wall["bounds"]) == (["img/1.5"], {"min": [-5, -15, 0], "max": [5, 15, 0]})
    assert (hen["assets"], hen["bounds"]["max"], hen["data"]["graphics"]["priority"]) == (
        ["sprites/hen"],
        [12, 12, 0],
        -3,
    )
    assert hen["data"]["physics"] == {"shape": "circle", "radius": 12, "mass": 2}
    assert chest["entity_type"] == "chest"
    assert chest["data"] == {"loot": [{"kind": "egg", "#text": 2}, "007"], "note": '"é"'}
    assert world.assets["sprites/hen"] == ["img/hen/0.png", "img/hen/1.png"]
    assert as_json("info", "out.ows")["chunks"] == 3


def test_an_engine_streams_the_world_with_its_art_and_settings():
    package = pytest.importorskip("owstream")
    cells = {"cell_0_0.xml": cell(entity(5, 5, looks("sprite", "hen"))), "next_entity_id.xml": "<id>3</id>"}
    cells["main_character.xml"] = entity(0, 0, looks("texture", "me.png"), "main_character")
    art = {"sprites/hen.xml": SPRITE, "img/hen/0.png": "0", "img/hen/1.png": "1", "img/me.png": "me"}
    Imported(game(cells, **art), "--strict")
    with package.World("out.ows") as world:
        events = world.add_observer(json.loads(world.read_record("main_character"))["position"], 50).wait()
        loaded = {event.name: event.data for event in events if event.kind == package.EventKind.ASSET_LOAD}
        assert [found.position for found in world.entities] == [(5, 5, 0)]
        settings = json.loads(world.info().metadata)
    frames = [{"tex": tex, "rect": {"x": 0, "y": 1, "w": 8, "h": 9}, "time": 0.5} for tex in "a7"]
    assert json.loads(loaded.pop("sprites/hen")) == {
        "textures": {"a": "img/hen/0.png", "7": "img/hen/1.png"},
        "animations": [{"id": "peck", "frames": frames}],
    }
    assert loaded == {"img/hen/0.png": b"0", "img/hen/1.png": b"1", "img/me.png": b"me"}
    assert settings == {
        "init_file": {"window_title": "A game", "cell_size": 100, "window_size": 2},
        "next_entity_id": {"id": 3},
    }


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("<id>1</id><position><x>3</x><y>4</y></position>", [3, 4]),
        (
            entity(3, 4, "<id>1</id>", "main_character").replace("<x>", "<cell_x>2</cell_x><cell_y>-1</cell_y><x>"),
            [203, -96],
        ),
    ],
)
def test_the_main_character_is_a_record_and_no_entity(text, position):
    world = Imported(game({"cell_0_0.xml": cell(entity(1, 1)), "main_character.xml": text}), "--strict")
    assert world.records == {"main_character": {"id": 1, "position": position, "assets": []}}
    assert list(world.ids) == [(1, 1)]


def test_ids_outlast_edits_to_the_rest_of_the_world():
    named, other, plain = entity(1, 1, "<id>4</id>"), entity(2, 2, "<id>5</id>"), entity(3, 3)
    far = {"cell_-2147483648_2147483647.xml": cell(named)}
    before = Imported(game({"cell_0_0.xml": cell(named, other, plain), "cell_1_0.xml": cell(named, plain)} | far)).ids
    edited = {"cell_-1_0.xml": cell(named), "cell_0_0.xml": cell(plain, other, named, entity(4, 4, "<id>4</id>"))}
    after = Imported(game(edited | {"cell_1_0.xml": cell(named, plain)} | far)).ids
    assert len(before) == 6
    assert before.items() < after.items()


def test_the_world_folder_and_its_parent_give_the_same_pack():
    game({"cell_0_1.xml": cell(entity(1, 2, looks("texture", "a.png")))}, **{"img/a.png": "a"})
    Path("game/world_folder").rename("game/level")
    packs = set()
    for source, folder in [("game", "."), ("game/level/", "."), (".", "game/level"), ("..", "game/level")]:
        owstream("pack", source, "-o", Path("out.ows").resolve(), "--name", "w", "--strict", cwd=folder)
        packs.add(Path("out.ows").read_bytes())
    assert len(packs) == 1
    shutil.copytree("game/level", "game/other")
    Path("out.ows").unlink()
    assert "level, other" in failure("game")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: ('<?xml version="1.0" encoding="ISO-8859-1"?>\n<!-- <a> -->\n' + text).encode("latin-1"),
        lambda text: text.replace("<x>1", "<x>\n\t<![CDATA[1]]> ").replace("<y>2", "<y>0.2e+01").encode(),
    ],
)
def test_a_cell_reads_alike_however_it_was_saved(save):
    text = cell(entity(1, 2, "<name>Zoë</name>" + BODY))
    clean = Imported(game({"cell_0_0.xml": text})).entities
    assert Imported(game({"cell_0_0.xml": save(text)}, save(INIT))).entities == clean
    assert Imported("game/world_folder/cell_0_0.xml").entities == clean


def test_the_cell_size_is_asked_for_when_positions_depend_on_it():
    world = Imported(game({"cell_0_0.xml": entity(260, 2)}, init=None) + "/world_folder")
    assert "--cell-size" in world.warnings
    assert list(world.ids) == [(260, 2)]
    Path("out.ows").unlink()
    assert "--cell-size" in failure(game({"cell_1_2.xml": entity(1, 2)}, init="<fullscreen>false</fullscreen>"))
    assert "flat" in failure("game", "--cell-size", "10,0,10")
    assert list(Imported("game", "--cell-size", "10,20", "--strict").ids) == [(11, 42)]
    world = Imported(game({"cell_1_2.xml": entity(1, 2)}), "--cell-size", 10)
    assert list(world.ids) == [(11, 22)]
    assert "init_file.xml, line 2" in world.warnings


@pytest.mark.parametrize(
    ("files", "named", "count"),
    [
        ({"cell_old.xml": entity(1, 1), "be.xml": "be", "cell_7.xml": cell()}, "be.xml, cell_7.xml, cell_old.xml", 1),
        ({"cell_00_0.xml": entity(9, 9), "Cell_01_0.XML": entity(9, 9)}, ": cell_00_0.xml.", 2),
        ({"world_file.txt": "0 0\r\n3 -4\r\n"}, "cell_3_-4.xml", 1),
        ({"world_file.txt": "0 0", "cell_1_0.xml": entity(1, 1)}, "cell_1_0.xml", 2),
        ({"cell_1_0.xml": cell(entity(1, 1), "<wind/>")}, "<wind> at game/world_folder/cell_1_0.xml, line 5", 2),
        ({"cell_1_0.xml": entity(1, 1, looks("texture", "lost.png")) * 2}, "line 3: the picture lost.png", 3),
        ({"cell_1_0.xml": entity(1, 1, looks("sprite", "lost")) * 2}, "sprites/lost.xml", 3),
    ],
)
def test_what_is_missing_or_left_out_is_named_once_and_strict_refuses_it(files, named, count):
    assert named in failure(game({"cell_0_0.xml": entity(1, 1)} | files), "--strict")
    world = Imported("game")
    assert (world.warnings.count(named), len(world.entities), world.assets) == (1, count, {})
    assert (1, 1) in world.ids


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("cell_1_0.xml", "", "line 1"),
        ("cell_1_0.xml", "be", "line 1"),
        ("cell_1_0.xml", cell(entity(1, 1))[:30], "line 3"),
        ("cell_1_0.xml", "\n<map/>", "line 2"),
        ("cell_1_0.xml", cell("<entity/>"), "line 2: this <entity> has no <position>"),
        ("cell_1_0.xml", entity("1,5", 1), 'line 2: <x> is "1,5"'),
        ("cell_1_0.xml", entity("nan", 1), "line 2"),
        ("cell_1_0.xml", entity("1e300", 1), "line 2: this position is beyond"),
        ("cell_1_0.xml", entity("1</x><x>2", 1), "line 2: this is a second <x>"),
        ("cell_1_0.xml", entity(1, 1, BODY.replace(">0<", ">heavy<")), 'line 3: <mass> is "heavy"'),
        ("cell_1_0.xml", entity(1, 1, BODY.replace(">4<", ">1e39<")), "line 3: <width> is too large"),
        ("cell_1_0.xml", entity(1, 1, looks("texture", " ")), "line 3: <texture> must name a file"),
        pytest.param("cell_1_0.xml", entity(1, 1, "<a>" * 9999 + "</a>" * 9999), "deeper than 64", id="deep"),
        ("cell_2147483648_0.xml", cell(), "32 bits"),
        ("cell_2097143_0.xml", cell(), "ids"),
        ("world_file.txt", "0 0\n1", "line 2"),
        ("main_character.xml", "<main_character/>", "line 1"),
        ("../init_file.xml", "<cell_size>0</cell_size>", "line 1"),
        ("../sprites/hen.xml", SPRITE.replace("</rect>", "<rect>"), "line 3"),
        ("../sprites/hen.xml", SPRITE.replace("<tex>7", "<tex>8"), 'line 3: no <tex> in <textures> has the id "8"'),
    ],
)
def test_a_bad_file_is_refused_with_its_place(name, text, message):
    game({"cell_0_0.xml": entity(1, 1)}, **{"img/hen/0.png": "", "img/hen/1.png": ""})
    write_files(Path("game/world_folder"), {name: text.encode()})
    error = failure("game")
    assert Path(name).name in error
    assert message in error


def test_no_input_is_overwritten():
    game({"cell_0_0.xml": entity(1, 1, looks("texture", "a.png"))}, **{"img/a.png": "a"})
    for name in ("world_folder/cell_0_0.xml", "init_file.xml", "img/a.png"):
        assert "overwritten" in refusal("pack", "game", "-o", f"game/{name}")


def test_other_games_cells_are_packed_as_bytes_and_so_are_these_on_request():
    for text, options in [
        (b"<cell><tree/></cell>", []),
        (b'{"note": "<entity>"}', []),
        (entity(1, 1).encode(), ["--as-is"]),
    ]:
        owstream("pack", write_files(Path("cells"), {"cell_3_-4.xml": text}), "-o", "out.ows", *options)
        assert cat("out.ows", (3, -4)) == text


def test_templates_alone_are_no_world():
    assert "templates" in failure(write_files(Path("cells"), {"cell_3.xml": entity(1, 1).encode()}))


def test_an_imported_world_replays_and_saves():
    cells = {f"cell_{x}_0.xml": cell(entity(50, 50), entity(150, 20)) for x in range(9)}
    before = Imported(game(cells)).ids
    path = write_path([(0, 50, 50), (4, 850, 50)])
    assert as_json("replay", "out.ows", path, "--radius", 150, "--save", "game.save", "--churn", 0.5)["loads"] > 0
    after = json_lines(owstream("dump", "out.ows", "--save", "game.save").stdout)
    assert sorted(line["id"] for line in after) == sorted(before.values())
    assert {tuple(line["position"][:2]) for line in after} != set(before)


@pytest.mark.parametrize(("folder", "facts"), real_files("owman_world"))
def test_real_worlds(folder, facts):
    world = Imported(folder)
    assert facts == {"cells": len({line["id"] >> 20 for line in world.entities}), "entities": len(world.entities)}
    assert list(world.records) == ["main_character"]
    assert Imported(folder.parent).entities == world.entities


@pytest.mark.parametrize(("file", "facts"), real_files("owman_cell"))
def test_real_cells(file, facts):
    numbers = file.stem.split("_")[1:]
    x, y = (250 * int(number) for number in numbers) if len(numbers) == 2 else (0, 0)
    found = Imported(file).entities
    measured = {
        "entities": len(found),
        "with_physics": sum("physics" in line["data"] for line in found),
        "x_sum": math.fsum(line["position"][0] - x for line in found),
        "y_sum": math.fsum(line["position"][1] - y for line in found),
    }
    assert measured == pytest.approx(facts, abs=0.001)
