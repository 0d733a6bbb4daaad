import os

import pytest
from replays import CELL, CELLS, pack_cells
from servers import Mock, Nginx, age

# Every server here is on 127.0.0.1, and no request may leave the machine through a proxy.
for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[name]
os.environ["no_proxy"] = "*"
# Under AddressSanitizer, leaks are ignored in this process alone, and still found in the command.
os.environ.pop("LSAN_OPTIONS", None)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A folder with one generated world as flat/world.ows, and as the folder of slices sliced/world.ows."""
    folder = tmp_path_factory.mktemp("site")
    pack_cells(folder / "flat", sorted(CELLS), CELL)
    pack_cells(folder / "sliced", sorted(CELLS), CELL, "--slice", 4)
    return age(folder)


@pytest.fixture
def nginx(tmp_path):
    """Starts nginx on a folder."""
    servers = []

    def start(root, directives="", **options):
        servers.append(Nginx(tmp_path / f"nginx-{len(servers)}", root, directives, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def mock():
    """Starts a Mock of one file."""
    servers = []

    def start(content):
        servers.append(Mock(content))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture(scope="session")
def versions(tmp_path_factory):
    """The bytes of two packs that differ in every chunk, and in nothing that gives away which a chunk is from."""
    from games import write_version

    folder = tmp_path_factory.mktemp("versions")
    old, new = (write_version(folder / f"{number}.ows", number).read_bytes() for number in (0, 1))
    assert len(old) == len(new)
    return old, new


@pytest.fixture(scope="session")
def sliced(tmp_path_factory):
    """The same two versions as folders of slices."""
    from games import write_version

    folder = tmp_path_factory.mktemp("sliced")
    return [write_version(folder / str(number), number, slice_cells=4) for number in (0, 1)]


@pytest.fixture
def server(mock, versions):
    return mock(versions[0])
