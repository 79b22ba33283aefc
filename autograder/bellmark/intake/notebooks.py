"""Read a notebook as a folder of the files that its `%%writefile` cells write. Nothing is run."""

import codecs
import io
import re
import shlex
import textwrap
from functools import partial
from pathlib import PureWindowsPath

import msgspec

from bellmark.intake import limits
from bellmark.intake.files import DAMAGED, File, Parts, Unreadable
from bellmark.intake.tree import Node
from bellmark.kit.worker.uploads import MB

MOST_MB = 100
# IPython skips blank lines before the magic. Colab also skips comments, such as its #@title.
_WRITEFILE = re.compile(r"^([ \t]*)%%(?:writefile|file)[ \t]+(.{1,1000})$\n?", re.MULTILINE)
_APPEND = {"-a", "--append"}


class _Cell(msgspec.Struct):
    """Outputs are not declared, so the decoder passes over them however big they are."""

    cell_type: str
    source: str | list[str]


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def written_files(notebook: File, tally: limits.Tally) -> Node:
    """What running the cells from top to bottom would leave: the last cell for a file wins."""
    if notebook.size > MOST_MB * MB:
        raise Unreadable(f"is a notebook of over {MOST_MB} MB (clear its outputs)")
    tally.add(limits.TOTAL_BYTES, notebook.size)
    pieces: dict[Parts, list[bytes]] = {}
    for cell in code_cells(notebook):
        if written := _written_by(cell):
            path, appends, text = written
            tally.add(limits.NOTEBOOK_CODE_BYTES, len(text))
            if not appends:
                pieces.pop(path, None)
            pieces.setdefault(path, []).append(text.encode())
    contents = {path: b"".join(parts) for path, parts in pieces.items()}
    return [
        (path, File(path, len(data), partial(io.BytesIO, data))) for path, data in contents.items()
    ]


def code_cells(notebook: File) -> list[str]:
    try:
        decoded = msgspec.json.decode(notebook.read().removeprefix(codecs.BOM_UTF8), type=_Notebook)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Unreadable(f"is a notebook that {DAMAGED}") from error
    cells = ["".join(cell.source) for cell in decoded.cells if cell.cell_type == "code"]
    return [cell.replace("\r\n", "\n") for cell in cells]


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
    return path, len(names) < len(words), text if text.endswith("\n") else text + "\n"
