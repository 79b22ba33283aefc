"""Decide which of the homework folder's files go into the submission, and why the rest do not."""

import ast
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bellmark.kit.worker import uploads
from rl_lab.tools import student
from rl_lab.tools.imports import COURSE_MODULES, with_own_imports

MOST_LOOKED_AT = 10_000  # files and folders, in case the homework was unzipped somewhere crowded
COLAB_HOME = Path("/content")
COLAB_FOLDERS = {"drive", "sample_data"}


@dataclass
class Packing:
    files: dict[str, Path]  # by name in the zip; a folder's name ends in "/"
    left_out: dict[str, str] = field(default_factory=dict)  # path -> a reason such as "is a PDF"


def pack(manifest: dict[str, Any]) -> Packing:
    """The graded files, the modules that they import, written answers, and data."""
    solutions = {name: file for name in manifest["files"] if (file := find_code(name))}
    packing = Packing(with_own_imports(solutions, find_code))
    for question in manifest.get("written", []):
        packing.files |= {name: file for name in question["files"] if (file := find_answer(name))}
    accounted_for = {
        *packing.files.values(),
        *(student.ROOT / "earlier" / n for n in manifest["files"]),
    }
    data = {}
    for name, file in _own_files(manifest["assignment"], packing.left_out).items():
        if file in accounted_for:
            continue
        if name.endswith(".py"):
            packing.left_out[name] = "is not imported by a graded file"
        elif name.startswith("earlier/"):
            packing.left_out[name] = "is in earlier/"
        else:
            data[name] = file
    sizes = {name: 0 if name.endswith("/") else file.stat().st_size for name, file in data.items()}
    packing.left_out |= uploads.data_left_out(sizes)
    packing.files |= {name: file for name, file in data.items() if name not in packing.left_out}
    return packing


def find_code(name: str) -> Path | None:
    """The file that the checks use, unless that is still the stub in earlier/."""
    own, earlier = student.ROOT / name, student.ROOT / "earlier" / name
    if own.is_file():
        return own
    if earlier.is_file() and not _is_stub(earlier):
        return earlier
    return None


def find_answer(name: str) -> Path | None:
    """Answers.PDF will do for answers.pdf, as it would on a Mac or on Windows."""
    wanted = student.ROOT / name
    found = [file for file in wanted.parent.glob("*") if file.name.lower() == wanted.name.lower()]
    return next(
        (file for file in sorted(found, key=lambda f: f.name != wanted.name) if file.is_file()),
        None,
    )


def _is_stub(file: Path) -> bool:
    """It has functions, and none of them is written. A homework may need only some of a file."""
    try:
        nodes = ast.walk(ast.parse(file.read_bytes()))
    except (SyntaxError, ValueError):
        return False
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    firsts = [line for f in functions for line in f.body[bool(ast.get_docstring(f)) :][:1]]
    return bool(firsts) and all(
        ast.unparse(line).startswith("raise NotImplementedError") for line in firsts
    )


def _own_files(assignment: str, left_out: dict[str, str]) -> dict[str, Path]:
    """Every file and folder that neither the course nor a program put there, nearest first."""
    not_theirs = {*uploads.HANDED_OUT, *COURSE_MODULES, "conftest.py"} - {"earlier"}
    not_theirs |= {assignment + end for end in (".ipynb", "-student.zip", "-submission.zip")}
    if student.ROOT == COLAB_HOME:
        not_theirs |= COLAB_FOLDERS
    found: dict[str, Path] = {}
    folders = [student.ROOT]
    for folder in folders:  # it grows meanwhile
        prefix = "" if folder == student.ROOT else f"{folder.relative_to(student.ROOT).as_posix()}/"
        if len(found) > MOST_LOOKED_AT:
            left_out[prefix] = f"is past the first {MOST_LOOKED_AT:,} files in this folder"
            continue
        try:
            names = {child.name for child in folder.iterdir()}
        except OSError:
            left_out[prefix] = "cannot be read"
            continue
        for name in sorted(names - uploads.clutter(names) - (set() if prefix else not_theirs)):
            child = folder / name
            if child.is_file():
                found[prefix + name] = child
            elif child.is_symlink() or not child.is_dir():
                left_out[prefix + name] = "is a link or a special file"
            else:
                folders.append(child)
                found[f"{prefix}{name}/"] = child
    found.pop("earlier/", None)
    return found
