"""What a class's grades add up to: scores, pass rates, mistakes, changes and things to look at."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from bellmark.classroom.records import MOST_NAMED, Grade, full_marks, points, some_of
from bellmark.kit.judging.manifest import Check, Manifest

BANDS = 10


class Overview:
    def __init__(self, grades: Sequence[Grade], manifest: Manifest) -> None:
        self.grades, self.maximum = grades, full_marks(manifest)
        self.scores = [grade.score for grade in grades if grade.score is not None]
        self.mean = round(statistics.fmean(self.scores or [0]), 1)
        self.median = round(statistics.median(self.scores or [0]), 1)
        self.checked = [grade for grade in grades if grade.status == "graded"]
        self.checks = _worst_checks(self.checked, manifest.checks)
        self.mistakes = _commonest_mistakes(self.checked)
        puzzling = [g for g in self.checked if any(not one.id for one in g.deductions)]
        self.partly_explained = [g for g in puzzling if any(one.id for one in g.deductions)]
        self.unexplained = [g for g in puzzling if not any(one.id for one in g.deductions)]
        self.is_regrade = any(grade.previous is not None for grade in grades)
        self.changed = sorted((g for g in grades if g.change), key=lambda g: -abs(g.change))
        self.unlike_export = sorted(
            (grade for grade in grades if grade.change_from_export),
            key=lambda grade: -abs(grade.change_from_export),
        )
        self.unmarked = [g for g in grades if g.score is not None and g.unmarked(manifest)]
        # Those with no score come first, and last those who may only be waiting for a mark.
        self.noted = sorted(
            (grade for grade in grades if grade.notes),
            key=lambda grade: (
                grade.score is not None,
                bool(grade.unmarked(manifest)) and len(grade.notes) == 1,
                grade.score or 0,
            ),
        )

    @property
    def distribution(self) -> list[int]:
        """Students in each tenth of the maximum, and then those with full marks."""
        counts = [0] * (BANDS + 1)
        for score in self.scores:
            band = int(round(score * BANDS / (self.maximum or 1), 9))
            counts[min(max(band, 0), BANDS)] += 1
        return counts

    def summary(self) -> Iterator[str]:
        """What `grade-class` prints of it."""
        if self.scores:
            averages = f"Mean {points(self.mean)}, median {points(self.median)}"
            yield f"{averages}{' so far' * bool(self.unmarked)}, out of {points(self.maximum)}."
        if waived := [check.number for check, _ in self.checks if check.waived]:
            yield f"Waived, so everyone has the points: {', '.join(waived)}."
        if self.is_regrade:
            yield f"Scores changed since the last run: {len(self.changed)}."
        for one in self.changed[:MOST_NAMED]:
            yield f"  {one.student.name}: {points(one.previous or 0)} to {points(one.score or 0)}"
        if len(self.changed) > MOST_NAMED:
            yield "  The rest are in changes.csv."
        if any(grade.submission.export_score is not None for grade in self.grades):
            yield f"Scores that differ from the export's: {len(self.unlike_export)}."
        if unscored := [f"{g.student.name} ({g.status})" for g in self.grades if g.score is None]:
            yield f"No score for {some_of(unscored)}."
        if names := some_of(grade.student.name for grade in self.grades if grade.score == 0):
            yield f"Scored 0: {names}."
        if names := some_of(grade.student.name for grade in self.unmarked):
            yield (
                f"Written questions are not all marked for {names}. No file for an LMS has their "
                "scores until you add the marks with --adjust."
            )
        if self.noted:
            yield f'Students under "To look at" in the report: {len(self.noted)}.'
        if any(grade.student.id.startswith("0") for grade in self.grades):
            yield "In Excel, open grades.xlsx: from a CSV it drops the leading zeros of ids."


def _worst_checks(grades: list[Grade], checks: list[Check]) -> list[tuple[Check, list[Grade]]]:
    """Each check with those who failed it. Waived checks come first."""
    failed = defaultdict(list)
    for grade in grades:
        for row in grade.failures:
            failed[row.check.id].append(grade)
    worst = sorted(checks, key=lambda check: (not check.waived, -len(failed[check.id])))
    return [(check, failed[check.id]) for check in worst]


def _commonest_mistakes(grades: list[Grade]) -> list[tuple[str, str, list[Grade]]]:
    """Each id, its commonest wording without the function's name, and those who made it."""
    made: dict[str, list[Grade]] = defaultdict(list)
    wordings: dict[str, Counter[str]] = defaultdict(Counter)
    for grade in grades:
        for name, says in {one.id: one.says for one in grade.deductions if one.id}.items():
            made[name].append(grade)
            wordings[name][says.split(": ", 1)[-1]] += 1
    commonest = sorted(made, key=lambda name: (-len(made[name]), name))
    return [(name, wordings[name].most_common(1)[0][0], made[name]) for name in commonest]
