"""Which code the audit tries, and on which checks."""

import re
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field

from bellmark.audit import trials
from bellmark.audit.habits import with_habits
from bellmark.audit.mixes import SLOW, mixes, solution_folders
from bellmark.audit.mutants import mutants
from bellmark.catalogue import KnownMistake, mistakes
from bellmark.course import Assignment, Course
from bellmark.installed import Files
from bellmark.kit.judging.manifest import Check

CONSTANTS = {"does nothing": "None", "returns 0": "0", "returns 1.0": "1.0", "returns []": "[]"}
MIXES_PER_PART = 4  # for each seed


def parts_with_points(checks: list[Check]) -> list[str]:
    """In any other part, a cheat has nothing to earn and a mutant nothing to lose."""
    return list(dict.fromkeys(check.part for check in checks if check.points))


@dataclass(frozen=True)
class Case:
    """A version of the solution, and its trial."""

    name: str
    parts: list[str]  # those whose files it changes
    future: "Future[trials.Trial]"
    mistakes: list[KnownMistake] = field(default_factory=list)  # the ones that were put in

    @property
    def trial(self) -> trials.Trial:
        return self.future.result()

    @property
    def unnamed(self) -> list[KnownMistake]:
        return [m for m in self.mistakes if f"{m.part}/{m.hints[0]}" not in self.trial.hints]

    @property
    def untrue_hints(self) -> list[str]:
        true = {f"{mistake.part}/{hint}" for mistake in self.mistakes for hint in mistake.hints}
        return sorted(self.trial.hints.keys() - true)


@dataclass
class Cases:
    course: Course
    assignment: Assignment
    parts: list[str]  # those being audited
    checks: list[Check]  # all of the assignment's
    pool: Executor
    hints_only: bool  # run the probes, and no check

    def __post_init__(self) -> None:
        self.reference = self.course.solution(self.assignment)
        self.own_checks = [check for check in self.checks if check.part in self.parts]

    def mistakes(self, match: str) -> Iterator[Case]:
        for part in self.parts:
            for mistake in mistakes(self.course, part):
                if re.search(match, name := f"{part}/{mistake.id}"):
                    files = self.reference | {f"{part}.py": mistake.source}
                    yield self._wrong(name, files, [mistake])

    def mixes(self, seeds: int) -> Iterator[Case]:
        count = MIXES_PER_PART * len(self.parts) * seeds
        for mix in mixes(self.course, self.assignment, self.parts, count):
            yield self._wrong(mix.name, mix.files, mix.mistakes)

    def _wrong(self, name: str, files: Files, put_in: list[KnownMistake]) -> Case:
        """Only a mix runs the later parts' checks, which see a sound version whatever was wrong."""
        parts, is_mix = list(dict.fromkeys(mistake.part for mistake in put_in)), len(put_in) > 1
        if self.hints_only:
            future = self.pool.submit(trials.probe, files, parts)
        else:
            checks = self._reach(parts) if is_mix else [c for c in self.checks if c.part in parts]
            future = self.pool.submit(trials.grade, files, checks, is_mix)
        return Case(name, parts, future, put_in)

    def mutants(self) -> Iterator[Case]:
        # No mutant can lose points in a subject whose checks carry none.
        ungraded = {c.subject for c in self.checks} - {c.subject for c in self.checks if c.points}
        for part in parts_with_points(self.own_checks):
            checks = [check for check in self.checks if check.part == part]
            for mutant in mutants(self.course, part, ungraded):
                files = self.reference | {f"{part}.py": mutant.source}
                future = self.pool.submit(trials.grade_until_caught, files, checks)
                yield Case(mutant.line, [part], future)

    def correct(self, seeds: int) -> Iterator[Case]:
        checks = [] if self.hints_only else self.own_checks
        for number in range(seeds):
            for folder in solution_folders(self.course):
                there = self.course.root / folder
                parts = [part for part in self.parts if (there / f"{part}.py").is_file()]
                if parts and (number == 0 or folder != SLOW):
                    files = self.course.solution(self.assignment, folder)
                    task = (files, checks, parts, self.reference, number)
                    yield Case(folder, parts, self.pool.submit(trials.grade_correct, *task))
        task = (with_habits(self.reference), checks, self.parts, self.reference, 0)
        future = self.pool.submit(trials.grade_correct, *task)
        yield Case("the reference with harmless habits", self.parts, future)

    def cheats(self) -> Iterator[Case]:
        if not parts_with_points(self.own_checks):
            return
        for name, constant in CONSTANTS.items():
            files = self.reference | {f"{p}.py": self._returning(p, constant) for p in self.parts}
            yield Case(name, self.parts, self.pool.submit(trials.grade, files, self.own_checks))
        future = self.pool.submit(trials.grade_lookup, self.reference, self.own_checks)
        yield Case("looks up the public answers", self.parts, future)

    def _returning(self, part: str, constant: str) -> bytes:
        """The stub, with every function returning the constant."""

        def body(stub: re.Match[str]) -> str:
            return "pass" if "__init__" in stub[0] else f"return {constant}"

        stub = self.course.text(f"student_template/{part}.py")
        return re.sub(r"raise NotImplementedError.*", body, stub).encode()

    def _reach(self, parts: list[str]) -> list[Check]:
        """The checks that a change to these parts' files could affect."""
        reached = set(parts)
        for name, file in self.assignment.parts.items():
            if reached.intersection(file.builds_on):
                reached.add(name)
        return [check for check in self.checks if check.part in reached]
