"""The outcome of one check, and the text that explains it."""

from dataclasses import dataclass, field

from bellmark.kit.failure import Failure, labelled
from bellmark.kit.manifest import Check

OPTIONAL = "This check is optional: it carries no points."


@dataclass(frozen=True)
class Hint:
    id: str  # part/mistake
    says: str
    see: str  # a heading in the handout


@dataclass
class Verdict:
    check: Check
    failure: Failure | None = None
    scores: dict[str, float] = field(default_factory=dict)
    note: str = ""
    hint: Hint | None = None
    fix_first: str = ""
    unshipped: bool = False  # it passed on the student's own inputs, and failed on the grader's
    traceback: str = ""  # for staff, when the check itself broke

    @property
    def score(self) -> float:
        return 0 if self.failure else self.check.points

    @property
    def costs_points(self) -> bool:
        return self.score < self.check.points

    def heading(self) -> str:
        points = f"{self.score:>4g} / {self.check.points:<4g}"
        return f"{self.check.number:<5} {points} {self.check.title}"

    def explanation(self) -> str:
        """The same text on the student's machine and on Gradescope."""
        if self.failure is None:
            return self.note
        lines = self.failure.lines()
        if not self.check.points:
            lines.append(OPTIONAL)
        if self.failure.kind == "not started":
            return "\n".join(lines)
        if self.hint:
            part = self.hint.id.partition("/")[0]
            handout = "the handout" + f" for {part}.py" * (part != self.check.part)
            lines += labelled("Likely", f'{self.hint.says} See "{self.hint.see}" in {handout}.', 3)
        lines += labelled("First", self.fix_first, 2)
        rerun = f"pytest checks/{self.check.part}"
        if self.check.hidden:
            rerun += "   (the public checks: this one is hidden)" * bool(self.check.points)
        else:
            rerun += f"/test_public.py::{self.check.name}"
        if self.unshipped:
            rerun += "\nYour copy of this check has other inputs, so try the one above by hand."
        return "\n".join([*lines, "", *labelled("Rerun", rerun, 2)])
