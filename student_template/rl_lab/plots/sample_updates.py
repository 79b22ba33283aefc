"""Expected against sample updates at equal cost (Sutton and Barto, Figure 8.7)."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure
from numpy.random import Generator

from rl_lab.mdp import QTable
from rl_lab.tools import student, style
from rl_lab.tools.lab import Data, Lab, band

RUNS = 30
SETTINGS = {"branching": (2, 10, 100, 1000)}
EXPECTED = "Expected, b = 100"
PENS = {
    EXPECTED: style.Pen(style.BLACK),
    "Sample, b = 2": style.Pen(style.ORANGE, "--", "o"),
    "Sample, b = 10": style.Pen(style.GREEN, "-."),
    "Sample, b = 100": style.Pen(style.BLUE),
    "Sample, b = 1000": style.Pen(style.VERMILION, ":"),
}


def squared_errors(name: str, b: int, rng: Generator) -> QTable:
    """State 0 has b equally likely successors, whose values have mean 0 and variance (b - 1) / b.

    That is what b draws from a standard normal have on average, about their own mean. The entry
    starts at 1, and its true value is 0.
    """
    values = rng.normal(size=b)
    values = (values - values.mean()) / (values.std(ddof=1) if b > 1 else 1)
    q = np.append(1.0, values)[:, None].copy()
    outcomes = [(1 / b, s_next, 0.0, False) for s_next in range(1, b + 1)]
    draws = {"rng": rng} if name == "sample_updates" else {}
    history = student.load("sample_updates", name)(
        q, 0, 0, outcomes, budget=2 * b, gamma=1.0, **draws
    )
    if np.shape(history) != (2 * b,) or not np.isfinite(history).all():
        raise student.ToolError(
            f"{name} should return one finite number for each unit of its budget. "
            "Run pytest to see what is wrong."
        )
    return np.asarray(np.append(1.0, history) ** 2)


def trial(name: str, b: int, seed: int) -> QTable:
    rng = np.random.default_rng([seed, b])
    repeats = round(100 / b**0.5)  # a small task is cheap
    return np.asarray(np.mean([squared_errors(name, b, rng) for _ in range(repeats)], axis=0))


def root_mean(squares: list[QTable]) -> Data:
    """The root is taken after averaging over runs. A long curve is thinned after its start."""
    last = len(squares[0]) - 1
    spent = np.union1d(np.arange(min(last, 200) + 1), np.linspace(0, last, 101).astype(int))
    curve = band(2 * spent / last, np.array(squares)[:, spent])
    root = np.sqrt(curve["mean"])
    error = np.array(curve["error"]) / (2 * np.maximum(root, 1e-9))
    return curve | {"mean": root.tolist(), "error": error.tolist()}


def measure(lab: Lab, runs: int) -> Data:
    trials = {
        f"Sample, b = {b}": partial(trial, "sample_updates", b) for b in SETTINGS["branching"]
    }
    trials[EXPECTED] = partial(trial, "expected_updates", 100)
    results = lab.compare(trials, runs, once=[EXPECTED])
    return {label: root_mean(done) for label, done in results.items()}


def draw(figure: Figure, yours: Data, reference: Data) -> None:
    axes = style.panels(figure, 1, height=4.4)[0]
    style.curves(axes, yours, reference, PENS)
    axes.set(title="The more outcomes a pair has,\nthe better sampling repays its cost")
    axes.set(xlabel="outcomes looked at", ylabel="root mean square error", ylim=(-0.02, None))
    axes.set_xticks([0, 0.5, 1, 1.5, 2], ["0", "0.5 b", "b", "1.5 b", "2 b"])
    style.legend(figure, yours, reference, PENS)
