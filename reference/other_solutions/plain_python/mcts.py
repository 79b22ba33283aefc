"""Keeps every return, takes the last of any tie and rolls out by recursion."""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rl_lab import Simulator


def ucb_action(
    values: NDArray[np.float64], counts: NDArray[np.int64], c: float, rng: Generator
) -> int:
    tries = counts.tolist()

    def score(a: int) -> float:
        if tries[a] == 0:
            return math.inf
        return float(values[a]) + math.sqrt(c * c * math.log(sum(tries)) / tries[a])

    return max(reversed(range(len(tries))), key=score)


def rollout(simulator: Simulator, s: int, *, depth: int, gamma: float, rng: Generator) -> float:
    if not depth:
        return 0
    s_next, r, terminated = simulator.sample(s, int(rng.random() * simulator.n_actions))
    if terminated:
        return r
    return r + gamma * rollout(simulator, s_next, depth=depth - 1, gamma=gamma, rng=rng)


class Node:
    def __init__(self, n_actions: int) -> None:
        self.returns: list[list[float]] = [[] for _ in range(n_actions)]

    def summary(self) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        means = [math.fsum(seen) / len(seen) if seen else 0.0 for seen in self.returns]
        return np.array(means), np.array([len(seen) for seen in self.returns])


def mcts(
    simulator: Simulator,
    s: int,
    *,
    simulations: int,
    depth: int,
    gamma: float,
    c: float,
    rng: Generator,
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    root = Node(simulator.n_actions)
    levels: list[dict[int, Node]] = [{s: root}] + [{} for _ in range(depth - 1)]
    for _ in range(simulations):
        taken: list[list[float]] = []
        rewards: list[float] = []
        x, terminated = s, False
        while not terminated and len(taken) < depth and x in levels[len(taken)]:
            node = levels[len(taken)][x]
            a = ucb_action(*node.summary(), c, rng)
            x, r, terminated = simulator.sample(x, a)
            taken.append(node.returns[a])
            rewards.append(r)
        if not terminated and len(taken) < depth:
            levels[len(taken)][x] = Node(simulator.n_actions)
            rewards.append(rollout(simulator, x, depth=depth - len(taken), gamma=gamma, rng=rng))
        for t, returns in enumerate(taken):
            returns.append(sum(gamma**k * r for k, r in enumerate(rewards[t:])))
    return root.summary()
