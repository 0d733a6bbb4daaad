"""The rules that keep the headers usable from every language, and able to grow."""

import re

import pytest
from c_api import INCLUDE_DIR, read_api
from project import CC, CXX, run

HEADERS = sorted(path.name for path in INCLUDE_DIR.glob("*.h"))
SCALARS = re.compile(r"u?int(8|16|32|64)_t|float|double|char|void")
STRICT = ["-pedantic", "-Wall", "-Wextra", "-Wundef", "-Wpadded", "-Werror", "-fsyntax-only", f"-I{INCLUDE_DIR.parent}"]


def faults_in_type(api, ctype, in_signature=False):
    typedefs = {typedef.name for typedef in api.typedefs}
    structs = {struct.name: struct for struct in api.structs}
    if ctype.kind == "function":
        for part in [ctype.target, *(parameter.type for parameter in ctype.parameters)]:
            yield from faults_in_type(api, part, in_signature=True)
    elif ctype.kind == "pointer" and ctype.target.name in structs:
        return
    elif ctype.target:
        yield from faults_in_type(api, ctype.target)
    elif ctype.kind in ("union", "enum"):
        yield ctype.kind
    elif ctype.name in structs:
        if in_signature or structs[ctype.name].is_growable:
            yield "struct by value"
    elif ctype.name not in typedefs and not SCALARS.fullmatch(ctype.name):
        yield "no fixed width"


def faults(api):
    fields = [field for struct in api.structs for field in struct.fields]
    for item in [*api.typedefs, *api.functions, *fields]:
        yield from (f"{item.name}: {fault}" for fault in faults_in_type(api, item.type))
    yield from (f"{field.name}: bit-field" for field in fields if field.is_bit_field)
    yield from (f"{name}: no explicit value" for name, value in api.constants.items() if not value)
    names = [*api.constants, *(item.name for item in [*api.typedefs, *api.structs, *api.functions])]
    yield from (f"{name}: no prefix" for name in names if not name.startswith(("ows_", "OWS_")))
    for function in api.functions:
        yield from (f"{function.name}: no {note}" for note in ("Threads:", "Blocks:") if note not in function.comment)
        last = [parameter.type.text for parameter in function.type.parameters[-1:]]
        if function.type.target.name == "ows_status" and last != ["ows_error *"]:
            yield f"{function.name}: no error"
    for header in api.headers:
        macros = re.findall(r"#\s*define (\w+)", header.read_text())
        yield from (f"{name}: macro" for name in macros if not re.fullmatch(r"OWS_API|OWSTREAM_\w+_H", name))


def test_the_headers_keep_the_rules():
    assert list(faults(read_api())) == []


@pytest.mark.parametrize(
    ("declaration", "fault"),
    [
        ("typedef struct ows_a { _Bool on; } ows_a;", "on: no fixed width"),
        ("typedef struct ows_a { long n[2]; } ows_a;", "n: no fixed width"),
        ("typedef enum ows_e { OWS_E = 1 } ows_e;", "ows_e: enum"),
        ("typedef struct ows_a { union { float f; } u; } ows_a;", "u: union"),
        ("typedef struct ows_a { uint32_t n : 3; } ows_a;", "n: bit-field"),
        ("typedef struct ows_a { float x; } ows_a; typedef void (*ows_fn)(ows_a a);", "ows_fn: struct by value"),
        ("enum { OWS_FIRST };", "OWS_FIRST: no explicit value"),
        ("#define OWS_LIMIT 3", "OWS_LIMIT: macro"),
        ("typedef uint64_t handle;", "handle: no prefix"),
        ("/** Threads: any. */\nOWS_API void ows_go(void);", "ows_go: no Blocks:"),
        ("typedef int32_t ows_status;\n/** Threads: Blocks: */\nows_status ows_go(void);", "ows_go: no error"),
    ],
)
def test_each_rule_can_fail(tmp_path, declaration, fault):
    (tmp_path / "bad.h").write_text(declaration + "\n")
    assert list(faults(read_api(tmp_path))) == [fault]


@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize(
    "compiler",
    [[*CC, "-xc", "-std=c99", "-Wstrict-prototypes"], [*CXX, "-xc++", "-std=c++11"], [*CXX, "-xc++", "-std=c++20"]],
    ids=["c99", "c++11", "c++20"],
)
def test_a_header_compiles_alone_and_has_no_implicit_padding(compiler, header):
    assert run(*compiler, *STRICT, "-", input=f"#include <owstream/{header}>\n" * 2).stderr == ""


def test_failures_and_only_failures_are_negative():
    constants = read_api().constants
    assert all(int(value) < 0 for name, value in constants.items() if name.startswith("OWS_ERROR_"))
    others = ("OWS_OK", "OWS_POLL_FIRST", "OWS_STARTED", "OWS_UPLOAD_FIRST")
    assert [constants[name] for name in others] == ["0", "1", "2", "3"]


def test_growable_structs_are_whole_words():
    growable = [struct for struct in read_api().structs if struct.is_growable]
    assert {struct.fields[0].type.text for struct in growable} == {"uint32_t"}
    source = [f"#include <owstream/{header}>" for header in HEADERS]
    source += [f'_Static_assert(sizeof({struct.name}) % 8 == 0, "{struct.name}");' for struct in growable]
    run(*CC, "-xc", "-std=c11", *STRICT, "-", input="\n".join(source) + "\n")
