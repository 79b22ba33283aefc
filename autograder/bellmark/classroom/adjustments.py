"""The --adjust file: marks for written questions, corrections and lateness, a row per student."""

import difflib
import math
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from bellmark.classroom.records import Adjustment, Grade, points
from bellmark.classroom.roster import Roster, squeezed
from bellmark.classroom.sheets import Table, read_tables
from bellmark.errors import UserError
from bellmark.kit.judging.manifest import Manifest, Written

# The headings that each column may have.
_WHO = {
    "id": ["id", "sid", "student id", "student number", "user id", "canvas id"],
    "email": ["email", "email address", "student email"],
    "name": ["name", "student", "student name", "full name"],
    "first name": ["first name", "given name"],
    "last name": ["last name", "family name", "surname"],
}
_WHAT = {
    "correction": ["correction", "corrections", "adjustment", "adjust"],
    "reason": ["reason", "correction reason", "reason for correction", "adjustment reason"],
    "days late": ["days late", "late days", "days late or excused", "lateness", "late"],
    "excused": ["excused", "late excused"],
}
_YES = {"yes", "y", "true", "x", "1", "excused", "ex"}
_NO = {"no", "n", "false", "0"}
_BLANK = {"", "-", "\u2013", "\u2014", "n/a", "na"}
_NOT_STUDENTS = {"total", "totals", "sum", "average", "mean", "median", "pointspossible"}
_NUMBER = re.compile(
    r"([-+]?) ?((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]\d\d)?) ?"
    r"(?:/ ?(\d+(?:[.,]\d+)?)|pts?|points?|days?)?"
)


def read_adjustments(path: Path, manifest: Manifest, grades: Sequence[Grade]) -> list[str]:
    """Gives each grade its adjustment, or reports every bad row. Returns lines for the summary."""
    written = {f"written {question.name}": question for question in manifest.written}
    headings = _WHO | _WHAT | {key: _headings(question) for key, question in written.items()}
    table = _table(path, manifest, headings)
    columns = _columns(table.header, headings)
    unused = [text for i, text in enumerate(table.header) if text and i not in columns.values()]
    _refuse_near_misses(path, unused, columns, headings)
    roster = Roster(grades)
    seen: dict[str, int] = {}
    errors = []
    for number, row in table.rows.items():
        cells = {key: row[index] if index < len(row) else "" for key, index in columns.items()}
        who = {key: cells.pop(key) for key in _WHO if key in cells}
        filled = {key: text for key, text in cells.items() if text.casefold() not in _BLANK}
        is_total = squeezed(next(filter(None, row), "")) in _NOT_STUDENTS
        if not filled or is_total or row == table.header:
            continue
        try:
            if any(row[len(table.header) :]):
                raise ValueError("has more cells than the header. Is a comma outside quotes?")
            grade = roster.find(who)
            if (first := seen.setdefault(grade.folder, number)) != number:
                raise ValueError(f"is about {grade.student.name}, as row {first} is. Merge them.")
            grade.adjustment = _adjustment(filled, written)
        except ValueError as error:
            errors.append(f"Row {number} {error}")
    if errors:
        raise UserError("\n  ".join([f"Nothing was graded, because of these in {path}:", *errors]))
    lines = [f"Students adjusted from {path.name}: {len(seen)}."]
    return lines + [f"Its columns that are not used: {', '.join(unused)}."] * bool(unused)


def _headings(question: Written) -> list[str]:
    name, title = question.name, question.title
    return [name, f"written {name}", f"{name} {title}", *filter(squeezed, [title])]


def _table(path: Path, manifest: Manifest, headings: dict[str, list[str]]) -> Table:
    def is_header(row: list[str]) -> bool:
        found = _columns(row, headings).keys()
        return bool(found & _WHO.keys() and found - _WHO.keys())

    tables = read_tables(path, is_header)
    if not tables:
        wanted = [*(question.name for question in manifest.written), *_WHAT]
        raise UserError(
            f"{path} has no row of headings. It needs a column headed id, email or name, and at "
            f"least one of these: {', '.join(wanted)}."
        )
    own = [name for name in tables if squeezed(name) == squeezed(manifest.assignment)]
    if len(tables) > 1 and not own:
        raise UserError(
            f"{path} has several sheets of adjustments ({', '.join(tables)}). "
            f"Name the one to use {manifest.assignment}."
        )
    table = tables[(own or list(tables))[0]]
    plain = list(map(_plain, table.header))
    for index in _columns(table.header, headings).values():
        if plain.count(plain[index]) > 1:
            raise UserError(f"{path} has two columns headed {table.header[index]!r}. Keep one.")
    return table


def _columns(header: list[str], headings: dict[str, list[str]]) -> dict[str, int]:
    """The position of each column that is there, going by the first of its headings that is."""
    plain = list(map(_plain, header))
    columns = {}
    for key, spellings in headings.items():
        if found := [text for text in map(_plain, spellings) if text and text in plain]:
            columns[key] = plain.index(found[0])
    return columns


def _plain(heading: str) -> str:
    """Equal for "q1", "Q1 (10 pts)", "Q1 /10" and "q1_points"."""
    bare = re.sub(r"\(.*\)|\[.*\]|(?:/|out of) ?\d.*", "", heading.casefold())
    return re.sub(r"(?<=.)(?:points|pts|marks?|score)$", "", squeezed(bare))


def _refuse_near_misses(
    path: Path, unused: list[str], columns: dict[str, int], headings: dict[str, list[str]]
) -> None:
    absent = {_plain(text): text for key in headings.keys() - columns for text in headings[key]}
    for text in unused:
        if close := difflib.get_close_matches(_plain(text), absent, n=1, cutoff=0.85):
            raise UserError(
                f"{path} has a column headed {text!r}. If it is {absent[close[0]]!r}, call it "
                "that. If not, give it a heading that is less alike."
            )


def _adjustment(cells: dict[str, str], written: dict[str, Written]) -> Adjustment:
    marks = {}
    for key, question in written.items():
        if key in cells:
            marks[question.name] = _number(cells[key], question.name, question.points)
            if not 0 <= marks[question.name] <= question.points:
                raise ValueError(
                    f"gives {cells[key]} for {question.name}, which is out of "
                    f"{points(question.points)}. Give extra credit as a correction."
                )
    correction = _number(cells.get("correction", "0"), "the correction")
    if correction and "reason" not in cells:
        raise ValueError("has a correction and no reason. Give one in a column headed reason.")
    excused = cells.get("excused", "no").casefold()
    if excused not in _YES | _NO:
        raise ValueError(f"has {cells['excused']!r} for excused. Write yes, or leave it empty.")
    days = None
    if cells.get("days late", "").casefold() in ("excused", "ex"):
        excused = "yes"
    elif "days late" in cells:
        days = math.ceil(_number(cells["days late"], "days late"))  # a day begun counts in full
        if not 0 <= days <= 1000:
            raise ValueError(f"has {cells['days late']} for days late. Give from 0 to 1,000.")
    return Adjustment(marks, correction, cells.get("reason", ""), days, excused in _YES)


def _number(text: str, column: str, out_of: float | None = None) -> float:
    """Takes 2.5, 2,5, +2, (2) as accountants write -2, 8/10 and "2 days"."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    plain = re.sub(r"^\((.*)\)$|^[\u2212\u2013]", lambda found: f"-{found[1] or ''}", plain)
    match = _NUMBER.fullmatch(plain)
    if not match or len(plain) > 20 or (match[3] and float(match[3].replace(",", ".")) != out_of):
        raise ValueError(f"has {text!r} for {column}. Write a plain number.")
    return float(match[1] + match[2].replace(",", "."))
