"""Experiments on what value_iteration backs up, and from where it starts."""

from collections.abc import Iterator

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student
from rl_lab import Outcome

from .cases import iterate_loops, weighting_hints

ENDS = [2, 3, 4]  # states that are worth 0, with or without a future
END = ENDS[-1]


def backed_up(student: Student, outcomes: list[Outcome], row: tuple[float, float]) -> float:
    """The result for a pair with these outcomes, when gamma is 1/2 and state 0 is worth `row`.

    The model has no loops, so even a wrong backup settles.
    """
    model = {
        0: {a: [(1.0, END, r, False)] for a, r in enumerate(row)},
        1: {0: outcomes, 1: outcomes},
    } | {s: {a: [(1.0, END, 0.0, True)] for a in range(2)} for s in ENDS}
    q = np.zeros((len(model), 2))
    q[0] = row
    student.call("value_iteration", model, q, gamma=0.5, tolerance=1e-3)
    return float(q[1, 0])


def loses_terminal_reward(student: Student) -> bool:
    """Of two equal outcomes, does the one that terminates add nothing?"""
    going_on, ending = (0.5, END, 4.0, False), (0.5, END, 4.0, True)
    both = backed_up(student, [going_on, going_on], (0, 0))
    return both == 2 * backed_up(student, [going_on, ending], (0, 0)) != 0


@tags("value_iteration", "sweep")
def coverage(student: Student) -> Iterator[str]:
    """Every pair pays a reward of its own, and half of them terminate."""
    rewards = np.arange(1.0, 13).reshape(4, 3)
    model = {
        s: {a: [(1.0, s, float(r), s % 2 == 1)] for a, r in enumerate(row)}
        for s, row in enumerate(rewards)
    }
    q = np.zeros(rewards.shape)
    student.call("value_iteration", model, q, gamma=0.0, tolerance=0.5)
    if not q.any() and (iterate_loops(student, [1, 1], 64, 0.5, 0.1) == 64).all():
        yield "learns-on-a-copy"
    elif q.any() and not (q[::2] if loses_terminal_reward(student) else q).all():
        yield "skips-pairs"
    elif q.all() and (q == q[:, :1]).all():
        yield "one-value-per-state"


@tags("value_iteration", "sweep", "update")
def target(student: Student) -> Iterator[str]:
    """For code with a backup of its own."""
    r, worst, best = 3.0, 4.0, 20.0

    def value(row: tuple[float, float]) -> float:
        return backed_up(student, [(1.0, 0, r, False)], row)

    going_on = value((worst, best))
    if going_on == r + best:
        yield "no-discount"
    elif going_on == (r + best / 2) / 2:  # the row itself has been halved too
        yield "discounts-the-reward"
    elif going_on in (r + worst / 2, r + (worst + best) / 4, r + (worst + best) / 2):
        yield "wrong-next-value"
    if value((-worst, -worst)) == value((-best, -best)) != going_on and going_on > r:
        yield "max-starts-at-zero"


@tags("value_iteration", "sweep", "endings")
def terminated(student: Student) -> Iterator[str]:
    small, large = (backed_up(student, [(1.0, 0, 3.0, True)], (r, r)) for r in (4, 8))
    if small != large:
        yield "termination-ignored"
    if loses_terminal_reward(student):
        yield "terminal-reward-lost"


@tags("value_iteration", "sweep", "average")
def weights(student: Student) -> Iterator[str]:
    yield from weighting_hints(lambda outcomes: backed_up(student, outcomes, (8, 8)), ENDS)


def sweeps_again(student: Student) -> bool:
    """Two corridors run in opposite directions, so that one sweep cannot settle both."""
    steps = [(1, 0.0, False), (END, 8.0, True), (END, 8.0, True), (2, 0.0, False), (END, 0.0, True)]
    q = np.zeros((len(steps), 1))
    model = {s: {0: [(1.0, *step)]} for s, step in enumerate(steps)}
    student.call("value_iteration", model, q, gamma=0.5, tolerance=1e-3)
    return bool(q[0, 0] and q[3, 0])


@tags("value_iteration", "start")
def start(student: Student) -> Iterator[str]:
    """With a loose tolerance, the result still shows where the table began."""
    low, high = (iterate_loops(student, [1, 1], value, 0.5, 0.1)[0, 0] for value in (0, 65))
    if low == high and 0 < low < 2 and backed_up(student, [(1.0, 0, 3.0, False)], (4, 20)) > 3:
        # However tight the tolerance, does a loop earn its reward only once?
        once = iterate_loops(student, [1, 1], 0, 0.5, 1e-6)[0, 0] == 1
        yield "sums-into-the-entry" if once and sweeps_again(student) else "starts-from-zero"


# Those without loops go first: with no discount, a loop never settles and no later probe runs.
ITERATION_PROBES = [target, terminated, weights, coverage, start]
