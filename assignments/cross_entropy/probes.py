"""Experiments that name mistakes in cross_entropy.py. Those on the search itself are here."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Student, same

from ..shared.discounts import near
from . import policy_probes, refit_probes
from .cases import SETTINGS, best_at
from .trials import (
    episodes_played,
    moves_the_table,
    plays_the_population,
    rising,
    search,
    share_seen,
    staying_put,
)

PROBES = [*policy_probes.PROBES, *refit_probes.PROBES]
# The rules of the functions that the search calls, on which most of these experiments rest.
EARLIER_RULES = (
    "episodes",
    "means",
    "returns",
    "rows",
    "chances",
    "independence",
    "ranking",
    "shares",
    "smoothing",
)


@tags("cross_entropy_search", "budget", "elites", "table", "result", "seeds", *EARLIER_RULES)
def errors(student: Student) -> Iterator[str]:
    try:
        search(student, rising(9), iterations=2)
    except Failure as failure:
        search(student, rising(9), iterations=0)  # the control, which must not raise
        if "'NoneType' object" in failure.headline:
            yield "uses-the-result-of-refit"
        elif re.search(r"int(64)?' object is not iterable", failure.headline):
            yield "positions-for-policies"


@tags("cross_entropy_search", "budget", "elites", "table", "result", *EARLIER_RULES)
def budget(student: Student) -> Iterator[str]:
    def count(iterations: int = 3, population: int = 5, episodes: int = 1, **more: Any) -> int:
        sizes = {"iterations": iterations, "population": population, "episodes": episodes}
        return episodes_played(student, **sizes, **more)

    if search(student, rising(9)).tape.overran:
        yield "episode-overrun"
        return
    usual = count()
    each = count(iterations=4) - usual
    if count(episodes=2) == usual:
        yield "episodes-ignored"
    elif not each or usual != 3 * each:
        more_with_population = count(population=6) - usual
        if each and usual - 3 * each > 0 and more_with_population == 3:
            yield "extra-episodes"
        else:
            yield "wrong-number-of-iterations"
    elif each != 5 or count(episodes=2) != 30:
        yield "wrong-episodes-per-iteration"
    # Every policy is the same here, and every score.
    settled = np.eye(2)[:1]
    if len(search(student, [[1.0]], settled, population=5).played) < count(iterations=1):
        yield "repeats-not-scored"
    elif (
        len(search(student, [[1.0]], settled, iterations=30, population=2).played)
        < len(search(student, [[1.0]], settled, iterations=1, population=2).played) + 27
    ):
        yield "stops-when-settled"


@tags("cross_entropy_search", "sampling", "table", "elites", *EARLIER_RULES)
def sampling(student: Student) -> Iterator[str]:
    run = search(student, rising(20), iterations=2, population=4, alpha=0.9)
    first, second = run.played[:4], run.played[4:8]
    if len({*map(tuple, first)}) == 1 and 4 <= len(run.played) <= 12:
        yield "one-policy-for-all"
        return
    pairs = search(student, rising(20), episodes=2).played
    if len(pairs) == 8 and pairs[:4] == pairs[4:]:
        yield "episodes-interleaved"
    elif (len(pairs) == 8 and pairs[0] != pairs[1]) or len(set(staying_put(student))) > 1:
        yield "actions-drawn-again"
    if len(run.played) != 8:
        return
    if not same(run.tape.tables[0], run.tape.tables[3]):
        yield "refits-while-scoring"
    elif first == second:
        yield "population-drawn-once"
    elif share_seen(second, first) < 0.7 and (
        run.tape.table.max() > 0.5 or not moves_the_table(student)
    ):
        yield "samples-the-first-table"
    else:
        run = search(student, rising(20), iterations=2, alpha=0.01)
        if run.tape.table.max() < 0.2 and any(p in run.played[:4] for p in run.played[4:]):
            yield "policies-carried-over"


@tags("cross_entropy_search", "table", "elites", "result", *EARLIER_RULES)
def table_used(student: Student) -> Iterator[str]:
    if not moves_the_table(student):
        yield "searches-a-copy"
    certain = search(student, rising(9), np.eye(8), iterations=2)
    if any(policy != [*range(8)] for policy in certain.played[:2]):
        yield "first-table-ignored"


@tags("cross_entropy_search", "elites", "table", *EARLIER_RULES)
def scoring(student: Student) -> Iterator[str]:
    if not plays_the_population(student):
        return
    winner = search(student, [[3.0], [9.0], [1.0], [4.0], [5.0], [6.0]], population=5).favourite()
    if winner == 2:
        yield "moves-towards-the-worst"
    elif winner not in (1, None):
        yield "wrong-elites"
    if winner != 1:
        return
    alpha, gamma = 0.25, 0.6
    discounts = [gamma, alpha, 1.0, 0.0, 0.45, 0.75]
    rewards = [best_at(discount) for discount in discounts]
    winner = search(student, rewards, population=6, alpha=alpha, gamma=gamma).favourite()
    if winner == 1:
        yield "alpha-for-gamma"
    elif winner not in (0, None):
        yield "search-undiscounted"
    # Integer rewards give fractions only by the discount, so they need that to be right.
    fractions = [[0, k] if winner == 0 else [k / 8, 0] for k in (2, 5, 1, 3)]
    if search(student, fractions, gamma=0.125).favourite() not in (1, None):
        yield "integer-scores"
    # The first is best by the mean of two episodes, and each other by one of them.
    two_each = [[5.0], [5.0], [9.0], [0.0], [0.0], [9.0]]
    run = search(student, two_each, population=3, episodes=2)
    if len(run.played) == 6 and run.played[0] == run.played[1] and run.favourite() in (3, 5):
        yield "not-the-mean-return"
    # Every policy of the second iteration scores below the best of the first.
    falling = [[90.0], [3.0], [2.0], [1.0], [4.0], [5.0], [8.0], [6.0]]
    run = search(student, falling, iterations=2, alpha=0.01)
    if len(run.played) == 8 and run.moved and run.played[6] != run.played[0]:
        gained = run.tape.table > run.tape.tables[4]
        if (
            not same(run.tape.tables[4], run.first_table)
            and not gained[range(8), run.played[6]].all()
        ):
            yield "elites-of-all-time"


@tags("cross_entropy_search", "table", "elites", *EARLIER_RULES)
def refitting(student: Student) -> Iterator[str]:
    if not plays_the_population(student):
        return
    # An action that no elite takes shows how much of the old table is kept.
    run = search(student, rising(9), iterations=2, n_elites=2, alpha=0.3, gamma=0.8)
    if not run.moved or len(run.played) != 8:
        return
    tables = [run.first_table, run.tape.tables[4], run.tape.table]
    steps = [1 - (tables[k + 1] / tables[k]).min() for k in (0, 1)]
    if near(steps[0], 0) or not same(run.tape.tables[0], run.tape.tables[3]):
        return
    if near(steps[0], 0.8):
        yield "gamma-for-alpha"
    elif not near(steps[0], 0.3):
        yield "wrong-step-size"
    elif not near(steps[1], 0.3):
        yield "step-size-changes"
    run = search(student, rising(9), population=7, n_elites=3)
    gained = run.tape.table > run.first_table * (1 - SETTINGS["alpha"]) + 1e-9
    elites = sum(gained[range(8), policy].all() for policy in run.played)
    if near(steps[0], 0.3) and elites not in (0, 3):
        yield "n-elites-ignored"


@tags("cross_entropy_search", "result")
def result(student: Student) -> Iterator[str]:
    # Action 1 stays the most probable in every state, whatever is played.
    table = np.array([[0.2, 0.4, 0.3, 0.1]] * 12)
    run = search(student, rising(9), table, iterations=2, alpha=0.01)
    if run.tape.overran:
        return
    if np.shape(run.result) != (12,):
        yield "result-not-a-policy"
    elif run.tape.table.argmax(axis=1).tolist() != [1] * 12:
        return
    elif run.result in run.played and run.result != [1] * 12:
        yield "returns-the-luckiest"
    elif len(set(run.result)) > 1:
        yield "returns-a-sample"
    elif run.result != [1] * 12:
        yield "result-not-the-likeliest"
    elif (run := search(student, rising(9), table, alpha=0.9)).moved and run.result == [1] * 12:
        yield "result-from-an-old-table"


@tags("cross_entropy_search", "seeds")
def randomness(student: Student) -> Iterator[str]:
    first = search(student, rising(9), rng=np.random.default_rng(1)).played
    if student.global_draws:
        yield "search-global-generator"
    elif (
        len(set(first[0])) > 1
        and first == search(student, rising(9), rng=np.random.default_rng(2)).played
    ):
        yield "search-own-seed"
