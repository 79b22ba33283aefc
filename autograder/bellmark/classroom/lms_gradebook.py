"""The --gradebook file: find this assignment's column and each student's row, and fill them in."""

import codecs
import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from bellmark.classroom.exports import GRADESCOPE
from bellmark.classroom.layouts import BLACKBOARD, CANVAS, MOODLE
from bellmark.classroom.records import (
    Grade,
    Person,
    Submission,
    full_marks,
    new_folder_name,
    points,
    some_of,
)
from bellmark.classroom.roster import Nobody, Roster, squeezed
from bellmark.classroom.sheets import Table, plain, read_tables
from bellmark.classroom.spreadsheets import as_text, finished_score
from bellmark.errors import UserError
from bellmark.kit.judging.manifest import Manifest


class _Form(NamedTuple):
    """The format of one LMS's gradebook. `sign` and `download_id` are `squeezed` headings."""

    sign: str  # a heading that tells it from the others
    column: str  # the pattern of an assignment's heading
    download: str = ""  # the same LMS's kind of download
    download_id: str = ""  # the column that holds that download's ids


_WORKSHEET = _Form("identifier", r"(?i)grade", MOODLE, "identifier")
_FORMS = [
    _Form("endoflineindicator", r"(?P<title>.+) Points Grade(?: <.*MaxPoints:(?P<most>[\d.]+).*)?"),
    _Form("section", r"(?P<title>.+) \(\d+\)", CANVAS, "id"),
    _WORKSHEET,
    _Form("lastdownloadedfromthiscourse", r"[^:]+: (?P<title>.+) \(Real\)"),  # Moodle
    _Form(
        "username",
        r"(?P<title>.+) \[Total Pts: (?P<most>[\d.,]+) Score\] ?\|\d+",
        BLACKBOARD,
        "username",
    ),
]
# Columns of ids that the school gives, and not the LMS. The best for grades.csv comes first.
SCHOOL_IDS = ["sisuserid", "orgdefinedid", "idnumber", "studentid", "username", "sisloginid"]
_EMAILS = ["email", "emailaddress"]
_NAMES = ["student", "fullname", "firstname", "lastname", "surname"]


class Column(NamedTuple):
    title: str
    most: float | None  # its points, if the file says


def assignment_columns(table: Table) -> dict[int, Column]:
    """The columns that hold assignments, by position. Empty unless this is an LMS's gradebook."""
    form = _form(table.header)
    # Canvas has the points in a row of their own.
    own_row = [row for row in table.rows.values() if squeezed(row[0]) == "pointspossible"]
    columns = {}
    for index, heading in enumerate(table.header):
        if form and (match := re.fullmatch(form.column, plain(heading))):
            said = match.groupdict("")
            most = said.get("most") or (own_row[0][index] if own_row else "")
            columns[index] = Column(said.get("title", ""), _decimal(most))
    return columns


class LmsGradebook:
    def __init__(self, path: Path, manifest: Manifest) -> None:
        self._path, self._manifest = path, manifest
        self._table, self._headings = _read(path)
        self._form = _form(self._headings) or _WORKSHEET
        if not any(self._students()):
            raise _not_a_gradebook(path)
        self._column = self._find_column()
        self._grades: dict[int, Grade] = {}  # by row number

    def _find_column(self) -> int:
        if self._form is _WORKSHEET:
            index = self._headings.index("grade")
            most = _decimal(next(self._students())[1].get("maximumgrade", ""))
        else:
            columns, ours = assignment_columns(self._table), self._manifest
            names = [ours.title, ours.assignment]
            exact = [i for i in columns if squeezed(columns[i].title) in map(squeezed, names)]
            found = exact or [i for i in columns if _label(columns[i].title) in map(_label, names)]
            if len(found) != 1:
                titles = ", ".join(repr(columns[i].title) for i in found or columns) or "none"
                raise UserError(
                    f"Cannot tell which column of {self._path} is {ours.assignment}. Its columns "
                    f"of points: {titles}. In the LMS, give one the title {ours.title!r} or "
                    f"{ours.assignment!r}, and export again."
                )
            index, most = found[0], columns[found[0]].most
        if most is not None and abs(most - full_marks(self._manifest)) > 0.005:
            raise UserError(
                f"{self._table.header[index]!r} in {self._path} is out of {points(most)}, but "
                f"{self._manifest.assignment} is out of {points(full_marks(self._manifest))}. "
                "Change its points in the LMS, and export again."
            )
        return index

    def _students(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Leaves out rows with no id, such as Canvas's "Points Possible"."""
        for number, row in self._table.rows.items():
            cells = dict(zip(self._headings, map(plain, row), strict=False))
            if self._form is _WORKSHEET:  # "Participant 31"
                cells["identifier"] = re.sub(r"\D", "", cells["identifier"])
            if any(cells.get(key) for key in [self._form.download_id, *SCHOOL_IDS, *_EMAILS]):
                yield number, cells

    def match(self, kind: str, grades: Sequence[Grade]) -> list[Grade]:
        """Finds each grade's row. Returns a grade, with no submission, for each other student."""
        # Canvas, Moodle and Brightspace number their users themselves, and an id in one system
        # may by chance be another student's in another.
        same_lms = kind == self._form.download
        use_ids = same_lms or kind in (GRADESCOPE, BLACKBOARD)
        roster = Roster({one: [one.student.id * use_ids, one.student.email] for one in grades})
        taken = {grade.folder.casefold() for grade in grades}
        # Each row's number, name and ids.
        rows: dict[Grade, list[tuple[int, str, list[str]]]] = defaultdict(list)
        named: set[Grade] = set()  # those whose name is in a row that matched nobody
        absent = []
        group_column = self._group_column(grades)
        for number, cells in self._students():
            name = " ".join(filter(None, map(cells.get, _NAMES)))
            own_id = cells.get(self._form.download_id, "")
            email = next(filter(None, map(cells.get, _EMAILS)), "")
            school_ids = [cells[key].removeprefix("#") for key in SCHOOL_IDS if cells.get(key)]
            ids = [own_id] if same_lms else [*school_ids, email]
            groups = [one for one in grades if one.student.name == group_column.get(number)]
            if len(groups) == 1:  # Moodle's download names the group, and its worksheet the members
                self._grades[number] = groups[0]
                continue
            try:
                grade = roster.find(name, ids)
                # Moodle numbers groups apart from students, so an id alone proves nothing.
                names_agree = squeezed(name) in squeezed(grade.student.name)
                if kind == MOODLE and same_lms and not names_agree:
                    raise Nobody
            except Nobody:
                named |= roster.matches(name)
                known_by = next(filter(None, [*ids, own_id]), "")
                student = Person(name or known_by, known_by, email)
                note = f"Is in {self._path.name}, but no submission was matched to them."
                nothing = Submission(self._path.name, None, [student], [note])
                absent.append(grade := Grade(student, nothing, new_folder_name(student, taken)))
            except ValueError:  # it could be either of two students
                continue
            rows[grade].append((number, name, [*school_ids, email]))
        for grade, [(number, name, ids), *others] in rows.items():
            name_fits = grade in roster.matches(name)
            # A student who mistypes their id on Gradescope may type a classmate's.
            if others or (grade in named and not name_fits and not same_lms):
                continue
            self._grades[number], grade.gradebook_ids = grade, ids
            if kind == CANVAS and name_fits:  # its download has only "lastfirst"
                grade.student.name = name
        for grade in self._without_row(grades):
            note = f"No one row of {self._path.name} is certainly {grade.student.name}'s."
            grade.submission.notes.append(f"{note} Enter the score in the LMS yourself.")
        return absent

    def _group_column(self, grades: Sequence[Grade]) -> dict[int, str]:
        """Each row's group, if Moodle's download is named by group. The heading may be foreign."""
        names = {grade.student.name for grade in grades if grade.submission.uploads}
        for index, heading in enumerate(self._headings):
            cells = {number: plain(row[index]) for number, row in self._table.rows.items()}
            is_unknown = not heading and self._form is _WORKSHEET
            if heading == "group" or (is_unknown and names and names <= set(cells.values())):
                return cells
        return {}

    def _without_row(self, grades: Sequence[Grade]) -> list[Grade]:
        placed = set(self._grades.values())
        return [grade for grade in grades if grade not in placed]

    def filled(self, grades: Sequence[Grade]) -> tuple[bytes, list[str]]:
        """The file, with every other cell as it was, and lines for the summary."""
        rows = {number: list(row) for number, row in self._table.rows.items() if any(row)}
        most = full_marks(self._manifest)
        count, capped, excused = 0, [], []
        for number, grade in self._grades.items():
            if (score := finished_score(grade, self._manifest)) is None:
                continue
            if rows[number][self._column].strip().upper() == "EX":
                excused.append(grade.student.name)
                continue
            if self._form is _WORKSHEET and score > most:
                capped.append(grade.student.name)
                score = most
            rows[number][self._column] = points(score)
            count += 1
        text = io.StringIO()
        for row in [self._table.header, *rows.values()]:
            cells = zip(self._headings, row, strict=False)
            csv.writer(text).writerow(as_text(one) if key in _NAMES else one for key, one in cells)
        said = {
            "NOT in gradebook.csv, because no one row is certainly theirs": [
                grade.student.name for grade in self._without_row(grades)
            ],
            "Left excused in gradebook.csv": excused,
            f"Given {points(most)} in gradebook.csv, because Moodle skips a higher grade": capped,
        }
        lines = [
            f"Filled in {self._table.header[self._column]!r} for {count} students. The rest of "
            f"gradebook.csv is as in {self._path.name}, so importing it undoes any later change."
        ]
        lines += [f"{what}: {some_of(names)}." for what, names in said.items() if names]
        # A byte-order mark only if the LMS wrote one, as it then reads one too.
        marked = self._path.read_bytes().startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE))
        return text.getvalue().encode("utf-8-sig" if marked else "utf-8"), lines


def _read(path: Path) -> tuple[Table, list[str]]:
    """The table, and its headings, squeezed and in English."""
    tables = list(read_tables(path, lambda row: bool(_form(row))).values())
    for table in tables or read_tables(path, lambda row: len(row) > 4).values():
        headings = _worksheet_headings(table) or list(map(squeezed, table.header))
        form = _form(headings)
        if form and len(tables) < 2 and (form is not _WORKSHEET or "maximumgrade" in headings):
            for number, row in table.rows.items():
                if any(row[len(headings) :]):
                    raise UserError(f"Row {number} of {path} has more cells than the header.")
            for (number, _), why in table.doubts.items():  # every cell goes back to the LMS
                raise UserError(f"Row {number} of {path} has a cell that {why}.")
            return table, headings
    raise _not_a_gradebook(path)


def _not_a_gradebook(path: Path) -> UserError:
    return UserError(
        f"{path} is not a gradebook with students and points, as Canvas, Moodle, Blackboard or "
        "Brightspace exports one. Give the file as it was exported."
    )


def _worksheet_headings(table: Table) -> list[str]:
    """Moodle words its worksheet in the user's language, so it is known by its cells."""
    columns = list(zip(*filter(any, table.rows.values()), strict=False))
    if not columns or not all(re.fullmatch(r"\D+\d+", cell) for cell in columns[0]):
        return []
    same = [i for i, cells in enumerate(columns) if len(set(cells)) == 1]
    most = [i for i in same if re.fullmatch(r"\d+[.,]\d\d", columns[i][0])]
    if _form(table.header) or not most:
        return []
    english = {i: "email" for i, cells in enumerate(columns) if all("@" in cell for cell in cells)}
    if 2 * len(set(columns[1])) > len(columns[1]):  # with blind marking, the status is there
        english[1] = "fullname"
    english |= {0: "identifier", most[-1] - 1: "grade", most[-1]: "maximumgrade"}
    return [english.get(index, "") for index in range(len(table.header))]


def _form(header: list[str]) -> _Form | None:
    headings = set(map(squeezed, header))
    return next((one for one in _FORMS if {one.sign, one.download_id} - {""} <= headings), None)


def _label(title: str) -> str:
    """Equal for "Homework 1: Planning", "HW 01" and "hw1", but not "Homework 1 quiz"."""
    start = re.split(r":| [-\u2013\u2014(]", title)[0]
    return re.sub(r"(?<![\d.])0+(?=\d)|[^\w.]|_", "", start.casefold()).replace("homework", "hw")


def _decimal(text: str) -> float | None:
    is_number = re.fullmatch(r"\d+([.,]\d+)?", text.strip())
    return float(text.replace(",", ".")) if is_number else None
