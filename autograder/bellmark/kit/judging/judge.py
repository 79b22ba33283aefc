"""Deciding each check's verdict, the same way under pytest and in the grader.

A mistake is charged once: where an earlier function is wrong, the check is also run with a sound
version of it, and passes if either run does. Student code can read a sound version, so nothing
from such a run is ever shown, except how it ended and which fixed hints apply.
"""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from bellmark.kit.checking.failure import RAN_TO_THE_END, Failure
from bellmark.kit.judging.manifest import Check, Manifest, owner
from bellmark.kit.judging.runs import RunOptions, Runs
from bellmark.kit.judging.slow_lines import SlowLines
from bellmark.kit.judging.verdict import Verdict, listed
from bellmark.kit.worker.importer import TOO_SLOW

# The share of a check's time for code that has hung so many times, so that a grade ends soon.
SHARE_AFTER_HANGS = [1, 0.2, 0.2, 0.2, 0.1]
KEEPS_STATE = (
    "Your code passes this check only if it is imported afresh before each call, so it keeps "
    "something from one call to the next. Look for a global, a class attribute or a mutable "
    "default argument."
)
ENDINGS = {
    "raised": "Your code raised an exception.",
    "hung": "Your code ran out of time.",
    "stopped": "Your code crashed, or passed a limit.",
}
WAIVED = "The course staff have waived this check: everyone gets its points."


@dataclass
class Judge:
    runs: Runs
    has_sound: bool = True  # False on a student's machine
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    # Without sound versions, and with. A worker names the lines, so the two must stay apart.
    slow_lines: tuple[SlowLines, SlowLines] = field(
        default_factory=lambda: (SlowLines(), SlowLines())
    )
    _hangs: Counter[str] = field(default_factory=Counter)  # by function or class
    _ran_ahead: dict[tuple[str, tuple[str, ...]], Verdict] = field(default_factory=dict)
    _needs_every: set[str] = field(default_factory=set)  # subjects that passed only with all sound

    @property
    def manifest(self) -> Manifest:
        return self.runs.manifest

    def verdict(self, check: Check) -> Verdict:
        """Judge the check once, and remember how it went."""
        if check.id not in self.verdicts:
            if check.waived:
                self.verdicts[check.id] = Verdict(check, note=WAIVED)
            else:
                decide = self._decide_in_grading if self.has_sound else self._decide_at_home
                self.verdicts[check.id] = decide(check)
        return self.verdicts[check.id]

    def failed(self, subject: str, asking: Check) -> list[Verdict]:
        """The subject's failures. Nothing visible may depend on a check that is not."""
        return [
            verdict
            for check in self.manifest.checks
            if check.subject == subject and check.visibility in ("visible", asking.visibility)
            if (verdict := self.verdict(check)).failure and not verdict.failed_as("fault")
        ]

    def earlier(self, subject: str) -> tuple[str, ...]:
        """The functions and classes that the subject may call, and that have a sound version."""
        names = dict.fromkeys(map(owner, self.manifest.subjects[subject].uses))
        return tuple(name for name in names if name != owner(subject) and name in self.runs.sound)

    def wrong_earlier(self, subject: str, asking: Check) -> tuple[str, ...]:
        """Those of them that fail a check. Also those in doubt, once that has made a difference."""
        earlier, uses = self.earlier(subject), self.manifest.subjects[subject].uses
        wrong = {owner(u) for u in uses if owner(u) in earlier and self.failed(u, asking)}
        if subject in self._needs_every:
            wrong.update(self._in_doubt(subject))
        return tuple(name for name in earlier if name in wrong)

    def _in_doubt(self, subject: str) -> list[str]:
        """Earlier code that may be wrong although no visible check says so.

        A class that visible checks cover is trusted. A sound one would undo what later code
        wrongly does to its attributes, and so excuse that mistake.
        """
        checks = self.manifest.checks
        covered = {owner(c.subject) for c in checks if c.visibility == "visible" and not c.waived}
        trusted = covered.intersection(self.manifest.classes)
        return [name for name in self.earlier(subject) if name not in trusted]

    def _decide_in_grading(self, check: Check) -> Verdict:
        wrong = self.wrong_earlier(check.subject, check)
        ran_ahead = self._ran_ahead.pop((check.id, wrong), None)
        verdict = ran_ahead or self._run_with_needed_lines(check, wrong)
        if verdict.failure:
            self._run_ahead(verdict, wrong)
            verdict = self._rule_out_other_causes(check, wrong, verdict)
        elif wrong:
            verdict = _passes_with(check, wrong)
        hung = verdict.failed_as("hung")
        if verdict.failure and wrong:
            verdict = self._with_own_code(check, wrong, verdict)
        self._hangs[owner(check.subject)] += hung and verdict.failure is not None
        return verdict

    def _rule_out_other_causes(
        self, check: Check, wrong: tuple[str, ...], verdict: Verdict
    ) -> Verdict:
        """Those are state kept from earlier calls, and earlier code that is wrong unnoticed."""
        suspects = {*wrong, *self._in_doubt(check.subject)}
        every = tuple(name for name in self.earlier(check.subject) if name in suspects)
        may_be_earlier, may_be_state = every != wrong, True
        if may_be_earlier and verdict.failed_as(*RAN_TO_THE_END):
            # Usually neither is the cause. Then a run that is rid of both fails in the same way.
            again = self._run(check, every, new_worker=True, reimport=True)
            may_be_state = again.explanation() != verdict.explanation()
            may_lack_a_line = may_be_state and TOO_SLOW in again.skipped.values()
            may_be_earlier = may_lack_a_line or not again.failed_as(*RAN_TO_THE_END)
        if may_be_state or self._wants_shrinking(check, wrong):
            verdict = self._afresh(check, wrong, verdict)
        if may_be_earlier and self._passes_with_every(check, every, verdict):
            return _passes_with(check, every)
        return _passes_with(check, wrong) if wrong and not verdict.failure else verdict

    def _run_ahead(self, failed: Verdict, sound: tuple[str, ...]) -> None:
        """The subject's next checks use this worker, before a second look at a failure ends it."""
        order, last = self.manifest.in_grading_order(), failed
        for check in order[order.index(failed.check) + 1 :]:
            if (
                (check.subject, check.visibility) != (failed.check.subject, failed.check.visibility)
                or (check.id, sound) in self._ran_ahead
                or last.failed_as("hung", "stopped", "fault")
            ):
                return
            if not (check.waived or check.id in self.verdicts):
                last = self._ran_ahead[check.id, sound] = self._run_with_needed_lines(check, sound)

    def _passes_with_every(self, check: Check, every: tuple[str, ...], verdict: Verdict) -> bool:
        """An earlier function may be wrong in a way that only a hidden check would show."""
        name, failure = owner(check.subject), verdict.failure
        if not failure or failure.kind == "fault" or (failure.kind == "hung" and self._hangs[name]):
            return False
        is_unwritten = re.match(rf"not started: {name}\b", failure.headline)
        if is_unwritten or self._run_with_needed_lines(check, every, new_worker=True).failure:
            return False
        self._needs_every.add(check.subject)
        return True

    def _with_own_code(self, check: Check, wrong: tuple[str, ...], with_sound: Verdict) -> Verdict:
        """The check failed with sound versions. The student's own may pass, and can be shown."""
        assert with_sound.failure
        kind, names = with_sound.failure.kind, listed(wrong)
        note = (
            f"Your {owner(check.subject)} fails this check even with a sound {names} in place of "
            "yours, so it has a mistake of its own."
        )
        # The kind comes from a fixed list, so it is safe to show.
        headline = KEEPS_STATE if kind == "leak" else f"{ENDINGS.get(kind, '')} {note}".strip()
        details = {"Note": f"To see more, get your own {names} working first."}
        without_details = Verdict(check, Failure(headline, kind, **details))
        if kind == "hung" and any(self._hangs[name] for name in wrong):
            return without_details
        own = self._run_with_needed_lines(check, (), new_worker=True)
        if not own.failure or own.failed_as("fault") or kind == "not started":
            return own
        if kind == "fault":  # only staff see the traceback
            return Verdict(check, with_sound.failure, traceback=with_sound.traceback)
        if own.failed_as(kind):
            return replace(own, note=f"{note} The run above used your own {names}.")
        return without_details

    def _decide_at_home(self, check: Check) -> Verdict:
        """In a sound version's place is code that only raises, to show if the check calls it."""
        verdict = self._afresh(check, (), self._run_with_needed_lines(check, ()))
        self._hangs[owner(check.subject)] += verdict.failed_as("hung")
        if verdict.failure and (wrong := self.wrong_earlier(check.subject, check)):
            reached = self._run(check, wrong, new_worker=True).failure
            if reached and any(f"not started: {name} in" in reached.headline for name in wrong):
                verdict.waiting_on = list(wrong)
        return verdict

    def _run_with_needed_lines(
        self, check: Check, sound: tuple[str, ...], new_worker: bool = False
    ) -> Verdict:
        """If it fails, slow top-level lines that were skipped get to finish."""
        return self.slow_lines[bool(sound)].second_look(
            self._run(check, sound, new_worker=new_worker),
            lambda lines: self._run(check, sound, new_worker=True, slow_lines=lines),
        )

    def _afresh(self, check: Check, sound: tuple[str, ...], first: Verdict) -> Verdict:
        """Neither an earlier check nor an earlier call may decide a failure, or what it shows."""
        if not first.failure or first.failed_as("not started", "fault"):
            return first
        if first.failed_as("hung", "stopped"):
            # At home every check starts afresh, and after a hang so does the next one.
            repeat = self.has_sound and not self._hangs[owner(check.subject)]
            return self._run(check, sound, new_worker=True) if repeat else first
        shrink = self._wants_shrinking(check, sound)
        reimported = self._run(check, sound, new_worker=True, reimport=True, shrink=shrink)
        if reimported.failed_as(*RAN_TO_THE_END):
            return reimported
        imported_once = self._run(check, sound, new_worker=True)
        if reimported.failure or not imported_once.failure:
            return imported_once
        if self._kept_state_was_charged(check, sound):
            return reimported
        return replace(
            imported_once, failure=Failure(KEEPS_STATE, "leak", **imported_once.failure.details)
        )

    def _wants_shrinking(self, check: Check, sound: tuple[str, ...]) -> bool:
        """Shrinking is slow, so only the failure that a student will read first gets it."""
        others = self.verdicts.values()
        return not sound and not any(v.failure and v.check.part == check.part for v in others)

    def _kept_state_was_charged(self, check: Check, sound: tuple[str, ...]) -> bool:
        """On an earlier check of the same code, even one that `pytest -k` has left out."""
        owners, order = self._owners(check).difference(sound), self.manifest.in_grading_order()
        return any(
            self.verdict(other).failed_as("leak")
            for other in order[: order.index(check)]
            if other.points and owner(other.subject) in owners
        )

    def options(self, sound: tuple[str, ...]) -> RunOptions:
        return RunOptions(sound, self.slow_lines[bool(sound)].needed)

    def _run(self, check: Check, sound: tuple[str, ...], **changes: Any) -> Verdict:
        hangs = sum(self._hangs[name] for name in self._owners(check) if name not in sound)
        share = SHARE_AFTER_HANGS[min(hangs, len(SHARE_AFTER_HANGS) - 1)]
        verdict = self.runs.check(check, self.options(sound)._replace(time_share=share, **changes))
        if verdict.failure and verdict.failed_as("hung") and hangs:
            verdict.failure.details["Note"] = "Code that has timed out before gets a shorter limit."
        return verdict

    def _owners(self, check: Check) -> set[str]:
        return set(map(owner, [check.subject, *self.manifest.subjects[check.subject].uses]))


def _passes_with(check: Check, sound: tuple[str, ...]) -> Verdict:
    note = (
        f"Marked with a sound {listed(sound)} in place of yours, so that an earlier mistake is "
        "charged only once."
    )
    return Verdict(check, note=note)
