"""Building a bundle: the course's files, and all that the grader works out from them."""

import ast
import compileall
import json
from collections.abc import Iterator
from pathlib import Path

import msgspec

from bellmark.catalogue import mistakes
from bellmark.course import Assignment, Course
from bellmark.grading import results
from bellmark.grading.grader import Grader
from bellmark.installed import Files
from bellmark.kit.judging.imports import CheckImports
from bellmark.kit.judging.manifest import json_bytes
from bellmark.kit.judging.runs import RunOptions
from bellmark.release.collect import collect
from bellmark.release.fingerprints import fingerprints
from bellmark.release.prices import priced_mistakes
from bellmark.release.problems import Problems
from bellmark.release.sound import sound_versions
from bellmark.release.sources import write_files
from bellmark.settings import Settings


def build_bundle(course: Course, assignment: Assignment, files: Files, folder: Path) -> None:
    """Raises UserError with everything that is wrong, so that one round of edits can fix it."""
    problems = Problems()
    problems += (text for part in assignment.parts for text in _signature_problems(course, part))
    for part in assignment.parts:
        with problems.noting():
            mistakes(course, part)
    write_files(files, folder)
    for code in "checks", "support":  # even if this Python writes no bytecode, for later grades
        compileall.compile_dir(folder / code, quiet=2)
    with CheckImports([folder, folder / "support"], course.file.support):
        manifest = collect(course, assignment, problems)
    file, others = assignment.file, course.files_elsewhere(assignment)
    seed = f"seed {file.seed}"
    settings = Settings(seed, course.file.preload, file.limits, file.policy, others)
    derived = {
        "checks/manifest.json": manifest.to_bytes(),
        "checks/expected.json": b"{}",
        "settings.json": msgspec.json.encode(settings),
        "sound.json": json_bytes(sound_versions(course, manifest)),
        "fault.json": json_bytes(results.fault(manifest)),
    }
    write_files(derived, folder)
    # The course's own code needs no isolation, so this works on every platform.
    with Grader(folder, isolation=False) as grader:
        with problems:
            problems += _record_answers(grader, course.solution(assignment))
        with problems:
            priced = priced_mistakes(course, assignment, files, grader, problems)
    derived = {
        "checks/expected.json": json_bytes(grader.answers),
        "checks/mistakes.json": json.dumps(priced).encode(),
        "fingerprints.json": json_bytes(fingerprints(files, grader)),
    }
    write_files(derived, folder)


def _signature_problems(course: Course, part: str) -> Iterator[str]:
    stub = _function_signatures(course, f"student_template/{part}.py")
    reference = _function_signatures(course, f"reference/{part}.py")
    for name, signature in stub.items():
        if reference.get(name) != signature:
            yield (
                f"{name} is {signature} in student_template/{part}.py but "
                f"{reference.get(name, 'missing')} in reference/{part}.py. Make them the same."
            )


def _function_signatures(course: Course, path: str) -> dict[str, str]:
    module = ast.parse(course.text(path))
    scopes = [("", module.body)]
    scopes += [(f"{c.name}.", c.body) for c in module.body if isinstance(c, ast.ClassDef)]
    return {
        prefix + node.name: f"({ast.unparse(node.args)})"
        + (f" -> {ast.unparse(node.returns)}" if node.returns else "")
        for prefix, body in scopes
        for node in body
        if isinstance(node, ast.FunctionDef)
    }


def _record_answers(grader: Grader, reference: Files) -> Iterator[str]:
    """Yields a message for each check that the reference fails."""
    name = grader.manifest.assignment
    with grader.runs(reference) as runs:
        runs.recording = True
        for check in (*grader.manifest.earlier_hidden, *grader.manifest.checks):
            if (verdict := runs.check(check, RunOptions())).failure and not check.waived:
                yield (
                    f"The reference does not get full marks on {name}: it fails {check.id}. "
                    f"Correct reference/{check.part}.py or the check.\n"
                    f"{verdict.heading()}\n{verdict.traceback or verdict.explanation()}"
                )
