"""A path's times are read as people and programs write them, and a doubtful one gets a message."""

from pathlib import Path

import pytest
from cli import as_json, owstream, refusal


def saved(header, times):
    rows = (f"{time};{3 * i};{4 * i}\n" for i, time in enumerate(times))
    Path("walk.csv").write_text(f"{header};x;y\n" + "".join(rows))
    return "walk.csv"


@pytest.mark.parametrize(
    ("first", "last", "duration"),
    [
        ("3/14/2024 11:59:59 AM", "3/14/2024 12:00:00 PM", 1),
        ("3/14/2024 11:59 PM", "3/15/2024 12:00 AM", 60),
        ("31/01/2024 23:59:59", "01/02/2024 00:00:00", 1),
        ("01/02/2024 10:00:00", "01/02/2024 10:00:05", 5),
        ("01.02.2024 23:59:59,5", "02.02.2024 00:00:00", 0.5),
        ("2024.03.14-13.05.00", "2024.03.14-13.05.01:250", 1.25),
        ("2024/03/14 13:05", "2024/03/15", 39300),
        ("14 Mar 2024 13:05:00 GMT", "14 Mar 2024 14:05:02 +0100", 2),
        ("Mar 14, 2024 1:05:00 PM", "Mar 14, 2024 1:05:03 PM", 3),
        ("20240314T130500Z", "20240314T140501+01", 1),
        ("2024-03-14T13:05:00.123456789012Z", "2024-03-14T08:05:01.123456-05:00", 1),
        ("00:58.5", "01:00.5", 2),
        ("99:59:59", "100:00:01,5", 2.5),
        ("11:59:59 AM", "12:00:01 PM", 2),
        ("500 ms", "1.5s", 1),
    ],
)
def test_usual_times_need_no_option(first, last, duration):
    assert as_json("path", saved("Time", [first, last]))["duration_s"] == pytest.approx(duration, abs=1e-5)


@pytest.mark.parametrize(
    ("header", "first", "last", "options"),
    [
        ("Date;Time", "2024-01-01;10:00:00", "2024-01-02;10:00:30", []),
        ("Date;Time", "2024-01-01;10:00:00", "2024-01-02;10:00:30", ["--columns", "Time,x,y"]),
        ("Time;Tag", "10:00:00;31.01.2024", "10:00:30;01.02.2024", []),
        ("Datum;Time", "14-Mar-2024;10:00:00", "15-Mar-2024;10:00:30", []),
        ("Day;Time", "1;10:00:00", "2;10:00:30", ["--columns", "Day+Time,x,y", "--time-format", "%d %H:%M:%S"]),
        ("Date;Uhrzeit", "2024-01-01;10:00:00", "2024-01-02;10:00:30", []),
        ("Date;Time", "2024-01-01 00:00:00;10:00:00", "2024-01-02 00:00:00;10:00:30", []),
        ("Date;Time", "1/31/2024;1:00:00 PM", "2/1/2024;1:00:30 PM", []),
        ("Date;Time", "01/02/2024;10:00:00", "02/02/2024;10:00:30", ["--time-format", "%d/%m/%Y"]),
        ("DATE;TIME", "240131;100000", "240201;100030", ["--time-format", "%y%m%d %H%M%S"]),
        ("DATE;TIME", "20240131;100000", "20240201;100030", []),
        ("Date;Time", "2024-01-01;0", "2024-01-02;86430", []),
        ("M;D;T", "1;31;10:00:00", "2;1;10:00:30", ["--columns", "M+D+T,x,y", "--time-format", "%m %d %T"]),
    ],
)
def test_a_column_of_dates_counts(header, first, last, options):
    assert as_json("path", saved(header, [first, last]), *options)["duration_s"] == 86430


@pytest.mark.parametrize("times", [["1;10:00:00", "2;10:00:30"], ["2024-01-01;36000", "2024-01-02;36030"]])
def test_days_that_do_not_count_are_named(times):
    assert 'line 3: "Day" changes' in owstream("path", saved("Day;Time", times)).stderr


def test_a_date_before_a_time_needs_no_header():
    path = as_json("path", "-", input="2024-01-01 23:59:59 0 0\n2024-01-02 00:00:01 3 4\n")
    assert (path["duration_s"], path["length"]) == (2, 5)


@pytest.mark.parametrize(
    ("first", "last", "durations"),
    [
        ("01/02/2024 10:00", "02/02/2024 10:00", {"%d/%m/%Y": 86400, "%m/%d/%Y %H:%M": 31 * 86400}),
        ("10:30", "10:32", {"%H:%M": 120, "%M:%S": 2}),
        ("20240101100059", "20240101100101", {"%Y%m%d%H%M%S": 2}),
        ("10h00m59s", "10h01m01.5s", {"%Hh%Mm%Ss": 2.5}),
        ("10:00:00:250", "10:00:01:750", {"%H:%M:%S:%f": 1.5}),
        ("Thu Mar 14 13:05:00 2024", "Thu Mar 14 13:05:09 2024", {"%a %b %d %H:%M:%S %Y": 9}),
    ],
)
def test_a_format_settles_other_times(first, last, durations):
    assert "--time-format" in refusal("path", saved("Time", [first, last]))
    for form, duration in durations.items():
        assert as_json("path", "walk.csv", "--time-format", form)["duration_s"] == pytest.approx(duration)


@pytest.mark.parametrize(
    "bad", ["2024-02-30 10:00:00", "2024-01-01 25:00:00", "2024-01-01 10:61:00", "2024-01-01 10:00:99", "10:00:00", ""]
)
def test_a_bad_time_is_refused_with_its_line(bad):
    assert f'line 3: "{bad}" is not a time' in refusal("path", saved("Time", ["2024-01-01 09:00:00", bad]))


def test_times_of_day_that_pass_midnight_ask_for_dates():
    assert "midnight" in refusal("path", saved("Time", ["23:59:59", "00:00:01"]))


@pytest.mark.parametrize("command", ["replay", "tune"])
def test_replays_take_a_format_too(world, command):
    file = saved("Time", ["0:00", "0:01"])
    assert 'line 2: "0:00" is not a time of the format "%d/%m"' in refusal(
        command, world, file, "--time-format", "%d/%m"
    )
