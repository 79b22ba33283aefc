"""An export as folders and files, whether it is zipped or not."""

import os
import shutil
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO

from bellmark.intake import limits
from bellmark.intake.entries import LINK, Entry, Parts, Unreadable, reading
from bellmark.intake.zips import zip_members

# A file or folder on disk, a file in a zip, or a folder given by the path of each file below it.
Node = Path | Entry | list[tuple[Parts, "Node"]]

# Above a submission's own limits, which leave out virtual environments.
MOST_UNPACKED_MB = 2_000
MOST_UNPACKED_FILES = 200_000
MOST_UNPACKED_DEPTH = 100

_SYSTEM_FILES = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}


class _Unlimited(limits.Tally):
    """The limits are on each submission, not on the class."""

    def add(self, limit: limits.Limit, amount: int = 1) -> None:
        pass


def is_folder(node: Node) -> bool:
    if isinstance(node, Path):
        return node.is_dir() and not node.is_symlink()
    return isinstance(node, list)


def children(folder: Node) -> dict[str, Node]:
    """By name, without what operating systems and tools leave behind."""
    found: dict[str, Node] = {}
    if isinstance(folder, list):
        below = defaultdict(list)
        for path, node in folder:
            if len(path) == 1:
                found[path[0]] = node
            elif path:
                below[path[0]].append((path[1:], node))
        found |= below
    elif isinstance(folder, Path) and is_folder(folder):
        with reading():
            found = {child.name: child for child in folder.iterdir()}
    return {
        name: found[name]
        for name in sorted(found)
        if not name.startswith(".") and name.lower() not in _SYSTEM_FILES
    }


def open_file(node: Node) -> IO[bytes]:
    if isinstance(node, Entry):
        return node.open()
    if isinstance(node, list) or node.is_symlink() or not node.is_file():
        raise Unreadable(LINK)
    return node.open("rb")


def open_zip(archive: Node, stack: ExitStack) -> Node:
    """The zip as a folder, readable until `stack` closes. Nothing is unpacked."""
    members: list[tuple[Parts, Node]] = []
    for entry in zip_members(Entry(("",), 0, partial(open_file, archive)), _Unlimited(), stack):
        path = tuple(part for part in entry.name.split("/") if part not in ("", "."))
        if ".." in path or (os.name == "nt" and ":" in entry.name):
            continue  # it points outside
        if entry.name.endswith("/"):
            members.append(((*path, "."), []))  # an empty folder is still somebody's
        else:
            members.append((path, entry))
    return members


def on_disk(node: Node, place: Path) -> Path:
    """Where the node can be graded: where it lies, or else unpacked at `place`."""
    if isinstance(node, Path):
        if node.is_symlink():
            raise Unreadable(LINK)
        return node
    members = node if isinstance(node, list) else [((), node)]
    size = sum(member.size for _, member in members if isinstance(member, Entry))
    if size > MOST_UNPACKED_MB * limits.MB or len(members) > MOST_UNPACKED_FILES:
        raise Unreadable(
            f"is too big to unpack (over {MOST_UNPACKED_MB:,} MB or {MOST_UNPACKED_FILES:,} files)"
        )
    if any(len(path) > MOST_UNPACKED_DEPTH for path, _ in members):
        raise Unreadable(f"has over {MOST_UNPACKED_DEPTH} folders inside one another")
    with reading():
        for path, member in members:
            _copy(member, place.joinpath(*path))
    return place


def _copy(member: Node, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(member, list):
        target.mkdir(exist_ok=True)
    elif isinstance(member, Path) and is_folder(member):
        shutil.copytree(member, target, symlinks=True)
    elif not (isinstance(member, Entry) and member.fault == LINK):
        with open_file(member) as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
