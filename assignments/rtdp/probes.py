"""Experiments that name mistakes in rtdp.py."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student
from rl_lab import Outcome

from ..shared import probing
from ..shared.action_probes import counts_the_given_future
from ..shared.arena import Arena
from ..shared.episode_probes import FORTUNE, LARGE
from ..shared.worlds import Move, finish, scripted
from .cases import RTDP, weighting_hints
from .iteration_probes import ITERATION_PROBES
from .stopping_probes import STOPPING_PROBES


def play(student: Student, row: list[float], modelled: list[list[Outcome]], r: float = 4) -> Arena:
    """An episode from state 0 that pays `r`, then passes through state 1, which pays nothing.

    `row` is q[0] at the start, and `modelled` is what the model says of each action there.
    """
    q = np.zeros((4, len(row)))
    q[0] = row
    world = scripted(q.shape, [(0, [Move(1, float(r)), finish(2, 0.0)])])
    model = {**world.model, 0: dict(enumerate(modelled))}
    arena = Arena(replace(world, model=model), q)
    return probing.attempt(student, RTDP, arena, gamma=0.5, epsilon=0.0, rng=student.rng())


def pays(r: float) -> Outcome:
    return 1.0, 1, float(r), False


@tags("rtdp", "backup", "update", "average")
def source_of_the_backup(student: Student) -> Iterator[str]:
    def value(outcomes: list[Outcome], r: float = 4) -> float:
        return float(play(student, [16], [outcomes], r).q[0, 0])

    arena = play(student, [16], [[pays(4)]])
    if not arena.steps:
        if (arena.q != arena.first_q).any():
            yield "simulates"
    elif value([pays(4)]) != arena.q[0, 0]:  # equal runs differ, as when the table starts at random
        if abs(value([pays(4)], r=FORTUNE)) > LARGE:
            yield "sample-backup"
    elif value([pays(4)], r=8) != arena.q[0, 0]:
        yield "sample-backup"
    else:
        yield from weighting_hints(value, [1, 2, 3])


@tags("rtdp", "backup", "greedy")
def pairs_backed_up(student: Student) -> Iterator[str]:
    """Action 1 is the best in the table, and the worst once it has been backed up."""
    row = [16.0, 20.0, 12.0]
    arena = play(student, row, [[pays(8)], [pays(2)], [pays(4)]])
    if not arena.steps:
        return
    changed = np.flatnonzero(arena.q[0] != row).tolist()
    if len(changed) == len(row):
        # A control: code that starts from values of its own changes them all too, whatever is paid.
        paid = play(student, row, [[pays(FORTUNE)]] * len(row), r=FORTUNE)
        if (np.abs(paid.q[0]) > LARGE).all():
            yield "backs-up-every-action"
    elif len(changed) == 1 and changed != [arena.steps[0].a]:
        yield "backs-up-another-action"
    elif len(changed) == 1 and all(
        play(student, row, [[pays(r)] for r in rewards]).steps[0].a == np.argmax(rewards)
        for rewards in [(8, 2, 4), (2, 8, 4), (4, 2, 8)] * 4
    ):
        yield "chooses-by-lookahead"


@tags("rtdp", "backup", "update")
def own_entry(student: Student) -> Iterator[str]:
    """An outcome stays in state 0, so the backup should depend on the entry that it replaces."""

    def value(old: float) -> float:
        return float(play(student, [old], [[(1.0, 0, 4.0, False)]], r=8).q[0, 0])

    if value(16) == value(32) == 4 and counts_the_given_future(student, RTDP):
        yield "sums-into-the-entry"


PROBES = [
    *ITERATION_PROBES,
    *STOPPING_PROBES,
    *probing.for_agent(RTDP, without=["updates-whole-row", "sarsa-target"]),
]
