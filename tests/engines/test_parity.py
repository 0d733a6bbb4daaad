"""What Python's classes use of the C API, those of C# and Lua use too, but for the exceptions here."""

import re

import pytest
from c_api import read_api
from project import ROOT

API = read_api()
FIELDS = {field.name for struct in API.structs for field in struct.fields}
NAMES = {*API.constants, *(function.name for function in API.functions), *FIELDS}
COMMENTS = {"py": r'"""(?s:.*?)"""|#.*', "cs": r"//.*", "lua": r"--.*"}

# Each reason, and the names that it excuses.
BOTH = {
    "Every error comes with a sentence of its own.": "ows_status_text",
    "Only Python's simulated clock delays reads.": "pace OWS_REQUEST_BLOCKING",
    "Events are polled, so the game keeps its own frame budget.": "on_event frame_budget_s",
}
EXCEPTIONS = {
    "csharp": BOTH,
    "lua": {
        **BOTH,
        "These run on workers, from which LuaJIT cannot be called.": (
            r"ows_generator_\w+ OWS_GENERATOR_\w+ generate inputs input_count reach ows_request_complete source"
            " max_chunk_bytes max_requests prepare prepared dispose file_reader read buffer clock on_zone_begin"
            " on_zone_end kernel"
        ),
        "A world belongs to one Lua state, so there is no other thread to lock out.": (
            r"ows_region_\w+ ows_scope_\w+ OWS_UNLOCK_DISCARD regions region_count reads"
        ),
        "stats() gives any field of ows_stats by its name.": " ".join(
            field.name for struct in API.structs if struct.name == "ows_stats" for field in struct.fields
        ),
    },
}


def code_of(language, suffix):
    """The hand-written code. C#'s generated enums and statistics count too, but not its raw declarations."""
    paths = [path for path in (ROOT / "bindings" / language).rglob(f"*.{suffix}") if "declarations" not in path.name]
    text = "\n".join(path.read_text(encoding="utf-8") for path in paths if not path.name.endswith(".g.cs"))
    for path in (path for path in paths if path.name.endswith(".g.cs")):
        text += path.read_text(encoding="utf-8").partition("namespace Owstream\n")[2]
    return re.sub(COMMENTS[suffix], "", text)


def used_by(language, suffix):
    code = code_of(language, suffix)
    words = set(re.findall(r"\w+", code))
    if language == "csharp":  # A struct that is laid out as C's has its fields in C#'s case.
        words |= {name for name in FIELDS if name.title().replace("_", "") in words}
    if language == "lua":  # native.constants takes all that have a prefix.
        prefixes = (*re.findall(r'constants\("(OWS_\w+)"\)', code), "OWS_TILE_", "OWS_FLIP_")
        words |= {name for name in API.constants if name.startswith(prefixes)}
    return NAMES & words


@pytest.mark.parametrize(("language", "suffix"), [("csharp", "cs"), ("lua", "lua")])
def test_each_function_field_and_flag_that_python_uses_is_used_or_excused(language, suffix):
    in_python = used_by("python", "py")
    assert {"ows_scope_fail", "max_requests", "OWS_GENERATOR_KEEP"} <= in_python
    missing = in_python - used_by(language, suffix)
    for reason, names in EXCEPTIONS[language].items():
        excused = {name for name in missing if re.fullmatch(names.replace(" ", "|"), name)}
        assert excused, f"This excuses nothing: {reason}"
        missing -= excused
    assert sorted(missing) == []
