"""What the public checks, the hidden checks and the probes of this part share."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bellmark.checks import Failure, Student, same, show, show_named

from ..shared.arena import Agent, Arena
from ..shared.compare import differs
from ..shared.worlds import Episode, Move, World, finish, scripted

SETTINGS = {"planning_steps": 1, "alpha": 0.5, "gamma": 0.9, "epsilon": 0.2, "kappa": 0.0}
NO_BONUS = Agent("dyna_q_plus", SETTINGS, one_update={"planning_steps": 0})
WITH_BONUS = replace(NO_BONUS, settings=SETTINGS | {"kappa": 0.5})
# Planning would move the entries of untried actions, and the checks on choices need a still row.
NO_PLANNING = replace(NO_BONUS, settings=SETTINGS | {"planning_steps": 0})
SMALL_ALPHA = 2**-9  # a thousand updates still leave an entry large enough to read
# Settling takes 11 updates. One of four pairs gets fewer with a chance below 1e-15.
SETTLING = {"planning_steps": 240, "alpha": 0.9, "gamma": 0.0}


def expect_sample(student: Student, got: Any, want: tuple[int, float, bool], headline: str) -> None:
    student.expect(got, want, headline)
    if type(got[0]) is not int:
        raise student.failure("A predicted s_next should be an integer.", Yours=repr(got[0]))


def walks(shape: tuple[int, int], paths: Sequence[Sequence[int]], r: float) -> World:
    """One episode through each path of states, ending in the last state. Each step pays `r`."""
    episodes: list[Episode] = [
        (path[0], [*(Move(s, r) for s in path[1:]), finish(shape[0] - 1, r)]) for path in paths
    ]
    return scripted(shape, episodes)


def settled(student: Student, world: World, shape: tuple[int, int], kappa: float) -> Arena:
    """With this much planning, each entry of at most four pairs reaches its reward plus bonus."""
    q = np.zeros(shape)
    q[:-1, 0] = 1  # so the first action in a state is 0
    return WITH_BONUS.play(student, world, q, **SETTLING, kappa=kappa, epsilon=0.0)


def expect_bonuses(arena: Arena) -> None:
    """Of a `settled` run: the entries of the pairs that have been tried."""
    for now, after in enumerate(arena.tables_after(), 1):
        for then, step in enumerate(arena.steps[:now], 1):
            if all((later.s, later.a) != (step.s, step.a) for later in arena.steps[then:now]):
                expect_bonus(arena, now, (step.s, step.a), then, step.move.r, after[step.s, step.a])


def expect_bonus(
    arena: Arena, now: int, pair: tuple[int, int], then: int, r: float, got: float
) -> None:
    kappa = arena.settings["kappa"]
    if not same(got, want := r + kappa * math.sqrt(now - then)):
        past = f"was last tried at time {then}, for {show(r)}" if then else "has never been tried"
        formula = f"{show(r)} + {show(kappa)} * sqrt({now - then})"
        raise Failure(
            f"{arena.steps[now - 1]}. Planning settles an entry at the wrong value.",
            Given=show_named(**arena.settings),
            Pair=f"{pair} {past}. The time is now {now}.",
            Expected=f"q{list(pair)} = {formula} = {show(want)}",
            Yours=f"q{list(pair)} = {show(got)}",
        )


def planned(
    student: Student, shape: tuple[int, int], paths: Sequence[Sequence[int]], planning_steps: int
) -> NDArray[np.int64]:
    """How often each pair was updated in planning, indexed by real step, state and action.

    Every target is 0, so each update multiplies an entry by 1 - alpha. Action 0 stays far ahead,
    so planning that favours the best action, or the actions tried, is not uniform here.
    """
    settings = {"planning_steps": planning_steps, "alpha": SMALL_ALPHA, "gamma": 0.0}
    q = np.ones(shape)
    q[:, 0] = 1000
    arena = NO_BONUS.play(student, walks(shape, paths, 0.0), q, **settings, epsilon=0.2)
    before, after = np.array([step.q for step in arena.steps]), np.array(arena.tables_after())
    with np.errstate(all="ignore"):
        times = np.log(after / before) / math.log(1 - SMALL_ALPHA)
        odd = differs(times, times.round().clip(0, 1e6), 1e-6)
    for k, s, a in np.argwhere(odd)[:1].tolist():
        raise Failure(
            f"{arena.steps[k]}. No number of TD updates changes an entry like this.",
            Given=show_named(**arena.settings) + ", and every reward is 0",
            Before=f"q[{s}, {a}] = {show(before[k, s, a])}",
            Yours=f"q[{s}, {a}] = {show(after[k, s, a])}",
        )
    counts: NDArray[np.int64] = times.round().astype(np.int64)
    for k, step in enumerate(arena.steps):
        counts[k, step.s, step.a] -= 1  # the real step's own update
    return counts


def expect_total(counts: NDArray[np.int64], planning_steps: int) -> None:
    for k, total in enumerate(counts.sum(axis=(1, 2)).tolist()):
        if total != planning_steps:
            raise Failure(
                f"The real step at time {k + 1} was followed by the wrong number of updates.",
                Expected=f"1 for the step and planning_steps = {planning_steps}",
                Yours=f"{total + 1} in all",
            )
