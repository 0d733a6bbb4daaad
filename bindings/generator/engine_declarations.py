"""Rewrites the declarations of the C# and Lua bindings. They are committed, so that using one is copying a folder."""

import re
from pathlib import Path

import csharp_declarations
from c_api import Api, read_api

BINDINGS = Path(__file__).resolve().parents[1]


def render_lua(api: Api) -> str:
    """LuaJIT reads C. Only the layout is changed here, so that it does not depend on the version of pycparser."""
    text = re.sub(r"\s+\{", " {", api.declarations)
    lines = "\n".join(line.rstrip() for line in text.splitlines() if line.strip())
    head = "-- Written from include/owstream by `tools/dev abi`. The headers document these names."
    return f"{head}\nreturn [==[\n{lines}\n]==]\n"


def render_all(api: Api) -> dict[Path, str]:
    return {
        BINDINGS / "csharp" / "Native.g.cs": csharp_declarations.render(api),
        BINDINGS / "lua" / "owstream" / "declarations.lua": render_lua(api),
    }


def main() -> None:
    for path, text in render_all(read_api()).items():
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8", newline="\n")
            print(f"{path.relative_to(BINDINGS.parent)}: rewritten")


if __name__ == "__main__":
    main()
