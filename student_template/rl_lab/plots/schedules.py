"""An animation of which pairs each algorithm backs up, given the same number of backups."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from rl_lab.mazes import MOVES, Maze
from rl_lab.mdp import QTable
from rl_lab.tools import grids, style
from rl_lab.tools.algorithms import ALGORITHMS, in_course, learn
from rl_lab.tools.lab import Data, Lab, band
from rl_lab.tools.table import Backups
from rl_lab.tools.watched import Enough, WatchedEnv

RUNS = 6
BUDGET = 800
# Frame i shows the backups from EDGES[i] to EDGES[i + 1]. It starts slowly, to show the order.
EDGES = [*range(0, 48, 3), *range(48, 200, 38), *range(200, BUDGET + 1, 120)]
STILL = 11  # the frame that stands for the animation
NAMES = ("value_iteration", "rtdp", "q_learning", "dyna_q", "prioritized_sweeping")
GAMMA = 0.9
SETTINGS = {"alpha": 0.5, "epsilon": 0.1, "planning_steps": 5, "theta": 1e-4}
MAZE = Maze.from_text("""
    ...#G
    S#...
    ...#.
""")
KEY = {
    "Backed up now, and changed": style.VERMILION,
    "Backed up now, no change": style.YELLOW,
    "Backed up before (darker: more often)": style.SKY,
}


def given() -> Data:
    mdp = MAZE.mdp()
    q = np.zeros(mdp.shape)
    learn("value_iteration", WatchedEnv(mdp.env()), q, 0, gamma=GAMMA, tolerance=1e-9)
    return {"q_star": q.tolist()}


def trial(name: str, q_star: QTable, seed: int) -> Data:
    """For each backup: its pair, whether it changed, the real steps so far and the error left."""
    mdp = MAZE.mdp()
    free = MAZE.states("S") + MAZE.states(".")
    env, table = WatchedEnv(mdp.env(seed), give_up_after=10_000), Backups(mdp.shape)
    shown = table.values.copy()  # a write of many entries reaches this one entry at a time
    run: Data = {"pairs": [], "changed": [], "steps": [], "errors": [abs(q_star[free]).mean()]}

    def note(entries: Sequence[int]) -> None:
        for entry in entries[: BUDGET - len(run["pairs"])]:
            run["pairs"].append(entry)
            run["changed"].append(int(abs(table.values.flat[entry] - shown.flat[entry]) > 1e-12))
            run["steps"].append(env.steps)
            shown.flat[entry] = table.values.flat[entry]
            run["errors"].append(abs(shown - q_star)[free].mean())
        if table.total >= BUDGET:
            raise Enough

    table.on_write = note
    learn(name, env, table, seed, episodes=150, gamma=GAMMA, **SETTINGS)
    return run


def error_by_frame(runs: list[Data]) -> Data:
    return band(EDGES, [np.take(run["errors"], EDGES, mode="clip") for run in runs])


def typical(runs: list[Data]) -> Data:
    """The run to animate: the one whose final error is the median."""
    run = sorted(runs, key=lambda run: run["errors"][-1])[(len(runs) - 1) // 2]
    return {key: run[key] for key in ("pairs", "changed", "steps")}


def measure(lab: Lab, runs: int) -> Data:
    q_star = np.array(lab.given["q_star"])
    trials = {ALGORITHMS[name].title: partial(trial, name, q_star) for name in in_course(NAMES)}
    results = lab.compare(trials, runs, once=["Value iteration"])
    return {
        "typical": {label: typical(done) for label, done in results.items()},
        "error": {label: error_by_frame(done) for label, done in results.items()},
    }


def wedges() -> list[list[tuple[float, float]]]:
    """One triangle for each pair, on the side of its cell that the action heads for."""
    return [
        [(x, y), *((x + (right + k * down) / 2, y + (down + k * right) / 2) for k in (-1, 1))]
        for y, x in np.ndindex(MAZE.height, MAZE.width)
        for down, right in MOVES.values()
    ]


def panel(axes: Axes, label: str, run: Data) -> Callable[[int], None]:
    """Draw one algorithm's maze. The function returned shows a frame of it."""
    triangles = PolyCollection(wedges(), edgecolors="white", linewidths=0.4)
    axes.add_collection(triangles)
    grids.draw_grid(axes, MAZE.rows)
    axes.set(xlabel="", ylabel="", xticks=[], yticks=[])
    pairs = np.array(run["pairs"], dtype=int)
    changed = np.array(run["changed"], dtype=bool)

    def show(frame: int) -> None:
        end = EDGES[frame + 1]
        recent = slice(EDGES[frame], end)
        counts = np.bincount(pairs[:end], minlength=len(triangles.get_paths()))
        colours = grids.SHADES(np.log1p(counts) / np.log(40))
        colours[pairs[recent]] = to_rgba(style.YELLOW)
        colours[pairs[recent][changed[recent]]] = to_rgba(style.VERMILION)
        triangles.set_facecolor(colours.tolist())
        done = min(end, len(pairs))
        steps = run["steps"][done - 1] if done else 0
        ending = ", finished" * (done < end)
        axes.set_title(f"{label}\n{done} backups{ending}\n{steps} real steps", size=10, y=1)

    return show


def draw(figure: Figure, yours: Data, reference: Data) -> style.Frames:
    labels = list({**reference.get("typical", {}), **yours["typical"]})
    rows = [[*labels, "."][i : i + 2] for i in range(0, len(labels), 2)]  # "." is a gap
    figure.set_size_inches(style.WIDTH, 4.3 + 1.8 * len(rows))
    mosaic = figure.subplot_mosaic(
        [*rows, ["error", "error"]], height_ratios=[1] * len(rows) + [1.5]
    )
    axes, panels = mosaic["error"], []
    for label in labels:
        maze = mosaic[label]
        if label in yours["typical"]:
            panels.append(panel(maze, label, yours["typical"][label]))
        else:
            style.left_out(maze, label)
    style.curves(axes, yours["error"], reference.get("error", {}))
    style.legend(figure, yours["error"], reference.get("error", {}))
    axes.set(
        xlabel="backups", ylabel="mean error\nagainst Q*", xlim=(0, BUDGET), ylim=(-0.02, None)
    )
    cursor = axes.axvline(0, color="grey", lw=0.8)
    figure.legend(
        handles=[Patch(color=colour, label=label) for label, colour in KEY.items()],
        title="Each triangle is a pair: a cell, and the move towards that side",
        loc="outside upper center",
    )

    def show(frame: int) -> None:
        cursor.set_xdata([EDGES[frame + 1]] * 2)
        for show_panel in panels:
            show_panel(frame)

    show(STILL)
    return style.Frames(len(EDGES) - 1, show, [cursor, *(mosaic[label] for label in labels)])
