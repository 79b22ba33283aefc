"""Experiments that name mistakes in cross_entropy.py. Those on the search itself are here."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Hint, Student, same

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
def errors(student: Student) -> Iterator[Hint]:
    try:
        search(student, rising(9), iterations=2)
    except Failure as failure:
        search(student, rising(9), iterations=0)  # the control, which must not raise
        if "'NoneType' object" in failure.headline:
            yield Hint(
                "uses-the-result-of-refit",
                "Your search comes upon None where it needs an array. refit returns nothing, so "
                "do not assign its result: it changes the table in place.",
                "Refitting",
            )
        elif re.search(r"int(64)?' object is not iterable", failure.headline):
            yield Hint(
                "positions-for-policies",
                "Your search has an integer where it needs a policy. select_elites gives "
                "positions, and refit takes the policies at those positions.",
                "The search",
            )


@tags("cross_entropy_search", "budget", "elites", "table", "result", *EARLIER_RULES)
def budget(student: Student) -> Iterator[Hint]:
    def count(iterations: int = 3, population: int = 5, episodes: int = 1, **more: Any) -> int:
        sizes = {"iterations": iterations, "population": population, "episodes": episodes}
        return episodes_played(student, **sizes, **more)

    if search(student, rising(9)).tape.overran:
        yield Hint(
            "episode-overrun",
            "You take a step with no episode under way. Score each policy with evaluate_policy, "
            "which resets and heeds both flags.",
            "The search",
        )
        return
    usual = count()
    each = count(iterations=4) - usual
    if count(episodes=2) == usual:
        yield Hint(
            "episodes-ignored",
            "You score each policy on the same number of episodes, however many are asked for.",
            "The search",
        )
    elif not each or usual != 3 * each:
        more_with_population = count(population=6) - usual
        if each and usual - 3 * each > 0 and more_with_population == 3:
            yield Hint(
                "extra-episodes",
                "You play episodes outside the iterations, to try out a policy before or after. "
                "The search plays no others.",
                "The search",
            )
        else:
            yield Hint(
                "wrong-number-of-iterations",
                "You do not run exactly the iterations that were asked for.",
                "The search",
            )
    elif each != 5 or count(episodes=2) != 30:
        yield Hint(
            "wrong-episodes-per-iteration",
            "An iteration does not play population times episodes episodes. Score each new policy "
            "once, and nothing else.",
            "The search",
        )
    # Every policy is the same here, and every score.
    settled = np.eye(2)[:1]
    if len(search(student, [[1.0]], settled, population=5).played) < count(iterations=1):
        yield Hint(
            "repeats-not-scored",
            "You do not score a policy again when it comes up twice. In a random world, each "
            "needs episodes of its own.",
            "The search",
        )
    elif (
        len(search(student, [[1.0]], settled, iterations=30, population=2).played)
        < len(search(student, [[1.0]], settled, iterations=1, population=2).played) + 27
    ):
        yield Hint(
            "stops-when-settled",
            "You stop early once the table or the scores have settled. Run every iteration that "
            "was asked for.",
            "The search",
        )


@tags("cross_entropy_search", "sampling", "table", "elites", *EARLIER_RULES)
def sampling(student: Student) -> Iterator[Hint]:
    run = search(student, rising(20), iterations=2, population=4, alpha=0.9)
    first, second = run.played[:4], run.played[4:8]
    if len({*map(tuple, first)}) == 1 and 4 <= len(run.played) <= 12:
        yield Hint(
            "one-policy-for-all",
            "Every policy of an iteration is the same. Each is a new draw from the table.",
            "The search",
        )
        return
    pairs = search(student, rising(20), episodes=2).played
    if len(pairs) == 8 and pairs[:4] == pairs[4:]:
        yield Hint(
            "episodes-interleaved",
            "You take turns between the policies. Play all of one policy's episodes before the "
            "next one's.",
            "The search",
        )
    elif (len(pairs) == 8 and pairs[0] != pairs[1]) or len(set(staying_put(student))) > 1:
        yield Hint(
            "actions-drawn-again",
            "One policy takes different actions in the same state. Draw a policy once, and keep "
            "it for all the steps of all its episodes.",
            "The search",
        )
    if len(run.played) != 8:
        return
    if not same(run.tape.tables[0], run.tape.tables[3]):
        yield Hint(
            "refits-while-scoring",
            "The table changes before all of an iteration's policies are scored. Refit it once, "
            "at the end.",
            "The search",
        )
    elif first == second:
        yield Hint(
            "population-drawn-once",
            "You draw the policies once, and score the same ones in every iteration.",
            "The search",
        )
    elif share_seen(second, first) < 0.7 and (
        run.tape.table.max() > 0.5 or not moves_the_table(student)
    ):
        yield Hint(
            "samples-the-first-table",
            "Your second iteration does not sample from a refitted table. Refit at the end of "
            "each iteration, and sample from the result.",
            "The search",
        )
    else:
        run = search(student, rising(20), iterations=2, alpha=0.01)
        if run.tape.table.max() < 0.2 and any(p in run.played[:4] for p in run.played[4:]):
            yield Hint(
                "policies-carried-over",
                "You play a policy from the last iteration again. Every policy is a new draw from "
                "the table.",
                "The search",
            )


@tags("cross_entropy_search", "table", "elites", "result", *EARLIER_RULES)
def table_used(student: Student) -> Iterator[Hint]:
    if not moves_the_table(student):
        yield Hint(
            "searches-a-copy",
            "The caller's table never changes. Refit that array itself, not a copy or a table of "
            "your own.",
            "The search",
        )
    certain = search(student, rising(9), np.eye(8), iterations=2)
    if any(policy != [*range(8)] for policy in certain.played[:2]):
        yield Hint(
            "first-table-ignored",
            "You play actions to which the given table gives no chance. Start from its values, "
            "and not from a uniform table.",
            "The search",
        )


@tags("cross_entropy_search", "elites", "table", *EARLIER_RULES)
def scoring(student: Student) -> Iterator[Hint]:
    if not plays_the_population(student):
        return
    winner = search(student, [[3.0], [9.0], [1.0], [4.0], [5.0], [6.0]], population=5).favourite()
    if winner == 2:
        yield Hint(
            "moves-towards-the-worst",
            "Your search moves the table towards the policy with the lowest score.",
            "The search",
        )
    elif winner not in (1, None):
        yield Hint(
            "wrong-elites",
            "Your search moves the table towards a policy that did not score best. Look up the "
            "elites' positions among the policies as they were scored.",
            "The search",
        )
    if winner != 1:
        return
    alpha, gamma = 0.25, 0.6
    discounts = [gamma, alpha, 1.0, 0.0, 0.45, 0.75]
    rewards = [best_at(discount) for discount in discounts]
    winner = search(student, rewards, population=6, alpha=alpha, gamma=gamma).favourite()
    if winner == 1:
        yield Hint(
            "alpha-for-gamma",
            "You score the policies with alpha as the discount. That is gamma: alpha is the step "
            "size of the refit.",
            "The search",
        )
    elif winner not in (0, None):
        yield Hint(
            "search-undiscounted",
            "You do not score the policies with the gamma that you were given.",
            "The search",
        )
    # Integer rewards give fractions only by the discount, so they need that to be right.
    fractions = [[0, k] if winner == 0 else [k / 8, 0] for k in (2, 5, 1, 3)]
    if search(student, fractions, gamma=0.125).favourite() not in (1, None):
        yield Hint(
            "integer-scores",
            "Scores that differ by less than 1 are not told apart. An array made from integers "
            "cannot hold fractions.",
            "The search",
        )
    # The first is best by the mean of two episodes, and each other by one of them.
    two_each = [[5.0], [5.0], [9.0], [0.0], [0.0], [9.0]]
    run = search(student, two_each, population=3, episodes=2)
    if len(run.played) == 6 and run.played[0] == run.played[1] and run.favourite() in (3, 5):
        yield Hint(
            "not-the-mean-return",
            "You rank a policy by one of its episodes. Its score is the mean return of all of "
            "them.",
            "The search",
        )
    # Every policy of the second iteration scores below the best of the first.
    falling = [[90.0], [3.0], [2.0], [1.0], [4.0], [5.0], [8.0], [6.0]]
    run = search(student, falling, iterations=2, alpha=0.01)
    if len(run.played) == 8 and run.moved and run.played[6] != run.played[0]:
        gained = run.tape.table > run.tape.tables[4]
        if (
            not same(run.tape.tables[4], run.first_table)
            and not gained[range(8), run.played[6]].all()
        ):
            yield Hint(
                "elites-of-all-time",
                "The first iteration's policies or scores still decide the second's elites. Only "
                "the current iteration's take part.",
                "The search",
            )


@tags("cross_entropy_search", "table", "elites", *EARLIER_RULES)
def refitting(student: Student) -> Iterator[Hint]:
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
        yield Hint(
            "gamma-for-alpha",
            "You refit the table with gamma as the step size. That is alpha: gamma discounts the "
            "returns.",
            "The search",
        )
    elif not near(steps[0], 0.3):
        yield Hint(
            "wrong-step-size",
            "An iteration does not move the table a fraction alpha of the way. Refit once, to all "
            "the elites, with the alpha given.",
            "The search",
        )
    elif not near(steps[1], 0.3):
        yield Hint(
            "step-size-changes",
            "Your second iteration moves the table by a different fraction than the first. Alpha "
            "stays as it was given.",
            "The search",
        )
    run = search(student, rising(9), population=7, n_elites=3)
    gained = run.tape.table > run.first_table * (1 - SETTINGS["alpha"]) + 1e-9
    elites = sum(gained[range(8), policy].all() for policy in run.played)
    if near(steps[0], 0.3) and elites not in (0, 3):
        yield Hint(
            "n-elites-ignored",
            "You refit the table to more or fewer policies than n_elites.",
            "The search",
        )


@tags("cross_entropy_search", "result")
def result(student: Student) -> Iterator[Hint]:
    # Action 1 stays the most probable in every state, whatever is played.
    table = np.array([[0.2, 0.4, 0.3, 0.1]] * 12)
    run = search(student, rising(9), table, iterations=2, alpha=0.01)
    if run.tape.overran:
        return
    if np.shape(run.result) != (12,):
        yield Hint(
            "result-not-a-policy",
            "You do not return one action for each state. Take the most probable action of each "
            "row.",
            "The search",
        )
    elif run.tape.table.argmax(axis=1).tolist() != [1] * 12:
        return
    elif run.result in run.played and run.result != [1] * 12:
        yield Hint(
            "returns-the-luckiest",
            "You return a policy that you played, whose score may be luck. Return the table's "
            "most probable actions.",
            "The search",
        )
    elif len(set(run.result)) > 1:
        yield Hint(
            "returns-a-sample",
            "You return a random draw from the final table, not its most probable actions.",
            "The search",
        )
    elif run.result != [1] * 12:
        yield Hint(
            "result-not-the-likeliest",
            "You do not return the number of each state's most probable action.",
            "The search",
        )
    elif (run := search(student, rising(9), table, alpha=0.9)).moved and run.result == [1] * 12:
        yield Hint(
            "result-from-an-old-table",
            "Your result is read from the table as it was before the last refit. Read it from the "
            "final one.",
            "The search",
        )


@tags("cross_entropy_search", "seeds")
def randomness(student: Student) -> Iterator[Hint]:
    first = search(student, rising(9), rng=np.random.default_rng(1)).played
    if student.global_draws:
        yield Hint(
            "search-global-generator",
            "Your search draws from a generator other than rng, so equal seeds give different "
            "searches.",
            "The search",
        )
    elif (
        len(set(first[0])) > 1
        and first == search(student, rising(9), rng=np.random.default_rng(2)).played
    ):
        yield Hint(
            "search-own-seed",
            "Your search plays the same policies whatever rng it is given. Pass rng on, and seed "
            "no generator of your own.",
            "The search",
        )
