"""The known mistakes: one table for each, in `reference/mistakes/`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from bellmark.course import Course
from bellmark.errors import UserError
from bellmark.kit.judging.lines import FIRST

FOLDER = "reference/mistakes"
# The price of each kind, as a share of the part. Missing work costs the checks that it fails.
SHARES = {"trivial": 0.05, "minor": 0.1, "moderate": 0.15, "serious": 0.2, "severe": 0.3}
Kind = Literal["trivial", "minor", "moderate", "serious", "severe", "missing"]
Edit = tuple[str, str]  # the old text and the new
Id = Annotated[str, Meta(pattern="^[a-z0-9-]+$")]
T = TypeVar("T")


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    says: Annotated[str, Meta(max_length=200)] = ""
    see: str = ""  # a heading in a handout
    kind: Kind | None = None
    line: list[str] | str = []  # patterns, or names from [lines]
    edits: list[Edit] = []  # of the reference, which then has the mistake
    hints: list[Id] = []  # the id that those edits must get if not its own, then others that hold
    parts: list[str] = []  # in a shared file, those whose reference the edits fit


class Equivalent(Struct, frozen=True, forbid_unknown_fields=True):
    """Mutants of the reference that are still correct."""

    lines: list[str]  # each as it reads after the mutation
    why: Annotated[str, Meta(min_length=1)]


@dataclass(frozen=True)
class KnownMistake:
    """An entry that has edits."""

    id: str
    part: str
    hints: list[str]
    edits: list[Edit]
    source: bytes  # the part's file, with the mistake in it


def entries(course: Course, part: str, *, shared: bool = True) -> dict[str, Entry]:
    """By id. A part's own table adds to a shared one of the same id, or overrides its keys."""
    folder = course.root / FOLDER
    files = [f"{FOLDER}/{path.name}" for path in sorted(folder.glob("shared*.toml"))]
    files = [file for file in files if shared and re.search(r"/shared(-.+)?\.toml$", file)]
    own = _read(course, own_name := f"{FOLDER}/{part}.toml")
    common = {where: _read(course, where) for where in files}
    if "shared" in own:  # a part with helpers of its own, whose hints replace the shared files
        where = f"{own_name}, under [shared]"
        common = {where: _converted(own["shared"], dict[str, Any], where)} if shared else {}
    tables: dict[str, dict[str, Any]] = {}
    lines: dict[str, list[str]] = {}
    for where, file in (common | {own_name: own}).items():
        lines |= _converted(file.get("lines", {}), dict[str, list[str]], f"{where}: [lines]")
        for id in (key for key in file if key not in ("lines", "equivalent", "shared")):
            _converted({id: file[id]}, dict[Id, Entry], f"{where}: [{id}]")
            table = file[id]
            if where in common and part not in table.get("parts", []):
                table = table | {"edits": [], "hints": []}
            elif "edits" in table:
                table = {"hints": []} | table
            tables[id] = tables.get(id, {}) | table
    return {id: _entry(id, table, lines) for id, table in tables.items()}


def _entry(id: str, table: dict[str, Any], lines: dict[str, list[str]]) -> Entry:
    given = table.get("line", [])
    names = [given] if isinstance(given, str) else given
    patterns = [pattern for name in names for pattern in lines.get(name, [name])]
    for pattern in patterns:
        try:
            re.compile(pattern.removeprefix(FIRST))
        except re.error as error:
            raise UserError(f"{FOLDER}: [{id}] has the line {pattern!r}: {error}.") from None
    return msgspec.convert(table | {"line": patterns}, Entry)


def mistakes(course: Course, part: str) -> list[KnownMistake]:
    reference = course.text(f"reference/{part}.py")
    found, problems = [], []
    for id, entry in entries(course, part).items():
        try:
            if entry.edits:
                source = edited(reference, entry.edits, f"reference/{part}.py").encode()
                found.append(KnownMistake(id, part, entry.hints or [id], entry.edits, source))
        except ValueError as error:
            problems.append(
                f"{FOLDER}/{'shared*' if part in entry.parts else part}.toml: {id} {error}"
            )
    if problems:
        raise UserError("\n".join(problems))
    return found


def equivalent_lines(course: Course, part: str) -> set[str]:
    where = f"{FOLDER}/{part}.toml"
    listed = _converted(_read(course, where).get("equivalent", []), list[Equivalent], where)
    return {line for entry in listed for line in entry.lines}


def _read(course: Course, where: str) -> dict[str, Any]:
    return course.toml(where, dict[str, Any]) if (course.root / where).is_file() else {}


def _converted(data: Any, shape: type[T], where: str) -> T:
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        raise UserError(f"{where}: {error}. docs/marking.md lists the keys.") from None


def edited(source: str, edits: Iterable[Edit], name: str = "the file") -> str:
    """Raises ValueError if the edits do not fit."""
    for old, new in edits:
        if source.count(old) != 1:
            raise ValueError(
                f"replaces {old!r}, which occurs {source.count(old)} times in {name}. "
                "Quote text that occurs once."
            )
        source = source.replace(old, new)
    try:
        compile(source, name, "exec")
    except SyntaxError as error:
        raise ValueError(f"is not Python: {error}. Fix its edits.") from None
    return source
