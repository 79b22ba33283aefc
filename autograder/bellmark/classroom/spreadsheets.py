"""The class's grades as tables: grades.csv, grades.xlsx and the file that Canvas imports."""

import csv
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import xlsxwriter

from bellmark.classroom.files import replacing
from bellmark.classroom.records import Grade, points

Row = Sequence[str | float | None]

# Canvas refuses a file without these, in this order. It matches students by ID.
CANVAS_COLUMNS = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]


def grade_rows(grades: Iterable[Grade], parts: Sequence[str]) -> Iterator[Row]:
    yield ["name", "id", "email", "score", *parts, "status"]
    for grade in grades:
        who = [grade.student.name, grade.student.id, grade.student.email]
        yield [*who, grade.score, *map(grade.parts.get, parts), grade.status]


def canvas_rows(grades: Iterable[Grade], title: str, maximum: float) -> Iterator[Row]:
    yield [*CANVAS_COLUMNS, title]
    yield ["Points Possible", "", "", "", "", maximum]
    for grade in grades:
        if grade.student.id:
            yield [grade.student.name, grade.student.id, "", "", "", grade.score]


def write_csv(path: Path, rows: Iterable[Row]) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as a legacy code page.
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(_csv_cell, row) for row in rows)


def _csv_cell(value: str | float | None) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return points(value)
    could_be_formula = unicodedata.normalize("NFKC", value).startswith(("=", "+", "-", "@"))
    return f"'{value}" if could_be_formula else value


def write_workbook(path: Path, rows: Iterable[Row]) -> None:
    """A CSV cannot say that the id 00123 is text, and Excel makes it 123. A workbook can."""
    with replacing(path) as draft, xlsxwriter.Workbook(draft, {"constant_memory": True}) as book:
        sheet = book.add_worksheet("grades")
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, 2, 24)
        sheet.set_column(3, 60, 14)
        for line, row in enumerate(rows):
            for column, value in enumerate(row):
                if isinstance(value, str):
                    sheet.write_string(line, column, value)
                elif value is not None:
                    sheet.write_number(line, column, value)
