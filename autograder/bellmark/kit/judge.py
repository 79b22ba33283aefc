"""Judging one submission, check by check. Only `open_runner` differs from place to place."""

import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bellmark.kit.failure import Failure
from bellmark.kit.hints import Signature, answers_wrongly, diagnose, probes_of
from bellmark.kit.manifest import SHIPPED_SEED, Check, Manifest
from bellmark.kit.properties import run_check
from bellmark.kit.student import Runner, Student
from bellmark.kit.values import storable
from bellmark.kit.verdict import Verdict

# The share of a check's time for code that has hung so many times, so that a grade ends soon.
SHARE_AFTER_HANGS = [1, 0.2, 0.2, 0.2, 0.1]
PROBE_SHARE = 0.2
LEAK = (
    "Your code passes this check only if it is imported afresh before each call, so it keeps "
    "something from one call to the next. Look for a global, a class attribute or a mutable "
    "default argument."
)
FAULT = "This check broke. That is a fault in the grader, not in your code: tell the course staff."


@dataclass(frozen=True)
class Attempt:
    verdict: Verdict
    calls: int  # to the student's code

    @property
    def hung(self) -> bool:
        return self.verdict.failure is not None and self.verdict.failure.kind == "hung"


@dataclass
class Judge:
    manifest: Manifest
    open_runner: Callable[[float], AbstractContextManager[Runner]]  # fresh, given its CPU seconds
    answers: dict[str, dict[str, Any]]  # the reference's, by seed and check
    known: dict[str, Any]  # the signatures of the reference and the mistakes, by subject
    grading_seed: str | None = None
    shipped_too: bool = True  # public checks run first on the inputs that students have
    probe_seed: str = "probe"
    recording: bool = False  # the code is the reference, and fills in `answers`
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    attempts_ahead: dict[str, Attempt] = field(default_factory=dict)  # made with the full time
    probe_errors: dict[str, str] = field(default_factory=dict)
    _signatures: dict[str, Signature] = field(default_factory=dict)

    def verdict(self, check: Check) -> Verdict:
        """Run the check once, and remember how it went."""
        if check.id not in self.verdicts:
            self.verdicts[check.id] = self._decide(check)
        return self.verdicts[check.id]

    def explained(self, check: Check) -> Verdict:
        """The verdict, with the likely mistake and what to fix first."""
        verdict = self.verdict(check)
        if verdict.failure and verdict.failure.kind not in ("not started", "fault"):
            self._explain(verdict, verdict.failure)
        return verdict

    def signature(self, subject: str) -> Signature:
        if subject not in self._signatures:
            probes = probes_of(self.manifest.subjects[subject].part, subject)
            signature: Signature = [None] * len(probes)
            with self.open_runner(self.manifest.seconds * PROBE_SHARE) as runner:
                for i, probe in enumerate(probes):
                    student = self._student(
                        runner, f"{self.probe_seed}/{probe.__name__}", reimport=True
                    )
                    try:
                        signature[i] = storable(probe(student))
                    except Failure as failure:
                        self.probe_errors[probe.__name__] = failure.headline
                        if failure.kind in ("hung", "stopped"):
                            break
                    except Exception as error:  # it met a result that it could not even read
                        self.probe_errors[probe.__name__] = _trace(error)
            self._signatures[subject] = signature
        return self._signatures[subject]

    def _decide(self, check: Check) -> Verdict:
        ahead = None if self._failures(check, "hung") else self.attempts_ahead.get(check.id)
        first = ahead or self.attempt(check)
        verdict = first.verdict
        if (
            not verdict.failure
            or verdict.failure.kind not in ("wrong", "raised")
            or first.calls < 2
        ):
            return verdict
        # State left by an earlier call must not decide the verdict, or what the student is shown.
        first_in_part = not any(
            v.failure and v.check.part == check.part for v in self.verdicts.values()
        )
        again = self.attempt(check, reimport=True, shrink=first_in_part)
        if again.hung:
            return verdict
        if again.verdict.failure or self._failures(check, "leak"):  # one leak is charged once
            return again.verdict
        return Verdict(check, Failure(LEAK, "leak", **verdict.failure.details))

    def attempt(self, check: Check, *, reimport: bool = False, shrink: bool = False) -> Attempt:
        """Run the check in one fresh runner."""
        seeds = [SHIPPED_SEED] if self.shipped_too and not check.hidden else []
        seeds += [self.grading_seed] if self.grading_seed else []
        hangs = min(self._failures(check, "hung"), len(SHARE_AFTER_HANGS) - 1)
        seconds = self.manifest.seconds * SHARE_AFTER_HANGS[hangs]
        verdict, calls = Verdict(check), 0
        with self.open_runner(seconds) as runner:
            for seed in seeds:
                student = self._student(runner, f"{seed}/{check.id}", reimport)
                student.answers = self.answers.get(seed, {}).get(check.id, {})
                try:
                    run_check(check.function(), student, shrink=shrink)
                except Failure as failure:
                    verdict.failure, verdict.unshipped = failure, seed != seeds[0]
                except Exception as error:
                    verdict.failure, verdict.traceback = Failure(FAULT, "fault"), _trace(error)
                calls += student.calls
                # Only the last run counts, and only if it passed.
                verdict.scores = {} if verdict.failure else student.scores
                verdict.note = student.note
                if self.recording and student.answers:
                    self.answers.setdefault(seed, {})[check.id] = student.answers
                if verdict.failure or not student.drew:
                    break
        if verdict.failure and verdict.failure.kind == "hung" and hangs:
            verdict.failure.details["Note"] = "Code that has timed out before gets a shorter limit."
        return Attempt(verdict, calls)

    def _student(self, runner: Runner, seed: str, reimport: bool) -> Student:
        modules, support = self.manifest.modules, self.manifest.support
        return Student(runner, modules, support, seed, recording=self.recording, reimport=reimport)

    def _failures(self, check: Check, kind: str) -> int:
        """How often this check's subject, or code that it uses, has failed in this way."""
        names = [check.subject, *self.manifest.subjects[check.subject].uses]
        owners = {name.partition(".")[0] for name in names}
        return sum(
            v.failure.kind == kind and v.check.subject.partition(".")[0] in owners
            for v in self.verdicts.values()
            if v.failure
        )

    def _explain(self, verdict: Verdict, failure: Failure) -> None:
        check = verdict.check
        # Code that hangs or crashes would only do the same to the probes.
        known = self.known if failure.kind in ("wrong", "raised", "leak") else {}
        for used in self.manifest.subjects[check.subject].uses:
            if cause := self._first_failed(used, check):
                verdict.fix_first = f"Fix {cause.check.number} first: this builds on {used}."
                return
            if used in known and answers_wrongly(self.signature(used), known[used]):
                file = self.manifest.subjects[used].part + ".py"
                verdict.fix_first = (
                    f"Fix {used} in {file} first: it is wrong, and this builds on it."
                )
                verdict.hint = diagnose(self.signature(used), known[used])
                return
        if check.subject in known:
            verdict.hint = diagnose(self.signature(check.subject), known[check.subject])
        first = self._first_failed(check.subject, check)
        if verdict.hint and first and first is not verdict:
            verdict.fix_first = f"Fix {first.check.number} first: it has the same cause."

    def _first_failed(self, subject: str, asking: Check) -> Verdict | None:
        """A visible message never speaks of a check that is not visible."""
        for check in self.manifest.checks:
            may_name = check.visibility in ("visible", asking.visibility)
            if check.subject == subject and may_name and self.verdict(check).failure:
                return self.verdict(check)
        return None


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
