"""What a class's grades add up to: scores, pass rates, mistakes, changes and things to look at."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bellmark.classroom.attention import notes_for_staff
from bellmark.classroom.records import Grade
from bellmark.kit.judging.manifest import Check, Manifest

BANDS = 10


@dataclass
class CheckCount:
    check: Check
    failed: list[Grade] = field(default_factory=list)


@dataclass
class MistakeCount:
    id: str
    says: str
    made: list[Grade]


class Overview:
    def __init__(
        self, grades: Sequence[Grade], manifest: Manifest, ids: Mapping[str, list[str]]
    ) -> None:
        self.maximum = full_marks(manifest)
        self.scores = [grade.score for grade in grades if grade.score is not None]
        self.checked = [grade for grade in grades if grade.status == "graded"]
        self.checks = _worst_checks(self.checked, manifest.checks)
        self.mistakes = _commonest_mistakes(self.checked)
        puzzling = [g for g in self.checked if any(not one.id for one in g.deductions)]
        self.partly_explained = [g for g in puzzling if any(one.id for one in g.deductions)]
        self.unexplained = [g for g in puzzling if not any(one.id for one in g.deductions)]
        self.changed = sorted((g for g in grades if g.change), key=lambda g: -abs(g.change))
        self.unlike_export = sorted(
            (grade for grade in grades if grade.change_from_export),
            key=lambda grade: -abs(grade.change_from_export),
        )
        self.unmarked = [g for g in grades if g.score is not None and g.unmarked(manifest)]
        self.notes = notes_for_staff(grades, manifest, self.maximum, ids)
        # Those with no score come first, and last those who may only be waiting for a mark.
        self.noted = sorted(
            (grade for grade in grades if self.notes[grade.folder]),
            key=lambda grade: (
                grade.score is not None,
                bool(grade.unmarked(manifest)) and len(self.notes[grade.folder]) == 1,
                grade.score or 0,
            ),
        )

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
    """A mistake's wording can vary by part. The commonest is given, without its function."""
    made: dict[str, list[Grade]] = defaultdict(list)
    wordings: dict[str, Counter[str]] = defaultdict(Counter)
    for grade in grades:
        for name, says in {one.id: one.says for one in grade.deductions if one.id}.items():
            made[name].append(grade)
            wordings[name][says.split(": ", 1)[-1]] += 1
    counts = [MistakeCount(name, wordings[name].most_common(1)[0][0], made[name]) for name in made]
    return sorted(counts, key=lambda count: (-len(count.made), count.id))
