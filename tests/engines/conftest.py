import os
import shutil

import pytest
from c_api import INCLUDE_DIR, read_api
from servers import Mock
from worlds import CELL, content, square

from owstream import Entity, PackWriter, World

# What headers to come may hold, and today's may not.
NEW_HEADER = """#include <owstream/pack.h>
enum { OWS_NEW_COUNT = 3, OWS_NEW_MASK = (1 << 4) | OWS_NEW_COUNT };
typedef struct ows_new ows_new;
typedef ows_status (*ows_new_fn)(void *user, ows_new *lock, const ows_key *out);
typedef struct ows_new_desc {
    uint32_t struct_size;
    int16_t string[2];
    ows_new_fn checked;
    void (*done)(ows_new *const *params, double);
    double grid[OWS_NEW_COUNT][2];
    ows_key base;
} ows_new_desc;
OWS_API ows_new *ows_new_make(const ows_new_desc *in, const float matrix[16], void (*done)(void));
"""


@pytest.fixture(scope="session")
def future_api(tmp_path_factory):
    folder = shutil.copytree(INCLUDE_DIR, tmp_path_factory.mktemp("include") / "owstream")
    (folder / "new.h").write_text(NEW_HEADER)
    return read_api(folder)


def write_island(path, more_ground=()):
    with PackWriter(path, metadata=b"an island") as pack:
        pack.add_layer("ground", (CELL, CELL), format="noise", metadata=b"\0\1")
        for key in square(20):
            pack.add_chunk(key, content(key))
        for key in more_ground:
            pack.add_chunk(key, b"sand" * 25000)
        things = pack.add_entity_layer("things", (CELL, CELL))
        pack.add_asset("écorce", b"pixels")
        pack.add_asset("oak", b"triangles", assets=["écorce"])
        pack.add_asset("music", b"notes")
        pack.add_entities((0, 0, 0, things), [Entity((5, 6), "chêne", assets=["oak"], data=b"tall", id=2**62 - 1)])
        pack.add_portal((1, 2), (3, 4), to_space=pack.add_space("cellar"))
    return path


@pytest.fixture(scope="session")
def island(tmp_path_factory):
    """The generated world that the cases in Lua and C# play on. Its next version and their update lie beside it."""
    folder = tmp_path_factory.mktemp("worlds")
    path, grown = write_island(folder / "île.ows"), write_island(folder / "next.ows", [(99, 0)])
    with World(path) as old, World(grown) as new:
        old.diff(new, folder / "next-update.ows")
    return path


@pytest.fixture
def server(island, tmp_path, monkeypatch):
    """Serves the island on 127.0.0.1, and gives the walks a cache."""
    if "OWSTREAM_WITHOUT_HTTP" in os.environ:
        pytest.skip("the library was built without libcurl")
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("WALK_CACHE", str(tmp_path / "cache"))
    mock = Mock(island.read_bytes())
    yield mock
    mock.stop()
