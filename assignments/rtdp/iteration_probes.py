"""Experiments on what value_iteration backs up, and from where it starts."""

from collections.abc import Iterator

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Hint, Student, same
from rl_lab import Outcome

from .cases import iterate_loops

END = 3  # a state that is worth 0, with or without a future


def backed_up(student: Student, outcomes: list[Outcome], row: tuple[float, float]) -> float:
    """The result for a pair with these outcomes, when gamma is 1/2 and state 0 is worth `row`.

    The model has no loops, so even a wrong backup settles.
    """
    model = {
        0: {a: [(1.0, END, r, False)] for a, r in enumerate(row)},
        1: {0: outcomes, 1: outcomes},
        2: {a: [(1.0, END, 1.0, False)] for a in range(2)},
        END: {a: [(1.0, END, 0.0, True)] for a in range(2)},
    }
    q = np.array([row, [0, 0], [0, 0], [0, 0]], dtype=float)
    student.call("value_iteration", model, q, gamma=0.5, tolerance=1e-3)
    return float(q[1, 0])


def loses_terminal_reward(student: Student) -> bool:
    """Of two equal outcomes, does the one that terminates add nothing?"""
    going_on, ending = (0.5, END, 4.0, False), (0.5, END, 4.0, True)
    both = backed_up(student, [going_on, going_on], (0, 0))
    return both == 2 * backed_up(student, [going_on, ending], (0, 0)) != 0


@tags("value_iteration", "sweep")
def coverage(student: Student) -> Iterator[Hint]:
    """Every pair pays a reward of its own, and half of them terminate."""
    rewards = np.arange(1.0, 13).reshape(4, 3)
    model = {
        s: {a: [(1.0, s, float(r), s % 2 == 1)] for a, r in enumerate(row)}
        for s, row in enumerate(rewards)
    }
    q = np.zeros(rewards.shape)
    student.call("value_iteration", model, q, gamma=0.0, tolerance=0.5)
    if student.changed:
        yield Hint("changes-the-model", "You change the model. Only read it.", "Value iteration")
    if not q.any() and (iterate_loops(student, [1, 1], 64, 0.5, 0.1) == 64).all():
        yield Hint(
            "sweeps-a-copy",
            "The caller's table never changes. Assigning a new array to the name q, or returning "
            "one, does not put the result in it.",
            "Value iteration",
        )
    elif q.any() and not (q[::2] if loses_terminal_reward(student) else q).all():
        yield Hint(
            "skips-pairs",
            "Your sweep leaves out some states or actions. Back up every pair, even in a state "
            "that looks terminal.",
            "Value iteration",
        )
    elif q.all() and (q == q[:, :1]).all():
        yield Hint(
            "one-value-per-state",
            "You give all the actions of a state one value. Each entry gets its own backup.",
            "Value iteration",
        )


@tags("value_iteration", "sweep", "update")
def target(student: Student) -> Iterator[Hint]:
    """For code with a backup of its own. The next state's row is [4, 20], and the reward 3."""
    going_on = backed_up(student, [(1.0, 0, 3.0, False)], (4, 20))
    if going_on == 3 + 20:
        yield Hint("no-discount", "Your backup leaves gamma out.", "The target")
    elif going_on == (3 + 20 / 2) / 2:  # the row itself has been halved too
        yield Hint(
            "discounts-the-reward",
            "Your backup multiplies the reward by gamma too. Only the future is discounted.",
            "The target",
        )
    elif going_on in (3 + 4 / 2, 3 + 12 / 2, 3 + 24 / 2):
        yield Hint(
            "not-the-best-action",
            "Your backup does not take the best entry of the next state. It uses one action's, "
            "the mean or the sum.",
            "The target",
        )
    elif going_on in (3 - 20 / 2, -3 - 4 / 2):
        yield Hint("wrong-sign", "Your backup has a sign the wrong way round.", "The target")
    low, lower = (backed_up(student, [(1.0, 0, 3.0, False)], (r, r)) for r in (-4, -8))
    if low == lower != going_on and going_on > 3:
        yield Hint(
            "max-starts-at-zero",
            "Your backup takes a next state to be worth 0 when all its entries are below 0. Does "
            "a running maximum start at 0?",
            "Value iteration",
        )


@tags("value_iteration", "sweep", "endings")
def terminated(student: Student) -> Iterator[Hint]:
    small, large = (backed_up(student, [(1.0, 0, 3.0, True)], (r, r)) for r in (4, 8))
    if small != large:
        yield Hint(
            "termination-ignored",
            "Your backup counts a future after an outcome that terminated. Its target is the "
            "reward alone.",
            "Value iteration",
        )
    if loses_terminal_reward(student):
        yield Hint(
            "terminal-reward-lost",
            "Your backup leaves out the reward of an outcome that terminated. Only its future is "
            "worth 0.",
            "The target",
        )


@tags("value_iteration", "sweep", "average")
def weights(student: Student) -> Iterator[Hint]:
    """Three outcomes with an expected reward of 4 should give what a sure 4 gives."""
    sure = backed_up(student, [(1.0, END, 4.0, False)], (0, 0))
    mixed = [(0.5, END, 2.0, False), (0.25, END, 3.0, False), (0.25, END, 9.0, False)]
    if sure and not same(backed_up(student, mixed, (0, 0)), sure):
        yield Hint(
            "outcomes-not-weighted",
            "Your backup is not the sum over all of a pair's outcomes, each weighted by its "
            "probability. One next state may be listed twice.",
            "Value iteration",
        )


@tags("value_iteration", "start")
def start(student: Student) -> Iterator[Hint]:
    """With a loose tolerance, the result still shows where the table began."""
    low, high = (iterate_loops(student, [1, 1], value, 0.5, 0.1)[0, 0] for value in (0, 65))
    if low == high and 0 < low < 2 and backed_up(student, [(1.0, 0, 3.0, False)], (4, 20)) > 3:
        yield Hint(
            "starts-from-zero",
            "You start from zeros, or from values of your own, not from the table you were given.",
            "Value iteration",
        )


# Those without loops go first: with no discount, a loop never settles and no later probe runs.
ITERATION_PROBES = [target, terminated, weights, coverage, start]
