"""Experiments that name mistakes in mcts.py. Those on the search's paths and root are here."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Hint, Student, same

from ..shared.discounts import (
    near,
)
from ..shared.simulator import HostedSimulator
from . import rollout_probes, tree_probes, tree_value_probes, ucb_probes
from .cases import HUGE_C, scores_of
from .tree_search import ScriptedSearch, has_own_seed, has_whole_paths
from .tree_value_probes import weight


@tags("mcts", "paths", "values", "choices", "growth", "nodes", "path")
def paths(student: Student) -> Iterator[Hint]:
    search = ScriptedSearch().run(student, 7, depth=4)
    states = [[call.s for call in path] for path in search.paths]
    calls = [call for path in search.paths for call in path]
    lengths = [len(path) for path in states]
    if len(calls) > 14 and all(call.s == 0 for call in calls[-4:]):
        yield Hint(
            "tree-stays-put",
            "Within the tree, you take every step from the root's state. Move on to each sample's "
            "next state.",
            "Growing the tree",
        )
    elif len(states) < 4:
        yield Hint(
            "not-from-the-root",
            "Your later simulations do not start with a call at the root. Every step of every "
            "simulation draws a new sample.",
            "Growing the tree",
        )
    elif any(b.s not in (a.s_next, 0) for a, b in pairwise(calls)) or len(states) > 8:
        yield Hint(
            "broken-path",
            "Your simulation is not one path. Each call is from the state that the last led to, "
            "and there is one rollout, from the new node.",
            "Growing the tree",
        )
    else:
        if len(states) != 7:
            yield Hint(
                "wrong-number-of-simulations",
                "The simulator sees one simulation more or fewer than were asked for. The root "
                "is in the tree from the start, so the first one takes a step too.",
                "Growing the tree",
            )
        in_tree = lengths[-1]  # by then the whole path is in the tree
        if lengths[0] < lengths[1] < lengths[2] and lengths[0] <= 2:
            yield Hint(
                "no-rollout",
                "Your simulation stops at the new node. Finish it with a rollout from there.",
                "Growing the tree",
            )
        elif lengths[0] < lengths[1] < lengths[2]:
            yield Hint(
                "rollout-of-full-depth",
                "Your rollouts do not get shorter as the tree gets deeper. A rollout has only the "
                "steps that are left.",
                "Growing the tree",
            )
        elif lengths[0] != in_tree:
            yield Hint(
                "rollout-of-wrong-depth",
                "A simulation that rolls out has more or fewer steps than one that stays in the "
                "tree. A rollout has exactly the steps that are left.",
                "Growing the tree",
            )
        elif in_tree != 4:
            yield Hint(
                "wrong-depth",
                "Your simulations have more or fewer steps than the depth, although nothing "
                "terminates.",
                "Growing the tree",
            )
        if len(ScriptedSearch(actions=3).run(student, 7, depth=4).paths) > len(states):
            yield Hint(
                "samples-every-action",
                "You make more calls when there are more actions. A node samples only the one "
                "action that it chooses.",
                "Growing the tree",
            )


@tags("mcts", "paths", "path")
def termination(student: Student) -> Iterator[Hint]:
    if not has_whole_paths(student):
        return
    # The third simulation terminates in the tree, and the fifth on reaching a new state.
    routes = [[1, 2]] * 4 + [[3, 4]] * 2
    ending = ScriptedSearch(routes, terminates=lambda k, t: (k, t) in ((2, 0), (4, 0)))
    if any(len(path) > 1 for path in ending.run(student, 6, depth=3).paths[2:5:2]):
        yield Hint(
            "past-termination",
            "Your simulation goes on, in the tree or with a rollout, after a step in the tree "
            "that terminated.",
            "Growing the tree",
        )


@tags("mcts", "values", "choices", "untried")
def root_counts(student: Student) -> Iterator[Hint]:
    search = ScriptedSearch(pay=lambda k, t, a: 0.37 * (t == 0), actions=3).run(student, 8, 3)
    pair = [np.shape(half) for half in search.result] if np.iterable(search.result) else []
    if pair != [(3,), (3,)]:
        yield Hint(
            "not-values-and-counts",
            "mcts does not return the root's values and its counts, as two arrays with an entry "
            "for each action.",
            "Backing up",
        )
        return
    runs, counted = len(search.paths), sum(search.counts)
    if not has_whole_paths(student) or counted == runs:
        return
    if counted % 1 and sum(search.values) in (runs - 1, runs):
        yield Hint(
            "counts-before-values",
            "You return the counts first. The order is the values, and then the counts.",
            "Backing up",
        )
    elif counted == runs - 1 and near(weight(student, 0, 0, simulations=3), 0):
        yield Hint(
            "first-simulation-adds-the-root",
            "Your first simulation is not counted at the root. The root is in the tree from the "
            "start, so there is no rollout from it.",
            "Growing the tree",
        )
    elif counted == 0:
        yield Hint(
            "root-not-updated",
            "The root's counts are still 0 at the end. Update the arrays that are in the tree, "
            "not copies, and include the root's step.",
            "Backing up",
        )
    else:
        yield Hint(
            "wrong-counts",
            "The root's counts do not add up to the simulations run. They start at 0, belong to "
            "the root alone, and gain 1 in each.",
            "Backing up",
        )


@tags("mcts", "choices", "growth", "nodes", "untried", "scores")
def root_choices(student: Student) -> Iterator[Hint]:
    pays = [10.0, 31.0, 23.0]

    def run(c: float) -> ScriptedSearch:
        search = ScriptedSearch(pay=lambda k, t, a: pays[a] * (t == 0), actions=3)
        return search.run(student, 20, depth=2, c=c)

    def keeps_the_rule(search: ScriptedSearch, c: float) -> bool:
        taken = [path[0].a for path in search.paths]
        if len(set(taken[:3])) < 3:
            return False
        nodes = [[taken[:k].count(a) for a in range(3)] for k in range(3, len(taken))]
        return [np.argmax(scores_of(pays, counts, c)) for counts in nodes] == taken[3:]

    def is_recorded(search: ScriptedSearch) -> bool:
        """A control: the root's values and counts are right for the actions taken."""
        counts = [sum(path[0].a == a for path in search.paths) for a in range(3)]
        return same(search.result, [np.where(counts, pays, 0), counts])

    searches = {c: run(c) for c in (0.0, 30.0, HUGE_C)}
    if not has_whole_paths(student):
        return
    if searches[HUGE_C].settles_on(0) == searches[0.0].settles_on(0) == np.argmax(pays):
        yield Hint(
            "c-not-used",
            "Your search explores no more when c is huge than when it is 0. Choose by ucb_action, "
            "with the c that you were given.",
            "Growing the tree",
        )
    elif all(map(is_recorded, searches.values())) and not all(
        keeps_the_rule(search, c) for c, search in searches.items()
    ):
        yield Hint(
            "root-choices",
            "The root's values and counts are right, but its choices are not UCB's. Give "
            "ucb_action the node's mean values, its counts and c.",
            "Growing the tree",
        )


@tags("mcts", "seeds")
def randomness(student: Student) -> Iterator[Hint]:
    ScriptedSearch(actions=4).run(student, 6, depth=4)
    if student.global_draws:
        yield Hint(
            "global-randomness",
            "Your search draws from a generator other than rng, so equal seeds give different "
            "searches.",
            "Rollouts",
        )
    elif has_own_seed(student):
        yield Hint(
            "own-seed",
            "Your search takes the same actions whatever rng it is given. Pass rng on, and seed "
            "no generator of your own.",
            "Rollouts",
        )


@tags("mcts", "memory")
def memory(student: Student) -> Iterator[Hint]:
    simulator = HostedSimulator((2, 1), lambda s, a: (1, 1.0, False), budget=100)
    given = {"simulations": 3, "depth": 2, "gamma": 1.0, "c": 1.0, "rng": student.rng()}
    first, second = student.repeat(2, "mcts", simulator, 0, **given)
    if sum(second[1]) > sum(first[1]):
        yield Hint(
            "tree-kept-between-calls",
            "A second search goes on with the first one's tree. Each call starts with the root "
            "alone, so keep the tree out of globals and default arguments.",
            "Growing the tree",
        )


PROBES = [
    *ucb_probes.PROBES,
    *rollout_probes.PROBES,
    *tree_value_probes.PROBES,
    *tree_probes.PROBES,
]
