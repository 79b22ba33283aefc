"""Experiments on the shape of the tree that mcts builds, as its choices show it.

With a huge c, a node takes its actions in turn. With c = 0, it soon keeps to the one that pays
most. A rollout does neither.
"""

from collections.abc import Iterator, Sequence
from itertools import cycle, pairwise

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student
from rl_lab import Sample

from ..shared.simulator import HostedSimulator
from .cases import HUGE_C
from .tree_search import LAST_STATE, ScriptedSearch, has_own_seed, has_whole_paths
from .tree_value_probes import leak

PAYS = [-1e6, 3e6, -2e6]  # for three actions, of which only BEST gains
BEST = 1
END = 9  # off every route
VISITS = 30  # random choices seem to take turns with a chance of 1e-4


def learns(student: Student, step: int, depth: int, **given: float) -> bool:
    """Do the choices at this step come to follow the rewards, when no other step pays?"""
    search = ScriptedSearch(pay=lambda k, t, a: PAYS[a] * (t == step), actions=3)
    return search.run(student, 11 + 11 * step, depth, **given).settles_on(step) == BEST


def ignores_rewards_below_the_root(student: Student, actions: int = 3) -> bool:
    """Whatever the rule for choosing: does the first step favour BEST, but not the second?"""
    late = 60  # simulations, after as many to learn from

    def share(step: int) -> float:
        search = ScriptedSearch(pay=lambda k, t, a: PAYS[min(a, 2)] * (t == step), actions=actions)
        paths = search.run(student, 2 * late, depth=3).paths[-late:]
        taken = [call.a for path in paths for call in path if call.s == step]
        return taken.count(BEST) / max(len(taken), 1)

    # By chance, BEST gets a third of three actions' turns.
    return share(0) > 5 / 6 and 1 / 10 < share(1) < 3 / 5


def counts_a_return_to_the_root(student: Student) -> bool:
    """Do the root's counts grow faster if every step leads back to its state?"""

    def counted(stride: int) -> int:
        simulator = HostedSimulator((END + 1, 1), lambda s, a: (min(s + stride, END), 0, False), 99)
        given = {"depth": 3, "gamma": 1.0, "c": 0.0, "rng": student.rng()}
        return int(sum(student.call("mcts", simulator, 0, simulations=4, **given)[1]))

    return counted(stride=0) > counted(stride=1) > 1


def choices_at_the_ends(student: Student, *routes: Sequence[int], depth: int = 4) -> list[int]:
    """The last actions taken at the ends of these routes from the root, which are open in turn.

    Of two actions, the first follows the route and the second terminates.
    """
    taken: list[int] = []
    ahead: list[int] = []

    def draw(s: int, a: int) -> Sample:
        if s == END:
            return END, 0.0, True
        if s == 0:
            ahead[:] = routes[len(taken) % len(routes)]
        if ahead:
            return (END, 0.0, True) if a else (ahead.pop(0), 0.0, False)
        taken.append(a)
        return END, 0.001 * a, False  # so that a node's two actions do not tie

    wanted = VISITS * len(routes)
    runs = (wanted + 6) * 2 ** max(map(len, routes))
    simulator = HostedSimulator((END + 1, 2), draw, 20 * runs)
    given = {"depth": depth, "gamma": 1.0, "c": HUGE_C, "rng": student.rng()}
    student.call("mcts", simulator, 0, simulations=runs, **given)
    return taken[-wanted:] if len(taken) >= wanted else []


def take_turns(actions: list[int]) -> bool:
    """Do they come in pairs of different actions, as one node's do?"""
    differ = [one != two for one, two in pairwise(actions)]
    return bool(differ) and (all(differ[::2]) or all(differ[1::2]))


def nodes_at(student: Student, *routes: Sequence[int]) -> int | None:
    """Whether the ends of two routes are one node or two."""
    taken = choices_at_the_ends(student, *routes)
    if take_turns(taken[::2]) and take_turns(taken[1::2]):
        return 2
    return 1 if take_turns(taken) else None


def chosen_as_untried(student: Student) -> list[bool]:
    """For steps 2 and 3: do the first two visits to a state always take different actions?

    They would in a node. If the first is a rollout's, they agree half of the time.
    """
    routes = 26
    seconds = cycle(1 + k // 2 for k in range(2 * routes))  # two visits to each

    def draw(s: int, a: int) -> Sample:
        if s == 0:  # the root soon keeps to one action, in case each has nodes of its own
            return next(seconds), -a, False
        return min(s + routes, 3 * routes), 0.0, s > 2 * routes

    simulator = HostedSimulator((3 * routes + 1, 2), draw, 40 * routes)
    given = {"depth": 4, "gamma": 1.0, "c": 0.0, "rng": student.rng()}
    student.call("mcts", simulator, 0, simulations=2 * routes, **given)
    tried = {(call.s, call.a) for call in simulator.calls}
    # By route 3 the root has settled. Code with one simulation too few never ends the last.
    return [all({(s + k, 0), (s + k, 1)} <= tried for s in range(3, routes)) for k in (0, routes)]


def never_rolls_out(student: Student) -> bool:
    """Does the first simulation take one action all the way, as a row of new nodes would?"""
    paths = ScriptedSearch(actions=8).run(student, 1, depth=LAST_STATE).paths
    actions = [call.a for path in paths[:1] for call in path]
    return len(actions) == LAST_STATE and len(set(actions)) == 1


def enters_a_known_node(student: Student) -> bool:
    """All of the root's actions are untried, and lead to one node. Does it too try each once?"""
    paths = ScriptedSearch(actions=VISITS).run(student, VISITS, depth=3).paths
    taken = [path[1].a for path in paths[2:] if len(path) > 1]  # by then it is in the tree
    all_untried = len({path[0].a for path in paths[2:]}) == len(taken)  # the control
    return len(set(taken)) == len(taken) or not all_untried


@tags("mcts", "growth", "nodes", "choices")
def growth(student: Student) -> Iterator[str]:
    if leak(student):
        return
    at_the_root = has_whole_paths(student) and take_turns(choices_at_the_ends(student, []))
    # Code that keeps to the action that terminates never gets below the root.
    if not (below := choices_at_the_ends(student, [1]) if at_the_root else []):
        # The choices do not show the nodes, so only these cruder experiments are of use.
        if ignores_rewards_below_the_root(student):
            yield "tree-never-grows"
        elif counts_a_return_to_the_root(student):
            yield "node-ignores-steps-left"
        return
    if not take_turns(below):
        yield "tree-never-grows"
        return
    last_step = choices_at_the_ends(student, [1], depth=2)
    if last_step and not take_turns(last_step):
        yield "no-node-for-the-last-step"
    if whole_path := never_rolls_out(student):
        yield "adds-the-whole-path"
    if nodes_at(student, [1], [2]) == 1:
        yield "node-ignores-state"
        return
    if nodes_at(student, [1], [2, 1]) == 1:
        yield "node-ignores-steps-left"
    if (nodes := nodes_at(student, [1, 3], [2, 3])) == 2:
        yield "paths-never-share-a-node"
    if nodes == 1 and not enters_a_known_node(student):
        yield "rolls-out-from-a-known-node"
    elif not whole_path and not has_own_seed(student):
        second, third = chosen_as_untried(student)
        yield from ["adds-the-whole-path" if third else "new-node-counted"] * second


@tags("mcts", "growth", "nodes", "choices")
def returns_below_the_root(student: Student) -> Iterator[str]:
    if not has_whole_paths(student) or not learns(student, 1, depth=3) or leak(student):
        return

    def pay(k: int, t: int, a: int) -> float:
        """The first step pays less each time, which should not matter to the second."""
        return [-1e9 * 2**k, PAYS[a], 0.0][min(t, 2)]

    # Each action of the root may have a node of its own below it, so let three of them settle.
    if ScriptedSearch(pay=pay, actions=3).run(student, 26, depth=3).settles_on(1) != BEST:
        yield "return-from-the-root"
    # Discounted by 1e-9, the rewards would be no match for the bonus.
    low_gamma = {"gamma": 1e-9, "c": 10.0}
    if len(ScriptedSearch().run(student, 3, depth=3, **low_gamma).paths[-1]) == 1:
        return  # it stops once the discount is small
    if learns(student, 0, 2, **low_gamma) and not learns(student, 1, 3, **low_gamma):
        yield "return-from-the-root"


PROBES = [growth, returns_below_the_root]
