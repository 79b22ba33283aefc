"""Running one check, or one subject's probes, in a worker. What a run means is for the judge."""

import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from bellmark.kit.checking.failure import Failure
from bellmark.kit.checking.properties import run_check
from bellmark.kit.checking.student import Student
from bellmark.kit.judging.manifest import SHIPPED_SEED, Check, Manifest, owner
from bellmark.kit.judging.mistakes import evidence
from bellmark.kit.judging.probes import ALONE, probes_in, tags_of
from bellmark.kit.judging.trace import first_wrong, read_trace, what_it_did
from bellmark.kit.judging.verdict import Verdict
from bellmark.kit.worker.execute import Request, Send
from bellmark.kit.worker.importer import Setup

PROBE_SHARE = 0.6  # of the assignment's time for a check, for all of a subject's probes
FAULT = "This check broke. That is a fault in the grader, not in your code: tell the course staff."


class Worker(Protocol):
    """Where student code runs: a confined process when grading, and pytest's own at home."""

    def allow(self, cpu_seconds: float) -> None: ...

    def run(self, request: Request, answer: Send) -> Any: ...


class Interrupted(BaseException):
    """Raised by a worker when the grade cannot go on. No check may take it for a failure."""


class RunOptions(NamedTuple):
    """Only the course's own names and the judge's counts: nothing that a worker has said."""

    sound: tuple[str, ...] = ()  # the functions and classes that stand in for the student's
    left_out: tuple[str, ...] = ()  # the parts whose files are not run at all
    new_worker: bool = False
    reimport: bool = False  # before each call
    shrink: bool = False
    traced_call: int = 0  # counted from 1
    time_share: float = 1


@dataclass
class Runs:
    """One worker serves run after run, until one needs a new worker or other sound versions."""

    manifest: Manifest
    open_worker: Callable[[], AbstractContextManager[Worker]]
    answers: dict[str, dict[str, Any]]  # by seed and check: expected values, and examples
    sound: dict[str, str]  # the code of each earlier function
    grading_seed: str | None = None
    at_home: bool = False
    shipped_too: bool = True  # public checks run first on the inputs that students have
    recording: bool = False  # the code is the reference, and fills in `answers`
    probe_errors: dict[str, str] = field(default_factory=dict)
    _worker: Worker | None = None
    _holds: tuple[str, ...] = ()  # the sound versions that the worker has seen
    _stack: ExitStack = field(default_factory=ExitStack)

    def close(self) -> None:
        """End the worker, and with it all that the student's code has learned."""
        self._worker = None
        self._stack.close()

    def earlier(self, subject: str) -> tuple[str, ...]:
        """The functions and classes that the subject may call, and that have a sound version."""
        names = dict.fromkeys(map(owner, self.manifest.subjects[subject].uses))
        return tuple(name for name in names if name != owner(subject) and name in self.sound)

    def check(self, check: Check, options: RunOptions) -> Verdict:
        seeds = [SHIPPED_SEED] if self.shipped_too and not check.hidden else []
        seeds += [self.grading_seed] if self.grading_seed else []
        verdict = Verdict(check, had_new_worker=self._start_worker(options))
        for seed in seeds:
            # Each seed gets the whole time, as the only one does at home.
            self._allow((check.seconds or self.manifest.seconds) * options.time_share, options)
            student = self._student(f"{seed}/{check.id}", options)
            student.answers = self.answers.get(seed, {}).get(check.id, {})
            try:
                run_check(check.body(), student, shrink=options.shrink)
                if student.called and student.called.issubset(options.sound):
                    raise Failure("The check called none of the student's own code.")
            except Failure as failure:
                verdict.failure, verdict.only_on_other_inputs = failure, seed != seeds[0]
            except Exception as error:
                verdict.failure, verdict.traceback = Failure(FAULT, "fault"), _trace(error)
            verdict.scores = {} if verdict.failure else student.scores
            verdict.note = "" if verdict.failure else student.note
            verdict.skipped, verdict.printed = student.skipped, student.printed
            verdict.student_id = student.student_id
            verdict.trace = read_trace(student.trace)
            if self.recording and student.answers:
                self.answers.setdefault(seed, {})[check.id] = student.answers
            if verdict.failure or not student.drew_inputs:
                break
        verdict.evidence = evidence(verdict.failure) if verdict.failure else ""
        if verdict.failure and (wrong := first_wrong(verdict.trace, verdict.failure)):
            others = {f"{m}.py" for m in self.manifest.modules.values() if m != check.part}
            verdict.wrong_line, verdict.wrong_line_did = what_it_did(verdict.trace, *wrong, others)
        # Messages that students see may follow, so the worker must forget a hidden check's inputs.
        must_forget = check.hidden and check.visibility == "visible"
        if must_forget or verdict.failed_as("hung", "stopped", "fault"):
            self.close()
        return verdict

    def probe(self, subject: str, options: RunOptions) -> list[tuple[str, list[str]]]:
        """The id of each mistake that the subject's probes find, with the rules of its probe."""
        probes = probes_in(self.manifest.subjects[subject].part)
        options, found = options._replace(new_worker=True, reimport=True), []
        for k, probe in enumerate(p for p in probes if subject in tags_of(p)):
            if k == 0:
                self._start_worker(options)
                self._allow(self.manifest.seconds * PROBE_SHARE, options)
            student = self._student(f"{self.grading_seed}/{probe.__name__}", options)
            student.probing = True
            rules = [tag for tag in tags_of(probe) if tag not in (*self.manifest.subjects, ALONE)]
            try:
                for id in probe(student) or ():
                    found += [(id, rules)] * isinstance(id, str)
            except Failure as failure:
                self.probe_errors[probe.__name__] = failure.headline
            except Exception as error:  # it met a result that it could not even read
                self.probe_errors[probe.__name__] = _trace(error)
            hung_or_crashed = self._worker is None
            if hung_or_crashed or (found and ALONE in tags_of(probe)):
                break
        self.close()
        return found

    def _start_worker(self, options: RunOptions) -> bool:
        """Whether a new one was needed."""
        # A worker that has seen a sound version must never serve a run whose details are shown.
        if options.new_worker or options.sound != self._holds:
            self.close()
        if self._worker:
            return False
        self._worker, self._holds = self._stack.enter_context(self.open_worker()), options.sound
        return True

    def _allow(self, seconds: float, options: RunOptions) -> None:
        self._start_worker(options._replace(new_worker=False))  # if the last seed's run ended it
        assert self._worker
        self._worker.allow(seconds)

    def _send(self, request: Request, answer: Send) -> Any:
        if self._worker is None:  # a check or a probe caught the failure that ended it
            raise Failure("Your code had to be stopped during this check.", "stopped")
        try:
            return self._worker.run(request, answer)
        except Failure:
            self.close()
            raise

    def _student(self, seed: str, options: RunOptions) -> Student:
        manifest, modules = self.manifest, self.manifest.modules
        sound: dict[str, dict[str, str]] = {}
        for name in options.sound:
            sound.setdefault(modules[name], {})[name] = self.sound[name]
        shared = manifest.support, manifest.libraries, sound, manifest.seconds, self.at_home
        setup = Setup(*shared, options.left_out, graded=list(modules))
        return Student(
            self._send,
            modules,
            setup,
            seed,
            recording=self.recording,
            reimport=options.reimport,
            traced_call=options.traced_call,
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
