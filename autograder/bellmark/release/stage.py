"""The bundle: the Gradescope zip's contents as a folder. Every command grades with one."""

from pathlib import Path

import msgspec

from bellmark.course import Course
from bellmark.release.cache import cached
from bellmark.release.sources import digest, engine_files, grader_files


def staged_bundle(course: Course, name: str) -> Path:
    """The bundle for the course as it is now. Its name changes whenever a grade could."""
    assignment = course.assignment(name)
    files = grader_files(course, assignment)
    inputs = files | engine_files(["catalogue.py", "release"]) | course.solution(assignment)
    inputs["settings"] = msgspec.json.encode(
        [course.file, assignment, course.files_elsewhere(assignment)]
    )
    for part in assignment.parts:
        inputs[f"{part}.md"] = course.read(f"assignments/{part}/handout.md")
    for path in (course.root / "reference/mistakes").glob("*.*"):
        if path.stem in assignment.parts or path.stem.startswith("shared"):
            inputs[f"mistakes/{path.name}"] = path.read_bytes()

    def build(folder: Path) -> None:
        from bellmark.release.bundle import build_bundle  # late: most runs find it built

        build_bundle(course, assignment, files, folder)

    return cached(digest(inputs), build)
