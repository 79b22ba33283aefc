"""The folder given as --out. Only files that Bellmark wrote there, unedited, are ever replaced.

`.bellmark/written` lists them: the assignment's name, then a checksum and a path on each line.
A line is added before its file is replaced, so an interruption never makes a file look edited.
"""

import hashlib
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from bellmark.classroom.records import some_of
from bellmark.errors import UserError

PRIVATE = ".bellmark"


class OutFolder:
    """Paths are relative to the folder, with `/` between their parts."""

    def __init__(self, root: Path, assignment: str) -> None:
        self.root = root
        self.private = root / PRIVATE
        self.scratch = self.private / "scratch"
        self.current: dict[str, str] = {}  # the checksum of each file of this run
        self._assignment = assignment
        self._list = self.private / "written"
        listed = self.read(f"{PRIVATE}/written") or assignment.encode()
        owner, *lines = listed.decode(errors="replace").split("\n")
        pairs = [line.partition(" ")[::2] for line in lines]
        self._earlier = {path for _, path in pairs if path}
        self._checksums = {checksum for checksum, _ in pairs}
        if owner != assignment:
            if any((root / path).exists() for path in self._earlier if path[0] != "."):
                raise another_assignment(root, owner, assignment)
            shutil.rmtree(self.private, ignore_errors=True)
            self._earlier.clear()
        self.private.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._list.exists():
            self._save_list({})

    def earlier(self, *prefixes: str) -> list[str]:
        """The paths that earlier runs wrote and that start with one of these."""
        return sorted(path for path in self._earlier if path.startswith(prefixes))

    def read(self, path: str) -> bytes | None:
        try:
            return (self.root / path).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def require_replaceable(self, paths: Iterable[str]) -> None:
        if foreign := [path for path in paths if not self._is_replaceable(self.read(path))]:
            raise UserError(
                f"This would replace {some_of(foreign)} in {self.root}, which Bellmark "
                "did not write or someone has edited since. Rename or move what you want to keep, "
                "or give --out another folder."
            )

    def write(self, path: str, content: bytes) -> None:
        checksum = _checksum(content)
        target, draft = self.root / path, self.private / "draft"
        present = self.read(path)
        if not self._is_replaceable(present):
            self.require_replaceable([path])
        if present != content or path not in self._earlier:
            try:
                draft.write_bytes(content)
                self._add_to_list({path: checksum})
                target.parent.mkdir(parents=True, exist_ok=True)
                draft.replace(target)
            except PermissionError as error:
                raise UserError(
                    f"Cannot write {target}: {error.strerror}. Close it if another program has it "
                    "open, then run the same command again."
                ) from error
        self._checksums.add(checksum)
        self.current[path] = checksum

    def finish(self, outdated: Iterable[str] = ()) -> None:
        """Remove these earlier files, unless they were edited or this run wrote them again."""
        spelled = {path.casefold(): self.root / path for path in self.current}
        for path in sorted(set(outdated) - self.current.keys()):
            target, twin = self.root / path, spelled.get(path.casefold())
            content = self.read(path)
            if content is None or not self._is_replaceable(content):
                continue
            if not (twin and twin.samefile(target)):  # on a Mac, A/x and a/x are one file
                target.unlink()
                with suppress(OSError):  # a folder that still holds something stays
                    for folder in Path(path).parents[:-1]:
                        (self.root / folder).rmdir()
        left = {path: self.read(path) for path in self._earlier - self.current.keys()}
        kept = {path: _checksum(data) for path, data in left.items() if data is not None}
        ours = {path: checksum for path, checksum in kept.items() if checksum in self._checksums}
        self._save_list(ours | self.current)

    def take_over(self, paths: Iterable[str]) -> None:
        """Count these files as Bellmark's own, as they are now."""
        found = {path: _checksum((self.root / path).read_bytes()) for path in paths}
        self._earlier |= found.keys()
        self._checksums |= set(found.values())
        self._add_to_list(found)

    def _is_replaceable(self, content: bytes | None) -> bool:
        return content is None or _checksum(content) in self._checksums

    def _add_to_list(self, checksums: dict[str, str]) -> None:
        with self._list.open("ab") as file:
            file.write(_lines(checksums))

    def _save_list(self, checksums: dict[str, str]) -> None:
        draft = self.private / "draft"
        draft.write_bytes(self._assignment.encode() + _lines(checksums))
        draft.replace(self._list)


def another_assignment(root: Path, found: str, wanted: str) -> UserError:
    return UserError(
        f"{root} holds the results of {found}, not of {wanted}. Give --out another folder."
    )


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _lines(checksums: dict[str, str]) -> bytes:
    """Each line starts with its break, so one that a full disk cuts short spoils no other."""
    return "".join(f"\n{checksums[path]} {path}" for path in sorted(checksums)).encode()
