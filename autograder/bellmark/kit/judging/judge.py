"""Deciding whether each check passes, the same way under pytest and in the grader.

A failure stands only when every cause outside the function's own code has been ruled out:

1. An earlier function is wrong, and fails a check of its own (`_decide`).
2. An earlier check spoiled the worker (`_the_worker_was_spoiled`).
3. The code keeps state from call to call, which is a mistake of another kind (`_state_was_kept`).
"""

from dataclasses import dataclass, field, replace
from typing import Any

from bellmark.kit.checking.failure import RAN_TO_THE_END, Failure
from bellmark.kit.judging.manifest import Check, owner
from bellmark.kit.judging.runs import RunOptions, Runs
from bellmark.kit.judging.verdict import Verdict, listed

# The share of a check's time for code that has hung 0, 1, 2, ... times, so that a grade ends soon.
SHARE_AFTER_HANGS = [1, 0.2, 0.2, 0.2, 0.1]
WAIVED = "The course staff have waived this check: everyone gets its points."
KEEPS_STATE = "Your code passes this check only if it is imported afresh before each call."
ENDINGS = {
    "raised": "Your code raised an exception.",
    "hung": "Your code ran out of time.",
    "stopped": "Your code crashed, or passed a limit.",
    "leak": KEEPS_STATE,
}


@dataclass
class Judge:
    runs: Runs
    checks: list[Check]  # those whose failures may be taken into account
    has_sound: bool = True  # False at home, where each sound version only raises
    _verdicts: dict[str, Verdict] = field(default_factory=dict)

    def verdict(self, check: Check) -> Verdict:
        """A failure is judged again if checks added since then show another function wrong."""
        known = self._verdicts.get(check.id)
        if known is None or (known.failure and known.wrong_earlier != self.wrong_earlier(check)):
            known = Verdict(check, note=WAIVED) if check.waived else self._decide(check)
            self._verdicts[check.id] = known
        return known

    def wrong_earlier(self, check: Check) -> tuple[str, ...]:
        """The functions and classes that the check's subject may call, and that fail a check."""
        earlier = self.runs.earlier(check.subject)
        uses = self.runs.manifest.subjects[check.subject].uses
        theirs = [c for c in self.checks if c.subject in uses and c.function in earlier]
        wrong = {c.function for c in theirs if self.verdict(c).is_students_failure}
        return tuple(name for name in earlier if name in wrong)

    def _decide(self, check: Check) -> Verdict:
        """The check passes if it does with sound versions, or with the student's own code."""
        wrong = self.wrong_earlier(check)
        if not wrong:
            return self._settle(check, sound=())
        with_sound = self._settle(check, sound=wrong)
        if not with_sound.failure:
            note = f"Marked with a sound {listed(wrong)} in place of yours." * self.has_sound
            return Verdict(check, note=note)
        own = self._settle(check, sound=())
        if not own.is_students_failure:
            return own
        if not self.has_sound and with_sound.failure.unwritten in wrong:
            return replace(own, wrong_earlier=wrong, waiting=True)
        shown = _safe_to_show(with_sound, own, wrong)
        return replace(shown, wrong_earlier=wrong, evidence=with_sound.evidence)

    def _settle(self, check: Check, sound: tuple[str, ...]) -> Verdict:
        verdict = self._run(check, sound)
        if verdict.student_id:  # a rerun is another guess, and its time tells that one was wrong
            return verdict
        for cause in (self._the_worker_was_spoiled, self._state_was_kept):
            if verdict.is_students_failure and not verdict.failed_as("not started"):
                verdict = cause(verdict, sound)
        return verdict

    def _the_worker_was_spoiled(self, failed: Verdict, sound: tuple[str, ...]) -> Verdict:
        if failed.had_new_worker:
            return failed
        return self._run(failed.check, sound, new_worker=True)

    def _state_was_kept(self, failed: Verdict, sound: tuple[str, ...]) -> Verdict:
        assert failed.failure
        if not failed.failed_as(*RAN_TO_THE_END) or failed.failure.calls == 1:
            return failed
        afresh = self._run(failed.check, sound, new_worker=True, reimport=True)
        if not afresh.failure:
            return replace(failed, failure=Failure(KEEPS_STATE, "leak", **failed.failure.details))
        # Importing before each call is slow, so a time-out there shows nothing.
        return afresh if afresh.failed_as(*RAN_TO_THE_END) else failed

    def _run(self, check: Check, sound: tuple[str, ...], **changes: Any) -> Verdict:
        subject = self.runs.manifest.subjects[check.subject]
        hangs = self._hangs({check.function, *map(owner, subject.uses)}.difference(sound))
        share = SHARE_AFTER_HANGS[min(hangs, len(SHARE_AFTER_HANGS) - 1)]
        options = self.options(check, sound)._replace(time_share=share, **changes)
        verdict = self.runs.check(check, options)
        if verdict.failure and verdict.failed_as("hung") and hangs:
            verdict.failure.details["Note"] = "Code that has timed out before gets a shorter limit."
        return verdict

    def options(self, check: Check, sound: tuple[str, ...]) -> RunOptions:
        """Another part's file is left out if merely importing it has ended a worker."""
        fatal = {
            verdict.check.part
            for verdict in self._verdicts.values()
            if verdict.failure and verdict.failed_as("hung", "stopped")
            if verdict.failure.importing == f"{verdict.check.part}.py"
        }
        return RunOptions(sound, left_out=tuple(sorted(fatal - {check.part})))

    def _hangs(self, functions: set[str]) -> int:
        verdicts = self._verdicts.values()
        return sum(v.failed_as("hung") and v.check.function in functions for v in verdicts)


def _safe_to_show(with_sound: Verdict, own: Verdict, wrong: tuple[str, ...]) -> Verdict:
    """Student code can read a sound version, so that run may give only its kind of failure."""
    assert with_sound.failure
    check, kind = with_sound.check, with_sound.failure.kind
    if kind == "fault":  # its words are fixed, and only staff see its traceback
        return Verdict(check, with_sound.failure, traceback=with_sound.traceback)
    note = f"This check fails with your own {listed(wrong)}, and also with a sound one."
    if own.failure and own.failure.kind == kind:
        place = own.failure.place
        outside_them = place and place.function not in wrong and kind != "wrong"
        if outside_them or kind == "not started":
            return own
        if not place:
            return replace(own, note=f"{note} The run above used yours.")
    advice = f"To see more, get your own {listed(wrong)} working first."
    headline = f"{ENDINGS.get(kind, '')} {note}".strip()
    return Verdict(check, Failure(headline, kind, Note=advice))
