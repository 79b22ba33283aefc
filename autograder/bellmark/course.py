"""A course on disk: where it is, and what its TOML files say."""

import ast
import keyword
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

import msgspec
import tomli
from msgspec import Meta, Struct

from bellmark.errors import UserError
from bellmark.installed import BUNDLED, FOLDERS
from bellmark.overlay import LOCK, UNFINISHED, UPGRADE, replace_file, take_over, whole_course
from bellmark.policy import Policy, Visibility
from bellmark.settings import CheckLimits

T = TypeVar("T")
Points = Annotated[float, Meta(ge=0, le=10_000)]


class CourseFile(Struct, frozen=True, forbid_unknown_fields=True):
    support: list[str]  # packages in student_template/ that ship with every assignment
    preload: list[str]  # modules that workers share, so that no check pays for importing them
    figure_module: str  # `python -m figure_module NAME DIR` writes NAME.png and NAME.json
    figure_data: str  # where NAME.json goes in the student zip
    background: list[str] = []  # pages in assignments/background/ that a part needs by default
    format: Literal[2] = 2


class WrittenQuestion(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    points: Points
    files: list[str] = []  # what the student hands in for it


class AssignmentFile(Struct, frozen=True, forbid_unknown_fields=True):
    parts: Annotated[list[str], Meta(min_length=1)]
    title: str = ""
    seed: int | str = 0
    points: dict[str, Points] = {}  # by part, or part.check
    visibility: dict[str, Visibility] = {}  # likewise
    waived: list[str] = []  # checks, as part.check, whose points everyone gets
    rubric: dict[str, Points] = {}  # by mistake, in place of its usual price
    hints: Literal["full", "where", "none"] = "full"  # how much a student is told of a mistake
    written: dict[str, WrittenQuestion] = {}  # by a short name, such as q1
    earlier_solutions: bool = False  # ship earlier homework's solutions in place of its stubs
    limits: CheckLimits = CheckLimits()
    policy: Policy = Policy()
    format: Literal[1] = 1


class PartFile(Struct, frozen=True, forbid_unknown_fields=True):
    uses: dict[str, list[str]] = {}  # what each subject may call; by default, as in the reference
    builds_on: list[str] = []
    background: list[str] | None = None  # in place of the course's
    support: list[str] = []  # modules to ship although nothing imports or names them
    format: Literal[1] = 1


@dataclass(frozen=True)
class Assignment:
    name: str
    file: AssignmentFile
    parts: dict[str, PartFile]  # its own and those they build on, earliest first

    @property
    def title(self) -> str:
        return self.file.title or self.name

    @property
    def earlier(self) -> list[str]:
        """The parts that it builds on and does not grade."""
        return [part for part in self.parts if part not in self.file.parts]


@dataclass(frozen=True)
class Course:
    root: Path  # holds every file of the course. Only read from it.
    own: Path | None = None  # the instructor's files, if the rest come from the package

    @property
    def folder(self) -> Path:
        """Where the instructor works."""
        return self.own or self.root

    @property
    def file(self) -> CourseFile:
        where = "assignments/course.toml"
        file = self.toml(where, CourseFile)
        for name in (*file.support, *file.preload):
            package = name.partition(".")[0]
            path = self.root.joinpath("student_template", *name.split("."))
            if package in file.support:
                found = path.is_dir() or path.with_suffix(".py").is_file()
            else:
                found = is_module_name(package) and find_spec(package) is not None
            if not found:
                raise UserError(f"{where}: there is no module {name!r}. Correct its name.")
        return file

    def assignment_names(self) -> list[str]:
        files = (self.root / "assignments").glob("*.toml")
        return sorted(f.stem for f in files if f.stem != "course" and not f.name.startswith("."))

    def assignment(self, name: str) -> Assignment:
        """One of the TOML files or, given a part's name, just that part."""
        names = self.assignment_names()
        if name not in names and (self.root / f"assignments/{name}/part.toml").is_file():
            return self.part_alone(name)
        if name not in names:
            raise UserError(f"There is no assignment {name!r}. Choose from: {', '.join(names)}.")
        where = f"assignments/{name}.toml"
        file = self.toml(where, AssignmentFile)
        if len(set(file.parts)) < len(file.parts):
            raise UserError(f"{where}: `parts` lists a part twice. Remove one of them.")
        parts: dict[str, PartFile] = {}
        for part in file.parts:
            self._add_part(part, parts, [where])
        return Assignment(name, file, parts)

    def files_elsewhere(self, assignment: Assignment) -> dict[str, list[str]]:
        """The other assignments, each with its files that are not this one's."""
        found = {}
        for name in self.assignment_names():
            with suppress(UserError):  # a fault in one assignment must not stop another
                parts = self.toml(f"assignments/{name}.toml", AssignmentFile).parts
                found[name] = [f"{part}.py" for part in parts if part not in assignment.file.parts]
        return {name: files for name, files in found.items() if files}

    def part_alone(self, name: str) -> Assignment:
        """An assignment of just this part."""
        parts: dict[str, PartFile] = {}
        self._add_part(name, parts, [name])
        return Assignment(name, AssignmentFile([name]), parts)

    def _add_part(self, name: str, parts: dict[str, PartFile], asked_by: list[str]) -> None:
        where = f"assignments/{name}/part.toml"
        if where in asked_by:
            raise UserError(f"{where}: `builds_on` leads back to {name}. Break the circle.")
        if not is_module_name(name) or not (self.root / where).is_file():
            known = sorted(p.parent.name for p in self.root.glob("assignments/*/part.toml"))
            raise UserError(f"{asked_by[-1]}: no part is named {name!r}. Try: {', '.join(known)}.")
        if name not in parts:
            part = self.toml(where, PartFile)
            for earlier in part.builds_on:
                self._add_part(earlier, parts, [*asked_by, where])
            parts[name] = part

    def read(self, relative: str) -> bytes:
        for folder in self.folder, self.root:  # `root` may be a cached copy, and out of date
            with suppress(FileNotFoundError):
                return (folder / relative).read_bytes()
        raise UserError(f"{relative} is missing from {self.folder}. Add it.")

    def write(self, relative: str, text: str) -> None:
        """Into the instructor's folder, taking the file over as `bellmark edit` does."""
        if self.own:
            take_over(self.own, {relative: text.encode()})
        else:
            replace_file(self.root / relative, text.encode())

    def text(self, relative: str) -> str:
        try:
            text = self.read(relative).decode("utf-8-sig").replace("\r\n", "\n")
            if relative.endswith(".py"):  # so that a syntax error is reported with its file
                ast.parse(text)
            return text
        except SyntaxError as error:
            raise UserError(f"{relative}, line {error.lineno}: {error.msg}. Correct it.") from None
        except UnicodeDecodeError:
            raise UserError(f"{relative} is not UTF-8 text. Save it again as UTF-8.") from None

    def toml(self, relative: str, shape: type[T]) -> T:
        try:
            data = tomli.loads(self.text(relative))
            return msgspec.convert(data, shape)
        except tomli.TOMLDecodeError as error:
            curly = re.search("[\u2018\u2019\u201c\u201d]", error.doc.split("\n")[error.lineno - 1])
            remedy = 'Retype its curly quotes as plain ones (")' if curly else "Correct it"
            raise UserError(f"{relative}: {error}. {remedy} and try again.") from None
        except msgspec.ValidationError as error:
            raise UserError(f"{relative}: {_explained(error, data, shape)}") from None

    def solution(self, assignment: Assignment, folder: str = "reference") -> dict[str, bytes]:
        """The files of a solution. Those that the folder lacks are the reference's."""
        files = {f"{p}.py": self.text(f"reference/{p}.py").encode() for p in assignment.parts}
        if folder != "reference":
            files |= {p.name: p.read_bytes() for p in (self.root / folder).glob("*.py")}
        return files


def _explained(error: msgspec.ValidationError, data: dict[str, Any], shape: type[Any]) -> str:
    """Adds the key of a bad value in a table such as [points], which msgspec does not name."""
    page = "running-the-course" if shape is AssignmentFile else "check-reference"
    remedy = f"Correct it: docs/{page}.md lists the keys and their values."
    table = found[1] if (found := re.search(r"`\$\.(\w+)\[\.\.\.\]", str(error))) else ""
    for key, value in data[table].items() if table else ():
        try:
            msgspec.convert(value, get_args(shape.__annotations__[table])[1])
        except msgspec.ValidationError:
            named = str(error).replace("[...]", f'["{key}"]', 1)
            if isinstance(value, dict) and value:
                return f'{named}. Put a name with a dot in quotes: "{key}.{next(iter(value))}".'
            return f"{named}. {remedy}"
    return f"{error}. {remedy}"


def is_module_name(name: str) -> bool:
    return name.isidentifier() and name.isascii() and not keyword.iskeyword(name)


def bundled_course() -> Course:
    return Course(BUNDLED)


def enclosing_folder() -> Path | None:
    for folder in (Path.cwd(), *Path.cwd().parents):
        # A course that has lost its course.toml must say so, not give way to the bundled one.
        has_folders = all((folder / name).is_dir() for name in FOLDERS)
        if has_folders or any((folder / f).is_file() for f in (LOCK, "assignments/course.toml")):
            return folder
    return None


def open_course(folder: Path) -> Course:
    if (folder / UNFINISHED).exists():
        raise UserError("An upgrade of this course was interrupted. Run `bellmark upgrade` again.")
    if (folder / LOCK).exists():
        return Course(whole_course(folder), folder)
    course = Course(folder)
    if re.search(r"(?m)^format *= *1\b", course.text("assignments/course.toml")):
        raise UserError(f"This course was made by Bellmark 0.1 or 0.2. {UPGRADE}")
    if not (folder / "student_template/requirements.txt").exists():
        raise UserError(f"{LOCK} is missing from {folder}. Restore it from Git or a backup.")
    return course


def find_course() -> Course:
    """The course that the current folder is in, or else the bundled one."""
    if folder := enclosing_folder():
        return open_course(folder)
    print("This folder is not inside a course, so the bundled one is used.", file=sys.stderr)
    return bundled_course()
