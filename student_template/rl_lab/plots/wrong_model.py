"""A last-outcome model in two changing mazes (Figures 8.4 and 8.5) and on Marshmallows."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from rl_lab.changing_mazes import BLOCKING_MAZE, SHORTCUT_MAZE, ChangingMaze
from rl_lab.marshmallows import marshmallows
from rl_lab.tools import style
from rl_lab.tools.algorithms import in_course, learn
from rl_lab.tools.lab import Data, Lab, band
from rl_lab.tools.watched import Enough, WatchedEnv

RUNS = 2
MAZES = {"Blocking maze": (BLOCKING_MAZE, 3000), "Shortcut maze": (SHORTCUT_MAZE, 6000)}
MARSHMALLOWS = marshmallows(random_starts=True)
MARSHMALLOW_STEPS = 2000
GAMMA = 0.9
Q_STAR = np.array(
    [
        [-21.3018, -14.7068],
        [-21.3018, -20.132],
        [-21.3018, -23.1716],
        [-23.6686, -23.6686],
        [-33.0769, -33.0769],
        [-40.0, -40.0],
    ]
)  # of Marshmallows with that gamma
EVERY = 50  # steps between the points of a curve
PLAIN, PLUS, COUNTING = "Last outcome, no bonus", "Dyna-Q+", "Counting model (the reference's)"
SETTINGS = {"kappa": 1e-3, "planning_steps": 10, "alpha": 1.0, "epsilon": 0.1}  # in the mazes
PENS = {
    PLAIN: style.Pen(style.ORANGE, "--"),
    PLUS: style.Pen(style.BLUE),
    COUNTING: style.Pen(style.GREEN, "-."),
}


def rewards_so_far(maze: ChangingMaze, steps: int, kappa: float, seed: int) -> list[float]:
    env, totals = WatchedEnv(maze.env(seed)), []

    def look() -> None:
        if env.steps % EVERY == 0:
            totals.append(sum(env.returns))
        if env.steps == steps:
            raise Enough

    env.before_step = look
    settings = SETTINGS | {"gamma": 0.95, "kappa": kappa}
    learn("dyna_q_plus", env, np.zeros(maze.shape), seed, episodes=steps, **settings)
    return totals


def marshmallow_errors(name: str, seed: int) -> list[float]:
    env, q, errors = WatchedEnv(MARSHMALLOWS.env(seed)), np.zeros(Q_STAR.shape), []

    def look() -> None:
        if env.steps % EVERY == 0:
            errors.append(float(np.sqrt(np.mean((q - Q_STAR) ** 2))))

    env.before_step = look
    settings = {"alpha": 0.1, "gamma": GAMMA, "epsilon": 0.5, "planning_steps": 10}
    learn(name, env, q, seed, episodes=MARSHMALLOW_STEPS // 4, kappa=0.0, **settings)
    look()
    return errors


def curve(rows: list[list[float]]) -> Data:
    return band(EVERY * np.arange(len(rows[0])), rows)


def given() -> Data:
    """The counting model's curve ships as data, so this plot needs no dyna_q.py."""
    if not in_course(["dyna_q"]):
        return {}
    return {"counting": curve([marshmallow_errors("dyna_q", seed) for seed in range(RUNS)])}


def trial(kappa: float, seed: int) -> Data:
    run = {title: rewards_so_far(*maze, kappa, seed) for title, maze in MAZES.items()}
    if kappa == 0:
        run["Marshmallows"] = marshmallow_errors("dyna_q_plus", seed)
    return run


def measure(lab: Lab, runs: int) -> Data:
    trials = {PLAIN: partial(trial, 0.0), PLUS: partial(trial, SETTINGS["kappa"])}
    data: Data = {title: {} for title in (*MAZES, "Marshmallows")}
    if "counting" in lab.given:
        # The legend reports the student's runs, and this curve took none of them.
        data["Marshmallows"][COUNTING] = lab.given["counting"] | {"runs": 0}
    for label, done in lab.compare(trials, runs).items():
        for title in done[0]:
            data[title][label] = curve([run[title] for run in done])
    return data


def draw(figure: Figure, yours: Data, reference: Data) -> None:
    for axes, title in zip(style.panels(figure, 3, height=2.4), yours, strict=True):
        style.curves(axes, yours[title], reference.get(title, {}), PENS)
        axes.set(title=title, xlabel="real steps", ylim=(0, None))
        axes.locator_params("x", nbins=6)
        if title in MAZES:
            change = MAZES[title][0].change_after
            axes.axvline(change, color="grey", lw=0.8)
            place = axes.get_xaxis_transform()
            axes.text(change, 0.98, " walls move", va="top", color="grey", transform=place)
            axes.set_ylabel("total reward so far")
        else:
            axes.set_ylabel("root mean square error\nagainst Q*")
    labelled = [
        {label: line for panel in data.values() for label, line in panel.items()}
        for data in (yours, reference)
    ]
    style.legend(figure, labelled[0], labelled[1], PENS)
