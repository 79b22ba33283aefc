"""Sparse sampling on the timed Marshmallows: closer to Q* as the width grows."""

from functools import partial

from matplotlib.figure import Figure

from rl_lab.marshmallows import HORIZON
from rl_lab.mdp import QTable
from rl_lab.tools import lookahead, student
from rl_lab.tools.lab import Data, Lab

RUNS = 6
SETTINGS: Data = {"width": (1, 2, 3, 4, 6), "depth": HORIZON}
LABEL = "Sparse sampling, a point for each width"


def trial(seed: int) -> list[tuple[QTable, float]]:
    search = partial(
        student.load("sparse_sampling", "sparse_sampling"), depth=SETTINGS["depth"], gamma=1.0
    )
    return [lookahead.estimate(partial(search, width=width), seed) for width in SETTINGS["width"]]


def measure(lab: Lab, runs: int) -> Data:
    return lookahead.by_calls(LABEL, lab.compare({LABEL: trial}, runs).get(LABEL, []))


def draw(figure: Figure, yours: Data, reference: Data) -> None:
    lookahead.draw_summary(figure, yours, reference, "simulator calls in one search", "log")
