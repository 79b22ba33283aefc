"""Experience replay, model-written from the handouts alone."""

from numpy.random import Generator

from backups import td_update
from q_learning import epsilon_greedy
from rl_lab import Env, QTable
from rl_lab.experience import Transition


class ReplayBuffer:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.items: list[Transition] = []
        self.position = 0

    def add(self, s: int, a: int, s_next: int, r: float, terminated: bool) -> None:
        item = (s, a, s_next, r, terminated)
        if len(self.items) < self.capacity:
            self.items.append(item)
        else:
            self.items[self.position] = item
        self.position = (self.position + 1) % self.capacity

    def __len__(self) -> int:
        return len(self.items)

    def transitions(self) -> list[Transition]:
        return list(self.items)

    def sample(self, count: int, rng: Generator) -> list[Transition]:
        return [self.items[i] for i in rng.integers(len(self.items), size=count)]


def experience_replay(
    env: Env,
    q: QTable,
    *,
    episodes: int,
    capacity: int,
    replay_steps: int,
    alpha: float,
    gamma: float,
    epsilon: float,
    rng: Generator,
) -> None:
    buffer = ReplayBuffer(capacity)
    for _ in range(episodes):
        s, _info = env.reset()
        done = False
        while not done:
            a = epsilon_greedy(q[s], epsilon, rng)
            s_next, r, terminated, truncated, _info = env.step(a)
            buffer.add(s, a, s_next, float(r), terminated)
            for drawn in buffer.sample(replay_steps, rng):
                td_update(q, *drawn, alpha=alpha, gamma=gamma)
            s = s_next
            done = terminated or truncated
