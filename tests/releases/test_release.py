"""What was written against a release, or by it, works with the current library."""

import json
import os
import re
import shutil
import struct
import sys
from pathlib import Path

import pytest
from abi_manifest import broken_promises, measure
from c_api import read_api
from project import built, run
from surface import cli, surface

import owstream

RELEASE = Path(__file__).parent / os.environ["OWSTREAM_RELEASE"]
CLIENT = built("OWSTREAM_CLIENT")


@pytest.fixture
def files(tmp_path):
    return shutil.copytree(RELEASE / "files", tmp_path / "files")


def test_its_client_reads_all_of_its_files_and_plays_on(files):
    run(CLIENT, "read", cwd=files)
    run(CLIENT, "tour", cwd=files)


def test_its_client_writes_them_anew_and_reads_those(tmp_path):
    run(CLIENT, "write", cwd=tmp_path)
    run(CLIENT, "read", cwd=tmp_path)


def test_its_client_notices_a_lost_save(files):
    (files / "game.save").unlink()
    run(CLIENT, "read", cwd=files, status=1)


def test_its_client_calls_every_function_of_its_headers():
    source = "".join(path.read_text() for path in RELEASE.glob("*.c"))
    functions = {function.name for function in read_api(RELEASE / "include" / "owstream").functions}
    assert functions - set(re.findall(r"(ows_\w+)\(", source)) == set()


@pytest.mark.skipif(struct.calcsize("P") != 8, reason="sizes are compared with 64-bit pointers")
def test_all_that_its_headers_declare_still_holds():
    assert broken_promises(measure(read_api(RELEASE / "include" / "owstream")), measure(read_api())) == []


@pytest.mark.skipif(sys.platform != "linux", reason="reads an ELF header")
def test_the_soname_is_the_same():
    assert "[libowstream.so.1]" in run("readelf", "--dynamic", built("OWSTREAM_LIBRARY")).stdout


def test_its_recording_replays_on_its_pack(files):
    path = json.loads(cli("path", "walk.csv", "--json", folder=files))
    assert (path["samples"], path["duration_s"], path["length"], path["teleports"]) == (12, 1.5, 30, 1)
    cli("replay", "world.ows", "walk.csv", "--radius", "1", "--events", "events.jsonl", folder=files)
    events = map(json.loads, (files / "events.jsonl").read_text().splitlines())
    notes = [(e["space"], e["cell"][0]) for e in events if e["event"] == "load" and e["layer"] == "notes"]
    assert notes[:3] == [("main", 0), ("main", 1), ("main", 2)]


def test_python_opens_its_files(files):
    with owstream.World(files / "world.ows", patches=[files / "patch.ows"], save=files / "game.save") as world:
        assert world.read_record("player") == b"seasoned"


def test_its_flags_json_keys_and_bindings_are_all_still_there(files):
    promised = (RELEASE / "surface.txt").read_text().splitlines()
    assert {line.split()[0] for line in promised} == {"flag", "json", "python", "csharp", "lua"}
    assert sorted(set(promised) - set(surface(files))) == []
