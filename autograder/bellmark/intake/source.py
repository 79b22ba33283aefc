"""Read a file as Python source. It is never parsed here: a huge expression can crash the parser."""

import io
import json
import re
from importlib.util import decode_source

from bellmark.intake import limits
from bellmark.intake.files import File, Unreadable
from bellmark.kit.worker.imports import students_imports

_OTHER_FORMATS = {
    "a PDF": r"%PDF-",
    "a rich text (RTF) document": r"\{\\rtf",
    "a zip or a Word document": r"PK\x03\x04",
    "a notebook": r'\s*\{\s*"(?:cells|metadata|nbformat)"\s*:',
    "a web page": r"(?i)\s*<(?:!doctype|html)",
}
_CODING_LINE = re.compile(r"\A((?:.*\n)??[ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+")


class Sources:
    """Reads each of one submission's Python files at most once, within the limits."""

    def __init__(self) -> None:
        self._tally = limits.Tally()
        self._read: dict[File, bytes] = {}

    def read(self, file: File) -> bytes:
        if file not in self._read:
            self._tally.add(limits.SOURCE_BYTES, file.size)
            self._read[file] = as_source(file.read())
        return self._read[file]


def as_source(data: bytes) -> bytes:
    """The same program in UTF-8, with plain line ends and no byte-order mark."""
    try:
        text = decode_source(data)  # as Python itself reads it, by its coding line if it has one
    except (SyntaxError, ValueError, LookupError):  # UTF-16, or stray bytes in a comment
        text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), "replace").read()
    for kind, start in _OTHER_FORMATS.items():
        if re.match(start, text):
            raise Unreadable(f"is {kind}, not Python source")
    if "\0" in text:
        raise Unreadable("is binary, or text in an encoding other than UTF-8")
    return _CODING_LINE.sub(r"\1utf-8", text).encode(errors="replace")


def imported_names(source: bytes) -> set[str]:
    """Each word of each dotted name that the file imports."""
    return {word for name in students_imports("", source) for word in name.split(".")}
