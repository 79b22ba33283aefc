"""What the trials show: a table for each assignment, and its misses."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median
from typing import Any

from bellmark.audit.plan import Entry, parts_with_points
from bellmark.kit.hints import diagnose
from bellmark.kit.manifest import Check

CAUGHT_IN_PUBLIC = 0.85
DIAGNOSED = 0.90
CHEATS_EARN_UNDER = 0.25
HEADER = [
    "part",
    "caught: public",
    "caught: all",
    "diagnosed",
    "loss: median",
    "worst",
    "mutants killed",
    "equivalent",
    "correct passed",
]


@dataclass
class Findings:
    parts: list[str]
    checks: list[Check]
    known: dict[str, Any]  # the bundle's signatures
    equivalent: dict[str, set[str]]  # by part
    mistakes: list[Entry]
    mutants: list[Entry]
    correct: list[Entry]  # one for each solution and seed
    cheats: list[Entry]

    def table(self) -> Iterator[str]:
        rows = [HEADER, *(self._row(part, [part]) for part in self.parts)]
        rows.append(self._row("all", self.parts))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for first, *rest in rows:
            yield "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])
        for entry in self.cheats:
            yield f"Code that {entry.name} earns {self._earned(entry):g} of {self._points:g}."
        if self.mistakes:
            wrong = len(list(self._wrong_when_left_out()))
            yield f"Mistakes given another's hint when left out of the catalogue: {wrong}."

    def details(self) -> Iterator[str]:
        for entry in self.mistakes:
            numbers = " ".join(c.number + "h" * c.hidden for c in entry.trial.failed)
            hint = "named" if _diagnosed(entry) else "NOT NAMED"
            yield f"{entry.name}: {hint}, loses {entry.trial.loss:g} on {numbers}"

    def misses(self) -> Iterator[str]:
        yield from self._mistake_misses()
        yield from self._mutant_misses()
        yield from self._unfair_checks()
        for entry in self.cheats:
            if self._earned(entry) >= CHEATS_EARN_UNDER * self._points:
                yield f"Code that {entry.name} earns too much. Vary the checks' inputs."
        for entry in (*self.mistakes, *self.mutants, *self.correct, *self.cheats):
            yield from (f"With {entry.name}, {fault}" for fault in entry.trial.faults[:1])
        if self.mistakes and self.mutants:
            used = {c.id for entry in (*self.mistakes, *self.mutants) for c in entry.trial.failed}
            for check in self.checks:
                if check.points and check.id not in used:
                    yield f"{check.id} catches nothing. Catalogue a mistake for it, or drop it."

    def _unfair_checks(self) -> Iterator[str]:
        for check in self.checks:
            if runs := [entry for entry in self.correct if entry.trial.failed[:1] == [check]]:
                yield (
                    f"{runs[0].name} is correct but fails {check.id}. In all, {len(runs)} of "
                    f"{len(self.correct)} runs of correct code do.\n{runs[0].trial.message}"
                )

    def _mistake_misses(self) -> Iterator[str]:
        for entry in self.mistakes:
            if not self._caught_by(entry):
                yield f"The mistake {entry.name} loses no points. Add a check that catches it."
            for other in sorted(entry.trial.hints - {entry.name}):
                yield f"The mistake {entry.name} is called {other}. Add a probe that parts them."
        yield from self._wrong_when_left_out()
        for passes, least, what, remedy in [
            (self._caught_in_public, CAUGHT_IN_PUBLIC, "fail a public check", "Add public checks"),
            (_diagnosed, DIAGNOSED, "are named", "Add probes"),
        ]:
            missed = [entry.name for entry in self.mistakes if not passes(entry)]
            if len(missed) > (1 - least) * len(self.mistakes) + 1e-9:
                yield f"Under {least:.0%} of the mistakes {what}. {remedy} for: {', '.join(missed)}"

    def _wrong_when_left_out(self) -> Iterator[str]:
        audited = {entry.name for entry in self.mistakes}
        for known in self.known.values():
            for mistake in known["mistakes"]:
                others = [other for other in known["mistakes"] if other is not mistake]
                hint = diagnose(mistake["signature"], known | {"mistakes": others})
                if hint and mistake["id"] in audited:
                    yield f"Left out, {mistake['id']} is called {hint.id}. Add a probe."

    def _mutant_misses(self) -> Iterator[str]:
        for part in parts_with_points(self.checks) if self.mutants else []:
            alive = {e.name for e in self.mutants if part in e.parts and not e.trial.loss}
            record = f"reference/equivalent/{part}.toml"
            for line in sorted(alive - self.equivalent[part]):
                yield f"A mutant survives. Add a check, or say why not in {record}:\n    {line}"
            for line in sorted(self.equivalent[part] - alive):
                yield f"{record} lists a line that is no surviving mutant. Remove it:\n    {line}"

    def _row(self, label: str, parts: list[str]) -> list[str]:
        mistakes, mutants, correct = (
            [entry for entry in entries if set(entry.parts) & set(parts)]
            for entries in (self.mistakes, self.mutants, self.correct)
        )
        losses = [entry.trial.loss for entry in mistakes]
        real = [e for e in mutants if e.trial.loss or e.name not in self.equivalent[e.parts[0]]]
        failing = {e.name for e in correct if any(c.part in parts for c in e.trial.failed)}
        return [
            label,
            _share([self._caught_in_public(entry) for entry in mistakes]),
            _share([bool(self._caught_by(entry)) for entry in mistakes]),
            _share([_diagnosed(entry) for entry in mistakes]),
            f"{median(losses):g}" if losses else "-",
            f"{max(losses):g}" if losses else "-",
            _share([entry.trial.loss > 0 for entry in real]),
            str(len(mutants) - len(real)) if mutants else "-",
            _share([name not in failing for name in {entry.name for entry in correct}]),
        ]

    @property
    def _points(self) -> float:
        return sum(check.points for check in self.checks)

    def _earned(self, entry: Entry) -> float:
        return self._points - entry.trial.loss

    def _caught_by(self, mistake: Entry) -> list[Check]:
        """A check of no points catches a mistake only in a part that has none to lose."""
        ungraded = mistake.parts[0] not in parts_with_points(self.checks)
        return [check for check in mistake.trial.failed if check.points or ungraded]

    def _caught_in_public(self, mistake: Entry) -> bool:
        return any(not check.hidden for check in self._caught_by(mistake))


def _diagnosed(entry: Entry) -> bool:
    return entry.trial.hints == {entry.name}


def _share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)}/{len(outcomes)}" if outcomes else "-"
