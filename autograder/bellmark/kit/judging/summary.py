"""The list of what the checks found wrong. It opens a result, and ends a pytest run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bellmark.kit.checking.failure import WIDTH, wrap
from bellmark.kit.judging.manifest import Manifest, owner
from bellmark.kit.judging.verdict import Verdict, listed

MOST_NUMBERS = 4
MOST_LINES_LISTED = 5


@dataclass
class _Cause:
    text: str
    points: float = 0
    functions: dict[str, None] = field(default_factory=dict)
    numbers: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        points = round(self.points, 2)
        numbers = self.numbers[:MOST_NUMBERS]
        numbers += [f"{len(self.numbers) - MOST_NUMBERS} more"] * (self.numbers != numbers)
        cost = f"{points:g} point{'s' * (points != 1)}; see {listed(numbers)}"
        return f"{listed([*self.functions])}: {self.text} ({cost})"


def what_went_wrong(manifest: Manifest, verdicts: Sequence[Verdict]) -> list[str]:
    """Root causes come first. A check with several mistakes shares its points among them."""
    order = list(manifest.subjects)
    causes: dict[str, _Cause] = {}
    for verdict in sorted(verdicts, key=lambda v: order.index(v.check.subject)):
        found = dict(_causes(verdict))
        for key, text in found.items():
            cause = causes.setdefault(key, _Cause(text))
            cause.points += verdict.check.points / len(found)
            cause.functions[owner(verdict.check.subject)] = None
            cause.numbers.append(verdict.check.number)
    lines = ["What to fix, root causes first:"] * bool(causes)
    for number, cause in enumerate(causes.values(), 1):
        lines += _item(f"{number:>2}. ", str(cause))
    return lines + _skipped(verdicts)


def _causes(verdict: Verdict) -> Iterator[tuple[str, str]]:
    """A key that failures with one cause share, and the words for it."""
    failure, check = verdict.failure, verdict.check
    if failure is None or verdict.waiting_on or failure.kind == "fault":
        return
    if verdict.mistakes:
        yield from ((mistake.id + mistake.says, mistake.says) for mistake in verdict.mistakes)
    elif failure.kind == "not started":
        if check.points:
            yield f"{check.part} not started", "not started."
    elif failure.kind == "wrong" or verdict.note:  # the details may be an earlier function's
        yield check.subject, f'It fails "{check.title}".'
    else:
        where = failure.details.get("Where", "")
        text = failure.headline[:300].rstrip(".") + "." + f" At {where[:200]}." * bool(where)
        yield (text if failure.kind == "raised" else owner(check.subject) + failure.kind), text


def _skipped(verdicts: Sequence[Verdict]) -> list[str]:
    # A worker writes these, so those of a hidden check could hold what that check keeps secret.
    public = [verdict for verdict in verdicts if not verdict.check.hidden]
    skipped = {place: why for verdict in public for place, why in verdict.skipped.items()}
    if not skipped:
        return []
    lines = ["These top-level lines were skipped. That costs only the functions that need them:"]
    for place, why in list(skipped.items())[:MOST_LINES_LISTED]:
        lines += _item("  - ", f"{place}: {why}")
    return [*lines, 'Put experiments of your own under `if __name__ == "__main__":`.']


def _item(mark: str, text: str) -> list[str]:
    first, *rest = wrap(text, WIDTH - len(mark), 6)
    return [mark + first, *(" " * len(mark) + line for line in rest)]
