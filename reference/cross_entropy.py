from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from policy_evaluation import evaluate_policy
from rl_lab import Env, Policy
from rl_lab.contest import HORIZON, SHAPE


def sample_policy(probabilities: NDArray[np.float64], rng: Generator) -> Policy:
    return np.array([rng.choice(len(row), p=row) for row in probabilities])


def select_elites(scores: Sequence[float], n_elites: int) -> list[int]:
    best_first = sorted(range(len(scores)), key=lambda i: scores[i], reverse=True)
    return best_first[:n_elites]


def refit(probabilities: NDArray[np.float64], elites: Sequence[Policy], alpha: float) -> None:
    counts = np.zeros(probabilities.shape)
    for policy in elites:
        for s, a in enumerate(policy):
            counts[s, a] += 1
    probabilities[:] = (1 - alpha) * probabilities + alpha * counts / len(elites)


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
    for _ in range(iterations):
        policies = [sample_policy(probabilities, rng) for _ in range(population)]
        scores = [evaluate_policy(env, p, episodes=episodes, gamma=gamma) for p in policies]
        elites = [policies[i] for i in select_elites(scores, n_elites)]
        refit(probabilities, elites, alpha)
    return np.asarray(probabilities.argmax(axis=1))


def find_policy(env: Env, *, budget: int, rng: Generator) -> Policy:
    """A baseline to beat."""
    uniform = np.full(SHAPE, 1 / SHAPE[1])
    return cross_entropy_search(
        env,
        uniform,
        iterations=budget // (20 * HORIZON),
        population=20,
        n_elites=4,
        episodes=1,
        alpha=0.5,
        gamma=1.0,
        rng=rng,
    )
