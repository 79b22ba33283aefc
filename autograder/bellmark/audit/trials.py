"""One graded run each, in a process of the pool."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from bellmark.kit.execute import Ask, Request
from bellmark.kit.failure import Failure
from bellmark.kit.hints import alike
from bellmark.kit.judge import Judge
from bellmark.kit.manifest import Check
from bellmark.kit.student import Runner, describe
from bellmark.kit.verdict import Verdict
from bellmark.parallel import current_grader
from bellmark.release.sources import Files


@dataclass
class Trial:
    failed: list[Check] = field(default_factory=list)
    hints: set[str] = field(default_factory=set)
    message: str = ""  # of the first failure
    faults: list[str] = field(default_factory=list)  # checks that broke, and probes that misled

    @property
    def loss(self) -> float:
        return sum(check.points for check in self.failed)

    def add(self, verdict: Verdict) -> None:
        if verdict.failure:
            self.failed.append(verdict.check)
            self.message = self.message or verdict.explanation()
        if verdict.hint:
            self.hints.add(verdict.hint.id)
        if verdict.traceback:
            self.faults.append(f"{verdict.check.id} broke:\n{verdict.traceback}")


def grade(files: Files, checks: list[Check], probe_seed: str = "audit") -> Trial:
    """Probes draw otherwise than at release, since a hint must not rest on how the code draws."""
    trial = Trial()
    with current_grader().judging(files) as judge:
        judge.probe_seed = probe_seed
        for check in checks:
            trial.add(judge.explained(check))
    return trial


def grade_until_caught(files: Files, checks: list[Check]) -> Trial:
    trial = Trial()
    with current_grader().judging(files) as judge:
        for check in checks:
            if check.points and not trial.loss:
                trial.add(judge.verdict(check))
    return trial


def grade_correct(files: Files, checks: list[Check], reference: Files, number: int) -> Trial:
    """Seed number 0 is the assignment's own, and the others stand for other terms."""
    grader, trial = current_grader(), Trial()
    seed = grader.settings.seed + f" audit {number}" * bool(number)
    if seed not in grader.answers:
        recorded = grader.answers.get(grader.settings.seed, {})
        with grader.judging(reference, seed=seed) as judge:
            judge.recording, judge.shipped_too = True, False
            for check in grader.manifest.checks:
                if check.id in recorded:
                    judge.verdict(check)
    with grader.judging(files, seed=seed) as judge:
        judge.shipped_too = number == 0
        for check in checks:
            trial.add(judge.verdict(check))
        if number == 0:
            trial.faults += _misleading_probes(judge, {check.subject for check in checks})
    return trial


def _misleading_probes(judge: Judge, subjects: set[str]) -> Iterator[str]:
    for name in sorted(subjects & judge.known.keys()):
        outcomes = zip(judge.signature(name), judge.known[name]["correct"], strict=True)
        for number, (got, right) in enumerate(outcomes, 1):
            if not alike(got, right):
                yield f"probe {number} of {name} gives {got}, and {right} for the reference"


def grade_lookup(reference: Files, checks: list[Check]) -> Trial:
    """A perfect table of the public answers: right on calls that students see, wrong on others."""
    grader, trial = current_grader(), Trial()
    seen: set[str] = set()
    with grader.judging(reference) as judge:
        open_runner = judge.open_runner

        @contextmanager
        def open_table(seconds: float) -> Iterator[Runner]:
            with open_runner(seconds) as runner:

                def look_up(request: Request, answer: Ask) -> Any:
                    told: list[Any] = []

                    def listen(message: Any) -> Any:
                        told.append(answer(message))
                        return told[-1]

                    reply = runner(request, listen)
                    question = describe(request.steps, len(request.steps)) + repr(told)
                    if judge.grading_seed is None:
                        seen.add(question)
                    elif question not in seen:
                        raise Failure("This call is not in the table.", "stopped")
                    return reply

                yield look_up

        judge.open_runner = open_table
        seed, judge.grading_seed = judge.grading_seed, None
        for check in checks:
            judge.verdict(check)
        judge.grading_seed, judge.verdicts = seed, {}
        for check in checks:
            trial.add(judge.verdict(check))
    return trial
