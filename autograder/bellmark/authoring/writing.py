"""Writing new files into a course: all of them or none, and never over another."""

from contextlib import ExitStack
from pathlib import Path

from bellmark.course import Course, enclosing_folder, open_course
from bellmark.errors import UserError
from bellmark.installed import ENGINE, Files


def own_folder() -> Path:
    if folder := enclosing_folder():
        _refuse_the_package(folder)
        return folder
    raise UserError(
        "This folder is not inside a course. Go to yours, or make one with "
        "`bellmark init my-course` and go there."
    )


def own_course() -> Course:
    return open_course(own_folder())


def write_new(files: Files, root: Path) -> None:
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
