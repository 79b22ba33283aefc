"""Read xlsx, xls and ods files, and find the cells that may not show what they hold."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import time, timedelta
from itertools import product
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import openpyxl
import xlrd

from bellmark.classroom.sheets import STRUCK, Table
from bellmark.errors import UserError

MOST_CELLS = 2_000_000
MOST_UNPACKED_MB = 100

_HIDDEN = "is hidden. Unhide it, or delete it"
_MERGED = "is merged with another. Unmerge them, and fill in each"
_UNSAVED = "is a formula with no saved value. Recalculate the file in a spreadsheet, and save it"
_FORMAT = "holds {:.10g}, which its format shows as something else. Make it a plain number"
_PLAIN_FORMAT = re.compile(
    r"\+?(?P<minus>[-(])?(?:general|@|[#?0,]*[#?0](?:\.(?P<places>[#?0]*))?)\)?(?:pts|points|days)?"
)


class _Cell(NamedTuple):
    sheet: str
    row: int  # from 1
    column: int  # from 0
    value: object
    doubt: str


def read_workbook(path: Path) -> dict[str, Table]:
    """Each sheet that is not hidden, as a table with no header yet."""
    sheets: dict[str, Table] = {}
    try:
        for cell in _cells(path):
            sheet = sheets.setdefault(cell.sheet, Table([], {}, {}))
            _require_small(cell.row * cell.column)
            row = sheet.rows.setdefault(cell.row, [])
            row += [""] * (cell.column - len(row)) + [_text(cell.value)]
            if cell.doubt:
                sheet.doubts[cell.row, cell.column] = cell.doubt
    except Exception as error:  # the libraries meet a damaged file with errors of every kind
        raise UserError(
            f"{path} cannot be read as a workbook ({error}). Save it as xlsx, without a password."
        ) from None
    return sheets


def _cells(path: Path) -> Iterator[_Cell]:
    """Those that hold something or are in doubt, row by row."""
    data = path.read_bytes()
    if not data.startswith(b"PK"):
        return _xls(data)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_MB * 1_000_000:
            raise ValueError(f"it unpacks to over {MOST_UNPACKED_MB} MB")
        if "content.xml" in archive.namelist():
            return _ods(archive.read("content.xml"))
        # A program that cannot calculate saves 0 for each formula, and asks Excel to calculate.
        uncalculated = re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml"))
        return _xlsx(data, bool(uncalculated))


def _xlsx(data: bytes, uncalculated: bool) -> Iterator[_Cell]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about what openpyxl would lose if it saved the file
        book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
        formulas = openpyxl.load_workbook(io.BytesIO(data))
    for sheet in (one for one in book.worksheets if one.sheet_state == "visible"):
        _require_small(sheet.max_row * sheet.max_column)
        spans = [one for one in sheet.column_dimensions.values() if one.hidden]
        hidden = {column for one in spans for column in range(one.min or 0, (one.max or 0) + 1)}
        blocks = [list(one.cells) for one in sheet.merged_cells.ranges]
        merged = {
            at for first, *rest in blocks if sheet.cell(*first).value is not None for at in rest
        }
        for row, column in product(range(1, sheet.max_row + 1), range(1, sheet.max_column + 1)):
            cell = sheet.cell(row, column)
            no_value = cell.data_type == "n" and cell.value in (None, 0 if uncalculated else None)
            if (row, column) in merged:
                doubt = _MERGED
            elif no_value and formulas[sheet.title].cell(row, column).data_type == "f":
                doubt = _UNSAVED
            elif cell.value is None:
                continue
            else:
                is_hidden = column in hidden or sheet.row_dimensions[row].hidden
                doubt = _doubt(cell.value, cell.number_format, is_hidden, bool(cell.font.strike))
            yield _Cell(sheet.title, row, column - 1, cell.value, doubt)


def _xls(data: bytes) -> Iterator[_Cell]:
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    for sheet in (one for one in book.sheets() if not one.visibility):
        merged = {
            place
            for top, bottom, left, right in sheet.merged_cells
            for place in list(product(range(top, bottom), range(left, right)))[1:]
            if sheet.cell_value(top, left) != ""
        }
        for row, column in product(range(sheet.nrows), range(sheet.ncols)):
            cell = sheet.cell(row, column)
            style = book.xf_list[sheet.cell_xf_index(row, column)]
            form = book.format_map[style.format_key].format_str
            value: object = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
            if cell.ctype == xlrd.XL_CELL_ERROR:
                value = xlrd.error_text_from_code[int(cell.value)]
            is_struck = bool(book.font_list[style.font_index].struck_out)
            lines = sheet.rowinfo_map.get(row), sheet.colinfo_map.get(column)
            is_hidden = any(line and line.hidden for line in lines)
            if (row, column) in merged:
                yield _Cell(sheet.name, row + 1, column, None, _MERGED)
            elif value != "":
                doubt = _doubt(value, form, is_hidden, is_struck)
                yield _Cell(sheet.name, row + 1, column, value, doubt)


def _ods(content: bytes) -> Iterator[_Cell]:
    """An ods file has the text that each cell shows, beside what it holds."""
    root = ElementTree.fromstring(content)
    for element in root.iter():
        element.attrib = {name.rpartition("}")[2]: text for name, text in element.items()}
    lines = ".//{*}style/{*}text-properties[@text-line-through-style='solid']/.."
    struck = {style.get("name") for style in root.iterfind(lines)}
    for sheet in root.iterfind(".//{*}spreadsheet/{*}table"):
        columns = _spans(sheet.findall(".//{*}table-column"), "columns")
        hidden = {index for one, span in columns if _is_hidden(one) for index in span}
        merged: set[tuple[int, int]] = set()
        for line, rows in _spans(sheet.findall(".//{*}table-row"), "rows"):
            for cell, span in _spans(list(line), "columns"):
                shown = "\n".join("".join(part.itertext()) for part in cell.iterfind("{*}p"))
                held = cell.get("value")
                unsaved = cell.get("formula") and not (cell.get("value-type") or len(cell))
                if not (shown or held or unsaved or (rows[0], span[0]) in merged):
                    continue
                size = [int(cell.get(f"number-{way}-spanned", 1)) for way in ("rows", "columns")]
                _require_small(max(len(rows) * len(span), size[0] * size[1]))
                doubt = _UNSAVED if unsaved else _MERGED if (rows[0], span[0]) in merged else ""
                merged |= {(rows[0] + i, span[0] + j) for i, j in product(*map(range, size))}
                is_error = shown.startswith(("#", "Err:"))
                value = shown if held is None or is_error else float(held)
                is_percent = cell.get("value-type") == "percentage"
                digits = re.sub(r"\d", "0", shown.replace(",", "."))
                form = "%" if is_percent else f"{digits};{digits}" if shown else "general"
                for row, column in product(rows, span):
                    is_hidden, is_struck = _is_hidden(line), cell.get("style-name") in struck
                    why = _doubt(value, form, is_hidden or column in hidden, is_struck)
                    yield _Cell(sheet.get("name", ""), row + 1, column, value, doubt or why)


def _spans(
    elements: list[ElementTree.Element], way: str
) -> Iterator[tuple[ElementTree.Element, range]]:
    """One element stands for a run of equal rows or columns."""
    end = 0
    for element in elements:
        start, end = end, end + int(element.get(f"number-{way}-repeated", 1))
        yield element, range(start, end)


def _is_hidden(element: ElementTree.Element) -> bool:
    return element.get("visibility", "visible") != "visible"


def _require_small(cells: int) -> None:
    if cells > MOST_CELLS:
        raise ValueError(f"a sheet has over {MOST_CELLS:,} cells")


def _doubt(value: object, number_format: str, is_hidden: bool, is_struck: bool) -> str:
    if is_hidden or is_struck:
        return _HIDDEN if is_hidden else STRUCK
    if isinstance(value, bool) or not isinstance(value, int | float) or not value:
        return ""
    # A format has a section for positive numbers, and may have another for negative ones.
    sections = re.sub(r'\[[a-z]+\d*\]|[_*].|[\\" ]', "", number_format.lower()).split(";")
    form = _PLAIN_FORMAT.fullmatch(sections[value < 0 and len(sections) > 1])
    if not form or (bool(form["minus"]) != (value < 0) and (value > 0 or len(sections) > 1)):
        return _FORMAT.format(value)
    places = len(form["places"] or "") if re.search("[#?0]", form[0]) else 2
    return _FORMAT.format(value) if abs(round(value, places) - value) > 0.00501 else ""


def _text(value: object) -> str:
    if isinstance(value, time):
        return value.strftime("%H:%M:%S")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".")
    return "" if value is None else str(value)
