"""Each test starts in an empty folder, with the archives unpacked elsewhere."""

import itertools
import os
import shutil

import pytest
from machines import BareMachine
from shipped import CELL, HALF, LINUX, NATIVE, PLATFORMS, Archive, content, made

# Every server here is on 127.0.0.1, and no request may leave the machine through a proxy.
os.environ["no_proxy"] = "*"
for name in ("LD_LIBRARY_PATH", "SSL_CERT_FILE"):
    os.environ.pop(name, None)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def machine(tmp_path_factory):
    return BareMachine(tmp_path_factory.mktemp("machine"))


@pytest.fixture(scope="session")
def archives(tmp_path_factory, machine):
    assert PLATFORMS, "Run this suite with `tools/dev dist`."
    unpacked = {}
    for platform in PLATFORMS:
        folder = tmp_path_factory.mktemp(platform)
        shutil.unpack_archive(made(f"owstream-*-{platform}.*"), folder)
        (top,) = folder.iterdir()
        unpacked[platform] = Archive(platform, top, machine)
    return unpacked


@pytest.fixture(params=PLATFORMS or [None])
def archive(request, archives):
    return archives[request.param]


@pytest.fixture(params=LINUX)
def linux(request, archives):
    return archives[request.param]


@pytest.fixture
def native(archives):
    return archives.get(NATIVE) or pytest.skip(f"{NATIVE} was not asked for.")


@pytest.fixture(scope="session")
def world(tmp_path_factory, archives):
    folder, packer = tmp_path_factory.mktemp("world"), archives[PLATFORMS[0]]
    (folder / "ground").mkdir()
    for x, y in itertools.product(range(-HALF, HALF), repeat=2):
        (folder / "ground" / f"{x}_{y}.bin").write_bytes(content(x, y))
    packer.run(packer.command, "pack", "ground", "--cell-size", CELL, "-o", "world.ows", cwd=folder)
    return folder / "world.ows"
