"""Model-written: one draw for all states, a partition for the elites, and a learned model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from policy_evaluation import evaluate_policy
from rl_lab import Env, Policy
from rl_lab.contest import HORIZON, SHAPE


def sample_policy(probabilities: NDArray[np.float64], rng: Generator) -> Policy:
    race = probabilities / rng.exponential(size=probabilities.shape)
    return np.asarray(race.argmax(axis=1))


def select_elites(scores: Sequence[float], n_elites: int) -> Any:
    return np.argpartition(scores, -n_elites)[-n_elites:]


def refit(probabilities: NDArray[np.float64], elites: Any, alpha: float) -> None:
    shares = np.eye(probabilities.shape[1])[np.asarray(elites)].mean(axis=0)
    probabilities += alpha * (shares - probabilities)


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
        policies = np.stack([sample_policy(probabilities, rng) for _ in range(population)])
        scores = [evaluate_policy(env, p, episodes=episodes, gamma=gamma) for p in policies[::-1]]
        refit(probabilities, policies[select_elites(scores[::-1], n_elites)], alpha)
    return np.argsort(probabilities, axis=1, kind="stable")[:, -1]


def find_policy(env: Env, *, budget: int, rng: Generator) -> Policy:
    """Plan in a learned model, with a bonus for pairs that have been tried little."""
    arrivals, paid = np.zeros((*SHAPE, SHAPE[0])), np.zeros(SHAPE)

    def plan(bonus: float) -> Policy:
        tries = arrivals.sum(axis=2) + 1e-3
        q = np.zeros(SHAPE)
        for _ in range(HORIZON):
            q = (paid + 0.9 * arrivals @ q.max(axis=1)) / tries + bonus / np.sqrt(tries)
        return np.asarray(q.argmax(axis=1))

    for _ in range(budget // HORIZON):
        policy, (s, _) = plan(bonus=6), env.reset()
        for _ in range(HORIZON):
            s_next, r, *_ = env.step(policy[s])
            arrivals[s, policy[s], s_next] += 1
            paid[s, policy[s]] += float(r)
            s = s_next
    return plan(bonus=0)
