"""The report's data against the replay's own events, and the page in a real browser."""

import html
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from cli import as_json, owstream, write_files
from project import run
from replays import CELLS, SLOW, WALK, delivered_by_frame, position_at, replay, window, write_path

BROWSER = shutil.which("chromium")
needs_browser = pytest.mark.skipif(BROWSER is None, reason="chromium is not on the PATH")
LATE = ["--radius", 25, "--no-prefetch", "--device", SLOW, "--report", "report.html"]


def page_data():
    page = Path("report.html").read_text(encoding="utf-8")
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', page)[1])


def cells_of(runs):
    return {(first + i, row) for _, _, _, row, first, count in runs for i in range(count)}


def shown(script=""):
    """The page's markup once it has run, and then `script` has."""
    page = Path("shown.html").resolve()
    page.write_bytes(Path("report.html").read_bytes() + f"<script>{script}</script>".encode())
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={page.parent / 'profile'}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    # A sanitizer's library is preloaded for the Python package, and would break the browser.
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    return run(
        BROWSER,
        *flags,
        "--window-size=1200,800",
        "--dump-dom",
        page.as_uri(),
        env=environment,
        encoding="utf-8",
        timeout=180,
    ).stdout


def text_of(markup, identifier):
    return html.unescape(re.search(rf'id="{identifier}"[^>]*>([^<]*)', markup)[1])


def test_each_step_shows_what_the_events_say(world):
    result, events = replay(world, write_path(WALK), *LATE)
    data = page_data()
    for step, delivered in zip(data["steps"], delivered_by_frame(events, result["frames"]), strict=True):
        assert cells_of(step["resident"]) == delivered
        assert cells_of(step["missing"]) == window(position_at(WALK, step["frame"] / 60), 25) - delivered
        assert cells_of(step["loading"]) <= CELLS - delivered
    assert any(step["loading"] for step in data["steps"])
    assert sum(step["late"] for step in data["steps"]) == result["late_frames"] > 0
    (heat,) = data["maps"]
    assert {(i % 20 - 10, i // 20 - 10) for i, shade in enumerate(heat["heat"]) if shade != " "} == CELLS
    assert not re.search(r"https?:|src=|href=|url\(", Path("report.html").read_text(encoding="utf-8"))


def test_a_long_path_over_a_wide_world_makes_a_small_page():
    write_files(Path("in"), {"0_0": b"small", "100000_100000": os.urandom(900)})
    owstream("pack", "in", "-o", "wide.ows", "--cell-size", 1)
    path = write_path(
        [(0, 0, 0), (1800, 1, 1, 0), (1800, 100000, 100000, 1), (3600, 100001, 100001, 0)], "t,x,y,teleport"
    )
    result = as_json("replay", "wide.ows", path, "--fps", 10, "--report", "report.html")
    assert Path("report.html").stat().st_size < 1_000_000
    data = page_data()
    assert data["maps"][0]["heat"].replace(" ", "") == "Az"
    assert [step["frame"] for step in data["steps"] if step["missing"]] == [result["worst_places"][0]["frame"]]


@needs_browser
def test_the_slider_and_the_worst_places_drive_the_page(world):
    result, events = replay(world, write_path(WALK), *LATE)
    script = """
        const reds = () => {
          const pixels = byId("map").getContext("2d").getImageData(0, 0, byId("map").width, byId("map").height).data;
          return new Uint32Array(pixels.buffer).filter((pixel) => pixel === 0xff614dff).length;
        };
        const seen = () => [byId("now").textContent, byId("resident").textContent, byId("missing").textContent, reds()];
        const slide = (to) => { slider.value = to; slider.dispatchEvent(new Event("input")); return seen(); };
        const states = [slide(0), slide(100)];
        byId("worst").rows[0].click();
        append(document.body, "p", JSON.stringify([...states, seen()])).id = "states";
    """
    markup = shown(script)
    assert text_of(markup, "verdict") == f"Late in {result['late_frames']} of 301 frames"
    start, later, worst = json.loads(text_of(markup, "states"))
    delivered = [set(cells) for cells in delivered_by_frame(events, 301)]
    missing = window(position_at(WALK, 100 / 60), 25) - delivered[100]
    assert start[:3] == ["0:00.0, frame 0\non time", str(len(delivered[0])), "0"]
    assert later[1:3] == [str(len(delivered[100])), str(len(missing))]
    assert later[3] > start[3] > 0
    assert f"frame {result['worst_places'][0]['frame']}\nlate" in worst[0]
    assert markup.count("<td><button>") == len(result["worst_places"])


@needs_browser
def test_names_stay_text():
    name = '</script><!--<img id=hit> "ü" &amp;'
    owstream("generate", "terrain", "-o", "a.ows", "--cells", "4x4", "--name", name)
    owstream("replay", "a.ows", write_path([(0, 50, 50)]), "--report", "report.html")
    markup = shown()
    assert text_of(markup, "world") == name
    assert text_of(markup, "verdict").startswith("On time")
    assert "<img" not in markup
