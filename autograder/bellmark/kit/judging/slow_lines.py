"""Finding out which of a student's slow top-level lines their functions need."""

from collections.abc import Callable
from dataclasses import dataclass, field

from bellmark.kit.judging.verdict import Verdict
from bellmark.kit.worker.importer import TOO_SLOW

MOST_TRIES = 12  # in one grade: each may take most of a check's time


@dataclass
class SlowLines:
    needed: tuple[str, ...] = ()  # these get to finish, in every later run
    _too_slow: set[str] = field(default_factory=set)  # even then
    _tried: set[tuple[str, str]] = field(default_factory=set)  # by line and subject

    def second_look(self, failed: Verdict, run: Callable[[tuple[str, ...]], Verdict]) -> Verdict:
        """Let each skipped line finish in turn. It is needed if the check then goes otherwise."""
        subject = failed.check.subject
        while failed.failure and len(self._tried) < MOST_TRIES:
            skipped = [line for line, why in failed.skipped.items() if why == TOO_SLOW]
            untried = [
                s for s in skipped if s not in self._too_slow and (s, subject) not in self._tried
            ]
            if not untried:
                break
            line = untried[-1]  # the last is likeliest to be in the subject's own file
            self._tried.add((line, subject))
            again = run((*self.needed, line))
            if again.skipped.get(line) == TOO_SLOW or again.failed_as("hung"):
                self._too_slow.add(line)
            elif again.explanation() != failed.explanation():
                self.needed, failed = (*self.needed, line), again
        return failed
