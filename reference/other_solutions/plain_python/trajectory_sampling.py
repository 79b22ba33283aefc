"""Runs a loop of whole trajectories, and draws outcomes by rejection."""

from itertools import cycle, islice, product

from numpy.random import Generator

from backups import expected_backup
from q_learning import epsilon_greedy
from rl_lab import Model, Pair, QTable


def uniform_updates(
    model: Model, q: QTable, *, updates: int, offset: int, gamma: float
) -> list[Pair]:
    every_pair = product(range(len(q)), range(len(q[0])))
    pairs = list(islice(cycle(every_pair), offset, offset + updates))
    for s, a in pairs:
        q[s][a] = expected_backup(q, model[s][a], gamma)
    return pairs


def on_policy_updates(
    model: Model,
    q: QTable,
    *,
    updates: int,
    start: int,
    gamma: float,
    epsilon: float,
    rng: Generator,
) -> list[Pair]:
    pairs: list[Pair] = []
    while len(pairs) < updates:
        s, terminated = start, False
        while not terminated and len(pairs) < updates:
            a = epsilon_greedy(q[s], epsilon, rng)
            pairs.append((s, a))
            outcomes = model[s][a]
            q[s][a] = expected_backup(q, outcomes, gamma)
            while True:
                chance, s, _, terminated = outcomes[int(rng.integers(len(outcomes)))]
                if rng.random() < chance:
                    break
    return pairs
