"""The outcome of one check, and the text that explains it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from bellmark.kit.checking.failure import Failure, Place, labelled
from bellmark.kit.judging.manifest import Check, Hints

NO_POINTS = "This check carries no points."
MOST_HINTS = 3  # on one failure. The list of deductions has them all.


@dataclass(frozen=True)
class Named:
    """A mistake that was found in one of the student's functions."""

    id: str
    says: str
    see: str  # where to read more, as a sentence, or nothing
    price: float | None  # with none, it costs the checks that it accounts for
    place: Place | None
    accounts_for: frozenset[str]  # the ids of the failed checks that it is known to fail


@dataclass
class Verdict:
    check: Check
    failure: Failure | None = None
    # From the run:
    only_on_other_inputs: bool = False  # it passed on those that students have
    evidence: str = ""  # a hash of the failure, to compare with those of known mistakes
    had_new_worker: bool = False
    scores: dict[str, float] = field(default_factory=dict)  # for the leaderboard
    note: str = ""
    student_id: str = ""
    skipped: dict[str, str] = field(default_factory=dict)  # top-level statements, and why
    printed: list[str] = field(default_factory=list)  # at home
    trace: list[Any] = field(default_factory=list)  # the lines of a traced call
    traceback: str = ""  # for staff, when the check itself broke
    # From the judge:
    wrong_earlier: tuple[str, ...] = ()  # for a failure, the earlier functions that fail too
    waiting: bool = False  # at home: it calls one of those, so only grading can judge it
    # From the diagnosis:
    mistakes: list[Named] = field(default_factory=list)  # all that were found in its function
    wrong_line: Place | None = None  # where the first wrong value came from
    wrong_line_did: str = ""

    def failed_as(self, *kinds: str) -> bool:
        return self.failure is not None and self.failure.kind in kinds

    @property
    def is_students_failure(self) -> bool:
        return self.failure is not None and self.failure.kind != "fault"

    @property
    def likely(self) -> list[Named]:
        return [mistake for mistake in self.mistakes if self.check.id in mistake.accounts_for]

    def heading(self) -> str:
        return f"{self.check.number}  {self.check.title}"

    def explanation(self, hints: Hints = "full") -> str:
        """The same text on the student's machine and on Gradescope."""
        if self.failure is None:
            return self.note
        lines = self.failure.lines()
        if self.check.optional:
            lines.append(NO_POINTS)
        if self.failure.kind == "not started":
            return "\n".join([*lines, *labelled("Builds on", self.note, 3)])
        if self.wrong_line and hints != "none":
            lines += labelled("Line", f"{self.wrong_line.link} {self.wrong_line_did}", 4)
        for mistake in self.likely[:MOST_HINTS] if hints != "none" else ():
            link = mistake.place.link if mistake.place else ""
            if hints == "full":
                lines += labelled("Likely", f"{link} {mistake.says} {mistake.see}".strip(), 3)
            else:
                lines += labelled("Look at", link, 1)
        lines += labelled("Builds on", self.note, 3)
        rerun = f"pytest -k {self.check.number}"
        if self.check.hidden:
            rerun = f"pytest checks/{self.check.part}   (the public checks: this one is hidden)"
        elif self.only_on_other_inputs:
            rerun += "\nYour copy of this check has other inputs, so try the one above by hand."
        elif self.wrong_line and hints != "none":
            rerun += f"\nTo see it line by line: python -m rl_lab trace {self.check.number}"
        return "\n".join([*lines, "", *labelled("Rerun", rerun, 2)])


def listed(names: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
