"""What a bundle holds: `checks/manifest.json`, written at release."""

import json
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias

SHIPPED_SEED = "shipped"  # what the student's own runs use; the grading seed is never shipped
VISIBILITIES = ["visible", "after_due_date", "after_published", "hidden"]  # in the order they show
FINAL = "final"  # after all of those
Hints: TypeAlias = Literal["full", "where", "none"]  # how much a student is told of a mistake


@dataclass(frozen=True)
class Check:
    part: str
    name: str
    number: str
    title: str
    points: float
    subject: str
    hidden: bool
    visibility: str  # Gradescope's word for when the row shows
    twin: bool = False  # it is hidden, and a public check of its part has the same name
    rules: list[str] = field(default_factory=list)  # its other tags, which probes may share
    seconds: float | None = None  # its own limit, in place of the assignment's
    shared: bool = False  # it comes ready-made from `checks.shared` or `checks.oracles`
    waived: bool = False  # everyone gets its points
    is_property: bool = False  # Hypothesis gives it examples

    @property
    def id(self) -> str:
        """Unique, and part of the seed: a check whose id changes draws other inputs."""
        return f"{self.part}.{self.name}" + ".hidden" * self.twin

    @property
    def optional(self) -> bool:
        """A check of no points is tagged "required" if a hidden check's points depend on it."""
        return not self.points and "required" not in self.rules

    @property
    def function(self) -> str:
        """The student's function or class."""
        return owner(self.subject)

    def body(self) -> Callable[..., None]:
        from bellmark.kit.checking.properties import import_checks  # late: it loads Hypothesis

        module = f"checks.{self.part}.test_{'hidden' if self.hidden else 'public'}"
        function: Callable[..., None] = getattr(import_checks(module), self.name)
        return function


@dataclass(frozen=True)
class Subject:
    """A function, a class or a method: the unit that a check is about and a hint names."""

    part: str
    uses: list[str]  # the subjects it may call, directly or not, earliest first


@dataclass(frozen=True)
class PartSummary:
    name: str
    title: str
    hidden_points: float


@dataclass(frozen=True)
class Written:
    """A question that people mark."""

    name: str
    title: str
    points: float
    files: list[str]


@dataclass(frozen=True)
class Manifest:
    assignment: str
    title: str
    files: list[str]  # every solution file, those of earlier homework too
    support: list[str]
    seconds: float  # of CPU time for one check
    parts: list[PartSummary]
    subjects: dict[str, Subject]
    checks: list[Check]
    written: list[Written]
    libraries: list[str] = field(default_factory=list)  # importable in grading
    hints: Hints = "full"
    # They have no rows, and run only to find out whether earlier homework caused a failure.
    earlier_hidden: list[Check] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        data = read_json(folder / "manifest.json")
        data["parts"] = [PartSummary(**part) for part in data["parts"]]
        data["subjects"] = {name: Subject(**s) for name, s in data["subjects"].items()}
        for key in "checks", "earlier_hidden":
            data[key] = [Check(**check) for check in data[key]]
        data["written"] = [Written(**question) for question in data["written"]]
        return cls(**data)

    def to_bytes(self) -> bytes:
        return json_bytes(asdict(self))

    @cached_property
    def modules(self) -> dict[str, str]:
        return {owner(name): subject.part for name, subject in self.subjects.items()}

    def is_earlier(self, part: str) -> bool:
        """From earlier homework, so its checks are here only to say whether it works."""
        return all(own.name != part for own in self.parts)


def owner(subject: str) -> str:
    """The function or class: `LearnedModel` for the subject `LearnedModel.sample`."""
    return subject.partition(".")[0]


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def json_bytes(data: Any) -> bytes:
    """Indented for reading, but with each list of plain values on one line."""
    text = json.dumps(data, indent=1)
    return re.sub(r"\[\n[^][{}\"]*\]", lambda flat: "".join(flat[0].split()), text).encode() + b"\n"
