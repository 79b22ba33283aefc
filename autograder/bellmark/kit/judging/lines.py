"""Finding a mistake's line by reading the student's code. None of it runs here."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from bellmark.kit.checking.failure import Place

FIRST = "first: "  # before a pattern that may match several statements
LONGEST = 300  # characters of a statement that a pattern sees, so that none is slow
# Past these, a mistake gets no line. A huge expression can crash Python's parser.
MOST_BYTES, MOST_FILES = 40_000, 40
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
TOO_ODD = (ValueError, RecursionError, MemoryError)  # from code that is deeply nested, or huge
USE_A_VALUE = (ast.BinOp, ast.Compare, ast.Subscript, ast.AugAssign, ast.Call, ast.Return)
COLLECT = (ast.List, ast.ListComp, ast.GeneratorExp)
COMPUTE = (ast.Expr, ast.Assign, ast.AugAssign)

Definition = tuple[str, ast.stmt]  # a file, and a top-level statement of it


class Code:
    """A submission. `modules` gives the module of each function and class that has a stub."""

    def __init__(self, files: Mapping[str, bytes], modules: Mapping[str, str]) -> None:
        self._files, self._modules = files, modules
        self._definitions: dict[str, dict[str, ast.stmt]] = {}  # by name and file. The last counts.
        small = [name for name in files if name.endswith(".py") and len(files[name]) <= MOST_BYTES]
        graded = {f"{module}.py" for module in modules.values()}
        for file in sorted(small, key=lambda name: name not in graded)[:MOST_FILES]:
            with suppress(SyntaxError, *TOO_ODD):
                for node in ast.parse(files[file]).body:
                    for named in getattr(node, "targets", [getattr(node, "target", node)]):
                        if name := getattr(named, "name", getattr(named, "id", "")):
                            self._definitions.setdefault(name, {})[file] = node

    def has(self, place: Place | None) -> bool:
        lines = self._files.get(place.file, b"").splitlines() if place else []
        return place is not None and 1 <= place.line <= len(lines)

    def find(self, function: str, patterns: list[str]) -> Place | None:
        """The statement, in the function or its helpers, that is the only match of a pattern."""
        statements: list[tuple[Place, str]] = []
        with suppress(*TOO_ODD):
            for file, node in self._reached_from(function):
                statements += _statements(file, node, "")
        for pattern in patterns:
            found = [p for p, text in statements if re.search(pattern.removeprefix(FIRST), text)]
            if len(found) == 1 or (found and pattern.startswith(FIRST)):
                return found[0]
        return None

    def helper_without_return(self, function: str) -> Place | None:
        """A helper that ends with no result, although the code computes with it."""
        reached = self._reached_from(function)
        nodes = [inner for _, node in reached for inner in ast.walk(node)]
        read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
        users: list[ast.AST] = [
            n for n in nodes if isinstance(n, USE_A_VALUE + COLLECT) and _called(n) != "print"
        ]
        assignments = (node for node in nodes if isinstance(node, ast.Assign))
        users += [node for node in assignments if getattr(node.targets[0], "id", "") in read]
        used = {_called(child) for node in users for child in ast.iter_child_nodes(node)}
        used.discard(function)
        for file, node in ((file, inner) for file, top in reached for inner in ast.walk(top)):
            if isinstance(node, FUNCTIONS) and node.name in used and (line := _no_return(node)):
                return Place(file, line, node.name)
        return None

    def _reached_from(self, function: str) -> list[Definition]:
        """Its own definition, then those of the helpers and globals that it mentions."""
        own_file = f"{self._modules[function]}.py"
        own = self._definitions.get(function, {}).get(own_file)
        reached: list[Definition] = [(own_file, own)] if own else []
        seen = {function}
        for file, node in reached:  # it grows meanwhile
            nodes = list(ast.walk(node))
            local = {n.arg for n in nodes if isinstance(n, ast.arg)}
            local |= {n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
            for name in (getattr(inner, "id", getattr(inner, "attr", "")) for inner in nodes):
                if name not in seen and name not in local and name in self._definitions:
                    seen.add(name)
                    found = self._definitions[name]
                    if file in found and file != f"{self._modules.get(name)}.py":
                        reached.append((file, found[file]))  # a graded function's copy counts
                    elif name not in self._modules:  # from another file, so a function or a class
                        reached += [(f, n) for f, n in found.items() if hasattr(n, "name")][:1]
        return reached


def _statements(file: str, node: ast.stmt, function: str) -> Iterator[tuple[Place, str]]:
    """Each as "function: statement", in Python's own spelling. Of a block, only its first line."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return  # a docstring
    function = node.name if isinstance(node, FUNCTIONS) else function
    if not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        text = ast.unparse(node).partition("\n")[0][:LONGEST]
        yield Place(file, node.lineno, function), f"{function}: {text}"
    for child in ast.iter_child_nodes(node):
        for inner in child.body if isinstance(child, ast.ExceptHandler) else [child]:
            if isinstance(inner, ast.stmt):
                yield from _statements(file, inner, function)


def _called(node: ast.AST) -> str:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("self"), name)):
            return name
    return ""


def _no_return(function: ast.FunctionDef | ast.AsyncFunctionDef) -> int | None:
    """Its `def` if it returns no value at all, or else a last line that drops what it computed."""
    nodes = list(ast.walk(function))
    if function.decorator_list or any(isinstance(n, (ast.Yield, ast.YieldFrom)) for n in nodes):
        return None
    if not any(isinstance(n, ast.Raise) or (isinstance(n, ast.Return) and n.value) for n in nodes):
        return function.lineno
    ends = function.body[-1:]
    for end in ends:  # it grows meanwhile
        ends += end.body[-1:] + end.orelse[-1:] if isinstance(end, ast.If) else []
    return next((end.lineno for end in ends if isinstance(end, COMPUTE)), None)
