"""`bellmark release`: build, verify, and only then replace the zips."""

import os
import tempfile
import zipfile
from pathlib import Path

from bellmark.catalogue import mistakes
from bellmark.course import Assignment, Course
from bellmark.errors import UserError
from bellmark.release.handout import headings
from bellmark.release.sources import Files
from bellmark.release.stage import staged_bundle
from bellmark.release.student import student_files
from bellmark.release.verify import verify

EXECUTABLE = {"setup.sh", "run_autograder"}


def release(course: Course, names: list[str], out: Path) -> None:
    assignments = [course.assignment(name) for name in names]
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".building-") as drafts:
        built = [_build(course, assignment, Path(drafts)) for assignment in assignments]
        for name, zips in zip(names, built, strict=True):
            (out / name).mkdir(exist_ok=True)
            for draft in zips:
                os.replace(draft, out / name / draft.name)
                print(out / name / draft.name)


def _build(course: Course, assignment: Assignment, drafts: Path) -> tuple[Path, Path]:
    bundle = staged_bundle(course, assignment.name)
    _check_pointers(course, assignment)
    student_zip = drafts / f"{assignment.name}-student.zip"
    grader_zip = drafts / f"{assignment.name}-autograder.zip"
    paths = [p for p in bundle.rglob("*") if p.is_file() and p.parent.name != "__pycache__"]
    write_zip(
        {path.relative_to(bundle).as_posix(): path.read_bytes() for path in paths}, grader_zip
    )
    write_zip(student_files(course, assignment, bundle), student_zip)
    points = verify(course, assignment, student_zip, grader_zip)
    print(f"{assignment.name}: the reference scores {points:g} of {points:g}, and the stubs 0.")
    return student_zip, grader_zip


def _check_pointers(course: Course, assignment: Assignment) -> None:
    for part in assignment.file.parts:
        known = headings(course.text(f"assignments/{part}/handout.md"))
        for mistake in mistakes(course, part):
            if mistake.see not in known:
                raise UserError(
                    f"reference/mistakes/{part}.toml: {mistake.id} points to {mistake.see!r}, "
                    f"which is not a heading in its handout. Choose from: {'; '.join(known)}."
                )


def write_zip(files: Files, path: Path) -> None:
    """A fixed order, date and mode make the same files give the same bytes."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
            entry.create_system = 3
            entry.external_attr = (0o100755 if name in EXECUTABLE else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
