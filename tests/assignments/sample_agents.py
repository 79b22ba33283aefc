"""Model-written Q-learning, with each way of holding its values."""

from dataclasses import replace

from assignments.shared import layouts
from assignments.shared.arena import Agent

LOOP = """
import numpy as np

def agent(env, {arguments}, *, episodes, alpha, gamma, epsilon, rng):
    for episode in range(episodes):
        s, _ = env.reset()
        done = False
        while not done:
            row = {row}
            if rng.random() < epsilon:
                a = rng.integers(env.action_space.n)
            else:
                a = rng.choice(np.flatnonzero(row == row.max()))
            before, value = s, row[a]
            s, r, terminated, truncated, _ = env.step(a)
            future = 0 if terminated else np.max({row})
            step = alpha * (r + gamma * future - value)
            {update}
            done = terminated or truncated
"""
TABLE = Agent("agent", {"alpha": 0.5, "gamma": 0.9, "epsilon": 0.2})
FORMS = {
    "table": (TABLE, LOOP.format(arguments="q", row="q[s].copy()", update="q[before, a] += step")),
    "two tables": (
        replace(TABLE, layout=layouts.tables("q1", "q2")),
        LOOP.format(
            arguments="q1, q2",
            row="(q1[s] + q2[s]) / 2",
            update="(q1, q2)[rng.integers(2)][before, a] += step",
        ),
    ),
    "features of states": (
        replace(TABLE, layout=layouts.linear("features", "weights")),
        LOOP.format(
            arguments="features, weights",
            row="weights @ features(s)",
            update="weights[a] += step * features(before)",
        ),
    ),
    "features of pairs": (
        replace(TABLE, layout=layouts.linear("weights", "features", of_pairs=True)),
        LOOP.format(
            arguments="weights, features",
            row="np.array([weights @ features(s, b) for b in range(env.action_space.n)])",
            update="weights += step * features(before, a)",
        ),
    ),
}
Q_LEARNING = FORMS["table"][1]
