"""Finding what a file imports, without running it."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")
# Each piece is short and flat, since a huge expression can crash Python's parser.
_IMPORT = re.compile(
    r"""(?:^\ufeff?|[;:])[ \t]{0,99}(
        (?:from[ \t][\w. \t]{1,200})? \bimport\b (?:[ \t]?\([\w,\s]{1,2000}\)|[\w.,* \t]{1,500})
    ) | \b((?:import_module|__import__)\(["'][\w.]{1,200}["'])""",
    re.MULTILINE | re.VERBOSE,
)


def imports(path: str, source: bytes | str) -> Iterator[tuple[str, int]]:
    """Each dotted name that the file may import, and its line. `from a import b` gives `a.b`."""
    package = path.split("/")[:-1]
    for node in _nodes_that_run(source):
        match node:
            case ast.Import(aliases):
                yield from ((alias.name, node.lineno) for alias in aliases)
            case ast.ImportFrom(module, aliases, level):
                start = package[: len(package) + 1 - level] if level else []
                start += [module] if module else []
                yield from ((".".join([*start, alias.name]), node.lineno) for alias in aliases)
            case ast.Call(
                ast.Name("import_module" | "__import__") | ast.Attribute(_, "import_module"),
                [ast.Constant(str(name)), *_],
            ) if not name.startswith("."):
                yield name, node.lineno


def students_imports(path: str, source: bytes) -> set[str]:
    """The same names, for a file that may have a syntax error or be unsafe to parse whole."""
    text = re.sub(r"#.*|\\\r?\n", "", source.decode(errors="replace"))
    pieces = {statement or f"{call})" for statement, call in _IMPORT.findall(text)}
    return {name for piece in pieces for name, _ in imports(path, piece)}


def reached(start: Iterable[T], next_to: Callable[[T], Iterable[T]]) -> set[T]:
    """`start`, and all that it leads to."""
    found = set(start)
    waiting = list(found)
    while waiting:
        new = set(next_to(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def _nodes_that_run(source: bytes | str) -> Iterator[ast.AST]:
    waiting: list[ast.AST] = []
    with suppress(SyntaxError, ValueError):  # whatever runs the file will report it
        waiting.append(ast.parse(source))
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
            waiting += node.orelse
        else:
            waiting += ast.iter_child_nodes(node)
