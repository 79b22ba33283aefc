"""`bellmark new-part`: a small part that works as it stands."""

import os
from pathlib import Path
from string import Template

from bellmark.authoring.names import check_part_name
from bellmark.authoring.writing import own_course, write_new
from bellmark.errors import UserError

# Each file's name ends in .txt, so that no tool takes it for code.
TEMPLATES = Path(__file__).parent / "files/part"


def start_part(name: str) -> list[Path]:
    """The paths written, relative to the current folder."""
    course = own_course()
    check_part_name(name, course.file.support)
    words = {"name": name, "title": name.replace("_", " ").capitalize()}
    files = {}
    for source in sorted(TEMPLATES.rglob("*.txt")):
        path = source.relative_to(TEMPLATES).as_posix().removesuffix(".txt").replace("NAME", name)
        files[path] = Template(source.read_text(encoding="utf-8")).substitute(words).encode()
    for path in (f"assignments/{name}", f"assignments/{name}.toml", *files):
        if any(os.path.lexists(folder / path) for folder in (course.folder, course.root)):
            raise UserError(f"{path} is there already. Choose another name, or remove it first.")
    write_new(files, course.folder)
    return [Path(os.path.relpath(course.folder / path)) for path in files]
