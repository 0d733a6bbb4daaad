"""The bare machine of the other tests does lack what it is said to lack."""

import sys

import pytest
from project import run


@pytest.mark.parametrize(
    ("header", "library"),
    [
        ("boost/version.hpp", "boost_filesystem"),
        ("zstd.h", "zstd"),
        ("sqlite3.h", "sqlite3"),
        ("xxhash.h", "xxhash"),
        ("curl/curl.h", "curl"),
    ],
)
def test_what_works_on_this_machine_fails_on_the_bare_one(machine, header, library):
    include = {"input": f"#include <{header}>\n"}
    run("gcc", "-E", "-", **include)
    assert "No such file" in run(*machine.build, "gcc", "-E", "-", status=1, **include).stderr

    link, program = ["gcc", "-xc", "-", "-Wl,--no-as-needed", f"-l{library}"], {"input": "int main(void) {}"}
    assert f"cannot find -l{library}" in run(*machine.build, *link, status=1, **program).stderr
    run(*link, **program)

    run("./a.out")
    assert f"lib{library}.so" in run(*machine.run, "./a.out", status=127).stderr


def test_python_has_no_sqlite_there_either(machine):
    run(sys.executable, "-c", "import sqlite3")
    assert "libsqlite3.so" in run(*machine.run, sys.executable, "-c", "import sqlite3", status=1).stderr
