"""Experience replay on the Dyna maze, with buffers of three sizes and equal numbers of updates."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from rl_lab.mazes import DYNA_MAZE
from rl_lab.tools import style
from rl_lab.tools.algorithms import learn
from rl_lab.tools.lab import Data, Lab, band
from rl_lab.tools.watched import WatchedEnv

RUNS = 3
EPISODES = 30
SHORTEST_PATH = 14
PENS = {
    "capacity 1": style.Pen(style.ORANGE, "--"),
    "capacity 10": style.Pen(style.GREEN, "-."),
    "capacity 1,000": style.Pen(style.BLUE),
}
SETTINGS: Data = {
    "capacity": (1, 10, 1000),
    "replay_steps": 10,
    "alpha": 0.5,
    "gamma": 0.95,
    "epsilon": 0.1,
}


def trial(capacity: int, seed: int) -> list[int]:
    mdp = DYNA_MAZE.mdp()
    env, q = WatchedEnv(mdp.env(seed), give_up_after=20_000), np.zeros(mdp.shape)
    learn("experience_replay", env, q, seed, episodes=EPISODES, **SETTINGS | {"capacity": capacity})
    return env.lengths[1:]  # the first episode is a random walk whatever the buffer


def measure(lab: Lab, runs: int) -> Data:
    trials = {f"capacity {n:,}": partial(trial, n) for n in SETTINGS["capacity"]}
    results = lab.compare(trials, runs)
    return {label: band(range(2, EPISODES + 1), done) for label, done in results.items()}


def draw(figure: Figure, yours: Data, reference: Data) -> None:
    axes = figure.subplots()
    style.curves(axes, yours, reference, PENS)
    style.legend(figure, yours, reference, PENS)
    axes.axhline(SHORTEST_PATH, color="grey", lw=0.8)
    axes.annotate(f"shortest path: {SHORTEST_PATH}", (2, 10.8), color="grey")
    axes.set_title(f"The Dyna maze, with {SETTINGS['replay_steps']} replayed updates a step")
    axes.set(xlabel="episode", ylabel="steps in the episode", yscale="log", ylim=(10, None))
    axes.yaxis.set_major_formatter("{x:,.0f}")
