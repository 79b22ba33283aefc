"""What class grading knows about a student, and about their grade."""

import json
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RESULTS_FILE = "results.json"

# The statuses that come with no score. Any other is the grader's own, and its score is earned.
GRADER_FAULT = "grader_fault"
MISSING = "missing"  # the export lists the submission but does not hold it
UNREADABLE = "unreadable"  # the export's copy of it is damaged


@dataclass
class Student:
    name: str
    id: str = ""
    email: str = ""

    def __post_init__(self) -> None:
        self.name, self.id, self.email = map(one_line, (self.name, self.id, self.email))


@dataclass(frozen=True)
class Grade:
    """One row of grades.csv. The feedback stays on disk, so a large class takes little memory."""

    student: Student
    status: str
    score: float | None
    parts: dict[str, float]
    folder: Path  # holds results.json, if there is a score
    source: str  # where the submission is in the export
    notes: list[str]  # for staff
    earlier_score: float | None
    earlier_note: str

    @property
    def changed(self) -> bool:
        if self.score is None or self.earlier_score is None:
            return False
        return abs(self.score - self.earlier_score) >= 0.005

    def read_results(self) -> dict[str, Any]:
        results: dict[str, Any] = json.loads((self.folder / RESULTS_FILE).read_bytes())
        return results


def one_line(text: str) -> str:
    """Composed as most systems write it, without control characters or undecodable bytes."""
    printable = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)
    return " ".join(unicodedata.normalize("NFC", printable).split())


def points(value: float) -> str:
    return f"{round(value, 4):.10g}"
