"""Experiments that name the mistakes in `sample_updates`."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student, plausible
from rl_lab import Outcome, QTable

from ..shared import backup_hints
from ..shared.answers import listed
from ..shared.observing import error_of, near, randomness_hints
from .cases import history
from .readings import LOOPING, START, form_hints, run

# With targets of 0 and 1 and an entry between them, each change shows its target and step size.
COIN: list[Outcome] = [(0.5, 1, 0.0, False), (0.5, 2, 1.0, False)]
EDGE = 1e-6  # this near a target, rounding hides the step size
MANY = 1200  # updates: enough to show a step size that stops falling at 0.001


def after(student: Student, start: float, r: float, budget: int = 4) -> list[float]:
    """The history when the only outcome pays `r`."""
    return run(student, "sample_updates", [(1.0, 1, r, False)], budget, start)[0]


def skips_first_unit(student: Student) -> bool:
    low, high = after(student, 0.5, 8.0), after(student, 0.5, 16.0)
    return low[0] == high[0] and low[1] != high[1]


def loses_fractions(student: Student) -> bool:
    """The entry follows its target, but only in whole steps or to whole numbers."""
    start, ends = 0.25, []
    for r in (7.625, 7.875, 15.625):
        ends.append(run(student, "sample_updates", [(1.0, 1, r, False)], 4, start)[1][0, 0])
    return bool(ends[0] == ends[1] != ends[2]) and 0 in (ends[0] % 1, (ends[0] - start) % 1)


@tags("sample_updates", "history", "step size", "draws")
def form_of_samples(student: Student) -> Iterator[str]:
    error = error_of(list, form_hints(student, "sample_updates"))
    if "ZeroDivisionError" in error:
        yield "t-starts-at-zero"
    elif "only integers" in error:
        yield "next-state-as-float"
    yield from form_hints(student, "sample_updates")
    q, budget = np.array([[START], [0.0], [0.0]]), 41
    got = history(student, "sample_updates", q, (0, 0), COIN, budget, 0.5, seed=0)
    if len(got) == budget + 1 and got[0] == START:
        yield "history-has-start"
    elif len(got) != budget:
        yield "wrong-history-length"
    elif q[0, 0] not in (START, got[-1]):
        yield "history-is-not-the-entry"
    elif skips_first_unit(student):
        yield "first-unit-skipped"


def step_sizes(got: Sequence[float], start: float) -> dict[int, float]:
    """Of a run on `COIN`: the step size of each update that moved the entry."""
    moves = enumerate(pairwise([start, *got]), 1)
    return {
        t: (new - old) / ((1 if new > old else 0) - old)
        for t, (old, new) in moves
        if new != old and EDGE < old < 1 - EDGE
    }


def only_the_first_counts(student: Student) -> bool:
    """Neither another outcome nor a target that moves makes a difference after update 1."""
    runs = (run(student, "sample_updates", outcomes, 40)[0] for outcomes in (COIN, LOOPING[:1] * 2))
    return all(len(set(got)) == 1 and got[0] != START for got in runs)


@tags("sample_updates", "step size")
def step_size(student: Student) -> Iterator[str]:
    def first(start: float, r: float, budget: int = 4) -> float:
        return after(student, start, r, budget)[0]

    if loses_fractions(student):
        yield "drops-the-fraction"
        return
    got, q = run(student, "sample_updates", COIN, MANY, 0.5)
    if len(got) < MANY - 1 or q[0, 0] not in (0.5, got[-1]) or skips_first_unit(student):
        return  # the history does not show the updates
    kept, gained = first(3.0, 0.0) - first(2.0, 0.0), first(2.0, 1.0) - first(2.0, 0.0)
    if near(kept, 1) and gained > 0:
        yield "old-value-not-subtracted"
        return
    if gained < 0 and kept > 1:
        yield "moves-away"
        return
    if gained > 0 and not kept and not near(first(2.0, 1.0), first(2.0, 1.0, budget=8)):
        yield "divides-by-budget"
        return
    if only_the_first_counts(student):
        yield "drops-the-fraction"
        return
    if not near(kept + gained, 1):
        return  # the target is wrong, which other probes look into
    sizes = step_sizes(got, 0.5)
    if set(got) == {0, 1} or (len(sizes) > 1 and near(min(sizes.values()), max(sizes.values()))):
        yield "constant-step-size"
    elif sizes and all(near(size, 1 / (t + 1)) for t, size in sizes.items()):
        yield "step-size-off-by-one"
    elif not near(gained, 1) or not all(near(size, 1 / t) for t, size in sizes.items()):
        yield "step-size-not-1-over-t"


@tags("sample_updates", "step size", "update")
def self_loop(student: Student) -> Iterator[str]:
    """The same outcome three times: back to s, to a state that is worth as much, and to neither."""
    looped, _ = run(student, "sample_updates", [(1.0, 0, 1.0, False)], 6)
    twin, to_other = np.array([[START], [START], [0.0]]), [(1.0, 1, 1.0, False)]
    fixed = history(student, "sample_updates", twin, (0, 0), to_other, 6, 0.5)
    alike = looped[-1] == fixed[-1] != run(student, "sample_updates", to_other, 6)[0][-1]
    if alike and not only_the_first_counts(student) and not loses_fractions(student):
        yield "stale-table"


@tags("sample_updates", "update")
def target(student: Student) -> Iterator[str]:
    def backed_up(q: QTable, outcomes: list[Outcome], gamma: float) -> float:
        """After two updates, in case the first is missing. The target holds still."""
        old = float(q[0, 0])
        got = history(student, "sample_updates", q, (0, 0), outcomes, 2, gamma, seed=0)
        return got[-1] if q[0, 0] == old else float(q[0, 0])

    if not loses_fractions(student):
        yield from backup_hints.transition_hints(backup_hints.one_outcome(backed_up))
    yield from backup_hints.termination_hints(backup_hints.one_outcome(backed_up))


def rises(student: Student, chances: Sequence[float], marked: int) -> list[bool]:
    """When the entry rose, which only the marked outcome can make it do."""
    outcomes = [(p, 1, float(k == marked), False) for k, p in enumerate(chances)]
    got, _ = run(student, "sample_updates", outcomes, 240, 0.5)
    return [new > old or new == 1 for old, new in pairwise([0.5, *got])]


def takes_turns(student: Student) -> bool:
    hits = rises(student, [0.45, 0.45, 0.1], 0)
    return all(sum(hits[k : k + 3]) == 1 for k in range(3, 90, 3))


@tags("sample_updates", "draws")
def chances(student: Student) -> Iterator[str]:
    follows_targets = after(student, 0.5, 0)[-1] <= 0.5 < after(student, 0.5, 1)[-1]
    if not follows_targets or only_the_first_counts(student) or loses_fractions(student):
        return
    given = [0.45, 0.45, 0.1]
    runs = [rises(student, given, marked) for marked in range(3)]
    counts, total = [sum(hits) for hits in runs], len(runs[0])
    if all(len(set(hits[2:])) == 1 for hits in runs) or takes_turns(student):
        yield "no-fresh-draws"
    elif all(plausible(n, total, p) for n, p in zip(counts, given, strict=True)):
        return
    elif all(plausible(n, total, 1 / 3) for n in counts):
        yield "uniform-outcomes"
    elif plausible(sum(counts), 3 * total, 1 / 3):  # so each rise is one draw
        yield "wrong-chances"


@tags("sample_updates", "randomness")
def randomness(student: Student) -> Iterator[str]:
    def values(rng: np.random.Generator) -> Any:
        q = np.full((3, 1), 0.0)
        got = student.call("sample_updates", q, 0, 0, COIN, budget=40, gamma=0.5, rng=rng)
        return [new > old for old, new in pairwise(listed(got)[2:])]

    if not takes_turns(student):
        yield from randomness_hints(student, values)


PROBES = [form_of_samples, step_size, self_loop, target, chances, randomness]
