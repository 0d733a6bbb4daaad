import itertools

import pytest
from postgres import Postgres, in_schema

SCHEMAS = (f"s{number}" for number in itertools.count())


@pytest.fixture(scope="session")
def database():
    with Postgres() as running:
        yield running


@pytest.fixture
def new_url(database):
    return lambda: in_schema(database.url, next(SCHEMAS))


@pytest.fixture
def url(new_url):
    return new_url()
