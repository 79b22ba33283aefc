"""`bellmark init` and `bellmark edit`: copying files from the package into a course."""

import os
import re
from contextlib import ExitStack
from difflib import get_close_matches
from pathlib import Path

from bellmark.course import enclosing_folder, open_course
from bellmark.errors import UserError
from bellmark.installed import AT_THE_TOP, ENGINE, FOLDERS, Files, package_files, read_folders
from bellmark.overlay import LOCK, new_lock, offered, part_of, read_lock, take_over

# What `git init` or a file browser leaves in a folder that its owner would call empty.
HARMLESS = {".git", ".DS_Store"}


def is_starting_file(path: str) -> bool:
    """Whether `init` copies it. The requirements are included because the Dockerfile reads them."""
    settings = r"assignments/([^/]+\.toml|grader-requirements\.txt)"
    return path in AT_THE_TOP or re.fullmatch(settings, path) is not None


def start_course(folder: Path) -> None:
    if folder.is_dir() and any(path.name not in HARMLESS for path in folder.iterdir()):
        raise UserError(f"{folder} is not empty, so it was left alone. Name a new or empty folder.")
    package = package_files()
    files = {path: content for path, content in package.items() if is_starting_file(path)}
    write_new(files | {LOCK: new_lock(package, files).to_bytes()}, folder)


def edit(names: list[str]) -> list[str]:
    """Copies each file, folder or part into the course. Returns a line to print for each file."""
    folder = open_course(own_folder()).folder
    if not (folder / LOCK).is_file():
        raise UserError(f"Every file of this course is in {folder} already. Edit it there.")
    own = read_folders(folder, *FOLDERS)
    package = offered(package_files(), own, read_lock(folder).originals)
    paths = sorted({path for name in names for path in _named(name, folder, [*package, *own])})
    present = {path for path in paths if (folder / path).exists()}
    # A file that is there keeps its content. The lock still needs its original, for later merges.
    files = {path: (folder / path).read_bytes() for path in present}
    take_over(folder, {path: package[path] for path in paths if path in package} | files)
    return [
        os.path.relpath(folder / path) + (" (yours already)" if path in present else "")
        for path in paths
    ]


def _named(name: str, folder: Path, paths: list[str]) -> list[str]:
    if f"assignments/{name}/part.toml" in paths:
        return [path for path in paths if part_of(path) == name]
    for start in (Path.cwd(), folder):
        wanted = Path(os.path.normpath(start / name.replace("\\", "/")))
        found = [path for path in paths if (folder / path).is_relative_to(wanted)]
        if found and wanted.is_relative_to(folder):
            return found
    parts = [part_of(path) for path in paths if path.endswith("/part.toml")]
    alike = [path for path in paths if path.endswith(f"/{name}")]
    alike = list(dict.fromkeys(alike or get_close_matches(name, [*paths, *parts]) or parts))
    raise UserError(f"The course has no file, folder or part {name!r}. Try: {', '.join(alike)}.")


def own_folder() -> Path:
    if folder := enclosing_folder():
        _refuse_the_package(folder)
        return folder
    raise UserError(
        "This folder is not inside a course. Go to yours, or make one with "
        "`bellmark init my-course` and go there."
    )


def write_new(files: Files, root: Path) -> None:
    """Writes all of them or none, and never over another file."""
    _refuse_the_package(root)
    with ExitStack() as undo:
        for name, content in files.items():
            path = root / name
            for folder in reversed(path.parents):
                if not folder.is_dir():
                    folder.mkdir()
                    undo.callback(folder.rmdir)
            with path.open("xb") as file:
                undo.callback(path.unlink)
                file.write(content)
        undo.pop_all()


def _refuse_the_package(folder: Path) -> None:
    if folder.resolve().is_relative_to(ENGINE):
        raise UserError(
            f"{folder} is inside the installed package, which an upgrade replaces. "
            "Go to a folder of your own, and run `bellmark init my-course` there."
        )
