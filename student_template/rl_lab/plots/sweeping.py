"""Prioritized sweeping against Dyna-Q as the maze grows (Sutton and Barto, Example 8.4)."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from rl_lab.mazes import DYNA_MAZE, Maze
from rl_lab.mdp import MDP, QTable
from rl_lab.tools import style
from rl_lab.tools.algorithms import ALGORITHMS, in_course, learn
from rl_lab.tools.lab import Data, Lab, band
from rl_lab.tools.student import ToolError
from rl_lab.tools.table import Backups
from rl_lab.tools.watched import Enough, WatchedEnv

RUNS = 3
NEAR = 1.2  # a path this many times the shortest is near-optimal
MOST_EPISODES = 100
NAMES = ("dyna_q", "prioritized_sweeping")
# With alpha 1, a sample update in a deterministic maze is as good as an expected one.
SETTINGS = {"alpha": 1.0, "gamma": 0.95, "epsilon": 0.1, "planning_steps": 5, "theta": 1e-4}
PENS = {label: pen._replace(marker="o") for label, pen in style.PENS.items()}


def finer(maze: Maze, down: int, across: int) -> Maze:
    """Each cell becomes a block of cells. The start stays a single one."""
    rows = ["".join(cell * across for cell in row) for row in maze.rows for _ in range(down)]
    before, start, after = "\n".join(rows).partition("S")
    return Maze.from_text(before + start + after.replace("S", "."))


MAZES = [finer(DYNA_MAZE, *scale) for scale in ((1, 1), (1, 2), (2, 2))]
SIZES = [maze.height * maze.width - len(maze.states("#")) for maze in MAZES]


def greedy_path_length(mdp: MDP, q: QTable) -> float:
    s = mdp.starts[0]
    for length in range(1, len(q)):
        _, s, _, at_goal = mdp.model[s][int(q[s].argmax())][0]
        if at_goal:
            return length
    return np.inf


def shortest_path_length(mdp: MDP) -> float:
    within_reach = set(mdp.starts)
    for length in range(1, mdp.shape[0]):
        moves = [outcomes[0] for s in within_reach for outcomes in mdp.model[s].values()]
        if any(at_goal for *_, at_goal in moves):
            return length
        within_reach = {s_next for _, s_next, *_ in moves}
    return np.inf


def cost(name: str, maze: Maze, seed: int) -> Data:
    """The work done by the end of the first episode after which the greedy path is short."""
    mdp = maze.mdp()
    shortest = shortest_path_length(mdp)
    env, table = WatchedEnv(mdp.env(seed), give_up_after=250 * mdp.shape[0]), Backups(mdp.shape)

    def stop_if_near() -> None:
        if greedy_path_length(mdp, table.values) <= NEAR * shortest:
            raise Enough

    env.before_episode = stop_if_near
    learn(name, env, table, seed, episodes=MOST_EPISODES, **SETTINGS)
    length = greedy_path_length(mdp, table.values)
    if length == np.inf:
        raise ToolError(
            f"After {MOST_EPISODES} episodes the greedy path does not reach the goal. "
            "Run pytest to see what is wrong."
        )
    return {"backups": table.total, "steps": env.steps, "near": length <= NEAR * shortest}


def trial(name: str, seed: int) -> list[Data]:
    return [cost(name, maze, seed) for maze in MAZES]


def measure(lab: Lab, runs: int) -> Data:
    trials = {ALGORITHMS[name].title: partial(trial, name) for name in in_course(NAMES)}
    results = lab.compare(trials, runs)
    for label, done in results.items():
        if stuck := sum(not maze["near"] for run in done for maze in run):
            lab.notes.append(
                f"{label} kept to a longer path in {stuck} of {len(done) * len(MAZES)} mazes. "
                f"A few is normal. They count as the work of {MOST_EPISODES} episodes."
            )
    return {
        unit: {
            label: band(SIZES, [[maze[unit] for maze in run] for run in done])
            for label, done in results.items()
        }
        for unit in ("backups", "steps")
    }


def draw(figure: Figure, yours: Data, reference: Data) -> None:
    names = {"backups": "backups", "steps": "real steps"}
    panels = style.panels(figure, 2)
    panels[1].sharey(panels[0])
    for axes, (unit, name) in zip(panels, names.items(), strict=True):
        style.curves(axes, yours[unit], reference.get(unit, {}), PENS)
        axes.set(title=f"{name.capitalize()} until the path is near-optimal", ylabel=name)
        axes.set(xlabel="maze size (free cells)", xscale="log", yscale="log")
        axes.set_xticks(SIZES, map(str, SIZES))
        axes.set_xticks([], minor=True)
    style.legend(figure, yours["steps"], reference.get("steps", {}), PENS)
