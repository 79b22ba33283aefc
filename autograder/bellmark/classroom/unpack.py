"""Turn one student's submission in an export into a folder or a file that can be graded."""

import shutil
from pathlib import Path

from bellmark.intake.files import LINK, OUTSIDE, File, Unreadable, reading
from bellmark.intake.names import is_notebook, is_zip
from bellmark.intake.notebooks import holds_a_notebook
from bellmark.intake.tree import Node, as_file, is_folder
from bellmark.kit.worker.uploads import MB
from bellmark.sandbox.folders import BAD_NAME

# Higher than a submission's own limits, because these also count virtual environments.
MOST_UNPACKED_MB = 2_000
MOST_UNPACKED_FILES = 200_000
MOST_UNPACKED_DEPTH = 100

_OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")


def is_package(name: str, node: Node) -> bool:
    """Whether this could be a whole submission."""
    is_link = isinstance(node, Path) and node.is_symlink()
    is_archive = is_zip(name) or name.lower().endswith(_OTHER_ARCHIVES)
    return is_folder(node) or is_archive or is_link or is_notebook(name) or holds_a_notebook(node)


def unpack(name: str, node: Node, scratch: Path) -> Path:
    """Where the node can be graded: where it lies, or else in `scratch`.

    Raises Unreadable if the export's copy is at fault.
    """
    if not is_folder(node) and name.lower().endswith(_OTHER_ARCHIVES):
        raise Unreadable("is an archive other than a zip")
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
    place = scratch / ("submission" if is_folder(node) else name)  # a zip's name shows in messages
    try:
        with reading():
            _copy(node, place)
    except OSError as error:
        if error.errno not in BAD_NAME:  # such as a full disk, which is not the student's fault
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
        with as_file(member).open() as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
