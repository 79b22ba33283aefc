"""Watch your mcts grow its search tree, one simulation at a time."""

from argparse import ArgumentParser, Namespace
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from bellmark.kit.worker.watchdog import time_limit
from rl_lab.marshmallows import ACTION_NAMES, STATE_NAMES, marshmallows
from rl_lab.mdp import Sample, Simulator
from rl_lab.tools import options, student
from rl_lab.tools.student import ToolError

ADVICE = "For more help, run: pytest checks/mcts"


class Draw(NamedTuple):
    """One call that the student's code made to the simulator."""

    s: int
    a: int
    s_next: int
    r: float

    def __str__(self) -> str:
        action = f"{STATE_NAMES[self.s]}, {ACTION_NAMES[self.a]}"
        return f"{action:<8} -> {STATE_NAMES[self.s_next]}, reward {self.r + 0.0:g}"


@dataclass
class Row:
    """What the picture shows of one node. A shared node is drawn below its first parent."""

    label: str
    returns: list[list[float]] = field(default_factory=lambda: [[] for _ in ACTION_NAMES])
    below: list["Row"] = field(default_factory=list)
    updated: int | None = None  # the action that the latest simulation took here

    def counts(self) -> list[int]:
        return [len(seen) for seen in self.returns]

    def means(self) -> list[float]:
        return [float(np.mean(seen or [0])) for seen in self.returns]


Rows = dict[tuple[int, int], Row]  # by state and steps left


def example() -> str | None:
    return "tree --simulations 8 --c 2" if "mcts" in student.own_parts() else None


def add_arguments(parser: ArgumentParser) -> None:
    for name, kind, default in [
        ("simulations", options.number(int, 1, 200), 12),
        ("depth", options.number(int, 1, 6), 3),
        ("c", options.number(float, 0, 1e6), 8.0),
        ("gamma", options.number(float, 0, 1), 1.0),
        ("seed", options.number(int, 0), 0),
    ]:
        help = f"default: {default}"
        parser.add_argument(f"--{name}", type=kind, default=default, metavar="N", help=help)
    options.add_no_pause(parser)


def search(args: Namespace, simulations: int) -> tuple[list[Draw], Any]:
    """Run the student's mcts from 0T. Returns its calls to the simulator, and its result."""
    world = marshmallows()  # no step terminates, so each simulation makes `depth` calls
    simulator = world.simulator(args.seed)
    draws = []

    def sample(s: int, a: int) -> Sample:
        s_next, r, terminated = simulator.sample(s, a)
        draws.append(Draw(int(s), int(a), s_next, r))
        return s_next, r, terminated

    settings = {"depth": args.depth, "gamma": args.gamma, "c": args.c}
    rng = np.random.default_rng(args.seed)
    with time_limit(10):
        mcts = student.load("mcts", "mcts")
        result = mcts(
            Simulator(world.shape, sample), 0, simulations=simulations, rng=rng, **settings
        )
    return draws, result


def tell(path: list[Draw], rows: Rows, depth: int, gamma: float) -> None:
    """Print one simulation's steps, and enter them in the picture."""
    for row in rows.values():
        row.updated = None
    in_tree, s = True, 0
    for t, draw in enumerate(path):
        if draw.s != s:
            raise ToolError(
                f"Your next call samples from {STATE_NAMES[draw.s]}, but this simulation is in "
                f"{STATE_NAMES[s]} with {depth - t} of its {depth} steps left. {ADVICE}"
            )
        if in_tree and (s, depth - t) not in rows:
            parent = path[t - 1]
            name = f"{STATE_NAMES[s]}, {depth - t} left"
            rows[s, depth - t] = Row(f"{ACTION_NAMES[parent.a]} -> {name}")
            rows[parent.s, depth - t + 1].below.append(rows[s, depth - t])
            print(f"  new node  {name}")
            in_tree = False
        print(f"  {'tree' if in_tree else 'rollout':<10}{draw}")
        if in_tree:
            row = rows[s, depth - t]
            row.updated = draw.a
            row.returns[draw.a].append(float(np.polyval([d.r for d in path[t:]][::-1], gamma)))
        s = draw.s_next


def show(row: Row, width: int, lead: str = "", indent: str = "") -> None:
    cells = ""
    for a, (count, mean) in enumerate(zip(row.counts(), row.means(), strict=True)):
        cell = f"{count} x {mean + 0.0:.2f}" if count else "untried"
        cells += f"{f'[{cell}]':>15}" if a == row.updated else f"{cell:>14} "
    print(f"  {lead + row.label:<{width}}{cells}".rstrip())
    for child in row.below:
        is_last = child is row.below[-1]
        show(
            child,
            width,
            indent + ("`- " if is_last else "|- "),
            indent + ("   " if is_last else "|  "),
        )


def agrees(result: Any, root: Row) -> bool:
    """Print what the student's mcts returned, and whether the picture has it at the root."""
    try:
        table = np.array(result, dtype=float).reshape(2, len(ACTION_NAMES))
    except (TypeError, ValueError):
        raise ToolError(f"mcts should return the root's values and counts. {ADVICE}") from None
    right = bool(np.allclose(table, np.array([root.means(), root.counts()])))
    values, counts = (", ".join(f"{x + 0.0:.3g}" for x in row) for row in table)
    remark = "as at the root." if right else "WRONG: these steps give the root above."
    print(f"\n  Your mcts returns values [{values}] and counts [{counts}], {remark}")
    return right


def main(args: Namespace) -> int:
    draws, result = search(args, args.simulations)
    depth, width = args.depth, 18 + 3 * args.depth
    print(f"Marshmallows from 0T, with depth {depth}, gamma {args.gamma:g} and c {args.c:g}.")
    print("The tree is drawn from the calls that your mcts makes to the simulator.")
    print('"2 x -0.50" is a count and a value. [ ] marks those that have just been updated.')
    root = Row(f"{STATE_NAMES[0]}, {depth} left")
    rows = {(0, depth): root}
    for number in range(1, min(args.simulations, len(draws) // depth) + 1):
        options.pause(args, "simulation")
        print(f"\nSimulation {number}")
        tell(draws[(number - 1) * depth : number * depth], rows, depth, args.gamma)
        print(f"\n  {'':{width}}" + "".join(f"{name:>14} " for name in ACTION_NAMES).rstrip())
        show(root, width)
        # A shorter search with the same seeds shows what the student's root held at this point.
        so_far, returned = (draws, result) if number == args.simulations else search(args, number)
        if so_far == draws[: number * depth] and not agrees(returned, root):
            print(f"\nSimulation {number} is the first that goes wrong. {ADVICE}")
            return 1
    if len(draws) != args.simulations * depth:
        raise ToolError(
            f"\n{args.simulations} simulations of {depth} steps make {args.simulations * depth} "
            f"calls to the simulator, but your mcts made {len(draws)}. {ADVICE}"
        )
    print(f"\nThe tree has {len(rows)} nodes. Try another --c, and see which branch grows.")
    return 0
