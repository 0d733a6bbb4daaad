"""The committed declarations of the C# and Lua bindings against the headers."""

from c_api import read_api
from engine_declarations import render_all


def test_the_declarations_are_those_of_the_headers():
    stale = [path.name for path, text in render_all(read_api()).items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "Rewrite them with `tools/dev abi`."
