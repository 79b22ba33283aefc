"""Monte Carlo estimates of three Marshmallows policies, and how their error falls."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from rl_lab.contest import expected_total
from rl_lab.marshmallows import EAT, HORIZON, STATE_NAMES, WAIT, timed_marshmallows
from rl_lab.tools import style
from rl_lab.tools.lab import Data, Lab, band
from rl_lab.tools.student import load

RUNS = 30
SETTINGS = {"episodes": (1, 4, 16, 64, 256, 1024)}
EATS_AT = {"eat at once": 0, "eat on step 3": 2, "never eat": HORIZON + 1}
PENS = {
    "eat at once": style.Pen(style.ORANGE, "--", "s"),
    "eat on step 3": style.Pen(style.BLUE, "-", "o"),
    "never eat": style.Pen(style.GREEN, "-.", "^"),
}
MDP = timed_marshmallows()
STEP = np.arange(MDP.shape[0]) // len(STATE_NAMES)
POLICIES = {label: np.where(t == STEP, EAT, WAIT) for label, t in EATS_AT.items()}


def trial(label: str, seed: int) -> list[float]:
    evaluate, env = load("policy_evaluation", "evaluate_policy"), MDP.env(seed)
    policy = POLICIES[label]
    return [
        float(evaluate(env, policy.copy(), episodes=n, gamma=1.0)) for n in SETTINGS["episodes"]
    ]


def measure(lab: Lab, runs: int) -> Data:
    results = lab.compare({label: partial(trial, label) for label in POLICIES}, runs)
    exact = {label: expected_total(MDP, policy, HORIZON) for label, policy in POLICIES.items()}
    return {
        "exact": exact,
        "estimate": {label: band(SETTINGS["episodes"], done) for label, done in results.items()},
        "error": {
            label: band(SETTINGS["episodes"], np.abs(np.array(done) - exact[label]))
            for label, done in results.items()
        },
    }


def draw(figure: Figure, yours: Data, reference: Data) -> None:
    top, bottom = style.panels(figure, 2)
    episodes = SETTINGS["episodes"]
    style.curves(top, yours["estimate"], reference.get("estimate", {}), PENS)
    style.curves(bottom, yours["error"], reference.get("error", {}), PENS)
    style.legend(figure, yours["error"], reference.get("error", {}), PENS)
    for value in yours["exact"].values():
        top.axhline(value, color="grey", lw=0.8, zorder=0)
    top.set(title="Estimates centre on the exact values (grey)", ylabel="estimated return")
    bottom.plot(episodes, 4 / np.sqrt(episodes), color="grey", lw=0.8)
    bottom.text(20, 1, "slope of 1 / √episodes", color="grey")
    bottom.set(title="Four times the episodes halve the error", ylabel="mean absolute error")
    bottom.set_yscale("log")
    bottom.yaxis.set_major_formatter("{x:g}")
    for axes in (top, bottom):
        axes.set(xscale="log", xlabel="episodes in one estimate")
        axes.set_xticks(episodes, [f"{n:,}" for n in episodes])
        axes.set_xticks([], minor=True)
