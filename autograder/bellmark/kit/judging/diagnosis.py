"""Which of the mistakes that the probes find belong to which failed check."""

from dataclasses import dataclass, field, replace

from bellmark.kit.judging.judge import Judge
from bellmark.kit.judging.manifest import Check, owner
from bellmark.kit.judging.runs import RunOptions
from bellmark.kit.judging.verdict import Mistake, Verdict, listed


@dataclass
class Diagnosis:
    judge: Judge
    _found: dict[tuple[str, RunOptions], list[Mistake]] = field(default_factory=dict)

    def explained(self, check: Check) -> Verdict:
        """The verdict, with the mistakes that are likely to have caused it."""
        verdict = self.judge.verdict(check)
        if verdict.waiting_on:
            return self._waiting(verdict)
        # Code that hangs or crashes would only do the same to the probes.
        if not verdict.failed_as("wrong", "raised", "leak"):
            return verdict
        found = self._mistakes(check)
        mistakes = _about(found, check) or found
        # A mistake that is no failed check's own must still be told, so the first takes it.
        failed = self.judge.failed(check.subject, check)
        alike = [v.check for v in failed if v.check.visibility == check.visibility]
        if alike[0] == check and all(_about(found, other) for other in alike):
            told = [mistake for v in failed for mistake in _about(found, v.check)]
            mistakes = mistakes + [mistake for mistake in found if mistake not in told]
        return replace(verdict, mistakes=_once_each(mistakes))

    def _mistakes(self, check: Check) -> list[Mistake]:
        """Those of its subject, after those of the rest of its class."""
        judge, subject = self.judge, check.subject
        uses = judge.manifest.subjects[subject].uses
        kin = [used for used in uses if owner(used) == owner(subject) and judge.failed(used, check)]
        return [
            mistake
            for name in (*kin, subject)
            for mistake in self._probe(name, judge.wrong_earlier(name, check))
        ]

    def _probe(self, subject: str, sound: tuple[str, ...]) -> list[Mistake]:
        key = subject, self.judge.options(sound)
        if key not in self._found:
            self._found[key] = self.judge.runs.probe(*key)
        return self._found[key]

    def _waiting(self, verdict: Verdict) -> Verdict:
        """At home there are no sound versions, so the probes see the earlier mistakes too."""
        check, judge = verdict.check, self.judge
        uses = judge.manifest.subjects[check.subject].uses
        causes = [
            self.explained(failed.check)
            for used in uses
            if owner(used) in verdict.waiting_on
            for failed in judge.failed(used, check)
        ]
        # A mistake is the check's own only if it is about a rule that no earlier failure touches.
        if check.rules and all(
            c.mistakes and c.check.rules and c.failed_as("wrong") for c in causes
        ):
            broken = {rule for cause in causes for rule in cause.check.rules}
            if broken.isdisjoint(check.rules):
                known = {m.id.partition("/")[2] for cause in causes for m in cause.mistakes}
                own = [
                    mistake
                    for mistake in _about(self._probe(check.subject, ()), check)
                    if broken.isdisjoint(mistake.rules)
                    and mistake.id.partition("/")[2] not in known
                ]
                if own:
                    return replace(verdict, mistakes=_once_each(own), waiting_on=[])
        note = (
            f"This check is waiting on {listed(verdict.waiting_on)} (see {causes[0].check.number})."
            " It will be marked fairly when graded: a sound version stands in for yours there, "
            f"so only {owner(check.subject)} itself counts."
        )
        return replace(verdict, note=note)


def _about(mistakes: list[Mistake], check: Check) -> list[Mistake]:
    return [mistake for mistake in mistakes if not set(mistake.rules).isdisjoint(check.rules)]


def _once_each(mistakes: list[Mistake]) -> list[Mistake]:
    first: dict[str, Mistake] = {}
    for mistake in mistakes:
        first.setdefault(mistake.id, mistake)
    return list(first.values())
