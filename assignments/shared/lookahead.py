"""Models to search, for the planners that look a fixed number of steps ahead."""

from collections import Counter
from collections.abc import Callable
from random import Random
from typing import Any

from bellmark.checks import Student, as_number, show
from rl_lab import Model, Outcome
from rl_lab.generated import random_outcomes

from .answers import listed
from .inputs import mild_reward

# One action, and a state that is met with two steps left and again with one. Also a self-loop.
REVISITS = [{0: [1, 2], 1: [2], 2: [3], 3: [3]}, {0: [2, 1], 1: [2], 2: [3], 3: [3]}, {0: [0]}]


def generated(random: Random, shape: tuple[int, int], outcomes: int, ending: float) -> Model:
    """Rewards of both signs, loops, repeated next states, and this chance of `terminated`."""
    states, actions = range(shape[0]), range(shape[1])
    return {
        s: {a: random_outcomes(random, len(states), outcomes, ending) for a in actions}
        for s in states
    }


def tree(random: Random, n_actions: int, chances: list[float], depth: int) -> Model:
    """From state 0, every outcome has a state of its own until the last step, which loops.

    Rewards are above zero and nothing terminates: those cases have checks of their own.
    """
    model: dict[int, dict[int, list[Outcome]]] = {}
    levels = [1]  # of each state so far
    for s, level in enumerate(levels):
        model[s] = {a: [] for a in range(n_actions)}
        rewards = iter(
            random.sample(range(1, 20 + n_actions * len(chances)), n_actions * len(chances))
        )
        for outcomes in model[s].values():
            for chance in chances:
                if level < depth:
                    levels.append(level + 1)
                s_next = len(levels) - 1 if level < depth else s
                outcomes.append((chance, s_next, float(next(rewards)), False))
    return model


def costs(random: Random) -> Model:
    """One state, whose three actions all cost. The best is neither the first nor the last."""
    unit = mild_reward(random) + 0.5
    return {0: {a: [(1.0, 0, -unit * size, False)] for a, size in enumerate([3, 1, 2])}}


def integer_rewards(random: Random) -> Model:
    """One action, whose rewards are of type int. At gamma 0.25 no value is a whole number."""
    even = 2 * random.randint(1, 9)
    return {
        0: {0: [(0.5, 1, even, False), (0.5, 1, even + 1, False)]},
        1: {0: [(1.0, 1, even - 1, False)]},
    }


def graph(random: Random, successors: dict[int, list[int]]) -> Model:
    """One action, which leads to each successor with equal chance."""
    return {
        s: {0: [(1 / len(nexts), s_next, mild_reward(random), False) for s_next in nexts]}
        for s, nexts in successors.items()
    }


def endings(random: Random) -> Model:
    """In state 0, action 0 ends, action 1 goes on, and actions 2 and 3 may do either."""
    ends, goes_on = ((1, mild_reward(random), terminated) for terminated in (True, False))
    pairs = [(ends, ends), (goes_on, goes_on), (ends, goes_on), (goes_on, ends)]
    later = [(1.0, 1, mild_reward(random), False)]
    return {
        0: {a: [(0.5, *sample) for sample in pair] for a, pair in enumerate(pairs)},
        1: dict.fromkeys(range(len(pairs)), later),
    }


def nodes(model: Model, s: int, depth: int) -> Counter[int]:
    """How often each state is in the search tree with a step left, one branch for each outcome."""
    total: Counter[int] = Counter()
    level = [s]
    for _ in range(depth):
        total.update(level)
        below = (outcome for x in level for outcomes in model[x].values() for outcome in outcomes)
        level = [s_next for _, s_next, _, terminated in below if not terminated]
    return total


def expect_rewards_to_count(student: Student, search: Callable[[Model], Any]) -> None:
    """It demands only the direction of a change, so that ordinary mistakes pass."""

    def value(now: float, later: float) -> float:
        steps = [(1.0, 1, now, False), (1.0, 2, later, False), (1.0, 2, 0.0, True)]
        got = listed(search({s: {a: [step] for a in range(4)} for s, step in enumerate(steps)}))
        values = got if isinstance(got, list) and got else [got]
        return max(as_number(value, "An action's value") for value in values)

    usual = 100 * mild_reward(student.random), 100 * mild_reward(student.random)
    before = value(*usual)
    for t, factor in enumerate(student.random.sample([0.5, 2.0], 2)):
        paid = [r * factor if i == t else r for i, r in enumerate(usual)]
        if not ((after := value(*paid)) - before) * (factor - 1) > 0:
            raise student.failure(
                f"Your highest value does not follow the reward of step {t + 1}.",
                Rewards=f"{show(paid)} for any two actions, where they were {show(list(usual))}",
                Expected=f"{'more' if factor > 1 else 'less'} than your {show(before)} for those",
                Yours=show(after),
            )
