"""Experiments on how mcts backs returns up, as the root's value shows it."""

import math
from collections.abc import Iterator

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student

from ..shared.discounts import (
    BIG,
    HIGH_GAMMA,
    LOW_GAMMA,
    UNEVEN_GAMMA,
    all_near,
    discount_faults,
    near,
    rounding_faults,
)
from .tree_search import ScriptedSearch, has_whole_paths

DEPTH = 5


def weight(student: Student, k: int | None, t: int, simulations: int, gamma: float = 1.0) -> float:
    """What the root's value gets of a reward at step t of simulation k, or of every one."""
    search = ScriptedSearch(pay=lambda i, j, a: BIG * (j == t and k in (i, None)))
    return float(search.run(student, simulations, DEPTH, gamma=gamma).values[0] / BIG)


def leak(student: Student) -> str | None:
    """A mistake that lets other simulations or nodes into the root's numbers, and so blurs them."""

    def root(simulations: int, depth: int, gamma: float, step: int = 0) -> tuple[float, float]:
        search = ScriptedSearch(pay=lambda k, t, a: BIG * (t == step))
        search.run(student, simulations, depth, gamma=gamma)
        return search.values[0] / BIG, search.counts[0]

    if not has_whole_paths(student) or not all_near(root(1, 1, 1.0), 1):
        return None
    # At depth 1 there is no future, and no node but the root.
    (value, count), (undiscounted, _) = root(4, 1, 0.0), root(4, 1, 1.0)
    if count == 1 + 2 + 3 + 4:
        return "path-never-cleared"
    if near(value, 1) and undiscounted > 1.1:
        return "return-carried-over"
    if not all_near([undiscounted, count], [1, 4]):
        return None
    value, count = root(4, DEPTH, 1.0)
    diluted = 0 < value < 0.99 and near(root(1, DEPTH, 1.0)[0], 1)
    if count > 4 or (diluted and root(4, DEPTH, 0.0, step=1)[0] > 0):
        return "nodes-share-an-array"
    return None


@tags("mcts", "values")
def terminal_reward(student: Student) -> Iterator[str]:
    def value(terminated: bool) -> float:
        search = ScriptedSearch(
            pay=lambda k, t, a: BIG * (t == 0), terminates=lambda k, t: terminated
        )
        return float(search.run(student, 4, depth=3).values[0] / BIG)

    if near(value(True), 0) and not near(value(False), 0):
        yield "terminal-reward-lost"


@tags("mcts", "values", "choices")
def every_simulation(student: Student) -> Iterator[str]:
    """All simulations pay alike, so this suits even code that keeps its samples."""
    if leak(student):
        return
    many = 6 * DEPTH  # nearly all of them stay in the tree
    first, second, last = (weight(student, None, t, many) for t in (0, 1, DEPTH - 2))
    if all_near([first, second, last], 0):
        unpaid = ScriptedSearch().run(student, many, DEPTH)
        if unpaid.values == [0]:  # or else these may be the counts
            yield "values-not-updated" if unpaid.counts[0] else "root-not-updated"
    elif near(first, 0):
        yield "tree-reward-left-out"
    elif weight(student, None, 1, many, LOW_GAMMA) > HIGH_GAMMA * second > 0:
        yield "no-discount"
    if first > 0 > second and not near(second, 0):
        yield "wrong-sign"
    if near(first, many):
        yield "sum-not-mean"


def depends_on_other_actions(student: Student) -> bool:
    """Every return is the same here, so every mean should be."""
    search = ScriptedSearch(pay=lambda k, t, a: BIG * (t == 0), actions=3)
    search.terminates = lambda k, t: True  # so that no new node can cost a simulation its reward
    search.run(student, 6, depth=2, c=100 * BIG)
    tried = [value for value, count in zip(search.values, search.counts, strict=True) if count]
    # A count that is too high dilutes its mean, which is no second mistake.
    return sum(search.counts) <= len(search.paths) and not all_near(tried, tried[0])


@tags("mcts", "values", "choices")
def means(student: Student) -> Iterator[str]:
    """Only the root's step pays, so nothing below it matters."""
    if not has_whole_paths(student) or leak(student):
        return
    asked = 5
    every = ScriptedSearch(pay=lambda k, t, a: BIG * (t == 0)).run(student, asked, DEPTH)
    [count], [value], runs = every.counts, every.values, len(every.paths)
    weights = [weight(student, k, 0, asked) for k in range(runs - 3, runs)]
    if not runs - 1 <= count <= 2 * runs or count % 1 or all_near(weights, 0):
        return
    if all_near(weights, 1) and not near(value / BIG, 1):
        yield "sum-not-mean"
    elif not any(all_near([abs(w) for w in weights], 1 / n) for n in (count, runs)) or (
        count == runs and depends_on_other_actions(student)
    ):
        yield "not-the-mean"


@tags("mcts", "values", "choices")
def returns(student: Student) -> Iterator[str]:
    """By the last of these simulations, the first three steps are all in the tree."""
    asked = DEPTH + 2
    paths = ScriptedSearch().run(student, asked, DEPTH).paths
    last = len(paths) - 1
    # Only that one need be whole, so this suits code with several rollouts too.
    if last < asked - 2 or [call.s for call in paths[-1][:3]] != [0, 1, 2] or leak(student):
        return
    low, high, plain = (
        [weight(student, last, t, asked, gamma) for t in range(3)]
        for gamma in (LOW_GAMMA, HIGH_GAMMA, 1.0)
    )
    if near(high[0], 0):
        return
    # A return counts alike whichever step paid it. A node's value would be diluted on the way up.
    if not near(plain[1], 0) and abs(plain[1]) <= abs(plain[0]) / 2:
        yield "backs-up-a-value"
    faults = [fault for fault in discount_faults(low, high) if fault != "scaled"]  # by the mean
    yield from ("tree-reward-left-out" if f == "reward-left-out" else f for f in faults)
    if not faults and near(plain[0], plain[1]) and has_whole_paths(student):
        yield from joined_to_the_rollout(student)


def joined_to_the_rollout(student: Student) -> Iterator[str]:
    """The second simulation's third and fourth steps are a rollout's."""
    paths = ScriptedSearch().run(student, 2, DEPTH).paths
    if len(paths) != 2 or len(paths[1]) < DEPTH - 1:
        return
    first, second, third, fourth = (weight(student, 1, t, 2, LOW_GAMMA) for t in range(4))
    if not math.isfinite(first + third + fourth):
        return
    if near(third, 0):
        yield "rollout-not-used"
    elif near(second, 0):  # the step that leads to the new node
        yield "tree-reward-left-out"
    elif not all_near([third / first, fourth / first], [LOW_GAMMA**2, LOW_GAMMA**3]):
        yield "rollout-joined-wrongly"


@tags("mcts", "values")
def rounding(student: Student) -> Iterator[str]:
    def result(unit: float) -> float:
        search = ScriptedSearch(pay=lambda k, t, a: unit * (2 + k * k + t))
        return float(search.run(student, 5, depth=3, gamma=UNEVEN_GAMMA).values[0])

    if 0 < abs(result(0.0)) < math.inf and ScriptedSearch().run(student, 2, DEPTH).counts[0]:
        yield "not-from-zero"
    yield from rounding_faults(result)


PROBES = [terminal_reward, every_simulation, means, returns, rounding]
