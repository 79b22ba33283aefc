"""Running one check, or one subject's probes, in a worker. What a run means is for the judge."""

import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from bellmark.kit.checking.failure import Failure
from bellmark.kit.checking.hints import Hint, Probe, probes_in, recognise, tags_of, yields_hints
from bellmark.kit.checking.properties import run_check
from bellmark.kit.checking.student import Student
from bellmark.kit.checking.values import storable
from bellmark.kit.judging.manifest import SHIPPED_SEED, Check, Manifest
from bellmark.kit.judging.verdict import Mistake, Verdict
from bellmark.kit.worker.execute import Request, Send
from bellmark.kit.worker.importer import Setup

STATEMENT_SECONDS = 0.25  # for one top-level statement of the student's
NEEDED_LINE_SHARE = 0.7  # of the assignment's time for a check, for one such that is needed
PROBE_SHARE = 0.6  # of that time too, for all of a subject's probes
FAULT = "This check broke. That is a fault in the grader, not in your code: tell the course staff."


class Worker(Protocol):
    """Where student code runs: a confined process when grading, and pytest's own at home."""

    def allow(self, cpu_seconds: float) -> None: ...

    def run(self, request: Request, answer: Send) -> Any: ...


class Interrupted(BaseException):
    """Raised by a worker when the grade cannot go on. No check may take it for a failure."""


class RunOptions(NamedTuple):
    sound: tuple[str, ...] = ()  # the functions and classes that stand in for the student's
    slow_lines: tuple[str, ...] = ()  # top-level lines that get to finish. "*" means all.
    new_worker: bool = False
    reimport: bool = False  # before each call
    shrink: bool = False
    time_share: float = 1


@dataclass
class Runs:
    """One worker serves run after run, until one needs a new worker or other sound versions."""

    manifest: Manifest
    open_worker: Callable[[], AbstractContextManager[Worker]]
    answers: dict[str, dict[str, Any]]  # by seed and check: expected values, and examples
    probe_data: dict[str, Any]  # by subject, what probes that return data gave at release
    sound: dict[str, str]  # the code of each earlier function
    grading_seed: str | None = None
    at_home: bool = False
    shipped_too: bool = True  # public checks run first on the inputs that students have
    probe_seed: str = "probe"
    recording: bool = False  # the code is the reference, and fills in `answers`
    probe_errors: dict[str, str] = field(default_factory=dict)
    _worker: Worker | None = None
    _holds: tuple[str, ...] = ()  # the sound versions that the worker has seen
    _was_stopped: bool = False  # the worker, even if a check or a probe caught that failure
    _stack: ExitStack = field(default_factory=ExitStack)

    def close(self) -> None:
        """End the worker, and with it all that the student's code has learned."""
        self._worker, self._was_stopped = None, False
        self._stack.close()

    def check(self, check: Check, options: RunOptions) -> Verdict:
        seeds = [SHIPPED_SEED] if self.shipped_too and not check.hidden else []
        seeds += [self.grading_seed] if self.grading_seed else []
        worker, verdict = self._worker_for(options), Verdict(check)
        for seed in seeds:
            # For each seed, since at home there is only one, and that gets the whole time.
            worker.allow((check.seconds or self.manifest.seconds) * options.time_share)
            student = self._student(worker, f"{seed}/{check.id}", options)
            student.answers = self.answers.get(seed, {}).get(check.id, {})
            try:
                run_check(check.function(), student, shrink=options.shrink)
                if student.called and student.called.issubset(options.sound):
                    raise Failure("The check called none of the student's own code.")
            except Failure as failure:
                verdict.failure, verdict.only_on_other_inputs = failure, seed != seeds[0]
            except Exception as error:
                verdict.failure, verdict.traceback = Failure(FAULT, "fault"), _trace(error)
            # Only the last run counts, and only if it passed.
            verdict.scores = {} if verdict.failure else student.scores
            verdict.note = "" if verdict.failure else student.note
            verdict.skipped, verdict.printed = student.skipped, student.printed
            if self.recording and student.answers:
                self.answers.setdefault(seed, {})[check.id] = student.answers
            if verdict.failure or not student.drew_inputs:
                break
        # Messages that students see may follow, so the worker must forget a hidden check's inputs.
        must_forget = check.hidden and check.visibility == "visible"
        if must_forget or verdict.failed_as("hung", "stopped", "fault"):
            self.close()
        return verdict

    def probe(self, subject: str, options: RunOptions) -> list[Mistake]:
        """The mistakes that the subject's probes find, in the probes' order."""
        found: list[tuple[Hint, Iterable[str]]] = []
        for probe, student in self._probes(subject, options, yielding=True):
            with self._until_it_fails(probe):
                for hint in probe(student):
                    found.append((hint, tags_of(probe)))
        if subject in self.probe_data:
            hints = recognise(self.outcomes(subject, options), self.probe_data[subject])
            found += [(hint, ()) for hint in hints]
        return [self._mistake(subject, hint, tags) for hint, tags in found]

    def outcomes(self, subject: str, options: RunOptions) -> list[Any]:
        """What each of the subject's probes that return data gave, or None."""
        outcomes = dict.fromkeys(self.probes_of(subject, yielding=False))
        for probe, student in self._probes(subject, options, yielding=False):
            with self._until_it_fails(probe):
                outcomes[probe] = storable(probe(student))
        return list(outcomes.values())

    def probes_of(self, subject: str, *, yielding: bool) -> list[Probe]:
        probes = probes_in(self.manifest.subjects[subject].part)
        return [p for p in probes if subject in tags_of(p) and yields_hints(p) == yielding]

    def _probes(
        self, subject: str, options: RunOptions, *, yielding: bool
    ) -> Iterator[tuple[Probe, Student]]:
        probes = self.probes_of(subject, yielding=yielding)
        options = RunOptions(options.sound, options.slow_lines, new_worker=True, reimport=True)
        if probes:
            worker = self._worker_for(options)
            worker.allow(self.manifest.seconds * PROBE_SHARE)
        for probe in probes:
            if self._worker:  # else the code hung or crashed in an earlier probe
                student = self._student(worker, f"{self.probe_seed}/{probe.__name__}", options)
                student.probing = yielding
                yield probe, student

    @contextmanager
    def _until_it_fails(self, probe: Probe) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            self.probe_errors[probe.__name__] = failure.headline
            if failure.kind in ("hung", "stopped"):
                self.close()
        except Exception as error:  # it met a result that it could not even read
            self.probe_errors[probe.__name__] = _trace(error)

    def _mistake(self, subject: str, hint: Hint, tags: Iterable[str]) -> Mistake:
        part, headings = self.manifest.subjects[subject].part, self.manifest.headings
        found_in = next((p for p in (part, *headings) if hint.see in headings.get(p, ())), None)
        handout = "the handout" + f" for {found_in}.py" * (found_in != part)
        see = f'See "{hint.see}" in {handout}.' if found_in else ""
        rules = [tag for tag in tags if tag not in self.manifest.subjects]
        return Mistake(f"{part}/{hint.id}", hint.says, see, rules)

    def _worker_for(self, options: RunOptions) -> Worker:
        # A worker that has seen a sound version must never serve a run whose details are shown.
        if options.new_worker or options.sound != self._holds or self._was_stopped:
            self.close()
        if self._worker is None:
            self._worker, self._holds = self._stack.enter_context(self.open_worker()), options.sound
        return self._worker

    def _send(self, worker: Worker, request: Request, answer: Send) -> Any:
        try:
            return worker.run(request, answer)
        except Failure:
            self._was_stopped = True
            raise

    def _student(self, worker: Worker, seed: str, options: RunOptions) -> Student:
        manifest, modules = self.manifest, self.manifest.modules
        sound: dict[str, dict[str, str]] = {}
        for name in options.sound:
            sound.setdefault(modules[name], {})[name] = self.sound[name]
        setup = Setup(
            manifest.support,
            manifest.libraries,
            sound,
            manifest.seconds,
            self.at_home,
            (),
            [*modules],
        )
        return Student(
            partial(self._send, worker),
            modules,
            setup,
            seed,
            recording=self.recording,
            reimport=options.reimport,
        )


def _trace(error: Exception) -> str:
    """A traceback from the check onwards, with its files named as they are in the course."""
    lines: list[str] = []
    for frame in traceback.extract_tb(error.__traceback__):
        parts = Path(frame.filename).parts
        in_check = parts[-3:-2] == ("checks",)
        if lines or in_check:
            file = "/".join(["assignments"] * in_check + [*parts[-2:]])
            lines.append(f"{file}, line {frame.lineno}, in {frame.name}: {frame.line}\n")
    return "".join([*lines, *traceback.format_exception_only(error)])
