"""Experiments that name mistakes in cross_entropy.py. Those on the search itself are here."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Student, same

from ..policy_evaluation.cases import LONG, episode
from ..shared.discounts import all_near, near
from ..shared.worlds import Move
from . import policy_probes, refit_probes
from .cases import SETTINGS
from .trials import (
    gains,
    moves_the_table,
    played_on,
    plays_the_population,
    rising,
    search,
    takes_after,
)

PROBES = [*policy_probes.PROBES, *refit_probes.PROBES]
SIZE = int(SETTINGS["population"])


@tags("cross_entropy_search", "budget", "elites", "table", "result", "seeds")
def errors(student: Student) -> Iterator[str]:
    try:
        search(student, rising(9), iterations=2)
    except Failure as failure:
        search(student, rising(9), iterations=0)  # the control, which must not raise
        if "'NoneType' object" in failure.headline:
            yield "uses-the-result-of-refit"
        elif re.search(r"int(64)?' object is not iterable", failure.headline):
            yield "positions-for-policies"


@tags("cross_entropy_search", "budget", "elites", "table", "result")
def budget(student: Student) -> Iterator[str]:
    def count(iterations: int, population: int, episodes: int = 1) -> int:
        sizes: Any = {"iterations": iterations, "population": population, "episodes": episodes}
        return len(search(student, rising(99), alpha=0.01, **sizes).played)

    if search(student, rising(9)).tape.overran:
        return
    iterations, population = 3, 5
    usual = count(iterations, population)
    each = count(iterations + 1, population) - usual
    if count(iterations, population, episodes=2) == usual:
        yield "episodes-ignored"
        # With one more in the population, each iteration plays one more: the rest are extra.
        if count(iterations, population + 1) - usual == iterations and each >= population:
            yield from ["extra-episodes"] * (usual > iterations * each or each > population)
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


@tags("cross_entropy_search", "budget")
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


@tags("cross_entropy_search", "sampling", "table", "elites")
def sampling(student: Student) -> Iterator[str]:
    run = search(student, rising(20), iterations=2, alpha=0.9)
    first, second = run.played[:SIZE], run.played[SIZE:]
    if first == [first[0]] * SIZE and len(second) <= 2 * SIZE:
        yield "one-policy-for-all"
        return
    pairs = search(student, rising(20), episodes=2).played
    staying_put = played_on(student, episode([0] * 12, [0] * 12)).actions[0]
    if (len(pairs) == 2 * SIZE and pairs[0] not in pairs[1:]) or len(set(staying_put)) > 1:
        yield "actions-drawn-again"
    elif len(second) != SIZE:
        # Other episodes may come between the two populations.
        again = any(second[k : k + SIZE] == first for k in range(len(second)))
        if again and len(search(student, rising(20)).played) < 2 * SIZE:
            yield "population-drawn-once"
    elif not same(run.tape.tables[0], run.tape.tables[SIZE - 1]):
        yield "refits-while-scoring"
    elif first == second:
        yield "population-drawn-once"
    elif not takes_after(second, first) and (run.has_settled or not moves_the_table(student)):
        yield "samples-the-first-table"
    elif not (run := search(student, rising(20), iterations=2, alpha=0.01)).has_settled:
        yield from ["policies-carried-over"] * any(
            p in run.played[:SIZE] for p in run.played[SIZE:]
        )


def ignores_the_first_table(student: Student) -> bool:
    certain = search(student, rising(9), np.eye(SIZE), iterations=2)
    return any(policy != [*range(SIZE)] for policy in certain.played[:2])


@tags("cross_entropy_search", "table", "elites", "result")
def table_used(student: Student) -> Iterator[str]:
    if not moves_the_table(student):
        yield "searches-a-copy"
    if ignores_the_first_table(student):
        yield "first-table-ignored"


@tags("cross_entropy_search", "elites", "table")
def scoring(student: Student) -> Iterator[str]:
    if not plays_the_population(student):
        return
    paid = [[3.0], [9.0], [1.0], [4.0], [5.0]]
    winner = search(student, paid, population=len(paid)).favourite()
    if winner != 1:
        # An episode beyond the population's may only be trying out the result.
        yield from ["wrong-elites"] * (winner in range(len(paid)))
        return
    if search(student, [[k / 8] for k in (2, 5, 1, 3)]).favourite() not in (1, None):
        yield "whole-numbers"
    # Every policy of the second iteration scores below the best of the first.
    falling = [[90.0], [3.0], [2.0], [1.0], [4.0], [5.0], [8.0], [6.0]]
    run = search(student, falling, iterations=2, alpha=0.01)
    if len(run.played) == len(falling) and not same(run.tape.tables[SIZE], run.first_table):
        best = run.played[falling.index(max(falling[SIZE:]))]
        if best != run.played[0] and not gains(best, run.tape.tables[SIZE], run.tape.table):
            yield "elites-of-all-time"


@tags("cross_entropy_search", "elites", "table")
def discount(student: Student) -> Iterator[str]:
    low, high = 0.1, 0.9

    def favoured(gamma: float = high, alpha: float = high, sign: int = 1) -> object:
        """The first episode is the best at a high discount, and the last at a low one."""
        rewards = [[sign * k, -2 * sign * k] for k in range(1, 99)]
        run = search(student, rewards, gamma=gamma, alpha=alpha, rng=np.random.default_rng(1))
        return run.tape.table.argmax(axis=1).tolist() if run.moved else run.result

    if favoured(gamma=low) == (usual := favoured()) != favoured(sign=-1):
        yield "no-discount" if favoured(alpha=low) == usual else "alpha-and-gamma-swapped"


@tags("cross_entropy_search", "table", "elites")
def refitting(student: Student) -> Iterator[str]:
    if not plays_the_population(student):
        return
    # An action that no elite takes shows how much of the old table is kept.
    alpha, gamma = 0.3, 0.8
    run = search(student, rising(9), iterations=2, n_elites=2, alpha=alpha, gamma=gamma)
    if not run.moved or len(run.played) != 2 * SIZE:
        return
    tables = [run.first_table, run.tape.tables[SIZE], run.tape.table]
    steps = [1 - (tables[k + 1] / tables[k]).min() for k in (0, 1)]
    if near(steps[0], 0) or not same(run.tape.tables[0], run.tape.tables[SIZE - 1]):
        return
    if near(steps[0], gamma):
        yield "alpha-and-gamma-swapped"
    elif not all_near(steps, alpha):
        yield "wrong-step-size"
    elif search(student, rising(9), alpha=1.0).tape.table.min() > 0:
        yield "floor-or-noise"
    n_elites = 3
    run = search(student, rising(9), population=7, n_elites=n_elites, alpha=alpha)
    elites = sum(gains(p, (1 - alpha) * run.first_table, run.tape.table) for p in run.played)
    if near(steps[0], alpha) and elites not in (0, n_elites):
        yield "n-elites-ignored"


@tags("cross_entropy_search", "result")
def result(student: Student) -> Iterator[str]:
    # Action 1 stays the most probable in every state, whatever is played.
    table = np.array([[0.2, 0.4, 0.3, 0.1]] * 12)
    run = search(student, rising(9), table, iterations=2, alpha=0.01)
    likeliest = table.argmax(axis=1).tolist()
    if run.tape.overran or run.tape.table.argmax(axis=1).tolist() != likeliest:
        return
    if run.result != likeliest and not ignores_the_first_table(student):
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
