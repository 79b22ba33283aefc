"""Read a notebook as a folder of the files that its `%%writefile` cells write. Nothing is run."""

import codecs
import io
import json
import re
import shlex
import textwrap
from functools import partial
from pathlib import PureWindowsPath

import msgspec

from bellmark.intake import limits
from bellmark.intake.files import DAMAGED, File, Parts, Unreadable
from bellmark.intake.tree import Node, first_bytes
from bellmark.kit.worker.uploads import MB

MOST_MB = 100
_MOST_LENIENT_MB = 10
_SIGN = re.compile(rb'"(cell_type"\s*:\s*"(code|markdown|raw|heading)"|nbformat"\s*:\s*\d)')
# IPython skips blank lines before the magic. Colab also skips comments, such as its #@title.
_WRITEFILE = re.compile(r"^([ \t]*)%%(?:writefile|file)[ \t]+(.{1,1000})$\n?", re.MULTILINE)
_APPEND = {"-a", "--append"}


class _Cell(msgspec.Struct):
    """Outputs are not declared, so the decoder passes over them however big they are."""

    cell_type: str = ""
    source: str | list[str] | None = None
    input: str | list[str] | None = None  # format 3's name for the source


class _Notebook(msgspec.Struct):
    cells: list[_Cell] = []
    worksheets: list["_Notebook"] = []  # where format 3 keeps its cells


def holds_a_notebook(file: Node) -> bool:
    """By its content, since a browser may save it as "Copy of hw4" or "hw4.ipynb (1).txt"."""
    start = first_bytes(file, 16_000).removeprefix(codecs.BOM_UTF8).lstrip()
    return start.startswith(b"{") and bool(_SIGN.search(start))


def written_files(notebook: File, tally: limits.Tally) -> Node:
    """What running the cells from top to bottom would leave: the last cell for a file wins."""
    if notebook.size > MOST_MB * MB:
        raise Unreadable(f"is a notebook of over {MOST_MB} MB (clear its outputs)")
    tally.add(limits.TOTAL_BYTES, notebook.size)
    pieces: dict[Parts, list[bytes]] = {}
    for cell in _code_cells(notebook):
        if written := _written_by(cell):
            path, appends, text = written
            tally.add(limits.NOTEBOOK_CODE_BYTES, len(text))
            if not appends:
                pieces.pop(path, None)
            pieces.setdefault(path, []).append(text.encode(errors="replace"))
    contents = {path: b"".join(parts) for path, parts in pieces.items()}
    return [
        (path, File(path, len(data), partial(io.BytesIO, data))) for path, data in contents.items()
    ]


def unsaved_cells(notebook: File) -> list[str]:
    """The code cells that write no file."""
    return [cell for cell in _code_cells(notebook) if not _written_by(cell)]


def _code_cells(notebook: File) -> list[str]:
    data = notebook.read().removeprefix(codecs.BOM_UTF8)
    try:
        # Jupyter reads with `json`, which allows NaN and lone surrogates. But that builds every
        # output, at up to 25 times its size, so a big notebook has to be strict JSON.
        if len(data) <= _MOST_LENIENT_MB * MB:
            decoded = msgspec.convert(json.loads(data), _Notebook)
        else:
            decoded = msgspec.json.decode(data, type=_Notebook)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise Unreadable(f"is a notebook that {DAMAGED}") from error
    return [
        "".join(cell.source or cell.input or "").replace("\r\n", "\n")
        for sheet in (decoded, *decoded.worksheets)
        for cell in sheet.cells
        if cell.cell_type == "code"
    ]


def _written_by(cell: str) -> tuple[Parts, bool, str] | None:
    """The file's path, whether the cell appends to it, and the text."""
    magic = _WRITEFILE.search(cell)
    if not magic or any(line.strip()[:1] not in "#" for line in cell[: magic.start()].split("\n")):
        return None
    try:
        words = [word.strip("'\"") for word in shlex.split(magic[2], comments=True, posix=False)]
    except ValueError:
        return None
    names = [word for word in words if word not in _APPEND]
    target = PureWindowsPath(*names)  # which splits at either kind of slash
    if len(names) != 1 or not target.name:
        return None
    # /content/hw1/rtdp.py names a folder on another machine, so only the file's name counts.
    path = (target.name,) if target.anchor or ".." in target.parts else target.parts
    text = cell[magic.end() :]
    if magic[1]:
        text = textwrap.dedent(text)
    appends = len(names) < len(words)
    if target.suffix == ".py" and not appends:  # so that line numbers are those of the cell
        text = "\n" * cell.count("\n", 0, magic.end()) + text
    return path, appends, text if text.endswith("\n") else text + "\n"
