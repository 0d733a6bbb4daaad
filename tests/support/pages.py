"""The pages of the manual, and the blocks of code in them."""

import re
from typing import NamedTuple

from project import ROOT

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]
_FENCED = re.compile(r"^ *(```+|~~~+)(.*)\n((?s:.*?))^ *\1$", re.MULTILINE)


class Block(NamedTuple):
    language: str
    code: str
    line: int


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page):
    text = read(page)
    return [Block(found[2], found[3], text.count("\n", 0, found.start(3)) + 1) for found in _FENCED.finditer(text)]


def samples(page, language):
    return [block.code for block in blocks(page) if block.language == language]


def pages_with(language):
    return [page for page in PAGES if samples(page, language)]


def prose(page):
    return _FENCED.sub("", read(page))
