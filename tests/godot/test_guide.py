"""docs/godot.md: its steps in the editor from an empty project, the export of that game, and its samples."""

import json
import platform
import re
import shlex
import shutil

import pytest
from godot_project import HERE, SETTINGS, Project
from level import Level, ids_by_name
from pages import samples

PAGE = "docs/godot.md"
PLUGIN = '[plugin]\nname="steps"\ndescription=""\nauthor=""\nversion=""\nscript="guide_steps.gd"\n'
GAME = '[application]\nrun/main_scene="res://main.tscn"\n[autoload]\nReport="*res://guide_game.gd"\n'
PRESET = """[preset.0]
name="Linux"
platform="Linux"
runnable=true
export_filter="{mode}"
export_files=PackedStringArray({files})
include_filter=""
exclude_filter=""
[preset.0.options]
binary_format/architecture="{cpu}"
"""
# What the editor says when a script makes it quit, or saves a scene with no picture of it.
OF_THE_EDITOR = ['Parameter "t" is null', "leaked at exit", "were leaked", "still in use at exit"]


def result_of(output):
    return json.loads(re.search(r"^RESULT (.*)", output, re.MULTILINE)[1])


def seen_in(output):
    return [sorted(places) for places in result_of(output)]


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    made = Project(tmp_path_factory.mktemp("guide")).create()
    made.write("addons/steps/plugin.cfg", PLUGIN)
    shutil.copy(HERE / "guide_steps.gd", made.path / "addons" / "steps")
    made.write("project.godot", f'{SETTINGS}[editor_plugins]\nenabled=["res://addons/steps/plugin.cfg"]\n')
    made.warnings = result_of(made.godot("--editor", allow=OF_THE_EDITOR))
    shutil.rmtree(made.path / "addons" / "steps")
    shutil.copy(HERE / "guide_game.gd", made.path)
    made.write("project.godot", SETTINGS + GAME)
    return made


def test_the_steps_stream_a_baked_scene(game):
    assert seen_in(game.godot()) == [[0, 2], [1000]]


def test_the_warnings_lead_through_the_steps(game):
    no_observer = "Nothing streams until there is an OwsObserver. Add one under the camera."
    assert game.warnings == [["Set Pack, or set Source Scene and press Bake.", no_observer], [no_observer], []]


@pytest.mark.parametrize("mode", ["all_resources", "resources"])
def test_an_export_has_the_pack_with_no_filter(game, tmp_path, mode):
    chosen = ["main.tscn", "level.ows"]
    chosen += [
        path.relative_to(game.path)
        for path in (game.path / "addons").rglob("*")
        if path.suffix in (".gd", ".gdextension")
    ]
    files, cpu = ", ".join(f'"res://{name}"' for name in chosen), platform.machine().replace("aarch64", "arm64")
    game.write("export_presets.cfg", PRESET.format(mode=mode, files=files, cpu=cpu))
    game.godot("--export-pack", "Linux", tmp_path / "game.pck")
    shutil.copytree(game.path / "addons/owstream/bin", tmp_path / "addons/owstream/bin")
    assert seen_in(game.godot("--main-pack", "game.pck", cwd=tmp_path)) == [[0, 2], [1000]]


def test_the_command_lines_bake_a_project_that_was_never_opened(tmp_path):
    project = Project(tmp_path).create()
    shutil.rmtree(project.path / ".godot")
    level = Level()
    del level.scenes["chest"]
    level.add("Oak", "tree")
    level.write(project)
    for line in "".join(samples(PAGE, "sh")).splitlines():
        program, headless, *arguments = shlex.split(line)
        assert (program, headless) == ("godot", "--headless")
        project.godot(*arguments)
    assert list(ids_by_name(project)) == ["Oak"]


def test_the_samples_compile_with_every_method_checked(project):
    context = "extends Node\nvar world: OwsWorld\nvar observer: OwsObserver\nvar player: Node3D\nvar ray: RayCast3D\n"
    context += "var destination: Vector3\nvar gold: int\n"
    found = samples(PAGE, "gdscript")
    for number, sample in enumerate(found):
        statements = context + "func sample() -> void:\n" + re.sub(r"(?m)^(?=.)", "\t", sample)
        whole = (
            sample if sample.startswith("extends") else context + sample if sample.startswith("func") else statements
        )
        project.write(f"samples/sample{number}.gd", whole)
    rules = "gdscript/warnings/unsafe_method_access=2\n"
    rules += 'gdscript/warnings/directory_rules={"res://addons": 0, "res://tests": 0}'
    project.write("project.godot", f"{SETTINGS}[debug]\n{rules}\n")
    assert project.run("check_scripts.gd", folder="res://samples")["count"] == len(found) > 3
