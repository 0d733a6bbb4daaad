import pytest
from worlds import square, write_world


@pytest.fixture(scope="session")
def pack(tmp_path_factory):
    """A generated world of 40 by 40 cells round the origin."""
    return write_world(tmp_path_factory.mktemp("worlds") / "square.ows", square(20))
