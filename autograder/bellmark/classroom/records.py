"""What class grading knows about a submission, a student and their grade."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from bellmark.classroom.layouts import Upload
from bellmark.intake.tree import Node
from bellmark.kit.judging.manifest import Check, Manifest

# The statuses that have no score.
GRADER_FAULT = "grader_fault"
MISSING = "missing"  # the export or the gradebook lists the student, with no submission
UNREADABLE = "unreadable"  # the export's copy of it is damaged

MOST_NAMED = 10
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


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
    # From an LMS: the files of the latest attempt. Feedback is attached to the last.
    uploads: list[Upload] = field(default_factory=list)
    # From Gradescope: its score, why a regrade may differ, and the late penalty that it recorded.
    export_score: float | None = None
    export_note: str = ""
    penalty: dict[str, Any] | None = None
    lateness_unknown: bool = False
    # Once it is unpacked: its Python files that are not stubs, and the names of all its files.
    code: dict[str, str] = field(default_factory=dict)
    file_names: set[str] = field(default_factory=set)

    @property
    def late_in_canvas(self) -> bool:
        return bool(self.uploads) and self.uploads[-1].late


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
    kind: str  # of failure
    headline: str
    student_id: str  # as typed into an answer file, if the check reads one

    @property
    def lost(self) -> float:
        return self.check.points - self.score


@dataclass(frozen=True)
class Deduction:
    id: str | None  # of the mistake, if one is named
    says: str
    points: float
    file: str | None
    line: int | None
    evidence: list[Row]


@dataclass(eq=False)
class Grade:
    """One row of grades.csv."""

    student: Person
    submission: Submission
    folder: str  # the student's name in results/, feedback/ and sources/
    adjustment: Adjustment = field(default_factory=Adjustment)
    lateness: Lateness = Lateness()
    gradebook_ids: list[str] = field(default_factory=list)  # and email, from the --gradebook file
    previous: float | None = None  # the score that the last run into this folder gave
    status: str = ""
    parts: dict[str, float] | None = None  # None if there is no score
    # Points given back, because a hidden check traced the rows' failures to an earlier function.
    refund: float = 0.0
    rows: list[Row] = field(default_factory=list)  # empty if no check was run
    # The points that the checks lost, and what a student may see of that before publication.
    deductions: list[Deduction] = field(default_factory=list)
    visible_deductions: list[Deduction] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)  # why a file could not be used
    notes: list[str] = field(default_factory=list)  # why staff should look at it

    def take_results(self, results: dict[str, Any], manifest: Manifest) -> None:
        extra = results["extra_data"]
        tests = [test for test in results["tests"] if "summary" not in test["tags"]]
        rows = [_row(check, test) for check, test in zip(manifest.checks, tests, strict=True)]
        self.status = extra["status"]
        self.refund = sum(test["score"] for test in results["tests"] if "summary" in test["tags"])
        self.parts = {
            part.name: round(sum(row.score for row in rows if row.check.part == part.name), 4)
            for part in manifest.parts
        }
        if self.status == "graded":
            self.rows, self.problems = rows, extra.get("problems", {})
        else:
            self.problems = {"": results["output"]}
        self.deductions = _deductions(results, "deductions", self.rows)
        self.visible_deductions = _deductions(results, "visible_deductions", self.rows)
        # Earlier homework may be left out, which is no failure.
        self.rows = [
            row for row in self.rows if row.check.part in self.parts or row.kind != "not started"
        ]

    def unmarked(self, manifest: Manifest) -> list[str]:
        return [one.name for one in manifest.written if one.name not in self.adjustment.written]

    @property
    def ids(self) -> list[str]:
        """Every id, username and email that the student is known by."""
        return list(filter(None, [self.student.id, self.student.email, *self.gradebook_ids]))

    def results_path(self, file: str = "results.json") -> str:
        return f"results/{self.folder}/{file}"

    def feedback_path(self) -> str:
        return f"feedback/{self.folder}.html"

    def sources_path(self, file: str = "") -> str:
        return f"sources/{self.folder}/{file}"

    @property
    def failures(self) -> list[Row]:
        return [row for row in self.rows if not row.passed]

    @property
    def autograded(self) -> float | None:
        """The checks' points less the late penalty, as Gradescope would give them."""
        if self.parts is None:
            return None
        return round(
            (sum(self.parts.values()) + self.refund) * (1 - self.lateness.percent / 100), 4
        )

    @property
    def subtotal(self) -> float:
        """The checks' points and the written marks."""
        return sum([*(self.parts or {}).values(), self.refund, *self.adjustment.written.values()])

    @property
    def late_penalty(self) -> float:
        return round(self.subtotal * self.lateness.percent / 100, 4)

    @property
    def score(self) -> float | None:
        if self.parts is None:
            return None
        return round(max(self.subtotal - self.late_penalty + self.adjustment.correction, 0), 4)

    @property
    def change(self) -> float:
        """Since the last run into this folder."""
        return _difference(self.score, self.previous)

    @property
    def change_from_export(self) -> float:
        return _difference(self.autograded, self.submission.export_score)


def _row(check: Check, test: dict[str, Any]) -> Row:
    extra, passed = test["extra_data"], test["status"] == "passed"
    failure = extra.get("failure", {"kind": "", "headline": ""})
    typed = one_line(extra.get("student_id") or "")
    return Row(
        check, test["score"], passed, test["output"], failure["kind"], failure["headline"], typed
    )


def _deductions(results: dict[str, Any], name: str, rows: list[Row]) -> list[Deduction]:
    """Without the late penalty, which a Grade works out itself to cover the written marks too."""
    indices = [test["extra_data"].get(name, []) for test in results["tests"]]
    return [
        Deduction(
            **{key: one[key] for key in ("id", "says", "points", "file", "line")},
            evidence=[row for row, own in zip(rows, indices, strict=False) if index in own],
        )
        for index, one in enumerate(results["extra_data"].get(name, []))
        if one["id"] != "late"
    ]


def new_folder_name(student: Person, taken: set[str]) -> str:
    """A name that is safe, and unlike those `taken`, on every file system."""
    words = [student.name[:40], (student.id or student.email)[:20]]
    base = re.sub(r"\W+", "_", " ".join(words)).strip("_") or "student"
    name, copy = base, 1
    while name.casefold() in taken or _WINDOWS_DEVICE.fullmatch(name):
        copy += 1
        name = f"{base}-{copy}"
    taken.add(name.casefold())
    return name


def full_marks(manifest: Manifest) -> float:
    checks = sum(check.points for check in manifest.checks)
    return checks + sum(question.points for question in manifest.written)


def one_line(text: str) -> str:
    """Composed as most systems write it, without control characters or undecodable bytes."""
    printable = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)
    return " ".join(unicodedata.normalize("NFC", printable).split())


def some_of(names: Iterable[str]) -> str:
    every = list(names)
    more = f" and {len(every) - MOST_NAMED} more" if len(every) > MOST_NAMED else ""
    between = "; " if any("," in name for name in every) else ", "  # as in "Last, First"
    return between.join(every[:MOST_NAMED]) + more


def points(value: float) -> str:
    return f"{round(value, 4):.10g}"


def signed(value: float) -> str:
    return "+" * (value > 0) + points(value)


def _difference(now: float | None, before: float | None) -> float:
    if now is None or before is None or abs(now - before) < 0.005:
        return 0.0
    return round(now - before, 4)
