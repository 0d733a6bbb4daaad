"""Paths that pass a limit of docs/paths.md, or that could take far more than their size."""

import pytest
from capped import MIB, owstream, write

SAMPLES = '{"t":0,"x":1,"y":2},{"t":1,"x":1,"y":3}'
DEEP = "[" * 100000 + "]" * 100000

REFUSED = {
    "nesting": ("deeper than 64", lambda: DEEP),
    "nesting after a comment": ("deeper than 64", lambda: '/* " */' + DEEP),
    "nesting among comments": ("deeper than 64", lambda: "[\n" + "/*]*/[" * 100000 + "]" * 100001),
    "nesting in a later line": (
        "line 4: the JSON nests deeper than 64",
        lambda: "[0,1,2]\n[1,1,2]\n# /*\n" + DEEP + "\n",
    ),
    "observers": ("65,535 observers", lambda: "t,x,y,observer\n" + "".join(f"0,0,0,{n}\n" for n in range(65536))),
    "spaces": ("65,535 spaces", lambda: "t,x,y,space\n" + "".join(f"0,0,0,{n}\n" for n in range(65536))),
    "coordinate": ("1e+18", lambda: "t,x,y\n0,2e18,0\n"),
    "kinds of line": ("10,000 kinds", lambda: "".join(f"a{n} (1, 2)\n" for n in range(10001))),
    "preamble": ("10,000 lines", lambda: "note\n" * 10000 + "t,x,y\n0,0,0\n"),
}

READ = {
    "many members": lambda: '{"names":{' + ",".join(f'"{n:08}":0' for n in range(100000)) + f'}},"s":[{SAMPLES}]}}',
    "a long name over many values": lambda: f'[{SAMPLES[:-1]},"{"k" * 200000}":[{"0," * 4000}0]}}]',
    "a line of delimiters": lambda: "t,x,y\n" + "0,1,2\n" * 3000 + "1,1,3" + "," * (8 * MIB),
    "a log of brackets": lambda: (
        "0.5 (1, 2)\n" + "(" * MIB + "\nother " + "(1, 2) " * 100000 + "\n1.5 (1, 3)\n2.5 (1, 4)\n"
    ),
    "a log of digits": lambda: "0.5 (1, 2)\n: " + "1" * MIB + "a " + "1," * 100000 + "\n1.5 (1, 3)\n",
    "nested GPX": lambda: f'<gpx>{"<a>" * 100000}{"</a>" * 100000}<rte><rtept lat="1" lon="2"/></rte></gpx>',
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_path_past_a_limit_is_refused(case):
    limit, make = REFUSED[case]
    message = owstream("path", write("walk.txt", make()), status=2)
    assert "walk.txt" in message
    assert limit in message


def test_a_file_that_is_too_large_is_not_read():
    assert "walk.csv is larger than the limit of 512 MiB" in owstream(
        "path", write("walk.csv", "t,x,y\n", 512 * MIB + 1), status=2
    )


def test_a_replay_that_is_too_long_does_not_start():
    owstream("generate", "terrain", "--cells", "1x1", "-o", "world.ows")
    assert "100 million" in owstream("replay", "world.ows", write("walk.csv", "t,x,y\n0,0,0\n2e6,1,1\n"), status=2)


@pytest.mark.parametrize("case", READ)
def test_an_odd_path_costs_no_more_than_its_size(case):
    assert "samples" in owstream("path", write("walk.txt", READ[case]()))
