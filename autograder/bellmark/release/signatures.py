"""Recording how the reference and each catalogued mistake answer the probes."""

from concurrent.futures import Executor
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from bellmark.catalogue import mistakes
from bellmark.course import Assignment, Course
from bellmark.errors import UserError
from bellmark.kit.hints import Signature, alike, probes_of
from bellmark.kit.manifest import json_bytes, read_json
from bellmark.parallel import current_grader, grader_pool
from bellmark.release.cache import cached
from bellmark.release.sources import (
    GRADING_ENGINE,
    Files,
    digest,
    engine_files,
    public_check_files,
    support_files,
)

Signatures = dict[str, Signature]  # by subject


def known_signatures(bundle: Path, course: Course, assignment: Assignment) -> dict[str, Any]:
    """Cached by part, so that editing a check, or building on a part, does not redo them."""
    common = engine_files([*GRADING_ENGINE, "parallel.py", "release"]) | support_files(course)
    # A probe that runs out of time or memory has no outcome, so the limits are inputs too.
    common["settings"] = msgspec.json.encode([course.file, assignment.file.limits])
    common["libraries"] = course.read("assignments/grader-requirements.txt")
    common["numpy"] = version("numpy").encode()
    known: dict[str, Any] = {}
    with grader_pool(bundle, isolation=False) as pool:
        for part in assignment.parts:
            alone = course.part_alone(part)
            inputs = _probe_files(public_check_files(course, alone))
            inputs["part"] = msgspec.json.encode([alone, mistakes(course, part)])
            key = digest(common | course.solution(alone) | inputs)
            known |= read_json(cached(key, partial(_record, pool, course, part)) / "known.json")
    return known


def _probe_files(shipped: Files) -> Files:
    """All but the public checks, unless another file may import from those."""
    others = {name: text for name, text in shipped.items() if not name.endswith("/test_public.py")}
    return shipped if any(b"test_public" in text for text in others.values()) else others


def _record(pool: Executor, course: Course, part: str, folder: Path) -> None:
    reference = course.solution(course.part_alone(part))
    correct = pool.submit(_probe_reference, reference, part).result()
    known: dict[str, Any] = {name: {"correct": s, "mistakes": []} for name, s in correct.items()}
    catalogue = mistakes(course, part)
    versions = [reference | {f"{part}.py": mistake.source} for mistake in catalogue]
    found = pool.map(partial(_probe_mistake, correct), versions)
    for mistake, signatures in zip(catalogue, found, strict=True):
        entry = {"id": mistake.id, "says": mistake.says, "see": mistake.see}
        for name, signature in signatures.items():
            known[name]["mistakes"].append({**entry, "signature": signature})
    (folder / "known.json").write_bytes(json_bytes(known))


def _probe_reference(reference: Files, part: str) -> Signatures:
    with current_grader().judging(reference) as judge:
        names = [name for name, s in judge.manifest.subjects.items() if s.part == part]
        correct = {name: judge.signature(name) for name in names if probes_of(part, name)}
    for name, signature in correct.items():
        if None in signature:
            probe = probes_of(part, name)[signature.index(None)].__name__
            raise UserError(
                f"assignments/{part}/probes.py: {probe} fails on the reference. Correct the probe."
                f"\n\n{judge.probe_errors.get(probe, 'It returns nothing.')}"
            )
    return correct


def _probe_mistake(correct: Signatures, files: Files) -> Signatures:
    """A mistake belongs to the subjects where it starts, not to those that it spreads to."""
    wrong: Signatures = {}
    with current_grader().judging(files) as judge:
        for name in correct:
            starts_here = wrong.keys().isdisjoint(judge.manifest.subjects[name].uses)
            if starts_here and not alike(judge.signature(name), correct[name]):
                wrong[name] = judge.signature(name)
    return wrong
