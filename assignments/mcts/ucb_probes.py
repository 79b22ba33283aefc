"""Experiments that name mistakes in ucb_action."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Call, Failure, Hint, Student

from ..shared.discounts import worded

HINTS = [
    Hint(
        "own-count-under-the-log",
        "You put the action's own count under the logarithm. It takes the sum of the node's "
        "counts.",
        "Choosing within the tree",
    ),
    Hint(
        "total-plus-one",
        "You add 1 to the sum of the counts. Once every action is tried, the sum is used as it is.",
        "Choosing within the tree",
    ),
    Hint(
        "wrong-total",
        "The number under your logarithm is not the sum of the node's counts.",
        "Choosing within the tree",
    ),
    Hint(
        "count-plus-one",
        "You add 1 to the count that you divide by. Once every action is tried, no count is 0.",
        "Choosing within the tree",
    ),
    Hint(
        "no-logarithm",
        "Your bonus has no logarithm. It takes the logarithm of the sum of the counts.",
        "Choosing within the tree",
    ),
    Hint(
        "wrong-root",
        "Your square root is missing or misplaced. It covers the whole fraction: the logarithm "
        "and the count.",
        "Choosing within the tree",
    ),
    Hint(
        "log-of-the-fraction",
        "You take the logarithm of the whole fraction. Take it of the sum alone, and then divide "
        "by the count.",
        "Choosing within the tree",
    ),
    Hint(
        "two-under-the-root",
        "Your bonus is 1.41 times too large, as with a 2 under the square root. Here c is the "
        "only constant.",
        "Choosing within the tree",
    ),
    Hint(
        "log-base",
        "Your logarithm is to base 2 or 10. The bonus uses the natural logarithm.",
        "Choosing within the tree",
    ),
    Hint(
        "bonus-factor",
        "Your bonus is off by a constant factor. Here c is the only constant.",
        "Choosing within the tree",
    ),
]

Node = tuple[Sequence[float], Sequence[int], float]  # values, counts and c
COUNTS = [(1, 3), (2, 9), (10, 90)]  # at which the bonus is measured


def picks(student: Student, nodes: Sequence[Node]) -> list[Any]:
    """The action chosen at each node."""
    rng, module = student.rng(), student.modules["ucb_action"]
    arguments = [(np.array(v, float), np.array(n, np.int64), c, rng) for v, n, c in nodes]
    return student.script(*(Call("ucb_action", given, module=module) for given in arguments))


def takes_the_highest(student: Student, lead: float, level: float = 0) -> bool:
    """With equal counts the bonus makes no difference, whatever its formula."""
    orders = [(1, 3, 2), (3, 2, 1), (2, 1, 3)] * 3
    nodes = [([level + lead * k for k in order], [2, 2, 2], 1.0) for order in orders]
    return picks(student, nodes) == [order.index(3) for order in orders]


def divides_by_counts(student: Student) -> bool:
    return picks(student, [([1e6, 2e6], [2, 8], 0.0), ([1e6, 5e6], [2, 8], 0.0)]) == [0, 1]


def tipping_leads(
    student: Student, cases: list[tuple[float, tuple[int, int], float]]
) -> list[float]:
    """For a value, two counts and a c: by how much must the second action lead, to be chosen?"""
    as_sums = divides_by_counts(student)
    leads, stride = [0.0] * len(cases), 32.0
    for _ in range(19):  # a bisection of all the cases at once
        nodes = [
            (np.multiply([value, value + lead], counts if as_sums else 1).tolist(), counts, c)
            for lead, (value, counts, c) in zip(leads, cases, strict=True)
        ]
        chosen = picks(student, nodes)
        leads = [x - stride if a else x + stride for x, a in zip(leads, chosen, strict=True)]
        stride /= 2
    return leads


def close(x: float, y: float) -> bool:
    return math.isclose(x, y, rel_tol=0.004, abs_tol=0.0004)


def bonus_faults(leads: list[float]) -> list[str] | None:
    """The fewest slips in the formula that would give these leads at COUNTS."""
    totals: list[tuple[str, Any]] = [
        ("", lambda n, both: sum(both)),
        ("total-plus-one", lambda n, both: sum(both) + 1),
        ("own-count-under-the-log", lambda n, both: n),
        ("wrong-total", lambda n, both: max(both)),
        ("wrong-total", lambda n, both: len(both)),
    ]
    forms: list[tuple[str, Any]] = [
        ("", lambda total, n: (math.log(total) / n) ** 0.5),
        ("no-logarithm", lambda total, n: (total / n) ** 0.5),
        ("no-logarithm", lambda total, n: total**0.5 / n),
        ("wrong-root", lambda total, n: math.log(total) / n),
        ("wrong-root", lambda total, n: math.log(total) ** 0.5 / n),
        ("wrong-root", lambda total, n: math.log(total) / n**0.5),
        ("log-of-the-fraction", lambda total, n: max(0, math.log(total / n)) ** 0.5),
    ]
    bases = [("", 1), ("log-base", math.log10(math.e)), ("log-base", math.log2(math.e))]
    factors = [
        ([base, "two-under-the-root" * (two - 1)], (scale * two) ** 0.5)
        for (base, scale), two in product(bases, (1, 2))
    ]
    fits = []
    for (total, total_of), (form, bonus), extra in product(totals, forms, (0, 1)):
        bonuses = [[bonus(total_of(n, both), n + extra) for n in both] for both in COUNTS]
        gaps = [first - second for first, second in bonuses]
        factor = leads[0] / gaps[0] if gaps[0] else 0
        if factor and all(close(x, factor * gap) for x, gap in zip(leads, gaps, strict=True)):
            slips = next((s for s, k in factors if close(abs(factor), k)), ["bonus-factor"])
            names = [total, form, "count-plus-one" * extra, *slips, "subtracted" * (factor < 0)]
            fits.append([name for name in names if name])
    return min(fits, key=len, default=None)


@tags("ucb_action", "scores", "untried")
def ucb_result(student: Student) -> Iterator[Hint]:
    nodes = [([10.5, 30.5, 20.5], [2, 2, 2], 1.0), ([20.5, 30.5, 10.5], [2, 2, 2], 1.0)] * 4
    chosen = picks(student, nodes)
    if any(type(a) is not int for a in chosen):
        yield Hint(
            "not-an-action",
            "ucb_action does not return an integer. Return the action with the highest score, not "
            "the score.",
            "Choosing within the tree",
        )
    elif chosen == [0, 2] * 4:
        yield Hint(
            "lowest-score",
            "You take the action with the lowest value, when the counts are equal. Take the "
            "highest score.",
            "Choosing within the tree",
        )
    elif not takes_the_highest(student, lead=10):
        yield Hint(
            "not-the-highest",
            "Even when the counts are equal, you do not always take the action with the highest "
            "value.",
            "Choosing within the tree",
        )


@tags("ucb_action", "untried")
def untried(student: Student) -> Iterator[Hint]:
    if picks(student, [([0, 9, 5], [2, 2, 2], 1.0), ([1, 9, 5], [2, 2, 2], 1.0)]) == [0, 1]:
        yield Hint(
            "zero-value-untried",
            "You take an action with a value of 0 to be untried. It is the count that tells.",
            "Choosing within the tree",
        )
    counts = [[3, 0, 1], [0, 2, 5], [4, 1, 0], [1, 0, 0]]
    nodes = [
        ([worth * n for n in tries], tries, c)
        for tries, worth, c in product(counts, (1e15, -1e15), (0.0, 1.0))
    ]
    try:
        chosen = picks(student, nodes)
    except Failure as failure:
        if failure.kind != "raised":
            raise
        picks(student, [([1, 2], [1, 3], 1.0)])  # the control, which must not raise
        yield Hint(
            "untried-raises",
            "You raise an error only when an action is untried. Deal with counts of 0 before any "
            "score is worked out.",
            "Choosing within the tree",
        )
        return
    if any(tries[a] for a, (_, tries, _) in zip(chosen, nodes, strict=True)):
        yield Hint(
            "untried-not-first",
            "You can choose a tried action while another is untried. An untried one comes first, "
            "whatever the values and c are.",
            "Choosing within the tree",
        )


@tags("ucb_action", "scores")
def comparison(student: Student) -> Iterator[Hint]:
    if not takes_the_highest(student, lead=10):
        return
    if not takes_the_highest(student, lead=1e14, level=-1e15):
        yield Hint(
            "best-score-starts-at-zero",
            "You miss the highest score when all are very negative. A running maximum must not "
            "start at 0, or at any fixed number.",
            "Choosing within the tree",
        )
    if not takes_the_highest(student, lead=0.1, level=50):
        yield Hint(
            "integer-scores",
            "You cannot tell apart scores that differ by 0.1. An array made like the counts holds "
            "only whole numbers.",
            "Choosing within the tree",
        )
    elif not (
        takes_the_highest(student, 1e-6, level=50) and takes_the_highest(student, 2e-8, level=2)
    ):
        yield Hint(
            "near-ties",
            "You treat scores that are merely close as tied. Only those within 1e-9 of the "
            "highest are, so do not round them.",
            "Choosing within the tree",
        )
    if divides_by_counts(student):
        yield Hint(
            "values-divided-by-counts",
            "You divide each value by its count. The values are means already.",
            "Choosing within the tree",
        )


@tags("ucb_action", "scores")
def bonus(student: Student) -> Iterator[Hint]:
    if not takes_the_highest(student, lead=0.001, level=9):
        return
    cases = [*((9.0, n, 1.0) for n in COUNTS), (9.0, COUNTS[0], 4.0), (18.0, COUNTS[0], 1.0)]
    *leads, with_c_4, with_higher_values = tipping_leads(student, cases)
    if not close(with_higher_values, leads[0]):
        yield Hint(
            "bonus-not-added",
            "Raising every value by the same amount changes your choice. The bonus is added to "
            "the value, and does not multiply it.",
            "Choosing within the tree",
        )
        return
    if all(close(lead, 0) for lead in [*leads, with_c_4]):
        yield Hint(
            "no-bonus",
            "How often an action has been tried makes no difference to your choice. The bonus is "
            "divided by the action's own count.",
            "Choosing within the tree",
        )
        return
    if close(with_c_4, leads[0]):
        yield Hint(
            "c-ignored",
            "The size of c makes no difference to your choice. It multiplies the bonus.",
            "Choosing within the tree",
        )
    elif close(with_c_4, 2 * leads[0]):
        yield Hint(
            "c-under-the-root",
            "You put c under the square root. It multiplies the whole root.",
            "Choosing within the tree",
        )
    elif not close(with_c_4, 4 * leads[0]):
        yield Hint(
            "c-misplaced",
            "Your bonus is not proportional to c. It multiplies the bonus once, and not the value.",
            "Choosing within the tree",
        )
    faults = bonus_faults(leads)
    if "subtracted" in (faults or []) or (faults is None and max(leads) < 0):
        yield Hint(
            "bonus-favours-the-tried",
            "Your bonus favours the action that has been tried more. It is added to the value, "
            "and shrinks as the count grows.",
            "Choosing within the tree",
        )
    elif faults is None:
        yield Hint(
            "wrong-bonus",
            "You take the highest value when the counts are equal, but your bonus for unequal "
            "counts is not the formula's.",
            "Choosing within the tree",
        )
    yield from worded(faults or [], HINTS)


@tags("ucb_action", "untried", "seeds")
def ucb_side_effects(student: Student) -> Iterator[Hint]:
    changed = drew = False
    for tries in ([2, 0, 0], [2, 2, 2]):
        values, counts = np.ones(3), np.array(tries, np.int64)
        student.call("ucb_action", values, counts, 1.0, student.rng())
        changed |= counts.tolist() != tries or values.tolist() != [1, 1, 1]
        drew |= bool(student.global_draws)
    if changed:
        yield Hint(
            "changes-the-node",
            "ucb_action changes the values or the counts that it was given. Work out the scores "
            "in a new array.",
            "Choosing within the tree",
        )
    if drew:
        yield Hint(
            "ucb-global-randomness",
            "ucb_action draws from a generator other than rng, so equal seeds give different "
            "choices.",
            "Choosing within the tree",
        )


PROBES = [ucb_result, untried, comparison, bonus, ucb_side_effects]
