"""The --adjust file: marks for written questions, corrections and lateness, a row per student."""

import math
import re
import unicodedata
from pathlib import Path

from bellmark.classroom import headings
from bellmark.classroom.headings import UNITS, WHAT, WHO
from bellmark.classroom.records import Adjustment, Grade, one_line, points
from bellmark.classroom.roster import Nobody, Roster, squeezed
from bellmark.classroom.sheets import STRUCK, Table, plain, read_tables
from bellmark.errors import UserError
from bellmark.kit.judging.manifest import Manifest

_YES = {"yes", "y", "true", "x", "1", "excused", "ex"}
_NO = {"no", "n", "false", "0"}
_BLANK = {"", "-", "\u2013", "\u2014", "n/a", "na"}
_MAXIMUM = re.compile(r"pointspossible|max(imum)?(points)?|outof")
_NOT_STUDENT = re.compile(
    rf"totals?|sum|average|mean|median|manualposting.*|muted|{_MAXIMUM.pattern}"
)
_FAILED_FORMULA = re.compile(r"#(N/A|[A-Z]+(/0)?[!?])|Err:\d+")
_POINTS = "pts?|points?"
_MINUTES_IN = {"days": 24 * 60, "hours": 60, "minutes": 1}


def read_adjustments(path: Path, manifest: Manifest, grades: list[Grade], grace: int) -> list[str]:
    """Gives each grade its adjustment, or reports every bad row. Returns lines for the summary.

    `grace` is the late policy's, in minutes.
    """
    table = _table(path, manifest)
    try:
        columns, unused = headings.find_columns(table, manifest)
    except ValueError as error:
        raise UserError(f"{path} has {error}") from None
    what = {key: found[0] for key, found in columns.items() if key not in WHO}
    naming = [index for key in WHO for index in columns.get(key, [])]
    unit = headings.lateness_unit(table.header[what["days late"]] if "days late" in what else "")
    roster = Roster({grade: grade.ids for grade in grades})
    seen: dict[Grade, int] = {}  # the row of each
    totals: dict[int, str] = {}  # their labels, by row
    errors = []
    for number, raw in table.rows.items():
        row = list(map(plain, raw))
        who = {key: [row[index] for index in columns.get(key, []) if row[index]] for key in WHO}
        name = " ".join(who["name"][:1] or who["first name"][:1] + who["last name"][:1])
        ids = who["id"] + who["email"]
        cells = {
            key: _paragraphs(raw[index]) if key.startswith("comment ") else row[index]
            for key, index in what.items()
            if row[index].casefold() not in _BLANK
        }
        doubts = [index for index in what.values() if (number, index) in table.doubts]
        if cells:  # a line through the name may cancel the whole row
            doubts += [index for index in naming if table.doubts.get((number, index)) == STRUCK]
        if raw[: len(table.header)] == table.header or not (cells or doubts):
            continue
        try:
            if any(row[len(table.header) :]):
                raise ValueError("has more cells than the header. Is a comma outside quotes?")
            label = squeezed("".join([name, *ids]) or next(filter(None, row), ""))
            if _NOT_STUDENT.fullmatch(label) and not _is_student(roster, name, ids):
                if _MAXIMUM.fullmatch(label):
                    _require_same_points(cells, manifest)
                totals[number] = label
                continue
            if doubts:
                heading, why = plain(table.header[doubts[0]]), table.doubts[number, doubts[0]]
                raise ValueError(f"has a cell under {heading!r} that {why}.")
            adjustment = _adjustment(cells, manifest, unit, grace)
            if adjustment == Adjustment():
                continue
            grade = roster.find(name, ids)
            if (first := seen.setdefault(grade, number)) != number:
                raise ValueError(f"is about {grade.student.name}, as row {first} is. Merge them.")
            grade.adjustment = adjustment
        except ValueError as error:
            errors.append(f"Row {number} {error}")
    errors += [
        f"Row {number} may be totals, or about {grade.student.name}. Give their id or whole name, "
        "or delete the row."
        for number, label in totals.items()
        for grade in grades
        if grade not in seen
        if label == squeezed(grade.student.name.partition(",")[0].rpartition(" ")[2])  # surname
    ]
    if errors:
        raise UserError("\n  ".join([f"Nothing was graded, because of these in {path}:", *errors]))
    lines = [f"Students adjusted from {path.name}: {len(seen)}."]
    return lines + [f"Its columns that are not used: {', '.join(unused)}."] * bool(unused)


def _table(path: Path, manifest: Manifest) -> Table:
    known = headings.spellings(manifest)

    def is_header(row: list[str]) -> bool:
        found = {headings.read_heading(cell, known)[0] for cell in row} - {""}
        return bool(found & WHO.keys() and found - WHO.keys())

    tables = read_tables(path, is_header)
    if not tables:
        wanted = [*(question.name for question in manifest.written), *WHAT]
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
    return tables[(own or list(tables))[0]]


def _paragraphs(cell: str) -> str:
    return "\n".join(map(one_line, cell.strip().removeprefix("'").splitlines()))


def _is_student(roster: Roster, name: str, ids: list[str]) -> bool:
    try:
        return bool(roster.find(name, ids))
    except Nobody:
        return False


def _require_same_points(cells: dict[str, str], manifest: Manifest) -> None:
    for question in manifest.written:
        said = cells.get(f"mark {question.name}")
        if said and _number(said, question.name) != question.points:
            raise ValueError(f"has {question.name} out of {said}, not {points(question.points)}.")


def _adjustment(cells: dict[str, str], manifest: Manifest, unit: str, grace: int) -> Adjustment:
    marks, comments = {}, {}
    for question in manifest.written:
        name, most = question.name, points(question.points)
        if comment := cells.get(f"comment {name}"):
            comments[name] = comment
        if mark := cells.get(f"mark {name}"):
            marks[name] = _number(
                mark, name, rf"{_POINTS}|/ ?{most.replace('.', '[.,]')}(?:[.,]0+)?"
            )
            if not 0 <= marks[name] <= question.points:
                raise ValueError(
                    f"gives {mark} for {name}, which is out of {most}. Give extra credit as a "
                    "correction."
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
        days = _days_late(cells["days late"], unit, grace)
    if "reason" in cells and marks and not (correction or comments or days or excused in _YES):
        if len(marks) > 1:
            raise ValueError(
                f"has a reason and no correction. Put it under '{min(marks)} comment'."
            )
        comments = dict.fromkeys(marks, cells["reason"])  # it can only be about the mark
    for text in filter(_FAILED_FORMULA.fullmatch, cells.values()):
        raise ValueError(f"has {text!r}, from a formula that failed, in text for the student.")
    return Adjustment(marks, correction, cells.get("reason", ""), days, excused in _YES, comments)


def _days_late(text: str, unit: str, grace: int) -> int | None:
    """Days are taken as typed. Any other unit gets the grace period, and is None within it."""
    if clock := re.fullmatch(r"(\d{1,6}):(\d\d):(\d\d)", text):
        minutes = int(clock[1]) * 60 + int(clock[2]) + int(clock[3]) / 60
    elif unit in UNITS:
        minutes = _number(text, f"{unit} late", UNITS[unit]) * _MINUTES_IN[unit]
    else:
        raise ValueError(f"has {text!r} for lateness. Write it as {unit}, like its heading.")
    if not 0 <= minutes <= 1000 * _MINUTES_IN["days"]:
        raise ValueError(f"has {text} for {unit} late. Give from 0 to 1,000 days.")
    if unit == "days" and not clock:
        return math.ceil(minutes / _MINUTES_IN["days"])  # a day begun counts in full
    return math.ceil((minutes - grace) / _MINUTES_IN["days"]) if minutes > grace else None


def _number(text: str, column: str, units: str = _POINTS) -> float:
    """Takes 2.5, 2,5, +2, and (2) as accountants write -2. `units` is a pattern."""
    text_read = unicodedata.normalize("NFKC", text).casefold()
    signed = re.sub(r"^\((.*)\)$|^[\u2212\u2013]", lambda found: f"-{found[1] or ''}", text_read)
    number = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]\d\d)?"
    match = re.fullmatch(rf"([-+]?) ?({number}) ?(?:{units})?", signed)
    # NFKC turns 2² into 22.
    if not match or len(signed) > 20 or any(c.isnumeric() and not c.isdecimal() for c in text):
        raise ValueError(f"has {text!r} for {column}. Write a plain number.")
    return float(match[1] + match[2].replace(",", "."))
