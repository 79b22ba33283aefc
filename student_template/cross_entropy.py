"""Plan-space search by the cross-entropy method: find a good policy without a value function.

`probabilities` is a float array of shape (n_states, n_actions). Each row sums to 1, but for
rounding, and `probabilities[s, a]` is the chance that a sampled policy takes action a in state s.
Where a policy is returned, an array or a list of integers will do. `rng` is the only source of
randomness, and how you draw from it is up to you. The rules of policy_evaluation.py hold here too.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from policy_evaluation import evaluate_policy
from rl_lab import Env, Policy


def sample_policy(probabilities: NDArray[np.float64], rng: Generator) -> Policy:
    """Draw each state's action from its row, independently. Leave `probabilities` unchanged.

    [[0.25, 0.75], [1, 0]] gives [0, 0] one time in four, and otherwise [1, 0].
    """
    raise NotImplementedError("sample_policy")


def select_elites(scores: Sequence[float], n_elites: int) -> list[int]:
    """The positions of the `n_elites` highest scores, in any order. Leave `scores` unchanged.

    `n_elites` is from 1 to len(scores), and the result has exactly that many different positions.
    Among equal scores, take any. For [3, 9, 3, -20] and 2, both [1, 0] and [2, 1] are right.
    """
    raise NotImplementedError("select_elites")


def refit(probabilities: NDArray[np.float64], elites: Sequence[Policy], alpha: float) -> None:
    """Move `probabilities`, in place, a fraction `alpha` (0 to 1) of the way to the elites.

    The target of entry [s, a] is the share of `elites` that take action a in state s. A policy
    listed twice counts twice, and `elites` is left unchanged. With the table [[0.5, 0.5]], the
    elites [1], [1], [1] and [0], and alpha 0.2, the table becomes [[0.45, 0.55]].
    """
    raise NotImplementedError("refit")


def cross_entropy_search(
    env: Env,
    probabilities: NDArray[np.float64],
    *,
    iterations: int,
    population: int,
    n_elites: int,
    episodes: int,
    alpha: float,
    gamma: float,
    rng: Generator,
) -> Policy:
    """Improve `probabilities` in place, from the values it starts with, and return its best guess.

    In each of exactly `iterations` iterations, which may be 0:

    1. Sample `population` new policies from `probabilities`.
    2. Score each one, repeats too, by its mean discounted return over `episodes` episodes of its
       own. Play all of one policy's episodes before the next policy's.
    3. Once all are scored, refit `probabilities` to the `n_elites` best of them.

    Play no other episodes: 3 iterations with a population of 10 and `episodes=2` play 60. Return
    the policy that takes each state's most probable action in the final table (any, on a tie).
    """
    raise NotImplementedError("cross_entropy_search")


def find_policy(env: Env, *, budget: int, rng: Generator) -> Policy:
    """Optional, for the leaderboard: find the best policy you can, by any method.

    `env` is a world of the family `rl_lab.contest.contest_mdp`, with RL access only. You may call
    `env.step` at most `budget` times. Resets are free, in the middle of an episode too. Return an
    action for every state. Your entry is the policy's exact expected return, undiscounted.
    """
    raise NotImplementedError("find_policy")
