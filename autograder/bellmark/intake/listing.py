"""List the files in a folder, a zip or any nesting of the two. Nothing is read until asked for."""

import os
import stat
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from bellmark.intake import limits
from bellmark.intake.entries import LINK, Entry, Parts, Unreadable, reading
from bellmark.intake.zips import zip_members

# What is left of a name below the folder being walked, and a file or a folder not yet opened.
_Member = tuple[str, Entry | Path]

_CLUTTER = {"__macosx", "__pycache__", "node_modules", "site-packages", "dist-packages"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
# Only these go, not the whole environment: `python -m venv .` puts them beside the student's work.
_ENVIRONMENT_FOLDERS = {
    *("bin", "etc", "include", "lib", "lib64", "libexec", "local", "man", "scripts", "share"),
    *("conda-meta", "dlls", "envs", "library", "libs", "pkgs", "sbin", "ssl", "tcl", "tools"),
}


@contextmanager
def list_files(submission: Path) -> Iterator[list[Entry]]:
    """The files sorted by path, less the clutter, and readable inside the `with` block.

    A zip that cannot be opened is listed itself, with its fault. Raises Refused past a limit.
    """
    with ExitStack() as stack:
        walker = _Walker(stack)
        if submission.is_dir():
            entries = walker.walk((), [("", submission)], 0)
        else:
            entry = _disk_entry(submission.name, submission.resolve())
            unnamed_zip = not (submission.suffix or entry.fault) and zipfile.is_zipfile(submission)
            if unnamed_zip or _is_zip(entry):
                entries = walker.walk_zip(entry, (), 1)
            else:
                entries = walker.walk((), [(entry.name, entry)], 0)
        yield sorted(entries, key=lambda entry: entry.path)


class _Walker:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._tally = limits.Tally()

    def walk(self, path: Parts, members: list[_Member], zip_depth: int) -> Iterator[Entry]:
        limits.FOLDER_DEPTH.enforce(len(path))
        try:
            files, folders = _split(members)
        except Unreadable as error:
            yield Entry(path or (".",), fault=str(error))
            return
        clutter = _clutter_among([name for name, _ in files], folders)
        for name, entry in files:
            if name.startswith("."):
                continue
            self._tally.add(limits.FILES)
            entry = replace(entry, path=(*path, name))
            if _is_zip(entry):
                yield from self.walk_zip(entry, entry.path, zip_depth + 1)
            else:
                self._tally.add(limits.TOTAL_BYTES, entry.size)
                yield entry
        for name in sorted(folders.keys() - clutter):
            self._tally.add(limits.FILES)
            yield from self.walk((*path, name), folders[name], zip_depth)

    def walk_zip(self, archive: Entry, path: Parts, zip_depth: int) -> Iterator[Entry]:
        limits.ZIP_DEPTH.enforce(zip_depth)
        self._tally.add(limits.ZIPS)
        try:
            members = zip_members(archive, self._tally, self._stack)
        except Unreadable as error:
            yield Entry(archive.path, fault=str(error))
        else:
            yield from self.walk(path, [(_tidy(each.name), each) for each in members], zip_depth)


def _is_zip(entry: Entry) -> bool:
    return entry.name.lower().endswith(".zip")


def _tidy(name: str) -> str:
    """Windows zips unpacked elsewhere leave backslashes in the names on disk too."""
    name = name.replace("\\", "/")
    tidy = "/".join(part for part in name.split("/") if part not in ("", ".", ".."))
    return tidy + "/" if tidy and name.endswith("/") else tidy


def _split(members: list[_Member]) -> tuple[list[tuple[str, Entry]], dict[str, list[_Member]]]:
    """One folder's own files, and what lies below each of its subfolders."""
    files = []
    folders = defaultdict(list)
    for member in members:
        rest, item = member
        for name, found in _scan(item) if isinstance(item, Path) and not rest else [member]:
            head, slash, below = name.partition("/")
            if slash:
                folders[head].append((below, found))
            elif name and isinstance(found, Entry):
                files.append((name, found))
    return sorted(files, key=lambda file: file[0]), folders


def _clutter_among(files: Collection[str], folders: Collection[str]) -> set[str]:
    unwanted = set(_CLUTTER)
    if not _ENVIRONMENT_MARKS.isdisjoint([*files, *folders]):
        unwanted |= _ENVIRONMENT_FOLDERS
    for name in folders:
        if name.endswith(".dist-info"):  # left by `pip install --target`
            unwanted |= {name.lower(), name.lower().partition("-")[0]}
    return {name for name in folders if name.startswith(".") or name.lower() in unwanted}


def _scan(folder: Path) -> Iterator[_Member]:
    with reading(), os.scandir(folder) as children:
        plain = 0
        for count, child in enumerate(children, 1):
            # A Windows zip unpacked flat has its whole environment here, yet to be pruned.
            plain += "\\" not in child.name
            limits.FILES.enforce(plain)
            limits.ZIP_INDEX_ENTRIES.enforce(count)
            if child.is_dir(follow_symlinks=False):
                yield _tidy(child.name + "/") or "_/", Path(child.path)
            else:
                yield _tidy(child.name), _disk_entry(child.name, child.path)


def _disk_entry(name: str, path: str | Path) -> Entry:
    status = os.lstat(path)
    if not stat.S_ISREG(status.st_mode):
        return Entry((name,), fault=LINK)
    return Entry((name,), status.st_size, partial(_open_binary, path))


def _open_binary(path: str | Path) -> IO[bytes]:
    return open(path, "rb")
