"""What is in the scene, against the generated level that was baked."""

import json

import numpy as np
import pytest
from level import TREE_HEIGHT, Level, forest, from_godot, ids_by_name, placed

STOPS = [[0, 0, 0], [500, 0, -480], [-610, 0, 333], [5000, 0, 5000], [0, 0, 0]]
# Entities come in cells of 64 m, which stay for one cell more.
SLACK = 3 * 64 * 2**0.5


def distance(node, point):
    return np.hypot(*(node.in_world[[0, 2], 3] - [point[0], point[2]]))


def assert_streamed(level, ids, entities, windows):
    """`windows` has each observer's position and radius."""
    for name, node in level.of_kind("tree", "chest").items():
        found = entities.get(str(ids[name]))
        beyond = min(distance(node, point) - radius for point, radius in windows)
        assert found or beyond > 0, f"{name} is missing"
        if found:
            assert beyond < SLACK, f"{name} has stayed"
            assert found["node"] == (node.kind == "chest")
            np.testing.assert_allclose(from_godot(found["transform"]), node.in_world, atol=1e-3)


@pytest.fixture
def level(project):
    made = forest()
    made.bake(project)
    return made


@pytest.mark.parametrize("physics", ["GodotPhysics3D", "Jolt Physics"])
@pytest.mark.parametrize("floating", [False, True])
def test_what_is_near_is_there_with_its_collision_and_nothing_far(project, level, physics, floating):
    project.write("override.cfg", f'[physics]\n3d/physics_engine="{physics}"\n')
    ids, trees = ids_by_name(project), level.of_kind("tree")
    probes = [list(tree.in_world[:3, 3]) for tree in trees.values()]
    settings = {"floating_origin": floating, "origin_distance": 200}
    stops = project.run("streaming.gd", case="tour", stops=STOPS, probes=probes, world=settings)["stops"]
    for point, stop in zip(STOPS, stops, strict=True):
        assert_streamed(level, ids, stop["entities"], [(point, 150)])
        assert stop["bodies"] == stop["stats"]["nodes"] == sum(found["node"] for found in stop["entities"].values())
        for (name, tree), hit in zip(trees.items(), stop["hits"], strict=True):
            top = pytest.approx(TREE_HEIGHT * tree.in_world[1, 1], abs=0.01)
            assert hit in ([str(ids[name]), top], None)
            assert hit or distance(tree, point) > 90
            assert not hit or str(ids[name]) in stop["entities"]
    assert len(stops[0]["entities"]) > 50
    assert any(stops[1]["origin"]) == floating


def test_the_renderer_has_each_instance_where_the_level_does(project):
    level = forest(chests=0)
    level.nodes[0].kind = "Node3D"
    level.add("Mirrored", "tree", placed(3, 0, 3, yaw=1, scale=(-1, 1, 1)))
    squashed = level.add("Squashed", "Node3D", placed(0, 0, 0, scale=(3, 1, 1)))
    level.add("Sheared", "tree", placed(1, 0, -9, yaw=0.5), squashed)
    level.bake(project)
    ids = ids_by_name(project)
    settings = {"floating_origin": True, "origin_distance": 200}
    felled = [str(ids[name]) for name in level.of_kind("tree") if name.endswith("7")]
    result = project.run("streaming.gd", window=True, case="tour", stops=STOPS, world=settings, destroy=felled)
    for stop in result["stops"]:
        assert not set(felled) & set(stop["entities"])
        trees = [tree for name, tree in level.of_kind("tree").items() if str(ids[name]) in stop["entities"]]
        drawn = np.array([from_godot(numbers) for numbers in stop["drawn"]])
        assert len(drawn) == len(trees)
        for tree in trees:
            assert np.abs(drawn - tree.in_world @ placed(0, TREE_HEIGHT / 2, 0)).max(axis=(1, 2)).min() < 1e-3
    assert {"Mirrored", "Sheared"} <= {tree.name for tree in trees}


def test_the_first_frame_has_all_that_is_required(project, level):
    result = project.run("streaming.gd", case="first_frame")
    assert result["ready"]
    required = {
        name for name, node in level.of_kind("tree", "chest", "ground").items() if distance(node, [0] * 3) < 128
    }
    assert {str(number) for name, number in ids_by_name(project).items() if name in required} <= set(result["entities"])


def test_nodes_enter_and_leave_within_the_frame_budget(project):
    level = forest(trees=0, chests=300, half_width=200)
    level.bake(project)
    result = project.run("streaming.gd", case="budget")
    assert sum(result["in_frame"]) == 600
    assert max(result["in_frame"]) <= 3
    assert len(result["when_ready"]) == 301


def test_each_observer_has_its_own_surroundings(project, level):
    result, ids = project.run("streaming.gd", case="two_observers"), ids_by_name(project)
    first, second = [-500, 0, -500], [500, 0, 500]
    assert_streamed(level, ids, result["both"], [(first, 100), (second, 100)])
    assert_streamed(level, ids, result["wider"], [(first, 100), (second, 200)])
    assert_streamed(level, ids, result["first"], [(first, 100)])


def test_large_objects_and_landmarks_come_from_further_off(project):
    level = Level()
    level.add("Ground", "ground")
    level.add("Tree", "tree")
    level.add("Landmark", "tree", parent=level.group("Far", "extra_distance = 3000.0"))
    level.bake(project)
    ids = ids_by_name(project)
    stop = project.run("streaming.gd", case="tour", stops=[[2900, 0, 0]])["stops"][0]
    assert set(stop["entities"]) == {str(ids["Ground"]), str(ids["Landmark"])}


def test_a_world_state_swaps_layers_and_lasts(project):
    level = Level()
    level.add("House", "tree", parent=level.group("Village", 'layer_name = "village"'))
    level.add("Rubble", "chest", parent=level.group("Ruins", 'layer_name = "ruins"\ninitial_state = 2'))
    level.bake(project)
    ids = ids_by_name(project)
    result = project.run("streaming.gd", case="states", expect=['no layer "castle". Its layers are: village, ruins'])
    assert (result["before"], result["after"]) == ([str(ids["House"])], [str(ids["Rubble"])])
    assert list(project.run("streaming.gd", case="tour")["stops"][0]["entities"]) == [str(ids["Rubble"])]


def test_a_floating_origin_carries_the_scene_and_a_recording_replays(project, level):
    result = project.run("streaming.gd", case="fly_with_floating_origin")
    assert result["shifts"] >= 5
    assert result["furthest"] < 200
    assert (result["observer"], result["marker"], result["fixed"]) == ([600, 2, 600], [0, 0, 0], 0)
    assert_streamed(level, ids_by_name(project), result["entities"], [([600, 0, 600], 256)])

    recording = project.user / "flight.csv"
    samples = [line.split(",") for line in recording.read_text().splitlines() if line[0].isdigit()]
    assert [float(number) for number in samples[-1][3:6]] == [600, 2, 600]
    assert json.loads(project.owstream("replay", "level.ows", recording, "--json"))["frames"] > 0


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"pack": "res://nowhere.ows"}, "File not found", "res://nowhere.ows"),
        ({"pack": "res://level.tscn"}, "File corrupt", "res://level.tscn"),
        ({"pack": "res://level.ows", "space": "moon"}, "File not found", "moon"),
        ({"pack": "res://level.ows", "save_path": "res://tree.tscn"}, "File corrupt", "tree.tscn"),
    ],
)
def test_a_world_that_cannot_open_says_why(project, settings, error, message):
    forest(trees=1, chests=0).bake(project)
    result = project.run("streaming.gd", case="refuse", world=settings, expect=[message])
    assert (result["error"], result["open"], len(result["messages"])) == (error, False, 1)


def test_a_missing_scene_is_named_and_the_rest_streams(project, level):
    (project.path / "chest.tscn").unlink()
    expect = ["res://level.ows needs the scene res://chest.tscn"]
    entities = project.run("streaming.gd", case="tour", expect=expect)["stops"][0]["entities"]
    assert len(entities) > 50
    assert not any(found["node"] for found in entities.values())


def test_a_world_can_leave_the_tree_come_back_and_be_closed_by_a_listener(project, level):
    result = project.run("streaming.gd", case="close_and_open_far_from_zero")
    assert result["record"] == [600, 0, 600]
    assert_streamed(level, ids_by_name(project), result["entities"], [([600, 0, 600], 256)])


def test_a_damaged_cell_is_named_and_costs_only_itself(project, level):
    pack = bytearray((project.path / "level.ows").read_bytes())
    pack[len(pack) // 2] ^= 0xFF
    project.write("level.ows", bytes(pack))
    result = project.run("streaming.gd", case="wait_in_vain", expect=["res://level.ows"])
    assert (result["ready"], result["readiness"]) == (False, 2)
    assert result["seconds"] < 50
    assert 1540 < result["entities"] < 1561


def test_a_budget_that_is_too_small_is_named(project):
    level = forest()
    for node in level.of_kind("chest").values():
        node.properties = f'editor_description = "{"words " * 5000}"'
    level.bake(project)
    settings = {"memory_budget_mib": 1}
    result = project.run("streaming.gd", case="wait_in_vain", world=settings, expect=["over Memory Budget"])
    assert (result["ready"], result["readiness"]) == (False, 3)
    assert result["seconds"] < 50
