"""Experiments that name mistakes in cross_entropy.py. Those on the search itself are here."""

import re
from collections.abc import Iterator

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Student, same

from ..policy_evaluation.cases import LONG, episode
from ..shared.discounts import all_near, near
from ..shared.worlds import Move
from . import policy_probes, refit_probes
from .cases import SETTINGS, best_at
from .trials import (
    moves_the_table,
    played_on,
    plays_the_population,
    rising,
    search,
    share_seen,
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
    def count(iterations: int, population: int, episodes: int = 1) -> int:
        sizes = {"iterations": iterations, "population": population, "episodes": episodes}
        return len(search(student, rising(99), alpha=0.01, **sizes).played)

    if search(student, rising(9)).tape.overran:
        return
    iterations, population = 3, 5
    usual = count(iterations, population)
    each = count(iterations + 1, population) - usual
    if count(iterations, population, episodes=2) == usual:
        yield "episodes-ignored"
    elif not each or usual != iterations * each:
        grows_with_population = count(iterations, population + 1) - usual
        is_extra = each and usual > iterations * each and grows_with_population == iterations
        yield "extra-episodes" if is_extra else "wrong-number-of-iterations"
    elif each != population or count(iterations, population, episodes=2) != 2 * usual:
        yield "extra-episodes" if each > population else "too-few-episodes"
    # Every policy is the same here, and every score.
    settled = np.eye(2)[:1]
    if len(search(student, [[1.0]], settled, population=population).played) < count(1, population):
        yield "too-few-episodes"
    elif len(search(student, [[1.0]], settled, iterations=30, population=2).played) < count(30, 2):
        yield "stops-when-settled"


@tags("cross_entropy_search", "budget", "episodes")
def playing(student: Student) -> Iterator[str]:
    """For a search that plays its episodes itself, and not by evaluate_policy."""
    usual = played_on(student, episode([0], [1.0]))
    if any(seed is not None for seed in usual.resets):
        yield "seeds-the-reset"
    if usual.overran:
        return
    if played_on(student, (0, [Move(1, 1.0, truncated=True)])).overran:
        yield "runs-past-truncation"
    if len(played_on(student, episode([0] * LONG, [0] * LONG), population=1).actions[0]) < LONG:
        yield "caps-the-episode"


@tags("cross_entropy_search", "sampling", "table", "elites", *EARLIER_RULES)
def sampling(student: Student) -> Iterator[str]:
    run = search(student, rising(20), iterations=2, population=4, alpha=0.9)
    first, second = run.played[:4], run.played[4:8]
    if len({*map(tuple, first)}) == 1 and 4 <= len(run.played) <= 12:
        yield "one-policy-for-all"
        return
    pairs = search(student, rising(20), episodes=2).played
    staying_put = played_on(student, episode([0] * 12, [0] * 12)).actions[0]
    if (len(pairs) == 8 and pairs[0] not in pairs[1:]) or len(set(staying_put)) > 1:
        yield "actions-drawn-again"
        return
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
    if winner not in (1, None):
        yield "wrong-elites"
    if winner != 1:
        return
    alpha, gamma = 0.25, 0.6
    discounts = [gamma, alpha, 1.0, 0.0, 0.45, 0.75]
    rewards = [best_at(discount) for discount in discounts]
    winner = search(student, rewards, population=6, alpha=alpha, gamma=gamma).favourite()
    if winner == 1:
        yield "alpha-and-gamma-swapped"
    elif winner not in (0, None):
        yield "no-discount"
    # Integer rewards give fractions only by the discount, so they need that to be right.
    fractions = [[0, k] if winner == 0 else [k / 8, 0] for k in (2, 5, 1, 3)]
    if search(student, fractions, gamma=0.125).favourite() not in (1, None):
        yield "whole-numbers"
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
    alpha, gamma = 0.3, 0.8
    run = search(student, rising(9), iterations=2, n_elites=2, alpha=alpha, gamma=gamma)
    if not run.moved or len(run.played) != 8:
        return
    tables = [run.first_table, run.tape.tables[4], run.tape.table]
    steps = [1 - (tables[k + 1] / tables[k]).min() for k in (0, 1)]
    if near(steps[0], 0) or not same(run.tape.tables[0], run.tape.tables[3]):
        return
    if near(steps[0], gamma):
        yield "alpha-and-gamma-swapped"
    elif not all_near(steps, alpha):
        yield "wrong-step-size"
    run = search(student, rising(9), population=7, n_elites=3)
    gained = run.tape.table > run.first_table * (1 - SETTINGS["alpha"]) + 1e-9
    elites = sum(gained[range(8), policy].all() for policy in run.played)
    if near(steps[0], alpha) and elites not in (0, 3):
        yield "n-elites-ignored"


@tags("cross_entropy_search", "result")
def result(student: Student) -> Iterator[str]:
    # Action 1 stays the most probable in every state, whatever is played.
    table = np.array([[0.2, 0.4, 0.3, 0.1]] * 12)
    run = search(student, rising(9), table, iterations=2, alpha=0.01)
    likeliest = table.argmax(axis=1).tolist()
    if run.tape.overran or run.tape.table.argmax(axis=1).tolist() != likeliest:
        return
    if run.result != likeliest:
        yield "returns-the-luckiest" if run.result in run.played else "result-not-the-likeliest"


@tags("cross_entropy_search", "seeds")
def randomness(student: Student) -> Iterator[str]:
    first = search(student, rising(9), rng=np.random.default_rng(1)).played
    if student.global_draws:
        yield "global-random"
    elif (
        len(set(first[0])) > 1
        and first == search(student, rising(9), rng=np.random.default_rng(2)).played
    ):
        yield "fixed-seed"
