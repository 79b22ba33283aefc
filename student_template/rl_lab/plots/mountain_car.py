"""Approximate Q-learning with tile coding on MountainCar (Sutton and Barto, Example 10.1)."""

from functools import partial
from typing import Any

import gymnasium
import numpy as np
from matplotlib.figure import Figure

from rl_lab.features import TileCoder, Weights
from rl_lab.tools import style
from rl_lab.tools.algorithms import Diverged, learn, stop_if_diverged
from rl_lab.tools.lab import Data, Lab, band
from rl_lab.tools.student import load
from rl_lab.tools.watched import WatchedEnv

RUNS = 1
TIME_LIMIT = 1000  # Gymnasium's 200 steps would hide the early progress
LOW, HIGH = (-1.2, -0.07), (0.6, 0.07)  # position and velocity
FLAG = 0.5
MAP_SIDE = 48
LABEL = "Approximate Q-learning"
PENS = {LABEL: style.Pen(style.BLUE)}
# Every step costs 1, so weights of zero are optimistic and a greedy agent explores by itself.
SETTINGS: Data = {
    "alpha": 0.5 / 8,
    "gamma": 1.0,
    "epsilon": 0.0,
    "episodes": 80,
    "tilings": 8,
    "tiles": 8,
}


def steps_to_go(weights: Weights, features: TileCoder) -> list[list[float]]:
    """Minus the best value, with a row for each velocity and a column for each position."""
    values = load("approximate_q", "action_values")
    positions, velocities = np.linspace(LOW, HIGH, MAP_SIDE).T
    return [
        [-float(max(values(weights, features(np.array([p, v]))))) for p in positions]
        for v in velocities
    ]


def trial(lab: Lab, seed: int) -> Data:
    car: Any = gymnasium.make("MountainCar-v0", max_episode_steps=TIME_LIMIT)
    car.reset(seed=seed)
    features = TileCoder(LOW, HIGH, tilings=SETTINGS["tilings"], tiles=SETTINGS["tiles"])
    env, weights = WatchedEnv(car), np.zeros((car.action_space.n, features.n_features))
    path: list[Any] = []

    def look() -> None:
        path.append(car.unwrapped.state)
        stop_if_diverged(weights, env)

    env.before_episode, env.before_step = path.clear, look
    try:
        learn("approximate_q_learning", env, weights, seed, features=features, **SETTINGS)
    except Diverged as error:
        if not lab.is_varied:
            raise
        lab.notes.append(f"Run {seed + 1} was stopped in episode {len(env.lengths) + 1}. {error}")
    only_first = (
        {} if seed else {"map": steps_to_go(weights, features), "path": np.array(path).tolist()}
    )
    return {"lengths": env.lengths} | only_first


def measure(lab: Lab, runs: int) -> Data:
    done = lab.compare({LABEL: partial(trial, lab)}, runs).get(LABEL)
    if not done:
        return {"steps": {}}
    episodes = min(len(run["lengths"]) for run in done)
    return {
        "steps": {LABEL: band(range(1, episodes + 1), [run["lengths"][:episodes] for run in done])},
        "map": done[0]["map"],
        "path": done[0]["path"],
    }


def draw(figure: Figure, yours: Data, reference: Data) -> None:
    axes, valley = style.panels(figure, 2, height=3)
    style.curves(axes, yours["steps"], reference.get("steps", {}), PENS)
    style.legend(figure, yours["steps"], reference.get("steps", {}), PENS)
    axes.set_title(f"MountainCar, with {SETTINGS['tilings']} tilings")
    axes.set(xlabel="episode", ylabel="steps in the episode", ylim=(0, 1.05 * TIME_LIMIT))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    title = "One run's values, and its last episode"
    if "map" not in yours:
        style.left_out(valley, title)
        return
    extent = (LOW[0], HIGH[0], LOW[1], HIGH[1])
    image = valley.imshow(yours["map"], origin="lower", extent=extent, aspect="auto", cmap="Blues")
    figure.colorbar(image, ax=valley, label="estimated steps to the flag")
    positions, velocities = np.transpose(yours["path"])
    valley.plot(positions, velocities, color=style.ORANGE, lw=1.8, marker="o", markevery=[0])
    valley.axvline(FLAG, color="grey", lw=0.8)
    valley.annotate("flag", (FLAG - 0.02, 0.056), color="grey", ha="right")
    valley.set(title=title, xlabel="position", ylabel="velocity")
    valley.locator_params(nbins=4)
