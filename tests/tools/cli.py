"""Runs the built command, and makes the inputs that several suites need."""

import csv
import json
import subprocess

import pytest
from project import REAL_DATA, built, run


def command(*arguments):
    return [str(part) for part in (built("OWSTREAM_CLI"), *arguments)]


def owstream(*arguments, status=0, **options):
    return run(*command(*arguments), status=status, encoding="utf-8", errors="replace", timeout=120, **options)


def refusal(*arguments):
    """The message of a command that must end with status 2 and no result."""
    process = owstream(*arguments, status=2)
    assert process.stdout == ""
    assert process.stderr.startswith("owstream: ")
    return process.stderr


def as_json(*arguments, **options):
    return json.loads(owstream(*arguments, "--json", **options).stdout)


def json_lines(text):
    return json.loads("[" + ",".join(text.splitlines()) + "]")


def cat(world, cell, *options):
    arguments = command("cat", world, "--cell", ",".join(map(str, cell)), *options)
    return subprocess.run(arguments, capture_output=True, check=True).stdout


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def number_or_text(text):
    try:
        return float(text)
    except ValueError:
        return text


def real_files(kind):
    """A pytest parameter for each real file of a kind, with the facts that are known of it."""
    table = REAL_DATA / "expected.tsv"
    if not table.exists():
        return [pytest.param(None, None, marks=[pytest.mark.real, pytest.mark.skip(reason=f"{REAL_DATA} is absent")])]
    facts = {}
    for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t"):
        if row["kind"] == kind:
            facts.setdefault(row["file"], {})[row["fact"]] = number_or_text(row["value"])
    return [pytest.param(REAL_DATA / name, known, id=name, marks=pytest.mark.real) for name, known in facts.items()]
