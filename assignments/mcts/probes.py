"""Experiments that name mistakes in mcts.py. Those on the search's paths and root are here."""

from collections.abc import Iterator

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Student, same

from ..shared.discounts import BIG, near
from ..shared.simulator import HostedSimulator
from . import rollout_probes, tree_probes, tree_value_probes, ucb_probes
from .cases import HUGE_C, scores_of
from .tree_search import ScriptedSearch, has_own_seed, has_whole_paths, starts_once
from .tree_value_probes import leak, weight

DEPTH, SIMULATIONS = 4, 7  # by the last simulation, a path of one action is all in the tree


def samples_each_path_anew(student: Student) -> bool:
    """For code that keeps its samples: does it save no call when the root's actions meet?"""
    simulations = 20  # enough to fill the tree, after which a kept sample needs no call

    def calls_below(seconds: list[int]) -> int:
        """The root's two actions lead to these states, and those to state 3."""
        simulator = HostedSimulator((4, 2), lambda s, a: (3 if s else seconds[a], 0, False), 999)
        given = {"depth": 2, "gamma": 1.0, "c": HUGE_C, "rng": student.rng()}
        student.call("mcts", simulator, 0, simulations=simulations, **given)
        below = [call.s for call in simulator.calls if call.s in seconds]
        return len(below) if set(below) == set(seconds) else 0

    return 0 < calls_below([1, 1]) == calls_below([1, 2]) < simulations / 2


@tags("mcts", "paths", "values", "choices", "growth", "nodes")
def paths(student: Student) -> Iterator[str]:
    some, more = (ScriptedSearch(actions=n).run(student, 12, depth=1).paths for n in (7, 8))
    if 1 < len(tried := {path[0].a for path in some}) < 7 and tried == {p[0].a for p in more}:
        yield "fixed-actions"
        if tree_probes.ignores_rewards_below_the_root(student, actions=len(tried)):
            yield "tree-never-grows"  # `growth` cannot tell, as its worlds have other sizes
        return
    paths = ScriptedSearch().run(student, SIMULATIONS, DEPTH).paths
    states = [[call.s for call in path] for path in paths]
    if len(paths) > 2 * SIMULATIONS and states[-DEPTH:] == [[0]] * DEPTH:
        yield "state-not-advanced"
        return
    if starts_once(student):
        yield "one-simulation"
    elif len(paths) < SIMULATIONS / 2:
        yield from ["samples-kept"] * bool(paths)
        yield from ["paths-never-share-a-node"] * samples_each_path_anew(student)
    elif any(path != sorted(set(path)) for path in states) or len(paths) > SIMULATIONS + 1:
        yield "broken-path"
    elif len(ScriptedSearch(actions=3).run(student, SIMULATIONS, DEPTH).paths) > len(paths):
        yield "samples-every-action"
    elif len(paths) == SIMULATIONS - 1 and len(paths[0]) == 1:
        yield "first-simulation-adds-the-root"  # with no rollout, that one makes no call
    elif len(paths) != SIMULATIONS:
        yield "wrong-number-of-simulations"


@tags("mcts", "paths", "values", "choices", "growth", "nodes")
def lengths(student: Student) -> Iterator[str]:
    def steps(simulations: int, depth: int = DEPTH, gamma: float = 1.0) -> int:
        """How far from the root the last simulation gets."""
        paths = ScriptedSearch().run(student, simulations, depth, gamma=gamma).paths
        return max((call.s + 1 for path in paths[-1:] for call in path), default=0)

    early, later, last = steps(2), steps(3), steps(SIMULATIONS + DEPTH)
    if last <= 1 or {"broken-path", "one-simulation"} & {*paths(student)}:
        return
    if steps(2, 2 * DEPTH) == early < later < DEPTH:
        yield "no-rollout"
    elif early < later or early != DEPTH == last:
        yield "rollout-depth"
    elif last != DEPTH or steps(SIMULATIONS + DEPTH, gamma=0.0) != DEPTH:
        yield "wrong-depth"


@tags("mcts", "paths")
def termination(student: Student) -> Iterator[str]:
    # The first step terminates: in every simulation, or only once it leads to a known node.
    always = ScriptedSearch(terminates=lambda k, t: t == 0).run(student, SIMULATIONS, DEPTH).paths
    late = ScriptedSearch(terminates=lambda k, t: t == 0 and k >= DEPTH)
    if any(len(path) > 1 for path in always + late.run(student, SIMULATIONS, DEPTH).paths[DEPTH:]):
        yield "termination-ignored"


def skips_the_first_return(student: Student) -> bool:
    """Is the root untouched after one simulation but not two, whatever its counts start at?"""
    one, two = (ScriptedSearch(lambda k, t, a: BIG, 3).run(student, n, DEPTH) for n in (1, 2))
    untouched = len(set(one.counts)) == 1 and not any(one.values)
    return len(one.paths) == 1 and untouched and any(two.values)


@tags("mcts", "values", "choices", "growth", "nodes")
def root_counts(student: Student) -> Iterator[str]:
    asked = 8
    search = ScriptedSearch(pay=lambda k, t, a: 0.37 * (t == 0), actions=3).run(student, asked, 3)
    runs, counted = len(search.paths), sum(search.counts)
    if any(search.counts) and search.counts == search.values:
        yield "values-and-counts-in-one-array"
        return
    if cause := leak(student):
        yield cause
        return
    if not has_whole_paths(student):  # then the calls do not show what the counts should be
        if skips_the_first_return(student):
            yield "first-simulation-adds-the-root"
        if counted >= max(runs, asked) + search.actions and not counted % 1:
            yield "wrong-counts"
        return
    if counted % 1 and sum(search.values) in (runs - 1, runs):
        yield "counts-before-values"
        return
    one_short = counted == runs - 1 and near(weight(student, 0, 0, simulations=3), 0)
    if one_short or skips_the_first_return(student):
        yield "first-simulation-adds-the-root"
        runs -= 1
    if search.counts == [runs] * search.actions:
        yield "counts-every-action"
    elif counted == 1 < runs:
        yield "one-simulation-counted"
    elif counted and counted != runs:
        yield "wrong-counts"


@tags("mcts", "paths", "values")
def no_simulations(student: Student) -> Iterator[str]:
    if skips_the_first_return(student) or not ScriptedSearch().run(student, 1, DEPTH).paths:
        return  # the first simulation adds the root, which explains it
    try:
        ScriptedSearch().run(student, 0, DEPTH)
    except Failure as failure:
        yield from ["no-simulations"] * (failure.kind == "raised")


@tags("mcts", "choices", "growth", "nodes")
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
        yield "c-ignored"
    elif all(map(is_recorded, searches.values())) and not all(
        keeps_the_rule(search, c) for c, search in searches.items()
    ):
        yield "root-choices"


@tags("mcts", "seeds")
def randomness(student: Student) -> Iterator[str]:
    ScriptedSearch(actions=4).run(student, SIMULATIONS, DEPTH)
    if student.global_draws:
        yield "global-random"
    elif has_own_seed(student):
        yield "fixed-seed"


@tags("mcts", "memory")
def memory(student: Student) -> Iterator[str]:
    simulator = HostedSimulator((2, 1), lambda s, a: (1, 1.0, False), budget=100)
    given = {"simulations": 3, "depth": 2, "gamma": 1.0, "c": 1.0, "rng": student.rng()}
    first, second = student.repeat(2, "mcts", simulator, 0, **given)
    if sum(second[1]) > sum(first[1]):
        yield "keeps-state"


PROBES = [
    *ucb_probes.PROBES,
    *rollout_probes.PROBES,
    *tree_value_probes.PROBES,
    *tree_probes.PROBES,
]
