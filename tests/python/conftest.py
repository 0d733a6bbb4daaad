import pytest
from saved import write_village
from worlds import square, write_world

from owstream import SimulatedClock


@pytest.fixture(scope="session")
def pack(tmp_path_factory):
    """A generated world of 40 by 40 cells round the origin."""
    return write_world(tmp_path_factory.mktemp("worlds") / "square.ows", square(20))


@pytest.fixture(scope="session")
def village(tmp_path_factory):
    return write_village(tmp_path_factory.mktemp("worlds") / "village.ows")


@pytest.fixture(params=["threads", "simulated"])
def clock(request):
    return SimulatedClock() if request.param == "simulated" else None


@pytest.fixture
def save(tmp_path):
    return tmp_path / "game.save"
