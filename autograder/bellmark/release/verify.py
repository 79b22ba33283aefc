"""Trying the built zips as Gradescope and a student would."""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bellmark.course import Assignment, Course
from bellmark.errors import UserError
from bellmark.kit.manifest import Manifest
from bellmark.release.leaks import leaks
from bellmark.release.sources import Files, write_files


def verify(course: Course, assignment: Assignment, student_zip: Path, grader_zip: Path) -> float:
    """Refuse zips that are not fit to hand out. Returns the assignment's points."""
    student, grader = _contents(student_zip), _contents(grader_zip)
    reference = course.solution(assignment)
    stubs = {name: student[name] for name in reference if name in student}
    earlier = {name: source for name, source in reference.items() if name not in stubs}
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor() as pool:
        folder = Path(temporary)
        write_files(grader, folder)
        manifest = Manifest.read(folder / "checks")
        if found := list(leaks(student, course, manifest)):
            raise UserError(f"{student_zip.name} is unsafe: {'; '.join(found)}. Remove that.")
        trials = [
            pool.submit(_expect_grade, grader, reference, folder / "reference", full_marks=True),
            pool.submit(_expect_grade, grader, earlier | stubs, folder / "stubs", full_marks=False),
            pool.submit(_expect_public_pass, student | reference, folder / "student"),
        ]
        for trial in trials:
            trial.result()
    return round(sum(check.points for check in manifest.checks), 4)


def _contents(path: Path) -> Files:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _expect_grade(grader: Files, submission: Files, base: Path, *, full_marks: bool) -> None:
    write_files(grader, base / "source")
    write_files(submission, base / "submission")
    command = ["-m", "bellmark.grading", str(base), "--no-isolation"]
    _python(command, base / "source", "The Gradescope zip does not run.")
    results = json.loads((base / "results" / "results.json").read_bytes())
    if results["extra_data"]["status"] != "graded":
        reason = results["extra_data"].get("traceback") or results["output"]
        tracebacks = "".join(row["extra_data"].get("traceback", "") for row in results["tests"])
        raise UserError(f"The Gradescope zip gives no grade.\n\n{tracebacks or reason}")
    for row in results["tests"]:
        if full_marks and row["status"] != "passed":
            raise UserError(
                f"The reference does not get full marks: it fails {row['name']}. "
                f"Correct reference/{row['tags'][0]}.py or the check.\n\n{row['output']}"
            )
        if not full_marks and row["score"]:
            raise UserError(
                f"The untouched stubs do not score 0: they pass {row['name']}. Take the solution "
                f"out of student_template/{row['tags'][0]}.py, or make the check call it."
            )


def _expect_public_pass(files: Files, folder: Path) -> None:
    write_files(files, folder)
    _python(["-m", "pytest", "-x"], folder, "The reference fails the checks in the student zip.")


def _python(arguments: list[str], folder: Path, complaint: str) -> None:
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "PYTHONPATH"))}
    run = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=inherited | {"PYTHONUTF8": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    if run.returncode:
        raise UserError(f"{complaint}\n\n{(run.stdout + run.stderr)[:3000]}")
