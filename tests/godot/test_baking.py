"""What the baker makes of a scene."""

import random

import pytest
from level import Level, forest, ids_by_name, placed

MESHES = """[sub_resource type="BoxMesh" id="wall"]
size = Vector3(4, 2, 1)
[sub_resource type="BoxMesh" id="same_wall"]
size = Vector3(4, 2, 1)
[sub_resource type="BoxShape3D" id="wall_shape"]
size = Vector3(4, 2, 1)
[sub_resource type="StandardMaterial3D" id="red"]
albedo_color = Color(1, 0, 0, 1)
"""


def test_the_same_scene_gives_the_same_pack(project):
    level = forest(trees=50, chests=5)
    level.resources = MESHES
    level.add("Wall", "MeshInstance3D", properties='mesh = SubResource("wall")')
    level.bake(project)
    first = (project.path / "level.ows").read_bytes()
    (project.path / "level.ids").unlink()
    level.bake(project)
    assert (project.path / "level.ows").read_bytes() == first


def test_ids_outlast_renaming_regrouping_and_new_unique_ids(project):
    level = forest(trees=40, chests=5)
    for number, node in enumerate(level.nodes):
        node.attributes = f"unique_id={1000 + number}"
    level.bake(project)
    before = ids_by_name(project)
    assert len(set(before.values())) == 46

    renamed, regrouped = level.nodes[2], level.nodes[4]
    old_name, renamed.name, regrouped.parent = renamed.name, "Renamed", level.nodes[1]
    level.add(old_name, "tree", attributes="unique_id=5")
    level.bake(project)
    after = ids_by_name(project)
    assert after[old_name] not in before.values()
    assert after == before | {"Renamed": before[old_name], old_name: after[old_name]}

    for node, number in zip(level.nodes, random.Random(1).sample(range(1, 10**9), len(level.nodes)), strict=True):
        node.attributes = f"unique_id={number}"
    level.bake(project)
    assert ids_by_name(project) == after


def test_equal_meshes_of_the_scene_are_one_batch_with_their_collision(project):
    level = Level(resources=MESHES)
    for number in range(40):
        mesh = f'mesh = SubResource("{"wall" if number % 2 else "same_wall"}")'
        wall = level.add(f"Wall{number}", "MeshInstance3D", placed(10, number, 2 + 1.5 * number), properties=mesh)
        body = level.add("Body", "StaticBody3D", parent=wall)
        level.add("Shape", "CollisionShape3D", parent=body, properties='shape = SubResource("wall_shape")')
    red = 'mesh = SubResource("wall")\nsurface_material_override/0 = SubResource("red")'
    level.add("Red", "MeshInstance3D", placed(30, 0, 9), properties=red)
    level.bake(project)
    assert len(list((project.path / "level_baked").iterdir())) == 2
    result = project.run("inspecting.gd", probes=[[10, 0, 12.5], [30, 0, 9]])
    assert sorted((batch["count"], batch["colour"]) for batch in result["batches"]) == [(1, "ff0000"), (40, "")]
    assert result["hits"] == [pytest.approx(8), None]
    assert not result["nodes"]

    level.nodes.pop()
    level.bake(project)
    assert len(list((project.path / "level_baked").iterdir())) == 1


def test_overrides_groups_and_added_children_of_instances_are_kept(project):
    level = Level(tail='[editable path="Edited"]')
    level.add("Rich", "chest", properties="gold = 500")
    level.add("Grouped", "tree", attributes='groups=["trees"]')
    lit = level.add("Lit", "chest", properties='key_holder = NodePath("Lamp")')
    lit.attributes = 'node_paths=PackedStringArray("key_holder")'
    level.add("Lamp", "OmniLight3D", parent=lit, properties="light_energy = 3.0")
    level.add("Edited", "chest")
    level.tail = f'[node name="Mesh" parent="Edited" index="0"]\nvisible = false\n{level.tail}'
    door = level.add("Door", "Node3D")
    level.add("Player", "AnimationPlayer", parent=door)
    level.add("Hidden", "tree", parent=level.add("Folder", "Node3D", properties="visible = false"))
    level.bake(project)
    nodes = project.run("inspecting.gd", properties=["gold", "light_energy", "key_holder", "visible"])["nodes"]
    assert set(nodes) == {"Rich", "Grouped", "Lit", "Edited", "Door", "Hidden"}
    assert (nodes["Rich"]["gold"], nodes["Lit"]["gold"]) == ("500", "10")
    assert nodes["Grouped"]["groups"] == ["trees"]
    assert (nodes["Lit"]["key_holder"], nodes["Lit"]["children"]["Lamp"]["light_energy"]) == ("Lamp", "3.0")
    assert (nodes["Edited"]["children"]["Mesh"]["visible"], nodes["Hidden"]["visible"]) == ("false", "false")
    assert list(nodes["Door"]["children"]) == ["Player"]


def test_an_instance_of_a_bake_group_is_split_into_its_objects(project):
    hamlet = Level()
    hamlet.add("Near", "chest", properties="gold = 7")
    hamlet.add("Far", "tree", placed(2000, 0, 0))
    root = '[node name="Level" type="Node3D"]'
    level = Level()
    level.scenes["hamlet"] = hamlet.text().replace(root, f'{root}\nscript = ExtResource("group")')
    level.add("First", "hamlet", placed(5, 0, 0))
    level.add("Second", "hamlet", placed(-2000, 0, 9))
    assert "Baked 4 objects" in level.bake(project)
    entities = project.run("inspecting.gd")["entities"].values()
    assert sorted((found["transform"][9:], found.get("gold")) for found in entities) == [
        ([0, 0, 9], None),
        ([5, 0, 0], 7),
    ]


def test_a_csg_shape_streams_by_its_bounds(project):
    level = Level()
    level.add("Floor", "CSGBox3D", properties="size = Vector3(3000, 2, 3000)\nuse_collision = true")
    level.bake(project)
    assert project.run("inspecting.gd", at=[1400, 0, 1400], probes=[[1400, 0, 1400]])["hits"] == [pytest.approx(1)]


def test_a_moved_object_of_the_scene_follows_an_edit_to_it(project):
    level = Level()
    lamp = level.add("Lamp", "OmniLight3D", properties="light_energy = 2.0")
    level.bake(project)
    project.run("inspecting.gd", move=[str(ids_by_name(project)["Lamp"])])
    lamp.properties = "light_energy = 5.0"
    level.bake(project)
    lamp = project.run("inspecting.gd", properties=["light_energy", "position"])["nodes"]["Lamp"]
    assert (lamp["light_energy"], lamp["position"]) == ("5.0", "Vector3(0, 1, 0)")


def test_what_cannot_stream_gets_a_warning(project):
    level = Level(tail='[connection signal="ready" from="A" to="B" method="queue_free"]')
    level.add("Sun", "DirectionalLight3D")
    level.add("A", "chest", properties='key_holder = NodePath("../B")')
    level.nodes[-1].attributes = 'node_paths=PackedStringArray("key_holder")'
    level.add("B", "chest")
    expect = ["level.tscn: Sun is left out", "signal ready of A no longer reaches B", "key_holder of A no longer"]
    level.bake(project, expect=expect)
    assert set(project.run("inspecting.gd")["nodes"]) == {"A", "B"}


def test_a_failed_bake_names_the_scene_and_the_cause_and_keeps_the_old_pack(project):
    level = Level()
    level.add("A", "tree", properties="metadata/owstream_id = 77")
    level.bake(project)
    assert ids_by_name(project) == {"A": 77}
    old = (project.path / "level.ows").read_bytes()

    project.bake("nowhere.tscn", status=1, expect=["res://nowhere.tscn cannot be baked. There is no such scene"])
    Level().bake(project, status=1, expect=["res://level.tscn cannot be baked. It has no objects"])
    project.write("level.ids", "<<<<<<< ours\n")
    level.bake(project, status=1, expect=["res://level.ids is damaged"])
    level.add("B", "tree", properties="metadata/owstream_id = 77")
    level.bake(project, status=1, expect=["A and B have the same owstream_id"])
    assert (project.path / "level.ows").read_bytes() == old
