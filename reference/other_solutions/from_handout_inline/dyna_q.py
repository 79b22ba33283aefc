"""Self-contained Dyna-Q that keeps every sample and draws all planning pairs at once."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rl_lab import Env, Outcome, Pair, QTable, Sample


def choose(q_values: NDArray[np.float64], epsilon: float, rng: Generator) -> int:
    if rng.random() < epsilon:
        return int(rng.integers(len(q_values)))
    top = max(q_values)
    ties = [a for a, value in enumerate(q_values) if value == top]
    return ties[int(rng.random() * len(ties))]


class LearnedModel:
    def __init__(self) -> None:
        self.history: dict[Pair, list[Sample]] = {}

    def update(self, s: int, a: int, s_next: int, r: float, terminated: bool) -> None:
        self.history.setdefault((s, a), []).append((s_next, r, terminated))

    def pairs(self) -> list[Pair]:
        return sorted(self.history, reverse=True)

    def outcomes(self, s: int, a: int) -> list[Outcome]:
        seen = self.history[s, a]
        return [(seen.count(x) / len(seen), *x) for x in sorted(set(seen))]

    def sample(self, s: int, a: int, rng: Generator) -> Sample:
        seen = self.history[s, a]
        return seen[rng.integers(len(seen))]


def dyna_q(
    env: Env,
    q: QTable,
    *,
    episodes: int,
    planning_steps: int,
    alpha: float,
    gamma: float,
    epsilon: float,
    rng: Generator,
) -> None:
    model = LearnedModel()
    for _ in range(episodes):
        s = env.reset()[0]
        while True:
            a = choose(q[s], epsilon, rng)
            s_next, r, terminated, truncated, _info = env.step(a)
            model.update(s, a, s_next, float(r), terminated)
            pairs = model.pairs()
            drawn = [pairs[i] for i in rng.integers(len(pairs), size=planning_steps)]
            batch = [(s, a, s_next, float(r), terminated)]
            batch += [(ps, pa, *model.sample(ps, pa, rng)) for ps, pa in drawn]
            for ps, pa, pn, pr, end in batch:
                y = pr + (0 if end else gamma * max(q[pn]))
                q[ps][pa] = (1 - alpha) * q[ps][pa] + alpha * y
            if terminated or truncated:
                break
            s = s_next
    print("pairs seen:", len(model.pairs()))
