"""Monte Carlo policy evaluation, model-written from the handouts alone."""

from collections.abc import Sequence

from rl_lab import Env, Policy


def returns_to_go(rewards: Sequence[float], gamma: float) -> list[float]:
    returns = []
    g = 0.0
    for r in reversed(rewards):
        g = r + gamma * g
        returns.append(g)
    return returns[::-1]


def play_episode(env: Env, policy: Policy) -> tuple[list[int], list[float]]:
    states: list[int] = []
    rewards: list[float] = []
    s, _ = env.reset()
    while True:
        s_next, r, terminated, truncated, _ = env.step(int(policy[s]))
        states.append(s)
        rewards.append(float(r))
        if terminated or truncated:
            return states, rewards
        s = s_next


def evaluate_policy(env: Env, policy: Policy, *, episodes: int, gamma: float) -> float:
    scores = []
    for _ in range(episodes):
        _, rewards = play_episode(env, policy)
        scores.append(returns_to_go(rewards, gamma)[0])
    return sum(scores) / len(scores)


def first_visit_values(
    env: Env, policy: Policy, *, episodes: int, gamma: float
) -> dict[int, float]:
    samples: dict[int, list[float]] = {}
    for _ in range(episodes):
        states, rewards = play_episode(env, policy)
        seen = set()
        for s, g in zip(states, returns_to_go(rewards, gamma), strict=True):
            if s not in seen:
                seen.add(s)
                samples.setdefault(s, []).append(g)
    return {s: sum(gs) / len(gs) for s, gs in samples.items()}
