"""Self-contained Q-learning that prints as it goes."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rl_lab import Env, QTable, marshmallows


def epsilon_greedy(q_values: NDArray[np.float64], epsilon: float, rng: Generator) -> int:
    if rng.random() < epsilon:
        return int(rng.integers(len(q_values)))
    top = max(q_values)
    ties = [a for a, value in enumerate(q_values) if value == top]
    return ties[int(rng.random() * len(ties))]


def q_learning(
    env: Env,
    q: QTable,
    *,
    episodes: int,
    alpha: float,
    gamma: float,
    epsilon: float,
    rng: Generator,
) -> None:
    for episode in range(episodes):
        s = env.reset()[0]
        while True:
            a = epsilon_greedy(q[s], epsilon, rng)
            s_next, r, terminated, truncated, _ = env.step(a)
            y = float(r) + (0 if terminated else gamma * max(q[s_next]))
            q[s][a] = (1 - alpha) * q[s][a] + alpha * y
            if terminated or truncated:
                break
            s = s_next
        print("finished episode", episode)


if __name__ == "__main__":
    mdp = marshmallows(random_starts=True)
    table, generator = np.zeros(mdp.shape), np.random.default_rng(0)
    q_learning(mdp.env(0), table, episodes=9, alpha=0.1, gamma=0.9, epsilon=0.1, rng=generator)
    print(table)
