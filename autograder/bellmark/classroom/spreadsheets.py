"""The class's grades as tables: grades.csv, grades.xlsx and the file that Canvas imports."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

import xlsxwriter

from bellmark.classroom.records import Grade, points
from bellmark.kit.judging.manifest import Manifest

Cells = Sequence[str | float | None]

# Canvas refuses a file without these, in this order. It matches students by ID.
CANVAS_COLUMNS = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]


def grade_rows(grades: Sequence[Grade], manifest: Manifest) -> Iterator[Cells]:
    parts = [part.name for part in manifest.parts]
    written = [question.name for question in manifest.written]
    lateness = ["late", "days_late", "excused", "late_penalty_percent"]
    adjustments = [*written, "correction", "reason"]
    commented = [name for name in written if any(name in g.adjustment.comments for g in grades)]
    comments = [f"{name}_comment" for name in commented]
    yield ["name", "id", "email", "score", *parts, "status", *lateness, *adjustments, *comments]
    for grade in grades:
        late, adjustment = grade.lateness, grade.adjustment
        yield [
            *(grade.student.name, grade.student.id, grade.student.email, grade.score),
            *map((grade.parts or {}).get, parts),
            grade.status,
            *("yes" * late.late, late.days, "yes" * late.excused, late.percent or None),
            *map(adjustment.written.get, written),
            *(adjustment.correction or None, adjustment.reason),
            *map(adjustment.comments.get, commented),
        ]


def change_rows(changed: Iterable[Grade]) -> Iterator[Cells]:
    yield ["name", "id", "email", "before", "now", "change"]
    for grade in changed:
        who = [grade.student.name, grade.student.id, grade.student.email]
        yield [*who, grade.previous, grade.score, grade.change]


def finished_score(grade: Grade, manifest: Manifest) -> float | None:
    """None while a question is unmarked: an LMS is never given part of a grade."""
    return None if grade.unmarked(manifest) else grade.score


def canvas_rows(grades: Iterable[Grade], manifest: Manifest, maximum: float) -> Iterator[Cells]:
    """Only finished grades: an empty cell would erase the grade that a student has in Canvas."""
    yield [*CANVAS_COLUMNS, manifest.title]
    yield ["Points Possible", "", "", "", "", maximum]
    for grade in grades:
        if grade.student.id and finished_score(grade, manifest) is not None:
            yield [grade.student.name, grade.student.id, "", "", "", grade.score]


def as_csv(rows: Iterable[Cells]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_csv_cell, row) for row in rows)
    # Without the byte-order mark, Excel reads UTF-8 as a legacy code page.
    return text.getvalue().encode("utf-8-sig")


def _csv_cell(value: str | float | None) -> str:
    if value is None:
        return ""
    return as_text(value) if isinstance(value, str) else points(value)


def as_text(cell: str) -> str:
    could_be_formula = unicodedata.normalize("NFKC", cell).startswith(("=", "+", "-", "@"))
    return f"'{cell}" if could_be_formula else cell


def as_workbook(rows: Iterable[Cells]) -> bytes:
    """A CSV cannot say that the id 00123 is text, and Excel makes it 123. A workbook can."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # equal grades give equal bytes
        sheet = book.add_worksheet("grades")
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, 2, 24)
        sheet.set_column(3, 60, 14)
        for line, row in enumerate(rows):
            for column, value in enumerate(row):
                if isinstance(value, int | float):
                    sheet.write_number(line, column, value)
                elif value:
                    sheet.write_string(line, column, value)
    return file.getvalue()
