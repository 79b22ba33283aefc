"""`bellmark release`: build, verify, and only then replace the zips."""

import os
import tempfile
from pathlib import Path

from bellmark.course import Assignment, Course
from bellmark.installed import Files, read_folders
from bellmark.kit.judging.manifest import Manifest
from bellmark.release.problems import Problems
from bellmark.release.sources import zipped
from bellmark.release.stage import staged_bundle
from bellmark.release.student import code_files, student_files
from bellmark.release.verify import probe_problems, verify

PURPOSES = {
    "student": "hand this out",
    "autograder": "PRIVATE: upload it to Gradescope",
    "solutions": "PRIVATE until the deadline has passed",
}
WARNING = "SOLUTIONS: DO NOT HAND OUT BEFORE THE DEADLINE"


def release(course: Course, names: list[str], out: Path) -> None:
    built = {}
    with Problems() as problems:
        for name in names:
            with problems.noting(f"{name}: " * (len(names) > 1)):
                built[name] = _build(course, name)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".building-") as drafts:
        zips = {(name, kind): f"{name}-{kind}.zip" for name in names for kind in PURPOSES}
        for (name, kind), file in zips.items():
            Path(drafts, file).write_bytes(zipped(dict(sorted(built[name][kind].items()))))
        for (name, kind), file in zips.items():
            (out / name).mkdir(exist_ok=True)
            os.replace(Path(drafts, file), out / name / file)
            print(f"{out / name / file}  ({PURPOSES[kind]})")


def _build(course: Course, name: str) -> dict[str, Files]:
    """The contents of each zip, once they have been tried."""
    assignment, bundle = course.assignment(name), staged_bundle(course, name)
    grader = read_folders(bundle, ".")
    manifest = Manifest.read(bundle / "checks")
    student = code_files(course, assignment, bundle)
    with Problems() as problems:
        with problems.noting():  # the rest is worth trying even if the handout is broken
            student = student_files(course, assignment, bundle)
        problems += probe_problems(bundle, course.solution(assignment))
        problems += verify(course, assignment, manifest, student, grader)
    points = round(sum(check.points for check in manifest.checks), 4)
    waived = round(sum(check.points for check in manifest.checks if check.waived), 4)
    print(f"{name}: the reference scores {points:g} of {points:g}, and the stubs {waived:g}.")
    if waived:
        print(f"{name}: everyone gets {waived:g} of those points, from waived checks.")
    if written := sum(question.points for question in manifest.written):
        print(f"{name}: written questions add {written:g} points, which people mark.")
    solutions = solution_files(course, assignment)
    return {"student": student, "autograder": grader, "solutions": solutions}


def solution_files(course: Course, assignment: Assignment) -> Files:
    """Its own parts only: an earlier homework may have a later deadline, as for an extension."""
    files = {f"{part}.py": course.read(f"reference/{part}.py") for part in assignment.file.parts}
    notice = (
        f"{WARNING}\n\nThese are the solutions to {assignment.title}.\n"
        f"Until the last student has submitted, hand out only {assignment.name}-student.zip.\n\n"
        "To run them, put them in a fresh copy of the homework's folder.\n"
    )
    return files | {"DO-NOT-HAND-OUT-BEFORE-THE-DEADLINE.txt": notice.encode()}
