"""Experiments on how mcts backs returns up, as the root's value shows it."""

import math
from collections.abc import Iterator

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student

from ..shared.discounts import (
    BIG,
    HIGH_GAMMA,
    LOW_GAMMA,
    all_near,
    discount_faults,
    near,
    rounding_faults,
    worded,
)
from .tree_search import ScriptedSearch, has_whole_paths

HINTS = [
    "tree-reward-left-out",
    "tree-wrong-sign",
    "tree-no-discount",
    "tree-first-reward-discounted",
    "tree-discounted-backwards",
    "tree-wrong-discount",
    "tree-integer-values",
    "tree-rounded",
]


def weight(student: Student, k: int, t: int, simulations: int, gamma: float = 1.0) -> float:
    """What the root's value gets of a reward at step t of simulation k, at depth 5."""
    search = ScriptedSearch(pay=lambda i, j, a: BIG * ((i, j) == (k, t)))
    return float(search.run(student, simulations, depth=5, gamma=gamma).values[0] / BIG)


def simulations_run(student: Student, asked: int) -> int:
    return len(ScriptedSearch().run(student, asked, depth=3).paths)


@tags("mcts", "values")
def terminal_reward(student: Student) -> Iterator[str]:
    def value(terminated: bool) -> float:
        search = ScriptedSearch(
            pay=lambda k, t, a: BIG * (t == 0), terminates=lambda k, t: terminated
        )
        return float(search.run(student, 4, depth=3).values[0] / BIG)

    if near(value(True), 0) and not near(value(False), 0):
        yield "terminal-reward-dropped"


def depends_on_other_actions(student: Student) -> bool:
    """Every return is the same here, so every mean should be."""
    search = ScriptedSearch(pay=lambda k, t, a: BIG * (t == 0), actions=3)
    search.run(student, 6, depth=2, c=100 * BIG)
    tried = [value for value, count in zip(search.values, search.counts, strict=True) if count]
    return not all_near(tried, tried[0])


@tags("mcts", "values", "choices")
def means(student: Student) -> Iterator[str]:
    """Only the root's step pays, so nothing below it matters."""
    if not has_whole_paths(student):
        return
    runs = simulations_run(student, 5)
    weights = [weight(student, k, 0, simulations=5) for k in range(runs - 3, runs)]
    every = ScriptedSearch(pay=lambda k, t, a: BIG * (t == 0)).run(student, 5, depth=5)
    [count], [value] = every.counts, every.values
    if not runs - 1 <= count <= 2 * runs or count % 1:
        return
    if all_near(weights, 0):
        if near(weight(student, runs - 1, 1, simulations=5), 0):
            yield "values-not-updated"
    elif all_near(weights, 1) and near(value / BIG, 1):
        yield "best-return-only"
    elif all_near(weights, 1):
        yield "sum-not-mean"
    elif all_near(weights[:2], 0):
        yield "last-return-only"
    elif not any(all_near([abs(w) for w in weights], 1 / n) for n in (count, runs)) or (
        count == runs and depends_on_other_actions(student)
    ):
        yield "not-the-mean"


@tags("mcts", "values", "choices", "return")
def returns(student: Student) -> Iterator[str]:
    """By the seventh simulation, the first three steps are all in the tree."""
    if not has_whole_paths(student):
        return
    last = simulations_run(student, 7) - 1
    low, high = (
        [weight(student, last, t, 7, gamma) for t in range(3)] for gamma in (LOW_GAMMA, HIGH_GAMMA)
    )
    if all_near(high, 0):
        return
    faults = list(discount_faults(low, high))
    yield from worded(faults, HINTS, "tree-")
    # A return counts alike whichever step paid it. A node's value would be diluted on the way up.
    first, second = (weight(student, last, t, 7) for t in (0, 1))
    if not near(first, 0) and 1e-3 < abs(second / first) < 0.51:
        yield "backs-up-a-value"
    elif not set(faults) - {"scaled"}:
        yield from joined_to_the_rollout(student)


def joined_to_the_rollout(student: Student) -> Iterator[str]:
    """The second simulation's third and fourth steps are a rollout's."""
    paths = ScriptedSearch().run(student, 2, depth=5).paths
    if len(paths) != 2 or len(paths[1]) < 4:
        return
    first, third, fourth = (weight(student, 1, t, 2, LOW_GAMMA) for t in (0, 2, 3))
    if not math.isfinite(first + third + fourth):
        return
    if near(third, 0):
        yield "rollout-not-used"
    elif not all_near([third / first, fourth / first], [LOW_GAMMA**2, LOW_GAMMA**3]):
        yield "rollout-joined-wrongly"


@tags("mcts", "values", "return")
def rounding(student: Student) -> Iterator[str]:
    def result(unit: float) -> float:
        search = ScriptedSearch(pay=lambda k, t, a: unit * (2 + k * k + t))
        return float(search.run(student, 5, depth=3, gamma=0.371234567).values[0])

    if 0 < abs(result(0.0)) < math.inf:
        yield "not-from-zero"
    yield from worded(rounding_faults(result), HINTS, "tree-")


PROBES = [terminal_reward, means, returns, rounding]
