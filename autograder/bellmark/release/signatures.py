"""Recording how the reference and each catalogued mistake answer the probes."""

from pathlib import Path
from typing import Any

import msgspec

from bellmark.catalogue import mistakes
from bellmark.course import Assignment, Course
from bellmark.errors import UserError
from bellmark.grading.grader import Grader
from bellmark.kit.hints import alike, probes_of
from bellmark.kit.manifest import json_bytes, read_json
from bellmark.release.cache import cached
from bellmark.release.sources import (
    Files,
    digest,
    engine_files,
    public_check_files,
    support_files,
)


def known_signatures(grader: Grader, course: Course, assignment: Assignment) -> dict[str, Any]:
    """Cached by part, so that editing a check, or building on a part, does not redo them."""
    common = engine_files(["kit", "release"]) | support_files(course)
    known: dict[str, Any] = {}
    for part in assignment.parts:
        alone = course.part_alone(part)
        reference = course.solution(alone)
        probes = {n: f for n, f in public_check_files(course, alone).items() if "/test_" not in n}
        described = msgspec.json.encode([alone, mistakes(course, part)])

        def build(folder: Path, part: str = part, reference: Files = reference) -> None:
            (folder / "known.json").write_bytes(json_bytes(_probe(grader, course, part, reference)))

        folder = cached(digest(common | reference | probes | {"part": described}), build)
        known |= read_json(folder / "known.json")
    return known


def _probe(grader: Grader, course: Course, part: str, reference: Files) -> dict[str, Any]:
    subjects = {name: s for name, s in grader.manifest.subjects.items() if s.part == part}
    with grader.judging(reference) as judge:
        correct = {name: judge.signature(name) for name in subjects}
    for name, signature in correct.items():
        if None in signature:
            probe = probes_of(part, name)[signature.index(None)].__name__
            raise UserError(
                f"assignments/{part}/probes.py: {probe} fails on the reference. Correct the probe."
                f"\n\n{judge.probe_errors.get(probe, 'It returns nothing.')}"
            )
    known: dict[str, Any] = {n: {"correct": s, "mistakes": []} for n, s in correct.items() if s}
    for mistake in mistakes(course, part):
        wrong: set[str] = set()
        with grader.judging(reference | {f"{part}.py": mistake.source}) as judge:
            for name in known:
                # A mistake belongs to the subjects where it starts, not to those it spreads to.
                starts_here = wrong.isdisjoint(subjects[name].uses)
                if starts_here and not alike(judge.signature(name), correct[name]):
                    wrong.add(name)
                    entry = {"id": mistake.id, "says": mistake.says, "see": mistake.see}
                    known[name]["mistakes"] += [{**entry, "signature": judge.signature(name)}]
    return known
