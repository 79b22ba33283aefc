"""Experiments that name the mistakes in `sample_updates`."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Student, plausible
from rl_lab import Outcome, QTable

from ..shared import backup_hints
from ..shared.answers import listed
from ..shared.observing import near, randomness_hints
from .cases import history
from .readings import LOOPING, START, form_hints, run

# With targets of 0 and 1 and an entry between them, each change shows its target and step size.
COIN: list[Outcome] = [(0.5, 1, 0.0, False), (0.5, 2, 1.0, False)]


@tags("sample_updates", "history")
def form_of_samples(student: Student) -> Iterator[str]:
    yield from form_hints(student, "sample_updates")


@tags("sample_updates", "history", "step size", "draws")
def errors_raised(student: Student) -> Iterator[str]:
    try:
        run(student, "sample_updates", COIN, 8)
    except Failure as failure:
        if "ZeroDivisionError" in failure.headline:
            yield "t-starts-at-zero"
        elif "only integers" in failure.headline:
            yield "next-state-as-float"
        elif "larger sample" in failure.headline or "Sample larger" in failure.headline:
            yield "without-replacement"


@tags("sample_updates", "history")
def history_of_samples(student: Student) -> Iterator[str]:
    q = np.array([[START], [0.0], [0.0]])
    got = history(student, "sample_updates", q, (0, 0), COIN, 41, 0.5, seed=0)
    if len(got) == 42 and got[0] == START:
        yield "history-has-start"
    elif len(got) != 41:
        yield "wrong-history-length"
    elif q[0, 0] not in (START, got[-1]):
        yield "history-is-not-the-entry"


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
def step_size(student: Student) -> Iterator[str]:
    def first(start: float, r: float, budget: int = 4) -> float:
        return run(student, "sample_updates", [(1.0, 1, r, False)], budget, start)[0][0]

    got, q = run(student, "sample_updates", COIN, 1200, 0.5)
    if len(got) < 1199 or q[0, 0] not in (0.5, got[-1]):
        return  # the history does not show the updates
    kept, gained = first(3.0, 0.0) - first(2.0, 0.0), first(2.0, 1.0) - first(2.0, 0.0)
    if near(kept, 1) and gained > 0:
        yield "slide-update"
        return
    if gained < 0 and kept > 1:
        yield "moves-away"
        return
    if gained > 0 and not kept and not near(first(2.0, 1.0), first(2.0, 1.0, budget=8)):
        yield "divides-by-budget"
        return
    if only_the_first_counts(student):
        yield "only-the-first-update"
        return
    if not near(kept + gained, 1):
        return  # the target is wrong, which other probes look into
    sizes = step_sizes(got, 0.5)
    early = {t: size for t, size in sizes.items() if t < 60}
    if set(got) == {0, 1} or (len(early) > 5 and near(min(early.values()), max(early.values()))):
        yield "constant-step-size"
    elif early and all(near(size, 1 / (t + 1)) for t, size in early.items()):
        yield "step-size-off-by-one"
    elif not near(gained, 1) or not all(near(size, 1 / t) for t, size in early.items()):
        yield "wrong-step-size"
    elif any(size > 1.05 / t for t, size in sizes.items()):
        yield "step-size-floor"
    # The same outcome three times: back to s, to a state that is worth as much, and to neither.
    looped, _ = run(student, "sample_updates", [(1.0, 0, 1.0, False)], 6)
    twin, to_other = np.array([[START], [START], [0.0]]), [(1.0, 1, 1.0, False)]
    fixed = history(student, "sample_updates", twin, (0, 0), to_other, 6, 0.5)
    if looped[-1] == fixed[-1] != run(student, "sample_updates", to_other, 6)[0][-1]:
        yield "stale-targets"


@tags("sample_updates", "update")
def target(student: Student) -> Iterator[str]:
    def backed_up(q: QTable, outcomes: list[Outcome], gamma: float) -> float:
        """After two updates, in case the first is missing. The target holds still."""
        old = float(q[0, 0])
        got = history(student, "sample_updates", q, (0, 0), outcomes, 2, gamma, seed=0)
        return got[-1] if q[0, 0] == old else float(q[0, 0])

    yield from backup_hints.transition_hints(backup_hints.one_outcome(backed_up))
    yield from backup_hints.termination_hints(backup_hints.one_outcome(backed_up))


@tags("sample_updates", "draws")
def chances(student: Student) -> Iterator[str]:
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
            yield "draws-once"
        elif len(firsts) == 1:
            yield "does-not-draw"
    elif all(sum(runs[0][k : k + 3]) == 1 for k in range(3, 90, 3)):
        yield "takes-turns"
    elif all(plausible(n, len(runs[0]), p) for n, p in zip(counts, given, strict=True)):
        return
    elif all(plausible(n, len(runs[0]), 1 / 3) for n in counts):
        yield "uniform-draws"
    elif 200 < sum(counts) < 280:
        yield "wrong-chances"


@tags("sample_updates", "randomness")
def randomness(student: Student) -> Iterator[str]:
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
