"""A folder of tiles comes back as the ground that it was cut from."""

import gzip
import itertools
import math
import resource
import zipfile

import pytest
from cli import as_json, cat, owstream, refusal
from heightmaps import RGB, ascii_grid, geo_tags, png, raw, tiff
from terrains import (
    assert_refused,
    by_place,
    dumped,
    dumped_rows,
    dumped_samples,
    grid,
    hills,
    metadata,
    pack,
    skip_without_libtiff,
    window,
    write,
)


def cut(rows, side, overlap, name=lambda x, y: f"h_x{x}_y{y}.png", encode=png):
    starts = [range(0, length - overlap, side - overlap) for length in (len(rows[0]), len(rows))]
    places = itertools.product(*map(enumerate, starts))
    return {f"tiles/{name(x, y)}": encode(window(rows, left, top, side, side)) for (x, left), (y, top) in places}


NAMES = {
    "World Machine": lambda x, y: f"Height Output_x{x}_y{y}.png",
    "rows going up": lambda x, y: f"h_x{x}_y{1 - y}.png",
    "Gaea, from 1": lambda x, y: f"Erosion2_y{y + 1:02}_x{x + 1:02}.PNG",
    "negative": lambda x, y: f"tileX{x - 2}Z{-y}.png",
    "rows and columns": lambda x, y: f"dem-row{y + 9}-col{x + 8}.png",
    "Unity": lambda x, y: f"Terrain_{x}_{y}_heightmap.png",
    "row first": lambda x, y: f"map {y}-{x}.png",
    "row first, going up": lambda x, y: f"map {1 - y}-{x}.png",
}


@pytest.mark.parametrize("overlap", [0, 1, 3])
@pytest.mark.parametrize("naming", NAMES)
def test_the_edges_tell_how_tiles_fit(naming, overlap):
    rows = hills(40, 27, seed=overlap)  # The last column and the last row of tiles are narrower.
    write(cut(rows, 17, overlap, NAMES[naming]))
    assert dumped("tiles", "--cell-size", 8, "--strict") == rows


def test_a_pattern_joins_the_finest_tiles_of_a_web_map():
    rows = hills(18, 27)
    write(cut(rows, 9, 0, lambda x, y: f"12/{x + 2047}/{y + 1360}.png"))
    assert dumped("tiles", "--join", "--pattern", "{zoom}/{x}/{y}.png", "--strict") == rows
    assert "--join" in pack("tiles", "--pattern", "{zoom}/{x}/{y}.png")
    assert as_json("info", "out.ows")["chunks"] == 6
    write({"tiles/11/1023/680.png": png(ONE), "tiles/12/all.png": png(ONE), "tiles/12/2047/old/1.png": png(ONE)})
    warnings = pack("tiles", "--join", "--pattern", "{zoom}/{x}/{y}.png")
    assert "1 tile of coarser levels than 12" in warnings
    assert "12/2047/old/, 12/all.png" in warnings
    assert dumped_rows() == rows


def test_a_pattern_picks_raw_tiles_of_any_extension():
    rows = hills(17, 9)
    write(cut(rows, 9, 1, lambda x, y: f"h{y}.{x}.bytes", lambda tile: raw(tile, "<H")))
    assert dumped("tiles", "--join", "--pattern", "h{z}.{x}.bytes", "--raw-size", 9, "--strict") == rows


def test_a_number_in_the_names_of_tiles_is_not_dropped_in_silence():
    write(cut(hills(17, 9), 9, 1, lambda x, y: f"h{x}_x{x}_y{y}.png"))
    assert "h1_x1_y0.png hold a number that is dropped" in pack("tiles")


@pytest.mark.parametrize("up", [False, True])
@pytest.mark.parametrize("shore", [1, 4])
def test_the_sea_round_an_island_is_no_evidence(shore, up):
    def height(x, y):
        inland = min(x, y, 47 - x, 47 - y) >= shore
        return round(9000 * math.sin(x / 15) * math.sin(y / 15) + 20 * x) if inland else 0

    rows = [[height(x, y) for x in range(48)] for y in range(48)]
    write(cut(rows, 24, 0, NAMES["rows going up" if up else "World Machine"]))
    assert dumped("tiles", "--strict") == rows


def test_what_the_edges_do_not_tell_is_a_warning_or_an_option():
    write(cut([[5] * 9] * 9, 5, 1))
    warnings = pack("tiles")
    assert "--tile-overlap" in warnings
    assert "--tile-rows" in warnings
    assert metadata()["samples"] == [9, 9]
    pack("tiles", "--tile-overlap", 0, "--tile-rows", "up", "--strict")
    assert metadata()["samples"] == [10, 10]


@pytest.mark.parametrize(("side", "overlap"), [(8, 0), (9, 1)])
def test_tiles_that_mirror_each_other_do_not_tell_whether_they_share_an_edge(side, overlap):
    half = hills(side, side)
    rows = [row + row[::-1][overlap:] for row in half]
    write(cut(rows, side, overlap))
    assert "--tile-overlap" in pack("tiles")
    assert dumped_rows() == rows


def test_options_overrule_the_edges():
    rows = grid(6, 6, 0, 999)
    write(cut(rows, 3, 0, lambda x, y: f"{1 - y}_{x}.png"))
    assert dumped("tiles", "--join", "--tile-numbers", "yx", "--tile-rows", "up", "--tile-overlap", 0) == rows


def test_a_shared_edge_that_differs_is_counted_and_a_void_in_it_is_filled():
    rows = hills(33, 17)
    left, right = window(rows, 0, 0, 17, 17), window(rows, 16, 0, 17, 17)
    right[3][0] += 1
    right[9][0] -= 2
    left[5][16] = right[7][0] = 0
    write({"tiles/a_x0_y0.png": png(left), "tiles/a_x1_y0.png": png(right)})
    warning = pack("tiles", "--void", 0)
    assert "differ in 2 samples that they share, first in tiles/a_x1_y0.png at column 0, row 3" in warning
    assert dumped_rows() == rows


@pytest.mark.parametrize(
    ("extension", "encode", "options"),
    [
        ("r16", lambda rows: raw(rows, "<H"), ["--raw-size", 9]),
        ("bin", lambda rows: raw(rows, ">f"), ["--raw-size", 9, "--raw-type", "f32", "--byte-order", "big"]),
        ("asc", ascii_grid, []),
        ("tif", tiff, []),
        ("hgt.gz", lambda rows: gzip.compress(raw(rows, ">h")), []),
        (
            "png",
            lambda rows: png([[(128 + value // 256, value % 256, 0) for value in row] for row in rows], 8, RGB),
            ["--terrarium"],
        ),
    ],
)
def test_tiles_of_any_format(extension, encode, options):
    if extension == "tif":
        skip_without_libtiff()
    rows = hills(17, 25)
    write(cut(rows, 9, 1, lambda x, y: f"h_x{x}_y{y}.{extension}", encode))
    assert dumped("tiles", "--strict", *options) == rows


def test_raw_tiles_are_taken_as_square_with_a_warning():
    rows = hills(17, 9)
    write(cut(rows, 9, 1, lambda x, y: f"h_x{x}_y{y}.raw", lambda tile: raw(tile, "<H")))
    assert "9 x 9 samples. Set it with --raw-size" in pack("tiles")
    assert dumped_rows() == rows


def test_gaps_have_no_cells_and_no_samples():
    rows = hills(25, 17)
    files = cut(rows, 9, 1)
    write({name: files[name] for name in files if "x1_y0" not in name and "x0_y1" not in name})
    pack("tiles", "--cell-size", 8, "--tile-rows", "down")
    in_gap = {(x, y) for x in range(9, 16) for y in range(8)} | {(x, y) for x in range(8) for y in range(9, 17)}
    assert dumped_samples() == {place: value for place, value in by_place(rows).items() if place not in in_gap}
    assert as_json("info", "out.ows")["chunks"] == 4


def test_a_row_of_more_tiles_than_a_process_may_open():
    rows = hills(900, 3)
    write(cut(rows, 3, 0))

    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    owstream("pack", "tiles", "-o", "out.ows", "--tile-overlap", 0, preexec_fn=few_files)
    assert dumped_rows() == rows


@pytest.mark.parametrize(
    "names", [["N00W001", "N00E000", "S01W001", "S01E000"], ["s17e179", "s17w180", "s18e179", "s18w180"]]
)
def test_srtm_tiles_are_placed_by_their_names(names):
    rows = grid(21, 21, -400, 8000)
    rows[10][10] = -32768
    tiles = [raw(window(rows, x, y, 11, 11), ">h") for y in (0, 10) for x in (0, 10)]
    write({f"srtm/{names[0]}.hgt": tiles[0], f"srtm/{names[1]}.hgt.gz": gzip.compress(tiles[1])})
    for name, tile in zip(names[2:], tiles[2:], strict=True):
        with zipfile.ZipFile(f"srtm/{name}.SRTMGL3.hgt.zip", "w") as archive:
            archive.writestr(f"{name}.hgt", tile)
    rows[10][10] = None
    assert dumped("srtm", "--strict") == rows
    latitude = math.radians(int(names[0][1:3]))
    assert metadata()["spacing"] == pytest.approx([11119.508 * math.cos(latitude), 11119.508])


def test_georeferenced_tiles_are_placed_by_their_tags():
    skip_without_libtiff()
    rows = grid(20, 14, 0, 999)
    first, second, third = window(rows, 8, 0, 12, 9), window(rows, 0, 0, 10, 9), window(rows, 0, 9, 20, 5)
    first[0][11], second[1][0], third[2][2] = -1, -2, -9999
    as_points = geo_tags(1001, 4999, 2, {1024: 1, 1025: 2})
    write({"dem/a.tif": tiff(first, "<f", geo_tags(1016, 5000, 2) | {42113: "-1"}), "dem/a.tif.aux.xml": b""})
    write({"dem/b.tif": tiff(second, "<f", as_points | {42113: "-2"}), "dem/c.asc": ascii_grid(third, 1000, 4972, 2)})
    rows[0][19] = rows[1][0] = rows[11][2] = None
    assert dumped("dem", "--strict") == rows
    assert metadata()["spacing"] == [2, 2]


def test_other_files_are_named():
    write(cut(hills(17, 9), 9, 1) | dict.fromkeys(["tiles/all.png", "tiles/old/a", "tiles/h_x0_y0.png.meta"], b"a"))
    assert pack("tiles").endswith("not a tile of terrain: all.png, old/.\n")


@pytest.mark.parametrize("litter", ["h_0_0.png.bak", "h_0_0.png.meta", "__MACOSX/h_0_0.png", "#h_0_0.txt"])
def test_litter_that_is_named_as_a_chunk_does_not_make_a_folder_of_chunks(litter):
    rows = hills(17, 9)
    write(cut(rows, 9, 1) | {f"tiles/{litter}": b"a"})
    assert dumped("tiles") == rows


def test_heightmaps_that_are_named_as_chunks_stay_bytes_until_they_are_joined():
    rows = hills(17, 9)
    files = cut(rows, 9, 1, lambda x, y: f"h_{x}_{y}.png")
    write(files)
    assert "--join" in pack("tiles", "--cell-size", 8)
    assert cat("out.ows", (1, 0)) == files["tiles/h_1_0.png"]
    assert pack("tiles", "--cell-size", 8, "--as-is") == ""
    assert cat("out.ows", (1, 0)) == files["tiles/h_1_0.png"]
    assert "--join" in refusal("pack", "tiles", "-o", "out.ows", "--lods", 2)
    assert "does not apply" in refusal("pack", "tiles", "-o", "out.ows", "--join", "--as-is")
    assert dumped("tiles", "--join", "--strict") == rows


def test_chunk_files_that_are_not_terrain_get_no_warning():
    write({"pictures/0_0.png": png([[(1, 2, 3)]], 8, RGB), "bytes/0_0.raw": bytes(50)})
    assert pack("pictures", "--cell-size", 8) == pack("bytes", "--cell-size", 8) == ""


@pytest.mark.parametrize(
    ("name", "content"),
    [("tiles/props/0_0.bin", b"a"), ("tiles.manifest.json", b'{"assets": {"a": "tiles/h_x0_y0.png"}}')],
)
def test_a_folder_with_chunks_or_a_manifest_is_not_joined_unasked(name, content):
    write(cut(hills(17, 9), 9, 1) | {name: content})
    pack("tiles")
    assert "heights" not in [layer["name"] for layer in as_json("info", "out.ows")["layers"]]


ONE = [[1, 2], [3, 4]]
BAD_FOLDERS = {
    "two sets": ({"a_x0_y0.png": png(ONE), "b_x0_y0.png": png(ONE)}, [], "are the same tile"),
    "two types": ({"a_x0_y0.png": png(ONE), "a_x1_y0.png": png(ONE, 8)}, [], "type u16 and"),
    "two sizes": ({"a_x0_y0.png": png(ONE), "a_x1_y0.png": png(ONE * 2)}, [], "one row of tiles"),
    "damaged": ({"a_x0_y0.png": png(ONE), "a_x1_y0.png": png(ONE)[:-20]}, [], "a_x1_y0.png is not a sound PNG"),
    "all overlap": ({"a_x0_y0.png": png(ONE), "a_x1_y0.png": png(ONE)}, ["--tile-overlap", 2], "too few to share"),
    "direction": ({"a_x0_y0.png": png(ONE)}, ["--tile-rows", "left"], "down or up"),
    "not raw": ({"a_x0_y0.png": png(ONE)}, ["--byte-order", "big"], "has no raw tiles"),
    "exr": ({"a_x0_y0.exr": b"a"}, [], "oiiotool tiles/a_x0_y0.exr"),
    "nothing": ({"a.png": png(ONE)}, ["--join"], "only a.png"),
    "no match": ({"a.png": png(ONE)}, ["--join", "--pattern", "{x}.{y}.png"], "named {x}.{y}.png, only a.png"),
    "three axes": ({"1/2/3.png": png(ONE)}, ["--join", "--pattern", "{z}/{x}/{y}.png"], "Write {zoom}"),
    "two resolutions": ({"N00E000.hgt": bytes(18), "N00E001.hgt": bytes(50)}, [], "gdalwarp"),
    "two grids": ({"a.asc": ascii_grid(ONE), "b.asc": ascii_grid(ONE, 25)}, [], "not on one grid"),
    "two ways": ({"a.asc": ascii_grid(ONE), "b_x0_y0.png": png(ONE)}, [], "cannot be joined"),
    "placed already": ({"N00E000.hgt": bytes(18)}, ["--tile-overlap", 0], "say where they lie"),
}


@pytest.mark.parametrize("case", BAD_FOLDERS)
def test_a_bad_folder_is_refused(case):
    files, options, message = BAD_FOLDERS[case]
    assert_refused({f"tiles/{name}": content for name, content in files.items()}, "tiles", options, message)


def test_a_tile_is_not_overwritten():
    write({"tiles/a_x0_y0.png": png(ONE)})
    assert "would be overwritten" in refusal("pack", "tiles", "-o", "tiles/a_x0_y0.png")
