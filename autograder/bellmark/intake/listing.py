"""List the files in a submission, looking inside its zips and notebooks."""

import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from bellmark.intake import limits, notebooks, tree
from bellmark.intake.files import File, Parts, Unreadable
from bellmark.intake.names import is_notebook, is_zip
from bellmark.intake.tree import Node
from bellmark.kit.worker import uploads


@dataclass
class Listing:
    files: list[File] = field(default_factory=list)
    folders: list[Parts] = field(default_factory=list)


@contextmanager
def list_contents(submission: Path | list[tuple[Parts, Node]]) -> Iterator[Listing]:
    """Everything but the clutter, sorted by path, and readable inside the `with` block.

    A file that is too big to use, and a zip that cannot be opened, are listed with their faults.
    Raises Refused past a limit.
    """
    with ExitStack() as stack:
        walk = _Walk(stack)
        if isinstance(submission, list):
            walk.waiting.append(((), submission, 0))
        elif (place := submission.resolve()).is_dir():
            walk.waiting.append(((), place, 0))
        elif is_zip(submission.name) or (not submission.suffix and _holds_a_zip(place)):
            walk.enter_zip(replace(tree.as_file(place), path=(submission.name,)), (), 0)
        else:
            walk.add_file((submission.name,), place, 0)
        while walk.waiting:
            walk.add_folder(*walk.waiting.pop())
        walk.listing.files.sort(key=lambda file: file.path)
        walk.listing.folders.sort()
        yield walk.listing


def _holds_a_zip(file: Path) -> bool:
    return file.is_file() and zipfile.is_zipfile(file)


class _Walk:
    def __init__(self, stack: ExitStack) -> None:
        self.listing = Listing()
        self.waiting: list[tuple[Parts, Node, int]] = []  # folders, and how many zips each is in
        self._stack = stack
        self._tally = limits.Tally()

    def add_folder(self, path: Parts, folder: Node, zip_depth: int) -> None:
        limits.FOLDER_DEPTH.enforce(len(path))
        try:
            children = tree.children(folder)
            for name in sorted(children.keys() - uploads.clutter(children)):
                self._tally.add(limits.FILES)
                if tree.is_folder(children[name]):
                    self.listing.folders.append((*path, name))
                    self.waiting.append(((*path, name), children[name], zip_depth))
                else:
                    self.add_file((*path, name), children[name], zip_depth)
        except Unreadable as error:
            self.listing.files.append(File(path or (".",), fault=str(error)))

    def add_file(self, path: Parts, node: Node, zip_depth: int) -> None:
        file = replace(tree.as_file(node), path=path)
        if is_zip(file.name):
            self.enter_zip(file, path, zip_depth)
        elif is_notebook(file.name):
            self.enter_notebook(file, zip_depth)
        elif notebooks.holds_a_notebook(file):  # from here on, its name says what it is
            self.enter_notebook(replace(file, path=(*file.folder, f"{file.name}.ipynb")), zip_depth)
        elif file.size > uploads.MOST_FILE_MB * uploads.MB:
            self.listing.files.append(File(path, fault=f"is over {uploads.MOST_FILE_MB} MB"))
        else:
            self._tally.add(limits.TOTAL_BYTES, file.size)
            self.listing.files.append(file)

    def enter_zip(self, archive: File, path: Parts, zip_depth: int) -> None:
        limits.ZIP_DEPTH.enforce(zip_depth + 1)
        self._tally.add(limits.ZIPS)
        try:
            folder = tree.open_zip(archive, self._stack, self._tally)
            self.waiting.append((path, folder, zip_depth + 1))
        except Unreadable as error:
            self.listing.files.append(File(archive.path, fault=str(error)))

    def enter_notebook(self, notebook: File, zip_depth: int) -> None:
        try:
            folder = notebooks.written_files(notebook, self._tally)
            self.waiting.append((notebook.path, folder, zip_depth))
            self.listing.files.append(notebook)
        except Unreadable as error:
            self.listing.files.append(File(notebook.path, fault=str(error)))
