"""One record array for each known state. Planning draws all its states, then all its actions."""

from typing import Any

import numpy as np
from numpy.random import Generator

from backups import td_update
from q_learning import epsilon_greedy
from rl_lab import Env, Pair, QTable, Sample

RECORD = np.dtype([("s_next", np.int64), ("r", float), ("terminated", bool), ("time", np.int64)])


class LastOutcomeModel:
    def __init__(self, n_actions: int) -> None:
        self.n_actions = n_actions
        self.rows: dict[int, Any] = {}

    def update(self, s: int, a: int, s_next: int, r: float, terminated: bool, time: int) -> None:
        if s not in self.rows:
            self.rows[s] = np.zeros(self.n_actions, RECORD)
            self.rows[s]["s_next"] = s
        self.rows[s][a] = s_next, r, terminated, time

    def pairs(self) -> list[Pair]:
        return [(s, a) for a in range(self.n_actions) for s in sorted(self.rows, reverse=True)]

    def predict(self, s: int, a: int) -> Sample:
        record = self.rows[s][a]
        return record["s_next"], record["r"], record["terminated"]

    def last_tried(self, s: int, a: int) -> int:
        time: int = self.rows[s]["time"][a]
        return time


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
    model, clock = LastOutcomeModel(q.shape[1]), 0
    for _ in range(episodes):
        state, over = env.reset()[0], False
        while not over:
            action = epsilon_greedy(q[state], epsilon, rng)
            following, reward, terminated, truncated, _ = env.step(action)
            clock += 1
            model.update(state, action, following, float(reward), terminated, clock)
            td_update(q, state, action, *model.predict(state, action), alpha=alpha, gamma=gamma)
            states = rng.choice(list(model.rows), planning_steps)
            actions = rng.choice(q.shape[1], planning_steps)
            batch = np.array(
                [model.rows[s][a] for s, a in zip(states, actions, strict=True)], RECORD
            )
            batch["r"] += kappa * np.sqrt(clock - batch["time"])
            for s, a, (s_next, r, ends, _) in zip(states, actions, batch.tolist(), strict=True):
                td_update(q, s, a, s_next, r, ends, alpha=alpha, gamma=gamma)
            state, over = following, terminated or truncated
