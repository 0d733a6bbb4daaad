"""The manual's C is compiled and linked, its Python is run, and its JSON is parsed."""

import json
import re
import sys
from pathlib import Path

import pytest
from pages import PAGES, Block, blocks, pages_with, samples
from project import CC, ROOT, built, run

import owstream

# Each language, and the only page that may have it if another suite checks it. `text` is for what is not code.
LANGUAGES = {
    **dict.fromkeys(["c", "python", "json", "text"]),
    **dict.fromkeys(["sh", "console", "csv"]),  # test_commands.py
    **dict.fromkeys(["cmake", "meson", "ini"], "docs/installing.md"),  # tests/install
    "csharp": "docs/csharp.md",  # tests/engines
    "lua": "docs/lua.md",
    "gdscript": "docs/godot.md",  # tests/godot
}
WARNINGS = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
UNUSED = ["-Wno-unused", "-Wno-unused-parameter"]
FUNCTION = re.compile(r"^static [^\n]*\{\n.*?^\}\n", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES)
def test_every_block_is_of_a_language_that_is_checked(page):
    for block in blocks(page):
        assert LANGUAGES.get(block.language, "none") in (None, page), f"{page}:{block.line}: {block.language!r}"


def c_program(page, fragments):
    """Functions go to the top. Each fragment's statements go in a scope inside the last, and so see its variables."""
    functions, statements = [], []
    for _, code, line in fragments:
        for found in FUNCTION.finditer(code):
            offset = code.count("\n", 0, found.start())
            functions.append(f'#line {line + offset} "{page}"\n{found[0]}')
        rest = FUNCTION.sub(lambda found: "\n" * found[0].count("\n"), code)
        statements.append(f'{{\n#line {line} "{page}"\n{rest}')
    return "\n".join(['#include "context.h"', *functions, "int main(void)", *statements, "}" * len(statements), ""])


def build(source, folder, *options, status=0):
    includes = f"-I{ROOT / 'include'}", f"-I{Path(__file__).parent}"
    link = built("OWSTREAM_LIBRARY"), "-Wl,--allow-shlib-undefined", "-o", folder / "sample"
    return run(*CC, *WARNINGS, *options, *includes, "-xc", "-", "-xnone", *link, input=source, status=status).stderr


@pytest.mark.parametrize("page", pages_with("c"))
def test_c_builds(page, tmp_path):
    found = [block for block in blocks(page) if block.language == "c"]
    for whole in (block for block in found if "int main(" in block.code):
        build(whole.code, tmp_path)
    if fragments := [block for block in found if "int main(" not in block.code]:
        build(c_program(page, fragments), tmp_path, *UNUSED)


def test_a_wrong_fragment_is_noticed_at_its_line(tmp_path):
    wrong = Block("c", "static void f(void) {\n}\nows_world_close(world, &error);\n", 40)
    assert "page.md:42" in build(c_program("page.md", [wrong]), tmp_path, *UNUSED, status=1)


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_runs_in_order(page, tmp_path):
    with owstream.PackWriter(tmp_path / "served.ows") as pack:
        pack.add_layer("ground", (1, 1))
    # No test reaches out to a network, so a file stands in for a URL.
    code = re.sub(r'"https?://[^"]*"', '"served.ows"', "\n".join(samples(page, "python")))
    run_tests = "[test() for name, test in list(globals().items()) if name.startswith('test_')]"
    (tmp_path / "samples.py").write_text(f"import owstream\n{code}\n{run_tests}\n", encoding="utf-8")
    assert run(sys.executable, "-W", "error", "samples.py", cwd=tmp_path).stderr == ""


@pytest.mark.parametrize("page", pages_with("json"))
def test_json_parses(page):
    assert all(json.loads(sample) for sample in samples(page, "json"))
