"""One graded run each, in a process of the pool."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from bellmark.kit.checking.failure import Failure
from bellmark.kit.checking.hints import alike
from bellmark.kit.checking.student import describe
from bellmark.kit.judging.diagnosis import Diagnosis
from bellmark.kit.judging.judge import Judge
from bellmark.kit.judging.manifest import Check
from bellmark.kit.judging.runs import RunOptions, Runs, Worker
from bellmark.kit.judging.verdict import Verdict
from bellmark.kit.worker.execute import Request, Send
from bellmark.parallel import current_grader
from bellmark.release.sources import Files


@dataclass
class Trial:
    failed: list[Check] = field(default_factory=list)
    hints: set[str] = field(default_factory=set)
    message: str = ""  # of the first failure
    faults: list[str] = field(default_factory=list)  # checks and probes that broke

    @property
    def loss(self) -> float:
        return sum(check.points for check in self.failed)

    def add(self, verdict: Verdict) -> None:
        if verdict.failure:
            self.failed.append(verdict.check)
            self.message = self.message or verdict.explanation()
        self.hints.update(mistake.id for mistake in verdict.mistakes)
        if verdict.traceback:
            self.faults.append(f"{verdict.check.id} broke:\n{verdict.traceback}")


def grade(files: Files, checks: list[Check], probe_seed: str = "audit") -> Trial:
    """Probes draw otherwise than in grading, since a hint must not rest on how the code draws."""
    trial = Trial()
    with current_grader().runs(files) as runs:
        runs.probe_seed = probe_seed
        diagnosis = Diagnosis(Judge(runs))
        for check in runs.manifest.in_grading_order():
            if check in checks:
                trial.add(diagnosis.explained(check))
    return trial


def probe(files: Files, parts: list[str], probe_seed: str) -> Trial:
    """Only the hints, with a sound version of everything that each subject builds on."""
    with current_grader().runs(files) as runs:
        runs.probe_seed = probe_seed
        return Trial(hints=_hints(runs, parts, with_sound=True))


def _hints(runs: Runs, parts: list[str], *, with_sound: bool) -> set[str]:
    return {
        mistake.id
        for name, subject in runs.manifest.subjects.items()
        if subject.part in parts
        for mistake in runs.probe(name, RunOptions(Judge(runs).earlier(name) if with_sound else ()))
    }


def grade_until_caught(files: Files, checks: list[Check]) -> Trial:
    """With sound versions of earlier functions, so that each is caught by its own checks."""
    trial = Trial()
    with current_grader().runs(files) as runs:
        for check in checks:
            if check.points and not check.waived and not trial.loss:
                options = RunOptions(Judge(runs).earlier(check.subject), time_share=0.2)
                trial.add(runs.check(check, options))
    return trial


def grade_correct(
    files: Files, checks: list[Check], parts: list[str], reference: Files, number: int
) -> Trial:
    """Seed number 0 is the assignment's own, and the others stand for other terms."""
    grader, trial = current_grader(), Trial()
    seed = grader.settings.seed + f" audit {number}" * bool(number)
    if checks and seed not in grader.answers:
        recorded = grader.answers.get(grader.settings.seed, {})
        with grader.runs(reference, seed=seed) as runs:
            runs.recording, runs.shipped_too = True, False
            for check in grader.manifest.checks:
                if check.id in recorded:
                    runs.check(check, RunOptions())
    with grader.runs(files, seed=seed) as runs:
        runs.shipped_too, runs.probe_seed = number == 0, f"audit {number}"
        for check in checks:
            if not check.waived:  # with no second chance from a sound version
                trial.add(runs.check(check, RunOptions()))
        trial.hints = _hints(runs, parts, with_sound=False)
        trial.faults += [f"the probe {n} fails:\n{why}" for n, why in runs.probe_errors.items()]
        trial.faults += _misleading_probes(runs, parts)
    return trial


def _misleading_probes(runs: Runs, parts: list[str]) -> Iterator[str]:
    for name, recorded in runs.probe_data.items():
        if runs.manifest.subjects[name].part in parts:
            probes = runs.probes_of(name, yielding=False)
            outcomes = runs.outcomes(name, RunOptions())
            for one, got, right in zip(probes, outcomes, recorded["correct"], strict=True):
                if not alike(got, right):
                    yield (
                        f"the probe {one.__name__} returns {got}, but {right} for the reference. "
                        "Make it return the same for all correct code."
                    )


@dataclass
class _LookupCheat:
    """A worker that is right on the calls in `seen`, and wrong on all others."""

    worker: Worker
    seen: set[str]
    learning: bool

    def allow(self, cpu_seconds: float) -> None:
        self.worker.allow(cpu_seconds)

    def run(self, request: Request, answer: Send) -> Any:
        told: list[Any] = []

        def listen(message: Any) -> Any:
            told.append(answer(message))
            return told[-1]

        reply = self.worker.run(request, listen)
        question = describe(request.calls, len(request.calls)) + repr(told)
        if self.learning:
            self.seen.add(question)
        elif question not in self.seen:
            raise Failure("This call is not in the table.", "stopped")
        return reply


def grade_lookup(reference: Files, checks: list[Check]) -> Trial:
    """A perfect table of the public answers: right on calls that students see, wrong on others."""
    trial, seen = Trial(), set[str]()
    with current_grader().runs(reference) as runs:
        open_worker, seed = runs.open_worker, runs.grading_seed

        @contextmanager
        def open_cheat() -> Iterator[Worker]:
            with open_worker() as worker:
                yield _LookupCheat(worker, seen, learning=runs.grading_seed is None)

        runs.open_worker, runs.grading_seed = open_cheat, None
        checks = [check for check in checks if not check.waived]
        for check in checks:
            runs.check(check, RunOptions())
        runs.close()
        runs.grading_seed = seed
        for check in checks:
            trial.add(runs.check(check, RunOptions()))
    return trial
