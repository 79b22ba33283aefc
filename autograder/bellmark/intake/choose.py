"""Decide which copy of a file is graded, when a submission holds several.

A copy that is empty or still the stub holds no work. Among those that hold work:

1. A .py file beats one with another extension, such as rtdp.txt.
2. A loose file beats its copies in a zip or a notebook in the same folder or below.
3. A file in the student's own folder beats one in the course's, such as earlier/.
4. A module in one of the student's packages is a helper, not a copy.

The copies that remain must agree. If they do not, Bellmark does not guess.
"""

from collections.abc import Callable, Collection, Sequence

from msgspec import Struct

from bellmark.intake import problems
from bellmark.intake.files import LINK, OUTSIDE, File, Parts, Unreadable
from bellmark.intake.names import outer_folders, unmarked
from bellmark.intake.source import Sources, as_source, imported_names


class Copy(Struct, frozen=True):
    """A file with a wanted name. It has either a source or a fault."""

    file: File
    folder: Parts  # for earlier/rtdp.py this is the folder above, from which it is imported
    source: bytes = b""
    fault: str = ""

    @property
    def is_python(self) -> bool:
        return unmarked(self.file.name).is_python

    @property
    def in_course_folder(self) -> bool:
        return self.folder != self.file.folder


class Choice(Struct, frozen=True):
    graded: list[Copy] = []  # all equal; none if the stub stands in
    problem: str | None = None


def read_copy(file: File, folder: Parts, sources: Sources) -> Copy:
    try:
        source = sources.read(file)
    except Unreadable as error:
        return Copy(file, folder, fault=str(error))
    if problems.is_unusable_export(source):
        return Copy(file, folder, fault=problems.EXPORT)
    return Copy(file, folder, source)


def choose(
    name: str, stub: bytes, copies: Sequence[Copy], own: Sequence[File], sources: Sources
) -> Choice:
    """`own` lists all the student's files. The choice is empty if no copy holds work."""
    work = _holding_work(copies, stub)
    work = _prefer(work, lambda copy: copy.fault not in (LINK, OUTSIDE))
    work = _prefer(work, lambda copy: copy.is_python)
    folders = {copy.folder for copy in work}
    work = _prefer(work, lambda copy: not outer_folders(copy.folder) & folders)
    work = _prefer(work, lambda copy: not copy.in_course_folder)
    if len({copy.source.strip() for copy in work}) > 1:
        packages = _packages(folders, own, sources)
        work = _prefer(work, lambda copy: not _is_below(copy.folder, packages))
    if not work:
        return Choice()

    # If the real file cannot be read, an old copy further down must not be graded in its place.
    nearest = min(work, key=lambda copy: (len(copy.file.path), bool(copy.fault)))
    if nearest.fault:
        return Choice(problem=problems.unusable(name, nearest.file, nearest.fault))
    work = [copy for copy in work if not copy.fault]
    versions = {copy.source.strip(): copy.file for copy in work}
    if len(versions) > 1:
        return Choice(problem=problems.two_versions(name, list(versions.values())))
    return Choice(work)


def _holding_work(copies: Sequence[Copy], stub: bytes) -> list[Copy]:
    no_work = (b"", as_source(stub).strip())
    occupied = {copy.folder for copy in copies if copy.is_python and not copy.in_course_folder}
    return [
        copy
        for copy in copies
        if (copy.fault or copy.source.strip() not in no_work)
        and (copy.is_python or b"def " in copy.source)  # rtdp.txt may be only notes
        and not (copy.in_course_folder and copy.folder in occupied)  # as under pytest
    ]


def _prefer(copies: list[Copy], is_better: Callable[[Copy], bool]) -> list[Copy]:
    return [copy for copy in copies if is_better(copy)] or copies


def _packages(folders: Collection[Parts], own: Sequence[File], sources: Sources) -> set[Parts]:
    """The subfolders of `folders` that have an __init__.py, or that a file beside them imports."""
    packages = set()
    for file in own:
        if file.name == "__init__.py" and file.folder[:-1] in folders and file.folder:
            packages.add(file.folder)
        elif file.folder in folders and unmarked(file.name).is_python:
            source = read_copy(file, file.folder, sources).source
            packages |= {(*file.folder, name) for name in imported_names(source)}
    return {package for package in packages if package[-1].isidentifier()}


def _is_below(folder: Parts, others: Collection[Parts]) -> bool:
    return any(folder[:depth] in others for depth in range(1, len(folder) + 1))
