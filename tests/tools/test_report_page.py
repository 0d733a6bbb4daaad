"""The report in a real browser, against what the terminal, --json and --events say of the same run."""

import itertools
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from browser import Browser
from cli import as_json, cat, owstream, write_files
from replays import CELL, SLOW, WALK, position_at, replay, window, write_path
from reports import ASSET_BYTES, REPORT, Page, damage, held_at, page_data, two_walkers

LINK = "latency=50ms,bandwidth=100KiB,depth=4"
LAYERED = ["--radius", 25, "--lods", 2, "--no-prefetch", "--device", LINK, *REPORT]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium")
    if program is None:
        pytest.skip("chromium is not on the PATH")
    browser = Browser(program, tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


def frame_before_the_statue(events):
    return next(event["frame"] for event in events if event.get("asset") == "statue") - 1


def test_a_layer_and_a_level_can_be_chosen(browser, layered):
    _, events = replay(layered, two_walkers(), *LAYERED)
    page = Page(browser)
    for frame in (330, 100):
        page.slide(frame)
        held = [key[:2] for key in held_at(events, frame) if isinstance(key, tuple)]
        for layer, level in [("terrain", 1), ("terrain", 0), ("props", 0)]:
            page.choose("layer", layer)
            if layer == "terrain":
                page.choose("level", f"Level {level}")
            assert page.count("resident") == held.count((layer, level)) > 0
        page.choose("layer", "All layers")
        page.choose("level", "All levels")
        assert page.count("resident") == len(held)
    assert not page.is_visible("height")

    # Only the coarse level reaches this far from Bob.
    page.choose("layer", "terrain")
    for level in ("Level 0", "Level 1"):
        page.choose("level", level)
        assert (page.colour_at(75, 135) == "green") == (level == "Level 1")


def test_pointing_tells_of_a_cell(browser, layered):
    _, events = replay(layered, two_walkers(), *LAYERED)
    page = Page(browser, f"#frame={frame_before_the_statue(events)}")
    size = held_at(events, 0)["terrain", 0, 3, 12, 0]
    terrain, props, coarse = sorted(
        page.point_at(35, 125), key=lambda lines: ("level" in lines[0], "props" in lines[0])
    )
    assert re.fullmatch(rf"terrain 3,12,0 {size} B \(\d+ B stored\), resident", terrain[0])
    assert "window" in terrain[1]
    assert props[0].startswith("props 1,6,0 ")
    assert coarse[0].startswith("terrain 1,6,0 level 1 ")

    title, reason, waiters = page.point_at(135, 55)[0]
    assert re.fullmatch(r"props 6,2,0 .*, needs assets", title)
    assert "asset" in reason
    assert waiters == "Missing for Ann."
    assert page.colour_at(135, 55) == "red"
    assert page.point_at(-1.5, 80) == []


def test_what_is_missing_is_listed_with_who_waits(browser, layered):
    _, events = replay(layered, two_walkers(), *LAYERED)
    frame = frame_before_the_statue(events)
    page = Page(browser, f"#frame={frame}")
    ann = position_at([(0, 25, 51), (4, 131, 51)], frame / 60)
    wanted = {("terrain", *cell) for cell in window(ann, 25, cells=set(itertools.product(range(16), repeat=2)))}
    halved = window([at / 2 for at in ann], 12.5, cells=set(itertools.product(range(8), repeat=2)))
    wanted |= {("props", *cell) for cell in halved}
    missing = {f"{layer} {x},{y},0" for layer, x, y in wanted if (layer, 0, x, y, 0) not in held_at(events, frame)}
    rows = page.rows("waits")
    assert rows[0] == ["statue", "loading", "Ann"]
    assert {(name, who) for name, _, who in rows[1:]} == {(name, "Ann") for name in missing}
    assert page.count("missing-count") == page.count("missing") == len(rows)

    page.choose("observer", "Bob")
    assert (page.rows("waits"), page.text("missing-count")) == ([], f"0 of {len(rows)}")
    assert page.value("camera.centre") == [33, 127]
    page.choose("observer", "Ann")
    assert page.rows("waits") == rows
    assert page.value("camera.centre") == pytest.approx(ann, abs=0.1)
    page.click("#waits tr.link")
    x, y, _ = map(int, rows[1][0].split()[1].split(","))
    side = {"terrain": 10, "props": 20}[rows[1][0].split()[0]]
    assert page.value("camera.centre") == [(x + 0.5) * side, (y + 0.5) * side]


def test_assets_are_shown_by_name_and_size(browser, layered):
    _, events = replay(layered, two_walkers(), *LAYERED)
    frame = frame_before_the_statue(events)
    page = Page(browser, f"#frame={frame}")
    trees = [["oak", "resident", "4.9 KiB"], ["bark", "resident", "2.9 KiB"]]
    assert page.rows("assets") == [["statue", "missing", "60 KiB"], *trees]
    page.slide(frame + 1)
    assert page.rows("assets") == [["statue", "resident", "60 KiB"], *trees]
    assert page.text("assets-count") == f"3 resident, {sum(ASSET_BYTES.values()) / 1024:.1f} KiB"

    world = damage(layered, (layered.parent / "art/statue").read_bytes())
    owstream("replay", world, two_walkers(), *LAYERED, status=1)
    assert Page(browser, "#frame=360").rows("assets")[0][:2] == ["statue", "corrupt"]


def test_a_height_can_be_chosen_in_a_voxel_world(browser):
    owstream("generate", "voxels", "-o", "caves.ows", "--cells", "4x4x4")
    _, events = replay("caves.ows", write_path([(0, 50, 50, 40)], "t,x,y,z"), "--radius", 30, *REPORT)
    held = [key[2:] for key in held_at(events, 0)]
    page = Page(browser)
    assert page.count("resident") == len(held)
    for z, option in [(0, "z 0 to 32"), (2, "z 64 to 96"), (1, "At the observer")]:
        page.choose("height", option)
        assert page.count("resident") == sum(cell[2] == z for cell in held) > 0
        assert [lines[0].split()[1] for lines in page.point_at(40, 40)] == [f"1,1,{z}"]
    page.choose("up", "Along x")
    page.choose("height", "x 0 to 32")
    assert page.count("resident") == sum(cell[0] == 0 for cell in held) > 0
    assert page.point_at(40, 10)[0][0].split()[1] == "0,1,0"
    assert page.on_screen(40, 10)[1] > page.on_screen(40, 70)[1]


def test_the_device_is_shown_against_its_limit(browser, layered):
    _, events = replay(layered, two_walkers(), *LAYERED)
    page = Page(browser, f"#frame={frame_before_the_statue(events) - 5}")
    assert re.fullmatch(r"100(\.0)? KiB/s \(100%\), slots (25|50|75|100)% busy", page.text("device-now"))
    limit = page.value("byId('device').ariaDescription")
    assert re.fullmatch(r"limit 100 KiB/s, 4 slots; peak 100(\.0)? KiB/s", limit)
    page.slide(360)
    assert page.text("device-now") == "0 B/s (0%), slots 0% busy"

    owstream("replay", layered, two_walkers(), "--radius", 25, "--device", "real", "--speed", 12, *REPORT)
    page = Page(browser)
    assert re.fullmatch(r".*B/s, [\d,.]+ reads/s", page.text("device-now"))
    assert re.match(r"peak [1-9]", page.value("byId('device').ariaDescription"))


def test_a_run_that_fails_is_not_green(browser, world):
    arguments = [write_path([(0, 5, 15)]), "--radius", 25, "--required", 1, *REPORT]
    process = owstream("replay", world, *arguments)
    page = Page(browser)
    assert (page.texts("h1.good"), page.is_visible("notices")) == (process.stdout.splitlines()[:1], False)

    arguments.insert(0, damage(world, cat(world, (2, 1))))
    assert as_json("replay", *arguments, status=1)["late_frames"] == 0
    process = owstream("replay", *arguments, status=1)
    page = Page(browser)
    assert page.texts("h1.bad") == process.stdout.splitlines()[:1]
    assert page.texts(".failure") == [process.stderr.splitlines()[-1].replace("owstream:", "The run failed.")]
    assert page.point_at(25, 15)[0][0].endswith("corrupt")


def test_the_warnings_and_the_advice_are_the_terminals(browser, world):
    process = owstream("replay", world, write_path([(0, 5000, 5000), (1, 9000, 6000)]), *REPORT)
    page = Page(browser)
    (warning,) = page.texts(".warning")
    assert "outside the world" in warning
    assert warning.removeprefix("Warning. ") in process.stderr
    assert page.texts("h1.doubt") == process.stdout.splitlines()[:1]

    process = owstream("replay", world, write_path(WALK), "--radius", 25, "--budget", "20KiB", *REPORT)
    advice = Page(browser).texts("#advice p")
    assert advice == [line.strip() for line in process.stdout.split("What to try:\n")[1].splitlines()]
    assert re.search(r"--budget \d+", advice[0])


def test_thousands_of_missing_cells_are_all_counted(browser, large):
    path = write_path([(0, 1000, 1000, 0), (0.1, 150.5, 150.5, 1)], "t,x,y,teleport")
    options = ["--radius", 64, "--shape", "box", "--device", "latency=1s"]
    result, events = replay(large, path, *options, *REPORT)
    assert (result["late_frames"], events) == (1, [])
    page = Page(browser)
    assert page.count("missing") == page.count("missing-count") == 129**2


def test_a_run_with_too_many_cells_keeps_the_nearest_and_says_so(browser, large):
    jumps = [(t / 10, 70 + 160 * (t % 2), 70 + 160 * (t // 2 % 2), 1) for t in range(60)]
    options = ["--radius", 64, "--required", 2, "--fps", 10, "--device", "latency=1s,depth=4096", "--no-trials"]
    owstream("replay", large, write_path(jumps, "t,x,y,teleport"), *options, *REPORT)
    assert Path("report.html").stat().st_size < 10_000_000
    step = next(i for i, step in enumerate(page_data()["steps"]) if "cells" in step["moment"])
    page = Page(browser, f"#frame={step}")
    assert re.fullmatch(r"The page has \d{3} of this frame's [\d,]{6} cells.", page.text("partial"))
    assert page.is_visible("partial")
    page.click("#follow")
    _, x, y, _ = jumps[step]
    assert page.point_at(x + 5.5, y + 0.5)[0][0].startswith(f"heights {x + 5},{y},0 ")


def test_the_trace_of_a_game_makes_the_same_page(browser, layered):
    library = pytest.importorskip("owstream")
    clock = library.SimulatedClock(fps=60, latency_s=0.3)
    with library.World(layered, clock=clock) as world:
        world.start_trace("game.trace")
        player = world.add_observer((25, 51), radius=15)
        player.wait()
        for frame in range(100):
            clock.advance()
            player.teleport(*((25, 51) if frame < 20 else (131, 51)))
            world.update()
        held = world.stats().resident_chunks
        world.stop_trace()
    result = as_json("report", "game.trace", "-o", "report.html")
    page = Page(browser)
    assert page.text("verdict").startswith(f"Late: in {result['late_frames']} of {result['frames']} ")
    assert page.now()[1] == result["worst_places"][0]["cause"]
    assert "props 6,2,0" in [name for name, _, _ in page.rows("waits")]
    page.slide(result["frames"] - 1)
    assert page.count("resident") == held
    assert page.rows("assets")[0] == ["statue", "resident", "60 KiB"]
    assert re.match(r"peak [1-9]", page.value("byId('device').ariaDescription"))


def test_each_worst_place_opens_inside_its_stretch_with_its_cause(browser, world):
    # Steps of 22 frames hold several stretches each.
    laps = [(10 * lap + 2 * t, x, y) for lap in range(18) for t, x, y in WALK[:3]]
    options = ["--radius", 25, "--no-prefetch", "--budget", "72KiB", "--device", "latency=60ms,bandwidth=150KiB"]
    result = as_json("replay", world, write_path(laps), *options, *REPORT)
    assert len(result["worst_places"]) == 10
    assert sum(frames > 0 for frames in result["late_causes"].values()) > 1
    page = Page(browser)
    for row, place in enumerate(result["worst_places"], 1):
        if row > 1:
            page.click(f"#worst tr:nth-child({row})")
        frame, cause = page.now()
        assert place["frame"] <= frame < place["frame"] + place["frames"]
        assert cause == place["cause"] == page.texts("#worst .chosen td")[-1]
        assert len(page.rows("waits")) == page.count("missing") > 0


def test_the_zoom_follows_how_far_the_wheel_turns(browser, world):
    owstream("replay", world, write_path(WALK), *REPORT)
    page = Page(browser)
    under_pointer = page.on_screen(30, 40)

    def zoom_of(turns):
        before = page.on_screen(100, 0)[0] - page.on_screen(0, 0)[0]
        for turn in turns:
            browser.mouse("mouseWheel", *under_pointer, deltaX=0, deltaY=turn)
        return (page.on_screen(100, 0)[0] - page.on_screen(0, 0)[0]) / before

    light = zoom_of([-2] * 30)
    assert 1.05 < light < 1.3
    assert zoom_of([60]) == pytest.approx(1 / light)
    assert page.on_screen(30, 40) == pytest.approx(under_pointer, abs=1)


def test_scrubbing_follows_a_change_of_space(browser):
    write_files(Path("in"), {"0_0": b"hall", "cellar/5_5": b"vault", "manifest.json": b'{"spaces": ["cellar"]}'})
    owstream("pack", "in", "-o", "house.ows", "--cell-size", CELL)
    rows = [(0, 2, 2, "main"), (1, 52, 52, "cellar"), (2, 2, 2, "main"), (3, 2, 2, "main")]
    owstream("replay", "house.ows", write_path(rows, "t,x,y,space"), "--radius", 1, *REPORT)
    page = Page(browser)
    for frame, space, cell in [(30, "main", 0), (90, "cellar", 5), (150, "main", 0)]:
        page.slide(frame)
        assert page.texts("#space :checked") == [space]
        assert page.point_at(cell * CELL + 7, cell * CELL + 7)[0][0].startswith(f"chunks {cell},{cell},0 in {space} ")


def test_names_stay_text(browser):
    library = pytest.importorskip("owstream")
    world, layer, space, asset, observer = (f'{kind}</script><!--<img id=hit> "ü\\ &amp;' for kind in "WLSAO")
    with library.PackWriter("names.ows", name=world) as pack:
        pack.add_layer(layer, (CELL, CELL, 0))
        pack.add_asset(asset, os.urandom(900))
        pack.add_chunk(library.Key(0, 0, 0, space=pack.add_space(space)), b"room", assets=[asset])
    rows = [{"t": t, "x": 5, "y": 5, "observer": observer, "space": name} for t, name in enumerate(["main", space] * 2)]
    Path("path.json").write_text(json.dumps(rows))
    _, events = replay("names.ows", "path.json", "--device", SLOW, "--trace", "trace.json", *REPORT)
    assert (events[0]["asset"], events[1]["layer"], events[1]["space"]) == (asset, layer, space)
    trace = json.loads(Path("trace.json").read_text(encoding="utf-8"))["traceEvents"]
    assert {one["args"]["observer"] for one in trace if one["name"] == "late"} == {observer}

    page = Page(browser, f"#frame={events[0]['frame'] - 1}")
    assert page.text("world") == world
    assert [row[::2] for row in page.rows("waits")] == [[asset, observer], [f"{layer} 0,0,0 in {space}", observer]]
    assert page.point_at(7, 7)[0][-1] == f"Missing for {observer}."
    assert page.texts("img") == []
