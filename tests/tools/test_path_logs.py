"""What Unity, Unreal and Godot print is a path, with no options."""

import json
from pathlib import Path

import pytest
from cli import as_json, owstream, refusal

WALK = [(0, 0, 1, 0), (1, 3, 1, 4), (2, 6, 1, 8)]
UNITY = "({x:.2f}, {y:.2f}, {z:.2f})"
UNREAL = "X={x:.3f} Y={y:.3f} Z={z:.3f}"
STAMP = "[2024.01.01-12.00.0{t}:250][ {t}2]"

UNITY_START = """Mono path[0] = 'C:/Game/Game_Data/Managed'
[Physics::Module] Initialized MultithreadedJobDispatcher with 7 workers.
Initialize engine version: 2022.3.10f1 (ff3792e53c62)
    Version:  Direct3D 11.0 [level 11.1]
    VRAM:     8012 MB
Assets/Old.cs(12,34): warning CS0168: The variable 'e' is declared but never used
Assets/Old.cs(40,9): warning CS0168: The variable 'f' is declared but never used
Total: 3.1 ms (FindLiveObjects: 0.2 ms CreateObjectMapping: 0.1 ms MarkObjects: 2.7 ms)
"""
UNITY_TRACE = """
UnityEngine.StackTraceUtility:ExtractStackTrace ()
UnityEngine.Debug:Log (object)
Tracker:Update () (at Assets/Tracker.cs:12)

(Filename: Assets/Tracker.cs Line: 12)
"""
UNREAL_START = """Log file open, 01/01/24 12:00:00
LogInit: Display: Running engine for game: Walk
LogMemory: Physical Memory: 512.25 MB used,  9000.00 MB free, 16000.00 MB total
[2024.01.01-11.59.58:100][  0]LogLoad: Took 0.25 seconds to LoadMap(/Game/Start)
"""
GODOT_START = "Godot Engine v4.2.1.stable.official - https://godotengine.org\nVulkan API 1.3.242 - Forward+\n \n"


def log(line, start="", end=""):
    return start + "".join(line.format(t=t, x=x, y=y, z=z) + "\n" for t, x, y, z in WALK) + end


def saved(text):
    Path("game.log").write_text(text)
    return "game.log"


LOGS = {
    "unity": log("{t}.0 " + UNITY),
    "unity with a colon": log("{t}.25: " + UNITY),
    "unity in brackets": log("[{t}.50] Player position: " + UNITY),
    "unity's player log": log("t={t}.5 pos=" + UNITY + UNITY_TRACE, UNITY_START, "Memory Statistics:\n  Peak 10 20\n"),
    "unity with the time last": log("Position: " + UNITY + " at {t}.5s" + UNITY_TRACE, UNITY_START),
    "unity with a rotation": log("Time: {t}.5, Rotation: (0.0, 90.0, 0.0), Position: " + UNITY),
    "unity with a quaternion": log("{t}.5 " + UNITY + " (0.0, 0.0, 0.0, 1.0)"),
    "unity with a state": log("time={t}.5 state=Step{t} pos=" + UNITY),
    "unity with velocities between": log("{t}.5 Position " + UNITY + "\n{t}.5 Velocity (9.0, 9.0, 9.0)"),
    "unity's console": log("[12:00:0{t}] " + UNITY),
    "unity with -timestamps": log("2024-01-01T12:00:0{t}.125Z|0x1a2c|" + UNITY),
    "unity in logcat": log("03-01 10:00:0{t}.123  1234  1256 I Unity   : " + UNITY),
    "unity with a decimal comma in the time": log("{t},02 " + UNITY),
    "unity with decimal commas": log("{t},02 ({x},0, {y},0, {z},0)"),
    "unity's JSON": log('{t}.5 {{"x":{x}.0,"y":{y}.0,"z":{z}.0}}'),
    "unreal": log(STAMP + "LogTemp: " + UNREAL),
    "unreal's whole log": log(
        STAMP + "LogTemp: Warning: Player at " + UNREAL + "\n" + STAMP + "LogNet: Sent 12 of 40 packets", UNREAL_START
    ),
    "unreal with a rotator": log(STAMP + "LogTemp: Display: Location: " + UNREAL + " Rotation: P=0.0 Y=90.0 R=0.0"),
    "unreal's blueprints": log(STAMP + "LogBlueprintUserMessages: [BP_Player_C_0] " + UNREAL),
    "unreal with plain numbers": log(STAMP + "LogTemp: {x}.0, {y}.0, {z}.0", UNREAL_START),
    "a label before plain numbers": log("t={t}.5 Location: {x} {y} {z}"),
    "unreal's window": log("LogTemp: Warning: {t}.000000 " + UNREAL),
    "unreal in brackets": log(STAMP + "LogTemp: (X={x}.0,Y={y}.0,Z={z}.0)"),
    "unreal's compact form": log(STAMP + "LogTemp: V(X={x}.00, Y={y}.00, Z={z}.00)")
    .replace("X=0.00, ", "")
    .replace(", Z=0.00", ""),
    "godot": log("{t}.016 ({x}, {y}, {z})", GODOT_START),
    "godot without a space": log("{t}.016({x}, {y}, {z})", GODOT_START),
    "godot with tabs": log("{t}.016\t({x}, {y}, {z})", GODOT_START),
    "godot's var_to_str": log("{t}.5 Vector3({x}, {y}, {z})", GODOT_START),
    "godot's ticks": log("{t}000 ms ({x}, {y}, {z})", GODOT_START),
    "godot's dictionary": log('{{ "time": {t}.5, "position": ({x}, {y}, {z}) }}', GODOT_START),
    "godot's dictionary alone": log('{{ "time": {t}.5, "position": ({x}, {y}, {z}) }}'),
    "labels in small letters": log("t={t}.5 x={x} y={y} z={z}"),
    "a table with quotes": log('{t},"' + UNITY + '"', "Time,Position\n"),
    "a table without quotes": log("{t}," + UNITY + ",(0, 90, 0),", "Time,Position,Rotation,Event\n"),
    "a table with a name for each part": log("{t}," + UNITY + ",7", "Time,X,Y,Z,Health\n"),
    "a table with a title": log("{t};" + UNITY, "Walk 4\n\nTime;PlayerPos\n"),
    "a table with two decimal marks": log("{t},5;" + UNITY, "Time;Position\n"),
    "a table between spaces": log("{t} " + UNITY, "time position\n"),
    "a table of unreal's": log("{t}," + UNREAL, "Time,Location\n"),
    "a table without a header": log('{t}.5,"' + UNITY + '"'),
    "json": json.dumps([{"time": t, "position": f"({x}, {y}, {z})"} for t, x, y, z in WALK]),
    "json lines": log('{{"time": {t}, "position": "Vector3({x}, {y}, {z})"}}'),
}


@pytest.mark.parametrize("form", LOGS)
def test_what_an_engine_prints_is_read(form):
    process = owstream("path", saved(LOGS[form]), "--json")
    path = json.loads(process.stdout)
    assert (path["samples"], path["duration_s"], path["length"]) == pytest.approx((3, 2, 10))
    assert path["bounds"] == {"min": [0, 1, 0], "max": [6, 1, 8]}
    assert process.stderr == ""


@pytest.mark.parametrize("form", ["unity's player log", "unreal's whole log", "godot"])
def test_a_log_replays_as_its_table_does(world, form):
    Path("walk.csv").write_text(log("{t},{x},{y},{z}", "t,x,y,z\n"))
    of_log, of_table = (as_json("replay", world, file) for file in (saved(LOGS[form]), "walk.csv"))
    assert of_log["loads"] > 0
    assert {**of_log, "update_us": None} == {**of_table, "update_us": None}


def test_rows_of_numbers_between_stack_traces_are_read():
    process = owstream("path", saved(log("{t}.5,{x},{y},{z}" + UNITY_TRACE, UNITY_START)), "--json")
    path = json.loads(process.stdout)
    assert (path["samples"], path["duration_s"], path["length"]) == (3, 2, 10)
    assert "left out" not in process.stderr


def test_chosen_lines_may_differ_in_their_words():
    assert as_json("path", saved(log("{t}.5 Step{t} " + UNITY)), "--lines", "Step")["length"] == 10


def test_the_origin_of_a_transform_can_be_chosen():
    file = saved(log("{t}.5 [X: (1, 0, 0), Y: (0, 1, 0), Z: (0, 0, 1), O: ({x}, {y}, {z})]"))
    assert '"O.x"' in refusal("path", file)
    assert as_json("path", file, "--columns", "when,O")["length"] == 10


def test_two_coordinates_are_read():
    assert as_json("path", saved(log("{t}.5 ({x}, {z})")))["bounds"] == {"min": [0, 0], "max": [6, 8]}


def test_other_lines_with_a_vector_are_named():
    process = owstream("path", saved(log("{t}.5 " + UNITY, "Spawn position: (500, 0, 500)\n")), "--json")
    assert json.loads(process.stdout)["length"] == 10
    assert "1 line like line 1" in process.stderr


def test_two_kinds_of_line_need_a_choice():
    file = saved(log("{t}.5 Ann " + UNITY + "\n{t}.5 Bob ({t}, 0, 0)"))
    assert "--lines" in refusal("path", file)
    assert [as_json("path", file, "--lines", name)["length"] for name in ("Ann", "Bob")] == [10, 2]
    assert 'no line with both "Eve"' in refusal("path", file, "--lines", "Eve")


def test_a_labelled_player_is_an_observer():
    path = as_json("path", saved(log("t={t}.5 player=Ann pos=" + UNITY + "\nt={t}.5 player=Bob pos=({t}, 0, 0)")))
    assert (path["observers"], path["length"]) == (2, 12)


@pytest.mark.parametrize("start", ["", "t,camera,car\n"])
@pytest.mark.parametrize(("columns", "length"), [("t,camera", 10), ("1,3", 2), ("t,camera.x,camera.y", 6)])
def test_two_vectors_need_a_choice(start, columns, length):
    line = "{t}.5," + UNITY + ",({t}, 0, 0)" if start else "t={t}.5 camera=" + UNITY + " car=({t}, 0, 0)"
    assert "--columns" in refusal("path", saved(log(line, start)))
    assert as_json("path", "game.log", "--columns", columns)["length"] == length


def test_whole_numbers_need_not_be_seconds():
    assert "--time-unit" in owstream("path", saved(log("1{t}00 " + UNITY))).stderr
    process = owstream("path", "game.log", "--time-unit", "ms", "--json")
    assert (json.loads(process.stdout)["duration_s"], process.stderr) == (pytest.approx(0.2), "")


def test_a_log_without_times_asks_for_a_pace():
    assert "--pace" in owstream("path", saved(log(UNITY + UNITY_TRACE, UNITY_START))).stderr
    assert as_json("path", "game.log", "--pace", 5)["duration_s"] == 2


def test_a_vector_in_a_title_does_not_make_a_log():
    path = as_json("path", saved(log("{t} {x} {y} {z}", "Origin: (10, 20, 30)\n")))
    assert (path["format"], path["length"]) == ("space-separated text", 10)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (log("{t}.5 " + UNITY, end="3.5 (NaN, 1.00, 2.00)\n"), 'line 4: "NaN" is not a number'),
        (log("{t},(1, 2, 3)", "t,pos\n", "3,(1, 2)\n4,(1, 2, 3)\n"), 'line 5: "(1, 2)" is not a number'),
        (log("{t}.5 Velocity " + UNITY), "no columns are named like coordinates"),
        (log("{t} {t}.5 " + UNITY), "could be the time"),
    ],
)
def test_a_bad_log_is_refused(text, message):
    assert message in refusal("path", saved(text))
