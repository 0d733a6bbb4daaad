"""Gives each test the builds that `tools/dev cross` names, and a folder whose name fits no Windows code page."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

RUNNERS = {"native": [], "windows": ["wine"], "aarch64": ["qemu-aarch64"]}


@dataclass(frozen=True)
class Build:
    name: str
    folder: Path

    def command(self, program, *arguments):
        suffix = ".exe" if self.name == "windows" else ""
        return [*RUNNERS[self.name], f"{self.folder / program}{suffix}", *map(str, arguments)]

    def run(self, program, *arguments, status=0, **options):
        command = self.command(program, *arguments)
        process = subprocess.run(command, capture_output=True, check=False, timeout=600, **options)
        assert process.returncode == status, f"{command} gave {process.returncode}: {process.stderr}"
        return process

    def owstream(self, *arguments, **options):
        return self.run("tools/cli/owstream", *arguments, **options)


def pytest_addoption(parser):
    parser.addoption("--build", action="append", default=[], metavar="PLATFORM=FOLDER")


def builds(config):
    pairs = (text.split("=", 1) for text in config.getoption("build"))
    return {name: Build(name, config.invocation_params.dir / folder) for name, folder in pairs}


def pytest_generate_tests(metafunc):
    if "foreign" in metafunc.fixturenames:
        others = [build for build in builds(metafunc.config).values() if build.name != "native"]
        metafunc.parametrize("foreign", others, ids=lambda build: build.name)


@pytest.fixture
def native(pytestconfig):
    return builds(pytestconfig)["native"]


@pytest.fixture
def windows(pytestconfig):
    return builds(pytestconfig).get("windows") or pytest.skip("Windows was not asked for.")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch, pytestconfig):
    folder = tmp_path / "größe мир 世界 🌍"
    folder.mkdir()
    monkeypatch.chdir(folder)
    # Wine finds the DLL as Windows does, on the PATH.
    if build := builds(pytestconfig).get("windows"):
        monkeypatch.setenv("WINEPATH", str(build.folder / "src"))
