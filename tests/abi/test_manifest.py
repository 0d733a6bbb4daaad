"""The binary interface against its committed manifest, and the library's exports against the headers."""

import shutil
import struct
import sys
from pathlib import Path

import pytest
from abi_manifest import broken_promises, measure
from c_api import INCLUDE_DIR, read_api
from project import built, run

COMMITTED = Path(__file__).with_name("manifest.txt").read_text().splitlines()
on_64_bits = pytest.mark.skipif(struct.calcsize("P") != 8, reason="the manifest is for 64-bit pointers")


@pytest.fixture(scope="module")
def current():
    return measure(read_api())


@on_64_bits
def test_every_line_of_the_manifest_still_holds(current):
    assert broken_promises(COMMITTED, current) == [], (
        "Lines may only be added to tests/abi/manifest.txt: programs built on the old ones would break."
    )


@on_64_bits
def test_the_manifest_has_all_of_the_interface(current):
    assert sorted(set(current) - set(COMMITTED)) == [], "Record the additions with `tools/dev abi`."


@on_64_bits
@pytest.mark.parametrize(
    ("old", "new", "broken"),
    [
        ("OWS_EVENT_LOAD = 1", "OWS_EVENT_LOAD = 99", "constant OWS_EVENT_LOAD"),
        ("int32_t x, y, z;", "int32_t y, x, z;", "field ows_key.x"),
        ("double time_s,", "float time_s,", "function ows_world_update"),
        ("} ows_key;", "uint32_t more; } ows_key;", "struct ows_key"),
        ("uint64_t reserved[2];\n} ows_event;", "double more; uint64_t reserved[1]; } ows_event;", None),
        ("uint64_t reserved[2];\n} ows_event;", "uint64_t reserved[1]; } ows_event;", "struct ows_event"),
        ("} ows_stats;", "uint64_t more; } ows_stats;", None),
    ],
)
def test_a_changed_header_is_noticed_and_growth_is_allowed(tmp_path, current, old, new, broken):
    header = shutil.copytree(INCLUDE_DIR, tmp_path / "owstream") / "owstream.h"
    assert old in header.read_text()
    header.write_text(header.read_text().replace(old, new))
    lines = broken_promises(current, measure(read_api(header.parent)))
    assert any(line.startswith(broken) for line in lines) if broken else lines == []


def test_a_new_header_is_read_with_no_list_to_edit(tmp_path):
    folder = shutil.copytree(INCLUDE_DIR, tmp_path / "owstream")
    (folder / "aaa.h").write_text("#include <owstream/pack.h>\nOWS_API int32_t ows_pack_weigh(const ows_pack *pack);\n")
    assert "function ows_pack_weigh: int32_t (const ows_pack *)" in measure(read_api(folder))


@pytest.mark.skipif(sys.platform != "linux", reason="reads an ELF symbol table")
def test_the_library_exports_the_declared_functions_and_nothing_else():
    symbols = run("nm", "--dynamic", "--defined-only", built("OWSTREAM_LIBRARY")).stdout
    assert {line.split()[-1] for line in symbols.splitlines()} == {function.name for function in read_api().functions}
