"""Telling from the text alone which top-level statements the graded functions may need.

A statement is needed if it changes something that they read, or that a needed statement reads.
Variables are matched by name alone, across all files. A data file or folder counts as a variable
whose name is in quotes.
"""

import ast
import dis
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from types import CodeType

from bellmark.kit.worker.imports import reached
from bellmark.kit.worker.statements import Statement, is_main_block

WRITES_FILES = {"mkdir", "makedirs", "save", "savez", "savetxt", "write_bytes", "write_text"}
# A statement that uses one of these may change anything, so it always counts as needed.
ALWAYS_NEEDED = {
    "addsitedir",
    "chdir",
    "exec",
    "globals",
    "setattr",
    "setrecursionlimit",
    "sys.path",
}
LOOPS = (ast.For, ast.While, ast.comprehension)


@dataclass
class Effects:
    """Of a statement, and of the student's functions that it calls."""

    reads: set[str]
    changes: set[str]
    loops: bool
    needed: bool = False


def effects_of(statements: list[Statement], graded: Collection[str]) -> dict[Statement, Effects]:
    """`graded` names the functions and classes that checks call. If empty, any may be called."""
    statements = [s for s in statements if not is_main_block(s.node)]
    modules = {name for s in statements if isinstance(s.node, ast.Import) for name in s.names}
    fixed = {name for s in statements if _is_fixed(s.node) for name in s.names}
    fixed -= {name for s in statements if not _is_fixed(s.node) for name in s.names}
    own = {statement: _own_effects(statement, modules, fixed) for statement in statements}
    binding: dict[str, list[Statement]] = {}
    for statement in statements:
        for name in statement.names if _holds_functions(statement.node) else ():
            binding.setdefault(name, []).append(statement)

    effects = {}
    for statement in statements:
        if statement.defines:  # its body runs later, if at all
            effects[statement] = Effects(own[statement].reads, {statement.defines}, False)
            continue
        # What a graded function changes is not needed, as it must work when called alone.
        called = reached(
            [statement], lambda s: (d for n in own[s].reads - {*graded} for d in binding.get(n, ()))
        )
        reads = {name for s in called for name in own[s].reads}
        changes = {name for s in called for name in own[s].changes}
        changes -= {name for s in called - {statement} for name in s.names}
        loops = any(own[s].loops for s in called) or not reads.isdisjoint(graded)
        effects[statement] = Effects(reads, changes, loops)

    changing: dict[str, list[Statement]] = {}
    for statement, its in effects.items():
        for name in its.changes:
            changing.setdefault(name, []).append(statement)
    roots = [s for name in graded or binding for s in changing.get(name, ())]
    roots += [s for s in statements if not s.defines and effects[s].reads & ALWAYS_NEEDED]
    for statement in reached(
        roots, lambda s: (other for name in effects[s].reads for other in changing.pop(name, ()))
    ):
        effects[statement].needed = True
    return effects


def _own_effects(statement: Statement, modules: set[str], fixed: set[str]) -> Effects:
    reads = set(_names_in(statement.code, "LOAD_GLOBAL", "LOAD_NAME", "IMPORT_FROM"))
    bound = {*_names_in(statement.code, "STORE_GLOBAL")}
    bound |= {i.argval for i in dis.get_instructions(statement.code) if i.opname == "STORE_NAME"}
    nodes = list(ast.walk(statement.node))
    altered = set()
    for node in nodes:
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store()):
                altered.add(_holder(node, modules))
            case ast.Expr(ast.Call(function, arguments, keywords)):  # made only for what it does
                if isinstance(function, ast.Attribute):
                    altered.add(_holder(function.value, modules))
                if _holder(function, modules) != "print":
                    given = [*arguments, *(keyword.value for keyword in keywords)]
                    altered |= {_holder(argument, modules) for argument in given} - fixed
            case ast.Attribute(ast.Name(module), name) if module in modules:
                reads |= {name, f"{module}.{name}"}
            case ast.Constant(str()):
                reads |= _files_in(node)
    for node in reversed(nodes):  # as after `row = TABLE[0]`, or in `for row in TABLE`
        match node:
            case ast.For(ast.Name(name), whole) | ast.Assign([ast.Name(name)], whole):
                altered |= {_holder(whole, modules)} if name in altered else set()
    written = {name for node in nodes for name in _files_written(node)}
    changes = bound | ((altered | written) & reads) - modules
    return Effects(reads, changes, any(isinstance(node, LOOPS) for node in nodes))


def _names_in(code: CodeType, *operations: str) -> Iterator[str]:
    """Compiled code knows a function's own variables from those of its file."""
    yield from (i.argval for i in dis.get_instructions(code) if i.opname in operations)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner, *operations)


def _holder(node: ast.expr, modules: set[str]) -> str:
    """`TABLE` for `TABLE[0].rows`, and for `helpers.TABLE[0]`."""
    match node:
        case ast.Attribute(ast.Name(module), name) if module in modules:
            return name
        case ast.Attribute(inner) | ast.Subscript(inner) | ast.Call(ast.Attribute(inner)):
            return _holder(inner, modules)
        case ast.Name(name):
            return name
    return ""


def _files_written(node: ast.AST) -> set[str]:
    match node:
        case ast.Call(ast.Name("open"), [path, ast.Constant(str(mode)), *_]) if "r" not in mode:
            return _files_in(path)
        case ast.Call(ast.Attribute(path, name), arguments) if name in WRITES_FILES:
            return _files_in(path).union(*map(_files_in, arguments[:1]))
    return set()


def _files_in(path: ast.AST) -> set[str]:
    """The variables that a path is made of, and the first part of each text in it."""
    nodes = list(ast.walk(path))
    texts = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    names = {node.id for node in nodes if isinstance(node, ast.Name) and node.id.isupper()}
    return names | {repr(text.removeprefix("./").partition("/")[0]) for text in texts}


def _is_fixed(node: ast.stmt) -> bool:
    """It names a function, a class or a plain constant, which a call would not alter."""
    if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
        may_change = (ast.Call, ast.List, ast.Dict, ast.Set, ast.comprehension)
        return not any(isinstance(inner, may_change) for inner in ast.walk(node.value))
    return isinstance(node, (ast.FunctionDef, ast.ClassDef, ast.ImportFrom))


def _holds_functions(node: ast.stmt) -> bool:
    return any(isinstance(inner, (ast.FunctionDef, ast.ClassDef)) for inner in ast.walk(node))
