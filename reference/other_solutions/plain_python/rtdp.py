"""Model-written: sweeps run forwards and backwards in turn, and the backup changes sides."""

from numpy.random import Generator

from backups import expected_backup
from q_learning import epsilon_greedy
from rl_lab import Env, Model, QTable


def value_iteration(model: Model, q: QTable, *, gamma: float, tolerance: float) -> None:
    order = [(s, a) for a in range(len(model[0])) for s in range(len(model))]
    settled = False
    while not settled:
        settled = True
        order.reverse()
        for s, a in order:
            old, q[s, a] = q[s, a], expected_backup(q, model[s][a], gamma)
            settled &= bool(abs(q[s, a] - old) <= tolerance)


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
    early = False
    for _ in range(episodes):
        here, over = env.reset()[0], False
        while not over:
            a = epsilon_greedy(q[here], epsilon, rng)
            value, early = expected_backup(q, model[here][a], gamma), not early
            if early:
                q[here, a] = value
            there, _, ended, cut, _ = env.step(a)
            q[here, a] = value
            here, over = there, ended or cut
