import os

import pytest

# Under AddressSanitizer, leaks are ignored in this process alone, and still found in the command.
os.environ.pop("LSAN_OPTIONS", None)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
