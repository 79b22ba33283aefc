"""Experiments on the backups and the priorities of prioritized_sweeping."""

from collections.abc import Iterator, Sequence
from typing import Any

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student

from .watch import BIG, changes, has_a_trace, one_step, pushes_by_value, updates_directly


def after_rewards(student: Student, rewards: Sequence[float], **settings: Any) -> float:
    """The entry of a pair that has paid these rewards."""
    walk = [0] * (len(rewards) + 1), dict(enumerate(rewards))
    return float(changes(student, walk, gamma=0.0, **settings)[: len(rewards), 0].sum())


@tags("prioritized_sweeping", "update")
def direct_update(student: Student) -> Iterator[str]:
    if updates_directly(student):
        yield "updates-real-step"


def varies_with_the_seed(student: Student) -> bool:
    """One pair has four outcomes, whose rewards dwarf any random starting values."""
    forks = ([0, 1, 0, 2, 0, 3, 0, 4] * 2 + [0], {2 * k: BIG * (1 + k % 4) for k in range(8)})
    first, *others = (changes(student, forks, gamma=0.0, rng=student.rng()) for _ in range(3))
    return any(abs(run - first).max() > BIG**0.5 for run in others)


@tags("prioritized_sweeping", "outcomes", "average")
def outcomes_used(student: Student) -> Iterator[str]:
    """One pair pays small rewards, which stay below theta, and then a large one."""
    if varies_with_the_seed(student):
        yield "backs-up-a-sample"
        return
    usual = after_rewards(student, [1, BIG], theta=4.0)
    last_counts = usual and usual != after_rewards(student, [1, 2 * BIG], theta=4.0)  # a control
    if last_counts and usual == after_rewards(student, [2, BIG], theta=4.0):
        yield "last-outcome-only"
        return
    earlier = [(([0, 0], {0: r}), ([0, 0], {0: BIG})) for r in (1, 2)]
    one, two = (changes(student, *walks, gamma=0.0, theta=4.0)[:3, 0].sum() for walks in earlier)
    if last_counts and one == two != 0:
        yield "model-reset-each-episode"
    # A reward of 9 is a surprise of 9, but it lifts the average only to 2.
    surprise, none = (after_rewards(student, [1] * 7 + [r], theta=3.0) for r in (9, 2))
    if (surprise and not none) or predecessor_by_one_outcome(student):
        yield "priority-from-sample"


def predecessor_by_one_outcome(student: Student) -> bool:
    """State 1 gains 8, and state 0 is then wrong by 1, which is below theta.

    In one run that is because it seldom leads there, and in the control because of gamma.
    """
    seldom, always = (
        changes(student, walk, gamma=gamma, theta=3.0, planning_steps=3)[:-1, 0].any()
        for walk, gamma in [(([0, 2] * 7 + [0, 1, 3], {15: 8}), 1.0), (([0, 1, 3], {1: 8}), 1 / 8)]
    )
    return bool(seldom and not always)


@tags("prioritized_sweeping", "update")
def direction(student: Student) -> Iterator[str]:
    """The same surprise upwards and downwards, for the pair taken and for the one before it."""
    up, down = one_step(student, 8), one_step(student, -8)
    # Entries of 16 stay above 0, in case a maximum is wrong below that.
    rise, fall = (
        changes(student, ([0, 1, 2], {1: r}), start=[16, 16], planning_steps=3)[1] for r in (28, 4)
    )
    before = rise[1] > 0 > fall[1] and bool(rise[0]) != bool(fall[0])
    if bool(up) != bool(down) or before:
        yield "signed-priority"


@tags("prioritized_sweeping", "theta")
def threshold(student: Student) -> Iterator[str]:
    if has_a_trace(student) or changes(student, ([0, 1], {}), theta=2**-6, gamma=0.25)[0].any():
        return  # entries move for other reasons, such as starting values of its own
    if pushes_by_value(student):
        yield "priority-is-the-value"
        return
    below, at, above = (one_step(student, r, theta=4.0) for r in (2, 4, 8))
    # State 1 is above theta, by its reward or else by its old value. State 0 stays below it, with
    # or without the discount.
    by_reward, by_value = (
        changes(student, ([0, 1, 2], paid), start=start, theta=4.0, gamma=0.25, planning_steps=3)[1]
        for paid, start in [({0: -1.0, 1: 4.5}, []), ({0: 1.0}, [0, -4.5])]
    )
    if (below and not updates_directly(student)) or (by_reward[:2].all() and by_value[:2].all()):
        yield "theta-ignored"
    elif at and not below:
        yield "pushes-at-theta"
    if by_reward[:2].all() and by_value[1] and not by_value[0]:
        yield "priority-from-another-reward"
    # The error comes from the reward, and then from the old value.
    tiny_errors_move = (one_step(student, r, start=[r - 2**-40], theta=0.0) for r in (2**-40, 0.0))
    if above and not any(tiny_errors_move):
        yield "own-threshold"


BACKUP_PROBES = [direct_update, direction, outcomes_used, threshold]
