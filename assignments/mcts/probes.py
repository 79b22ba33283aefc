"""Experiments that name mistakes in mcts.py. Those on the search's paths and root are here."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student, same

from ..shared.discounts import (
    near,
)
from ..shared.simulator import HostedSimulator
from . import rollout_probes, tree_probes, tree_value_probes, ucb_probes
from .cases import HUGE_C, scores_of
from .tree_search import ScriptedSearch, has_own_seed, has_whole_paths
from .tree_value_probes import weight


@tags("mcts", "paths", "values", "choices", "growth", "nodes", "path")
def paths(student: Student) -> Iterator[str]:
    search = ScriptedSearch().run(student, 7, depth=4)
    states = [[call.s for call in path] for path in search.paths]
    calls = [call for path in search.paths for call in path]
    lengths = [len(path) for path in states]
    if len(calls) > 14 and all(call.s == 0 for call in calls[-4:]):
        yield "tree-stays-put"
    elif len(states) < 4:
        yield "not-from-the-root"
    elif any(b.s not in (a.s_next, 0) for a, b in pairwise(calls)) or len(states) > 8:
        yield "broken-path"
    else:
        if len(states) != 7:
            yield "wrong-number-of-simulations"
        in_tree = lengths[-1]  # by then the whole path is in the tree
        if lengths[0] < lengths[1] < lengths[2] and lengths[0] <= 2:
            yield "no-rollout"
        elif lengths[0] < lengths[1] < lengths[2]:
            yield "rollout-of-full-depth"
        elif lengths[0] != in_tree:
            yield "rollout-of-wrong-depth"
        elif in_tree != 4:
            yield "wrong-depth"
        if len(ScriptedSearch(actions=3).run(student, 7, depth=4).paths) > len(states):
            yield "samples-every-action"


@tags("mcts", "paths", "path")
def termination(student: Student) -> Iterator[str]:
    if not has_whole_paths(student):
        return
    # The third simulation terminates in the tree, and the fifth on reaching a new state.
    routes = [[1, 2]] * 4 + [[3, 4]] * 2
    ending = ScriptedSearch(routes, terminates=lambda k, t: (k, t) in ((2, 0), (4, 0)))
    if any(len(path) > 1 for path in ending.run(student, 6, depth=3).paths[2:5:2]):
        yield "past-termination"


@tags("mcts", "values", "choices", "untried")
def root_counts(student: Student) -> Iterator[str]:
    search = ScriptedSearch(pay=lambda k, t, a: 0.37 * (t == 0), actions=3).run(student, 8, 3)
    pair = [np.shape(half) for half in search.result] if np.iterable(search.result) else []
    if pair != [(3,), (3,)]:
        yield "not-values-and-counts"
        return
    runs, counted = len(search.paths), sum(search.counts)
    if not has_whole_paths(student) or counted == runs:
        return
    if counted % 1 and sum(search.values) in (runs - 1, runs):
        yield "counts-before-values"
    elif counted == runs - 1 and near(weight(student, 0, 0, simulations=3), 0):
        yield "first-simulation-adds-the-root"
    elif counted == 0:
        yield "root-not-updated"
    else:
        yield "wrong-counts"


@tags("mcts", "choices", "growth", "nodes", "untried", "scores")
def root_choices(student: Student) -> Iterator[str]:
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
        yield "c-not-used"
    elif all(map(is_recorded, searches.values())) and not all(
        keeps_the_rule(search, c) for c, search in searches.items()
    ):
        yield "root-choices"


@tags("mcts", "seeds")
def randomness(student: Student) -> Iterator[str]:
    ScriptedSearch(actions=4).run(student, 6, depth=4)
    if student.global_draws:
        yield "global-randomness"
    elif has_own_seed(student):
        yield "own-seed"


@tags("mcts", "memory")
def memory(student: Student) -> Iterator[str]:
    simulator = HostedSimulator((2, 1), lambda s, a: (1, 1.0, False), budget=100)
    given = {"simulations": 3, "depth": 2, "gamma": 1.0, "c": 1.0, "rng": student.rng()}
    first, second = student.repeat(2, "mcts", simulator, 0, **given)
    if sum(second[1]) > sum(first[1]):
        yield "tree-kept-between-calls"


PROBES = [
    *ucb_probes.PROBES,
    *rollout_probes.PROBES,
    *tree_value_probes.PROBES,
    *tree_probes.PROBES,
]
