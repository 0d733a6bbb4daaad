"""What play changes stays so: across cells, restarts in a new process, crashes and bakes."""

import signal

import numpy as np
import pytest
from level import Level, from_godot, ids_by_name, placed


@pytest.fixture
def level(project):
    made = Level()
    made.add("Ground", "ground")
    for number, name in enumerate(["Moved", "Freed", "Looted", "Untouched"]):
        made.add(name, "chest", placed(10 * number, 0, 20))
    made.add("Felled", "tree", placed(0, 0, 40))
    made.add("Uprooted", "tree", placed(10, 0, 40))
    made.bake(project)
    return made


def play(project, case, **options):
    ids = {name: str(number) for name, number in ids_by_name(project).items()}
    return project.run("saving.gd", case=case, ids=ids, **options)


def as_baked(level):
    return {node.name: (node.in_world, 10 if node.kind == "chest" else None) for node in level.nodes}


def as_changed(level):
    wanted = as_baked(level)
    del wanted["Freed"], wanted["Felled"]
    wanted["Looted"] = (wanted["Looted"][0], 0)
    return wanted | {
        "Moved": (placed(100, 0, -70, yaw=1), 10),
        "Uprooted": (placed(-90, 0, 5), None),
        "spawned": (placed(7, 0, 7), 99),
    }


def assert_entities(project, entities, wanted, spawned=None):
    ids = {name: str(number) for name, number in ids_by_name(project).items()} | {"spawned": spawned}
    assert set(entities) == {ids[name] for name in wanted}
    for name, (matrix, gold) in wanted.items():
        np.testing.assert_allclose(from_godot(entities[ids[name]]["transform"]), matrix, atol=1e-4, err_msg=name)
        assert entities[ids[name]].get("gold") == gold, name


@pytest.mark.parametrize("floating", [False, True])
def test_changes_outlast_leaving_the_place(project, level, floating):
    result = play(project, "change_and_come_back", world={"floating_origin": floating})
    assert_entities(project, result["entities"], as_changed(level), result["spawned"])


@pytest.mark.parametrize(("case", "status"), [("change_and_quit", 0), ("change_and_crash", -signal.SIGKILL)])
def test_changes_outlast_the_process(project, level, case, status):
    spawned = play(project, case, status=status)["spawned"]
    assert (project.user / "level.save").exists()
    result = play(project, "look")
    assert_entities(project, result["entities"], as_changed(level), spawned)
    assert "Vector3(1, 2, 3)" in result["record"]


def test_an_instance_that_is_destroyed_or_moved_leaves_no_collision_behind(project, level):
    level.add("Standing", "tree", placed(20, 0, 40))
    level.bake(project)
    result = play(project, "fell_trees")
    assert (result["before"], result["after"]) == ([True, True, False], [False, False, True])


def test_without_a_save_path_nothing_outlasts_the_process(project, level):
    play(project, "change_and_quit", world={"save_path": ""})
    assert_entities(project, play(project, "look")["entities"], as_baked(level))


def test_a_quick_load_brings_back_the_quick_save(project, level):
    result = play(project, "quick_save_and_load", expect=["nowhere.save"])
    assert_entities(project, result["entities"], as_changed(level), result["spawned"])
    assert "Vector3(1, 2, 3)" in result["record"]
    assert_entities(project, play(project, "look")["entities"], as_changed(level), result["spawned"])


@pytest.mark.parametrize("case", ["revert", "new_game"])
def test_changes_can_be_undone(project, level, case):
    assert_entities(project, play(project, case)["entities"], as_baked(level))


def test_a_save_fits_the_level_after_it_is_edited_and_baked_again(project, level):
    spawned = play(project, "change_and_quit")["spawned"]
    for node in level.nodes[1:]:
        node.matrix = placed(-70, 0, 0) @ node.matrix
    level.nodes.reverse()
    level.add("New", "chest")
    level.bake(project)
    assert_entities(project, play(project, "look")["entities"], as_changed(level), spawned)


def test_a_node_that_goes_where_nothing_is_loaded_leaves_and_is_found_there(project, level):
    result = play(project, "send_far_away")
    stayed = as_baked(level)
    del stayed["Moved"]
    assert_entities(project, result["here"], stayed)
    sent = {"Moved": (placed(2500, 0, 2500), 10), "spawned": (placed(2509, 0, 2500), 10), "Ground": stayed["Ground"]}
    assert_entities(project, result["there"], sent, result["spawned"])


def test_a_carried_node_comes_through_a_teleport(project, level):
    wanted = {"Moved": (placed(2500, 1, 2500), 10), "Ground": as_baked(level)["Ground"]}
    assert_entities(project, play(project, "carry")["entities"], wanted)
    stop = project.run("streaming.gd", case="tour", stops=[[2500, 0, 2500]])["stops"][0]
    assert_entities(project, stop["entities"], wanted)


@pytest.mark.parametrize("physics", ["GodotPhysics3D", "Jolt Physics"])
def test_a_body_moves_only_near_an_observer_and_stays_where_it_was_pushed(project, physics):
    project.write("override.cfg", f'[physics]\n3d/physics_engine="{physics}"\n')
    level = Level()
    level.add("Ground", "ground")
    level.add("Crate", "crate", placed(0, 0.5, 0))
    level.add("FarCrate", "crate", placed(200, 5, 0))
    level.bake(project)
    result = play(project, "push_crate")
    assert result["far_height"] == 5
    assert result["near_height"] == pytest.approx(0.5, abs=0.05)
    assert result["pushed"][9] > 1
    crate = play(project, "look")["entities"][str(ids_by_name(project)["Crate"])]
    np.testing.assert_allclose(crate["transform"], result["pushed"], atol=0.05)
