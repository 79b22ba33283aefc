"""Experiments on which pairs Dyna-Q+ plans, when, and how often."""

from collections.abc import Iterator

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags
from numpy.typing import NDArray

from bellmark.checks import Hint, Student, plausible

from ..shared import counting
from ..shared.counting import Paths, whole_updates
from ..shared.observing import error_of, near
from ..shared.worlds import Move, finish
from .cases import NO_BONUS

CORRIDOR = [range(14)]  # one episode, with a new state on every step


def planned(student: Student, paths: Paths, planning_steps: int) -> NDArray[np.int64]:
    """By step and state, the updates beyond those that the agent makes without planning."""
    with_planning, without = (
        whole_updates(student, NO_BONUS, paths, planning_steps=n) for n in (planning_steps, 0)
    )
    real = np.eye(without.shape[1], dtype=np.int64)[[s for path in paths for s in path]]
    return with_planning - real * bool((without >= real).all())


def after(student: Student, steps: int, planning_steps: int) -> float:
    """The entry of a state that has led to itself so many times. It starts at 8."""
    return counting.after_a_loop(student, NO_BONUS, steps, planning_steps=planning_steps)


@tags("dyna_q_plus", "planning")
def number_of_actions(student: Student) -> Iterator[Hint]:
    def error(shape: tuple[int, int]) -> str:
        episodes, _ = counting.along([[0]])
        return error_of(
            counting.changes, student, NO_BONUS, episodes, np.zeros(shape), planning_steps=30
        )

    if "IndexError" in error((5, 2)) and not error((2, 2)):
        yield Hint(
            "states-for-actions",
            "You fail when there are more states than actions. The model needs the number of "
            "actions, which is q.shape[1].",
            "Planning with the bonus",
        )


@tags("dyna_q_plus", "planning", "episodes")
def real_variables(student: Student) -> Iterator[Hint]:
    if counting.loses_its_state(student, NO_BONUS, "planning_steps") or counting.loses_its_flags(
        student, NO_BONUS, "planning_steps"
    ):
        yield Hint(
            "planning-overwrites-variables",
            "After planning, your agent carries on from a planned pair's state or flag. Give the "
            "planned sample names of its own.",
            "Planning with the bonus",
        )


@tags("dyna_q_plus", "planning", "update")
def number_of_updates(student: Student) -> Iterator[Hint]:
    *during, last = planned(student, CORRIDOR, 5).sum(axis=1).tolist()
    if any(during) and not whole_updates(student, NO_BONUS, CORRIDOR, planning_steps=0).any():
        yield Hint(
            "no-real-update",
            "You make no TD update from the real step, as on the slide. Ours has one.",
            "Planning with the bonus",
        )
    if not any(during):
        if last > 0:
            yield Hint(
                "plans-once-an-episode",
                "You plan only when an episode ends. Plan after every real step.",
                "Planning with the bonus",
            )
        elif after(student, 1, planning_steps=5) == after(student, 1, planning_steps=0) != 8:
            yield Hint(
                "never-plans",
                "Planning makes no difference to your table. Its updates change q itself.",
                "Planning with the bonus",
            )
    elif last <= 0 < during[-1]:
        yield Hint(
            "no-planning-after-last-step",
            "You do not plan after the last step of an episode. Leave the loop only afterwards.",
            "Planning with the bonus",
        )
    if any(during) and during[-3:] != [5] * 3:
        right = 5 + round(counting.updates(student, NO_BONUS, [[0, 1]], planning_steps=0)[0, 0])
        if counting.first_count_is_wrong(student, NO_BONUS, right, planning_steps=5):
            yield Hint(
                "wrong-number-of-updates",
                "A real step is not followed by exactly planning_steps planning updates.",
                "Planning with the bonus",
            )
    elif any(during) and during[1] < 5:
        yield Hint(
            "plans-less-at-first",
            "While the model has few pairs, you make fewer than planning_steps updates. Pairs are "
            "drawn with replacement, so their number never changes.",
            "Planning with the bonus",
        )


@tags("dyna_q_plus", "planning")
def states_planned(student: Student) -> Iterator[Hint]:
    counts = planned(student, CORRIDOR, 6)
    batches = counts[2:][counts[2:].sum(axis=1) > 1]
    # Too few states get updates if the agent loses track of its state, and then little shows.
    if counts.min() < 0 or np.count_nonzero(counts.sum(axis=0)) < 5 or len(batches) < 6:
        return
    if not np.tril(counts, -1).any():
        yield Hint(
            "plans-only-the-latest-state",
            "Every planning update is in the state just left. Pick among all the model's pairs, "
            "and update the one that you picked.",
            "Planning with the bonus",
        )
        return
    if (np.count_nonzero(batches, axis=1) == 1).all():
        yield Hint(
            "plans-one-pair",
            "After a real step, all your planning updates are in one state. Each picks its own "
            "pair.",
            "Planning with the bonus",
        )
        return
    if batches.max() == 1 and batches.sum(axis=1).max() <= 7:
        yield Hint(
            "plans-without-replacement",
            "After a real step, you never plan a pair twice. Pairs are drawn with replacement.",
            "Planning with the bonus",
        )
    if not counts.diagonal()[1:].any():
        yield Hint(
            "newest-pair-not-planned",
            "A state just left for the first time is never planned. Update the model before you "
            "ask for its pairs, and let the draw reach the end of the list.",
            "Planning with the bonus",
        )
    split = planned(student, [[0, 1], [2, 3]], 40)
    if split[2:].any() and not split[2:, :2].any():
        yield Hint(
            "model-reset-each-episode",
            "You never plan a pair from an earlier episode. One model lasts for the whole call.",
            "Planning with the bonus",
        )
    rare, common = planned(student, [[0] + [1] * 19], 20)[10:].sum(axis=0).tolist()
    if 0 < rare < common and not plausible(rare, rare + common, 1 / 2):
        yield Hint(
            "plans-by-visits",
            "You plan a pair more often the more it has been tried. Every pair of the model is "
            "equally likely.",
            "Planning with the bonus",
        )


@tags("dyna_q_plus", "planning")
def actions_planned(student: Student) -> Iterator[Hint]:
    def by_action(row: list[float]) -> NDArray[np.float64]:
        """Action 0 is tried, and pays 1. The others are predicted to pay 0."""
        episodes, _ = counting.along([[0, 0, 0]])
        moved = counting.changes(student, NO_BONUS, episodes, [row, [0] * 3], planning_steps=60)
        if moved[:, 0, 0].sum() == 0 or np.abs(moved).max() > 1e4:
            raise student.failure("The changes in q are not those of a number of TD updates.")
        return np.asarray(moved[:, 0].sum(axis=0) / (np.array([1, 0, 0]) - row))

    tried, *untried = by_action([0.0, -1.0, -1.0])
    if tried < 4 or sum(untried) > 0.3 * tried:  # three of those are the real steps' own
        return
    # The real step makes action 0 the worst, at once. Does planning follow the best, or stay?
    episodes, _ = counting.along([[0, 0]], [-50.0])
    q = [[0.0, -1.0, -1.0], [0.0] * 3]
    moved = counting.changes(student, NO_BONUS, episodes, q, planning_steps=30, alpha=0.5)
    if moved[0, 0, 1:].any():
        yield Hint(
            "plans-greedy-actions",
            "In planning you pick the action by its value, as epsilon-greedy does. Every pair of "
            "the model is equally likely.",
            "Planning with the bonus",
        )
    else:
        yield Hint(
            "plans-tried-actions-only",
            "Your planning never updates an action that has not been tried. In a known state, "
            "those are planned as often as the others.",
            "Planning with the bonus",
        )


@tags("dyna_q_plus", "planning", "endings")
def planned_endings(student: Student) -> Iterator[Hint]:
    def changes(*moves: Move) -> list[float]:
        """What the real update adds to the first entry, and what each planning update does."""
        real, both = (
            counting.changes(
                student, NO_BONUS, [(0, moves)], [[0], [8], [0]], gamma=0.5, planning_steps=n
            )[0, 0, 0]
            for n in (0, 4)
        )
        return [real, (both - real) / 4]

    # The reward is 1 and the future is worth 4, so an update that counts both adds five times more.
    real, planning = changes(Move(1, 1.0, truncated=True))
    usual_real, usual_planning = changes(Move(1, 1.0), finish(2, 8.0))
    if near(real, usual_real) and 0 < planning < usual_planning / 2:
        yield Hint(
            "model-stores-truncation",
            "Your planning drops the future of a step that was only truncated. The model stores "
            "terminated, not a flag merged with truncated.",
            "Planning with the bonus",
        )


@tags("dyna_q_plus", "planning", "endings", "update")
def planned_fields(student: Student) -> Iterator[Hint]:
    if counting.takes_the_reward_for_a_state(student, NO_BONUS):
        yield Hint(
            "reward-and-next-state-swapped",
            "You use the reward as the next state. In the model's update, in a prediction and in "
            "td_update, s_next comes before r.",
            "Planning with the bonus",
        )
        return
    for field in counting.borrowed_from_the_real_step(student, NO_BONUS, planning_steps=24):
        if field == "terminated":
            yield Hint(
                "real-steps-flag",
                "You plan with the latest real step's terminated flag. Each prediction has its "
                "own.",
                "Planning with the bonus",
            )
        else:
            yield Hint(
                "real-steps-sample",
                "You plan with the latest real step's reward or next state. Take both from the "
                "prediction for the pair that you picked.",
                "Planning with the bonus",
            )


@tags("dyna_q_plus", "planning", "update")
def planned_update(student: Student) -> Iterator[Hint]:
    """With one pair and no bonus, planning should do just what more real steps would."""

    def counted(planning_steps: int) -> float:
        found = counting.updates(student, NO_BONUS, [[0, 0]], planning_steps=planning_steps)
        return float(found[0, 0])

    real, one, three = counted(0), counted(1), counted(3)
    if not near(real, 1):
        return
    in_all = round(one) if 0.5 < one < 30 else 2  # a wrong number of updates is told elsewhere
    if not near(after(student, in_all, 0), after(student, 1, 1)):
        yield Hint(
            "planning-update-differs",
            "With kappa 0, your planning update does something else than a real step with the "
            "same sample would. Both are the same TD update, on q as it stands.",
            "Planning with the bonus",
        )
    elif near(one, 2) and near(three, 4) and not near(after(student, 4, 0), after(student, 1, 3)):
        yield Hint(
            "stale-table",
            "Your planning updates do not see the ones before them. Work out each from q as it is "
            "then, not from a copy.",
            "Planning with the bonus",
        )


PROBES = [
    number_of_actions,
    real_variables,
    number_of_updates,
    states_planned,
    actions_planned,
    planned_endings,
    planned_fields,
    planned_update,
]
