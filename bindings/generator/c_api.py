"""Reads the public headers into a model from which any language's declarations can be written.

Every header in the folder is read, so a new header or function needs no edit here.
"""

import re
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from pycparser import CParser, c_ast, c_generator

INCLUDE_DIR = Path(__file__).resolve().parents[2] / "include" / "owstream"

_STDINT = "".join(f"typedef int {sign}int{bits}_t;" for sign in ("", "u") for bits in (8, 16, 32, 64))
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_NOT_C = re.compile(r"^#ifdef __cplusplus$.*?^#endif|^[ \t]*#(?:\\\n|[^\n])*|\bOWS_API\b", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Type:
    """A C type. `kind` is "name", "pointer", "array", "function", "struct", "union" or "enum"."""

    kind: str
    text: str  # As in a cast: "const ows_key *".
    name: str = ""  # For a name or a tag.
    target: "Type | None" = None  # What is pointed to, the element, or the result.
    length: str = ""
    parameters: "tuple[Variable, ...]" = ()


@dataclass(frozen=True)
class Variable:
    """A field, a parameter or a typedef."""

    name: str
    type: Type
    is_bit_field: bool = False


@dataclass(frozen=True)
class Struct:
    name: str
    fields: tuple[Variable, ...]

    @property
    def is_growable(self) -> bool:
        return self.fields[0].name == "struct_size"


@dataclass(frozen=True)
class Function:
    name: str
    type: Type
    comment: str


@dataclass
class Api:
    """All public declarations, each after those that it uses."""

    headers: list[Path]
    constants: dict[str, str] = field(default_factory=dict)  # To the value as written; "" if there is none.
    typedefs: list[Variable] = field(default_factory=list)
    structs: list[Struct] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
    declarations: str = ""  # Plain C without a preprocessor, as cffi and LuaJIT take it.


def read_api(folder: Path = INCLUDE_DIR) -> Api:
    """Parses every header in `folder`."""
    texts = {path.name: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.h"))}
    includes = {name: re.findall(r"#include <owstream/(.+?)>", text) for name, text in texts.items()}
    order = list(TopologicalSorter(includes).static_order())
    source = "".join(f'\n#line 1 "{name}"\n{_without_preprocessor(texts[name])}' for name in order)
    nodes = [node for node in CParser().parse(_STDINT + source).ext if node.coord.file in texts]

    api = Api([folder / name for name in order], declarations=_text(c_ast.FileAST(nodes)))
    for node in nodes:
        _add(api, node, texts[node.coord.file])
    return api


def _without_preprocessor(text: str) -> str:
    """Keeps line numbers as they are."""
    for pattern in (_COMMENT, _NOT_C):
        text = pattern.sub(lambda match: " " + "\n" * match[0].count("\n"), text)
    return text


def _text(node: Any) -> str:
    return str(c_generator.CGenerator().visit(node))


def _add(api: Api, node: Any, header: str) -> None:
    body = node.type.type if isinstance(node.type, c_ast.TypeDecl) else node.type
    if isinstance(body, c_ast.Enum):
        api.constants.update({item.name: _text(item.value) if item.value else "" for item in body.values.enumerators})
        if node.name:
            api.typedefs.append(_variable(node))
    elif isinstance(node, c_ast.Typedef):
        if isinstance(body, c_ast.Struct) and body.decls:
            api.structs.append(Struct(node.name, tuple(map(_variable, body.decls))))
        else:
            api.typedefs.append(_variable(node))
    elif isinstance(body, c_ast.FuncDecl):
        api.functions.append(Function(node.name, _type(body), _comment_before(header, node.coord.line)))
    else:
        raise ValueError(f"{node.coord}: a public header may hold only typedefs, enumerators and functions.")


def _comment_before(header: str, line: int) -> str:
    before = "\n".join(header.split("\n")[: line - 1])
    if not before.endswith("*/"):
        return ""
    return re.sub(r"\s*\n\s*\*", "", before[before.rindex("/*") : -2]).strip("/* ")


def _variable(node: Any) -> Variable:
    return Variable(node.name or "", _type(node.type), getattr(node, "bitsize", None) is not None)


def _type(node: Any, declarator: str = "") -> Type:
    if isinstance(node, c_ast.PtrDecl):
        star = "*" + "".join(f"{qualifier} " for qualifier in node.quals) + declarator
        if isinstance(node.type, (c_ast.FuncDecl, c_ast.ArrayDecl)):
            star = f"({star})"
        return Type("pointer", _type(node.type, star).text, target=_type(node.type))
    if isinstance(node, c_ast.ArrayDecl):
        length = _text(node.dim) if node.dim else ""
        return Type("array", _type(node.type, f"{declarator}[{length}]").text, target=_type(node.type), length=length)
    if isinstance(node, c_ast.FuncDecl):
        listed = [_variable(parameter) for parameter in node.args.params] if node.args else []
        text = _type(node.type, f"{declarator}({', '.join(item.type.text for item in listed)})").text
        parameters = tuple(item for item in listed if item.type.text != "void")
        return Type("function", text, target=_type(node.type), parameters=parameters)

    base = node.type if isinstance(node, c_ast.TypeDecl) else node
    if isinstance(base, c_ast.IdentifierType):
        kind, name, tag = "name", " ".join(base.names), ""
    else:
        kind = tag = type(base).__name__.lower()
        name = base.name or ""
    words = [*getattr(node, "quals", []), tag, name, declarator]
    return Type(kind, " ".join(filter(None, words)).strip(), name)
