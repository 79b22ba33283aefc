"""Put together the folder that is graded: the wanted files, then what lay beside them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from bellmark.intake import problems
from bellmark.intake.choose import Copy, choose, read_copy
from bellmark.intake.files import File, Parts
from bellmark.intake.helpers import files_beside
from bellmark.intake.listing import Listing, list_contents
from bellmark.intake.names import key, outer_folders, unmarked
from bellmark.intake.source import Sources, imported_names


class SubmittedFiles(Struct, frozen=True):
    files: dict[str, bytes]  # by relative POSIX path; a path that ends in "/" is an empty folder
    problems: dict[str, str]  # wanted name -> why its stub stands in, and what to do


def take_in(
    submission: Path,
    stubs: Mapping[str, bytes],
    reserved: Collection[str],
    assignment: str = "",
    others: Mapping[str, Collection[str]] | None = None,
) -> SubmittedFiles:
    """Find each file named in `stubs` in a folder, a zip, a notebook or a single file.

    Copies of the course's top-level names, `reserved`, are ignored. `others` gives the files of
    the course's other assignments, which need not be there. Raises Refused past a limit.
    """
    others = {other: names for other, names in (others or {}).items() if other != assignment}
    sources = Sources()
    with list_contents(submission) as listing:
        wanted = _wanted_names(listing.files, stubs)
        is_course_path = _course_path_test(listing.files, wanted, reserved)
        own = Listing(
            [file for file in listing.files if not is_course_path(file.path)],
            [folder for folder in listing.folders if not is_course_path(folder)],
        )
        copies = _read_copies(wanted, is_course_path, sources)
        choices = {
            name: choose(name, stubs[name], copies[name], own.files, sources) for name in stubs
        }
        graded = {name: choice.graded for name, choice in choices.items() if choice.graded}

        lines = {name: choice.problem for name, choice in choices.items() if choice.problem}
        required = [name for name in stubs if not any(name in names for names in others.values())]
        mix_up = problems.mix_up(assignment, required, stubs, others, own.files)
        known = {*stubs, *(name for names in others.values() for name in names)}
        for name in required:
            if name in graded or name in lines:
                continue
            if line := _why_no_work(name, stubs[name], copies[name], own.files, known, mix_up):
                lines[name] = line

        files = dict(stubs) | {name: same[0].source for name, same in graded.items()}
        files |= _as_saved(graded, files, reserved)
        graded_folders = _graded_folders(graded.values())
        packed = {copy.folder for same in copies.values() for copy in same}
        outdated = {
            folder for folder in packed - graded_folders if outer_folders(folder) & graded_folders
        }
        return SubmittedFiles(
            files_beside(files, own, graded_folders, outdated, reserved, sources) | files, lines
        )


def _wanted_names(files: Sequence[File], names: Collection[str]) -> dict[File, str]:
    """The files that go by one of the names, under any spelling or copy mark."""
    by_key = {key(name): name for name in names}
    return {
        file: file.name if file.name in names else by_key[key(file.name)]
        for file in files
        if key(file.name) in by_key
    }


def _course_path_test(
    files: Sequence[File], wanted: Collection[File], reserved: Collection[str]
) -> Callable[[Parts], bool]:
    """Tells whether a path is, or lies inside, a copy of something that the course ships.

    A folder called checks is the course's if a wanted file or another reserved name lies beside
    it. Otherwise it is just a folder in which the student has put their work.
    """
    names_in: dict[Parts, set[str]] = defaultdict(set)
    for file in files:
        for depth, part in enumerate(file.path):
            if part in reserved:
                names_in[file.path[:depth]].add(part)
    for file in wanted:
        names_in[file.folder].add(file.name)
    return lambda path: any(
        part in reserved and len(names_in[path[:depth]]) > 1 for depth, part in enumerate(path)
    )


def _read_copies(
    wanted: Mapping[File, str], is_course_path: Callable[[Parts], bool], sources: Sources
) -> dict[str, list[Copy]]:
    copies = defaultdict(list)
    for file, name in wanted.items():
        if not is_course_path(file.path):
            copies[name].append(read_copy(file, file.folder, sources))
        elif file.name == name and not is_course_path(file.folder[:-1]):  # earlier/backups.py
            copies[name].append(read_copy(file, file.folder[:-1], sources))
    return copies


def _why_no_work(
    name: str,
    stub: bytes,
    copies: Sequence[Copy],
    own: Sequence[File],
    known: Collection[str],
    mix_up: str | None,
) -> str | None:
    """None if the student has simply not started the file."""
    found = [copy for copy in copies if copy.is_python and not copy.in_course_folder]
    if any(copy.source.strip() for copy in found):
        return problems.work_elsewhere(name, stub, own)
    if found:
        return problems.unusable(name, found[0].file, "is empty")
    if mix_up:
        return f"{name} is missing from the submission. {mix_up}"
    return problems.work_elsewhere(name, stub, own) or problems.missing(name, own, known)


def _graded_folders(graded: Collection[list[Copy]]) -> set[Parts]:
    """The graded files' folders. Among equal copies, those beside the most graded files win."""
    folders = [{copy.folder for copy in same} for same in graded]
    held = Counter(folder for each in folders for folder in each)
    graded_folders = set()
    for each in folders:
        most = max(held[folder] for folder in each)
        graded_folders |= {folder for folder in each if held[folder] == most}
    return graded_folders


def _as_saved(
    graded: Mapping[str, list[Copy]], files: Mapping[str, bytes], reserved: Collection[str]
) -> dict[str, bytes]:
    """A student who saved Backups.py may have written `from Backups import ...` to match."""
    spellings = {
        stem: name
        for name, same in graded.items()
        for stem in (unmarked(copy.file.name).stem for copy in same)
        if f"{stem}.py" not in files and stem not in reserved
    }
    imported = set().union(*map(imported_names, files.values())) if spellings else set()
    return {f"{stem}.py": files[name] for stem, name in spellings.items() if stem in imported}
