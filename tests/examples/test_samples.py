"""The examples and the samples in the docs run."""

import re
import sys

from project import ROOT, built, run
from worlds import check_minimal_example

MINIMAL = (ROOT / "examples" / "minimal" / "minimal.c").read_text()


def samples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def test_the_minimal_example_streams_a_world(tmp_path):
    check_minimal_example(built("OWSTREAM_MINIMAL"), tmp_path)


def test_the_minimal_example_explains_a_missing_world(tmp_path):
    assert "nowhere.ows" in run(built("OWSTREAM_MINIMAL"), tmp_path / "nowhere.ows", status=1).stderr


def test_the_readme_shows_the_minimal_example_whole():
    assert MINIMAL in samples("README.md", "c")
    assert len(MINIMAL.splitlines()) < 40


def test_the_python_samples_run_in_order(tmp_path):
    blocks = samples("docs/python.md", "python")
    assert blocks
    run_tests = "[test() for name, test in list(globals().items()) if name.startswith('test_')]"
    script = tmp_path / "samples.py"
    script.write_text("\n".join([*blocks, run_tests]))
    assert run(sys.executable, "-W", "error", script, cwd=tmp_path).stderr == ""
