from numpy.random import Generator

from backups import td_update
from q_learning import epsilon_greedy
from rl_lab import Env, QTable
from rl_lab.experience import Transition


class ReplayBuffer:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.held: list[Transition] = []

    def add(self, s: int, a: int, s_next: int, r: float, terminated: bool) -> None:
        self.held.append((s, a, s_next, r, terminated))
        if len(self.held) > self.capacity:
            self.held.pop(0)

    def __len__(self) -> int:
        return len(self.held)

    def transitions(self) -> list[Transition]:
        return list(self.held)

    def sample(self, count: int, rng: Generator) -> list[Transition]:
        return [self.held[i] for i in rng.integers(len(self.held), size=count)]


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
        s, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            a = epsilon_greedy(q[s], epsilon, rng)
            s_next, r, terminated, truncated, _ = env.step(a)
            buffer.add(s, a, s_next, float(r), terminated)
            for transition in buffer.sample(replay_steps, rng):
                td_update(q, *transition, alpha=alpha, gamma=gamma)
            s = s_next
