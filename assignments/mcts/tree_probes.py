"""Experiments on the shape of the tree that mcts builds, as its choices show it.

With c = 0, a node in the tree soon keeps to the action that pays most, while a rollout goes on
choosing at random.
"""

from collections.abc import Iterator, Sequence

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student

from .tree_search import ScriptedSearch, has_own_seed, has_whole_paths

PAYS = [-1e6, 3e6, -2e6]  # for three actions, of which only BEST gains
BEST = 1
EARLIER_RULES = ("untried", "scores", "actions", "return")  # of ucb_action and rollout


def learns(student: Student, step: int, depth: int, **given: float) -> bool:
    """Do the choices at this step come to follow the rewards, when no other step pays?"""
    search = ScriptedSearch(pay=lambda k, t, a: PAYS[a] * (t == step), actions=3)
    return search.run(student, 11 + 11 * step, depth, **given).settles_on(step) == BEST


def choices_by_route(student: Student, *routes: Sequence[int]) -> list[int | None]:
    """The last state of one route pays most for action 0, and that of the other for action 1.

    If those two are one node, both routes settle on the same action.
    """
    pays = [(2e6, 1e6), (3e6, 50e6)]

    def pay(k: int, t: int, a: int) -> float:
        return pays[k % 2][a] * (t == len(routes[k % 2]))

    search = ScriptedSearch([[*route, 8 + i] for i, route in enumerate(routes)], pay, actions=2)
    search.run(student, 36, depth=max(map(len, routes)) + 2)
    return [search.settles_on(len(route), i) for i, route in enumerate(routes)]


def share_a_node(student: Student, *routes: Sequence[int]) -> bool:
    return choices_by_route(student, *routes) in ([0, 0], [1, 1])


def chosen_as_untried(student: Student) -> list[bool]:
    """For steps 2 and 3: do the first two visits to a state always take different actions?

    They would in a node. If the first is a rollout's, they agree half of the time.
    """
    routes = [[1 + j, 25 + j, 49] for j in range(24) for _ in range(2)]
    paths = ScriptedSearch(routes, actions=2).run(student, 48, depth=4).paths
    pairs = list(zip(paths[::2], paths[1::2], strict=False))
    return [
        all(len(one) > t < len(two) and one[t].a != two[t].a for one, two in pairs) for t in (1, 2)
    ]


@tags("mcts", "growth", "nodes", "choices", *EARLIER_RULES)
def growth(student: Student) -> Iterator[str]:
    if not has_whole_paths(student) or not learns(student, 0, depth=2):
        return
    if not learns(student, 1, depth=3):
        yield "tree-never-grows"
        return
    if len(ScriptedSearch().run(student, 3, depth=2).paths[-1]) == 2 and not learns(student, 1, 2):
        yield "no-node-for-the-last-step"
    if share_a_node(student, [1], [2]):
        yield "node-ignores-state"
        return
    second, third = (False, False) if has_own_seed(student) else chosen_as_untried(student)
    if second and third:
        yield "adds-the-whole-path"
    elif second:
        yield "new-node-counted"
    if share_a_node(student, [1], [2, 1]):
        yield "node-ignores-steps-left"
    else:
        looping, plain = (sum(ScriptedSearch([[s, 9]]).run(student, 4, 3).counts) for s in (0, 1))
        if looping > plain:
            yield "root-state-is-always-the-root"
    if choices_by_route(student, [1, 3], [2, 3]) == [0, 1]:
        yield "paths-never-share-a-node"


@tags("mcts", "growth", "nodes", "choices", *EARLIER_RULES)
def returns_below_the_root(student: Student) -> Iterator[str]:
    if not has_whole_paths(student) or not learns(student, 1, depth=3):
        return

    def pay(k: int, t: int, a: int) -> float:
        """The first step pays less each time, which should not matter to the second."""
        return [-1e9 * 2**k, PAYS[a], 0.0][min(t, 2)]

    # Each action of the root may have a node of its own below it, so let three of them settle.
    if ScriptedSearch(pay=pay, actions=3).run(student, 26, depth=3).settles_on(1) != BEST:
        yield "earlier-rewards-counted"
    # Discounted by 1e-9, the rewards would be no match for the bonus.
    low_gamma = {"gamma": 1e-9, "c": 10.0}
    if learns(student, 0, 2, **low_gamma) and not learns(student, 1, 3, **low_gamma):
        yield "discounted-from-the-root"


PROBES = [growth, returns_below_the_root]
