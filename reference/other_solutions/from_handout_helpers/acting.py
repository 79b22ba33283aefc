"""The episode loop as a generator, shared by every agent in this solution."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rl_lab import Env, Pair, QTable, Sample


@dataclass(frozen=True)
class Step:
    pair: Pair
    sample: Sample


def gumbel_argmax(logits: NDArray[np.float64], rng: Generator) -> int:
    return int(np.argmax(logits + rng.gumbel(size=len(logits))))


def choose(row: NDArray[np.float64], epsilon: float, rng: Generator) -> int:
    order = rng.permutation(len(row))
    return int(order[0] if rng.binomial(1, epsilon) else order[np.argmax(row[order])])


def experience(
    env: Env, q: QTable, episodes: int, epsilon: float, rng: Generator
) -> Iterator[Step]:
    """Yield each real step. The next action is chosen only when the caller asks for more."""
    for _ in range(episodes):
        s, _info = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            a = choose(q[s], epsilon, rng)
            s_next, r, terminated, truncated, _info = env.step(a)
            yield Step((s, a), (s_next, float(r), terminated))
            s = s_next
