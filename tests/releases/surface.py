"""Prints what scripts and the bindings' users rely on, one fact a line. Its argument is a copy of a release's files."""

import enum
import inspect
import json
import re
import sys
from pathlib import Path

from project import ROOT, built, run

import owstream

# The constructors of other classes are the library's own.
MADE_BY_USERS = {
    "Box",
    "Entity",
    "Frustum",
    "Http",
    "PackWriter",
    "Portal",
    "SimulatedClock",
    "Sphere",
    "Tile",
    "World",
}


def cli(*arguments, folder=None):
    return run(built("OWSTREAM_CLI"), *arguments, cwd=folder).stdout


def flags():
    for command in re.findall(r"^  (\w+)  ", cli("--help").partition("Commands:")[2], re.MULTILINE):
        for names in re.findall(r"^  (-\S+)", cli(command, "--help"), re.MULTILINE):
            yield from (f"flag {command} {name}" for name in names.split(","))


def keys_in(value, prefix):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{prefix}.{key}"
            yield from keys_in(inner, f"{prefix}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from keys_in(inner, f"{prefix}[]")


def json_keys(folder):
    replay = ["world.ows", "walk.csv", "--radius", "8"]
    for arguments in (
        ["info", "world.ows"],
        ["path", "walk.csv"],
        ["replay", *replay, "--events", "events.jsonl"],
        ["tune", *replay],
    ):
        yield from keys_in(json.loads(cli(*arguments, "--json", folder=folder)), f"json {arguments[0]}")
    for event in map(json.loads, (folder / "events.jsonl").read_text().splitlines()):
        yield from keys_in(event, "json event")
    cli("generate", "terrain", "-o", "hills.ows", "--cells", "1x1", folder=folder)
    for arguments in (["world.ows", "--save", "game.save"], ["hills.ows"]):
        for line in map(json.loads, cli("dump", *arguments, folder=folder).splitlines()):
            yield from keys_in(line, f"json dump {line['type']}")


def parameters(name, function):
    yield f"python {name}"
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name == "self":
            continue
        by_place = parameter.kind == parameter.POSITIONAL_OR_KEYWORD
        yield f"python {name} takes {parameter.name}" + (f" at {place}" if by_place else "")
        if parameter.default is not parameter.empty:
            yield f"python {name} may omit {parameter.name}"


def python_class(name, kind):
    if issubclass(kind, enum.Enum):
        yield from (f"python {name}.{member}" for member in kind.__members__)
        return
    for base in kind.__mro__:
        if base.__name__ in owstream.__all__:
            yield f"python {name} is {base.__name__}"
        if not base.__module__.startswith("owstream"):
            continue
        for member in {*vars(base), *inspect.get_annotations(base)}:
            value = getattr(kind, member, None)
            if member.startswith("_") and member not in ("__init__", "__enter__", "__iter__", "__len__"):
                continue
            if not inspect.isfunction(value):
                yield f"python {name}.{member}"
            elif member != "__init__" or name in MADE_BY_USERS:
                yield from parameters(f"{name}.{member}", value)


def python_names():
    for name in owstream.__all__:
        value = getattr(owstream, name)
        yield f"python {name}"
        if inspect.isclass(value):
            yield from python_class(name, value)
        elif inspect.isfunction(value):
            yield from parameters(name, value)


def engine_names():
    """The hand-written wrappers. Their raw declarations follow the C headers."""
    for path in sorted((ROOT / "bindings" / "csharp").glob("*.cs")):
        owner = None
        for line in [] if path.name.endswith(".g.cs") else path.read_text().splitlines():
            if kind := re.match(r"    (?=\w)(public)?[\w ]*(?:class|struct|enum) (\w+)", line):
                owner = kind[2] if kind[1] else None
            elif owner and (member := re.match(r"        public [^(={]*?(\w+(?:, \w+)*)(?:<\w+>)? ?[(={;]", line)):
                yield from (f"csharp {owner}.{name}" for name in member[1].split(", "))
    for path in sorted((ROOT / "bindings" / "lua" / "owstream").glob("*.lua")):
        yield from (f"lua {name}" for name in re.findall(r"^ *function ([A-Z]\w+[.:][a-z]\w*)", path.read_text(), re.M))


def surface(folder):
    return sorted({*flags(), *json_keys(folder), *python_names(), *engine_names()})


if __name__ == "__main__":
    print("\n".join(surface(Path(sys.argv[1]))))
