"""Read a spreadsheet, in whichever form it was saved, as rows of text."""

import csv
import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bellmark.classroom.records import one_line
from bellmark.errors import UserError

MOST_MB = 20
STRUCK = "is struck through. Empty it, or take the line away"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods are zips; xls is older


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: dict[int, list[str]]  # by their numbers in the spreadsheet; none shorter than the header
    # By row number and position in the row: why a cell may not show what it holds.
    doubts: dict[tuple[int, int], str]


def read_tables(path: Path, is_header: Callable[[list[str]], bool]) -> dict[str, Table]:
    """By sheet, what lies under the first header row. A sheet without one is left out."""
    if path.stat().st_size > MOST_MB * 1_000_000:
        raise UserError(f"{path} is over {MOST_MB} MB. Save the one sheet that is needed.")
    data = path.read_bytes()
    if data.startswith(_WORKBOOK_STARTS):
        from bellmark.classroom.workbooks import read_workbook  # its libraries are slow to import

        found = {name: _table(sheet, is_header) for name, sheet in read_workbook(path).items()}
        return {name: table for name, table in found.items() if table}
    text = _text(path, data)
    for separator in ",;\t|":
        # Unless it is strict, the reader lets a quote that is never closed swallow later rows.
        lines = csv.reader(io.StringIO(text, newline=None), delimiter=separator, strict=True)
        rows: dict[int, list[str]] = {}
        try:
            rows.update(enumerate(lines, start=1))
        except csv.Error as error:
            if any(map(is_header, rows.values())):
                raise UserError(
                    f"Row {len(rows) + 1} of {path} cannot be read ({error}). Check its quotes."
                ) from None
        if table := _table(Table([], rows, {}), is_header):
            return {path.stem: table}
    return {}


def plain(cell: str) -> str:
    """A quote in front, as in grades.csv, only tells a spreadsheet that the cell is text."""
    return one_line(cell).removeprefix("'")


def _table(sheet: Table, is_header: Callable[[list[str]], bool]) -> Table | None:
    for first, header in sheet.rows.items():
        if is_header(header):
            below = {number: row for number, row in sheet.rows.items() if number > first}
            rows = {number: row + [""] * (len(header) - len(row)) for number, row in below.items()}
            return Table(header, rows, sheet.doubts)
    return None


def _text(path: Path, data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))  # UTF-8, or Excel's "Unicode Text"
    except UnicodeError:
        raise UserError(
            f"{path} is not in UTF-8, so its accented letters cannot be read for certain. "
            'Save it as xlsx or as "CSV UTF-8".'
        ) from None
