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
    _, n_actions = q.shape
    model = LastOutcomeModel(n_actions)
    now = 0

    def plan(s: int, a: int) -> None:
        s_next, r, terminated = model.predict(s, a)
        bonus = kappa * math.sqrt(now - model.last_tried(s, a))
        td_update(q, s, a, s_next, r + bonus, terminated, alpha=alpha, gamma=gamma)

    for _ in range(episodes):
        s, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            a = epsilon_greedy(q[s], epsilon, rng)
            s_next, r, terminated, truncated, _ = env.step(a)
            now += 1
            td_update(q, s, a, s_next, float(r), terminated, alpha=alpha, gamma=gamma)
            model.update(s, a, s_next, float(r), terminated, now)
            pairs = model.pairs()
            for pick in rng.integers(len(pairs), size=planning_steps):
                plan(*pairs[pick])
            s = s_next
