"""Decide which files to keep of a course made by 0.1 or 0.2, which copied every file.

Checks, probes, helpers and the reference only work as a set. So a part whose code was edited
stays whole, as the instructor's own, with the helpers that it was written for.
"""

import ast
import re
import tarfile
from dataclasses import dataclass, field
from pathlib import Path

from bellmark.authoring.copying import is_starting_file
from bellmark.authoring.dependencies import code_of, is_graded_with, listed, parts_in, with_earlier
from bellmark.authoring.merging import merge
from bellmark.authoring.old_formats import converted, mistakes_file, with_helpers_in
from bellmark.installed import Files
from bellmark.overlay import Lock, checksum, part_of, unix_lines
from bellmark.release.imports import imported_files, module_name

# All that `bellmark init` wrote, in a folder for each version.
ORIGINALS = Path(__file__).parent / "files/courses-0.1-0.2.tar.xz"
HELPERS = ("assignments/shared/", "assignments/oracles/")


@dataclass(frozen=True)
class Start:
    """A course, ready to be merged with the installed package."""

    lock: Lock
    own: Files
    originals: Files
    notes: list[str] = field(default_factory=list)


def is_old(files: Files) -> bool:
    settings = files.get("assignments/course.toml", b"")
    return bool(parts_in(files)) and not re.search(rb"(?m)^format *= *2\b", settings)


def migrated(on_disk: Files, package: Files) -> Start:
    files = {path: unix_lines(content) for path, content in on_disk.items()}
    version, old = _made_from(files)
    edited = {path for path in files.keys() | old.keys() if files.get(path) != old.get(path)}
    parts = parts_in(files) | parts_in(old)
    # The edits that could change how a part is marked. Every other edit is merged.
    new_code = {
        path
        for path in edited
        if path.startswith(HELPERS)
        or (part_of(path) in parts and is_graded_with(path, part_of(path)))
        if not _only_words_changed(path, files, old, package)
    }
    kept = _parts_to_keep(files, old, package, new_code)
    whole = _kept_files(kept, files, new_code, version)
    to_merge = {*edited, *filter(is_starting_file, files)} - new_code
    to_merge = {path for path in to_merge if part_of(path) not in kept}
    # Left over from a part that was deleted.
    loose = {p for p in new_code if part_of(p) not in kept and not p.startswith(HELPERS)}
    staying = (to_merge | loose | _dropped_support(files, package, edited)) & files.keys()
    own = {path: converted(path, files[path]) for path in staying} | whole
    # A file that needs no change keeps its own line endings.
    own = {path: on_disk[path] if data == files.get(path) else data for path, data in own.items()}
    originals = {path: converted(path, old[path]) for path in to_merge & old.keys()}

    notes = [f"Removed {len(files.keys() - own.keys() - edited)} files that you had not edited."]
    notes += [f"Kept the part {part} whole, as your own: {why}." for part, why in kept.items()]
    if moved := sorted({str(Path(path).parent) for path in whole if path.startswith(HELPERS)}):
        notes.append(f"The helpers of those parts are now in {' and '.join(moved)}.")
    # A path with an original but no file counts as deleted, so these parts stay out of the course.
    deleted = parts - parts_in(files)
    originals |= {path: b"" for path in package if part_of(path) in deleted}
    differing = deleted | {part for part in parts_in(old) if f"reference/{part}.py" in new_code}
    for path in sorted(filter(is_starting_file, package.keys() - old.keys() - files.keys())):
        if needs := sorted(differing & with_earlier(listed(package[path], "parts"), package)):
            originals[path] = b""
            notes.append(
                f"Left out the new {path}, which was written for the bundled {needs[0]}. "
                f"`bellmark edit {path}` adds it."
            )
    unedited = {path: content for path, content in on_disk.items() if path not in edited}
    checksums = {path: checksum(content) for path, content in (old | unedited).items()}
    return Start(Lock(version, "", checksums, {}), own, originals, notes)


def _made_from(files: Files) -> tuple[str, Files]:
    """The version that it is closest to, and that version's files."""
    versions: dict[str, Files] = {}
    with tarfile.open(ORIGINALS) as archive:
        for member in archive:
            version, _, path = member.name.partition("/")
            if content := archive.extractfile(member):
                versions.setdefault(version, {})[path] = unix_lines(content.read())
    same = {version: dict(old.items() & files.items()) for version, old in versions.items()}
    closest = max(versions, key=lambda version: len(same[version]))
    # 0.2 said to copy its files over 0.1's, so a course can have unedited files of both.
    return closest, versions[closest] | {p: c for old in same.values() for p, c in old.items()}


def _parts_to_keep(files: Files, old: Files, package: Files, new_code: set[str]) -> dict[str, str]:
    """The parts that stay whole as the instructor's own, each with the reason."""
    parts = sorted(parts_in(files))
    helpers = {path for path in new_code if path.startswith(HELPERS)}
    settings = b"".join(content for path, content in files.items() if is_starting_file(path))
    kept = {}
    for part in parts:
        stubs = {f"student_template/{earlier}.py" for earlier in with_earlier([part], files)}
        theirs = sorted(path for path in new_code if part_of(path) == part)
        theirs = theirs or sorted(new_code & stubs or (helpers and helpers & code_of(part, files)))
        bundled = b"".join(content for path, content in package.items() if part_of(path) == part)
        named = re.findall(rb"""["']%b\.(test\w*)""" % part.encode(), settings)
        if part not in parts_in(old):
            kept[part] = "you wrote it"
        elif theirs:
            kept[part] = f"you changed {theirs[0]}"
        elif gone := [name for name in named if b"def %b(" % name not in bundled]:
            kept[part] = f"an assignment names its {gone[0].decode()}, which the new one lacks"
        elif _lacks_headings(part, files, old, package):
            kept[part] = "the new hints point to sections that your handout lacks"
    while tied := {
        part: f"it shares code with {other}"
        for part in parts
        for other in kept
        if part not in kept and (_imports(other, part, files) or _imports(part, other, package))
    }:
        kept |= tied
    return kept


def _only_words_changed(path: str, files: Files, old: Files, package: Files) -> bool:
    """Whether only comments and docstrings were edited, and they fit the new file."""
    if not (path.endswith(".py") and path in files and path in old and path in package):
        return False
    yours, original = converted(path, files[path]), converted(path, old[path])
    return _code(files[path]) == _code(old[path]) and merge(yours, original, package[path])[1]


def _code(source: bytes) -> str:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return ast.dump(tree)


def _lacks_headings(part: str, files: Files, old: Files, package: Files) -> bool:
    path = f"assignments/{part}/handout.md"
    yours, new = files.get(path, b""), package.get(path, b"")
    hints = package.get(f"reference/mistakes/{part}.toml", b"")
    needed = {heading for heading in _headings(new) if b'"%b"' % heading in hints}
    merged, is_clean = merge(yours, old.get(path, b""), new)
    return not needed <= _headings(merged if is_clean else yours)


def _headings(markdown: bytes) -> set[bytes]:
    return set(re.findall(rb"(?m)^#+ +(.+?) *$", markdown))


def _imports(part: str, other: str, files: Files) -> bool:
    """Whether the checks of one part import those of the other."""
    pattern = rb"(?:from \.\.|\bchecks\.)%b\b" % other.encode()
    folder = f"assignments/{part}/"
    return any(re.search(pattern, files[path]) for path in files if path.startswith(folder))


def _dropped_support(files: Files, package: Files, edited: set[str]) -> set[str]:
    """Modules that are no longer bundled, and that the instructor's support code imports."""
    folder = "student_template/"
    paths = [p for p in files if p.startswith(folder) and (p in edited or p not in package)]
    support = {path.removeprefix(folder): files[path] for path in paths}
    names = [module_name(name) for name in support if folder + name in edited]
    return {folder + name for name in imported_files(support, names)}


def _kept_files(kept: dict[str, str], files: Files, new_code: set[str], version: str) -> Files:
    """The kept parts and their helpers, in today's formats."""
    subfolder = "v" + "_".join(version.split(".")[:2])
    paths = {path for path in new_code & files.keys() if path.startswith(HELPERS)}
    whole = {}
    for part in kept:
        code = sorted(path for path in code_of(part, files) if path.startswith("assignments/"))
        paths |= {*code, *(path for path in files if part_of(path) == part)}
        whole[f"reference/mistakes/{part}.toml"] = mistakes_file(part, files, code)
    for path in sorted(paths - whole.keys()):
        if not path.startswith("reference/equivalent/"):
            new_path, content = with_helpers_in(subfolder, path, converted(path, files[path]))
            whole[new_path] = content
    return whole
