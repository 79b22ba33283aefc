"""The algorithms that the tools can call."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from rl_lab.mdp import QTable
from rl_lab.tools import student
from rl_lab.tools.student import ToolError
from rl_lab.tools.table import Backups
from rl_lab.tools.watched import Enough, WatchedEnv


class Algorithm(NamedTuple):
    title: str
    module: str
    arguments: str  # as in its signature: those after the * go by name
    defaults: Mapping[str, float] = {}  # where it differs from DEFAULTS


# By function name.
ALGORITHMS = {
    "q_learning": Algorithm("Q-learning", "q_learning", "env q * episodes alpha gamma epsilon rng"),
    "dyna_q": Algorithm(
        "Dyna-Q", "dyna_q", "env q * episodes planning_steps alpha gamma epsilon rng"
    ),
    "dyna_q_plus": Algorithm(
        "Dyna-Q+", "dyna_q_plus", "env q * episodes planning_steps alpha gamma epsilon kappa rng"
    ),
    "prioritized_sweeping": Algorithm(
        "Prioritized sweeping",
        "prioritized_sweeping",
        "env q * episodes planning_steps theta gamma epsilon rng",
    ),
    "rtdp": Algorithm("RTDP", "rtdp", "env model q * episodes gamma epsilon rng"),
    "value_iteration": Algorithm("Value iteration", "rtdp", "model q * gamma tolerance"),
    "experience_replay": Algorithm(
        "Experience replay",
        "replay",
        "env q * episodes capacity replay_steps alpha gamma epsilon rng",
    ),
    "prioritized_replay": Algorithm(
        "Prioritized replay",
        "prioritized_replay",
        "env q * episodes capacity replay_steps exponent floor beta alpha gamma epsilon rng",
    ),
    "uniform_updates": Algorithm(
        "Uniform updates", "trajectory_sampling", "model q * updates offset gamma"
    ),
    "on_policy_updates": Algorithm(
        "On-policy updates", "trajectory_sampling", "model q * updates start gamma epsilon rng"
    ),
    "expectimax": Algorithm("Expectimax", "expectimax", "model s * depth gamma", {"episodes": 20}),
    "sparse_sampling": Algorithm(
        "Sparse sampling", "sparse_sampling", "simulator s * depth width gamma", {"episodes": 20}
    ),
    "mcts": Algorithm(
        "UCT", "mcts", "simulator s * simulations depth gamma c rng", {"episodes": 20}
    ),
    "cross_entropy_search": Algorithm(
        "The cross-entropy method",
        "cross_entropy",
        "env probabilities * iterations population n_elites episodes alpha gamma rng",
        {"episodes": 1, "alpha": 0.2},
    ),
    "approximate_q_learning": Algorithm(
        "Approximate Q-learning",
        "approximate_q",
        "env features weights * episodes alpha gamma epsilon rng",
        {"episodes": 200, "tilings": 8, "tiles": 8},
    ),
}

# What an algorithm gets unless told otherwise. Each is also an option of `run`.
DEFAULTS: dict[str, float] = {
    "episodes": 2000,
    "alpha": 0.1,
    "gamma": 0.95,
    "epsilon": 0.1,
    "planning_steps": 5,
    "kappa": 1e-4,
    "theta": 1e-4,
    "tolerance": 1e-4,
    "capacity": 1000,
    "replay_steps": 5,
    "exponent": 0.6,
    "floor": 0.01,
    "beta": 0.4,
    "updates": 10_000,
    "depth": 4,
    "width": 2,
    "simulations": 100,
    "c": 8.0,
    "iterations": 30,
    "population": 20,
    "n_elites": 4,
}
LARGEST_WEIGHT = 1e12


class Diverged(ToolError):
    pass


def in_course(names: Iterable[str]) -> list[str]:
    """Without the algorithms of parts that this homework neither has nor builds on."""
    return [name for name in names if student.has_part(ALGORITHMS[name].module)]


def takes(name: str, argument: str) -> bool:
    return argument in ALGORITHMS[name].arguments.split()


def defaults_of(name: str) -> dict[str, float]:
    return {key: DEFAULTS[key] for key in DEFAULTS if takes(name, key)} | dict(
        ALGORITHMS[name].defaults
    )


def call(name: str, values: Mapping[str, Any]) -> Any:
    """Call the student's algorithm `name`, giving it those of the values that it takes."""
    algorithm = ALGORITHMS[name]
    function = student.load(algorithm.module, name)
    by_position, by_name = (part.split() for part in algorithm.arguments.split("*"))
    return function(*(values[key] for key in by_position), **{key: values[key] for key in by_name})


def stop_if_diverged(weights: QTable, env: WatchedEnv) -> None:
    """Call this before each step. It stops a run well before the numbers overflow."""
    if env.steps % 10 == 0 and not np.abs(weights).max() < LARGEST_WEIGHT:
        raise Diverged(
            f"After {env.steps:,} steps the weights have diverged, past {LARGEST_WEIGHT:g}. If "
            "pytest passes, the settings are the cause: try a smaller alpha."
        )


def learn(name: str, env: WatchedEnv, table: QTable | Backups, seed: int, **settings: Any) -> None:
    """Run an algorithm that updates a table, or weights, in place."""
    q = table.q if isinstance(table, Backups) else table
    rng = np.random.default_rng([seed, 1])  # not the stream of an environment with this seed
    model = getattr(env.unwrapped, "P", None)
    values = {**DEFAULTS, "env": env, "model": model, "q": q, "weights": q, "rng": rng, **settings}
    expected = len(env.lengths) + values["episodes"]
    try:
        call(name, values)
    except Enough:
        expected = len(env.lengths)
    if isinstance(table, Backups):
        table.require_all_counted()
    if not np.isfinite(q).all():
        where = "q" if takes(name, "q") else "weights"
        raise ToolError(f"{name} left NaN or infinity in {where}. Run pytest to see what is wrong.")
    if takes(name, "episodes") and len(env.lengths) != expected:
        raise ToolError(
            f"{name} finished {len(env.lengths)} episodes, not {expected}. "
            "Run pytest to see what is wrong."
        )
