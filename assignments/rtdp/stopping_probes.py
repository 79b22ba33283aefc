"""Experiments on when value_iteration stops.

They use states that loop to themselves, from a table of zeros. Sweep k then adds gamma^(k - 1)
times the reward, so the result tells how many sweeps were made.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student

from .cases import iterate_loops
from .iteration_probes import sweeps_again

# With a gamma of 1/8 the changes are 1, 1/8 and 1/64, so this tolerance ends the third sweep.
# That also holds for code that adds up two changes, or scales the tolerance by 1 - gamma.
THIRD = 3 / 64
ROUNDING = 1e-13


def sweeps(
    student: Student, rewards: Sequence[float], tolerance: float, gamma: float = 1 / 8
) -> float:
    """The sweeps made, read from the first state that pays. NaN if no number of them fits."""
    s = next(s for s, r in enumerate(rewards) if r)
    left = 1 - iterate_loops(student, rewards, 0, gamma, tolerance)[s, 0] * (1 - gamma) / rewards[s]
    if abs(left) < ROUNDING:
        return math.inf
    count = math.log(left, gamma) if left > 0 else 0.5
    return round(count) if abs(count - round(count)) < 0.05 else math.nan


def needed(tolerance: float, gamma: float) -> int:
    """The sweeps that a reward of 1 should take."""
    return 1 + math.ceil(math.log(tolerance, gamma))


@tags("value_iteration", "stopping")
def use_of_tolerance(student: Student) -> Iterator[str]:
    loose, tight = (sweeps(student, [1, 1], t) for t in (THIRD, THIRD / 8**3))
    falling = sweeps(student, [-1, -1], THIRD)
    up, down = iterate_loops(student, [1, -1, 1], 0, 1 / 8, THIRD)[:2, 0]
    if loose < falling or (falling < loose and up == -down):  # a maximum below 0 works
        yield "signed-change"
    elif loose == tight == 1 and not sweeps_again(student):
        yield "single-sweep"
    elif loose == tight > 1:
        yield "tolerance-ignored"
    if not loose < tight:
        return
    slow = sweeps(student, [1], 0.5, gamma=0.9) - needed(0.5, 0.9)
    spare = loose - needed(THIRD, 1 / 8)
    sweeps_a_lone_state = (
        sweeps(student, [1], 0.5, gamma=0.8) >= 1 and sweeps(student, [1], 1e-3) > 1
    )
    if abs(slow - spare) > 1 and sweeps_a_lone_state:
        yield "scaled-tolerance"
    elif slow == spare == 1:
        yield "one-sweep-extra"
    elif slow == spare == -1:
        yield "drops-last-sweep"
    if sweeps(student, [1], 1 / 64) > sweeps(student, [1], 1.000001 / 64):
        yield "strictly-below"


@tags("value_iteration", "stopping")
def measured_change(student: Student) -> Iterator[str]:
    """More states, which change by as much or not at all, should make no difference."""
    usual, still = sweeps(student, [1, 1], THIRD), [0] * 62
    if sweeps(student, [1] * 64, THIRD) > usual:
        yield "sums-the-changes"
    if any(sweeps(student, states, THIRD) < usual for states in ([1, 1, *still], [*still, 1, 1])):
        yield "misses-largest-change"
        return

    def stops_at_once(best: float, other: float) -> bool:
        """The two actions change by this much in the first sweep. Is that the last that counts?"""
        row = {0: [(1.0, 0, best, False)], 1: [(1.0, 0, other, False)]}
        tight, loose = np.zeros((2, 2)), np.zeros((2, 2))
        for q, tolerance in [(tight, 8.0), (loose, 2.0**20)]:
            student.call("value_iteration", {0: row, 1: row}, q, gamma=1 / 8, tolerance=tolerance)
        return bool(tight[0, 1] < 0) and np.array_equal(tight, loose)

    falls_count = sweeps(student, [-1, -1], THIRD) == usual
    if falls_count and stops_at_once(1.0, -512.0) and not stops_at_once(64.0, -512.0):
        yield "state-values-settle"


@tags("value_iteration", "stopping")
def long_runs(student: Student) -> Iterator[str]:
    """A cap shows as the same number of sweeps for two gammas that need different numbers."""
    plain = abs(sweeps(student, [1, 1], 0.5, gamma=0.9) - needed(0.5, 0.9)) < 10
    trials = [(1e-6, 0.9, 0.91)]
    if plain:  # else these could take far longer than they should
        trials += [(0.3, 0.999, 0.9991), (0.36, 0.9999, 0.99991)]
    for tolerance, gamma, slower in trials:
        made = sweeps(student, [1], tolerance, gamma)
        if 2 < made < needed(tolerance, gamma) - 1:
            if made == sweeps(student, [1], tolerance, slower):
                yield "caps-the-sweeps"
            break


@tags("value_iteration", "stopping")
def large_values(student: Student) -> Iterator[str]:
    """A tolerance of a billionth of the value: a relative one stops long before."""
    large, larger = (sweeps(student, [2**20] * 2, t) for t in (THIRD / 8, THIRD / 64))
    responds = sweeps(student, [1, 1], THIRD) < sweeps(student, [1, 1], THIRD / 8)
    if responds and large == larger < sweeps(student, [2**20] * 2, THIRD, gamma=0.25):
        yield "relative-tolerance"


STOPPING_PROBES = [use_of_tolerance, measured_change, large_values, long_runs]
