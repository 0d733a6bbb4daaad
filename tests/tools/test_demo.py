"""The demo's generated inputs make a run that shows what the report can tell."""

import re
import sys

from cli import as_json, owstream
from project import ROOT, run
from reports import REPORT, page_data


def test_the_demo_has_layers_assets_and_observers_and_is_late_in_places():
    run(sys.executable, ROOT / "tools/scripts/demo_inputs.py", ".")
    owstream("pack", "project.json", "-o", "island.ows", "--strict")
    device = re.search(r"--device (\S+)", (ROOT / "tools/dev").read_text())[1]
    options = ["--observers", "observers.json", "--device", device, "--no-trials"]
    result = as_json("replay", "island.ows", "paths.csv", *options, *REPORT)
    assert 0 < result["late_frames"] < result["frames"] / 4
    data = page_data()
    assert [layer["name"] for layer in data["layers"]] == ["terrain", "buildings", "collision"]
    assert list(data["observers"].values()) == ["player", "convoy", "patrol"]
    assert "harbour/roofs.tex" in data["assets"].values()
