"""Questions on Homework 3."""

from random import Random
from typing import Any

from ..shared.questions import numbers, question, setting


@question(7, numbers(2))
def search_values(random: Random) -> dict[str, Any]:
    """Predict: an expectimax search.

    Two states have two actions each. An outcome is (probability, s_next, r, terminated):

        A, left    {model[A][0]}
        A, right   {model[A][1]}
        B, left    {model[B][0]}
        B, right   {model[B][1]}

    Expectimax searches from A, with depth 2 and gamma = {gamma}. What are the values of left and
    of right?
    """

    def outcomes(*ends: tuple[str, bool]) -> list[tuple[float, str, int, bool]]:
        p, rewards = random.choice([0.1, 0.2, 0.3, 0.4, 0.6, 0.8]), random.sample(range(1, 13), 2)
        rows = zip([p, round(1 - p, 1)], ends, rewards, strict=True)
        return [(chance, s_next, r, terminated) for chance, (s_next, terminated), r in rows]

    a, b, stop = ("A", False), ("B", False), ("B", True)
    model = {"A": [outcomes(a, b), outcomes(b, stop)], "B": [outcomes(b, a), outcomes(a, stop)]}
    gamma = random.choice([0.5, 0.8, 0.9])
    return locals()


@question(6, numbers(2))
def first_visits(random: Random) -> dict[str, Any]:
    """Predict: first-visit Monte Carlo.

    A policy plays two episodes. Each step shows the state, and the reward for acting in it:

        A {one[0]},  B {one[1]},  A {one[2]},  B {one[3]},  and it terminates
        C {two[0]},  B {two[1]},  C {two[2]},  and it terminates

    With gamma = {gamma}, what values does first-visit Monte Carlo give to A and to B?
    """
    one, two = random.sample(range(1, 13), 4), random.sample(range(1, 13), 3)
    gamma = random.choice([0.5, 0.6, 0.8])
    return locals()


@question(6, setting(30, step=0.1))
def one_more_try(random: Random) -> dict[str, Any]:
    """Tune: just enough exploration.

    The root of a Monte Carlo tree search has two actions:

        left    value {values[0]}, count {counts[0]}
        right   value {values[1]}, count {counts[1]}

    Suppose that every return from an action equals its present value. Choose c so that the next
    simulation takes right, and the one after it takes left, with no tie in either.
    """
    left, gap = random.randint(10, 20), random.choice([-1, 1, 1.5, 2, 3, 4, 5, 6, 8])
    values, counts = [left, left - gap], [random.randint(15, 40), random.randint(2, 5)]
    return locals()


@question(6, numbers())
def optimism(random: Random) -> dict[str, Any]:
    """Experiment: the optimism of sparse sampling.

    In this world every action is truly worth {worth:g}. One run of your sparse_sampling gives an
    estimate of the best action's value:

        from rl_lab.small_worlds import lotteries
        simulator = lotteries({actions}, {chance}, {prize}).simulator()
        estimate = max(sparse_sampling(simulator, 0, depth=1, width={width}, gamma=1.0))

    What is the mean estimate? Average {runs} runs. An answer within {within:g} passes.
    """
    actions, width = random.randint(3, 8), random.randint(2, 6)
    chance, prize = random.choice([0.2, 0.3, 0.4, 0.5]), 5 * random.randint(2, 20)
    worth, runs, within = chance * prize, 10_000, prize / 50
    return locals()
