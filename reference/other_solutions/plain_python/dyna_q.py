"""Model-written: the model keeps every sample, and rng seeds a generator of Python's."""

import random
from collections import defaultdict

from numpy.random import Generator

from backups import td_update
from q_learning import epsilon_greedy
from rl_lab import Env, Outcome, Pair, QTable, Sample


class LearnedModel:
    def __init__(self) -> None:
        self.history: dict[int, dict[int, list[Sample]]] = defaultdict(dict)

    def update(self, s: int, a: int, s_next: int, r: float, terminated: bool) -> None:
        self.history[int(s)].setdefault(int(a), []).append((int(s_next), r, terminated))

    def pairs(self) -> list[Pair]:
        return [(s, a) for s, tried in self.history.items() for a in tried]

    def outcomes(self, s: int, a: int) -> list[Outcome]:
        past = self.history[s][a]
        return [(past.count(sample) / len(past), *sample) for sample in set(past)]

    def sample(self, s: int, a: int, rng: Generator) -> Sample:
        past = self.history[s][a]
        return past[int(rng.random() * len(past))]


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
    model, chooser = LearnedModel(), random.Random(rng.bytes(8))
    for _ in range(episodes):
        here, over = env.reset()[0], False
        while not over:
            a = epsilon_greedy(q[here], epsilon, rng)
            there, r, ended, cut, _ = env.step(a)
            model.update(here, a, there, float(r), ended)
            imagined = chooser.choices(model.pairs(), k=planning_steps)
            lessons = [(*pair, *model.sample(*pair, rng)) for pair in imagined]
            for lesson in [(here, a, there, float(r), ended), *lessons]:
                td_update(q, *lesson, alpha=alpha, gamma=gamma)
            here, over = there, ended or cut
