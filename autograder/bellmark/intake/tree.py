"""Look into folders and zips in one way, without unpacking anything.

Both a submission and a whole class's export are read through these functions.
"""

import io
import os
import re
import shutil
import stat
import tempfile
import zipfile
from collections import defaultdict
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import IO

from bellmark.intake import limits
from bellmark.intake.files import DAMAGED, LINK, OUTSIDE, File, Parts, Unreadable, reading

# A file or folder on disk, a file in a zip, or a folder given by the path of each file below it.
Node = Path | File | list[tuple[Parts, "Node"]]

_SYSTEM_FILES = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
_POINTS_OUTSIDE = re.compile(r"^/|^[A-Za-z]:/|(?:^|/)\.\.(?:/|$)")
_MOST_PARTS = 128  # deeper than any limit, so the rest of such a path is never looked at


def is_folder(node: Node) -> bool:
    if isinstance(node, Path):
        return node.is_dir() and not node.is_symlink()
    return isinstance(node, list)


def children(folder: Node) -> dict[str, Node]:
    """By name, without hidden files and what operating systems leave behind."""
    found: dict[str, Node] = {}
    subfolders: dict[str, list[tuple[Parts, Node]]] = defaultdict(list)
    for path, node in _members(folder):
        if len(path) == 1:
            found[path[0]] = node
        elif path:
            subfolders[path[0]].append((path[1:], node))
    for name, members in subfolders.items():
        found[name] = [*_members(found.get(name, [])), *members]
    return {
        name: found[name]
        for name in sorted(found)
        if not name.startswith(".") and name.lower() not in _SYSTEM_FILES
    }


def as_file(node: Node) -> File:
    if isinstance(node, File):
        return node
    if isinstance(node, list):
        return File(("",), fault=LINK)
    with reading():
        status = node.lstat()
    if not stat.S_ISREG(status.st_mode):
        return File((node.name,), fault=LINK)
    return File((node.name,), status.st_size, lambda: node.open("rb"))


def first_bytes(node: Node, most: int = 1_000_000) -> bytes:
    """Empty if the file cannot be read."""
    with suppress(Unreadable), reading(), as_file(node).open() as stream:
        return stream.read(most)
    return b""


def open_zip(archive: Node, stack: ExitStack, tally: limits.Tally | None = None) -> Node:
    """The zip as a folder, readable until `stack` closes. A `tally` holds it to the limits."""
    with reading():
        stream = stack.enter_context(as_file(archive).open())
        if isinstance(stream, zipfile.ZipExtFile):
            if tally:
                tally.add(limits.TOTAL_BYTES, as_file(archive).size)
            stream = _copy_to_disk(stream, stack)
        metered = _MeteredIndex(stream, tally)
        opened = stack.enter_context(zipfile.ZipFile(metered))
        metered.tally = None
    files = [_zipped_file(opened, info) for info in opened.infolist()]
    # Of two members with one path the later wins, so those that cannot be read go first.
    files.sort(key=lambda file: (not file.fault, file.name))
    # An empty folder is given a hidden member, so that it stays a folder.
    return [
        ((*_parts(file.name), "."), []) if file.name.endswith("/") else (_parts(file.name), file)
        for file in files
    ]


def _members(folder: Node) -> list[tuple[Parts, Node]]:
    if isinstance(folder, Path) and is_folder(folder):
        with reading():
            return [(_parts(child.name), child) for child in sorted(folder.iterdir())]
    return folder if isinstance(folder, list) else []


def _parts(name: str) -> Parts:
    """A Windows zip has backslashes in its names, and unpacking it elsewhere keeps them."""
    parts = name.replace("\\", "/").split("/", _MOST_PARTS)
    return tuple(part for part in parts if part not in ("", ".", ".."))


def _copy_to_disk(stream: IO[bytes], stack: ExitStack) -> IO[bytes]:
    """A zip inside a zip needs cheap seeking, and may be too big for memory."""
    start = stream.read(2)
    if start != b"PK":
        raise Unreadable(DAMAGED)
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    copy.write(start)
    shutil.copyfileobj(stream, copy)
    return copy


class _MeteredIndex(io.RawIOBase):
    """Refuses a huge index as ZipFile reads it, before it builds an object for every entry."""

    def __init__(self, stream: IO[bytes], tally: limits.Tally | None) -> None:
        self._stream = stream
        self.tally = tally

    def read(self, size: int = -1, /) -> bytes:
        if self.tally is None:
            return self._stream.read(size)
        self.tally.add(limits.ZIP_INDEX_BYTES, max(size, 0))
        data = self._stream.read(size)
        self.tally.add(limits.ZIP_INDEX_ENTRIES, data.count(b"PK\x01\x02"))
        return data

    def seek(self, offset: int, whence: int = 0, /) -> int:
        return self._stream.seek(offset, whence)

    def seekable(self) -> bool:
        return True


def _zipped_file(opened: zipfile.ZipFile, info: zipfile.ZipInfo) -> File:
    """The File's path has one element: the member's whole name, slashes included."""
    name = info.orig_filename
    if not (name.isascii() or info.flag_bits & _UTF8_NAME):
        # macOS writes UTF-8 names without saying so.
        name = name.encode("cp437").decode("utf-8", "surrogateescape")
    name = name.replace("\\", "/")
    if _POINTS_OUTSIDE.search(name) or (os.name == "nt" and ":" in name):
        # Its folders are dropped, so that no path made from it can lead anywhere.
        return File((re.split("[/:]", name)[-1],), fault=OUTSIDE)
    if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
        return File((name,), fault=LINK)
    if info.flag_bits & _ENCRYPTED:
        return File((name,), fault="is in a password-protected zip")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile puts no bound on what one read of bzip2 or LZMA expands to.
        return File((name,), fault="is zipped by a method other than the usual Deflate")
    return File((name,), max(info.file_size, info.compress_size), partial(opened.open, info))
