"""Building a bundle: its manifest, the reference's answers and the mistakes' signatures."""

import ast
import compileall
from pathlib import Path

import msgspec

from bellmark.course import Assignment, Course
from bellmark.errors import UserError
from bellmark.grading import results
from bellmark.grading.grader import Grader
from bellmark.grading.imports import importing_from
from bellmark.grading.settings import Settings
from bellmark.kit.manifest import json_bytes
from bellmark.release.collect import collect
from bellmark.release.signatures import known_signatures
from bellmark.release.sources import Files, write_files


def build_bundle(course: Course, assignment: Assignment, files: Files, folder: Path) -> None:
    for part in assignment.parts:
        _compare_signatures(course, part)
    write_files(files, folder)
    with importing_from(folder):
        manifest = collect(course, assignment)
    file = assignment.file
    settings = Settings(f"seed {file.seed}", course.file.preload, file.limits, file.policy)
    derived = {
        "checks/manifest.json": manifest.to_bytes(),
        "checks/expected.json": b"{}",
        "checks/hints.json": b"{}",
        "settings.json": msgspec.json.encode(settings),
        "fault.json": json_bytes(results.fault(manifest)),
    }
    write_files(derived, folder)
    # The course's own code needs no isolation, so this works on every platform.
    with Grader(folder, isolation=False) as grader:
        _record_answers(grader, course.solution(assignment), assignment.name)
    compileall.compile_dir(folder, quiet=2)  # even if this Python is told to write no bytecode
    hints = known_signatures(folder, course, assignment)
    (folder / "checks" / "expected.json").write_bytes(json_bytes(grader.answers))
    (folder / "checks" / "hints.json").write_bytes(json_bytes(hints))


def _compare_signatures(course: Course, part: str) -> None:
    stub = _function_signatures(course, f"student_template/{part}.py")
    reference = _function_signatures(course, f"reference/{part}.py")
    for name, signature in stub.items():
        if reference.get(name) != signature:
            raise UserError(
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


def _record_answers(grader: Grader, reference: Files, name: str) -> None:
    with grader.judging(reference) as judge:
        judge.recording = True
        for check in grader.manifest.checks:
            if (verdict := judge.verdict(check)).failure:
                raise UserError(
                    f"The reference does not get full marks on {name}: it fails {check.id}. "
                    f"Correct reference/{check.part}.py or the check.\n\n"
                    f"{verdict.heading()}\n{verdict.traceback or verdict.explanation()}"
                )
