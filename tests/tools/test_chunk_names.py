"""How the names of chunk files become cells: by a pattern, or by a usual naming."""

import re
from pathlib import Path

import pytest
from cli import as_json, cat, json_lines, owstream, refusal, write_files
from projects import cook, refused


def write_named(names):
    """Each file holds its own path."""
    write_files(Path("in"), {name: name.encode() for name in names})


def pack(names, *options):
    """The warnings."""
    write_named(names)
    return owstream("pack", "in", "-o", "out.ows", *options).stderr


def refuse(names, *options):
    write_named(names)
    message = refusal("pack", "in", "-o", "refused.ows", *options)
    assert not Path("refused.ows").exists()
    return message


def assert_places(places):
    """The pack has just these files, each at its (x, y, z), (x, y, z, level) or (x, y, z, level, layer)."""
    for name, place in places.items():
        level, layer = (*place[3:], *(0, "chunks")[len(place) - 3 :])
        assert cat("out.ows", place[:3], "--lod", level, "--layer", layer) == name.encode()
    lines = json_lines(owstream("dump", "out.ows").stdout)
    assert len([line for line in lines if line["type"] == "chunk"]) == len(places)


USUAL = {
    "Minecraft": {"r.0.0.mca": (0, 0, 0), "r.0.-1.mca": (0, -1, 0), "r.-12.7.mcr": (-12, 7, 0)},
    "a Minecraft world": {"DIM-1/region/r.1.2.mca": (1, 2, 0, 0, "DIM-1/region"), "poi/r.1.2.mca": (1, 2, 0, 0, "poi")},
    "Terrain3D": {
        "terrain3d_00_00.res": (0, 0, 0),
        "terrain3d-01_00.res": (-1, 0, 0),
        "terrain3d_00-01.res": (0, -1, 0),
        "Terrain3D-16-02.res": (-16, -2, 0),
    },
    "World Machine": {"Mesh Output_x0_y0.obj": (0, 0, 0), "Mesh Output_x1_y-2.obj": (1, -2, 0)},
    "Gaea": {"Erosion2_y01_x02.b3dm": (2, 1, 0), "Erosion2_y01_x03.b3dm": (3, 1, 0)},
    "no separator": {"tileX-1Z4.bin": (-1, 4, 0), "tileX0Z4.bin": (0, 4, 0)},
    "rows and columns": {"a_row1_col2.ktx2": (2, 1, 0), "a_R3C4.ktx2": (4, 3, 0)},
}


@pytest.mark.parametrize("naming", USUAL)
def test_a_usual_naming_needs_no_pattern(naming):
    assert pack(USUAL[naming], "--cell-size", "256,256") == ""
    assert_places(USUAL[naming])


def test_labels_choose_the_axes_that_one_size_slices():
    places = {"flat/a_x1_z2.bin": (1, 0, 2, 0, "flat"), "deep/a_x1_y2_z3.bin": (1, 2, 3, 0, "deep")}
    assert pack(places, "--cell-size", 16) == ""
    assert_places(places)


def test_raw_tiles_that_cannot_be_square_are_packed_as_bytes_with_a_warning():
    places = {"hm_x0_y0.r16": (0, 0, 0), "hm_x1_y0.r16": (1, 0, 0)}
    assert "hm_x0_y0.r16 are not decoded. Give --join" in pack(places, "--cell-size", "256,256")
    assert_places(places)
    assert pack(places, "--cell-size", "256,256", "--as-is") == ""
    assert_places(places)
    assert pack(places, "--cell-size", "256,256", "--pattern", "hm_x{x}_y{y}.r16") == ""
    assert_places(places)
    assert "--raw-size" in refuse(places, "--join")


def test_labels_count_only_where_no_file_has_another_usual_name():
    warning = pack(["0_0.bin", "preview_x0_y0.jpg"], "--cell-size", 8)
    assert "left out 1 file" in warning
    assert "--pattern, such as 'preview_x{x}_y{y}.jpg'" in warning
    assert_places({"0_0.bin": (0, 0, 0)})


PATTERNS = {
    "r.{x}.{z}.mca": {"r.3.-4.mca": (3, 0, -4), "poi/R.03.+4.MCA": (3, 0, 4, 0, "poi")},
    "chunk-{x}-{y}.bin": {"chunk-0-1.bin": (0, 1, 0), "chunk--2--3.bin": (-2, -3, 0)},
    "{y},{x}": {"1,2": (2, 1, 0)},
    "terrain{x}{y}.res": {"terrain_01-02.res": (1, -2, 0)},
    "t{x:2}{y:3}.dat": {"t01002.dat": (1, 2, 0), "t-10-200.dat": (-10, -200, 0)},
    "strip{x}.bin": {"strip7.bin": (7, 0, 0)},
    "*_{x}_{y}_*.*": {"Tile_+001_-002_f00d.osgb": (1, -2, 0), "a_b_7_c_3_4_.x.y": (3, 4, 0)},
    "{zoom}/{x}/{y}.png": {"14/9/5.png": (9, 5, 0), "12/2/1.png": (2, 1, 0, 2), "sat/13/4/2.png": (4, 2, 0, 1, "sat")},
    ".\\L{lod}\\{x}_{y}_{z}.bin": {"L0/1_2_3.bin": (1, 2, 3), "L15/1_2_3.bin": (1, 2, 3, 15)},
    "{layer}_{x}_{y}.bin": {"Big_Trees_1_2.bin": (1, 2, 0, 0, "Big_Trees"), "a/b_1_2.bin": (1, 2, 0, 0, "a/b")},
    "{x}_{y}/{layer}.bin": {"1_2/rocks.bin": (1, 2, 0, 0, "rocks"), "1_2/grass.bin": (1, 2, 0, 0, "grass")},
    "{x}_{y}.meta": {"1_2.meta": (1, 2, 0)},
}


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_pattern_reads_any_naming(pattern):
    assert pack(PATTERNS[pattern], "--cell-size", 16, "--pattern", pattern) == ""
    assert_places(PATTERNS[pattern])


def test_the_first_pattern_that_matches_counts():
    places = {"far_1_2.bin": (2, 1, 0), "near_3_4.bin": (3, 4, 0)}
    assert pack(places, "--cell-size", 8, "--pattern", "far_{y}_{x}.bin", "--pattern", "*_{x}_{y}.bin") == ""
    assert_places(places)


def test_what_a_pattern_leaves_out_is_named():
    others = ["0_0.bin", "20/1.png", "20/1/2.png.meta", "20/a/2.png", "4/0/0.png"]
    options = ["--cell-size", 8, "--pattern", "{zoom}/{x}/{y}.*"]
    warnings = pack(["20/1/2.png", *others], *options)
    assert [name for name in others if name not in warnings] == []
    assert_places({"20/1/2.png": (1, 2, 0)})
    assert "--strict" in refuse([], *options, "--strict")


def test_a_pattern_goes_with_a_manifest():
    manifest = b'{"assets": {"a": "a"}, "spaces": ["cave"], "chunks": {"cave/1/2.bin": ["a"], "cave": ["a"]}}'
    write_files(Path("in"), {"manifest.json": manifest, "a": b"a"})
    assert pack(["1/2.bin", "cave/1/2.bin"], "--cell-size", 8, "--pattern", "{x}/{y}.bin") == ""
    assert [cat("out.ows", (1, 2), "--space", space) for space in ("main", "cave")] == [b"1/2.bin", b"cave/1/2.bin"]


def test_a_pattern_packs_owman_cells_as_bytes():
    write_files(Path("in"), {"cell_1_2.xml": b"<cell></cell>"})
    pack([], "--pattern", "cell_{y}_{x}.xml")
    assert cat("out.ows", (2, 1)) == b"<cell></cell>"


@pytest.mark.parametrize("pattern", ["{lod}/c-{x}-{y}", ["none{x}", "{lod}/c-{x}-{y}"]])
def test_a_project_gives_an_input_its_pattern(pattern):
    write_named(["0/c-1-2", "1/c-0-1"])
    assert cook({"path": "in", "pattern": pattern, "cell-size": 8, "offset": [16, 0]}).warnings == ""
    assert_places({"0/c-1-2": (3, 2, 0), "1/c-0-1": (1, 1, 0, 1)})
    assert 'input "in": --pattern "{q}"' in refused({"path": "in", "pattern": "{q}"})


AMBIGUOUS = {
    "chunk-{x}-{y}.bin": {"chunk-0-0.bin": (0, 0, 0), "chunk-0-1.bin": (0, 1, 0), "chunk--1-0.bin": (-1, 0, 0)},
    "{zoom}/{x}/{y}.png": {"3/4/2.png": (4, 2, 0), "3/5/2.png": (5, 2, 0)},
    "c.{x}.{y}.dat": {"c.-1.2.dat": (-1, 2, 0)},
}


@pytest.mark.parametrize("pattern", AMBIGUOUS)
def test_an_ambiguous_naming_is_refused_with_a_pattern_that_reads_it(pattern):
    assert f"'{pattern}'" in refuse(AMBIGUOUS[pattern], "--cell-size", "256,256").partition("--pattern")[2]
    assert pack([], "--cell-size", "256,256", "--pattern", pattern) == ""
    assert_places(AMBIGUOUS[pattern])


DOUBTFUL = {
    "chunk{x}_{y}_{z}.bin": {"chunk0_0_0.bin": (0, 0, 0), "chunk1_0_1.bin": (1, 0, 1), "chunk2_1_0.bin": (2, 1, 0)},
    "c{x}_{y}_{z}.bin": {"c5_0_0.bin": (5, 0, 0), "c5_0_1.bin": (5, 0, 1)},
    "content_{lod}__{x}_{y}_{z}.bin": {
        "content_1__0_0_0.bin": (0, 0, 0, 1),
        "content_2__2_0_0.bin": (2, 0, 0, 2),
        "content_3__0_4_0.bin": (0, 4, 0, 3),
    },
    "{zoom}_{x}_{y}_{z}.glb": {"1_1_0_0.glb": (1, 0, 0, 1), "2_3_0_1.glb": (3, 0, 1)},
    "{zoom}_{x}_{y}.png": {"14_2625_6369.png": (2625, 6369, 0), "14_2625_6370.png": (2625, 6370, 0)},
    "t_{zoom}_{x}_{y}.jpg": {"t_9_82_199.jpg": (82, 199, 0, 1), "t_10_164_398.jpg": (164, 398, 0)},
    "{lod}_{x}_{y}.bin": {"0_-1_0.bin": (-1, 0, 0), "0_5_7.bin": (5, 7, 0)},
    "lod_{lod}_{x}_{y}.bin": {"lod_0_1_1.bin": (1, 1, 0), "lod_1_0_0.bin": (0, 0, 0, 1)},
    "z{zoom}_x{x}_y{y}.pbf": {"z3_x1_y2.pbf": (1, 2, 0)},
}


@pytest.mark.parametrize("pattern", DOUBTFUL)
def test_a_number_that_is_dropped_or_may_be_a_level_gets_a_warning_with_the_pattern(pattern):
    assert f"'{pattern}'" in pack(DOUBTFUL[pattern], "--cell-size", 16).partition("--pattern")[2]
    assert "--pattern" in refuse([], "--cell-size", 16, "--strict")
    assert pack([], "--cell-size", 16, "--strict", "--pattern", pattern) == ""
    assert_places(DOUBTFUL[pattern])


@pytest.mark.parametrize(
    "names", [["c0_0_0.bin", "c1_0_1.bin"], ["0_0.1.bin", "0_1.2.bin"], ["lod2_0_0.bin"], ["zoom_3_1_2.png"]], ids=str
)
def test_stating_the_axes_does_not_hide_a_number_that_varies_or_is_called_a_level(names):
    assert re.search("(is dropped|may be a level).*--pattern", pack(names, "--cell-size", "16,16"))


@pytest.mark.parametrize(
    ("names", "cell_size"),
    [
        ([f"{x}_{y}_{z}.bin" for x in range(3) for y in range(2) for z in range(3)], "16"),
        (["0_0_0.bin", "1_0_0.bin", "1_1_0.bin"], "16"),
        (["0_0_0.bin", "0_0_1.bin"], "16"),
        (["14_2625_6369.bin", "14_2625_6370.bin"], "16,16,16"),
        (["level_1_0_0.bin", "level_1_5_7.bin"], "16,16"),
        (["world2_0_0.bin", "world2_0_1.bin"], "16,16"),
        (["mesh3d_4k_0_0.b3dm", "2024/0_1.mp3"], "16"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_names_that_leave_no_doubt_get_no_warning(names, cell_size):
    assert pack(names, "--cell-size", cell_size) == ""
    assert as_json("info", "out.ows")["chunks"] == len(names)


@pytest.mark.parametrize(
    ("pattern", "name", "message"),
    [
        ("a.bin", "a.bin", "has no {x}, {y} or {z}"),
        ("{x}_{y", "1_2", "brace"),
        ("{x}_y}", "1_2", "brace"),
        ("{level}_{x}_{y}", "1_2_3", "{level} is not known"),
        ("{x}/{x}_{y}", "1/1_2", "{x} twice"),
        ("{lod}{zoom}{x}", "1", "Keep one"),
        ("{x:0}_{y}", "1_2", "count of digits"),
        ("{x}_{y}" + "a" * 1020, "1_2", "1,024 bytes"),
        ("{x}-{y}.bin", "1_2.bin", "no files named {x}-{y}.bin, only 1_2.bin"),
        ("*a" * 100 + "{x}_{y}b", "a" * 240 + "1_2", "no files named"),
        ("{x}_{y}", "1_4294967296", "in/1_4294967296: a number in its name is beyond"),
        ("{lod}/{x}_{y}", "16/1_2", "16/1_2 has the level 16, and the last is 15"),
        ("{z}/{x}/{y}.png", "3/4/2.png", "write {lod} or {zoom}"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_pattern_is_refused(pattern, name, message):
    assert message in refuse([name], "--cell-size", "8,8", "--pattern", pattern)
