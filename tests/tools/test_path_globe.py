"""Degrees become metres, however a file says that it has them."""

import json
import math
from pathlib import Path

import pytest
from cli import as_json, owstream, refusal

DEGREE = math.radians(6371008.8)
LINE = [[8.0, 47.0, 400], [8.0, 47.01, 410], [8.0, 47.02, 420]]
TIMES = [f"2024-01-01T10:0{minute}:00Z" for minute in range(3)]


def saved(content):
    Path("trip.txt").write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return "trip.txt"


def read(content, *options):
    process = owstream("path", saved(content), "--json", *options)
    return json.loads(process.stdout), process.stderr


def drive(header):
    return header + "\n" + "".join(f"{i * 60},{lat},{lon},{up}\n" for i, (lon, lat, up) in enumerate(LINE))


def feature(kind, coordinates, **properties):
    return {"type": "Feature", "properties": properties, "geometry": {"type": kind, "coordinates": coordinates}}


def collection(*features):
    return {"type": "FeatureCollection", "features": features}


POINTS = [feature("Point", point, time=time) for point, time in zip(LINE, TIMES, strict=True)]
TRIPS = {
    "names": (drive("time,lat,lon,alt"), []),
    "names with a prefix": (drive("time,GPS Latitude (°),GPS Longitude (°),GPS Altitude"), []),
    "chosen names": (drive("time,lat,lon,alt"), ["--columns", "time,lon,lat,alt"]),
    "chosen in another order": (drive("time,lat,lon,alt"), ["--columns", "time,lat,alt,lon"]),
    "chosen numbers": (drive("time,lat_wgs84,lon_wgs84,h"), ["--columns", "1,3,2,4"]),
    "other names": (drive("t,a,b,c"), ["--columns", "t,b,a,c", "--coordinates", "degrees"]),
    "a row of units": (drive("t,y,x,z\ns,deg,deg,m"), []),
    "a line": (feature("LineString", LINE, coordTimes=TIMES), []),
    "a line in a collection": (collection(feature("LineString", LINE, coordinateProperties={"times": TIMES})), []),
    "lines": (feature("MultiLineString", [LINE], coordTimes=[TIMES]), []),
    "a fourth number": ({"type": "LineString", "coordinates": [[*p, 60 * i] for i, p in enumerate(LINE)]}, []),
    "points": (collection(*POINTS), []),
    "a point a line": ("".join(json.dumps(point) + "\n" for point in POINTS), []),
}


@pytest.mark.parametrize("form", TRIPS)
def test_degrees_become_metres(form):
    content, options = TRIPS[form]
    path, warnings = read(content, *options)
    assert (path["samples"], path["duration_s"], path["length"]) == pytest.approx((3, 120, 0.02 * DEGREE))
    assert (path["bounds"]["max"], warnings) == (pytest.approx([0, 0.02 * DEGREE, 20]), "")


def test_chosen_degrees_replay_as_found_ones_do(world):
    found, chosen = (
        as_json("replay", world, saved(drive("time,lat,lon,n")), "--duration", 20, *options)
        for options in ([], ["--columns", "time,lon,lat"])
    )
    assert {**found, "update_us": None} == {**chosen, "update_us": None}


def test_degrees_without_their_names_are_doubted():
    assert "--coordinates degrees" in read(drive("t,y,x,z"))[1]
    assert read(drive("t,y,x,z"), "--coordinates", "units")[1] == ""


def test_a_flat_map_in_geojson_keeps_its_units():
    line = feature("LineString", [[0, 0], [300, 400]], times=[0, 1])
    assert "--coordinates units" in refusal("path", saved(line))
    assert read(line, "--coordinates", "units")[0]["length"] == 500


@pytest.mark.parametrize("line", [LINE, [point[:2] for point in LINE]])
def test_a_line_without_times_asks_for_a_pace(line):
    path, warnings = read({"type": "LineString", "coordinates": line})
    assert (path["samples"], path["untimed"], path["length"]) == pytest.approx((3, 3, 0.02 * DEGREE))
    assert "--pace" in warnings


def test_lines_are_parted_by_teleports_and_points_beside_them_are_named():
    content = collection(*POINTS, feature("MultiLineString", [LINE[:2], LINE[1:]]))
    path, warnings = read(content, "--pace", 1)
    assert (path["samples"], path["teleports"], path["length"]) == pytest.approx((4, 1, 0.02 * DEGREE))
    assert "3 points" in warnings
    assert read(content, "--array", "features")[0]["duration_s"] == 120


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("LATITUDE,N/S,LONGITUDE,E/W", "33.0{0},S,70.0{0},W"),
        ("lat,lon,lat_ref,lon_ref", "33.0{0},70.0{0},South,West"),
        ("lat,ns,lon,ew", "-33.0{0},S,-70.0{0},W"),
        ("lat,lon", "33.0{0}S,70.0{0}W"),
        ("LATITUDE N/S,LONGITUDE E/W", "33.0{0}0000S,070.0{0}0000W"),
        ("lat,lon", "S 33.0{0},W 70.0{0}"),
        ("lat,lon", "33.0{0}° S,70.0{0}° W"),
        ("lat,lon", "33°0{1}'{2}\"S,70°0{1}'{2}\"W"),
        ("lat,lon,direction", "-33.0{0},-70.0{0},N"),
    ],
)
def test_hemispheres_give_the_signs(header, row):
    rows = "".join(f"{i},{row.format(i, *divmod(36 * i, 60))}\n" for i in range(3))
    bounds = read(f"t,{header}\n{rows}")[0]["bounds"]
    assert bounds["min"] + bounds["max"] == pytest.approx([-1864.7, -2224.1, 0, 0], abs=0.1)


@pytest.mark.parametrize(
    ("header", "heights", "options"),
    [
        ("altitude (ft)", [0, 100], []),
        ("altitude_feet", [0, 100], []),
        ("altitude\ns,deg,deg,ft", [0, 100], []),
        ("altitude", ["0 ft", "100ft"], []),
        ("altitude", ["374.8 m", "0.40528 km"], []),
        ("altitude", [0, 100], ["--height-unit", "ft"]),
        ("altitude,alt_unit", ["0,m", "100,ft"], []),
    ],
)
def test_heights_become_metres(header, heights, options):
    path, _ = read(f"time,lat,lon,{header}\n0,47,8,{heights[0]}\n1,47.0001,8,{heights[1]}\n", *options)
    assert path["bounds"]["max"][2] == pytest.approx(30.48)


def test_times_that_may_be_a_receivers_clock_get_a_warning():
    rows = "time,lat,lon\n{},47,8\n{},47.0001,8\n{},47.0002,8\n"
    assert "--time-format %H%M%S" in read(rows.format(95958, 95959, 100000))[1]
    assert read(rows.format("095958", "095959", 100000), "--time-format", "%H%M%S")[0]["duration_s"] == 2
    assert read(rows.format(95958, 95959, 95960))[1] == ""


def test_lengths_take_the_unit_of_the_first():
    path, warnings = read("t,x (m),y (m),z (ft)\n0,0,0,0\n1,0.003 km,400 cm,100\n")
    assert (path["bounds"]["max"], warnings) == (pytest.approx([3, 4, 30.48]), "")
    path, warnings = read("t,x (ft),y (ft)\n0,0,0\n1,30,40\n")
    assert path["length"] == 50
    assert "--scale 0.3048" in warnings


def test_points_without_a_fix_are_left_out():
    path, warnings = read("time,lat,lon\n0,0,0\n1,47,8\n2,0.0,0.0\n3,47.0001,8\n")
    assert (path["samples"], path["duration_s"], path["length"]) == pytest.approx((2, 2, 0.0001 * DEGREE))
    assert "no fix: line 2, 4" in warnings
    path, warnings = read("time,lat,lon\n0,0,0\n1,0.0001,0\n")
    assert (path["samples"], warnings) == (2, "")


def test_a_wild_point_is_named():
    assert "line 3: the path leaps 5226 km" in read("time,lat,lon\n0,47,8\n1,0,8\n2,47,8\n")[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<kml xmlns="http://www.opengis.net/kml/2.2"/>', "is KML, which owstream does not read"),
        ("<kml/>", 'gpsbabel -t -i kml -f "trip.txt" -o gpx -F path.gpx'),
        ('<?xml version="1.0"?>\n<TrainingCenterDatabase/>', "-i gtrnctr"),
        ("AXXX001\nHFDTE010124\nB1000004700000N00800000EA0040000410\n", "-i igc"),
        ("0,M,,*63\n$GNRMC,100000.000,A,4700.000,N,00800.000,E,0.00,0.00,010124,,*18\n", "-i nmea"),
        (feature("Polygon", [LINE]), "polygons alone"),
        (feature("LineString", LINE, coordTimes=TIMES[:2]), "3 points and 2 times"),
        ("t,lat,lon,alt\ns,deg,deg,fathom\n0,47,8,0\n", "--height-unit"),
        ("t,lat,lon\n0,47,8\n1,47 E,8 E\n", 'line 3: "47 E" is not a number'),
        ("t,lat,lon,alt\n0,47,8,0\n1,47,8,9 fathoms\n", 'line 3: "9 fathoms" is not a number'),
    ],
)
def test_what_cannot_be_read_is_named(content, message):
    assert message in refusal("path", saved(content))
