"""What the trials show: a table for each assignment, and its misses."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median
from typing import Any

from bellmark.audit.cases import Case, parts_with_points
from bellmark.kit.checking.hints import recognise
from bellmark.kit.judging.manifest import Check

CAUGHT_IN_PUBLIC = 0.85
NAMED = 0.90
CHEATS_EARN_UNDER = 0.25
HEADER = [
    "part",
    "caught: public",
    "caught: all",
    "named",
    "loss: median",
    "worst",
    "mutants killed",
    "equivalent",
    "correct passed",
]


@dataclass
class Findings:
    parts: list[str]
    checks: list[Check]  # none, if only the probes ran
    recorded: dict[str, Any]  # what probes that return data gave at release
    equivalent: dict[str, set[str]]  # by part
    mistakes: list[Case]
    mixes: list[Case]
    mutants: list[Case]
    correct: list[Case]  # one for each solution and seed
    cheats: list[Case]

    def table(self) -> Iterator[str]:
        rows = [HEADER, *(self._row(part, [part]) for part in self.parts)]
        rows.append(self._row("all", self.parts))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for first, *rest in rows:
            yield "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])
        if self.mixes:
            put_in = sum(len(case.mistakes) for case in self.mixes)
            named = put_in - sum(len(case.unnamed) for case in self.mixes)
            untrue = sum(len(case.untrue_hints) for case in self.mixes)
            lost = sum(check.points for case in self.mixes for check in case.charged_elsewhere)
            yield (
                f"In {len(self.mixes)} mixes of 2 to 5 mistakes, {named} of {put_in} are named. "
                "One mistake can hide another, so that is no miss; --verbose lists the rest.\n"
                f"Untrue hints: {untrue}. Points lost outside the mistakes' parts: {lost:g}."
            )
        for case in self.cheats:
            yield f"Code that {case.name} earns {self._earned(case):g} of {self._points:g}."

    def details(self) -> Iterator[str]:
        for case in (*self.mistakes, *self.mixes):
            numbers = " ".join(c.number + "h" * c.hidden for c in case.trial.failed)
            unnamed = ", ".join(mistake.id for mistake in case.unnamed)
            hints = f"NOT NAMED: {unnamed}" if unnamed else "named"
            yield f"{case.name}: {hints}" + f", loses {case.trial.loss:g} on {numbers}" * bool(
                numbers
            )

    def misses(self) -> Iterator[str]:
        yield from self._uncaught()
        yield from self._bad_hints()
        yield from self._mutant_misses()
        yield from self._unfair_checks()
        for case in self.cheats:
            if self._earned(case) >= CHEATS_EARN_UNDER * self._points:
                yield f"Code that {case.name} earns too much. Vary the checks' inputs."
        for case in (*self.mistakes, *self.mixes, *self.mutants, *self.correct, *self.cheats):
            yield from (f"With {case.name}, {fault}" for fault in case.trial.faults[:1])
        if self.mistakes and self.mutants:
            used = {c.id for case in (*self.mistakes, *self.mutants) for c in case.trial.failed}
            for check in self.checks:
                if check.points and not (check.waived or check.shared or check.id in used):
                    yield f"{check.id} catches nothing. Catalogue a mistake for it, or drop it."

    def _unfair_checks(self) -> Iterator[str]:
        for check in self.checks:
            if runs := [case for case in self.correct if case.trial.failed[:1] == [check]]:
                yield (
                    f"{runs[0].name} is correct but fails {check.id}. In all, {len(runs)} of "
                    f"{len(self.correct)} runs of correct code do.\n{runs[0].trial.message}"
                )
        for case in (*self.mistakes, *self.mixes):
            for check in case.charged_elsewhere[:1]:
                yield (
                    f"{case.name} also loses points on {check.id}, in a part that has no mistake. "
                    f"In assignments/{check.part}/part.toml, list what {check.subject} may call."
                )

    def _uncaught(self) -> Iterator[str]:
        if not self.checks:
            return
        for case in self.mistakes:
            if not self._caught_by(case):
                yield f"The mistake {case.name} loses no points. Add a check that catches it."
        missed = [case.name for case in self.mistakes if not self._caught_in_public(case)]
        if self._too_many(missed, CAUGHT_IN_PUBLIC):
            yield (
                f"Under {CAUGHT_IN_PUBLIC:.0%} of the mistakes fail a public check. "
                f"Add public checks that catch: {', '.join(missed)}"
            )

    def _bad_hints(self) -> Iterator[str]:
        for case in self.correct:
            for hint in case.untrue_hints:
                yield (
                    f"{case.name} is correct, but gets the hint {hint}. Make that probe "
                    "stricter or, if you have changed the rule, update that solution."
                )
        alone = {case.name: case.untrue_hints for case in self.mistakes}
        for case in (*self.mistakes, *self.mixes):
            told = [
                hint for m in case.mistakes if m.id != case.name for hint in alone.get(m.id, ())
            ]
            for hint in (hint for hint in case.untrue_hints if hint not in told):
                yield (
                    f"{case.name} gets the hint {hint}. If that is true of it, add it to the "
                    "mistake's `hints`. If not, give the probe a control that rules this code out."
                )
        if self._too_many(missed := [c.name for c in self.mistakes if c.unnamed], NAMED):
            yield (
                f"Under {NAMED:.0%} of the mistakes are named. For each of these, write a probe "
                f"that yields a hint with its id, or list its hint in `hints`: {', '.join(missed)}"
            )
        yield from self._alike_to_the_probes()

    def _alike_to_the_probes(self) -> Iterator[str]:
        audited = {case.name.partition("/")[2] for case in self.mistakes}
        for subject, recorded in self.recorded.items():
            for mistake in (m for m in recorded["mistakes"] if m["id"] in audited):
                others = [other for other in recorded["mistakes"] if other is not mistake]
                for hint in recognise(mistake["outcomes"], recorded | {"mistakes": others}):
                    yield (
                        f"The probes of {subject} return the same data for {mistake['id']} and "
                        f"{hint.id}, so neither can be named. Add a probe on which they differ."
                    )

    def _too_many(self, missed: list[str], needed: float) -> bool:
        return len(missed) > (1 - needed) * len(self.mistakes) + 1e-9

    def _mutant_misses(self) -> Iterator[str]:
        for part in parts_with_points(self.checks) if self.mutants else []:
            alive = {c.name for c in self.mutants if part in c.parts and not c.trial.loss}
            record = f"reference/mistakes/{part}.toml"
            for line in sorted(alive - self.equivalent[part]):
                yield (
                    f"A mutant survives: with this line, reference/{part}.py gets full marks. "
                    f"Add a check or, if the line is correct too, list it under [[equivalent]] "
                    f"in {record}:\n    {line}"
                )
            for line in sorted(self.equivalent[part] - alive):
                yield (
                    f"[[equivalent]] for {part} lists a line that is no surviving mutant. "
                    f"Remove it:\n    {line}"
                )

    def _row(self, label: str, parts: list[str]) -> list[str]:
        mistakes, mutants, correct = (
            [case for case in cases if set(case.parts) & set(parts)]
            for cases in (self.mistakes, self.mutants, self.correct)
        )
        graded, correct = (mistakes, correct) if self.checks else ([], [])
        losses = [case.trial.loss for case in graded]
        real = [c for c in mutants if c.trial.loss or c.name not in self.equivalent[c.parts[0]]]
        failing = {case.name for case in correct if any(c.part in parts for c in case.trial.failed)}
        return [
            label,
            _share([self._caught_in_public(case) for case in graded]),
            _share([bool(self._caught_by(case)) for case in graded]),
            _share([not case.unnamed for case in mistakes]),
            f"{median(losses):g}" if losses else "-",
            f"{max(losses):g}" if losses else "-",
            _share([case.trial.loss > 0 for case in real]),
            str(len(mutants) - len(real)) if mutants else "-",
            _share([name not in failing for name in {case.name for case in correct}]),
        ]

    @property
    def _points(self) -> float:
        return sum(check.points for check in self.checks if not check.waived)

    def _earned(self, case: Case) -> float:
        return self._points - case.trial.loss

    def _caught_by(self, mistake: Case) -> list[Check]:
        """A check of no points catches a mistake only in a part that has none to lose."""
        ungraded = mistake.parts[0] not in parts_with_points(self.checks)
        return [check for check in mistake.trial.failed if check.points or ungraded]

    def _caught_in_public(self, mistake: Case) -> bool:
        return any(not check.hidden for check in self._caught_by(mistake))


def _share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)}/{len(outcomes)}" if outcomes else "-"
