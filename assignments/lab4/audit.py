from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from rl_lab.features import TileCoder

from ..oracles.fairness import unfair_questions, unfair_tolerance
from ..oracles.keys import WITHIN, Numbers, key_of
from . import questions, test_hidden


def experiment(n: Numbers, code: Any) -> tuple[list[float], float, float]:
    features = TileCoder([0.0], [1.0], tilings=n.tilings, tiles=n.tiles)
    walk = [features(np.array([point])) for point in n.points]
    weights = np.zeros((1, features.n_features))
    for t in [0, 1, 2, 3] * n.walks:
        step = walk[t], 0, walk[min(t + 1, 3)], n.r, t == 3
        code.semi_gradient_update(weights, *step, alpha=n.alpha, gamma=n.gamma)
    [truth] = key_of(test_hidden.test_unseen_state).answer(n)
    return [code.action_values(weights, features(np.array([n.unseen])))[0]], truth, WITHIN


def misses(course: Path) -> Iterator[str]:
    yield from unfair_questions(questions, test_hidden)
    yield from unfair_tolerance(course, questions.unseen_state, "approximate_q", experiment)
