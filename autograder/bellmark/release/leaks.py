"""Looking through a built student zip for what must not be in it."""

import ast
import html
import json
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from bellmark.course import Assignment, Course
from bellmark.installed import COMPILED
from bellmark.kit.judging.manifest import Manifest

TELLING_LENGTH = 50  # characters: a shorter function body could turn up anywhere
TELLING_SHARE = 0.8  # of a function's lines, found in one file


def leaks(shipped: Mapping[str, bytes], course: Course, manifest: Manifest) -> Iterator[str]:
    assignment = course.assignment(manifest.assignment)
    hidden = {check.name for check in manifest.checks if check.hidden}
    hidden -= {check.name for check in manifest.checks if not check.hidden}
    secrets = [
        *course.root.glob("reference/*.py"),
        *course.root.glob("assignments/oracles/**/*.py"),
    ]
    bodies = [
        (name, path.relative_to(course.root).as_posix(), lines)
        for path in sorted(secrets)
        if not path.name.startswith(".")
        for name, lines in _function_bodies(course.text(str(path.relative_to(course.root))))
    ]
    for name, content in shipped.items():
        path = PurePosixPath(name)
        if path.suffix in COMPILED or "__pycache__" in path.parts:
            yield f"{name} is a compiled file"
        text = _squeeze(_readable(path, content))
        if path.name == "test_hidden.py" or any(f"def{check}(" in text for check in hidden):
            yield f"{name} holds a hidden check"
        allowed = _allowed_sources(name, assignment)
        for function, source, lines in bodies:
            found = sum(len(line) for line in lines if line in text)
            if found >= TELLING_SHARE * sum(map(len, lines)) and not source.startswith(allowed):
                yield f"{name} holds {function} from {source}"


def _allowed_sources(name: str, assignment: Assignment) -> tuple[str, ...]:
    """An earlier solution that ships on purpose may resemble the others, and the oracles."""
    on_purpose = [f"earlier/{part}.py" for part in assignment.earlier]
    if not (assignment.file.earlier_solutions and name in on_purpose):
        return ()
    return ("assignments/oracles/", *(f"reference/{part}.py" for part in assignment.earlier))


def _readable(path: PurePosixPath, content: bytes) -> str:
    text = content.decode("utf-8", "replace")
    if path.suffix == ".ipynb":
        return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    return html.unescape(text) if path.suffix == ".html" else text


def _function_bodies(source: str) -> Iterator[tuple[str, list[str]]]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef):
            body = node.body[1:] if ast.get_docstring(node) else node.body
            span = source.splitlines()[body[0].lineno - 1 : node.end_lineno] if body else []
            lines = [line for text in span if (line := _squeeze(text.partition("#")[0]))]
            if sum(map(len, lines)) >= TELLING_LENGTH:
                yield node.name, lines


def _squeeze(text: str) -> str:
    return "".join(text.split())
