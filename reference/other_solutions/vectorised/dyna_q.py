"""Model-written: parallel lists, newest first, and all planning pairs drawn at once."""

from typing import Any

import numpy as np
from numpy.random import Generator

from backups import td_update
from q_learning import experience
from rl_lab import Env, Pair, QTable, Sample


class LearnedModel:
    def __init__(self) -> None:
        self.table: dict[Pair, tuple[list[Sample], list[int]]] = {}

    def update(self, s: int, a: int, s_next: int, r: float, terminated: bool) -> None:
        samples, counts = self.table.setdefault((s, a), ([], []))
        if (s_next, r, terminated) not in samples:
            samples.insert(0, (s_next, r, terminated))
            counts.insert(0, 0)
        counts[samples.index((s_next, r, terminated))] += 1

    def pairs(self) -> list[Pair]:
        return sorted(self.table, reverse=True)

    def outcomes(self, s: int, a: int) -> list[Any]:
        samples, counts = self.table[s, a]
        shares = np.divide(counts, sum(counts))
        return [
            (p, np.int64(s_next), np.float64(r), np.bool_(end))
            for p, (s_next, r, end) in zip(shares, samples, strict=True)
        ]

    def sample(self, s: int, a: int, rng: Generator) -> Sample:
        samples, counts = self.table[s, a]
        return samples[rng.multinomial(1, np.divide(counts, sum(counts))).argmax()]


def dyna_q(
    env: Env,
    q: QTable,
    *,
    episodes: int,
    planning_steps: int,
    epsilon: float,
    rng: Generator,
    **rates: Any,
) -> None:
    model = LearnedModel()
    for step in experience(env, q, episodes, epsilon, rng):
        model.update(*step)
        td_update(q, *step, **rates)
        for s, a in rng.choice(model.pairs(), size=planning_steps):
            td_update(q, s, a, *model.sample(s, a, rng), **rates)
