"""The add-on's scripts compile with no warning, and declare every type."""

import re
from itertools import pairwise

from godot_project import SETTINGS

AS_ERRORS = [
    *("untyped_declaration", "unused_variable", "unused_local_constant", "unused_parameter"),
    *("unused_signal", "shadowed_variable", "shadowed_variable_base_class", "shadowed_global_identifier"),
    *("unreachable_code", "standalone_expression", "incompatible_ternary"),
    *("integer_division", "narrowing_conversion", "int_as_enum_without_cast", "static_called_on_instance"),
    *("redundant_await", "confusable_local_declaration", "missing_tool"),
]
STRICT = "\n".join(
    [SETTINGS, "[debug]", 'gdscript/warnings/directory_rules={"res://addons": 1, "res://tests": 0}']
    + [f"gdscript/warnings/{name}=2" for name in AS_ERRORS]
)


def scripts(project):
    return list((project.path / "addons").rglob("*.gd"))


def test_every_script_compiles_with_warnings_as_errors(project):
    project.write("project.godot", STRICT)
    assert project.run("check_scripts.gd")["count"] == len(scripts(project))


def test_that_check_refuses_an_untyped_declaration(project):
    project.write("project.godot", STRICT)
    project.write("addons/owstream/untyped.gd", "extends Node\nvar anything = 1\n")
    project.run("check_scripts.gd", expect=['"anything" has no static type', r"untyped\.gd"])


def test_every_public_member_has_help(project):
    member = re.compile(r"^(?:@export\w*(?:\(.*\))? )?(?:static )?(?:var|func|signal|const|enum) [A-Za-z]")
    for script in scripts(project):
        lines = script.read_text().splitlines()
        if any(line.startswith("class_name") for line in lines):
            bare = [line for above, line in pairwise(lines) if member.match(line) and not above.startswith("##")]
            bare = [line for line in bare if "preload(" not in line]
            assert not bare, script.name
