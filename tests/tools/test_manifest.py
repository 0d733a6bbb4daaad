"""Assets, spaces and portals, from the manifest of a folder."""

import json
from pathlib import Path

import pytest
from cli import as_json, cat, json_lines, owstream, refusal, write_files

FILES = {
    "0_0.bin": b"yard",
    "trees/0_0.bin": b"oak",
    "cellar/0_0.bin": b"damp",
    "art/bark_1_2.png": b"BARK",
    "art/tree": b"TREE",
    "art/font": b"FONT",
    "art/rat": b"RAT",
}
MANIFEST = {
    "assets": {
        "bark": "art\\bark_1_2.png",
        "tree": {"file": "art/tree", "needs": ["bark"]},
        "font": {"file": "./art/font", "resident": True},
        "rat": "art/rat",
    },
    "chunks": {"trees/": ["tree"], "cellar/0_0.bin": ["rat"]},
    "spaces": ["cellar"],
    "portals": [{"from": [1, 2, 0], "to": [3, 4, 0], "to_space": "cellar", "radius": 5}],
}
PACK = ["pack", "in", "-o", "out.ows", "--cell-size", 8]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_manifest_comes_back(encoding):
    write_files(Path("in"), FILES | {"manifest.json": ("// By hand.\r\n" + json.dumps(MANIFEST)).encode(encoding)})
    assert owstream(*PACK).stderr == ""
    assets = {
        line["name"]: line["needs"]
        for line in json_lines(owstream("dump", "out.ows").stdout)
        if line["type"] == "asset"
    }
    assert assets == {"bark": [], "tree": ["bark"], "font": [], "rat": []}
    assert [owstream("cat", "out.ows", "--asset", name).stdout for name in assets] == [name.upper() for name in assets]
    assert cat("out.ows", (0, 0), "--layer", "chunks", "--space", "cellar") == b"damp"
    info = as_json("info", "out.ows")
    assert (info["chunks"], info["assets"], info["asset_bytes"], len(info["layers"])) == (3, 4, 15, 2)
    assert info["portals"] == [MANIFEST["portals"][0] | {"from_space": "main"}]
    assert "moss" in refusal("cat", "out.ows", "--asset", "moss")


def test_streaming_brings_what_the_manifest_says_is_needed():
    library = pytest.importorskip("owstream")
    # The portal would have the cellar's asset read ahead.
    write_files(Path("in"), FILES | {"manifest.json": json.dumps(MANIFEST | {"portals": []}).encode()})
    owstream(*PACK)
    loaded = []

    def note(event):
        if event.kind == library.EventKind.ASSET_LOAD:
            loaded.append(event.name)

    with library.World("out.ows", on_event=note) as world:
        world.add_observer((4, 4, 0), radius=1).wait()
        assert sorted(loaded) == ["bark", "font", "tree"]


def test_a_manifest_may_lie_beside_the_folder():
    write_files(Path(), {"in/0_0": b"", "sky": b"blue", "in.manifest.json": b'{"assets": {"sky": "sky"}}'})
    owstream(*PACK)
    assert owstream("cat", "out.ows", "--asset", "sky").stdout == "blue"
    Path("in/manifest.json").write_text("{}")
    assert "--manifest" in refusal(*PACK)
    owstream(*PACK, "--manifest", "none")
    assert as_json("info", "out.ows")["assets"] == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"asets": {}}', 'm.json: "asets" is not known'),
        ('{"assets": {"a": {"file": "m.json", "need": []}}}', 'm.json, "assets", "a": "need" is not known'),
        ('{"assets": {"a": {}}}', '"file" is missing'),
        ('{"assets": {"a": "gone.png"}}', "no file gone.png"),
        ('{"assets": {"a": "m.json", "a": "m.json"}}', "twice"),
        ('{"assets": {"a": {"file": "m.json", "resident": "no"}}}', "true or false"),
        ('{"assets": {"ouroboros": {"file": "m.json", "needs": ["ouroboros"]}}}', "ouroboros"),
        ('{"chunks": {"0_0.bin": ["moss"]}}', 'item 1: there is no asset named "moss"'),
        ('{"assets": {"a": "m.json"}, "chunks": {"9_9.bin": ["a"]}}', '"9_9.bin" is neither'),
        ('{"spaces": ["attic"]}', "subfolder"),
        ('{"portals": [{"from": [0, 0], "to": [0, 0, 0]}]}', 'item 1, "from": expected [x, y, z]'),
        ('{"portals": [{"from": [0, 0, 0], "to": [0, 0, 0], "to_space": "attic"}]}', "attic"),
        ('{\n"assets": {,}}', "line 2"),
        ("[" * 1000, "deep"),
        ("[]", "an object"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_manifest_is_refused(text, message):
    write_files(Path(), {"in/0_0.bin": b"x", "m.json": text.encode()})
    assert message in refusal(*PACK, "--manifest", "m.json")
    assert not Path("out.ows").exists()
