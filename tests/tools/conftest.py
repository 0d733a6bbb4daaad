import os

import pytest
from cli import owstream
from replays import CELL, CELLS, pack_cells
from reports import pack_layered

# Under AddressSanitizer, leaks are ignored in this process alone, and still found in the command.
os.environ.pop("LSAN_OPTIONS", None)


def pytest_configure(config):
    config.addinivalue_line("markers", "real: reads real files, and takes too long under the sanitizers")


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    return pack_cells(tmp_path_factory.mktemp("flat"), sorted(CELLS), CELL)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def layered(tmp_path_factory):
    return pack_layered(tmp_path_factory.mktemp("layered"))


@pytest.fixture(scope="session")
def large(tmp_path_factory):
    """90,000 cells of one unit, which is more than a report lists whole."""
    folder = tmp_path_factory.mktemp("large")
    (folder / "flat.r16").write_bytes(bytes(2 * 301 * 301))
    options = ["--raw-size", "301x301", "--cell-size", 1, "--lods", 1, "--compression", 0]
    owstream("pack", folder / "flat.r16", "-o", folder / "large.ows", *options)
    return folder / "large.ows"


@pytest.fixture(scope="session")
def town(tmp_path_factory):
    return pytest.importorskip("recorded_games").write_town(tmp_path_factory.mktemp("town") / "town.ows")
