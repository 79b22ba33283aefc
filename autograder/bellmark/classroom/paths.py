"""Where each student's files go in the out folder."""

import re

from bellmark.classroom.records import Grade, Person

_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def new_folder_name(student: Person, taken: set[str]) -> str:
    """A name that is safe, and unlike those `taken`, on every file system."""
    words = [student.name[:40], (student.id or student.email)[:20]]
    base = re.sub(r"\W+", "_", " ".join(words)).strip("_") or "student"
    name, copy = base, 1
    while name.casefold() in taken or _WINDOWS_DEVICE.fullmatch(name):
        copy += 1
        name = f"{base}-{copy}"
    taken.add(name.casefold())
    return name


def results_path(grade: Grade, file: str = "results.json") -> str:
    return f"results/{grade.folder}/{file}"


def feedback_path(grade: Grade) -> str:
    return f"feedback/{grade.folder}.html"


def sources_path(grade: Grade, file: str = "") -> str:
    return f"sources/{grade.folder}/{file}"
