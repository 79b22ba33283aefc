"""List a zip's members without unpacking them."""

import io
import re
import shutil
import stat
import tempfile
import zipfile
from contextlib import ExitStack
from functools import partial
from typing import IO

from bellmark.intake import limits
from bellmark.intake.entries import DAMAGED, LINK, Entry, Unreadable, reading

_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
_OUTSIDE = re.compile(r"^/|^[A-Za-z]:/|(?:^|/)\.\.(?:/|$)")


def zip_members(archive: Entry, tally: limits.Tally, stack: ExitStack) -> list[Entry]:
    """Each member's path is its whole name in one piece. They stay readable within `stack`."""
    with reading():
        stream = stack.enter_context(archive.open())
        if isinstance(stream, zipfile.ZipExtFile):
            tally.add(limits.TOTAL_BYTES, archive.size)
            stream = _copy_to_disk(stream, stack)
        metered = _MeteredIndex(stream, tally)
        opened = stack.enter_context(zipfile.ZipFile(metered))
        metered.tally = None
    return [_member(opened, info) for info in opened.infolist()]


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

    def __init__(self, stream: IO[bytes], tally: limits.Tally) -> None:
        self._stream = stream
        self.tally: limits.Tally | None = tally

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


def _member(opened: zipfile.ZipFile, info: zipfile.ZipInfo) -> Entry:
    name = info.orig_filename
    if not (name.isascii() or info.flag_bits & _UTF8_NAME):
        # macOS writes UTF-8 names without saying so.
        name = name.encode("cp437").decode("utf-8", "surrogateescape")
    name = name.replace("\\", "/")
    if _OUTSIDE.search(name):
        return Entry((name,), fault="has a path that points outside its zip")
    if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
        return Entry((name,), fault=LINK)
    if info.flag_bits & _ENCRYPTED:
        return Entry((name,), fault="is in a password-protected zip")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile puts no bound on what one read of bzip2 or LZMA expands to.
        return Entry((name,), fault="is zipped by a method other than the usual Deflate")
    return Entry((name,), max(info.file_size, info.compress_size), partial(opened.open, info))
