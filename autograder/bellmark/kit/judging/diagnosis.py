"""Explaining a failure: which known mistakes its function has, or else which line went wrong."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from bellmark.kit.checking.failure import RAN_TO_THE_END, Place
from bellmark.kit.judging.judge import Judge
from bellmark.kit.judging.lines import Code
from bellmark.kit.judging.manifest import Check
from bellmark.kit.judging.mistakes import KEEPS_STATE, NO_RETURN, Mistake, Mistakes
from bellmark.kit.judging.runs import RunOptions
from bellmark.kit.judging.verdict import Named, Verdict, listed


@dataclass
class Diagnosis:
    judge: Judge
    mistakes: Mistakes
    read_files: Callable[[], Mapping[str, bytes]]  # the student's
    _explained: dict[str, tuple[Verdict, Verdict]] = field(default_factory=dict)  # before, after

    def __post_init__(self) -> None:
        self._probe = cache(self.judge.runs.probe)

    @cached_property
    def code(self) -> Code:
        return Code(self.read_files(), self.judge.runs.manifest.modules)

    def explained(self, check: Check) -> Verdict:
        """An explanation stands as long as its verdict does, whatever is judged after it."""
        verdict = self.judge.verdict(check)
        if check.id not in self._explained or self._explained[check.id][0] is not verdict:
            self._explained[check.id] = verdict, self._explain(verdict)
        return self._explained[check.id][1]

    def _explain(self, verdict: Verdict) -> Verdict:
        if verdict.waiting:
            note = (
                f"This check is waiting on {listed(verdict.wrong_earlier)}. In grading a sound "
                f"version stands in for yours, so only {verdict.check.function} itself counts."
            )
            return replace(verdict, note=note)
        if not verdict.is_students_failure or verdict.failed_as("not started"):
            return verdict
        own_checks = [c for c in self.judge.checks if c.function == verdict.check.function]
        failed = [v for v in map(self.judge.verdict, own_checks) if v.is_students_failure]
        failed = [v for v in failed if not v.waiting]
        explained = replace(verdict, mistakes=self._named(failed))
        if verdict.wrong_earlier or not verdict.failed_as(*RAN_TO_THE_END):
            return explained
        return self._with_more_evidence(explained, shrink=verdict is failed[0])

    def _with_more_evidence(self, verdict: Verdict, shrink: bool) -> Verdict:
        """Shrinking is slow, so only the failure that a student will read first gets it."""
        check, runs = verdict.check, self.judge.runs
        options = self.judge.options(check, ())._replace(new_worker=True, reimport=True)
        if shrink and check.is_property:
            smaller = runs.check(check, options._replace(shrink=True))
            if smaller.failed_as(*RAN_TO_THE_END):
                verdict = replace(verdict, failure=smaller.failure)
                options = options._replace(shrink=True)
        if verdict.likely or check.hidden or not (verdict.failure and verdict.failed_as("wrong")):
            return verdict
        traced = runs.check(check, options._replace(traced_call=verdict.failure.calls))
        if not self.code.has(traced.wrong_line):  # the worker made it up
            return verdict
        return replace(verdict, wrong_line=traced.wrong_line, wrong_line_did=traced.wrong_line_did)

    def _named(self, failed: list[Verdict]) -> list[Named]:
        """`failed` holds all the failures of one function."""
        check = failed[0].check
        known = self.mistakes.by_part.get(check.part, {})
        named: dict[str, Named] = {}
        for id, checks, place in self._found(failed, known):
            if mistake := known.get(id):
                place = place or self.code.find(check.function, mistake.line)
                checks |= named[id].accounts_for if id in named else set()
                words = mistake.says, mistake.see
                named[id] = Named(id, *words, mistake.price, place, frozenset(checks))
        return list(named.values())

    def _found(
        self, failed: list[Verdict], known: dict[str, Mistake]
    ) -> Iterator[tuple[str, set[str], Place | None]]:
        """Each mistake's id, the failed checks that it accounts for, and any place that is sure."""
        function, ids = failed[0].check.function, {verdict.check.id for verdict in failed}
        met_none = any(v.failure and "None" in "".join(v.failure.lines()) for v in failed)
        if met_none and (place := self.code.helper_without_return(function)):
            yield NO_RETURN, ids, place
            return  # probes would only describe what follows from that
        if leaks := {verdict.check.id for verdict in failed if verdict.failed_as("leak")}:
            yield KEEPS_STATE, leaks, None
        for verdict in failed:
            if verdict.failure and verdict.failure.mistake:
                yield verdict.failure.mistake, {verdict.check.id}, None
        # Code that hangs or crashes would only do the same to the probes.
        probed = {v.check.subject: v for v in failed if v.failed_as(*RAN_TO_THE_END)}
        for subject, verdict in probed.items():
            options: RunOptions = self.judge.options(verdict.check, verdict.wrong_earlier)
            for id, rules in self._probe(subject, options):
                if id in known and function in known[id].fails:
                    yield id, ids.intersection(known[id].fails[function]), None
                else:  # no edit shows which checks it fails here, so go by their rules
                    yield id, {v.check.id for v in failed if _is_about(v.check, rules)}, None
        if len(matches := [id for id in known if self._fails_alike(known[id], failed)]) == 1:
            yield matches[0], ids, None

    def _fails_alike(self, mistake: Mistake, failed: list[Verdict]) -> bool:
        """The same checks fail, and one of them with the very same wrong values."""
        function = failed[0].check.function
        judged = {check.id for check in self.judge.checks if check.function == function}
        return judged.intersection(mistake.evidence) == {v.check.id for v in failed} and any(
            v.evidence == mistake.evidence[v.check.id] for v in failed
        )


def _is_about(check: Check, rules: list[str]) -> bool:
    return not check.rules or not rules or not set(rules).isdisjoint(check.rules)
