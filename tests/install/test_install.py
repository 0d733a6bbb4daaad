"""What `meson install` and `pip install` leave behind is enough to do the main job, outside the checkout."""

import importlib.util
import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from project import CC, ROOT, built, run
from worlds import check_minimal_example

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="written for Linux's linker and folders")

MAIN_JOB = """
import importlib.metadata, pathlib, sys
import owstream

package = pathlib.Path(owstream.__file__).parent
assert package.is_relative_to(sys.prefix), package
assert (package / "py.typed").exists()
assert importlib.metadata.version("owstream") == owstream.__version__
with owstream.PackWriter("world.ows") as pack:
    pack.add_layer("ground", (10, 10))
    for x in range(10):
        pack.add_chunk((x, 0), b"chunk %d" % x)
with owstream.World("world.ows") as world:
    print(sorted(event.data.decode() for event in world.add_observer((45, 5), 6).wait()))
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The installed folders, by the names of Meson's options."""
    build, destination = built("OWSTREAM_BUILD"), tmp_path_factory.mktemp("destination")
    run("meson", "install", "-C", build, "--no-rebuild", "--destdir", destination)
    listed = json.loads((build / "meson-info" / "intro-buildoptions.json").read_text())
    options = {option["name"]: option["value"] for option in listed}
    return {
        name: destination / Path(options["prefix"], options[name]).relative_to("/")
        for name in ("prefix", "bindir", "libdir", "includedir")
    }


def test_every_header_is_installed(installed):
    assert set(os.listdir(installed["includedir"] / "owstream")) == set(os.listdir(ROOT / "include" / "owstream"))


@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_the_minimal_example_builds_through_pkg_config(installed, tmp_path, static):
    query = ["pkg-config", f"--define-variable=prefix={installed['prefix']}", "--cflags", "--libs", "owstream"]
    search = {**os.environ, "PKG_CONFIG_PATH": str(installed["libdir"] / "pkgconfig")}
    flags = shlex.split(run(*query, *(["--static"] if static else []), env=search).stdout)
    if static:
        flags[flags.index("-lowstream")] = "-l:libowstream.a"
    program = tmp_path / "minimal"
    run(*CC, "-std=c99", shutil.copy(ROOT / "examples" / "minimal" / "minimal.c", tmp_path), "-o", program, *flags)
    assert ("libowstream.so" in run("readelf", "--dynamic", program).stdout) != static
    check_minimal_example(program, tmp_path, env={} if static else {"LD_LIBRARY_PATH": str(installed["libdir"])})


@pytest.mark.skipif("OWSTREAM_CLI" not in os.environ, reason="the owstream command was not built")
def test_the_installed_command_runs(installed, tmp_path):
    command, world = installed["bindir"] / "owstream", tmp_path / "generated.ows"
    env = {"LD_LIBRARY_PATH": str(installed["libdir"])}
    run(command, "generate", "terrain", "-o", world, "--cells", "3x2", env=env)
    assert json.loads(run(command, "info", world, "--json", env=env).stdout)["chunks"] == 6


@pytest.mark.skipif(not importlib.util.find_spec("mesonpy"), reason="meson-python is not installed")
def test_pip_installs_a_package_that_streams(tmp_path):
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "build*"))
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    run(sys.executable, "-m", "venv", "--system-site-packages", tmp_path / "venv", env=env)
    python = tmp_path / "venv" / "bin" / "python"
    quick_build = "--config-settings=setup-args=-Doptimization=0"
    run(python, "-m", "pip", "install", "--no-build-isolation", "--no-index", quick_build, source, env=env)
    shutil.rmtree(source)
    assert run(python, "-c", MAIN_JOB, cwd=tmp_path, env=env).stdout == "['chunk 3', 'chunk 4', 'chunk 5']\n"
    if env.pop("OWSTREAM_CLI", None):  # The command's dependencies are here, so the package has brought its own.
        (tmp_path / "walk.csv").write_text("t,x,y\n0,5,5\n10,95,5\n")
        replay = "import owstream; print(owstream.replay('world.ows', 'walk.csv', radius=6).loads)"
        assert run(python, "-c", replay, cwd=tmp_path, env={**env, "PATH": ""}).stdout == "10\n"
