"""`bellmark new-part`: a small part that works as it stands, and the names that it may have."""

import keyword
import os
import re
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from string import Template

from bellmark.authoring.copying import own_folder, write_new
from bellmark.course import open_course
from bellmark.errors import UserError
from bellmark.grading.grader import COURSE_NAMES
from bellmark.intake.helpers import RUN_AT_STARTUP

# Each file's name ends in .txt, so that no tool takes it for code.
TEMPLATES = Path(__file__).parent / "files/part"
LONGEST = 40
IN_THE_COURSE = {"background", "course", "figures", "introduction", "oracles", "shared"}
IN_THE_ZIPS = {name.removesuffix(".py") for name in COURSE_NAMES}


def start_part(name: str) -> list[Path]:
    """The paths written, relative to the current folder."""
    course = open_course(own_folder())
    check_part_name(name, course.file.support)
    words = {"name": name, "title": name.replace("_", " ").capitalize()}
    files = {}
    for source in sorted(TEMPLATES.rglob("*.txt")):
        path = source.relative_to(TEMPLATES).as_posix().removesuffix(".txt").replace("NAME", name)
        files[path] = Template(source.read_text(encoding="utf-8")).substitute(words).encode()
    for path in (f"assignments/{name}", f"assignments/{name}.toml", *files):
        if any(os.path.lexists(folder / path) for folder in (course.folder, course.root)):
            raise UserError(f"{path} is there already. Choose another name, or remove it first.")
    write_new(files, course.folder)
    return [Path(os.path.relpath(course.folder / path)) for path in files]


def check_part_name(name: str, support: list[str]) -> None:
    if reason := _objection(name, support):
        words = re.findall("[a-z0-9]+", name.lower().removesuffix(".py"))
        tidied = "_".join(word for word in words if word != "test")[: LONGEST - 3]
        options = [tidied, f"my_{tidied}", "my_part"] if tidied else ["my_part"]
        better = next(option for option in options if not _objection(option, support))
        raise UserError(
            f"A part cannot be called {name!r}: {reason}. Try `bellmark new-part {better}`."
        )


def _objection(name: str, support: list[str]) -> str | None:
    if not re.fullmatch("[a-z][a-z0-9_]*", name) or len(name) > LONGEST:
        return f"use up to {LONGEST} lower-case letters, digits and _, starting with a letter"
    if keyword.iskeyword(name):
        return "it is a Python keyword"
    if name in {*IN_THE_COURSE, *IN_THE_ZIPS, *support}:
        return "the course uses that name itself"
    if name.startswith("test_") or name.endswith("_test"):
        return "pytest would take the student's file for a test"
    if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", name):
        return "Windows allows no file of that name"
    if name in sys.stdlib_module_names or name in RUN_AT_STARTUP or _is_installed(name):
        return "the student's file would clash with the Python module of that name"
    return None


def _is_installed(name: str) -> bool:
    # The current folder may be on the path, and its files are not installed modules.
    libraries = [entry for entry in sys.path if Path(entry).resolve() != Path.cwd()]
    return PathFinder.find_spec(name, libraries) is not None
