"""Really looks at one outcome for each unit, and draws through Python's generator."""

from itertools import accumulate, cycle, islice
from random import Random

from numpy.random import Generator

from rl_lab import Outcome, QTable


def target(q: QTable, outcome: Outcome, gamma: float) -> float:
    _, s_next, r, terminated = outcome
    return r if terminated else r + gamma * float(max(q[s_next]))


def expected_updates(
    q: QTable, s: int, a: int, outcomes: list[Outcome], *, budget: int, gamma: float
) -> list[float]:
    history, terms = [], []
    for outcome in islice(cycle(reversed(outcomes)), budget):
        terms.append(outcome[0] * target(q, outcome, gamma))
        if len(terms) == len(outcomes):
            q[s][a], terms = sum(terms), []
        history.append(q[s][a])
    return history


def sample_updates(
    q: QTable, s: int, a: int, outcomes: list[Outcome], *, budget: int, gamma: float, rng: Generator
) -> list[float]:
    random = Random(rng.bytes(16))
    weights = list(accumulate(outcome[0] for outcome in outcomes))
    history: list[float] = []
    total = 0.0
    while len(history) < budget:
        total += target(q, random.choices(outcomes, cum_weights=weights)[0], gamma)
        q[s][a] = total / (len(history) + 1)
        history.append(q[s][a])
    return history
