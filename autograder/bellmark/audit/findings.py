"""What the trials show: a table for each assignment, and its misses."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from bellmark.audit.cases import Case, parts_with_points
from bellmark.audit.places import changed_functions, is_at_the_edit
from bellmark.catalogue import entries, equivalent_lines
from bellmark.course import Course
from bellmark.kit.judging.manifest import Check
from bellmark.kit.judging.mistakes import Mistakes

CAUGHT_IN_PUBLIC = 0.85
NAMED = 0.90
RIGHT_LINES = 0.90
OFF_ITS_PRICE = 0.1  # of the part
CHEATS_EARN_UNDER = 0.25
MOST_FAULTS = 12
HEADER = [
    "part",
    "caught: public",
    "caught: all",
    "named",
    "with a line",
    "right line",
    "loss: median",
    "worst",
    "mutants killed",
    "equivalent",
    "correct passed",
]


@dataclass
class Findings:
    course: Course
    parts: list[str]
    checks: list[Check]  # none, if only the probes ran
    known: Mistakes
    own_misses: list[str]  # from the parts' own audit.py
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
            yield (
                f"In {len(self.mixes)} mixes of 2 to 5 mistakes, {named} of {put_in} are named. "
                "Only a probe names one mistake among others, and one can hide another, so that "
                "is no miss.\n"
                f"Untrue hints: {untrue}."
            )
        for case in self.cheats:
            yield f"Code that {case.name} earns {self._earned(case):g} of {self._points:g}."

    def details(self) -> Iterator[str]:
        for case in (*self.mistakes, *self.mixes):
            numbers = " ".join(c.number + "h" * c.hidden for c in case.trial.failed)
            unnamed = ", ".join(mistake.id for mistake in case.unnamed)
            hints = f"NOT NAMED: {unnamed}" if unnamed else "named"
            if case in self.mistakes and not unnamed:
                hints += {None: ", NO LINE", False: ", WRONG LINE", True: ""}[self._line(case)]
            loss = f", loses {case.trial.loss:g} on {numbers}" * bool(numbers)
            yield f"{case.name}: {hints}{loss}"

    def misses(self) -> Iterator[str]:
        yield from self.own_misses
        yield from self._uncaught()
        yield from self._bad_hints()
        yield from self._bad_prices()
        yield from self._mutant_misses()
        yield from self._unfair_checks()
        for case in self.cheats:
            if self._earned(case) >= CHEATS_EARN_UNDER * self._points:
                passed = [c.number for c in self.checks if c.points and c not in case.trial.failed]
                yield (
                    f"Code that {case.name} earns too much, on {', '.join(passed)}. "
                    "Draw those checks' inputs from student.random."
                )
        faults: dict[str, str] = {}  # each once, with the first case that showed it
        for case in (*self.mistakes, *self.mixes, *self.mutants, *self.correct, *self.cheats):
            for fault in case.trial.faults[:MOST_FAULTS]:
                faults.setdefault(fault, case.name)
        yield from (f"With {name}, {fault}" for fault, name in faults.items())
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
            changed = {name for m in case.mistakes for name in changed_functions(self.course, m)}
            for name in sorted(case.trial.blamed - changed):
                yield (
                    f"{case.name} also loses points in {name}, which has no mistake. "
                    "In its part.toml, list under `uses` what it may call."
                )

    def _uncaught(self) -> Iterator[str]:
        if not self.checks:
            return
        for case in self.mistakes:
            if not self._caught_by(case):
                yield f"The mistake {case.name} loses no points. Add a check that catches it."
        # Where only hidden checks carry points, the public ones are not meant to tell.
        public = {check.part for check in self.checks if not check.hidden and check.points}
        secret = set(parts_with_points(self.checks)) - public
        told = [case for case in self.mistakes if case.parts[0] not in secret]
        missed = [case.name for case in told if not self._caught_in_public(case)]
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
                hint
                for name in (f"{m.part}/{m.id}" for m in case.mistakes)
                for hint in (alone.get(name, ()) if name != case.name else ())
            ]
            for hint in (hint for hint in case.untrue_hints if hint not in told):
                yield (
                    f"{case.name} gets the hint {hint}. If that is true of it, add it to the "
                    "mistake's `hints`. If not, give the probe a control that rules this code out."
                )
        if self._too_many(missed := [c.name for c in self.mistakes if c.unnamed], NAMED):
            yield (
                f"Under {NAMED:.0%} of the mistakes are named. For each of these, write a probe "
                f"that yields its id, or list the id in `hints`: {', '.join(missed)}"
            )
        placed = [case for case in self.mistakes if self._line(case) is not None]
        wrong = [case.name for case in placed if not self._line(case)]
        if len(wrong) > max(1, (1 - RIGHT_LINES) * len(placed) + 1e-9):
            yield f"These are shown at a line far from their edits. Mend `line`: {', '.join(wrong)}"
        for part in self.parts:
            table = entries(self.course, part)
            proved = {hint for id, e in table.items() if e.edits for hint in e.hints or [id]}
            for id in entries(self.course, part, shared=False).keys() - proved:
                if not (table[id].edits or table[id].parts):  # with parts, it is a shared one
                    yield f"No edit proves {part}/{id}. Give it `edits`, or delete it."

    def _line(self, case: Case) -> bool | None:
        """Whether a single mistake is shown where its edits are. None if it gets no line."""
        [mistake] = case.mistakes
        place = case.trial.hints.get(f"{mistake.part}/{mistake.hints[0]}")
        return is_at_the_edit(self.course, mistake, place) if place else None

    def _bad_prices(self) -> Iterator[str]:
        alone = {case.name: case.trial.loss for case in self.mistakes}
        for case in self.mixes if self.checks else ():
            for name in (f"{mistake.part}/{mistake.id}" for mistake in case.mistakes):
                if case.trial.loss < alone.get(name, 0) - 1e-6:
                    yield (
                        f"{case.name} loses {case.trial.loss:g}, but {name} alone loses "
                        f"{alone[name]:g}. Give a mistake that hides another a dearer `kind`."
                    )
        for case in (case for case in self.mistakes if self.checks and not case.unnamed):
            [mistake] = case.mistakes
            price = self.known.by_part[mistake.part][mistake.hints[0]].price
            points = sum(check.points for check in self.checks if check.part == mistake.part)
            if price is not None and case.trial.loss > price + OFF_ITS_PRICE * points:
                yield (
                    f"{case.name} has a price of {price:g}, but loses {case.trial.loss:g}. "
                    + self._why_no_price(case)
                )

    def _why_no_price(self, case: Case) -> str:
        passed = {c.function for c in self.checks if not c.hidden and c not in case.trial.failed}
        if hopeless := sorted(case.trial.blamed - passed):
            return f"It fails every public check of {hopeless[0]}. Add one that it can pass."
        if len(case.trial.hints) > 1:
            return f"Its hints are {', '.join(case.trial.hints)}. Make the probes yield only one."
        return "Run `bellmark rubric --record`, and tag each check with every rule that it needs."

    def _too_many(self, missed: list[str], needed: float) -> bool:
        return len(missed) > (1 - needed) * len(self.mistakes) + 1e-9

    def _mutant_misses(self) -> Iterator[str]:
        for part in parts_with_points(self.checks) if self.mutants else []:
            alive = {c.name for c in self.mutants if part in c.parts and not c.trial.loss}
            record = f"reference/mistakes/{part}.toml"
            for line in sorted(alive - equivalent_lines(self.course, part)):
                yield (
                    f"A mutant survives: with this line, reference/{part}.py gets full marks. "
                    f"Add a check or, if the line is correct too, list it under [[equivalent]] "
                    f"in {record}:\n    {line}"
                )
            for line in sorted(equivalent_lines(self.course, part) - alive):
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
        equivalent = {line for part in parts for line in equivalent_lines(self.course, part)}
        real = [case for case in mutants if case.trial.loss or case.name not in equivalent]
        lines = [self._line(case) for case in mistakes if not case.unnamed]
        failing = {case.name for case in correct if any(c.part in parts for c in case.trial.failed)}
        return [
            label,
            _share([self._caught_in_public(case) for case in graded]),
            _share([bool(self._caught_by(case)) for case in graded]),
            _share([not case.unnamed for case in mistakes]),
            _share([line is not None for line in lines]),
            _share([line for line in lines if line is not None]),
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
