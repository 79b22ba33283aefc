"""Prioritized replay: the speed that priorities buy, and the bias that weights remove."""

from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from rl_lab.mdp import MDP, Outcome
from rl_lab.tools import style
from rl_lab.tools.algorithms import learn
from rl_lab.tools.lab import Data, Lab, band
from rl_lab.tools.watched import WatchedEnv

RUNS = 4
UNIFORM = "uniform (exponent 0)"
PENS = {
    UNIFORM: style.Pen(style.ORANGE, "--"),
    "prioritized, beta 0": style.Pen(style.BLUE),
    "prioritized, beta 1": style.Pen(style.GREEN, "-."),
}
# Where one is None, each task has its own.
SETTINGS: Data = {
    "exponent": 1.0,
    "beta": (0.0, 1.0),
    "capacity": 400,
    "replay_steps": 2,
    "alpha": None,
    "floor": None,
}


class Task(NamedTuple):
    """One action, and a first state that is worth 1."""

    title: str
    outcomes: list[list[Outcome]]  # by state
    episodes: int
    settings: dict[str, float]


TASKS = {
    "corridor": Task(
        "A corridor of 12 steps, with reward 1 at its end",
        [[(1.0, min(s + 1, 11), float(s == 11), s == 11)] for s in range(12)],
        episodes=60,
        settings={"alpha": 0.5, "floor": 0.1},
    ),
    "lottery": Task(
        "A lottery that pays 10, one time in ten",
        [[(0.1, 0, 10.0, True), (0.9, 0, 0.0, True)]],
        episodes=500,
        settings={"alpha": 0.03, "floor": 0.5},
    ),
}


def values(task: Task, agent: dict[str, float], seed: int) -> list[float]:
    """The first state's value at the start and after each episode."""
    model = {s: {0: outcomes} for s, outcomes in enumerate(task.outcomes)}
    mdp = MDP(model, [0], [str(s) for s in model], ["go"])
    env, q = WatchedEnv(mdp.env(seed)), np.zeros(mdp.shape)
    seen = []
    env.before_episode = lambda: seen.append(q.item(0))
    settings = task.settings | {k: v for k, v in SETTINGS.items() if v is not None} | agent
    learn("prioritized_replay", env, q, seed, episodes=task.episodes, gamma=1.0, **settings)
    return [*seen[: task.episodes], q.item(0)]


def trial(agent: dict[str, float], seed: int) -> Data:
    return {name: values(task, agent, seed) for name, task in TASKS.items()}


def measure(lab: Lab, runs: int) -> Data:
    agents = {UNIFORM: {"exponent": 0.0, "beta": 0.0}}
    agents |= {f"prioritized, beta {beta:g}": {"beta": beta} for beta in SETTINGS["beta"]}
    results = lab.compare({label: partial(trial, agent) for label, agent in agents.items()}, runs)
    return {
        name: {
            label: band(range(task.episodes + 1), [run[name] for run in done])
            for label, done in results.items()
        }
        for name, task in TASKS.items()
    }


def draw(figure: Figure, yours: Data, reference: Data) -> None:
    for axes, (name, task) in zip(style.panels(figure, 2), TASKS.items(), strict=True):
        style.curves(axes, yours[name], reference.get(name, {}), PENS)
        axes.axhline(1, color="grey", lw=0.8)
        axes.set(title=task.title, xlabel="episodes", ylabel="learned value\n(the true value is 1)")
    style.legend(figure, yours["corridor"], reference.get("corridor", {}), PENS)
