"""Find the student's own modules that a file imports, without running it."""

import ast
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

# The grader has its own copies of these.
COURSE_MODULES = {"rl_lab", "checks", "bellmark", "conftest", "earlier"}


def with_own_imports(files: dict[str, Path], find: Callable[[str], Path | None]) -> dict[str, Path]:
    """`files`, by their names in the zip, and all their imports that `find` has, however deep."""
    found = dict(files)
    waiting = list(files)
    while waiting:
        importer = waiting.pop()
        for parts in _imported(found[importer], PurePosixPath(importer).parent.parts):
            for name in _candidates(parts):
                if name not in found and (file := find(name)):
                    found[name] = file
                    waiting.append(name)
    return found


def _candidates(parts: list[str]) -> Iterator[str]:
    """Importing a.b runs a as well, and each may be a file or a package."""
    if parts and parts[0] not in COURSE_MODULES and all(map(str.isidentifier, parts)):
        for end in range(1, len(parts) + 1):
            stem = "/".join(parts[:end])
            yield from (f"{stem}.py", f"{stem}/__init__.py")


def _imported(file: Path, package: tuple[str, ...]) -> Iterator[list[str]]:
    for node in _nodes(file.read_bytes()):
        match node:
            case ast.Import(names):
                yield from (alias.name.split(".") for alias in names)
            case ast.ImportFrom(module, names, level):
                parts = list(package[: len(package) + 1 - level]) if level else []
                parts += module.split(".") if module else []
                yield parts
                yield from ([*parts, alias.name] for alias in names)
            case ast.Call(
                ast.Name("import_module" | "__import__") | ast.Attribute(_, "import_module"),
                [ast.Constant(str(name)), *_],
            ):
                yield name.split(".")


def _nodes(source: bytes) -> Iterator[ast.AST]:
    """A file with a syntax error is still submitted, so its imports are read line by line."""
    try:
        yield from ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):
        for line in source.splitlines():
            with suppress(SyntaxError, ValueError):
                yield from ast.walk(ast.parse(line.strip()))
