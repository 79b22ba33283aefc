"""Value iteration in a fixed scrambled order, and RTDP over a stream of steps."""

from collections.abc import Iterator

from acting import experience
from numpy.random import Generator

from backups import expected_backup
from rl_lab import Env, Model, Pair, QTable


def sweep(model: Model, q: QTable, order: list[Pair], gamma: float) -> Iterator[float]:
    for s, a in order:
        old = q[s, a]
        q[s, a] = expected_backup(q, model[s][a], gamma)
        yield abs(q[s, a] - old)


def value_iteration(model: Model, q: QTable, *, gamma: float, tolerance: float) -> None:
    order = [(s, a) for s in model for a in model[s]]
    order.sort(key=lambda pair: (37 * pair[0] + 59 * pair[1] + 11) % 101)
    while max(sweep(model, q, order, gamma)) > tolerance:
        pass


def rtdp(
    env: Env,
    model: Model,
    q: QTable,
    *,
    episodes: int,
    gamma: float,
    epsilon: float,
    rng: Generator,
) -> None:
    for step in experience(env, q, episodes, epsilon, rng.spawn(1)[0]):
        s, a = step.pair
        q[s, a] = expected_backup(q, model[s][a], gamma)
