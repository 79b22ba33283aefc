"""A course is the instructor's own files, laid over those of the installed package.

`bellmark.lock` records which package that is, and the original of each file that was taken over.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec

from bellmark.errors import UserError
from bellmark.installed import ENGINE, FOLDERS, Files, package_files, read_folders, version

LOCK = "bellmark.lock"
UNFINISHED = "bellmark.upgrading"  # what an upgrade has yet to write
UPGRADE = "Run `bellmark upgrade`, which keeps your edits and says whose marks could move."


class Lock(msgspec.Struct, frozen=True):
    version: str
    engine: str  # a checksum of its code
    checksums: dict[str, str]  # of the package's files, by path
    originals: dict[str, str]  # by path. Latin-1 text, which holds any bytes.
    format: Literal[1] = 1

    def original_files(self) -> Files:
        return {path: text.encode("latin-1") for path, text in self.originals.items()}

    def to_bytes(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self, order="deterministic")) + b"\n"


def new_lock(package: Files, taken: Iterable[str]) -> Lock:
    code = [path for path in sorted(ENGINE.rglob("*.py")) if ENGINE / "bundled" not in path.parents]
    engine = checksum(b"".join(path.read_bytes() for path in code))
    checksums = {path: checksum(content) for path, content in package.items()}
    originals = {path: package[path].decode("latin-1") for path in taken if path in package}
    return Lock(version(), engine, checksums, originals)


def read_lock(folder: Path) -> Lock:
    try:
        return msgspec.json.decode((folder / LOCK).read_bytes(), type=Lock)
    except msgspec.DecodeError as error:
        raise UserError(
            f"{LOCK} is damaged, or is from a later Bellmark: {error}. "
            "Restore it from Git or a backup, or install that Bellmark."
        ) from None


def current_lock(folder: Path, package: Files) -> Lock:
    """Refuses any package but the one that the course was last upgraded to."""
    lock = read_lock(folder)
    if lock != new_lock(package, lock.originals):
        refuse_downgrade(lock)
        other = f"Bellmark {version()}" if lock.version != version() else "another build of it"
        raise UserError(
            f"This course uses Bellmark {lock.version}, and {other} is installed. {UPGRADE} "
            "To grade exactly as before, install the earlier one again."
        )
    return lock


def refuse_downgrade(lock: Lock) -> None:
    needed, have = ([int(n) for n in re.findall(r"\d+", v)[:3]] for v in (lock.version, version()))
    if needed > have:
        raise UserError(
            f"This course uses Bellmark {lock.version}, and only {version()} is installed. "
            f"Install {lock.version}."
        )


def checksum(content: bytes) -> str:
    return hashlib.sha256(unix_lines(content)).hexdigest()[:16]


def unix_lines(content: bytes) -> bytes:
    """Without a byte-order mark or CRLF, which Windows tools add to files that nobody edited."""
    return content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")


def part_of(path: str) -> str:
    """The part that a file at this path would belong to."""
    named_after_it = r"(?:reference/(?:.+/)?|student_template/)(\w+)\.(?:py|toml|json)"
    found = re.fullmatch(r"assignments/(\w+)/.+", path) or re.fullmatch(named_after_it, path)
    return found[1] if found else ""


def offered(package: Files, own: Files, taken: Iterable[str]) -> Files:
    """The package's files, less any part that has the name of one that the instructor wrote."""
    written = own.keys() - set(taken)
    parts = {
        part
        for part in map(part_of, written)
        if {f"assignments/{part}/part.toml", f"assignments/{part}/test_public.py"} <= written
    }
    return {path: content for path, content in package.items() if part_of(path) not in parts}


def laid_over(package: Files, own: Files, taken: Iterable[str]) -> Files:
    """The whole course. A file that was taken over and then deleted is not in it."""
    taken = set(taken)
    files = {path: data for path, data in offered(package, own, taken).items() if path not in taken}
    return {path: data for path, data in (files | own).items() if path.split("/")[0] in FOLDERS}


def whole_course(folder: Path) -> Path:
    """A folder in the cache that holds every file of the course, as it is now."""
    from bellmark.release.cache import cached  # late: these import the course
    from bellmark.release.sources import digest, write_files

    package = package_files()
    taken = current_lock(folder, package).originals
    files = laid_over(package, read_folders(folder, *FOLDERS), taken)
    return cached(f"course-{digest(files)}", lambda draft: write_files(files, draft))


def take_over(folder: Path, files: Files) -> None:
    """Writes the files into the instructor's folder, and their originals into the lock."""
    package = package_files()
    taken = current_lock(folder, package).originals
    package_has = offered(package, read_folders(folder, *FOLDERS), taken).keys() & files
    lock = new_lock(package, {*taken, *package_has})
    writes = files | {LOCK: lock.to_bytes()}
    # In case of an interruption: the lock follows the files, or a missing one would count as
    # deleted. part.toml follows the lock, or its part would count as the instructor's own.
    for path in sorted(writes, key=lambda path: path.endswith("/part.toml")):
        replace_file(folder / path, writes[path])


def replace_file(path: Path, content: bytes) -> None:
    """Writes atomically, so that an interruption leaves the old file whole."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if path.exists():
        shutil.copymode(path, draft)
    draft.replace(path)
