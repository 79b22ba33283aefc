"""A model full of exact zeros, which drawn rewards almost never give and shortcuts mistake."""

from random import Random

from rl_lab import Model

from ..shared.inputs import mild_reward


def zeros(random: Random) -> Model:
    """From state 0, each action leads for nothing to a state where a zero matters.

    In 1 the best action is worth exactly 0. In 2 it pays to idle until the last step, and in 3 to
    leave at once. From 4 only the last step of a search of depth 4 pays. State 6 only costs.
    """
    gain, cost = mild_reward(random), -mild_reward(random)
    moves = {
        0: [(1, 0.0), (2, 0.0), (3, 0.0), (4, 0.0)],
        1: [(1, cost), (1, 0.0)],
        2: [(2, 0.0), (6, gain)],
        3: [(3, 0.0), (3, gain)],
        4: [(5, 0.0)],
        5: [(2, 0.0)],
        6: [(6, -9 * gain)],
    }
    return {
        s: {a: [(1.0, *listed[a % len(listed)], False)] for a in range(4)}
        for s, listed in moves.items()
    }
