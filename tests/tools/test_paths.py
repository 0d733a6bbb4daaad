"""A path reads the same however it was saved, and a bad or doubtful one gets a message."""

import itertools
import json
import math
from pathlib import Path

import pytest
from cli import as_json, owstream, real_files, refusal

ROWS = [(0, 1250.5, 2.25, -3.5), (1.5, 1260.25, 2.5, -4.125), (3, 1275.75, 3.5, -8.5), (64.5, 1290, 4.75, -12.25)]
LENGTH = sum(math.dist(a[1:], b[1:]) for a, b in itertools.pairwise(ROWS))
RECORDS = [{"t": t, "x": x, "y": y, "z": z} for t, x, y, z in ROWS]


def table(header="t,x,y,z", row="{},{},{},{}", time=lambda t: t):
    return "".join(line + "\n" for line in [header, *(row.format(time(t), *rest) for t, *rest in ROWS)])


def iso(t):
    return f"2024-02-29T23:59:{t:06.3f}Z" if t < 60 else f"2024-03-01T02:00:{t - 60:06.3f}+02:00"


def saved(content):
    Path("walk.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return "walk.txt"


FORMS = {
    "plain": table(),
    "crlf": table().replace("\n", "\r\n"),
    "cr": table().replace("\n", "\r"),
    "no last line end": table().strip(),
    "bom": table().encode("utf-8-sig"),
    "utf-16": table().encode("utf-16"),
    "utf-16 big-endian without a mark": table().encode("utf-16-be"),
    "utf-32": table().encode("utf-32"),
    "latin-1": table("t,x,y,z,Höhe").encode("latin-1"),
    "tabs": table().replace(",", "\t"),
    "aligned": table("time (s)   x (m)   y (m)   z (m)", "{:8} {:9} {:9} {:9}"),
    "decimal commas": "sep=;\n" + table().replace(",", ";").replace(".", ","),
    "decimal commas and spaces": table().replace(",", " ").replace(".", ","),
    "quoted thousands": table(row='"{}","{:,}","{}","{}"'),
    "quoted text": table("note,t,x,y,z", '"a, ""b""\nc",{},{},{},{}'),
    "no header": table(""),
    "header in a comment": table("# made by a tool\n# timestamp tx ty tz", "{} {} {} {}"),
    "preamble": "version: 4\norigin 10 20\n" + table("size: 4", "{} {} {} {} 0 1"),
    "export details": "Walk\nOrigin,10,20,30\n\n" + table(),
    "units row": table("t,x,y,z\nms,m,m,m", time=lambda t: t * 1000),
    "comments and blanks": table(row="{},{},{},{} # here\n\n# 1,2,3,4\n,,,"),
    "repeated header": table(row="{},{},{},{}\nt,x,y,z"),
    "ragged": table("Time,PosX,PosY,PosZ,Car", "{},{},{},{},L-1,7.5,L-2,8.5,"),
    "other columns": table("frame,Rot.X,Rot.Y,Location.Z,Location.Y,Location.X,Time", "1,2,3,{3},{2},{1},{0}"),
    "markdown": table("| t | x | y | z |\n|---|---|---|---|", "| {} | {} | {} | {} |"),
    "milliseconds": table("timeMs,x,y,z", time=lambda t: 1700000000000 + t * 1000),
    "iso": table(time=iso),
    "clock": table(time=lambda t: f"10:{int(t // 60):02}:{t % 60:06.3f}"),
    "json lines": "".join(json.dumps(record) + "\n" for record in RECORDS),
    "json array": json.dumps(RECORDS, indent=2),
    "json with trailing commas": "[\n" + "".join(json.dumps(record)[:-1] + ",},\r\n" for record in RECORDS) + "]",
    "json lines with no last line end": "\n".join(json.dumps(record) for record in RECORDS),
    "fenced": "```json\n" + json.dumps(RECORDS) + "\n```\n",
    "names of two words": table("Time Pos X Pos Y Pos Z", "{} {} {} {}"),
    "json rows": json.dumps(ROWS),
    "arrays as godot prints them": table("", "[{}, ({}, {}, {})]"),
    "json nested": json.dumps({"marks": [{"name": "a"}], "run": {"samples": RECORDS}}),
    "json vectors": json.dumps([{"time": iso(t), "rot": [0, 0, 0], "pos": rest} for t, *rest in ROWS]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(form):
    path = as_json("path", saved(FORMS[form]))
    assert path["samples"] == len(ROWS)
    assert path["duration_s"] == pytest.approx(64.5)
    assert path["length"] == pytest.approx(LENGTH)
    assert path["bounds"] == {"min": [1250.5, 2.25, -12.25], "max": [1290, 4.75, -3.5]}


@pytest.mark.parametrize("columns", ["t,x,z", "1,2,4", "T, X, 4"])
def test_columns_go_by_name_or_number(columns):
    path = as_json("path", "-", "--columns", columns, input=table())
    assert path["bounds"] == {"min": [1250.5, -12.25], "max": [1290, -3.5]}


@pytest.mark.parametrize(
    ("content", "options", "duration", "length"),
    [
        ("t,ax1,b\n0,0,0\n2,3,4\n", ["--columns", "t,ax1,b"], 2, 5),
        ("t,camX,camY,carX,carY\n0,0,0,0,0\n2,3,4,1,1\n", ["--columns", "t,camX,camY"], 2, 5),
        ("gameTime,realTime,x,y\n0,0,0,0\n2,9,3,4\n", ["--columns", "gameTime,x,y"], 2, 5),
        ('t,x,y\n0,0,0\n2,"3,000","4,000"\n', ["--decimal", "point"], 2, 5000),
        ("t;x;y\n0;0;0\n2;3.000;4.000\n", ["--decimal", "comma"], 2, 5000),
        ("t,x,y\n1700000000000,0,0\n1700000002000,3,4\n", ["--time-unit", "ms"], 2, 5),
        ("t,x,y\n45356.5,0,0\n45356.75,3,4\n", ["--time-unit", "d"], 21600, 5),
        ("t,id,x,y\n0,a,0,0\n2,a,3,4\n0,b,9,9\n1,b,9,8\n", ["--observer-column", "id"], 2, 6),
        ("t,x,y\n01/02/2024,0,0\n02/02/2024,3,4\n", ["--pace", "2"], 2.5, 5),
        ('{"a": [{"t": 0, "x": 0, "y": 0}], "b": [{"t": 0, "x": 0, "y": 0}]}', ["--array", "b"], 0, 0),
    ],
)
def test_a_doubtful_file_names_the_option_that_settles_it(content, options, duration, length):
    assert options[0] in refusal("path", saved(content))
    path = as_json("path", "walk.txt", *options)
    assert (path["duration_s"], path["length"]) == pytest.approx((duration, length))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("t,x,y\n", "no samples"),
        (bytes(range(8)) * 50, "not text"),
        ("t,x,y\n0,0,0\n1,nan,0\n", 'line 3: "nan" is not a number'),
        ("t,x,y\n0,1e999,0\n1,1,0\n", 'line 2: "1e999" is not a number'),
        ("t,x,y\nabc,def,0\n1,1,0\n", 'line 2: "def" is not a number'),
        ("t,x,y\n0,0,0\n#N/A,1,1\n2,0,0\n", "line 3"),
        ("t,x,y\n0,0,0\n1,5\n2,0,0\n", 'line 3: there is no value for "y"'),
        ("t,x,y\n0,0,0\nloading\n2,0,0\n", "line 3"),
        ('n,t,x,y\n"a\nb",5,0,0\nc,4,0,0\n', "line 4: the time goes back"),
        ("t;x;y\n0;1,5;0\n1;2.5;0\n", "decimal commas"),
        ("t,x,y\n0,0,1,5,2,5\n", "semicolons"),
        ("t,x,y\n2023-02-29T00:00:00,0,0\n", "not a time"),
        ("t,x,y,teleport\n0,0,0,maybe\n", "teleport"),
        ('{"t":0,"x":0,"y":0}\n{"t":1,"x":}\n', "line 2: this is not valid JSON"),
        ('[{"t":0,"x":0,"y":0},{"t":1,"x":null,"y":0}]', "record 2"),
        pytest.param("[" * 100000, "deeper than 64", id="deep"),
        ("<gpx>\n<trk>\n</gpx>", "line 3"),
        ('<gpx><wpt lat="1" lon="2"/></gpx>', "Waypoints"),
        ('<gpx><trk><trkseg><trkpt lat="91" lon="2"/></trkseg></trk></gpx>', "not on the globe"),
        ("<svg/>", "not GPX"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(content, message):
    error = refusal("path", saved(content))
    assert "walk.txt" in error
    assert message in error


@pytest.mark.parametrize("ending", ["70,13", "Total,1,2,3\n", "End of log\n"])
def test_a_cut_last_row_or_a_footer_is_named(ending):
    process = owstream("path", saved(table() + ending), "--json")
    assert json.loads(process.stdout)["samples"] == len(ROWS)
    assert "line 6" in process.stderr


@pytest.mark.parametrize(
    ("content", "place"),
    [
        ("time,event,x,y\n0,move,0,0\n1,pickup,,\n2,move,6,8\n", "line 3"),
        ("time,event,x,y\n0,start,,\n0,move,0,0\n2,move,6,8\n", "line 2"),
        ("time,x,y\n0,0,0\n1,NaN,NaN\n2,6,8\n", "line 3"),
        ('time,pos,event\n0,,start\n0,"(0, 0)",\n2,"(6, 8)",\n', "line 2"),
        ('[{"t":0,"x":0,"y":0},{"t":1,"x":null,"y":null},{"t":2,"x":6,"y":8}]', "record 2"),
        ('[{"t":0,"pos":null},{"t":0,"pos":[0,0]},{"t":2,"pos":[6,8]}]', "record 1"),
        ('{"t":0,"x":0,"y":0,"v":-Infinity}\n{"t":1,"x":NaN,"y":NaN}\n{"t":2,"x":6,"y":8,"v":NaN}\n', "line 2"),
    ],
)
def test_a_row_without_a_position_is_left_out_and_named(content, place):
    process = owstream("path", saved(content), "--json")
    path = json.loads(process.stdout)
    assert (path["samples"], path["duration_s"], path["length"]) == (2, 2, 10)
    assert f"without a position: {place}." in process.stderr


def test_a_row_that_is_left_out_hands_on_its_teleport():
    path = as_json("path", saved("t,x,y,teleport\n0,0,0,0\n1,,,1\n2,90,90,0\n3,93,94,0\n"))
    assert (path["teleports"], path["length"]) == (1, 5)


def test_thousands_without_quotes_are_pointed_out():
    assert "line 3: 4 fields stand under 3 names" in owstream("path", saved("t,x,y\n0,5.5,2\n1,1,250.5,2\n")).stderr


def test_a_cut_last_json_line_is_named():
    process = owstream("path", saved(FORMS["json lines"] + '{"t": 70, "x": 13'), "--json")
    assert json.loads(process.stdout)["samples"] == len(ROWS)
    assert "line 5" in process.stderr


def test_a_comma_and_a_bracket_in_a_json_string_stay():
    assert as_json("path", saved('[{"t": 0, "x": 0, "y": 0, "space": "a\\",]",},]'))["spaces"] == ['a",]']


def test_teleports_and_changes_of_space_have_no_length():
    rows = "t,observer,space,teleport,x,y\n0,a,up,0,0,0\n0,b,up,,50,0\n1,a,up,0,3,4\n2,a,up,1,99,99\n3,b,down,,0,0\n"
    path = as_json("path", saved(rows))
    assert (path["observers"], path["teleports"], path["length"], path["spaces"]) == (2, 2, 5, ["up", "down"])


def test_a_misspelt_observer_is_pointed_out():
    assert '"ann"' in owstream("path", saved("t,player,x,y\n0,Ann,0,0\n1,ann,1,0\n2,Ann,2,0\n")).stderr


def test_a_path_without_times_asks_for_a_pace():
    process = owstream("path", saved("x,y\n0,0\n30,40\n"), "--json")
    assert "--pace" in process.stderr
    assert not json.loads(process.stdout)["playable"]
    assert as_json("path", "walk.txt", "--pace", 5)["duration_s"] == 10


def test_gpx_is_metres_from_its_first_point():
    degree = math.radians(6371008.8)
    path = as_json(
        "path",
        saved("""<g:gpx xmlns:g="http://www.topografix.com/GPX/1/1"><g:trk><g:trkseg>
            <g:trkpt lat="0" lon="179.999"><g:ele>100</g:ele><g:time>2024-01-01T00:00:00Z</g:time></g:trkpt>
            <g:trkpt lat="0" lon="180"/>
            <g:trkpt lat="0" lon="-179.999"><g:ele>130</g:ele><g:time>2024-01-01T00:01:00Z</g:time></g:trkpt>
            </g:trkseg><g:trkseg>
            <g:trkpt lat="0.01" lon="179.999"><g:time>2024-01-01T00:02:00Z</g:time></g:trkpt>
            </g:trkseg></g:trk></g:gpx>"""),
    )
    assert path["length"] == pytest.approx(0.002 * degree)
    assert path["bounds"]["max"] == pytest.approx([0.002 * degree, 0.01 * degree, 30])
    assert (path["duration_s"], path["teleports"], path["untimed"], path["playable"]) == (120, 1, 1, True)


@pytest.mark.parametrize(("file", "facts"), real_files("path"))
def test_real_paths(file, facts):
    path = as_json("path", file)
    assert (path["samples"], path["untimed"]) == (facts["samples"], facts["untimed"])
    assert path["duration_s"] == pytest.approx(facts["duration_s"], abs=0.001)
    assert path["length"] == pytest.approx(facts["length_m"], abs=0.001)
    assert path["playable"] == (facts["untimed"] == 0 and facts["duration_s"] > 0)
