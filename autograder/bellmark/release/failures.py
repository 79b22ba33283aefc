"""Which checks each known mistake fails. Its price covers those checks and no others.

Finding out takes about half a second for each mistake. So `bellmark rubric --record` keeps the
answers beside the mistakes, and a release tries only what is not on record.
"""

import hashlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from bellmark.catalogue import FOLDER, KnownMistake
from bellmark.course import Assignment, Course
from bellmark.grading.grader import Grader
from bellmark.installed import Files
from bellmark.kit.judging.judge import Judge
from bellmark.kit.judging.manifest import Check, json_bytes, read_json
from bellmark.release.cache import cached
from bellmark.release.sources import digest, grader_files

Failures = dict[str, str]  # by check, the evidence of its failure, or "" if that is not kept


def measure(grader: Grader, files: Files, checks: list[Check]) -> Failures:
    with grader.runs(files) as runs:
        judge = Judge(runs, checks)
        failed = (verdict for verdict in map(judge.verdict, checks) if verdict.is_students_failure)
        return {v.check.id: v.evidence for v in failed}


def record_text(checks: list[Check], found: list[tuple[KnownMistake, Failures]]) -> str:
    names = {_key(m): " ".join(id.partition(".")[2] for id in failures) for m, failures in found}
    return json.dumps({"checks": " ".join(check.id for check in checks)} | names, indent=1) + "\n"


def failures_of(
    course: Course,
    assignment: Assignment,
    grader: Grader,
    part: str,
    known: list[KnownMistake],
    needed: set[str],
    afresh: set[str],
) -> dict[str, Failures]:
    """Those on record, and those of the ids in `needed`. For `afresh`, with their evidence."""
    where = f"{FOLDER}/{part}.json"
    record = json.loads(course.text(where)) if (course.root / where).is_file() else {"checks": ""}
    checks = [c for c in grader.manifest.checks if c.part == part]
    new_checks = [check for check in checks if check.id not in record["checks"].split()]
    found: dict[str, Failures] = {}
    to_try: list[tuple[KnownMistake, list[Check]]] = []
    for mistake in known:
        if on_record := _key(mistake) in record and mistake.hints[0] not in afresh:
            found[mistake.id] = {f"{part}.{name}": "" for name in record[_key(mistake)].split()}
        if mistake.hints[0] in needed and (missing := new_checks if on_record else checks):
            to_try.append((mistake, [replace(check, points=0, waived=False) for check in missing]))

    def build(folder: Path) -> None:
        reference = course.solution(assignment)
        tried = {m.id: measure(grader, reference | {f"{part}.py": m.source}, c) for m, c in to_try}
        (folder / "failures.json").write_bytes(json_bytes(tried))

    if to_try:
        alone = course.part_alone(part)
        facts: Any = [to_try, grader.settings.seed, grader.settings.limits]
        inputs = grader_files(course, alone) | course.solution(alone)
        folder = cached(digest(inputs | {"facts": msgspec.json.encode(facts)}), build)
        for id, failures in read_json(folder / "failures.json").items():
            found[id] = found.get(id, {}) | failures
    return found


def _key(mistake: KnownMistake) -> str:
    """It changes with the edits, so that an old record is not taken for theirs."""
    return f"{mistake.id} {hashlib.sha256(repr(mistake.edits).encode()).hexdigest()[:6]}"
