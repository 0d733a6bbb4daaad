"""What the manual names and links to exists, and it leaves out no function."""

import re

import pytest
from c_api import read_api
from pages import PAGES, prose, read
from project import ROOT

API = read_api()
HEADERS = "".join(header.read_text(encoding="utf-8") for header in API.headers)
DECLARED = {*API.constants, *(item.name for item in [*API.typedefs, *API.structs, *API.functions])}


def c_names(text):
    return set(re.findall(r"\b(?:ows_[a-z_]+|OWS_[A-Z0-9_]+)\b(?<!_)", text))


def test_every_c_name_is_declared():
    for name, text in {"the headers": HEADERS, **{page: read(page) for page in PAGES}}.items():
        assert c_names(text) - DECLARED <= {"OWS_API", "OWS_STATIC", "OWS_BUILDING"}, name


def test_every_function_is_on_some_page():
    assert {function.name for function in API.functions} - c_names("".join(map(read, PAGES))) == set()


@pytest.mark.parametrize(
    ("language", "definition"),
    [
        ("python", r"(?:class |def |self\.)(\w+)"),
        ("csharp", r"public .*"),
        ("lua", r"function \w+[:.](\w+)|World\.(\w+)"),
    ],
)
def test_a_binding_has_the_methods_in_its_reference(language, definition):
    files = (path for path in (ROOT / "bindings" / language).rglob("*") if path.suffix in (".py", ".cs", ".lua"))
    defined = {*re.findall(r"\w+", str([re.findall(definition, path.read_text(encoding="utf-8")) for path in files]))}
    table = re.search(r"^\| for \|.*?\n\n", read(f"docs/{language}.md"), re.MULTILINE | re.DOTALL)[0]
    # In Lua's table, a word without brackets may be a field.
    named = {*re.findall(r"`(?:\w+[.:])?(\w+)" + ("[({]" if language == "lua" else "[`(]"), table)}
    assert len(named) > 40
    assert named - defined - {"foreach"} == set()


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
