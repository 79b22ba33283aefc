"""Dyna-Q with 0, 5 and 50 planning steps on a maze (Sutton and Barto, Figure 8.2)."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from rl_lab.mazes import DYNA_MAZE
from rl_lab.tools import grids, style
from rl_lab.tools.algorithms import learn
from rl_lab.tools.lab import Data, Lab, band
from rl_lab.tools.watched import WatchedEnv

RUNS = 3
EPISODES = 35
SHORTEST_PATH = 14
SETTINGS: Data = {"planning_steps": (0, 5, 50), "alpha": 0.1, "gamma": 0.95, "epsilon": 0.1}
PENS = {
    "0 planning steps": style.Pen(style.ORANGE, "--"),
    "5 planning steps": style.Pen(style.GREEN, "-."),
    "50 planning steps": style.Pen(style.BLUE),
}


def label_of(planning_steps: int) -> str:
    return f"{planning_steps} planning steps"


def trial(planning_steps: int, seed: int) -> Data:
    mdp = DYNA_MAZE.mdp()
    env = WatchedEnv(mdp.env(seed), give_up_after=12_000)
    q = np.zeros(mdp.shape)
    tables = []  # q at the start of each episode
    env.before_episode = lambda: tables.append(q.copy())
    settings = SETTINGS | {"planning_steps": planning_steps}
    learn("dyna_q", env, q, seed, episodes=EPISODES, **settings)
    return {"lengths": env.lengths, "q": tables[2].tolist()}


def measure(lab: Lab, runs: int) -> Data:
    trials = {label_of(n): partial(trial, n) for n in SETTINGS["planning_steps"]}
    results = lab.compare(trials, runs)
    episodes = range(2, EPISODES + 1)  # the first is a random walk whatever the planning
    return {
        "steps": {
            label: band(episodes, [run["lengths"][1:] for run in done])
            for label, done in results.items()
        },
        "q": {label: done[0]["q"] for label, done in results.items()},
    }


def draw(figure: Figure, yours: Data, reference: Data) -> None:
    mapped = sorted({min(SETTINGS["planning_steps"]), max(SETTINGS["planning_steps"])})
    axes, *maps = style.panels(figure, 1 + len(mapped), height=2.6)
    style.curves(axes, yours["steps"], reference.get("steps", {}), PENS)
    style.legend(figure, yours["steps"], reference.get("steps", {}), PENS)
    axes.axhline(SHORTEST_PATH, color="grey", lw=0.8)
    axes.text(2, SHORTEST_PATH * 0.94, f"shortest path: {SHORTEST_PATH}", va="top", color="grey")
    axes.set(
        title="Planning saves real experience", xlabel="episode", ylabel="steps in the episode"
    )
    axes.set(yscale="log", ylim=(7, None))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    for label, panel in zip(map(label_of, mapped), maps, strict=True):
        title = f"{label}, after 2 episodes"
        if label in yours["q"]:
            image = grids.draw_values(panel, DYNA_MAZE, yours["q"][label])
            panel.set_title(title)
            figure.colorbar(image, label="value, max of q[s]", ticks=[0, 0.01, 0.1, 0.5, 1])
        else:
            style.left_out(panel, title)
