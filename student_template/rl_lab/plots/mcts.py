"""Monte Carlo tree search on the timed Marshmallows: closer to Q* with more simulations."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from rl_lab.marshmallows import HORIZON
from rl_lab.mdp import QTable, Simulator
from rl_lab.tools import lookahead, student
from rl_lab.tools.lab import Data, Lab

RUNS = 8
# c is half the range of the returns.
SETTINGS: Data = {"simulations": (8, 32, 128, 512), "c": 8.0, "depth": HORIZON}
LABEL = "UCT"


def trial(seed: int) -> list[tuple[QTable, float]]:
    mcts, rng = student.load("mcts", "mcts"), np.random.default_rng(seed)

    def search(simulations: int, simulator: Simulator, s: int) -> ArrayLike:
        settings = SETTINGS | {"simulations": simulations}
        values, _ = mcts(simulator, s, gamma=1.0, rng=rng, **settings)
        return np.array(values)

    return [lookahead.estimate(partial(search, n), seed) for n in SETTINGS["simulations"]]


def measure(lab: Lab, runs: int) -> Data:
    return lookahead.by_calls(LABEL, lab.compare({LABEL: trial}, runs).get(LABEL, []))


def draw(figure: Figure, yours: Data, reference: Data) -> None:
    lookahead.draw_summary(figure, yours, reference, "simulator calls in one search", "log")
