"""One version of the solution tried in one way, in a process of the pool."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bellmark.audit.habits import SAID
from bellmark.installed import Files
from bellmark.kit.checking.failure import Failure, Place
from bellmark.kit.checking.properties import import_checks
from bellmark.kit.checking.student import describe
from bellmark.kit.home.local import ONLY_RAISES
from bellmark.kit.judging.judge import Judge
from bellmark.kit.judging.lines import Code
from bellmark.kit.judging.manifest import FINAL, Check, owner
from bellmark.kit.judging.marking import mark
from bellmark.kit.judging.runs import RunOptions, Runs, Worker
from bellmark.kit.judging.verdict import Verdict
from bellmark.kit.worker.execute import Request, Send
from bellmark.parallel import current_grader
from bellmark.release.cache import cache_root
from bellmark.release.sources import digest


@dataclass
class Trial:
    failed: list[Check] = field(default_factory=list)
    loss: float = 0
    blamed: set[str] = field(default_factory=set)  # the functions that lose points
    hints: dict[str, Place | None] = field(default_factory=dict)  # by part/id
    message: str = ""  # of the first failure
    faults: list[str] = field(default_factory=list)  # what went wrong with the grader itself

    def add(self, verdict: Verdict) -> None:
        if verdict.failure:
            self.failed.append(verdict.check)
            self.loss += verdict.check.points
            self.message = self.message or verdict.explanation()
        self.hints |= {f"{verdict.check.part}/{m.id}": m.place for m in verdict.mistakes}
        if verdict.traceback:
            self.faults.append(f"{verdict.check.id} broke:\n{verdict.traceback}")


@contextmanager
def _runs(files: Files, trial: str, seed: str | None = None) -> Iterator[Runs]:
    """Runs are remembered, so the next audit repeats only those that an edit could change."""
    grader = current_grader()
    name = digest(files | {trial: f"{grader.manifest.assignment} {seed}".encode()})
    with grader.runs(files, seed=seed, reuse=cache_root() / f"audit-{name}.json") as runs:
        yield runs


def grade(files: Files, checks: list[Check], at_home_too: bool = False) -> Trial:
    trial, mistakes = Trial(), current_grader().mistakes

    def spy(worker: Worker, request: Request, answer: Send) -> Any:
        if SAID.encode() in pickle.dumps(request):
            trial.faults.append("what one worker said was sent to another.")
        return worker.run(request, answer)

    with _runs(files, "grade") as runs:
        if at_home_too:
            _put_between(runs, spy)
        marks = mark(runs, mistakes, files, checks)
        if at_home_too:
            trial.faults += _differences_at_home(runs, marks["visible"].verdicts)
    verdicts, deductions = marks[FINAL]
    for verdict in verdicts:
        trial.add(verdict)
    trial.loss = sum(deduction.points for deduction in deductions)
    trial.blamed = {v.check.function for d in deductions if d.points for v in d.evidence}
    return trial


def _differences_at_home(runs: Runs, in_grading: list[Verdict]) -> Iterator[str]:
    runs.close()
    runs.sound = {name: ONLY_RAISES.format(name=name) for name in runs.sound}
    runs.grading_seed = None
    public = [verdict for verdict in in_grading if not verdict.check.hidden]
    judge = Judge(runs, [verdict.check for verdict in public], has_sound=False)
    # A check that fails only on the grader's inputs says so, and what follows from it may differ.
    for verdict in public if not any(v.only_on_other_inputs for v in public) else ():
        home = judge.verdict(verdict.check)
        if not home.waiting and bool(home.failure) != bool(verdict.failure):
            yield f"{verdict.check.id} has one verdict at home and another in grading."


def probe(files: Files, parts: list[str]) -> Trial:
    """Only the hints, with a sound version of everything that each subject builds on."""
    trial = Trial()
    with _runs(files, "probe") as runs:
        _add_hints(trial, runs, files, parts, with_sound=True)
    return trial


def _add_hints(trial: Trial, runs: Runs, files: Files, parts: list[str], with_sound: bool) -> None:
    code, by_part = Code(files, runs.manifest.modules), current_grader().mistakes.by_part
    for name, subject in runs.manifest.subjects.items():
        options = RunOptions(runs.earlier(name) if with_sound else ())
        for id, _ in runs.probe(name, options) if subject.part in parts else ():
            if mistake := by_part[subject.part].get(id):
                trial.hints.setdefault(f"{subject.part}/{id}", code.find(owner(name), mistake.line))
            else:
                trial.faults.append(f"a probe of {name} yields {id!r}, which has no `says`.")


def grade_until_caught(files: Files, checks: list[Check]) -> Trial:
    """With sound versions of earlier functions, so that each is caught by its own checks."""
    trial = Trial()
    with _runs(files, "mutant") as runs:
        for check in checks:
            if check.points and not check.waived and not trial.loss:
                options = RunOptions(runs.earlier(check.subject), time_share=0.2)
                trial.add(runs.check(check, options))
    return trial


def grade_correct(
    files: Files, checks: list[Check], parts: list[str], reference: Files, number: int
) -> Trial:
    """Seed number 0 is the assignment's own, and the others stand for other terms."""
    grader, trial = current_grader(), Trial()
    seed = grader.settings.seed + f" audit {number}" * bool(number)
    recorded = grader.answers.get(grader.settings.seed, {})
    if missing := [c for c in checks if c.id in recorded.keys() - grader.answers.get(seed, {})]:
        with grader.runs(reference, seed=seed) as runs:
            runs.recording, runs.shipped_too = True, False
            for check in missing:
                runs.check(check, RunOptions())
    with _runs(files, "correct", seed) as runs:
        runs.shipped_too = number == 0
        for check in checks:
            if not check.waived:  # with no second chance from a sound version
                trial.add(runs.check(check, RunOptions()))
        _add_hints(trial, runs, files, parts, with_sound=False)
        trial.faults += [f"the probe {n} fails:\n{why}" for n, why in runs.probe_errors.items()]
    return trial


def own_audit(course: Path, part: str) -> list[str]:
    """The misses that `misses(course)` in the part's audit.py yields, if it has that file."""
    current_grader()  # which makes the checks importable
    name = f"checks.{part}.audit"
    return list(import_checks(name).misses(course)) if find_spec(name) else []


def grade_lookup(reference: Files, checks: list[Check]) -> Trial:
    """A perfect table of the public answers: right on calls that students see, wrong on others."""
    trial, seen = Trial(), set[str]()

    def look_up(worker: Worker, request: Request, answer: Send) -> Any:
        told: list[Any] = []

        def listen(message: Any) -> Any:
            told.append(answer(message))
            return told[-1]

        reply = worker.run(request, listen)
        question = describe(request.calls, len(request.calls)) + repr(told)
        if runs.grading_seed and question not in seen:
            raise Failure("This call is not in the table.", "stopped")
        seen.add(question)
        return reply

    with current_grader().runs(reference) as runs:
        _put_between(runs, look_up)
        seed, runs.grading_seed = runs.grading_seed, None
        checks = [check for check in checks if not check.waived]
        for check in checks:
            runs.check(check, RunOptions())
        runs.grading_seed = seed
        for check in checks:
            trial.add(verdict := runs.check(check, RunOptions()))
            if verdict.student_id and not verdict.failure:  # the table is one student's own
                trial.loss += check.points
    return trial


@dataclass
class _Between:
    worker: Worker
    handle: Callable[[Worker, Request, Send], Any]

    def allow(self, cpu_seconds: float) -> None:
        self.worker.allow(cpu_seconds)

    def run(self, request: Request, answer: Send) -> Any:
        return self.handle(self.worker, request, answer)


def _put_between(runs: Runs, handle: Callable[[Worker, Request, Send], Any]) -> None:
    """From now on, every request goes to `handle`, with the worker that it was meant for."""
    open_worker = runs.open_worker

    @contextmanager
    def opened() -> Iterator[Worker]:
        with open_worker() as worker:
            yield _Between(worker, handle)

    runs.open_worker = opened
