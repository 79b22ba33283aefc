"""Experiments on when value_iteration stops.

They use states that loop to themselves, from a table of zeros. Sweep k then adds gamma^(k - 1)
times the reward, so the result tells how many sweeps were made.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Hint, Student

from .cases import iterate_loops

# With a gamma of 1/8 the changes are 1, 1/8 and 1/64, so this tolerance ends the third sweep.
# That also holds for code that adds up two changes, or scales the tolerance by 1 - gamma.
THIRD = 3 / 64


def sweeps(
    student: Student, rewards: Sequence[float], tolerance: float, gamma: float = 1 / 8
) -> float:
    """The sweeps made, read from the first state that pays. NaN if no number of them fits."""
    s = next(s for s, r in enumerate(rewards) if r)
    left = 1 - iterate_loops(student, rewards, 0, gamma, tolerance)[s, 0] * (1 - gamma) / rewards[s]
    if abs(left) < 1e-13:
        return math.inf
    count = math.log(left, gamma) if left > 0 else 0.5
    return round(count) if abs(count - round(count)) < 0.05 else math.nan


def needed(tolerance: float, gamma: float) -> int:
    """The sweeps that a reward of 1 should take."""
    return 1 + math.ceil(math.log(tolerance, gamma))


@tags("value_iteration", "stopping")
def use_of_tolerance(student: Student) -> Iterator[Hint]:
    loose, tight = (sweeps(student, [1, 1], t) for t in (THIRD, THIRD / 8**3))
    falling = sweeps(student, [-1, -1], THIRD)
    up, down = iterate_loops(student, [1, -1, 1], 0, 1 / 8, THIRD)[:2, 0]
    if loose < falling or (falling < loose and up == -down):  # a maximum below 0 works
        yield Hint(
            "signed-change",
            "Your stopping rule counts changes in one direction only. Rises and falls both count.",
            "When to stop",
        )
    elif loose == tight == 1:
        yield Hint(
            "single-sweep",
            "You stop after one sweep, however much it changed. Is your old table a copy, or only "
            "a second name for the new one?",
            "When to stop",
        )
    elif loose == tight > 1:
        yield Hint(
            "tolerance-ignored",
            "The number of sweeps that you make does not depend on the tolerance given.",
            "When to stop",
        )
    if not loose < tight:
        return
    slow = sweeps(student, [1], 0.5, gamma=0.9) - needed(0.5, 0.9)
    if abs(slow - (loose - 3)) > 1 and sweeps(student, [1], 0.5, gamma=0.8) >= 1:
        yield Hint(
            "scaled-tolerance",
            "You stop at a scaled tolerance, or scale the change. Compare the two as they are.",
            "When to stop",
        )
    elif slow == loose - 3 == 1:
        yield Hint(
            "one-sweep-extra",
            "Your table gets one more sweep after the one that met the tolerance.",
            "When to stop",
        )
    elif slow == loose - 3 == -1:
        yield Hint(
            "drops-last-sweep",
            "You stop one sweep early, or throw the last one away. The table should hold the "
            "result of the sweep that met the tolerance.",
            "When to stop",
        )
    if sweeps(student, [1], 1 / 64) > sweeps(student, [1], 1.000001 / 64):
        yield Hint(
            "strictly-below",
            "You sweep again when the largest change equals the tolerance. That is already enough.",
            "When to stop",
        )


@tags("value_iteration", "stopping")
def measured_change(student: Student) -> Iterator[Hint]:
    """More states, which change by as much or not at all, should make no difference."""
    usual, still = sweeps(student, [1, 1], THIRD), [0] * 62
    if sweeps(student, [1] * 64, THIRD) > usual:
        yield Hint(
            "sums-the-changes",
            "Your stopping rule adds the changes up. It should look at the largest one.",
            "When to stop",
        )
    if any(sweeps(student, states, THIRD) < usual for states in ([1, 1, *still], [*still, 1, 1])):
        yield Hint(
            "misses-largest-change",
            "You stop early when other entries have settled. Look at the largest change in the "
            "whole sweep, not at the last one or the mean.",
            "When to stop",
        )
        return

    def with_poor_action(r: float) -> float:
        """The best action changes by 1 in the first sweep, and the other by `r`."""
        row = {0: [(1.0, 0, 1.0, False)], 1: [(1.0, 0, r, False)]}
        q = np.zeros((2, 2))
        student.call("value_iteration", {0: row, 1: row}, q, gamma=1 / 8, tolerance=4.0)
        return float(q[0, 0]) if q[0, 1] < 0 else math.nan

    settled = with_poor_action(-1)  # after one sweep, or two at most
    falls_count = iterate_loops(student, [1, -64, 1], 0, 1 / 8, 4.0)[0, 0] > settled
    if falls_count and with_poor_action(-64) == settled <= 1 + 1 / 8:
        yield Hint(
            "state-values-settle",
            "You stop when each state's best value has settled. Every entry of q has to.",
            "When to stop",
        )


@tags("value_iteration", "stopping")
def long_runs(student: Student) -> Iterator[Hint]:
    """A cap shows as the same number of sweeps for two gammas that need different numbers."""
    plain = abs(sweeps(student, [1, 1], 0.5, gamma=0.9) - needed(0.5, 0.9)) < 10
    trials = [(1e-6, 0.9, 0.91)]
    if plain:  # else these could take far longer than they should
        trials += [(0.3, 0.999, 0.9991), (0.36, 0.9999, 0.99991)]
    for tolerance, gamma, slower in trials:
        made = sweeps(student, [1], tolerance, gamma)
        if 2 < made < needed(tolerance, gamma) - 1:
            if made == sweeps(student, [1], tolerance, slower):
                yield Hint(
                    "caps-the-sweeps",
                    "You give up after a fixed number of sweeps. Only the tolerance ends the loop.",
                    "When to stop",
                )
            break


@tags("value_iteration", "stopping")
def large_values(student: Student) -> Iterator[Hint]:
    """A tolerance of a billionth of the value: a relative one stops long before."""
    large, larger = (sweeps(student, [2**20] * 2, t) for t in (THIRD / 8, THIRD / 64))
    responds = sweeps(student, [1, 1], THIRD) < sweeps(student, [1, 1], THIRD / 8)
    if responds and large == larger < sweeps(student, [2**20] * 2, THIRD, gamma=0.25):
        yield Hint(
            "relative-tolerance",
            "Your stopping rule is looser for large values, as np.allclose is. The tolerance is "
            "absolute.",
            "When to stop",
        )


STOPPING_PROBES = [use_of_tolerance, measured_change, large_values, long_runs]
