"""Expected and sample updates, model-written from the handouts alone."""

from numpy.random import Generator

from backups import expected_backup, td_update
from rl_lab import Outcome, QTable


def expected_updates(
    q: QTable, s: int, a: int, outcomes: list[Outcome], *, budget: int, gamma: float
) -> list[float]:
    history = []
    for unit in range(1, budget + 1):
        if unit % len(outcomes) == 0:
            q[s, a] = expected_backup(q, outcomes, gamma)
        history.append(float(q[s, a]))
    return history


def sample_updates(
    q: QTable, s: int, a: int, outcomes: list[Outcome], *, budget: int, gamma: float, rng: Generator
) -> list[float]:
    chances = [outcome[0] for outcome in outcomes]
    history = []
    for t in range(1, budget + 1):
        _, s_next, r, terminated = outcomes[rng.choice(len(outcomes), p=chances)]
        td_update(q, s, a, s_next, r, terminated, alpha=1 / t, gamma=gamma)
        history.append(float(q[s, a]))
    return history
