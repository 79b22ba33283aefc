"""Replaying a cross-entropy search: is each change of its table one that the rules allow?"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

NEAR = 1e-7


def elite_sets(scores: Sequence[float], size: int) -> Iterator[list[int]]:
    """Every choice of the best `size` scores, where scores that differ by rounding tie."""
    bar = sorted(scores)[-size]
    sure = [i for i, score in enumerate(scores) if score > bar + NEAR]
    tied = [i for i, score in enumerate(scores) if abs(score - bar) <= NEAR]
    return ([*sure, *rest] for rest in combinations(tied, size - len(sure)))


def votes(shape: tuple[int, ...], elites: Sequence[Mapping[int, int]]) -> NDArray[np.float64]:
    """How many of the elites are known to take each action in each state."""
    taken = [s * shape[1] + a for shown in elites for s, a in shown.items()]
    return np.bincount(taken, minlength=shape[0] * shape[1]).reshape(shape).astype(float)


def explains(
    before: NDArray[np.float64],
    after: NDArray[np.float64],
    elites: Sequence[Mapping[int, int]],
    alpha: float,
) -> NDArray[np.bool_]:
    """For each state, could these elites have made its change? Their unseen actions are free."""
    if alpha == 0:
        return np.asarray((np.abs(after - before) <= NEAR).all(axis=1))
    with np.errstate(invalid="ignore", over="ignore"):
        implied = (after - (1 - alpha) * before) * len(elites) / alpha
        unseen = implied - votes(before.shape, elites)
        whole = (np.abs(unseen - unseen.round()) <= NEAR) & (unseen >= -NEAR)
        possible = (before > 0) | (np.abs(implied) <= NEAR)
        complete = np.abs(implied.sum(axis=1) - len(elites)) <= 1e-5
    return np.asarray((whole & possible).all(axis=1) & complete)
