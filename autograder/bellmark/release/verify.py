"""Trying the zips' contents as Gradescope and a student would."""

import json
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bellmark.course import Assignment, Course
from bellmark.errors import UserError
from bellmark.grading.grader import Grader
from bellmark.installed import Files
from bellmark.kit.judging.manifest import Manifest
from bellmark.kit.judging.runs import RunOptions
from bellmark.release.leaks import leaks
from bellmark.release.libraries import missing_helpers, missing_libraries
from bellmark.release.problems import Problems
from bellmark.release.sources import run_python, write_files

Row = dict[str, Any]  # of results.json


def verify(
    course: Course, assignment: Assignment, manifest: Manifest, student: Files, grader: Files
) -> list[str]:
    """Every reason why the zips are not fit to hand out."""
    reference = course.solution(assignment)
    stubs = {name: student.get(name, source) for name, source in reference.items()}
    waived = {check.number for check in manifest.checks if check.waived}
    problems = Problems(missing_libraries(course, manifest, grader))
    problems += missing_helpers(student, grader)
    if found := list(leaks(student, course, manifest)):
        problems.append(f"The student zip is unsafe: {'; '.join(found)}. Remove that.")
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor() as pool:
        folder = Path(temporary)
        solved = pool.submit(_grade, grader, reference, folder / "reference")
        untouched = pool.submit(_grade, grader, stubs, folder / "stubs")
        with problems.noting():
            complaint = "The reference fails the checks in the student zip."
            run_python(student | reference, folder / "student", ["-m", "pytest"], complaint)
        with problems.noting():
            problems += [_lost(row) for row in solved.result() if row["status"] != "passed"]
        with problems.noting():
            earning = [row for row in untouched.result() if row["score"]]
            problems += [_unearned(row) for row in earning if row["name"].split()[0] not in waived]
    return problems


def probe_problems(bundle: Path, reference: Files) -> Iterator[str]:
    """Probes set prices, so each must run to its end on the reference, and find nothing."""
    with Grader(bundle, isolation=False) as grader, grader.runs(reference) as runs:
        for name, subject in runs.manifest.subjects.items():
            if not runs.manifest.is_earlier(subject.part):
                for id, _ in runs.probe(name, RunOptions()):
                    yield f"A probe of {name} finds the mistake {id} in the reference. Correct it."
                for probe, why in runs.probe_errors.items():
                    yield f"The probe {probe} of {name} fails on the reference. Correct it.\n{why}"
                runs.probe_errors.clear()


def _lost(row: Row) -> str:
    return (
        f"The reference does not get full marks: it fails {row['name']}. "
        f"Correct reference/{row['tags'][0]}.py or the check.\n\n{row['output']}"
    )


def _unearned(row: Row) -> str:
    return (
        f"The untouched stubs do not score 0: they pass {row['name']}. Take the solution "
        f"out of student_template/{row['tags'][0]}.py, or make the check call it."
    )


def _grade(grader: Files, submission: Files, base: Path) -> list[Row]:
    write_files(submission, base / "submission")
    command = ["-m", "bellmark.grading", str(base), "--no-isolation"]
    run_python(grader, base / "source", command, "The Gradescope zip does not run.")
    results = json.loads((base / "results" / "results.json").read_bytes())
    if results["extra_data"]["status"] != "graded":
        reason = results["extra_data"].get("traceback") or results["output"]
        tracebacks = "".join(row["extra_data"].get("traceback", "") for row in results["tests"])
        raise UserError(f"The Gradescope zip gives no grade.\n\n{tracebacks or reason}")
    return list(results["tests"][:-1])  # the last is the list of deductions
