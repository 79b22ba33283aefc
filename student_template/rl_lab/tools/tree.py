"""Watch your mcts grow its search tree, one simulation at a time."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from unittest.mock import patch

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
    in_tree: bool | None  # None if the code does not show it, by calling rollout or ucb_action
    held: Any  # the node's values and counts, if ucb_action was given them
    adds_last_node: bool = False  # a rollout of no steps follows it

    def __str__(self) -> str:
        action = f"{STATE_NAMES[self.s]}, {ACTION_NAMES[self.a]}"
        return f"{action:<8} -> {STATE_NAMES[self.s_next]}, reward {self.r + 0.0:g}"


@dataclass(eq=False)
class Node:
    """One node of the student's tree. A shared node is drawn below its first parent."""

    s: int
    left: int  # steps
    action: int | None = None  # by which it was first reached
    returns: list[list[float]] = field(default_factory=lambda: [[] for _ in ACTION_NAMES])
    below: dict[tuple[int, int], "Node"] = field(default_factory=dict)  # by action and state
    updated: int | None = None  # the action that the latest simulation took here

    def __str__(self) -> str:
        return f"{STATE_NAMES[self.s]}, {self.left} left"

    def counts(self) -> list[int]:
        return [len(seen) for seen in self.returns]

    def means(self) -> list[float]:
        return [float(np.mean(seen or [0])) for seen in self.returns]

    def holds(self, values: Any, counts: Any) -> bool:
        """The value of an untried action is never used, so it does not count."""
        tried = np.flatnonzero(self.counts())
        return list(counts) == self.counts() and bool(
            np.allclose(np.take(values, tried), np.take(self.means(), tried))
        )

    def and_below(self) -> Iterator["Node"]:
        yield self
        for child in self.below.values():
            yield from child.and_below()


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
    mcts = student.load("mcts", "mcts")
    own = {name: student.load("mcts", name) for name in ("ucb_action", "rollout")}
    draws: list[Draw] = []
    held, rolling_out = None, False

    def ucb_action(values: Any, counts: Any, *others: Any, **named: Any) -> Any:
        nonlocal held
        held = np.array(values), np.array(counts)
        return own["ucb_action"](values, counts, *others, **named)

    def rollout(*arguments: Any, **named: Any) -> Any:
        nonlocal rolling_out
        before, rolling_out = rolling_out, True  # it may call itself
        made = len(draws)
        result = own["rollout"](*arguments, **named)
        if not before and draws and made == len(draws) and made % args.depth == 0:
            draws[-1] = draws[-1]._replace(adds_last_node=True)
        rolling_out = before
        return result

    def sample(s: int, a: int) -> Sample:
        nonlocal held
        s_next, r, terminated = simulator.sample(s, a)
        in_tree = None
        if rolling_out or held or (draws and draws[0].held):
            in_tree = bool(held) and not rolling_out
        draws.append(Draw(int(s), int(a), s_next, r, in_tree, held))
        held = None
        return s_next, r, terminated

    settings = {"depth": args.depth, "gamma": args.gamma, "c": args.c}
    rng = np.random.default_rng(args.seed)
    with time_limit(10), patch.dict(mcts.__globals__, ucb_action=ucb_action, rollout=rollout):
        result = mcts(
            Simulator(world.shape, sample), 0, simulations=simulations, rng=rng, **settings
        )
    # Code that rolls out twice from the end of one path adds no node there.
    ends = [t + 1 for t, draw in enumerate(draws) if draw.adds_last_node]
    if len({tuple(map(str, draws[end - args.depth : end])) for end in ends}) < len(ends):
        draws = [draw._replace(adds_last_node=False) for draw in draws]
    return draws, result


def next_node(root: Node, parent: Node, step: Draw, draw: Draw) -> Node | None:
    """The node that `step` led to, from which `draw` is made. None if a rollout starts there."""
    child = parent.below.get((step.a, step.s_next))
    new = Node(step.s_next, parent.left - 1, step.a)
    alike = [child] if child else [n for n in root.and_below() if str(n) == str(new)]
    in_tree = bool(alike) if draw.in_tree is None else draw.in_tree
    if in_tree and not alike:
        raise ToolError(
            f"Your mcts calls ucb_action in {new}, where no earlier simulation has added a node. "
            f"A rollout should start there. {ADVICE}"
        )
    if in_tree:
        return next((node for node in alike if draw.held and node.holds(*draw.held)), alike[0])
    if child:
        raise ToolError(
            f"Your mcts starts a rollout in {new}, as it did before on this very path. "
            f"That node should be in the tree by now. {ADVICE}"
        )
    parent.below[step.a, step.s_next] = new
    print(f"  new node  {new}" + " (WRONG: the tree has such a node already)" * bool(alike))
    return None


def tell(path: list[Draw], root: Node, gamma: float) -> None:
    """Print one simulation's steps, and enter them in the picture."""
    for each in root.and_below():
        each.updated = None
    node: Node | None = root
    for t, draw in enumerate(path):
        s = path[t - 1].s_next if t else root.s
        if draw.s != s:
            raise ToolError(
                f"Your next call samples from {STATE_NAMES[draw.s]}, but this simulation is in "
                f"{STATE_NAMES[s]} with {root.left - t} of its {root.left} steps left. {ADVICE}"
            )
        if node and t:
            node = next_node(root, node, path[t - 1], draw)
        elif draw.in_tree is False and not t:
            raise ToolError(
                f"Your mcts starts a rollout at the root, which is in the tree. {ADVICE}"
            )
        if node and draw.held and not node.holds(*draw.held):
            raise ToolError(
                f"WRONG: in {node}, your mcts gives ucb_action {described(*draw.held)}. "
                f"The steps so far give {described(node.means(), node.counts())}. {ADVICE}"
            )
        print(f"  {'tree' if node else 'rollout':<10}{draw}")
        if node:
            node.updated = draw.a
            node.returns[draw.a].append(float(np.polyval([d.r for d in path[t:]][::-1], gamma)))
    if node and path[-1].adds_last_node:
        last = Node(path[-1].s_next, 0, path[-1].a)
        if node.below.setdefault((path[-1].a, last.s), last) is last:
            print(f"  new node  {last}")


def show(node: Node, width: int, lead: str = "", indent: str = "") -> None:
    cells = ""
    for a, (count, mean) in enumerate(zip(node.counts(), node.means(), strict=True)):
        cell = f"{count} x {mean + 0.0:.2f}" if count else "untried"
        cells += f"{f'[{cell}]':>15}" if a == node.updated else f"{cell:>14} "
    label = str(node) if node.action is None else f"{ACTION_NAMES[node.action]} -> {node}"
    print(f"  {lead + label:<{width}}{cells}".rstrip())
    for number, child in enumerate(node.below.values(), 1):
        branch, trunk = ("`- ", "   ") if number == len(node.below) else ("|- ", "|  ")
        show(child, width, indent + branch, indent + trunk)


def described(values: Any, counts: Any) -> str:
    listed = [", ".join(f"{x + 0.0:.3g}" for x in row) for row in (values, counts)]
    return f"values [{listed[0]}] and counts [{listed[1]}]"


def agrees(result: Any, root: Node) -> bool:
    """Print what the student's mcts returned, and whether the picture has it at the root."""
    try:
        table = np.array(result, dtype=float).reshape(2, len(ACTION_NAMES))
    except (TypeError, ValueError):
        raise ToolError(f"mcts should return the root's values and counts. {ADVICE}") from None
    right = bool(np.allclose(table, np.array([root.means(), root.counts()])))
    remark = "as at the root." if right else "WRONG: these steps give the root above."
    print(f"\n  Your mcts returns {described(*table)}, {remark}")
    return right


def main(args: Namespace) -> int:
    draws, result = search(args, args.simulations)
    depth, width = args.depth, 18 + 3 * args.depth
    print(f"Marshmallows from 0T, with depth {depth}, gamma {args.gamma:g} and c {args.c:g}.")
    print("The tree is drawn from your calls to the simulator, ucb_action and rollout.")
    print('"2 x -0.50" is a count and a value. [ ] marks those that have just been updated.')
    root = Node(0, depth)
    for number in range(1, min(args.simulations, len(draws) // depth) + 1):
        options.pause(args, "simulation")
        print(f"\nSimulation {number}")
        tell(draws[(number - 1) * depth : number * depth], root, args.gamma)
        print(f"\n  {'':{width}}" + "".join(f"{name:>14} " for name in ACTION_NAMES).rstrip())
        show(root, width)
        # A shorter search with the same seeds shows what the student's root held at this point.
        so_far, returned = (draws, result) if number == args.simulations else search(args, number)
        same_steps = list(map(str, so_far)) == list(map(str, draws[: number * depth]))
        if same_steps and not agrees(returned, root):
            print(f"\nSimulation {number} is the first that goes wrong. {ADVICE}")
            return 1
    if len(draws) != args.simulations * depth:
        raise ToolError(
            f"\n{args.simulations} simulations of {depth} steps make {args.simulations * depth} "
            f"calls to the simulator, but your mcts made {len(draws)}. {ADVICE}"
        )
    nodes = list(map(str, root.and_below()))
    in_use = [str(node) for node in root.and_below() if node.left]
    if len(set(in_use)) < len(in_use):
        raise ToolError(
            f"\nWRONG: your tree has {len(nodes)} nodes, for {len(set(nodes))} different pairs of "
            f"a state and steps left. Paths that reach the same pair should share a node. {ADVICE}"
        )
    if depth > 1 and all(draw.in_tree is None for draw in draws):
        print(
            "\nYour mcts did not show where it leaves the tree, by calling ucb_action or rollout. "
            "Below the root, this is the tree that your steps should build, and may not be yours."
        )
    else:
        print(f"\nThe tree has {len(nodes)} nodes. Try another --c, and see which branch grows.")
    return 0
