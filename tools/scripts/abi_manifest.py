"""Rewrites the manifest of the binary interface: one fact a line, each measured or checked by the C compiler."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from c_api import Api, read_api


def _statements(api: Api) -> Iterator[str]:
    def same(expression: str, text: str) -> str:
        return f'_Static_assert(__builtin_types_compatible_p(__typeof__({expression}), {text}), "{expression}");'

    for name in api.constants:
        yield f'printf("constant {name} = %lld\\n", (long long){name});'
    for typedef in api.typedefs:
        yield same(typedef.name, typedef.type.text)
        yield f'puts("typedef {typedef.name}: {typedef.type.text}");'
    for struct in api.structs:
        # A growable struct gains a line for each size that it has had.
        kind = "growable" if struct.is_growable else "frozen"
        yield f'printf("struct {struct.name}: {kind}, size %zu\\n", sizeof({struct.name}));'
        for field in struct.fields:
            member = f"(({struct.name} *)0)->{field.name}"
            yield same(member, field.type.text)
            yield (
                f'printf("field {struct.name}.{field.name}: {field.type.text}, offset %zu, size %zu\\n", '
                f"offsetof({struct.name}, {field.name}), sizeof({member}));"
            )
    for function in api.functions:
        yield same(function.name, function.type.text)
        yield f'puts("function {function.name}: {function.type.text}");'


def layout(api: Api) -> list[str]:
    """Compiles and runs a program that prints every fact of `api`."""
    includes = ["stddef.h", "stdio.h", *(f"owstream/{header.name}" for header in api.headers)]
    source = [*(f"#include <{name}>" for name in includes), "int main(void) {", *_statements(api), "}"]
    compiler = [*shlex.split(os.environ.get("CC", "cc")), "-std=c11", f"-I{api.headers[0].parents[1]}"]
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "manifest")
        program.with_suffix(".c").write_text("\n".join(source) + "\n", encoding="utf-8")
        subprocess.run([*compiler, f"{program}.c", "-o", str(program)], check=True)
        return subprocess.run([program], check=True, capture_output=True, text=True).stdout.splitlines()


def measure(api: Api) -> list[str]:
    """The manifest. A `reserved` field is no promise, so that a later field can take its place."""
    return [line for line in layout(api) if ".reserved: " not in line]


def broken_promises(committed: list[str], current: list[str]) -> list[str]:
    """The committed lines that no longer hold. A growable struct may have grown."""
    now = set(current)
    grown = {line.rpartition(" ")[0]: int(line.rpartition(" ")[2]) for line in current if ": growable, " in line}

    def holds(line: str) -> bool:
        fact, _, size = line.rpartition(" ")
        return line in now or (fact in grown and grown[fact] >= int(size))

    return [line for line in committed if not holds(line)]


def main() -> None:
    path = Path(sys.argv[1])
    committed = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    current = measure(read_api())
    broken = broken_promises(committed, current)
    for line in broken:
        print(f"This breaks programs built against a release that had: {line}", file=sys.stderr)
    lines = sorted({*current, *committed}.difference(broken))
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    print(f"{path}: {len(set(lines).difference(committed))} lines added, {len(broken)} removed")


if __name__ == "__main__":
    main()
