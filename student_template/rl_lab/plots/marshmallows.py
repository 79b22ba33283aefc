"""Four algorithms' error against Q* on Marshmallows, per real step and per backup."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from rl_lab.marshmallows import marshmallows
from rl_lab.mdp import QTable
from rl_lab.tools import style
from rl_lab.tools.algorithms import ALGORITHMS, in_course, learn
from rl_lab.tools.lab import Data, Lab, band
from rl_lab.tools.table import Backups
from rl_lab.tools.watched import WatchedEnv

RUNS = 3
GAMMA = 0.9
STEPS = 3000
CHECKPOINTS = np.unique(np.geomspace(10, STEPS, 40).round().astype(int))
NAMES = ("q_learning", "dyna_q", "prioritized_sweeping", "rtdp")
SETTINGS = {"alpha": 0.1, "epsilon": 0.5, "planning_steps": 5, "theta": 0.01}
WORLD = marshmallows(random_starts=True)  # from 0T alone, 2F is hardly ever seen


def given() -> Data:
    q = np.zeros(WORLD.shape)
    learn("value_iteration", WatchedEnv(WORLD.env()), q, 0, gamma=GAMMA, tolerance=1e-10)
    return {"q_star": q.tolist()}


def trial(name: str, q_star: QTable, seed: int) -> Data:
    env, table = WatchedEnv(WORLD.env(seed)), Backups(WORLD.shape)
    run: Data = {"steps": [], "backups": [], "error": []}
    checkpoints = {0, *CHECKPOINTS.tolist()}

    def look() -> None:
        if env.steps in checkpoints:
            run["steps"].append(env.steps)
            run["backups"].append(table.total)
            run["error"].append(np.sqrt(np.mean((table.values - q_star) ** 2)))

    env.before_step = look
    learn(name, env, table, seed, episodes=STEPS // 4, gamma=GAMMA, **SETTINGS)
    look()
    return run


def error_against(unit: str, runs: list[Data]) -> Data:
    x = np.geomspace(10, max(10, min(run[unit][-1] for run in runs)), 40)
    return band(x, [np.interp(x, run[unit], run["error"]) for run in runs])


def measure(lab: Lab, runs: int) -> Data:
    q_star = np.array(lab.given["q_star"])
    trials = {ALGORITHMS[name].title: partial(trial, name, q_star) for name in in_course(NAMES)}
    results = lab.compare(trials, runs)
    return {
        unit: {label: error_against(unit, done) for label, done in results.items()}
        for unit in ("steps", "backups")
    }


def draw(figure: Figure, yours: Data, reference: Data) -> None:
    by_step, by_backup = style.panels(figure, 2)
    style.curves(by_step, yours["steps"], reference.get("steps", {}))
    style.curves(by_backup, yours["backups"], reference.get("backups", {}))
    by_step.set(title="Marshmallows, per real step", xlabel="real steps", xscale="log")
    for axes in (by_step, by_backup):
        axes.set(ylabel="root mean square error\nagainst Q*", ylim=(0, None))
    by_backup.set(title="The same runs, per backup", xlabel="backups", xscale="log")
    style.legend(figure, yours["steps"], reference.get("steps", {}))
