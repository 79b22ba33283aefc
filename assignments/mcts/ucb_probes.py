"""Experiments that name mistakes in ucb_action."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Call, Failure, Student

Node = tuple[Sequence[float], Sequence[int], float]  # values, counts and c
COUNTS = [(1, 3), (2, 9), (10, 90)]  # at which the bonus is measured


def picks(student: Student, nodes: Sequence[Node]) -> list[Any]:
    """The action chosen at each node. With one seed, probes agree on code that picks by chance."""
    rng, module = np.random.default_rng(0), student.modules["ucb_action"]
    arguments = [(np.array(v, float), np.array(n, np.int64), c, rng) for v, n, c in nodes]
    return student.script(*(Call("ucb_action", given, module=module) for given in arguments))


def takes_the_highest(student: Student, lead: float, level: float = 0) -> bool:
    """With equal counts the bonus makes no difference, whatever its formula."""
    orders = [(1, 3, 2), (3, 2, 1), (2, 1, 3)] * 30
    nodes = [([level + lead * k for k in order], [2, 2, 2], 1.0) for order in orders]
    return picks(student, nodes) == [order.index(3) for order in orders]


def divides_by_counts(student: Student) -> bool:
    """The choice then tips at 4 times the value, or at 3 if each count has 1 added."""
    return picks(student, [([1e6, 1e6 * times], [2, 8], 0.0) for times in (2.9, 4.1)]) == [0, 1]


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


def bonus_faults(leads: list[float]) -> set[str]:
    """The fewest slips in the formula that would give these leads at COUNTS."""
    totals: list[tuple[str, Any]] = [
        ("", lambda n, both: sum(both)),
        ("adds-one-to-a-count", lambda n, both: sum(both) + 1),
        ("wrong-total", lambda n, both: n),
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
    ]
    fits = []
    for (total, total_of), (form, bonus), extra in product(totals, forms, (0, 1)):
        bonuses = [[bonus(total_of(n, both), n + extra) for n in both] for both in COUNTS]
        gaps = [first - second for first, second in bonuses]
        factor = leads[0] / gaps[0] if gaps[0] else 0
        if factor and all(close(x, factor * gap) for x, gap in zip(leads, gaps, strict=True)):
            slips = {
                "adds-one-to-a-count": extra,
                "bonus-factor": not close(abs(factor), 1),
                "bonus-favours-the-tried": factor < 0,
            }
            fits.append({total, form, *(id for id in slips if slips[id])} - {""})
    unknown = "bonus-favours-the-tried" if max(leads) < 0 else "wrong-bonus"
    return min(fits, key=len, default={unknown})


@tags("ucb_action", "scores", "untried")
def ucb_result(student: Student) -> Iterator[str]:
    nodes = [([10.5, 30.5, 20.5], [2, 2, 2], 1.0)]
    if any(type(a) is not int for a in picks(student, nodes)):
        yield "not-an-action"
    elif not takes_the_highest(student, lead=10):
        yield "not-the-highest"


@tags("ucb_action", "untried")
def untried(student: Student) -> Iterator[str]:
    if picks(student, [([0, 9, 5], [2, 2, 2], 1.0), ([1, 9, 5], [2, 2, 2], 1.0)]) == [0, 1]:
        yield "zero-value-untried"
        return
    counts = [[3, 0, 1], [0, 2, 5], [4, 1, 0], [1, 0, 0], [0, 0, 0]]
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
        yield "untried-not-first"
        return
    if any(tries[a] for a, (_, tries, _) in zip(chosen, nodes, strict=True)):
        yield "untried-not-first"


@tags("ucb_action", "scores")
def comparison(student: Student) -> Iterator[str]:
    if not takes_the_highest(student, lead=10):
        return
    if not takes_the_highest(student, lead=1e14, level=-1e15):
        yield "best-starts-at-zero"
    if not all(takes_the_highest(student, lead, level) for lead, level in [(1e-6, 50), (2e-8, 2)]):
        yield "near-ties"
    if divides_by_counts(student):
        yield "values-divided-by-counts"


@tags("ucb_action", "scores")
def bonus(student: Student) -> Iterator[str]:
    if not takes_the_highest(student, lead=0.001, level=9):
        return
    cases = [*((9.0, n, 1.0) for n in COUNTS), (9.0, COUNTS[0], 4.0), (18.0, COUNTS[0], 1.0)]
    *leads, with_c_4, with_higher_values = tipping_leads(student, cases)
    # A lead at the end of the bisection's range was not measured.
    if not close(with_higher_values, leads[0]) or abs(with_c_4) > 63:
        yield "wrong-bonus"
    elif all(close(lead, 0) for lead in [*leads, with_c_4]):
        yield "no-bonus"
    elif close(with_c_4, 4 * leads[0]):
        yield from sorted(bonus_faults(leads))
    else:  # a constant in place of c is the same mistake
        yield "c-ignored" if close(with_c_4, leads[0]) else "c-misplaced"
        yield from sorted(bonus_faults(leads) - {"bonus-factor"})


@tags("ucb_action", "untried", "seeds")
def ucb_side_effects(student: Student) -> Iterator[str]:
    changed = drew = False
    for tries in ([2, 0, 0], [2, 2, 2]):
        values, counts = np.ones(3), np.array(tries, np.int64)
        student.call("ucb_action", values, counts, 1.0, student.rng())
        changed |= counts.tolist() != tries or values.tolist() != [1, 1, 1]
        drew |= bool(student.global_draws)
    if changed:
        yield "changes-the-node"
    if drew:
        yield "global-random"


PROBES = [ucb_result, untried, comparison, bonus, ucb_side_effects]
