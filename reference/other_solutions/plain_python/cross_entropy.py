"""Model-written: lists and a heap. Policies are drawn one at a time, and ties fall at random."""

import heapq
from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Any

from numpy.random import Generator

from policy_evaluation import evaluate_policy
from rl_lab import Env
from rl_lab.contest import SHAPE


def sample_policy(probabilities: Any, rng: Generator) -> Any:
    random = Random(int(rng.integers(2**62)))
    return [random.choices(range(len(row)), row)[0] for row in probabilities.tolist()]


def select_elites(scores: Sequence[float], n_elites: int) -> list[int]:
    return sorted(i for _, i in heapq.nlargest(n_elites, ((x, i) for i, x in enumerate(scores))))


def refit(probabilities: Any, elites: Sequence[Any], alpha: float) -> None:
    for row, actions in zip(probabilities, zip(*elites, strict=True), strict=True):
        votes = Counter(actions)
        for a in range(len(row)):
            row[a] = row[a] * (1 - alpha) + votes[a] * (alpha / len(actions))


def cross_entropy_search(
    env: Env,
    probabilities: Any,
    *,
    iterations: int,
    population: int,
    n_elites: int,
    episodes: int,
    alpha: float,
    gamma: float,
    rng: Generator,
) -> Any:
    for _ in range(iterations):
        ranked: list[tuple[float, float, Any]] = []
        while len(ranked) < population:
            policy = sample_policy(probabilities, rng)
            score = evaluate_policy(env, policy, episodes=episodes, gamma=gamma)
            ranked.append((score, rng.random(), policy))
        refit(probabilities, [policy for *_, policy in sorted(ranked)[-n_elites:]], alpha)
    return [max((p, rng.random(), a) for a, p in enumerate(row))[2] for row in probabilities]


def find_policy(env: Env, *, budget: int, rng: Generator) -> Any:
    """Be greedy for the immediate reward, cutting episodes short and spending the whole budget."""
    paid: dict[tuple[int, int], list[float]] = {}
    for step in range(budget):
        if step % 7 == 0:
            s, _ = env.reset()
        a = int(rng.integers(SHAPE[1]))
        s_next, r, *_ = env.step(a)
        paid.setdefault((s, a), []).append(float(r))
        s = s_next
    mean = {pair: sum(rewards) / len(rewards) for pair, rewards in paid.items()}
    return [max((mean.get((s, a), 0), a) for a in range(SHAPE[1]))[1] for s in range(SHAPE[0])]
