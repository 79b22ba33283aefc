"""Experiments that name mistakes in rtdp.py."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student, same
from rl_lab import Outcome

from ..shared import probing
from ..shared.arena import Arena
from ..shared.worlds import Move, finish, scripted
from .cases import RTDP
from .iteration_probes import ITERATION_PROBES
from .stopping_probes import STOPPING_PROBES


def play(student: Student, row: list[float], modelled: list[list[Outcome]], r: float = 4) -> Arena:
    """An episode from state 0 that pays `r`, then passes through state 1, which pays nothing.

    `row` is q[0] at the start, and `modelled` is what the model says of each action there.
    State 3 is never visited, though its entries are wrong.
    """
    q = np.zeros((4, len(row)))
    q[0] = row
    world = scripted(q.shape, [(0, [Move(1, float(r)), finish(2, 0.0)])])
    unvisited = {a: [(1.0, 2, 1.0, True)] for a in range(len(row))}
    model = {**world.model, 0: dict(enumerate(modelled)), 3: unvisited}
    arena = Arena(replace(world, model=model), q)
    return probing.attempt(student, RTDP, arena, gamma=0.5, epsilon=0.0, rng=student.rng())


def pays(r: float, probability: float = 1.0) -> Outcome:
    return probability, 1, float(r), False


@tags("rtdp", "episodes")
def uses_the_environment(student: Student) -> Iterator[str]:
    arena = play(student, [0], [[pays(4)]])
    if not arena.steps and arena.q.any():
        yield "simulates"


@tags("rtdp", "backup", "update", "average")
def source_of_the_backup(student: Student) -> Iterator[str]:
    def value(outcomes: list[Outcome], r: float = 4) -> float:
        return float(play(student, [0], [outcomes], r).q[0, 0])

    arena = play(student, [0], [[pays(4)]])
    if not arena.steps:
        return
    sure = arena.q[0, 0]
    if student.changed:
        yield "changes-the-model"
    if value([pays(4)], r=8) != sure:
        yield "sample-backup"
        return
    # The expected reward is again 4, but no outcome pays that, and neither does their mean.
    if sure and not same(value([pays(2, 0.5), pays(3, 0.25), pays(9, 0.25)]), sure):
        yield "outcomes-not-weighted"


@tags("rtdp", "backup", "greedy")
def pairs_backed_up(student: Student) -> Iterator[str]:
    """Action 1 is the best in the table, and the worst once it has been backed up."""
    row = [16.0, 20.0, 12.0]
    arena = play(student, row, [[pays(8)], [pays(2)], [pays(4)]])
    if not arena.steps:
        return
    changed = np.flatnonzero(arena.q[0] != row).tolist()
    if arena.q[3].all():
        yield "sweeps-every-state"
    elif len(changed) == 3 and arena.q[0].all():
        yield "backs-up-every-action"
    elif len(changed) == 1 and changed != [arena.steps[0].a]:
        yield "backs-up-another-action"
    elif len(changed) == 1 and all(
        play(student, row, [[pays(r)] for r in rewards]).steps[0].a == np.argmax(rewards)
        for rewards in [(8, 2, 4), (2, 8, 4), (4, 2, 8)] * 4
    ):
        yield "chooses-by-lookahead"


@tags("rtdp", "backup")
def self_loop(student: Student) -> Iterator[str]:
    """By the model, the pair may lead back to its own state, so a second backup would show."""
    world = scripted((2, 1), [(0, [finish(1, 4.0)])])
    model = {**world.model, 0: {0: [(0.5, 0, 4.0, False), (0.5, 1, 4.0, True)]}}
    arena = Arena(replace(world, model=model), np.zeros((2, 1)))
    probing.attempt(student, RTDP, arena, gamma=0.5, epsilon=0.0)
    if arena.steps and not arena.overran and arena.q[0, 0] == 4 + 0.5 * 0.5 * 4:
        yield "backs-up-twice"


PROBES = [
    *ITERATION_PROBES,
    *STOPPING_PROBES,
    *probing.for_agent(RTDP, without=["updates-whole-row", "sarsa-target"]),
]
