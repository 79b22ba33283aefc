"""Expectimax on the timed Marshmallows: exact once the search reaches the horizon."""

from matplotlib.figure import Figure

from rl_lab.mdp import QTable
from rl_lab.tools import lookahead, student
from rl_lab.tools.lab import Data, Lab

RUNS = 1
SETTINGS = {"depth": (1, 2, 3, 4, 5, 6)}
LABEL = "Expectimax"


def trial(seed: int) -> list[QTable]:
    search, model = student.load("expectimax", "expectimax"), lookahead.WORLD.model
    return [
        lookahead.table([search(model, s, depth=depth, gamma=1.0) for s in lookahead.STARTS])
        for depth in SETTINGS["depth"]
    ]


def measure(lab: Lab, runs: int) -> Data:
    done = lab.compare({LABEL: trial}, runs, once=[LABEL])
    return lookahead.summary(LABEL, SETTINGS["depth"], done.get(LABEL, []))


def draw(figure: Figure, yours: Data, reference: Data) -> None:
    lookahead.draw_summary(figure, yours, reference, "depth of the search", "linear")
