import os

import pytest
from replays import CELL, CELLS, pack_cells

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
def town(tmp_path_factory):
    return pytest.importorskip("recorded_games").write_town(tmp_path_factory.mktemp("town") / "town.ows")
