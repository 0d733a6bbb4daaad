"""Who may include what."""

import os
import re
from pathlib import Path

import pytest
from project import ROOT

# A folder of src/ includes only itself and those before it.
LAYERS = [
    *("base", "grid", "format", "platform"),
    *("interest", "predict", "residency"),
    *("exec", "io", "pack", "save", "content", "world", "features", "capi"),
]
PUBLIC_ONLY = ("tools", "bindings", "examples")
# These are state machines. Standard C++ headers have no dot or slash in their names.
PURE = ("interest", "predict", "residency")
PURE_USES = ("base", "grid", "owstream", *PURE)
IMPURE = re.compile(r"thread|mutex|shared_mutex|condition_variable|future|chrono|ctime|filesystem|fstream|.*[./].*")
# The other features that a feature builds on.
FEATURE_USES = {
    "entities": ["assets", "shows"],
    "generators": ["scopes"],
    "live": ["assets", "entities", "states"],
    "replica": ["entities", "tiles"],
    "subscriptions": ["entities", "tiles"],
    "scopes": ["entities", "regions"],
    "states": ["shows"],
    "visibility": ["entities", "shows"],
}
# All that a feature sees of the world.
FEATURE_VIEW = (
    "world/feature.hpp",
    "world/chunks.hpp",
    "world/chunk_access.hpp",
    "world/edits.hpp",
    "world/settings.hpp",
)
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)


def feature_fault(feature, included):
    folder, _, rest = included.partition("/")
    if folder == "world" and included not in FEATURE_VIEW:
        return "a feature sees only the hooks, the chunks, the edits and the settings"
    if folder == "features" and rest.partition("/")[0] not in (feature, *FEATURE_USES.get(feature, ())):
        return "it does not build on that feature"
    return None


def fault(source, included):
    """Why `source`, a path from the project's root, may not include `included`; or None."""
    top, folder = source.parts[:2]
    target = Path(os.path.normpath(source.parent / included))
    if included.startswith("boost/") and (top, folder) not in (
        ("src", "platform"),
        ("src", "exec"),
        ("tools", "common"),
    ):
        return "only src/platform, src/exec and tools/common see Boost"
    if ".." in included and target.parts[0] == "src":
        included = "/".join(target.parts[1:])
    other = included.removeprefix("src/").partition("/")[0] if "/" in included else None

    if top != "src":
        return "it must use the public headers alone" if other in LAYERS else None
    if folder not in LAYERS:
        return "its folder has no place in the layers"
    if other in LAYERS and LAYERS.index(other) > LAYERS.index(folder):
        return f"src/{other} is above it"
    if folder in PURE and other not in PURE_USES and IMPURE.fullmatch(included):
        return "a pure folder has no threads, clock, files or third-party code"
    return feature_fault(source.parts[2], included) if folder == "features" else None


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


def test_no_header_includes_boost():
    assert [path for path in sources("src") if path.suffix == ".hpp" and "<boost/" in path.read_text()] == []


def test_the_architecture_lists_the_layers_in_their_order():
    text = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| `(\w+)` \|", text, re.MULTILINE)[: len(LAYERS)] == LAYERS


def test_only_the_library_and_its_tests_build_with_private_headers():
    builds = [path for top in PUBLIC_ONLY for path in (ROOT / top).rglob("meson.build")]
    assert [path for path in builds if re.search("owstream_private_dep|private_include", path.read_text())] == []


@pytest.mark.parametrize(
    ("source", "included"),
    [
        ("src/grid/key.cpp", "residency/budget.hpp"),
        ("src/grid/key.cpp", "../world/world.hpp"),
        ("src/features/tiles/plane.cpp", "capi/world.hpp"),
        ("src/features/tiles/plane.cpp", "world/streamer.hpp"),
        ("src/features/tiles/plane.cpp", "features/entities/entities.hpp"),
        ("src/world/world.cpp", "features/tiles/plane.hpp"),
        ("src/residency/budget.cpp", "format/codec.hpp"),
        ("src/predict/motion.cpp", "platform/clock.hpp"),
        ("src/interest/window.cpp", "chrono"),
        ("src/residency/budget.cpp", "zstd.h"),
        ("src/io/http/version.cpp", "pack/slicing.hpp"),
        ("src/pack/read/pack.cpp", "boost/asio.hpp"),
        ("src/unplaced/thing.cpp", "vector"),
        ("tools/cli/main.cpp", "base/error.hpp"),
        ("examples/minimal/minimal.c", "../../src/grid/key.hpp"),
    ],
)
def test_a_wrong_include_is_refused(source, included):
    assert fault(Path(source), included)
