"""A deque with the newest first, drawn from by a `random.Random` seeded from rng."""

from collections import deque
from random import Random

from numpy.random import Generator

from backups import td_update
from q_learning import epsilon_greedy
from rl_lab import Env, QTable
from rl_lab.experience import Transition


class ReplayBuffer:
    def __init__(self, capacity: int) -> None:
        self.latest: deque[Transition] = deque(maxlen=capacity)

    def add(self, s: int, a: int, s_next: int, r: float, terminated: bool) -> None:
        self.latest.appendleft((int(s), int(a), int(s_next), float(r), bool(terminated)))

    def __len__(self) -> int:
        return len(self.latest)

    def transitions(self) -> list[Transition]:
        return [*self.latest]

    def sample(self, count: int, rng: Generator) -> list[Transition]:
        return Random(rng.bytes(8)).choices(self.latest, k=count)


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
    memory = ReplayBuffer(capacity)
    for _ in range(episodes):
        here, _ = env.reset()
        while True:
            action = epsilon_greedy(q[here], epsilon, rng)
            there, reward, terminated, truncated, _ = env.step(action)
            memory.add(here, action, there, float(reward), terminated)
            for _ in range(replay_steps):
                [drawn] = memory.sample(1, rng)
                td_update(q, *drawn, alpha=alpha, gamma=gamma)
            if terminated or truncated:
                break
            here = there
