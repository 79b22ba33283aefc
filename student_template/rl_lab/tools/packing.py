"""Decide which of the homework folder's files go into the submission, and why the rest do not."""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bellmark.kit.worker import uploads
from bellmark.kit.worker.imports import students_imports
from rl_lab import plots
from rl_lab.tools import student
from rl_lab.tools.algorithms import ALGORITHMS

COURSE_MODULES = {"rl_lab", "checks", "bellmark", "conftest"}  # the grader has its own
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
    packing = Packing(solutions)
    own = _own_files(manifest["assignment"], packing.left_out)
    _add_imported(packing.files, own, manifest["files"])
    for question in manifest.get("written", []):
        packing.files |= {name: file for name in question["files"] if (file := find_answer(name))}
    accounted_for = {
        *packing.files.values(),
        *(student.ROOT / "earlier" / n for n in manifest["files"]),
    }
    data = {}
    for name, file in own.items():
        if file in accounted_for:
            continue
        if name.endswith(".py"):
            packing.left_out[name] = "is not imported by a graded file"
        elif name.startswith("earlier/"):
            packing.left_out[name] = "is in earlier/"
        elif _is_plot(name):
            packing.left_out[name] = "is a plot"
        else:
            data[name] = file
    sizes = {name: 0 if name.endswith("/") else file.stat().st_size for name, file in data.items()}
    packing.left_out |= uploads.data_left_out(sizes)
    packing.files |= {name: file for name, file in data.items() if name not in packing.left_out}
    return packing


def _add_imported(files: dict[str, Path], own: dict[str, Path], graded: list[str]) -> None:
    """Add the student's modules that these files import or name in quotes, however indirectly."""
    # Any folder may be put on sys.path, so a/b/c.py answers to a.b.c, to b.c and to c.
    answers_to = defaultdict(list)
    for path in (path.removeprefix("earlier/") for path in own if path.endswith(".py")):
        parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
        for start in range(len(parts)):
            answers_to[".".join(parts[start:])].append(path)
    waiting = list(files)
    for importer in waiting:  # it grows meanwhile
        source = files[importer].read_bytes()
        quoted = re.findall(r"""\b(\w+)\.py["']""", source.decode(errors="replace"))
        for parts in (name.split(".") for name in (*students_imports(importer, source), *quoted)):
            for module in (".".join(parts[: end + 1]) for end in range(len(parts))):
                is_given = parts[0] in COURSE_MODULES or f"{module}.py" in graded
                for path in [] if is_given else answers_to[module] or [_as_path(module)]:
                    if path not in files and (file := find_code(path)):
                        files[path] = file
                        waiting.append(path)


def _as_path(module: str) -> str:
    """For a module in a folder that `_own_files` does not enter, such as a link."""
    stem = module.replace(".", "/")
    return f"{stem}/__init__.py" if (student.ROOT / stem).is_dir() else f"{stem}.py"


def find_code(name: str) -> Path | None:
    """The file that the checks use, unless that is still the stub in earlier/."""
    own, earlier = student.ROOT / name, student.ROOT / "earlier" / name
    if own.is_file():
        return own
    if earlier.is_file() and not is_stub(earlier.read_bytes()):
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


def is_stub(source: bytes) -> bool:
    """It has functions, and none of them is written. A homework may need only some of a file."""
    try:
        nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):
        return False
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    firsts = [line for f in functions for line in f.body[bool(ast.get_docstring(f)) :][:1]]
    return bool(firsts) and all(
        ast.unparse(line).startswith("raise NotImplementedError") for line in firsts
    )


def _is_plot(name: str) -> bool:
    """By the names under which `plot` and `run` save them."""
    stem, _, extension = name.rpartition(".")
    of_a_run = "-" in stem and stem.partition("-")[0] in ALGORITHMS
    return extension in ("png", "gif") and (stem in plots.names() or of_a_run)


def _own_files(assignment: str, left_out: dict[str, str]) -> dict[str, Path]:
    """Every file and folder that neither the course nor a program put there, nearest first."""
    not_theirs = {*uploads.HANDED_OUT, *COURSE_MODULES, "conftest.py"}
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
