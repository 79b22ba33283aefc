"""Stores only what was tried, writes its own update, and draws through Python's generator."""

from random import Random

from numpy.random import Generator

from q_learning import epsilon_greedy
from rl_lab import Env, Pair, QTable, Sample


class LastOutcomeModel:
    def __init__(self, n_actions: int) -> None:
        self.actions = range(n_actions)
        self.tried: dict[int, dict[int, tuple[Sample, int]]] = {}

    def update(self, s: int, a: int, s_next: int, r: float, terminated: bool, time: int) -> None:
        self.tried.setdefault(s, {})[a] = (s_next, r, terminated), time

    def pairs(self) -> list[Pair]:
        return [(s, a) for s in self.tried for a in reversed(self.actions)]

    def predict(self, s: int, a: int) -> Sample:
        return self.tried[s][a][0] if a in self.tried[s] else (s, 0, False)

    def last_tried(self, s: int, a: int) -> int:
        return self.tried[s][a][1] if a in self.tried[s] else 0


def dyna_q_plus(
    env: Env,
    q: QTable,
    *,
    episodes: int,
    planning_steps: int,
    alpha: float,
    gamma: float,
    epsilon: float,
    kappa: float,
    rng: Generator,
) -> None:
    random = Random(int(rng.integers(2**62)))
    model = LastOutcomeModel(len(q[0]))
    time = 1

    def learn(s: int, a: int) -> None:
        s_next, target, terminated = model.predict(s, a)
        target += kappa * (time - model.last_tried(s, a)) ** 0.5
        if not terminated:
            target += gamma * max(q[s_next])
        q[s][a] = (1 - alpha) * q[s][a] + alpha * target

    for _ in range(episodes):
        s, _ = env.reset()
        while True:
            a = epsilon_greedy(q[s], epsilon, rng)
            s_next, r, terminated, truncated, _ = env.step(a)
            model.update(s, a, s_next, float(r), terminated, time)
            learn(s, a)  # the real step: its tau is 0
            for pair in random.choices(model.pairs(), k=planning_steps):
                learn(*pair)
            time += 1
            if terminated or truncated:
                break
            s = s_next
