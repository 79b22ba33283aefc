"""A student's file as a list of top-level statements, each compiled so that it can run alone."""

import __future__

import ast
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType

from bellmark.kit.worker.syntax import parse

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
# Calls that fail once their work is done, and the error that they then raise.
WORK_ONLY_ONCE = {
    **dict.fromkeys(["copytree", "makedirs", "mkdir", "symlink", "touch"], "FileExistsError"),
    **dict.fromkeys(["move", "remove", "rename", "rmdir", "rmtree", "unlink"], "FileNotFoundError"),
}


@dataclass(frozen=True, eq=False)
class Statement:
    code: CodeType
    defines: str  # the function or class, if it is one
    may_be_slow: bool
    lazy_import: str  # "plt", if it imports pyplot and that can wait until a function uses it
    node: ast.stmt
    names: set[str]  # those that it would give a value


@lru_cache(maxsize=64)
def statements_of(source: bytes, path: str) -> list[Statement]:
    """Raises SyntaxError, as importing the file would."""
    module = parse(source, path)
    if any(word.encode() in source for word in (*WORK_ONLY_ONCE, "open(")):
        _Repeatable().visit(module)
    flags, statements = 0, []
    for node in one_import_each(module.body):
        code = compile(ast.Module([node], []), path, "exec", flags, dont_inherit=True)
        flags |= code.co_flags & __future__.annotations.compiler_flag
        defines = node.name if isinstance(node, DEFINITIONS) else ""
        later = _pyplot_alias(node, module)
        statements.append(
            Statement(code, defines, _may_be_slow(node), later, node, names_bound(node))
        )
    return statements


class _Repeatable(ast.NodeTransformer):
    """A file is imported many times, in a folder that may hold what it made at home.

    So a line such as `os.mkdir("results")` counts as done if it finds its work done.
    """

    def visit_Try(self, node: ast.Try) -> ast.AST:
        return node if node.handlers else self.generic_visit(node)  # the student has seen to it

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        match node.value:
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if name in WORK_ONLY_ONCE:
                error = ast.Name(WORK_ONLY_ONCE[name], ast.Load())
                guarded = ast.Try([node], [ast.ExceptHandler(error, None, [ast.Pass()])], [], [])
                return ast.fix_missing_locations(ast.copy_location(guarded, node))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Name("open"), [_, ast.Constant(str(text)) as mode]):
                mode.value = text.replace("x", "w")
        return self.generic_visit(node)


def names_bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, DEFINITIONS):
        return {statement.name}
    found = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            found.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, DEFINITIONS):
            found.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            found.add(node.id)
    return found


def absolute_paths(statements: list[Statement]) -> Iterator[str]:
    for statement in statements:
        for node in ast.walk(statement.node):
            text = node.value if isinstance(node, ast.Constant) else None
            if isinstance(text, str) and len(text) > 1 and os.path.isabs(text):
                yield text


def one_import_each(nodes: list[ast.stmt]) -> Iterator[ast.stmt]:
    """So that `import pandas, heapq` still imports heapq."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([name]), node) for name in node.names)
        elif isinstance(node, ast.ImportFrom):
            for name in node.names:
                yield ast.copy_location(ast.ImportFrom(node.module, [name], node.level), node)
        else:
            yield node


def _pyplot_alias(node: ast.stmt, module: ast.Module) -> str:
    """Many files import pyplot for plots that no check draws, and each worker would pay for it."""
    spellings = "import matplotlib.pyplot as plt", "from matplotlib import pyplot as plt"
    if (
        not (isinstance(node, IMPORTS) and node.names[0].asname == "plt")
        or ast.unparse(node) not in spellings
    ):
        return ""
    run_now = [n for n in module.body if not (isinstance(n, ast.FunctionDef) or is_main_block(n))]
    names = (inner.id for n in run_now for inner in ast.walk(n) if isinstance(inner, ast.Name))
    return "" if "plt" in names else "plt"


def is_main_block(node: ast.stmt) -> bool:
    if not isinstance(node, ast.If) or node.orelse:
        return False
    return ast.unparse(node.test) == "__name__ == '__main__'"


def _may_be_slow(node: ast.stmt) -> bool:
    if isinstance(node, (*DEFINITIONS, *IMPORTS)) or is_main_block(node):
        return False
    slow = (ast.Call, ast.For, ast.While, ast.comprehension)
    return any(isinstance(inner, slow) for inner in ast.walk(node))
