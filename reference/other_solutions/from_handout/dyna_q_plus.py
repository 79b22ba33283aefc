"""Dyna-Q+, model-written from the handouts alone."""

import math

from numpy.random import Generator

from backups import td_update
from q_learning import epsilon_greedy
from rl_lab import Env, Pair, QTable, Sample


class LastOutcomeModel:
    def __init__(self, n_actions: int) -> None:
        self.n_actions = n_actions
        self.samples: dict[Pair, Sample] = {}
        self.times: dict[Pair, int] = {}

    def update(self, s: int, a: int, s_next: int, r: float, terminated: bool, time: int) -> None:
        if (s, a) not in self.samples:
            for action in range(self.n_actions):
                self.samples[s, action] = (s, 0.0, False)
                self.times[s, action] = 0
        self.samples[s, a] = (s_next, r, terminated)
        self.times[s, a] = time

    def pairs(self) -> list[Pair]:
        return list(self.samples)

    def predict(self, s: int, a: int) -> Sample:
        return self.samples[s, a]

    def last_tried(self, s: int, a: int) -> int:
        return self.times[s, a]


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
    model = LastOutcomeModel(q.shape[1])
    time = 0
    for _ in range(episodes):
        s, _info = env.reset()
        done = False
        while not done:
            a = epsilon_greedy(q[s], epsilon, rng)
            s_next, r, terminated, truncated, _info = env.step(a)
            time += 1
            td_update(q, s, a, s_next, float(r), terminated, alpha=alpha, gamma=gamma)
            model.update(s, a, s_next, float(r), terminated, time)
            pairs = model.pairs()
            for _ in range(planning_steps):
                pair = pairs[rng.integers(len(pairs))]
                after, reward, ends = model.predict(*pair)
                bonus = kappa * math.sqrt(time - model.last_tried(*pair))
                td_update(q, *pair, after, reward + bonus, ends, alpha=alpha, gamma=gamma)
            s = s_next
            done = terminated or truncated
