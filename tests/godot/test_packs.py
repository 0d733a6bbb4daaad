"""Packs from `owstream pack`, against the files that they were made from."""

import base64
import io
import json
import struct
from urllib.parse import unquote

import numpy as np
import pytest
from level import Level, from_godot, placed
from PIL import Image
from project import REAL_DATA

TRUCK_TOWN = REAL_DATA / "scenes" / "truck-town" / "town_model.gltf"
CORNERS = [(-1, 0, -1), (1, 0, -1), (0, 0, 1)]


def write_gltf(project, name, nodes):
    """A scene with two triangular meshes, which share a picture."""
    picture = io.BytesIO()
    Image.new("RGB", (8, 8), "green").save(picture, "PNG")
    project.write("source/leaf green.png", picture.getvalue())
    data = b"".join(
        struct.pack("<3f", *(size * part for part in corner)) for size in (1, 2) for corner in CORNERS[::-1]
    )
    data += struct.pack("<6f", 0, 0, 1, 0, 0, 1)
    accessors = [
        {"byteOffset": 36 * index, "type": "VEC3", "min": [-size, 0, -size], "max": [size, 0, size]}
        for index, size in enumerate((1, 2))
    ]
    scene = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(range(len(nodes)))}],
        "nodes": nodes,
        "meshes": [
            {"name": mesh, "primitives": [{"attributes": {"POSITION": index, "TEXCOORD_0": 2}, "material": 0}]}
            for index, mesh in enumerate(["Small", "Large"])
        ],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "leaf%20green.png"}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, **accessor}
            for accessor in [*accessors, {"byteOffset": 72, "type": "VEC2"}]
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [
            {"byteLength": len(data), "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()}
        ],
    }
    project.write(f"source/{name}", json.dumps(scene))


@pytest.mark.parametrize("window", [False, True])
def test_a_gltf_scene_is_instances_that_share_meshes_and_pictures(project, window):
    matrices = [
        placed(5 * (number % 10) + 3, number, 7 + number // 10 * 9, yaw=number, scale=(1, 2, 1)) for number in range(20)
    ]
    nodes = [
        {"mesh": number % 2, "matrix": list(matrix.T.flat), "extras": {"owstream_id": number + 1}}
        for number, matrix in enumerate(matrices)
    ]
    write_gltf(project, "leaves.gltf", nodes)
    project.owstream("pack", "source/leaves.gltf", "-o", "level.ows")
    result = project.run("inspecting.gd", window, mesh_collision=True, probes=[list(each[:3, 3]) for each in matrices])
    for number, matrix in enumerate(matrices):
        np.testing.assert_allclose(from_godot(result["entities"][str(number + 1)]["transform"]), matrix, atol=1e-4)
    assert result["hits"] == pytest.approx(list(range(20)), abs=1e-3)
    small, large = sorted(result["batches"], key=lambda batch: batch["size"])
    assert (small["count"], small["size"][0], large["count"], large["size"][0]) == (10, 2, 10, 4)
    assert small["texture"] == large["texture"]
    assert small["texture"][1] == 8


def test_a_table_shows_gltf_files_scenes_and_mapped_types(project):
    Level().write(project)
    write_gltf(project, "bush.gltf", [{"mesh": 0, "translation": [0, 3, 0]}, {"mesh": 1, "translation": [9, 1, 0]}])
    rows = ["id,name,x,y,z,mesh,owner", "1,Bush,10,0,10,bush.gltf,", "2,Moved,10,0,50,bush.gltf,"]
    rows += ["3,Chest,40,0,0,res://chest.tscn,Ann", "4,Oak,60,0,0,oak,", "5,Elm,80,0,0,elm,", "6,Elm2,90,0,0,elm,"]
    project.write("source/things.csv", "\n".join(rows))
    project.owstream("pack", "source/things.csv", "-o", "level.ows")
    options = {"scenes": {"oak": "res://tree.tscn"}, "mesh_collision": True, "expect": ['type "elm" .* are not shown']}
    options["probes"] = [[10, 0, 10], [19, 0, 10], [10, 0, 50], [19, 0, 50], [40, 0, 0], [60, 0, 0]]
    # The second run is a restart.
    for move in (["2"], []):
        result = project.run("inspecting.gd", move=move, **options)
        assert {key: found["node"] for key, found in result["entities"].items()} == {"1": 0, "2": 1, "3": 1, "4": 0}
        assert result["hits"] == pytest.approx([3, 1, 4, 2, 1, 6], abs=1e-3)
        assert result["nodes"]["Chest"]["extras"] == {"owner": "Ann"}


def test_a_baked_scene_lies_over_another_pack(project):
    level = Level()
    level.add("Chest", "chest")
    level.bake(project)
    write_gltf(project, "leaves.gltf", [{"mesh": 0}])
    project.owstream("pack", "source/leaves.gltf", "-o", "leaves.ows", "--layer", "leaves")
    result = project.run("inspecting.gd", pack="res://leaves.ows", patches=["res://level.ows"])
    assert (list(result["nodes"]), len(result["batches"])) == (["Chest"], 1)


@pytest.mark.parametrize("options", [[], ["--slice", "4"]])
def test_a_view_of_the_games_own_gets_each_chunk_in_order(project, options):
    cells = [(x, z) for x in range(12) for z in range(12)]
    for x, z in cells:
        project.write(f"source/labels/{x}_0_{z}.bin", f"cell {x} {z}")
    project.owstream("pack", "source", "-o", "labels.ows", "--cell-size", "10,0,10", *options)

    def near(at):
        return {(x, z) for x, z in cells if np.hypot(*(max(10 * c - at, at - 10 * c - 10, 0) for c in (x, z))) <= 25}

    result = project.run("own_view.gd")
    assert result["calls"] == {f"{x} {z}": [f"cell {x} {z}", "show", "hide", "remove"] for x, z in near(5) | near(95)}
    assert (result["resident"], result["host_bytes"]) == (len(near(5)), 1000 * len(near(5)))
    assert {(x, z) for x, _, z, _, state, _ in np.reshape(result["cells"], (-1, 6)) if state == 7} == near(5)
    assert "required by" in result["reason"]


@pytest.mark.skipif(not TRUCK_TOWN.exists(), reason=f"{REAL_DATA} is absent")
def test_truck_town_has_all_its_meshes_and_their_pictures(project):
    project.owstream("pack", TRUCK_TOWN, "-o", "level.ows")
    source = json.loads(TRUCK_TOWN.read_text())
    used = [node["mesh"] for node in source["nodes"] if "mesh" in node]
    result = project.run("inspecting.gd", window=True, radius=2000)
    assert len(result["entities"]) == sum(batch["count"] for batch in result["batches"]) == len(used)
    assert len({batch["mesh"] for batch in result["batches"]}) == len(set(used))
    widths = {Image.open(TRUCK_TOWN.parent / unquote(image["uri"])).width for image in source["images"]}
    textures = {tuple(batch["texture"]) for batch in result["batches"] if batch["texture"]}
    assert len(textures) == len(source["images"])
    assert {width for _, width in textures} == widths
