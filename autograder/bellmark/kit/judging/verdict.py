"""The outcome of one check, and the text that explains it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bellmark.kit.checking.failure import Failure, labelled
from bellmark.kit.judging.manifest import Check

NO_POINTS = "This check carries no points."
MOST_HINTS = 3  # on one failure. The list of mistakes has them all.


@dataclass(frozen=True)
class Mistake:
    """What a probe found in the student's code."""

    id: str  # part/hint
    says: str
    see: str  # where to read more, as a sentence, or nothing
    rules: list[str]  # the probe's


@dataclass
class Verdict:
    check: Check
    failure: Failure | None = None
    only_on_other_inputs: bool = False  # it passed on those that students have
    scores: dict[str, float] = field(default_factory=dict)
    note: str = ""
    skipped: dict[str, str] = field(default_factory=dict)  # top-level statements, and why
    printed: list[str] = field(default_factory=list)  # at home
    traceback: str = ""  # for staff, when the check itself broke
    mistakes: list[Mistake] = field(default_factory=list)
    waiting_on: list[str] = field(default_factory=list)  # at home: earlier functions that fail

    @property
    def score(self) -> float:
        return 0 if self.failure else self.check.points

    def failed_as(self, *kinds: str) -> bool:
        return self.failure is not None and self.failure.kind in kinds

    def heading(self) -> str:
        points = f"{self.score:>4g} / {self.check.points:<4g}"
        return f"{self.check.number:<5} {points} {self.check.title}"

    def explanation(self) -> str:
        """The same text on the student's machine and on Gradescope."""
        if self.failure is None:
            return self.note
        lines = self.failure.lines()
        if not self.check.points:
            lines.append(NO_POINTS)
        if self.failure.kind == "not started":
            return "\n".join([*lines, *labelled("Builds on", self.note, 3)])
        for mistake in self.mistakes[:MOST_HINTS]:
            lines += labelled("Likely", f"{mistake.says} {mistake.see}", 3)
        lines += labelled("Builds on", self.note, 3)
        rerun = f"pytest checks/{self.check.part}"
        if self.check.hidden:
            rerun += "   (the public checks: this one is hidden)" * bool(self.check.points)
        else:
            rerun += f"/test_public.py::{self.check.name}"
        if self.only_on_other_inputs:
            rerun += "\nYour copy of this check has other inputs, so try the one above by hand."
        return "\n".join([*lines, "", *labelled("Rerun", rerun, 2)])


def listed(names: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
