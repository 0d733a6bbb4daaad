"""The minimal example runs, and is the one in the README."""

from pages import samples
from project import ROOT, built, run
from worlds import check_minimal_example

MINIMAL = (ROOT / "examples" / "minimal" / "minimal.c").read_text()


def test_the_minimal_example_streams_a_world(tmp_path):
    check_minimal_example(built("OWSTREAM_MINIMAL"), tmp_path)


def test_the_minimal_example_explains_a_missing_world(tmp_path):
    assert "nowhere.ows" in run(built("OWSTREAM_MINIMAL"), tmp_path / "nowhere.ows", status=1).stderr


def test_the_readme_shows_the_minimal_example_whole():
    assert MINIMAL in samples("README.md", "c")
    assert len(MINIMAL.splitlines()) < 40
