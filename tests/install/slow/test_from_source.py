"""Each way of installing, from a source archive and from a git URL. `tools/dev install` runs these.

Every build is whole and starts from nothing. ccache, if it is there, saves compiling the same text twice.
"""

import hashlib
import os
import re
import shutil
import socket
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest
import users
from project import ROOT, run

# What pip's build has too, so that the two share their objects.
QUICK = ["-Doptimization=0", "-Ddebug=false", "-Dunity=on", "-Dunity_size=16", "--wrap-mode=nodownload"]
PIP = ["--no-build-isolation", "--no-index", "--no-deps", "--no-cache-dir", "--disable-pip-version-check"]
PIP_BUILD = [*PIP, "--config-settings=setup-args=-Doptimization=0"]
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
pathlib.Path("walk.csv").write_text("t,x,y\\n0,5,5\\n10,95,5\\n")
print(owstream.replay("world.ows", "walk.csv", radius=6).loads)
"""


@dataclass
class Source:
    for_pip: str
    wrap: str
    fetch: list  # The command that makes the folder `owstream`.


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """One commit of the checkout as it is now, without what git ignores."""
    folder = tmp_path_factory.mktemp("origin") / "owstream.git"
    run("git", "init", "--bare", "--initial-branch=main", folder)
    git = ["git", "--git-dir", folder, "--work-tree", ROOT, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "--message", "The sources", cwd=ROOT)
    return folder


@pytest.fixture(scope="module", params=["archive", "git"])
def source(request, repository):
    if request.param == "git":
        url = repository.as_uri()
        return Source(f"git+{url}", users.WRAP.replace("URL", url), ["git", "clone", url])
    archive = repository.with_name("owstream.tar.gz")
    run("git", "--git-dir", repository, "archive", "--prefix=owstream/", "--output", archive, "main")
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    wrap = f"[wrap-file]\nsource_url = {archive.as_uri()}\nsource_filename = {archive.name}\nsource_hash = {digest}\n"
    return Source(str(archive), wrap + users.WRAP[users.WRAP.index("[provide]") :], ["tar", "xf", archive])


@pytest.fixture(autouse=True)
def away_from_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("PYTHONPATH", "OWSTREAM_CLI", "OWSTREAM_LIBRARY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("CCACHE_BASEDIR", str(tmp_path))
    monkeypatch.setenv("CCACHE_NOHASHDIR", "1")


def new_python(name):
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", name)
    return Path(name, "bin", "python").absolute()


def check_package(python):
    assert run(python, "-c", MAIN_JOB, env={"PATH": ""}).stdout == "['chunk 3', 'chunk 4', 'chunk 5']\n10\n"


def compile_in(build):
    run("ninja", "-C", build, "-j", os.cpu_count())


def test_an_installed_library_serves_pkg_config_and_cmake(source, tmp_path):
    run(*source.fetch)
    build = tmp_path / "owstream" / "build" / "release"  # As deep as pip's.
    options = ["-Dtools=enabled", "-Dsaves=enabled", "-Dpython=disabled", "-Dtests=disabled"]
    run("meson", "setup", build, "owstream", *QUICK, *options)
    compile_in(build)
    installed = users.install(build, tmp_path / "destination")
    shutil.rmtree("owstream")
    users.check_pkg_config(installed, tmp_path / "with-pkg-config")
    users.check_cmake(installed, tmp_path / "with-cmake")
    users.check_command(installed, tmp_path)


def test_pip_installs_a_package_that_streams(source):
    python = new_python("venv")
    run(python, "-m", "pip", "install", *PIP_BUILD, source.for_pip)
    check_package(python)


def test_a_wheel_holds_the_library_and_installs_without_a_compiler(source):
    run(sys.executable, "-m", "pip", "wheel", *PIP_BUILD, "--wheel-dir", "dist", source.for_pip)
    (wheel,) = Path("dist").glob("owstream-*.whl")
    with zipfile.ZipFile(wheel) as contents:
        assert "owstream/libowstream.so" in contents.namelist()
    assert not wheel.name.endswith("-any.whl")
    python = new_python("venv")
    run(python, "-m", "pip", "install", *PIP, wheel, env={"PATH": ""})
    check_package(python)


def without_optional_packages(folder):
    """An environment in which Meson finds no package but those that the library must have."""
    folder.mkdir()
    for name in ("libzstd", "libxxhash"):
        shutil.copy(Path(run("pkg-config", "--variable=pcfiledir", name).stdout.strip(), f"{name}.pc"), folder)
    return {**os.environ, "PKG_CONFIG_LIBDIR": str(folder), "PKG_CONFIG_PATH": "", "CMAKE": "false"}


def test_a_subproject_builds_with_the_library_s_own_dependencies_alone(source, tmp_path):
    files = {"meson.build": users.MESON_BUILD}
    files["subprojects/owstream.wrap"] = source.wrap
    users.project(tmp_path, files)
    build = tmp_path / "build"
    run("meson", "subprojects", "download", "owstream")
    run("meson", "setup", build, *QUICK, "-Dowstream:werror=true", env=without_optional_packages(tmp_path / "packages"))
    compile_in(build)
    users.check_programs(build)

    headers = run("ninja", "-C", build, "-t", "deps").stdout
    assert "/zstd.h" in headers
    assert not re.findall(
        r"include/(?:\S*/)?(?:sqlite3|curl|CLI|fmt|nlohmann|pugi|png|zlib|doctest|rapidcheck)\S*", headers
    )
    installed = users.install(build, tmp_path / "destination")
    assert not re.findall("sqlite|curl", users.needed_libraries(installed["libdir"] / "libowstream.so"))
    users.check_pkg_config(installed, tmp_path / "with-pkg-config")
    users.check_cmake(installed, tmp_path / "with-cmake")
    check_refusals(installed, tmp_path)


def check_refusals(installed, folder):
    """A part that was left out says which option builds it."""
    text = users.MINIMAL.read_text().replace(".path = argv[1],", '.path = argv[1], .save = "game.save",')
    (folder / "saving.c").write_text(text)
    run("cc", "saving.c", "-o", "saving", "-I", installed["includedir"], "-L", installed["libdir"], "-lowstream")
    env = {"LD_LIBRARY_PATH": str(installed["libdir"])}
    assert "-Dsaves=enabled" in run("./saving", "build/minimal.ows", env=env, status=1).stderr
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/world.ows"
        assert "-Dhttp=enabled" in run("build/static", url, status=1).stderr
