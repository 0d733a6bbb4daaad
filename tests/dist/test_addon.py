"""The Godot add-on in each archive stands alone, and can be exported to every platform that was built."""

import re
from pathlib import Path

from gltf import Scene
from godot_project import Project

FEATURES = {"linux-x86_64": "linux.*x86_64", "linux-aarch64": "linux.*arm64", "windows-x86_64": "windows.*x86_64"}


def binary_for(platform, addon):
    """The file that Godot would load there."""
    (name,) = re.findall(rf'^{FEATURES[platform]} = "(.*)"', (addon / "owstream.gdextension").read_text(), re.MULTILINE)
    return addon / name


def test_its_binary_needs_the_system_alone_and_exports_one_function(archive):
    binary = binary_for(archive.platform, archive.addon)
    archive.check_stands_alone(binary)
    assert archive.exports(binary) == {"owstream_godot_init"}


def test_it_has_the_binaries_of_all_platforms_and_no_other_file_beside_them(archive, archives):
    wanted = {
        binary_for(platform, archive.addon): binary_for(platform, other.addon) for platform, other in archives.items()
    }
    assert set((archive.addon / "bin").iterdir()) == set(wanted)
    assert all(copy.read_bytes() == original.read_bytes() for copy, original in wanted.items())


def test_it_streams_and_saves_in_godot(native, tmp_path, monkeypatch):
    monkeypatch.setenv("OWSTREAM_GODOT_ADDON", str(native.addon))
    project = Project(tmp_path).create()
    project.add_test_scripts()
    project.write("tests/play.gd", Path(__file__).with_name("play.gd").read_text())
    scene = Scene()
    rock = scene.mesh("rock")
    for x in (-5, 5, 15, 50_000):
        scene.node(mesh=rock, name=f"rock at {x}", translation=[x, 0, 0])
    native.run(native.command, "pack", scene.write("scene.glb"), "-o", project.path / "world.ows")
    project.godot("--import")
    assert [project.run("play.gd") for _ in range(2)] == [{"entities": 3, "runs": 1}, {"entities": 3, "runs": 2}]
