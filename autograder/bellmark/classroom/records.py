"""What class grading knows about a submission, a student and their grade."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from bellmark.classroom.canvas import Upload
from bellmark.intake.tree import Node
from bellmark.kit.judging.manifest import Check

# The statuses that come with no score. Any other is the grader's own, and its score is earned.
GRADER_FAULT = "grader_fault"
MISSING = "missing"  # the export lists the submission but does not hold it
UNREADABLE = "unreadable"  # the export's copy of it is damaged


@dataclass
class Person:
    name: str
    id: str = ""
    email: str = ""

    def __post_init__(self) -> None:
        self.name, self.id, self.email = map(one_line, (self.name, self.id, self.email))


@dataclass
class Submission:
    source: str  # its name in the export
    content: Node | None  # None if the export lists it and does not hold it
    students: list[Person]
    notes: list[str] = field(default_factory=list)  # for staff
    # From Canvas: the student's uploads, oldest first.
    uploads: list[tuple[Upload, Node]] = field(default_factory=list)
    # From Gradescope: its score, why a regrade may differ, and the late penalty that it recorded.
    export_score: float | None = None
    export_note: str = ""
    penalty: dict[str, Any] | None = None
    lateness_unknown: bool = False

    @property
    def late_in_canvas(self) -> bool:
        return bool(self.uploads) and self.uploads[-1][0].late


@dataclass(frozen=True)
class Adjustment:
    """One row of the --adjust file."""

    written: dict[str, float] = field(default_factory=dict)  # the marks, by question
    correction: float = 0.0
    reason: str = ""
    days_late: int | None = None
    excused: bool = False
    comments: dict[str, str] = field(default_factory=dict)  # on the marks, by question


@dataclass(frozen=True)
class Lateness:
    late: bool = False
    days: int | None = None  # Canvas does not say how many
    excused: bool = False
    penalty: dict[str, Any] | None = None  # ours, in the form of results.json's `extra_data.late`

    @property
    def percent(self) -> float:
        return float(self.penalty["percent"]) if self.penalty else 0.0


@dataclass(frozen=True)
class Row:
    """One check's result."""

    check: Check
    score: float
    passed: bool
    output: str
    mistakes: dict[str, str]  # what each says, by id
    kind: str  # of failure
    headline: str

    @property
    def lost(self) -> float:
        return self.check.points - self.score


@dataclass
class ChargedMistake:
    id: str
    says: str
    subject: str  # the function or class
    cost: float = 0.0


@dataclass
class Grade:
    """One row of grades.csv."""

    student: Person
    submission: Submission
    folder: str  # the student's name in results/, feedback/ and sources/
    adjustment: Adjustment = field(default_factory=Adjustment)
    lateness: Lateness = Lateness()
    previous: float | None = None  # the score that the last run into this folder gave
    status: str = ""
    parts: dict[str, float] | None = None  # None if there is no score
    failures: list[Row] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)  # why a file could not be used

    @property
    def autograded(self) -> float | None:
        """The checks' points less the late penalty, as Gradescope would give them."""
        if self.parts is None:
            return None
        return round(sum(self.parts.values()) * (100 - self.lateness.percent) / 100, 4)

    @property
    def score(self) -> float | None:
        if self.parts is None:
            return None
        earned = sum(self.parts.values()) + sum(self.adjustment.written.values())
        after_penalty = earned * (100 - self.lateness.percent) / 100
        return round(max(after_penalty + self.adjustment.correction, 0), 4)

    @property
    def change(self) -> float:
        """Since the last run into this folder."""
        return _difference(self.score, self.previous)

    @property
    def change_from_export(self) -> float:
        return _difference(self.autograded, self.submission.export_score)


def mistakes_in(rows: Iterable[Row]) -> list[ChargedMistake]:
    """Each mistake once, in the order found. A check's points are shared among its mistakes."""
    found: dict[str, ChargedMistake] = {}
    for row in rows:
        for name, says in row.mistakes.items():
            mistake = found.setdefault(name, ChargedMistake(name, says, row.check.subject))
            mistake.cost += row.lost / len(row.mistakes)
    return list(found.values())


def unexplained_loss(rows: Iterable[Row]) -> float:
    return sum(row.lost for row in rows if not row.mistakes)


def one_line(text: str) -> str:
    """Composed as most systems write it, without control characters or undecodable bytes."""
    printable = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)
    return " ".join(unicodedata.normalize("NFC", printable).split())


def points(value: float) -> str:
    return f"{round(value, 4):.10g}"


def signed(value: float) -> str:
    return "+" * (value > 0) + points(value)


def _difference(now: float | None, before: float | None) -> float:
    if now is None or before is None or abs(now - before) < 0.005:
        return 0.0
    return round(now - before, 4)
