"""`bellmark upgrade`: moving a course to the installed package.

Every change is worked out first and saved as one file, so an interrupted upgrade can go on.
"""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec

from bellmark.authoring.copying import is_starting_file, own_folder
from bellmark.authoring.dependencies import code_of, is_graded_with, listed, parts_in
from bellmark.authoring.merging import merge
from bellmark.authoring.migration import Start, is_old, migrated
from bellmark.errors import UserError
from bellmark.installed import AT_THE_TOP, BUNDLED, FOLDERS, Files, package_files, read_folders
from bellmark.overlay import (
    LOCK,
    UNFINISHED,
    Lock,
    checksum,
    laid_over,
    new_lock,
    offered,
    part_of,
    read_lock,
    refuse_downgrade,
    replace_file,
    unix_lines,
)


class Plan(msgspec.Struct):
    changes: dict[str, bytes | None]  # by path. None deletes the file.
    unedited: dict[str, str]  # checksums of the files that need no backup
    backup: str
    report: list[str]


def upgrade() -> list[str]:
    """Returns the lines to print."""
    folder, report = own_folder(), []
    if folder.resolve() == BUNDLED:
        raise UserError("This is the bundled course itself. Run the command in your own course.")
    if (folder / UNFINISHED).exists():
        report = _carry_out(folder)
    if plan := _plan(folder):  # the package may have changed since the interrupted upgrade
        replace_file(folder / UNFINISHED, msgspec.json.encode(plan))
        report += _carry_out(folder)
    return report or [f"The course is up to date, at Bellmark {read_lock(folder).version}."]


def _plan(folder: Path) -> Plan | None:
    package = package_files()
    on_disk = {p: (folder / p).read_bytes() for p in AT_THE_TOP if (folder / p).exists()}
    on_disk |= read_folders(folder, *FOLDERS, "docs")
    if (folder / LOCK).exists():
        old = read_lock(folder)
        refuse_downgrade(old)
        if old == new_lock(package, old.originals):
            return None
        start = Start(old, on_disk, old.original_files())
    elif is_old(on_disk):
        start = migrated(on_disk, package)
    else:  # its lock was lost
        start = Start(Lock("an unknown version", "", {}, {}), on_disk, {})

    own, taken, notes = _merged(start, package)
    lock = new_lock(package, taken)
    changes: dict[str, bytes | None] = dict.fromkeys(sorted(on_disk.keys() - own.keys()))
    changes |= {path: content for path, content in own.items() if on_disk.get(path) != content}
    backups = (f"before-upgrade-{n}" if n > 1 else "before-upgrade" for n in count(1))
    backup = next(name for name in backups if not (folder / name).exists())

    course = laid_over(package, own, taken)
    bundled = {path: text.encode() for path, text in start.lock.checksums.items()}
    before = laid_over(bundled, _checksums(start.own), start.originals)
    after = _checksums(course)
    changed = {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}
    report = [f"Upgraded the course from {start.lock.version} to Bellmark {lock.version}."]
    report += [*start.notes, *notes, *_what_changed(changed)]
    report += _whose_marks(course, changed, engine_changed=lock.engine != start.lock.engine)
    return Plan(changes | {LOCK: lock.to_bytes()}, start.lock.checksums, backup, report)


def _checksums(files: Files) -> Files:
    return {path: checksum(content).encode() for path, content in files.items()}


def _merged(start: Start, package: Files) -> tuple[Files, set[str], list[str]]:
    """The instructor's files after the upgrade, those that are taken over, and what to say."""
    own, taken, notes = dict(start.own), set(start.originals), []
    for path, new in offered(package, own, taken).items():
        if path in own:
            # A file that was copied by hand has no original, unless the package's is unchanged.
            unchanged = start.lock.checksums.get(path) == checksum(new)
            original = start.originals.get(path, new if unchanged else b"")
            merged, is_clean = merge(own[path], original, new)
            taken.add(path)
            if not is_clean:
                own[_unused_name(f"{path}.conflict", own)] = merged
                notes.append(
                    f"CONFLICT: {path} stays as you wrote it, without the new changes. "
                    "The .conflict file beside it shows both. Take what you want, and delete that."
                )
            elif merged != own[path]:
                own[path] = merged
                if merged != new:
                    notes.append(f"Merged the new changes with yours in {path}.")
        elif is_starting_file(path) and path not in {*taken, *start.lock.checksums}:
            own[path] = new
            taken.add(path)
            notes.append(f"Added {path}.")
    for path in sorted((start.originals.keys() & own.keys()) - package.keys()):
        if unix_lines(own[path]) == unix_lines(start.originals[path]):
            del own[path]
        else:
            notes.append(f"{path} is no longer bundled. You edited it, so it stays.")
    return own, taken, notes


def _unused_name(name: str, files: Files) -> str:
    return _unused_name(f"{name}.conflict", files) if name in files else name


def _what_changed(changed: set[str]) -> Iterator[str]:
    if changed:
        yield "\nChanged, added or removed:"
    if len(changed) <= 40:
        yield from (f"  {path}" for path in sorted(changed))
        return
    groups = Counter(part_of(path) or str(Path(path).parent) for path in changed)
    yield from (f"  {name}: {n} file{'s' * (n > 1)}" for name, n in sorted(groups.items()))


def _whose_marks(course: Files, changed: set[str], engine_changed: bool) -> list[str]:
    def could_move(part: str) -> bool:
        if any(is_graded_with(path, part) for path in changed):
            return True
        code = code_of(part, course) if changed else set()
        has_shared_probes = any(Path(path).parent == Path("assignments/shared") for path in code)
        return any(
            path in code or (has_shared_probes and path.startswith("reference/mistakes/shared"))
            for path in changed
        )

    moving = {part for part in parts_in(course) if could_move(part)}
    lines = []
    for path in filter(is_starting_file, sorted(course)):
        if parts := listed(course[path], "parts"):
            reasons = [part for part in parts if part in moving]
            if changed & {path, "assignments/course.toml", "assignments/grader-requirements.txt"}:
                reasons.append("its settings")
            if engine_changed:
                reasons.append("the grader itself")
            if reasons:
                lines.append(f"  {Path(path).stem}: {', '.join(reasons)}")
    if not lines:
        return ["\nNo marks can move."]
    return [
        "\nMarks could move for students of these assignments, through changes to:",
        *lines,
        "Run `bellmark release`, and upload the new zips. To see whose marks do move, run "
        "`bellmark grade-class` again with the same --out, and read changes.csv.",
    ]


def _carry_out(folder: Path) -> list[str]:
    plan = msgspec.json.decode((folder / UNFINISHED).read_bytes(), type=Plan)
    for path, content in plan.changes.items():
        target = folder / path
        now = target.read_bytes() if target.exists() else None
        if now not in (None, content) and path != LOCK and checksum(now) != plan.unedited.get(path):
            copy = folder / plan.backup / path
            while copy.exists() and copy.read_bytes() != now:  # edited since an interruption
                copy = copy.with_name(f"{copy.name}.later")
            replace_file(copy, now)
        if content is not None:
            replace_file(target, content)
        else:
            target.unlink(missing_ok=True)
            _remove_if_empty(target.parent)
    (folder / UNFINISHED).unlink()
    if (folder / plan.backup).exists():
        plan.report.append(f"{plan.backup}/ has a copy of each file of yours that was rewritten.")
    return plan.report


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(folder / "__pycache__", ignore_errors=True)
        folder.rmdir()
        _remove_if_empty(folder.parent)
