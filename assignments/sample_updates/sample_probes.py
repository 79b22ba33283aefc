"""Experiments that name the mistakes in `sample_updates`."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Hint, Student, plausible
from rl_lab import Outcome, QTable

from ..shared import backup_hints
from ..shared.answers import listed
from ..shared.observing import near, randomness_hints
from .cases import history
from .readings import LOOPING, START, form_hints, run

# With targets of 0 and 1 and an entry between them, each change shows its target and step size.
COIN: list[Outcome] = [(0.5, 1, 0.0, False), (0.5, 2, 1.0, False)]


@tags("sample_updates", "history")
def form_of_samples(student: Student) -> Iterator[Hint]:
    yield from form_hints(student, "sample_updates")


@tags("sample_updates", "history", "step size", "draws")
def errors_raised(student: Student) -> Iterator[Hint]:
    try:
        run(student, "sample_updates", COIN, 8)
    except Failure as failure:
        if "ZeroDivisionError" in failure.headline:
            yield Hint(
                "t-starts-at-zero",
                "You divide by zero. The updates are counted from t = 1.",
                "Sample updates",
            )
        elif "only integers" in failure.headline:
            yield Hint(
                "next-state-as-float",
                "You index q with a float. Given a list of tuples, rng.choice turns them into "
                "floats, so draw an index instead.",
                "Sample updates",
            )
        elif "larger sample" in failure.headline or "Sample larger" in failure.headline:
            yield Hint(
                "without-replacement",
                "You draw without replacement, so the outcomes run out. Each draw is independent.",
                "Sample updates",
            )


@tags("sample_updates", "history")
def history_of_samples(student: Student) -> Iterator[Hint]:
    q = np.array([[START], [0.0], [0.0]])
    got = history(student, "sample_updates", q, (0, 0), COIN, 41, 0.5, seed=0)
    if len(got) == 42 and got[0] == START:
        yield Hint(
            "history-has-start",
            "Your history begins with the starting value. It lists the values after each unit.",
            "Counting the cost",
        )
    elif len(got) != 41:
        yield Hint(
            "wrong-history-length",
            "Your history of sample updates does not have exactly budget numbers. t runs from 1 "
            "to budget, both included.",
            "Counting the cost",
        )
    elif q[0, 0] not in (START, got[-1]):
        yield Hint(
            "history-is-not-the-entry",
            "Your history does not end with the value left in q[s, a]. Record the entry after "
            "each update, not before it, and not the target.",
            "Counting the cost",
        )


def step_sizes(got: Sequence[float], start: float) -> dict[int, float]:
    """Of a run on `COIN`: the step size of each update that moved the entry."""
    moves = enumerate(pairwise([start, *got]), 1)
    return {
        t: (new - old) / ((1 if new > old else 0) - old)
        for t, (old, new) in moves
        if new != old and 0 < old < 1
    }


def only_the_first_counts(student: Student) -> bool:
    """Neither another outcome nor a target that moves makes a difference after update 1."""
    runs = (run(student, "sample_updates", outcomes, 40)[0] for outcomes in (COIN, LOOPING[:1] * 2))
    return all(len(set(got)) == 1 and got[0] != START for got in runs)


@tags("sample_updates", "step size")
def step_size(student: Student) -> Iterator[Hint]:
    def first(start: float, r: float, budget: int = 4) -> float:
        return run(student, "sample_updates", [(1.0, 1, r, False)], budget, start)[0][0]

    got, q = run(student, "sample_updates", COIN, 1200, 0.5)
    if len(got) < 1199 or q[0, 0] not in (0.5, got[-1]):
        return  # the history does not show the updates
    kept, gained = first(3.0, 0.0) - first(2.0, 0.0), first(2.0, 1.0) - first(2.0, 0.0)
    if near(kept, 1) and gained > 0:
        yield Hint(
            "slide-update",
            "Your sample update adds a share of the target without subtracting the old value, as "
            "the slide does.",
            "Sample updates",
        )
        return
    if gained < 0 and kept > 1:
        yield Hint(
            "moves-away",
            "Your sample update moves the entry away from its target. The error is the target "
            "minus the entry.",
            "Sample updates",
        )
        return
    if gained > 0 and not kept and not near(first(2.0, 1.0), first(2.0, 1.0, budget=8)):
        yield Hint(
            "divides-by-budget",
            "Your first value depends on the budget. After t updates the entry is the mean of t "
            "targets.",
            "Sample updates",
        )
        return
    if only_the_first_counts(student):
        yield Hint(
            "only-the-first-update",
            "Your entry never moves after the first update, as when 1 // t makes every later step "
            "size 0.",
            "Sample updates",
        )
        return
    if not near(kept + gained, 1):
        return  # the target is wrong, which other probes look into
    sizes = step_sizes(got, 0.5)
    early = {t: size for t, size in sizes.items() if t < 60}
    if set(got) == {0, 1} or (len(early) > 5 and near(min(early.values()), max(early.values()))):
        yield Hint(
            "constant-step-size",
            "Your step size is the same for every update. It should be 1 / t for update t.",
            "Sample updates",
        )
    elif early and all(near(size, 1 / (t + 1)) for t, size in early.items()):
        yield Hint(
            "step-size-off-by-one",
            "Your first step size is 1/2, so the starting value counts as a sample. It should be "
            "1.",
            "Sample updates",
        )
    elif not near(gained, 1) or not all(near(size, 1 / t) for t, size in early.items()):
        yield Hint(
            "wrong-step-size",
            "Your step size for update t is not 1 / t. t counts all the updates of the call, and "
            "the outcome's probability plays no part.",
            "Sample updates",
        )
    elif any(size > 1.05 / t for t, size in sizes.items()):
        yield Hint(
            "step-size-floor",
            "Your step size stops falling. It is 1 / t however large t gets.",
            "Sample updates",
        )
    # The same outcome three times: back to s, to a state that is worth as much, and to neither.
    looped, _ = run(student, "sample_updates", [(1.0, 0, 1.0, False)], 6)
    twin, to_other = np.array([[START], [START], [0.0]]), [(1.0, 1, 1.0, False)]
    fixed = history(student, "sample_updates", twin, (0, 0), to_other, 6, 0.5)
    if looped[-1] == fixed[-1] != run(student, "sample_updates", to_other, 6)[0][-1]:
        yield Hint(
            "stale-targets",
            "When an outcome leads back to s, your targets do not follow the entry. Work out each "
            "from q as the last update left it.",
            "Counting the cost",
        )


@tags("sample_updates", "update")
def target(student: Student) -> Iterator[Hint]:
    def backed_up(q: QTable, outcomes: list[Outcome], gamma: float) -> float:
        """After two updates, in case the first is missing. The target holds still."""
        old = float(q[0, 0])
        got = history(student, "sample_updates", q, (0, 0), outcomes, 2, gamma, seed=0)
        return got[-1] if q[0, 0] == old else float(q[0, 0])

    yield from backup_hints.transition_hints(backup_hints.one_outcome(backed_up))
    yield from backup_hints.termination_hints(backup_hints.one_outcome(backed_up))


@tags("sample_updates", "draws")
def chances(student: Student) -> Iterator[Hint]:
    def drawn(chances: Sequence[float], marked: int) -> list[bool]:
        """When the entry rose, which only the marked outcome can make it do."""
        outcomes = [(p, 1, float(k == marked), False) for k, p in enumerate(chances)]
        got, _ = run(student, "sample_updates", outcomes, 240, 0.5)
        return [new > old or new == 1 for old, new in pairwise([0.5, *got])]

    lone = [run(student, "sample_updates", [(1.0, 1, r, False)], 3, 0.5)[0][-1] for r in (0, 1)]
    if not lone[0] <= 0.5 < lone[1] or only_the_first_counts(student):
        return  # the entry does not follow its targets
    given = [0.45, 0.45, 0.1]
    runs = [drawn(given, marked) for marked in range(3)]
    counts = [sum(hits) for hits in runs]
    if all(len(set(hits[2:])) == 1 for hits in runs):
        firsts = {
            round(
                history(student, "sample_updates", np.zeros((3, 1)), (0, 0), COIN, 5, 0.5, n)[-1], 9
            )
            for n in range(24)
        }
        if len(firsts) == 2:
            yield Hint(
                "draws-once",
                "You draw one outcome and use it for every update. Each needs a draw of its own.",
                "Sample updates",
            )
        elif len(firsts) == 1:
            yield Hint(
                "does-not-draw",
                "Your updates do not depend on any draw, as when they use the expected backup or "
                "the likeliest outcome. Draw one outcome for each.",
                "Sample updates",
            )
    elif all(sum(runs[0][k : k + 3]) == 1 for k in range(3, 90, 3)):
        yield Hint(
            "takes-turns",
            "You take each outcome once before you take any again. The draws are independent, "
            "and follow the probabilities.",
            "Sample updates",
        )
    elif all(plausible(n, len(runs[0]), p) for n, p in zip(counts, given, strict=True)):
        return
    elif all(plausible(n, len(runs[0]), 1 / 3) for n in counts):
        yield Hint(
            "uniform-draws",
            "You draw every outcome equally often, whatever its probability.",
            "Sample updates",
        )
    elif 200 < sum(counts) < 280:
        yield Hint(
            "wrong-chances",
            "You do not draw the outcomes with their probabilities. If you compare a uniform "
            "number with them, compare it with their running sum.",
            "Sample updates",
        )


@tags("sample_updates", "randomness")
def randomness(student: Student) -> Iterator[Hint]:
    def values(rng: np.random.Generator) -> Any:
        q = np.full((3, 1), 0.0)
        got = student.call("sample_updates", q, 0, 0, COIN, budget=40, gamma=0.5, rng=rng)
        return [new > old for old, new in pairwise(listed(got))]

    yield from randomness_hints(student, values)


PROBES = [
    form_of_samples,
    errors_raised,
    history_of_samples,
    step_size,
    target,
    chances,
    randomness,
]
