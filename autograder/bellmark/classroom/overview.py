"""What a class's results add up to: scores, pass rates and misconceptions."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field

from bellmark.classroom.records import Grade

BANDS = 10


@dataclass
class CheckTally:
    name: str
    hidden: bool
    passed: int = 0


@dataclass
class Misconception:
    id: str
    explanation: str
    students: list[int] = field(default_factory=list)  # positions in the list of grades


@dataclass
class Overview:
    scores: list[float]
    maximum: float
    checked: int  # students whose code was run
    checks: list[CheckTally]
    misconceptions: list[Misconception]  # most common first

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


def summarise(grades: Sequence[Grade], maximum: float) -> Overview:
    scores = []
    checked = 0
    checks: dict[str, CheckTally] = {}
    misconceptions: dict[str, Misconception] = {}
    for position, grade in enumerate(grades):
        if grade.score is None:
            continue
        scores.append(grade.score)
        if grade.status != "graded":
            continue
        checked += 1
        held = {}
        for row in grade.read_results()["tests"]:
            tally = checks.setdefault(row["name"], CheckTally(row["name"], "hidden" in row["tags"]))
            tally.passed += row["status"] == "passed"
            if mistake := row["extra_data"].get("mistake"):
                held[mistake] = row["extra_data"]["likely"]
        for mistake, explanation in held.items():
            misconception = misconceptions.setdefault(mistake, Misconception(mistake, explanation))
            misconception.students.append(position)
    ranked = sorted(misconceptions.values(), key=lambda one: (-len(one.students), one.id))
    return Overview(scores, maximum, checked, list(checks.values()), ranked)
