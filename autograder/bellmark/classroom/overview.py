"""What a class's grades add up to: scores, pass rates, mistakes, changes and things to look at."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bellmark.classroom.records import Grade, mistakes_in, points, unexplained_loss
from bellmark.kit.judging.manifest import Check, Manifest

BANDS = 10
LARGE_DROP = 0.1  # of full marks


@dataclass
class CheckCount:
    check: Check
    failed: list[Grade] = field(default_factory=list)


@dataclass
class MistakeCount:
    id: str
    says: str
    made: list[Grade] = field(default_factory=list)


class Overview:
    def __init__(self, grades: Sequence[Grade], manifest: Manifest) -> None:
        self.maximum = full_marks(manifest)
        self._parts = [
            (part, sum(check.points for check in manifest.checks if check.part == part.name))
            for part in manifest.parts
        ]
        self.scores = [grade.score for grade in grades if grade.score is not None]
        self.checked = [grade for grade in grades if grade.status == "graded"]
        self.checks = _worst_checks(self.checked, manifest.checks)
        self.mistakes = _commonest_mistakes(self.checked)
        puzzling = [grade for grade in self.checked if unexplained_loss(grade.failures)]
        self.unexplained = [grade for grade in puzzling if not mistakes_in(grade.failures)]
        self.partly_explained = [grade for grade in puzzling if mistakes_in(grade.failures)]
        self.changed = sorted((g for g in grades if g.change), key=lambda g: -abs(g.change))
        self.unlike_export = sorted(
            (grade for grade in grades if grade.change_from_export),
            key=lambda grade: -abs(grade.change_from_export),
        )
        self.notes = {grade.folder: list(_notes(grade, manifest, self.maximum)) for grade in grades}
        # Those with no score come first, and then the lowest scores.
        self.noted = sorted(
            (grade for grade in grades if self.notes[grade.folder]),
            key=lambda grade: -1 if grade.score is None else grade.score,
        )

    def parts_of(self, grade: Grade) -> list[tuple[str, float, float]]:
        """Each part's title, the points earned and the points possible."""
        earned = grade.parts or {}
        return [(part.title, earned[part.name], most) for part, most in self._parts]

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores)

    @property
    def median(self) -> float:
        return statistics.median(self.scores)

    @property
    def distribution(self) -> list[int]:
        """Students in each tenth of the maximum, and then those with full marks."""
        counts = [0] * (BANDS + 1)
        for score in self.scores:
            band = int(round(score * BANDS / (self.maximum or 1), 9))
            counts[min(max(band, 0), BANDS)] += 1
        return counts


def full_marks(manifest: Manifest) -> float:
    checks = sum(check.points for check in manifest.checks)
    return checks + sum(question.points for question in manifest.written)


def _worst_checks(grades: Sequence[Grade], checks: Sequence[Check]) -> list[CheckCount]:
    counts = {check.id: CheckCount(check) for check in checks}
    for grade in grades:
        for row in grade.failures:
            counts[row.check.id].failed.append(grade)
    return sorted(counts.values(), key=lambda count: (not count.check.waived, -len(count.failed)))


def _commonest_mistakes(grades: Sequence[Grade]) -> list[MistakeCount]:
    counts: dict[str, MistakeCount] = {}
    for grade in grades:
        for mistake in mistakes_in(grade.failures):
            counts.setdefault(mistake.id, MistakeCount(mistake.id, mistake.says)).made.append(grade)
    return sorted(counts.values(), key=lambda count: (-len(count.made), count.id))


def _notes(grade: Grade, manifest: Manifest, maximum: float) -> Iterator[str]:
    """What a member of staff should know about this grade."""
    yield from dict.fromkeys(grade.submission.notes)
    if grade.status != "graded" or any(row.lost for row in grade.failures):
        yield from _causes(grade, manifest)
    drops = {"the last run": -grade.change, "the export": -grade.change_from_export}
    for since, drop in drops.items():
        if drop and drop >= LARGE_DROP * maximum:
            yield f"Down {points(drop)} points from {since}."
    if grade.submission.late_in_canvas and grade.lateness.excused:
        yield "Excused, but Canvas marks it late. Clear that status if Canvas has a late policy."
    elif grade.submission.late_in_canvas and grade.lateness.days is None:
        yield "Canvas marks it late. No penalty is applied here."


def _causes(grade: Grade, manifest: Manifest) -> Iterator[str]:
    """Why whole files earned nothing: they are missing, cannot be imported, or are still stubs."""
    yield from dict.fromkeys(grade.problems.values())
    unstarted = {row.check.id for row in grade.failures if row.kind == "not started"}
    started = {c.part for c in manifest.checks if c.id not in unstarted and not c.waived}
    stubs = [
        f"{part.name}.py"
        for part in manifest.parts
        if part.name not in started and f"{part.name}.py" not in grade.problems
    ]
    if stubs:
        yield f"Not started: {', '.join(stubs)}."
    if not (stubs or grade.problems) and grade.failures and not any((grade.parts or {}).values()):
        yield f"No check gave points. The first failure is: {grade.failures[0].headline}"
