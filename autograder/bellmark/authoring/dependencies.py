"""Which of a course's files decide a part's marks."""

import re

import tomli

from bellmark.installed import Files
from bellmark.kit.worker.imports import reached
from bellmark.overlay import part_of
from bellmark.release.imports import imported_files, module_name


def parts_in(files: Files) -> set[str]:
    return {part_of(path) for path in files if re.fullmatch(r"assignments/\w+/part\.toml", path)}


def listed(toml: bytes, key: str) -> list[str]:
    try:
        return list(tomli.loads(toml.decode("utf-8-sig")).get(key, []))
    except (ValueError, TypeError):  # a command that needs this file will report the error
        return []


def with_earlier(parts: list[str], files: Files) -> set[str]:
    """The parts, and all that they build on."""
    return reached(
        parts, lambda part: listed(files.get(f"assignments/{part}/part.toml", b""), "builds_on")
    )


def is_graded_with(path: str, part: str) -> bool:
    """Whether this is one of the part's files, other than its handout and other solutions."""
    is_other = path.startswith("reference/other_solutions/")
    return part_of(path) == part and path.endswith((".py", ".toml", ".json")) and not is_other


def code_of(part: str, files: Files) -> set[str]:
    """The part's checks, probes and reference, and all that they import."""
    paths = {}  # from the path that a file is imported by, to its path in the course
    for path in files:
        if found := re.fullmatch(r"(?:reference/(?=\w+\.py)|student_template/(?=.+/))(.+)", path):
            paths[found[1]] = path
        elif path.startswith("assignments/"):
            paths[path.replace("assignments/", "checks/", 1)] = path
    names = [module_name(name) for name, path in paths.items() if part_of(path) == part]
    code = {name: files[path] for name, path in paths.items()}
    return {paths[name] for name in imported_files(code, names)}
