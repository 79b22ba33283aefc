"""The cross-entropy method in the practice world, with and without smoothing."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from rl_lab.contest import BUDGET, HORIZON, SHAPE, contest_mdp, expected_total
from rl_lab.tools import options, style
from rl_lab.tools.lab import Data, Lab, band
from rl_lab.tools.student import load

RUNS = 4
SETTINGS: Data = {
    "alpha": (1.0, 0.2),
    "iterations": 30,
    "population": 20,
    "n_elites": 4,
    "episodes": 1,
}
PENS = {"alpha 1": style.Pen(style.ORANGE, "--"), "alpha 0.2": style.Pen(style.BLUE)}


def trial(alpha: float, seed: int) -> Data:
    search, mdp = load("cross_entropy", "cross_entropy_search"), contest_mdp(0)
    env, rng = mdp.env(seed), np.random.default_rng([seed, 1])
    table = np.full(SHAPE, 1 / SHAPE[1])
    values, certainty = [], []
    for _ in range(SETTINGS["iterations"]):
        policy = search(
            env, table, gamma=1.0, rng=rng, **SETTINGS | {"iterations": 1, "alpha": alpha}
        )
        values.append(expected_total(mdp, policy))
        certainty.append(table.max(axis=1).mean())
    return {"value": values, "certainty": certainty}


def measure(lab: Lab, runs: int) -> Data:
    options.require_enough_policies(SETTINGS)
    trials = {f"alpha {alpha:g}": partial(trial, alpha) for alpha in SETTINGS["alpha"]}
    results = lab.compare(trials, runs)
    each = SETTINGS["population"] * SETTINGS["episodes"] * HORIZON
    steps = each * np.arange(1, SETTINGS["iterations"] + 1)
    return {
        key: {label: band(steps, [run[key] for run in done]) for label, done in results.items()}
        for key in ("value", "certainty")
    }


def draw(figure: Figure, yours: Data, reference: Data) -> None:
    top, bottom = style.panels(figure, 2)
    for axes, key in [(top, "value"), (bottom, "certainty")]:
        style.curves(axes, yours[key], reference.get(key, {}), PENS)
        axes.set_xlabel("steps in the environment")
        axes.xaxis.set_major_formatter("{x:,.0f}")
    style.legend(figure, yours["value"], reference.get("value", {}), PENS)
    top.axvline(BUDGET, color="grey", lw=0.8)
    top.text(BUDGET, 0.02, " leaderboard budget", color="grey", transform=top.get_xaxis_transform())
    top.set(title="Smoothing finds a better policy", ylabel="exact value of\nthe policy returned")
    bottom.set(title="With alpha 1, the table soon stops exploring", ylim=(0.2, 1.02))
    bottom.set_ylabel("mean probability of\na state's likeliest action")
