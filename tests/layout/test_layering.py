"""Who may include what."""

import os
import re
from pathlib import Path

import pytest
from project import ROOT

# A folder of src/ includes only itself and the rows above it.
ROWS = [
    ["base"],
    ["grid"],
    ["core"],
    ["format"],
    ["platform"],
    ["io"],
    ["pack"],
    ["save"],
    ["runtime"],
    ["features"],
    ["capi"],
]
ROW_OF = {folder: number for number, row in enumerate(ROWS) for folder in row}
PUBLIC_ONLY = ("tools", "bindings", "examples")
# The core is a pure state machine. Standard C++ headers have no dot or slash in their names.
IMPURE = re.compile(r"thread|mutex|shared_mutex|condition_variable|future|chrono|ctime|filesystem|fstream|.*[./].*")
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)


def fault(source, included):
    """Why `source`, a path from the project's root, may not include `included`; or None."""
    top, folder = source.parts[:2]
    target = Path(os.path.normpath(source.parent / included))
    if included.startswith("boost/") and (top, folder) != ("src", "platform"):
        return "only src/platform sees Boost"
    if ".." in included and target.parts[0] == "src":
        included = "/".join(target.parts[1:])
    other = included.removeprefix("src/").partition("/")[0] if "/" in included else None

    if top != "src":
        return "it must use the public headers alone" if other in ROW_OF else None
    if folder not in ROW_OF:
        return "its folder has no place in the layers"
    if other in ROW_OF:
        return None if other == folder or ROW_OF[other] < ROW_OF[folder] else f"src/{other} is not below it"
    if folder == "core" and other != "owstream" and IMPURE.fullmatch(included):
        return "the core has no threads, clock, files or third-party code"
    return None


def sources(*tops):
    found = [path for top in tops for path in (ROOT / top).rglob("*") if path.suffix in (".c", ".h", ".cpp", ".hpp")]
    assert found
    return found


def test_every_include_keeps_to_the_layers():
    faults = [
        f"{path.relative_to(ROOT)} includes {included}, but {reason}"
        for path in sources("src", *PUBLIC_ONLY)
        for included in INCLUDE.findall(path.read_text(encoding="utf-8"))
        if (reason := fault(path.relative_to(ROOT), included))
    ]
    assert faults == []


def test_no_header_hands_boost_on_to_another_folder():
    headers = [path for path in sources("src") if path.suffix == ".hpp"]
    with_boost = {path.relative_to(ROOT / "src").as_posix() for path in headers if "<boost/" in path.read_text()}
    outside = [path for path in sources("src") if path.parent.name != "platform"]
    assert [path for path in outside if with_boost.intersection(INCLUDE.findall(path.read_text()))] == []


def test_only_the_library_and_its_tests_build_with_private_headers():
    builds = [path for top in PUBLIC_ONLY for path in (ROOT / top).rglob("meson.build")]
    assert [path for path in builds if re.search("owstream_private_dep|private_include", path.read_text())] == []


@pytest.mark.parametrize(
    ("source", "included"),
    [
        ("src/grid/key.cpp", "core/budget.hpp"),
        ("src/grid/key.cpp", "../runtime/world.hpp"),
        ("src/features/tiles/plane.cpp", "capi/world.hpp"),
        ("src/runtime/world.cpp", "features/tiles/plane.hpp"),
        ("src/core/budget.cpp", "format/codec.hpp"),
        ("src/core/budget.cpp", "chrono"),
        ("src/core/budget.cpp", "zstd.h"),
        ("src/io/http/version.cpp", "pack/slicing.hpp"),
        ("src/pack/read/pack.cpp", "boost/asio.hpp"),
        ("src/unplaced/thing.cpp", "vector"),
        ("tools/cli/main.cpp", "base/error.hpp"),
        ("examples/minimal/minimal.c", "../../src/grid/key.hpp"),
    ],
)
def test_a_wrong_include_is_refused(source, included):
    assert fault(Path(source), included)
