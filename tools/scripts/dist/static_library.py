#!/usr/bin/env python3
"""Joins the static library and the third-party libraries that it needs into one.

A game may link its own zstd, SQLite, libcurl or OpenSSL, of any version. So the copies in here must neither clash with
the game's nor be replaced by them.
"""

import argparse
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Binutils:
    triplet: str
    folder: Path

    def __call__(self, tool: str, *arguments: str | Path, script: str | None = None) -> str:
        command = [f"{self.triplet}-{tool}", *arguments]
        return subprocess.run(
            command, cwd=self.folder, input=script, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    def defined(self, *libraries: Path) -> set[str]:
        return set(
            self("nm", "--quiet", "--extern-only", "--defined-only", "--format=just-symbols", *libraries).split()
        )


def join_elf(run: Binutils, own: Path, others: list[Path], output: Path) -> None:
    """Makes one object, in which only the C API is global."""
    api = [f"--undefined={name}" for name in sorted(run.defined(own)) if name.startswith("ows_")]
    # Out of their groups, inline functions are no longer the linker's to exchange for the game's copies.
    options = ["--relocatable", "--force-group-allocation", "-d", "--gc-sections", "--strip-debug", *api]
    run("ld", *options, "-o", "owstream.o", "--whole-archive", own, "--no-whole-archive", "-(", *others, "-)")
    run("objcopy", "--wildcard", "--keep-global-symbol=ows_*", "owstream.o")
    run("ar", "rcsD", output, "owstream.o")


def join_coff(run: Binutils, own: Path, others: list[Path], output: Path) -> None:
    """Gives the C libraries' symbols a prefix. COFF cannot make a symbol local that several objects share."""
    members = ""
    for number, library in enumerate([own, *others]):
        # A script of ar cannot quote a path. The link is to the folder, since a thin archive's objects lie beside it.
        (run.folder / f"folder{number}").symlink_to(library.parent)
        members += f"addlib folder{number}/{library.name}\n"
    run("ar", "-M", script=f"create joined.a\n{members}save\nend\n")

    # C++ names stay, since the linker finds an inline function's unwind tables by its name.
    names = {name for name in run.defined(*others) if name.isidentifier() and not name.startswith(("_Z", "__"))}
    # MinGW reaches another object's variable through a pointer, which the linker merges by name.
    renames = (f"{kind}{name} {kind}owstream_{name}\n" for name in sorted(names) for kind in ("", ".refptr."))
    (run.folder / "renames").write_text("".join(renames), encoding="utf-8")
    run("objcopy", "--enable-deterministic-archives", "--redefine-syms=renames", "joined.a", output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triplet", required=True, help="what the names of the platform's binutils start with")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("libraries", type=Path, nargs="+", help="owstream's, and then the others")
    args = parser.parse_args()

    own, *others = (library.resolve() for library in args.libraries)
    args.output.unlink(missing_ok=True)
    join = join_coff if "mingw" in args.triplet else join_elf
    with tempfile.TemporaryDirectory() as folder:
        join(Binutils(args.triplet, Path(folder)), own, others, args.output.resolve())


if __name__ == "__main__":
    main()
