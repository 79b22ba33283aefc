"""RTDP against value iteration on a racetrack (Sutton and Barto, Example 8.6)."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from rl_lab.mdp import MDP
from rl_lab.racetrack import RACETRACK
from rl_lab.tools import grids, style
from rl_lab.tools.algorithms import ALGORITHMS, learn
from rl_lab.tools.lab import Data, Lab, band
from rl_lab.tools.student import ToolError
from rl_lab.tools.table import Backups
from rl_lab.tools.watched import WatchedEnv

RUNS = 1
CLOSE = 0.01  # a start value within this fraction of the optimal one has converged
MOST_SWEEPS = 100
EVERY = 1000  # backups between looks at the table
NAMES = ("value_iteration", "rtdp")
# Every step costs 1, so a table of zeros is optimistic and greedy RTDP explores by itself.
SETTINGS = {"initial_value": 0.0, "epsilon": 0.0, "episodes": 4000, "tolerance": 0.01}
OPTIMAL = -5.78571  # the mean value of the start line, undiscounted


def trial(name: str, mdp: MDP, seed: int) -> Data:
    env = WatchedEnv(mdp.env(seed), give_up_after=50_000)
    table = Backups(mdp.shape, SETTINGS["initial_value"])
    backups, errors = [0], [abs(table.start - OPTIMAL)]

    def look(entries: Sequence[int]) -> None:
        if table.total >= backups[-1] + EVERY:
            backups.append(table.total)
            errors.append(abs(table.values[list(mdp.starts)].max(axis=1).mean() - OPTIMAL))
        if table.total > MOST_SWEEPS * table.q.size:
            raise ToolError(
                f"{name} had not stopped after {MOST_SWEEPS} sweeps' worth of backups. "
                "Run pytest to see what is wrong."
            )

    table.on_write = look
    learn(name, env, table, seed, gamma=1.0, **SETTINGS)
    close = [n for n, error in zip(backups, errors, strict=True) if error <= CLOSE * abs(OPTIMAL)]
    return {"backups": backups, "errors": errors, "close": close[:1], "counts": table.counts}


def summary(runs: list[Data], cells: list[int]) -> Data:
    per_state = np.array([run["counts"].sum(axis=1) for run in runs])
    size = RACETRACK.track.height * RACETRACK.track.width
    close = [n for run in runs for n in run["close"]]
    return {
        "until_close": float(np.mean(close)) if len(close) == len(runs) else None,
        "total": float(per_state.sum(axis=1).mean()),
        "untouched_states": float(np.mean(per_state == 0)),
        "by_cell": np.bincount(cells, per_state.mean(axis=0), size).tolist(),
    }


def measure(lab: Lab, runs: int) -> Data:
    mdp = RACETRACK.mdp()
    cells = [row * RACETRACK.track.width + column for row, column, *_ in RACETRACK.cars()]
    trials = {ALGORITHMS[name].title: partial(trial, name, mdp) for name in NAMES}
    results = lab.compare(trials, runs, once=["Value iteration"])
    curves = {}
    for label, done in results.items():
        x = np.linspace(0, min(run["backups"][-1] for run in done), 80)
        curves[label] = band(x, [np.interp(x, run["backups"], run["errors"]) for run in done])
    return {
        "error": curves,
        "work": {label: summary(done, cells) for label, done in results.items()},
    }


def draw(figure: Figure, yours: Data, reference: Data) -> None:
    axes, *maps = style.panels(figure, 3, height=3)
    style.curves(axes, yours["error"], reference.get("error", {}))
    style.legend(figure, yours["error"], reference.get("error", {}))
    axes.set(xlabel="backups", ylabel="error in the start line's\nvalue (steps)")
    axes.set(title="RTDP backs up where the car goes", xlim=(0, None))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.locator_params("x", nbins=4)
    most = max([100, *(max(work["by_cell"]) for work in yours["work"].values())])
    image = None
    for panel, name in zip(maps, NAMES, strict=True):
        label = ALGORITHMS[name].title
        if label not in yours["work"]:
            style.left_out(panel, label)
            continue
        work = yours["work"][label]
        norm = LogNorm(most / 300, most)
        image = grids.shade_cells(panel, RACETRACK.track.rows, work["by_cell"], norm=norm)
        close = f"never within {CLOSE:.0%}"
        if work["until_close"]:
            close = f"within {CLOSE:.0%} after {work['until_close']:,.0f} backups"
        untouched = f"{work['untouched_states']:.1%} of states untouched"
        panel.set_title(f"{label}: {untouched},\n{close}")
    if image:
        figure.colorbar(image, ax=maps, label="backups in the cell, at any speed")
