"""The deductions in words. The list opens a result, and ends a pytest run."""

from collections.abc import Sequence

from bellmark.kit.checking.failure import WIDTH, Place, wrap
from bellmark.kit.judging.manifest import Hints
from bellmark.kit.judging.rubric import Deduction
from bellmark.kit.judging.verdict import Verdict, listed

MOST_NUMBERS = 4
MOST_LINES_LISTED = 5
WHY_THESE_POINTS = (
    "A named mistake costs its price once, whichever checks it fails. This row's points show how "
    "much of that was taken here."
)


def says(deduction: Deduction, hints: Hints = "full") -> str:
    functions = listed([*dict.fromkeys(verdict.check.function for verdict in deduction.evidence)])
    if deduction.id and hints != "full":
        return f'{functions}: It fails "{deduction.evidence[0].check.title}".'
    return f"{functions}: {deduction.text}"


def place(deduction: Deduction, hints: Hints = "full") -> Place | None:
    """Python itself would say where an exception was raised, so that is never withheld."""
    failure = deduction.evidence[0].failure
    is_crash = failure is not None and deduction.place is failure.place
    return deduction.place if hints != "none" or is_crash else None


def what_went_wrong(deductions: Sequence[Deduction], hints: Hints = "full") -> list[str]:
    lines = ["What to fix, root causes first:"] * bool(deductions)
    for number, deduction in enumerate(deductions, 1):
        numbers = [verdict.check.number for verdict in deduction.evidence]
        if len(numbers) > MOST_NUMBERS:
            numbers[MOST_NUMBERS:] = [f"{len(numbers) - MOST_NUMBERS} more"]
        cost = f"{deduction.points:g} point{'s' * (deduction.points != 1)}; see {listed(numbers)}"
        link = f"{where.link} " if (where := place(deduction, hints)) else ""
        lines += _item(f"{number:>2}. ", f"{link}{says(deduction, hints)} ({cost})")
    return lines


def skipped_lines(verdicts: Sequence[Verdict]) -> list[str]:
    # A worker writes these, so those of a hidden check could hold what that check keeps secret.
    public = [verdict for verdict in verdicts if not verdict.check.hidden]
    skipped = {place: why for verdict in public for place, why in verdict.skipped.items()}
    if not skipped:
        return []
    lines = ["These top-level lines were skipped. That costs only the functions that need them:"]
    for line, why in list(skipped.items())[:MOST_LINES_LISTED]:
        lines += _item("  - ", f"{line}: {why}")
    return [*lines, 'Put experiments of your own under `if __name__ == "__main__":`.']


def _item(mark: str, text: str) -> list[str]:
    first, *rest = wrap(text, WIDTH - len(mark), 8)
    return [mark + first, *(" " * len(mark) + line for line in rest)]
