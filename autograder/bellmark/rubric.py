"""`bellmark rubric`: listing an assignment's mistakes, and recording which checks each fails."""

from collections.abc import Iterator

from bellmark.catalogue import FOLDER, mistakes
from bellmark.course import Course
from bellmark.installed import Files
from bellmark.kit.judging.manifest import Check, Manifest
from bellmark.kit.judging.mistakes import Mistakes
from bellmark.parallel import current_grader, grader_pool
from bellmark.release.failures import Failures, measure, record_text
from bellmark.release.stage import staged_bundle


def listing(course: Course, name: str, parts: list[str]) -> Iterator[str]:
    by_part = Mistakes(staged_bundle(course, name) / "checks").by_part
    yield 'Set a price under [rubric], as in "first-of-ties" = 1. "checks" is the points of those'
    yield "that the mistake fails. One in several parts is charged once, at its highest price."
    for part in parts:
        yield f"\n{part}"
        width = max(map(len, by_part[part]))
        for id, mistake in by_part[part].items():
            price = "checks" if mistake.price is None else f"{mistake.price:g}"
            yield f"  {id:<{width}} {price:>6}  {mistake.says}"


def record(course: Course, name: str, parts: list[str], jobs: int | None) -> Iterator[str]:
    assignment, bundle = course.assignment(name), staged_bundle(course, name)
    reference, manifest = course.solution(assignment), Manifest.read(bundle / "checks")
    with grader_pool(bundle, jobs=jobs, isolation=False) as pool:
        for part in parts:
            checks = [check for check in manifest.checks if check.part == part and not check.waived]
            tries = [
                (mistake, pool.submit(_measure, reference | {f"{part}.py": mistake.source}, checks))
                for mistake in mistakes(course, part)
            ]
            found = [(mistake, future.result()) for mistake, future in tries]
            course.write(f"{FOLDER}/{part}.json", record_text(checks, found))
            yield f"Recorded {len(found)} mistakes in {FOLDER}/{part}.json."


def _measure(files: Files, checks: list[Check]) -> Failures:
    return measure(current_grader(), files, checks)
