"""For probes that return data: recording what the reference and each known mistake give."""

from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from bellmark.catalogue import mistakes
from bellmark.course import Assignment, Course
from bellmark.errors import UserError
from bellmark.grading.grader import Grader
from bellmark.kit.checking.hints import alike, probes_in, yields_hints
from bellmark.kit.judging.manifest import json_bytes, read_json
from bellmark.kit.judging.runs import RunOptions
from bellmark.release.cache import cached
from bellmark.release.sources import (
    GRADING_ENGINE,
    Files,
    digest,
    engine_files,
    public_check_files,
    support_files,
)

Outcomes = dict[str, list[Any]]  # by subject, one for each probe


def record_outcomes(grader: Grader, course: Course, assignment: Assignment) -> dict[str, Any]:
    """This is slow, so each part is cached apart from the points and from the other parts."""
    recorded: dict[str, Any] = {}
    for part in assignment.parts:
        if not all(map(yields_hints, probes_in(part))):
            alone = course.part_alone(part)
            inputs = engine_files([*GRADING_ENGINE, "release"]) | support_files(course)
            inputs |= public_check_files(course, alone) | course.solution(alone)
            facts = [alone, assignment.file.limits, mistakes(course, part), version("numpy")]
            key = digest(inputs | {"facts": msgspec.json.encode(facts)})
            recorded |= read_json(
                cached(key, partial(_record, grader, course, alone)) / "data.json"
            )
    return recorded


def _record(grader: Grader, course: Course, alone: Assignment, folder: Path) -> None:
    part, reference = alone.name, course.solution(alone)
    correct = _probe_reference(grader, reference, part)
    recorded: dict[str, Any] = {n: {"correct": data, "mistakes": []} for n, data in correct.items()}
    for mistake in mistakes(course, part):
        if mistake.says:
            hint = {"id": mistake.id.partition("/")[2], "says": mistake.says, "see": mistake.see}
            files = reference | {f"{part}.py": mistake.source}
            for name, outcomes in _probe_mistake(grader, files, correct).items():
                recorded[name]["mistakes"].append(hint | {"outcomes": outcomes})
    (folder / "data.json").write_bytes(json_bytes(recorded))


def _probe_reference(grader: Grader, reference: Files, part: str) -> Outcomes:
    correct = {}
    with grader.runs(reference) as runs:
        for name, subject in runs.manifest.subjects.items():
            if subject.part == part and (probes := runs.probes_of(name, yielding=False)):
                correct[name] = runs.outcomes(name, RunOptions())
                if None in correct[name]:
                    probe = probes[correct[name].index(None)].__name__
                    raise UserError(
                        f"assignments/{part}/probes.py: {probe} fails on the reference. Correct "
                        f"the probe.\n\n{runs.probe_errors.get(probe, 'It returns nothing.')}"
                    )
    return correct


def _probe_mistake(grader: Grader, files: Files, correct: Outcomes) -> Outcomes:
    """A mistake belongs to the subjects where it starts, not to those that it spreads to."""
    wrong: Outcomes = {}
    with grader.runs(files) as runs:
        for name in correct:
            if wrong.keys().isdisjoint(runs.manifest.subjects[name].uses):
                outcomes = runs.outcomes(name, RunOptions())
                if not alike(outcomes, correct[name]):
                    wrong[name] = outcomes
    return wrong
