"""Turn one student's submission in an export into a folder or a file that can be graded."""

import errno
import io
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from bellmark.classroom.records import Submission, one_line
from bellmark.intake import Refused
from bellmark.intake.files import LINK, OUTSIDE, File, Parts, Unreadable, reading
from bellmark.intake.names import is_notebook, is_zip, key, unmarked
from bellmark.intake.tree import Node, is_folder, open_file
from bellmark.kit.worker.uploads import MB

# Above a submission's own limits, which leave out virtual environments.
MOST_UNPACKED_MB = 2_000
MOST_UNPACKED_FILES = 200_000
MOST_UNPACKED_DEPTH = 100

# The student's names are at fault for these. Any other error, such as a full disk, is not theirs.
_BAD_NAMES = {errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.EILSEQ}
_OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")

OwnFiles = Callable[[Path], dict[str, bytes]]  # a student's files there, less unchanged stubs


def is_package(name: str, node: Node) -> bool:
    """Whether this could be a whole submission."""
    is_link = isinstance(node, Path) and node.is_symlink()
    is_archive = is_zip(name) or name.lower().endswith(_OTHER_ARCHIVES)
    return is_folder(node) or is_archive or is_notebook(name) or is_link


def unpack(submission: Submission, content: Node, place: Path, own_files: OwnFiles) -> Path:
    """Raises Unreadable if the export's copy is at fault."""
    if submission.uploads:
        return _on_disk(_latest_files(submission, place, own_files), place / "submission")
    if is_folder(content):
        return _on_disk(content, place / "submission")
    if submission.source.lower().endswith(_OTHER_ARCHIVES):
        raise Unreadable("is an archive other than a zip")
    return _on_disk(content, place / submission.source)  # a zip's name shows in messages


def _latest_files(submission: Submission, place: Path, own_files: OwnFiles) -> Node:
    """Lay a student's Canvas uploads over one another, so that the latest of each file wins."""
    uploads = submission.uploads
    look_inside = len(uploads) > 1 and any(is_package(one.file, node) for one, node in uploads)
    latest: dict[str, tuple[Parts, Node]] = {}
    came_from: dict[str, str] = {}
    replaced = []
    for number, (upload, node) in enumerate(uploads):
        files: dict[str, tuple[Parts, Node]] = {upload.original: ((upload.file,), node)}
        if look_inside and is_package(upload.file, node):
            if work := _work_in(node, place / str(number) / upload.file, own_files):
                files = work
            else:
                submission.notes.append(f"No work was found in {one_line(upload.file)}.")
        replaced += [came_from[name] for name in files if name in latest]
        latest |= files
        came_from |= dict.fromkeys(files, one_line(upload.file))
    if replaced:
        names = ", ".join(dict.fromkeys(replaced))
        submission.notes.append(f"Replaced, in whole or in part, by a later upload: {names}.")
    return list(latest.values())


def _work_in(package: Node, place: Path, own_files: OwnFiles) -> dict[str, tuple[Parts, Node]]:
    files = {}
    with suppress(Refused):
        files = own_files(_on_disk(package, place))
    work: dict[str, tuple[Parts, Node]] = {}
    for path, data in files.items():
        parts = tuple(path.rstrip("/").split("/"))
        node: Node = [] if path.endswith("/") else File(parts, len(data), partial(io.BytesIO, data))
        is_module = len(parts) == 1 and unmarked(path).is_python
        work.setdefault(f"{key(path)}.py" if is_module else path.casefold(), (parts, node))
    return work if any(path.endswith(".py") for path in files) else {}


def _on_disk(node: Node, place: Path) -> Path:
    """Where the node can be graded: where it lies, or else unpacked at `place`."""
    if isinstance(node, Path):
        if node.is_symlink():
            raise Unreadable(LINK)
        return node
    members = node if isinstance(node, list) else [((), node)]
    size = sum(member.size for _, member in members if isinstance(member, File))
    if size > MOST_UNPACKED_MB * MB or len(members) > MOST_UNPACKED_FILES:
        raise Unreadable(
            f"is too big to unpack (over {MOST_UNPACKED_MB:,} MB or {MOST_UNPACKED_FILES:,} files)"
        )
    if any(len(path) > MOST_UNPACKED_DEPTH for path, _ in members):
        raise Unreadable(f"has over {MOST_UNPACKED_DEPTH} folders inside one another")
    try:
        with reading():
            for path, member in members:
                _copy(member, place.joinpath(*path))
    except OSError as error:
        if error.errno not in _BAD_NAMES:
            raise
        raise Unreadable(f"has a name that cannot be unpacked ({error.strerror})") from error
    return place


def _copy(member: Node, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(member, list):
        target.mkdir(exist_ok=True)
        for path, inner in member:
            _copy(inner, target.joinpath(*path))
    elif isinstance(member, Path) and is_folder(member):
        shutil.copytree(member, target, symlinks=True)
    elif not (isinstance(member, File) and member.fault in (LINK, OUTSIDE)):
        with open_file(member) as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
