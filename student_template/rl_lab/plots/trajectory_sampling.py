"""Uniform against on-policy updates on random tasks (Sutton and Barto, Figure 8.8)."""

from functools import lru_cache, partial
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure

from rl_lab.mdp import Model, QTable
from rl_lab.tools import student, style
from rl_lab.tools.lab import Data, Lab, band

RUNS = 3
ACTIONS, START = 2, 0
SETTINGS: Data = {"states": 1000, "branching": (1, 3, 10), "updates": 8000, "epsilon": 0.1}
MOST_OUTCOMES = 2_000_000  # in the models of one run
END_CHANCE = 0.1
HORIZON = 60  # steps that the evaluation looks ahead: 0.2% of episodes last longer
CHECKPOINTS = np.array([0, 1, 2, 4, 6, 8, 12, 16, 24, 32]) / 32  # as shares of the updates
UNIFORM, ON_POLICY = "Uniform", "On-policy"
PENS = {UNIFORM: style.Pen(style.ORANGE, "--"), ON_POLICY: style.Pen(style.BLUE)}


class Task:
    """Each pair has b equally likely successors, each with its own reward, or the episode ends."""

    def __init__(self, b: int, seed: int, states: int) -> None:
        rng = np.random.default_rng([seed, b])
        self.successors = rng.integers(states, size=(states, ACTIONS, b))
        rewards = rng.normal(size=(states, ACTIONS, b))
        self.mean_rewards = (1 - END_CHANCE) * rewards.mean(axis=2)
        chance, end = (1 - END_CHANCE) / b, (END_CHANCE, START, 0.0, True)
        targets, pays = self.successors.tolist(), rewards.tolist()
        self.model: Model = {
            s: {
                a: [*((chance, targets[s][a][k], pays[s][a][k], False) for k in range(b)), end]
                for a in range(ACTIONS)
            }
            for s in range(states)
        }

    def greedy_value(self, q: QTable) -> float:
        """What the greedy policy of `q` really earns from the start."""
        chosen = np.arange(len(q)), q.argmax(axis=1)
        rewards, successors = self.mean_rewards[chosen], self.successors[chosen].T.copy()
        values = np.zeros(len(q))
        for _ in range(HORIZON):
            values = rewards + (1 - END_CHANCE) * values[successors].mean(axis=0)
        return float(values[START])


make_task = lru_cache(3)(Task)  # both schedules get each task in turn


def checkpoints() -> list[int]:
    return [round(share * SETTINGS["updates"]) for share in CHECKPOINTS]


def values_reached(label: str, b: int, seed: int) -> list[float]:
    states, epsilon = SETTINGS["states"], SETTINGS["epsilon"]
    task, q = make_task(b, seed, states), np.zeros((states, ACTIONS))
    rng = np.random.default_rng(seed)
    name = "uniform_updates" if label == UNIFORM else "on_policy_updates"
    function = student.load("trajectory_sampling", name)
    values = [task.greedy_value(q)]
    for done, due in pairwise(checkpoints()):
        on_policy = {"start": START, "epsilon": epsilon, "rng": rng}
        own = {"offset": done} if label == UNIFORM else on_policy
        function(task.model, q, updates=due - done, gamma=1.0, **own)
        if not np.isfinite(q).all():
            raise student.ToolError(f"{name} left NaN or infinity in q. Run pytest to see why.")
        values.append(task.greedy_value(q))
    return values


def trial(label: str, seed: int) -> Data:
    return {f"b = {b}": values_reached(label, b, seed) for b in SETTINGS["branching"]}


def measure(lab: Lab, runs: int) -> Data:
    if SETTINGS["states"] * ACTIONS * sum(SETTINGS["branching"]) > MOST_OUTCOMES:
        raise student.ToolError(f"Those tasks have over {MOST_OUTCOMES:,} outcomes. Ask for fewer.")
    results = lab.compare({label: partial(trial, label) for label in PENS}, runs)
    return {
        title: {
            label: band(checkpoints(), [run[title] for run in done])
            for label, done in results.items()
        }
        for title in (f"b = {b}" for b in SETTINGS["branching"])
    }


def draw(figure: Figure, yours: Data, reference: Data) -> None:
    panels = style.panels(figure, len(yours), height=2.4)
    for axes, title in zip(panels, yours, strict=True):
        style.curves(axes, yours[title], reference.get(title, {}), PENS)
        axes.set(title=f"{SETTINGS['states']:,} states, {title}", xlabel="expected updates")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.locator_params(axis="x", nbins=4)
        axes.set_ylabel("value of the start\nunder the greedy policy")
    style.legend(figure, yours[title], reference.get(title, {}), PENS)
