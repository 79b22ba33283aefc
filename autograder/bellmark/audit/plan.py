"""Which code the audit tries, and on which checks."""

import re
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass

from bellmark.audit import trials
from bellmark.audit.mutants import mutants
from bellmark.catalogue import mistakes
from bellmark.course import Assignment, Course
from bellmark.kit.manifest import Check

CONSTANTS = {"does nothing": "None", "returns 0": "0", "returns 1.0": "1.0", "returns []": "[]"}


def parts_with_points(checks: list[Check]) -> list[str]:
    """In any other part, a cheat has nothing to earn and a mutant nothing to lose."""
    return list(dict.fromkeys(check.part for check in checks if check.points))


@dataclass(frozen=True)
class Entry:
    name: str
    parts: list[str]  # those whose files it changes
    future: "Future[trials.Trial]"

    @property
    def trial(self) -> trials.Trial:
        return self.future.result()


@dataclass
class Plan:
    course: Course
    assignment: Assignment
    parts: list[str]  # those being audited
    checks: list[Check]  # all of the assignment's
    pool: Executor

    def __post_init__(self) -> None:
        self.reference = self.course.solution(self.assignment)
        self.own_checks = [check for check in self.checks if check.part in self.parts]

    def mistakes(self) -> Iterator[Entry]:
        for part in self.parts:
            for mistake in mistakes(self.course, part):
                files = self.reference | {f"{part}.py": mistake.source}
                future = self.pool.submit(trials.grade, files, self._reach(part), mistake.id)
                yield Entry(mistake.id, [part], future)

    def mutants(self) -> Iterator[Entry]:
        # No mutant can lose points in a subject whose checks carry none.
        ungraded = {c.subject for c in self.checks} - {c.subject for c in self.checks if c.points}
        for part in parts_with_points(self.own_checks):
            for mutant in mutants(self.course, part, ungraded):
                files = self.reference | {f"{part}.py": mutant.source}
                future = self.pool.submit(trials.grade_until_caught, files, self._reach(part))
                yield Entry(mutant.line, [part], future)

    def correct(self, seeds: int) -> Iterator[Entry]:
        folders = sorted(self.course.root.glob("reference/other_solutions/*/"))
        for number in range(seeds):
            for folder in [self.course.root / "reference", *folders]:
                if parts := [part for part in self.parts if (folder / f"{part}.py").is_file()]:
                    where = folder.relative_to(self.course.root).as_posix()
                    files = self.course.solution(self.assignment, where)
                    task = (files, self.own_checks, self.reference, number)
                    yield Entry(where, parts, self.pool.submit(trials.grade_correct, *task))

    def cheats(self) -> Iterator[Entry]:
        if not parts_with_points(self.own_checks):
            return
        for name, constant in CONSTANTS.items():
            files = self.reference | {f"{p}.py": self._returning(p, constant) for p in self.parts}
            yield Entry(name, self.parts, self.pool.submit(trials.grade, files, self.own_checks))
        future = self.pool.submit(trials.grade_lookup, self.reference, self.own_checks)
        yield Entry("looks up the public answers", self.parts, future)

    def _returning(self, part: str, constant: str) -> bytes:
        """The stub, with every function returning the constant."""

        def body(stub: re.Match[str]) -> str:
            return "pass" if "__init__" in stub[0] else f"return {constant}"

        stub = self.course.text(f"student_template/{part}.py")
        return re.sub(r"raise NotImplementedError.*", body, stub).encode()

    def _reach(self, part: str) -> list[Check]:
        """The checks that a change to this part's file can affect, its own first."""
        reached = {part}
        for name, file in self.assignment.parts.items():
            if reached.intersection(file.builds_on):
                reached.add(name)
        checks = [check for check in self.checks if check.part in reached]
        return sorted(checks, key=lambda check: check.part != part)
