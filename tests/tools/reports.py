"""Worlds for the report's suites, and the page as its reader sees it."""

import itertools
import json
import random
import re
from pathlib import Path

from cli import owstream, write_files
from replays import write_path

REPORT = ["--report", "report.html"]
ASSET_BYTES = {"bark": 3000, "oak": 5000, "statue": 60 * 1024}


def pack_layered(folder):
    """160 units square: terrain with two levels, and props with assets. Only the props in cell 6,2 need the statue."""
    generator = random.Random(2)
    files = {f"props/{x}_{y}": generator.randbytes(700) for x, y in itertools.product(range(8), repeat=2)}
    files |= {f"art/{name}": generator.randbytes(size) for name, size in ASSET_BYTES.items()}
    assets = {name: {"file": f"art/{name}", "needs": ["bark"] * (name == "oak")} for name in ASSET_BYTES}
    terrain = {"path": "land.r16", "layer": "terrain", "raw-size": [161, 161], "cell-size": 10, "lods": 2}
    inputs = [terrain, {"path": "props", "layer": "props", "cell-size": 20}]
    files["land.r16"] = generator.randbytes(2 * 161 * 161)
    files["props.manifest.json"] = json.dumps({"assets": assets, "chunks": {".": ["oak"], "6_2": ["statue"]}}).encode()
    files["project.json"] = json.dumps({"inputs": inputs}).encode()
    owstream("pack", write_files(folder, files) / "project.json", "-o", folder / "layered.ows")
    return folder / "layered.ows"


def two_walkers():
    """In the layered world, Ann walks to the statue while Bob stands still."""
    rows = [(0, "Ann", 25, 51), (4, "Ann", 131, 51), (6, "Ann", 131, 51), (0, "Bob", 33, 127), (6, "Bob", 33, 127)]
    return write_path(rows, "t,observer,x,y")


def damage(world, content):
    """Copies a pack, with one wrong bit in the chunk or asset that has this content, which does not compress."""
    pack = bytearray(Path(world).read_bytes())
    pack[pack.index(content[:64]) + 20] ^= 1
    Path("damaged.ows").write_bytes(pack)
    return "damaged.ows"


def held_at(events, frame):
    """By the events: the size of each chunk, under its layer, level and cell, and of each asset, under its name."""
    held = {}
    for event in itertools.takewhile(lambda event: event["frame"] <= frame, events):
        key = event.get("asset") or (event["layer"], event["lod"], *event["cell"])
        if event["event"].endswith("load"):
            held[key] = event["size"]
        elif event["event"].endswith("evict"):
            del held[key]
    return held


def page_data():
    page = Path("report.html").read_text(encoding="utf-8")
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', page)[1])


class Page:
    """report.html, open in a browser."""

    def __init__(self, browser, fragment="", **options):
        self.browser = browser
        self.value = browser.value
        browser.open("report.html", fragment, **options)

    def text(self, identifier):
        return self.value(f"byId('{identifier}').textContent")

    def count(self, identifier):
        return int(self.text(identifier).replace(",", ""))

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll('{selector}')].map((one) => one.textContent)")

    def rows(self, identifier):
        return self.value(f"[...byId('{identifier}').rows].map((row) => [...row.cells].map((one) => one.textContent))")

    def is_visible(self, identifier):
        return self.value(f"byId('{identifier}').checkVisibility()")

    def now(self):
        """The frame on show, and its cause if it is late."""
        frame, cause = re.fullmatch(r".*, frame ([\d,]+)\n(?:on time|late: (\w+))", self.text("now")).groups()
        return int(frame.replace(",", "")), cause

    def slide(self, step):
        self.value(f"byId('time').value = {step}; byId('time').dispatchEvent(new Event('input'))")

    def choose(self, menu, option):
        assert self.is_visible(menu)
        index = self.texts(f"#{menu} option").index(option)
        self.value(f"byId('{menu}').selectedIndex = {index}; byId('{menu}').dispatchEvent(new Event('change'))")

    def click(self, selector):
        self.value(f"document.querySelector('{selector}').click()")

    def on_screen(self, *point):
        """Where in the window the map has a point of the ground."""
        corner = self.value("(({x, y}) => [x, y])(byId('map').getBoundingClientRect())")
        return [a + b for a, b in zip(corner, self.value(f"camera.toPixels({list(point)})"), strict=True)]

    def point_at(self, *point):
        """The lines of each cell that the pointer finds at a point of the ground."""
        self.browser.mouse("mouseMoved", *self.on_screen(*point))
        items = self.value("[...document.querySelectorAll('#tip > div')].map((item) => item.innerText)")
        return [re.split(r"\n+", item) for item in items] if self.is_visible("tip") else []

    def colour_at(self, *point):
        """The name of the strongest part of the map's colour at a point of the ground, or "dark"."""
        pixel = f"byId('map').getContext('2d').getImageData(...camera.toPixels({list(point)}), 1, 1)"
        parts = self.value(f"[...{pixel}.data]")[:3]
        return ["red", "green", "blue"][parts.index(max(parts))] if max(parts) > 100 else "dark"
