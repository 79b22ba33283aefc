"""The cross-entropy method, model-written from the handouts alone."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from policy_evaluation import evaluate_policy
from rl_lab import Env, Policy


def sample_policy(probabilities: NDArray[np.float64], rng: Generator) -> Policy:
    return np.array([rng.choice(len(row), p=row) for row in probabilities], dtype=np.int64)


def select_elites(scores: Sequence[float], n_elites: int) -> list[int]:
    return sorted(range(len(scores)), key=lambda i: -scores[i])[:n_elites]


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
        refit(probabilities, [policies[i] for i in select_elites(scores, n_elites)], alpha)
    best: Policy = probabilities.argmax(axis=1)
    return best


def find_policy(env: Env, *, budget: int, rng: Generator) -> Policy:
    table = np.full((20, 4), 0.25)
    return cross_entropy_search(
        env,
        table,
        iterations=budget // 200,
        population=20,
        n_elites=5,
        episodes=1,
        alpha=0.5,
        gamma=1.0,
        rng=rng,
    )
