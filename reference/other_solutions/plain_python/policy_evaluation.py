"""Model-written: generators, tuples and running means, without NumPy."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from rl_lab import Env, Policy


def returns_to_go(rewards: Sequence[float], gamma: float) -> Sequence[float]:
    return tuple(accumulate(rewards[::-1], lambda later, r: gamma * later + r))[::-1]


def _steps(env: Env, policy: Policy) -> Iterator[tuple[int, float]]:
    here, done = env.reset(seed=None)[0], False
    while not done:
        there, r, terminated, truncated, _ = env.step(int(policy[here]))
        yield here, float(r)
        here, done = there, truncated or terminated


def play_episode(env: Env, policy: Policy) -> tuple[Sequence[int], Sequence[float]]:
    states, rewards = zip(*_steps(env, policy), strict=True)
    return states, rewards


def evaluate_policy(env: Env, policy: Policy, *, episodes: int, gamma: float) -> float:
    mean = 0.0
    for n in range(1, episodes + 1):
        mean += (sum(gamma**t * r for t, (_, r) in enumerate(_steps(env, policy))) - mean) / n
    return mean


def first_visit_values(
    env: Env, policy: Policy, *, episodes: int, gamma: float
) -> dict[int, float]:
    values: dict[int, float] = defaultdict(float)
    visits: Counter[int] = Counter()
    for _ in range(episodes):
        states, rewards = play_episode(env, policy)
        # Going backwards, an earlier visit overwrites a later one.
        first = dict(zip(states[::-1], returns_to_go(rewards, gamma)[::-1], strict=True))
        visits.update(first.keys())
        for s, g in first.items():
            values[s] += (g - values[s]) / visits[s]
    return values
