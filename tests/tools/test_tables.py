"""Tables of objects, as editors, Houdini and spreadsheets save them."""

import itertools
import json
import math
from pathlib import Path

import numpy as np
import pytest
from cli import as_json, owstream, refusal
from gltf import TRIANGLE, Scene, asset, matrix, packed, placement


def table(text, *options, name="things.csv"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return packed(name, *options)


def turn(axis, degrees):
    result, (j, k) = np.eye(3), [("xyz".index(axis) + step) % 3 for step in (1, 2)]
    result[j, j] = result[k, k] = math.cos(math.radians(degrees))
    result[k, j] = math.sin(math.radians(degrees))
    result[j, k] = -result[k, j]
    return result


# Each is an oak at (1.5, 2, -300), turned by a quarter about Y and twice its size.
Q = 0.70710678
OAK = {"type": "oak", "position": [1.5, 2, -300], "rotation": [0, Q, 0, Q], "scale": 2}
FORMS = {
    "plain.csv": "type,x,y,z,ry,scale\noak,1.5,2,-300,90,2\n",
    "houdini.csv": f"P.x,P.y,P.z,orient.x,orient.y,orient.z,orient.w,pscale,name\n1.5,2,-300,0,{Q},0,{Q},2,oak\n",
    "sheet.tsv": f"P[0]\tP[1]\tP[2]\torient[0]\torient[1]\torient[2]\torient[3]\tpscale"
    f"\tscale[0]\tscale[1]\tscale[2]\tinstance\n1.5\t2\t-300\t0\t{Q}\t0\t{Q}\t4\t.5\t.5\t.5\toak\n",
    "short.csv": f"mesh,Px,Py,Pz,qw,qx,qy,qz,sx,sy,sz\noak,1.5,2,-300,{Q},0,{Q},0,2,2,2",
    "maya.txt": "model tx ty tz rx ry rz sx sy sz\noak 1.5 2 -300 0 90 0 2 2 2\n",
    "unity.csv": 'Prefab,Position,Rotation,Scale\noak,"(1.5, 2.0, -300.0)","(0, 90, 0)","(2, 2, 2)"\n',
    "unquoted.csv": "Prefab,Position,Rotation,Scale\noak,(1.5, 2.0, -300.0),Vector3(0, 90, 0),(2, 2, 2)\n",
    "labels.csv": "Class;Location;Yaw;Scale3D\noak;X=1.5 Y=2 Z=-300;90;(X=2,Y=2,Z=2)\n",
    "german.csv": "Export 2024\r\n\r\nType;Pos X (m);Pos Y (m);Pos Z (m);Rotation (rad);Scale\r\n"
    "oak;1,5;2;-300;1,5707963;2\r\n",
    "units.csv": "type,x,y,z,angle,scale\n,m,m,m,rad,\noak,1.5,2,-300,1.5707963,2\n",
    "unicode.txt": "type\tx\ty\tz\tyaw\tscale\r\noak\t1.5\t2\t-300\t90\t2\r\n".encode("utf-16"),
    "list.json": json.dumps([OAK]),
    "inside.json": json.dumps({"tags": [{"a": 1}], "layers": ["x"], "objects": [OAK]}, indent=2),
    "lines.jsonl": json.dumps(OAK) + "\n",
    "nested.json": '{"things":[{"kind":"oak", // A note.\n"transform":{"localPosition":{"x":1.5,"y":2,"z":-300},'
    '"eulerAngles":{"x":0,"y":90,"z":0},"localScale":[2,2,2]},},]}',
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_object(name):
    world = table(FORMS[name], name=name)
    (entity,) = world.entities
    assert (entity["entity_type"], entity["assets"], entity["cell"], world.warnings) == ("oak", [], [0, 0, -5], "")
    assert placement(entity) == pytest.approx(matrix({**OAK, "scale": [2] * 3}, "position"), abs=1e-6)
    assert "extras" not in entity["json"]


@pytest.mark.parametrize("order", map("".join, itertools.permutations("xyz")))
def test_euler_angles_turn_about_fixed_axes_in_order(order):
    angles = {"x": 20, "y": -50, "z": 110}
    world = table("type,x,y,z,rx,ry,rz\na,0,0,0,20,-50,110\n", "--rotation-order", order)
    first, second, third = (turn(axis, angles[axis]) for axis in order)
    assert placement(world.entities[0])[:3, :3] == pytest.approx(third @ second @ first, abs=1e-6)
    assert world.warnings == ""


@pytest.mark.parametrize(("cells", "axes"), [("64,0,64", "yxz"), ("64,64,0", "zyx")])
def test_yaw_is_about_the_axis_that_is_not_sliced(cells, axes):
    (entity,) = table("type,x,y,z,yaw,pitch,roll\na,0,0,0,30,40,50\n", "--cell-size", cells).entities
    assert placement(entity)[:3, :3] == pytest.approx(
        turn(axes[0], 30) @ turn(axes[1], 40) @ turn(axes[2], 50), abs=1e-6
    )


@pytest.mark.parametrize(
    ("text", "option", "rotation"),
    [
        ("ry\n3.14159", ["--angles", "radians"], [0, 1, 0, 0]),
        ("q0,q1,q2,q3\n0,1,0,0", ["--quaternion", "wxyz"], [1, 0, 0, 0]),
        ("rx,ry,rz\n90,0,90", ["--rotation-order", "zxy"], [0.5, -0.5, 0.5, 0.5]),
    ],
)
def test_a_convention_that_is_open_gets_a_warning_and_an_option(text, option, rotation):
    text = "type,x,y,z," + text.replace("\n", "\na,0,0,0,")
    assert option[0] in table(text).warnings
    world = table(text, *option)
    assert (world.entities[0]["json"]["rotation"], world.warnings) == (pytest.approx(rotation, abs=1e-5), "")


def test_letters_settle_the_order_of_a_quaternion():
    world = table("type,x,y,z,qw,qx,qy,qz\na,0,0,0,0,1,0,0\n", "--quaternion", "wxyz")
    assert world.entities[0]["json"]["rotation"] == [1, 0, 0, 0]


def test_two_coordinates_go_to_the_sliced_axes():
    assert table("type,x,y\na,1,70\n").entities[0]["cell"] == [0, 1, 0]
    assert table("type,x,z\na,1,70\n").entities[0]["position"] == [1, 0, 70]
    assert table("type,x,y\na,1,70\n", "--cell-size", "8,0,8", "--offset", "1,2,3").entities[0]["position"] == [
        2,
        2,
        73,
    ]
    assert "--cell-size 64,64,0" in table("type,x,y,z\na,0,0,1\na,0,900,2\n").warnings


def test_columns_can_be_chosen():
    (entity,) = table("5,6,7,fir,8\n", "--columns", "x=1,y=2,z=3,type=4").entities
    assert (entity["position"], entity["entity_type"], entity["json"]["extras"]) == ([5, 6, 7], "fir", {"5": 8})
    text = "a.x,a.y,a.z,x,y,id\n1,2,3,4,5,9\n"
    (entity,) = table(text, "--columns", "position=a,id=none", "--mesh", "bush").entities
    assert (entity["position"], entity["entity_type"], entity["json"]["extras"]) == (
        [1, 2, 3],
        "bush",
        {"x": 4, "y": 5, "id": 9},
    )


def test_other_columns_become_extras_and_text_stays_text():
    text = 'type;x;y;z;code;mass;lit;note;mesh\na;0,5;0;0;007;1,5;TRUE;"say ""hi""; é";a.fbx\na;1;0;0;12;-2;false;;\n'
    first, second = (entity["json"] for entity in table(text).entities)
    assert (first["extras"], first["mesh"]) == (
        {"code": "007", "mass": 1.5, "lit": True, "note": 'say "hi"; é'},
        "a.fbx",
    )
    assert second["extras"] == {"code": "12", "mass": -2, "lit": False}
    extras = {"tags": ["a", "b"], "n": "12", "big": 2**63, "none": None, "transform": {"locked": True}}
    record = {**extras, "type": "a", "transform": {"pos": [1, 2, 3], "locked": True}}
    assert table(json.dumps([record]), name="things.json").entities[0]["json"]["extras"] == extras


def test_ids_do_not_depend_on_the_order_of_rows():
    def ids(rows):
        world = table("id,name,type,x,y,z,is\n" + "\n".join(rows))
        assert len({entity["id"] for entity in world.entities}) == len(rows)
        return {entity["json"]["extras"]["is"]: entity["id"] for entity in world.entities}

    movable = ["7,,a,X,0,0,a", "0,,a,X,0,0,b", "3f-a9,,a,X,0,0,c", ",Gate,a,X,0,0,d"]
    still = [",Post,a,1,0,0,e", ",Post,a,2,0,0,f", ",,a,1,0,0,g", ",,b,1,0,0,h"]
    before = ids([row.replace("X", "1") for row in movable] + still)
    after = ids([",,a,5,0,0,new", *still[::-1], *(row.replace("X", "999") for row in movable), ",,a,1,0,0,twin"])
    assert before.items() < after.items()
    assert before["a"] == 7
    assert ids(["7.0,,a,1,0,0,a", "0.0,,a,1,0,0,b"]).items() < before.items()


def lamp(name, size=1):
    scene = Scene()
    post = scene.node(mesh=scene.mesh("Post", TRIANGLE * size), scale=[2, 2, 2])
    scene.node(post, mesh=scene.mesh("Bulb"), translation=[0, 5, 0])
    return scene.write(name)


def test_a_mesh_beside_the_table_is_packed_and_gives_the_bounds():
    lamp("lamp/scene.gltf")
    lamp("tall/scene.gltf", 9)
    rock = Scene()
    rock.node(mesh=rock.mesh("Rock"))
    rock.write("rock.glb")
    rows = [
        "lamp/scene.gltf,0,0,0,90,3",
        ".\\lamp\\scene.gltf,1,0,0,,",
        "tall/scene.gltf,2,0,0,,",
        "rock.glb,3,0,0,,",
        "gone.glb,4,0,0,,",
    ]
    world = table("mesh,x,y,z,yaw,pscale\n" + "\n".join(rows))
    first, second, tall, stone, gone = world.entities
    assert first["assets"] == second["assets"] == ["lamp~scene.gltf#Bulb.glb", "lamp~scene.gltf#Post.glb"]
    assert second["bounds"] == {"min": [0, 0, 0], "max": [4, 16, 2]}
    assert first["bounds"]["min"] + first["bounds"]["max"] == pytest.approx([0, 0, -12, 6, 48, 0], abs=1e-5)
    parts = [(part["mesh"], part["position"], part["scale"]) for part in first["json"]["parts"]]
    assert parts == [(first["assets"][0], [0, 10, 0], [2, 2, 2]), (first["assets"][1], [0, 0, 0], [2, 2, 2])]
    assert (tall["bounds"]["max"], len(world.assets)) == ([36, 54, 18], 5)
    assert (stone["assets"], "parts" in stone["json"], gone["assets"]) == (["rock.glb#Rock.glb"], False, [])
    assert 'things.csv, line 6: the mesh "gone.glb" is missing' in world.warnings

    as_scene = packed("lamp/scene.gltf", "--asset-root", ".", output="scene.ows")
    assert {name: asset(name, "scene.ows") for name in as_scene.assets} == {
        name: asset(name) for name in first["assets"]
    }


def test_objects_that_wait_on_the_disk_all_arrive():
    positions = np.random.default_rng(3).integers(-500, 500, (12000, 3)).tolist()
    rows = (f"{number + 1},a,{x},{y},{z},{'n' * 700}\n" for number, (x, y, z) in enumerate(positions))
    entities = table("id,type,x,y,z,note\n" + "".join(rows), "--cell-size", "200,300,400").entities
    assert {entity["id"] - 1: entity["position"] for entity in entities} == dict(enumerate(positions))


def test_what_is_left_out_is_told():
    world = table("type,x,y,z\na,1,2,3\n# A note.\n#b,4,5,6\ntype,x,y,z\nc,7,8,9\nTotal,8,10,12\n")
    assert len(world.entities) == 2
    assert "1 comment that could be an object: line 4" in world.warnings
    assert "1 line after the last object: line 7" in world.warnings
    assert "1 record without a position: record 2" in table(json.dumps([OAK, {"type": "a"}]), name="a.json").warnings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("type,x,y,z\na,1,2,3\nb,1,oops,3\n", 'line 3: "oops" under "y" is not a number. Columns were read as x=x,'),
        ("type,x,y,z\na,1,2,3\nb,1,2", 'line 3: there is no value for "z"'),
        ("type,x,y,z\na,1,2,3\nb,,,\nc,1,2,3\n", 'line 3: "b" stands among the objects'),
        ("type,x,y,z\na,1,5,2,5,3,5\n", "line 2: 7 fields stand under 4 names"),
        ('type,x,y,z\na,"1,234",2,3\n', 'line 2: the mark in "1,234" may set off decimals or thousands'),
        ("id,type,x,y,z\n4,a,1,2,3\n4,a,900,2,3\n", "line 3: its id is also that of an object of line 2"),
        ("t,x,y,z\n0,1,2,3\n", "line 2: it has no mesh and no type"),
        ("type,x,y,z,qx,qy,qz,qw\na,1,2,3,0,0,0,0\n", "line 2: its rotation is a quaternion of no length"),
        ("type,x,y,z,qx,qy,qz\na,1,2,3,0,0,0\n", "a quaternion needs four columns"),
        ("type,x,y,pos.x,pos.y\na,1,2,3,4\n", "more than one set of columns could be the position"),
        ("type,a,b\na,1,2\n", 'no columns are named like a position. Its columns are "type", "a", "b"'),
        ("a,1,2,3\n", "It has no header, so give numbers"),
        ("type,x,y\n", "has no objects"),
        ("type,x,y\nTür,1,2\n".encode("latin-1"), "line 2: this is not UTF-8"),
        ('[{"type":"a","pos":[1,2,3]},\n{"type":"a" "pos":[1,2,3]}]', "line 2: this is not valid JSON"),
        ('[{"type":"a","pos":[1,2,3]},{"type":"a","pos":[1,null,3]}]', 'record 2: there is no value for "pos.y"'),
        (json.dumps({"a": [OAK], "b": [OAK]}), "Choose with --array"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(text, message):
    Path("things.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    Path("world.ows").write_text("old")
    said = refusal("pack", "things.csv", "-o", "world.ows")
    assert said.startswith("owstream: things.csv")
    assert message in said
    assert Path("world.ows").read_text() == "old"


@pytest.mark.parametrize("name", ["map.json", "map.csv"])
def test_a_map_whose_keys_come_late_is_still_a_map(name):
    objects = [{"id": number + 1, "type": "oak", "x": number, "y": 2} for number in range(200)]
    layer = {"type": "objectgroup", "name": "trees", "x": 0, "y": 0, "objects": objects}
    Path(name).write_text(json.dumps({"layers": [layer], "orientation": "orthogonal", "tilewidth": 8, "tileheight": 8}))
    Path("all.json").write_text(json.dumps({"maps": [{"fileName": name, "x": 0, "y": 0}]}))
    for source in (name, "all.json"):
        owstream("pack", source, "-o", "world.ows")
        assert [each["name"] for each in as_json("info", "world.ows")["layers"]] == ["trees"]
