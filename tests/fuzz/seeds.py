"""Writes each fuzz target's first inputs and its dictionary: seeds.py FOLDER"""

import math
import re
import struct
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import packet_seeds
import project_seeds
import scene_seeds
import terrain_seeds
import text_seeds
import world_seeds

TOOLS = Path(__file__).resolve().parents[2] / "tools"

EDGES = [0, 255, 256, 65535, 2**20, 2**28, 2**30, 2**31 - 1, 2**31, 2**32 - 1, 2**62, 2**63, 2**64 - 1]
REALS = [5e-324, 1e-300, 1e-9, 1e9, 3.4e38, 1e300, 1.7e308, -1.7e308, math.inf, math.nan]
BINARY_WORDS = [struct.pack("<I" if edge < 2**32 else "<Q", edge) for edge in EDGES]
BINARY_WORDS += [struct.pack("<d", real) for real in REALS] + [b"\xff\xff\x7f\x7f", b"\0\0\xc0\x7f"]
BINARY_WORDS += [b"owstream." + name for name in (b"tiles", b"entities", b"seed", b"deleted/", b"generator ")]
TEXT_WORDS = [str(number).encode() for edge in EDGES + REALS for number in (edge, -edge)]
TEXT_WORDS += [b"\xef\xbb\xbf", b"\xc2\xa0", b"\r\n", b"\\u0000", b"\\ud800", b"&#0;", b"<![CDATA[", b"]]>", b"null"]
RECORDING_WORDS = [b'"main"', b'"cave"', b'9,1,"main",0,0,0,0\n', b'#["wait",1,0]\n', b'#["remove",1]\n']


def words_in(*patterns: str) -> Iterator[bytes]:
    """The short string literals of a reader's source: its keys, tags and keywords."""
    for pattern in patterns:
        for source in sorted(TOOLS.glob(pattern)):
            yield from re.findall(rb'"([\w#.:!-]{2,24})"', source.read_bytes())


def with_values(words: Iterator[bytes]) -> list[bytes]:
    """Each word alone, and as a whole member of JSON or attribute of XML."""
    return [form % word for word in words for form in (b"%s", b'"%s":1,', b' %s="1"')]


TARGETS = {
    "pack": (world_seeds.packs, [*BINARY_WORDS, b"\n>>>patch.ows\n"]),
    "chunk": (world_seeds.chunks, BINARY_WORDS),
    "save": (world_seeds.saves, BINARY_WORDS),
    "packets": (packet_seeds.packets, BINARY_WORDS),
    "recording": (text_seeds.recordings, [*TEXT_WORDS, *RECORDING_WORDS, *words_in("replay/script/*.cpp")]),
    "paths": (text_seeds.paths, [*TEXT_WORDS, *words_in("replay/paths/*.cpp", "common/table/*.cpp")]),
    "importers": (text_seeds.imports, TEXT_WORDS + with_values(words_in("import/**/*.cpp"))),
    "terrain": (terrain_seeds.inputs, [*BINARY_WORDS, *TEXT_WORDS, *words_in("import/terrain/*.cpp")]),
    "scenes": (scene_seeds.inputs, TEXT_WORDS + with_values(words_in("import/scenes/**/*.cpp"))),
    "project": (project_seeds.inputs, TEXT_WORDS + with_values(words_in("import/project/*.cpp"))),
}


def main() -> None:
    folder = Path(sys.argv[1])
    for name, (make, words) in TARGETS.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            for number, seed in enumerate(make(Path(scratch))):
                (folder / name / str(number)).write_bytes(seed)
        lines = ('"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in sorted(set(words)))
        (folder / f"{name}.dict").write_text("".join(lines), encoding="ascii")
    world_seeds.write_sample_world(folder / "world.ows")


if __name__ == "__main__":
    main()
