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
SIMULATIONS = (8, 32, 128, 512, 2048)
C = 8.0  # half the range of the returns
LABEL = "UCT, 8 to 2,048 simulations"


def trial(seed: int) -> list[tuple[QTable, float]]:
    mcts, rng = student.load("mcts", "mcts"), np.random.default_rng(seed)

    def search(simulations: int, simulator: Simulator, s: int) -> ArrayLike:
        values, _ = mcts(
            simulator, s, simulations=simulations, depth=HORIZON, gamma=1.0, c=C, rng=rng
        )
        return np.array(values)

    return [lookahead.estimate(partial(search, n), seed) for n in SIMULATIONS]


def measure(lab: Lab, runs: int) -> Data:
    return lookahead.by_calls(LABEL, lab.compare({LABEL: trial}, runs).get(LABEL, []))


def draw(figure: Figure, yours: Data, reference: Data) -> None:
    lookahead.draw_summary(figure, yours, reference, "simulator calls in one search", "log")
