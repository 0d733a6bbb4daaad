import shutil

import pytest
from godot_project import Project


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    made = Project(tmp_path_factory.mktemp("imported")).create()
    made.add_test_scripts()
    made.godot("--import")
    return made


@pytest.fixture
def project(imported, tmp_path):
    """A new project with the add-on, and with the scripts of this folder under res://tests."""
    made = Project(tmp_path)
    shutil.copytree(imported.path, made.path)
    return made
