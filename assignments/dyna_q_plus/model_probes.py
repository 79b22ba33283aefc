"""Experiments that name the mistakes in `LastOutcomeModel`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Call, Hint, Student, do, new

from ..shared.answers import listed
from ..shared.observing import last_answer

# No number occurs twice, so a wrong answer shows where it came from.
FIRST = do("update", 5, 1, 11, 21.0, False, 31)
AGAIN = do("update", 5, 1, 12, 24.0, False, 37)  # the same pair
OTHER_ACTION = do("update", 5, 2, 13, 28.0, False, 44)


def answer(student: Student, *calls: Call) -> Any:
    """The last call's result on a new model with three actions, or None if one raised an error."""
    return listed(last_answer(student, new("LastOutcomeModel", 3), *calls))


@tags("LastOutcomeModel", "pairs")
def pairs_listed(student: Student) -> Iterator[Hint]:
    once = student.script(new("LastOutcomeModel", 3), FIRST, do("pairs"))[-1]
    if type(once) is not list or not all(type(pair) is list for pair in once):
        yield Hint(
            "not-a-list-of-pairs",
            "pairs does not return a list of tuples (s, a). A set or a view of a dict has to be "
            "turned into a list.",
            "The last-outcome model",
        )
        return
    actions = {a for s, a in once if s == 5}
    if actions == {1}:
        yield Hint(
            "tried-pairs-only",
            "Your model lists only the pairs that were tried. Every action of a known state "
            "belongs in the list.",
            "The last-outcome model",
        )
    elif actions != {0, 1, 2}:
        yield Hint(
            "wrong-actions-listed",
            "For a known state s, pairs does not list (s, 0) up to (s, n_actions - 1).",
            "The last-outcome model",
        )
    if any(s != 5 for s, _ in once) and actions:
        yield Hint(
            "unknown-states-listed",
            "Your model lists a state in which no action has been tried. Arriving in a state does "
            "not make it known.",
            "The last-outcome model",
        )
    later = answer(student, FIRST, AGAIN, OTHER_ACTION, do("pairs"))
    if len(set(map(tuple, later))) < len(later):
        yield Hint(
            "pairs-listed-twice",
            "Your model lists a pair more than once, so planning would favour it.",
            "The last-outcome model",
        )
    elsewhere = do("update", 6, 0, 14, 29.0, False, 50)
    states = {s for s, _ in answer(student, FIRST, do("pairs"), elsewhere, do("pairs"))}
    if actions and not states >= {5, 6}:
        yield Hint(
            "known-state-missing",
            "After steps from two states, pairs leaves one of them out.",
            "The last-outcome model",
        )


@tags("LastOutcomeModel", "prediction")
def one_prediction(student: Student) -> Iterator[Hint]:
    # The first reward is an integer, in case it decides the type of an array.
    whole, exact = do("update", 5, 0, 11, 2, False, 30), do("update", 5, 1, 12, 7.1, True, 31)
    got = answer(student, whole, exact, do("predict", 5, 1))
    if type(got) is not list or len(got) != 3:
        yield Hint(
            "not-a-sample",
            "For a pair that has been tried, predict does not give three things: s_next, r and "
            "terminated. The time is not one of them.",
            "The last-outcome model",
        )
        return
    if got[0] != 12 and 12 in got:
        yield Hint(
            "sample-out-of-order",
            "predict gives its three things in another order. Ours is s_next, r, terminated: the "
            "next state comes before the reward.",
            "The last-outcome model",
        )
    if any(type(field) is float and field == 12 for field in got):
        yield Hint(
            "next-state-as-float",
            "A predicted s_next is a float, which cannot index q. A NumPy array gives all its "
            "entries one type.",
            "The last-outcome model",
        )
    if 7 in got:
        yield Hint(
            "rewards-as-integers",
            "Your model rounds rewards to whole numbers, as an integer array does.",
            "The last-outcome model",
        )
    elif float(np.float32(7.1)) in got:
        yield Hint(
            "rewards-as-float32",
            "Your model keeps only seven digits of a reward, as a float32 array does. Like q, "
            "rewards need float64.",
            "The last-outcome model",
        )
    if 12 in got and True not in got:
        yield Hint(
            "loses-terminated",
            "Your model predicts that a sample does not terminate, though it did.",
            "The last-outcome model",
        )


@tags("LastOutcomeModel", "prediction")
def later_predictions(student: Student) -> Iterator[Hint]:
    asking = do("predict", 5, 1)
    first = answer(student, FIRST, asking)
    if 11 not in first:
        yield Hint(
            "sample-not-kept",
            "Straight after the first update in a state, that pair does not predict its s_next. "
            "Fill in the untried actions without overwriting the one that was tried.",
            "The last-outcome model",
        )
        return
    second = answer(student, FIRST, AGAIN, asking)
    if 11 in second:
        yield Hint(
            "keeps-first-sample",
            "After a second update of a pair, your model still predicts the first next state. The "
            "latest sample replaces it.",
            "The last-outcome model",
        )
    elif 21 in first and 24 not in second:
        yield Hint(
            "mixes-rewards",
            "A pair's earlier reward still counts in your prediction. This model keeps only the "
            "latest sample, with no sum or mean.",
            "The last-outcome model",
        )
    if 11 not in (answer(student, FIRST, OTHER_ACTION, asking) or []):
        yield Hint(
            "erases-other-actions",
            "Trying one action makes your model forget what the state's other actions did.",
            "The last-outcome model",
        )
    other = [new("LastOutcomeModel", 3).on("other"), OTHER_ACTION.on("other")]
    if 13 in (answer(student, FIRST, *other, do("predict", 5, 2)) or []):
        yield Hint(
            "shared-between-models",
            "Your models share their memory. Keep it on the instance, not on the class or in a "
            "default argument.",
            "The last-outcome model",
        )


@tags("LastOutcomeModel", "untried")
def untried(student: Student) -> Iterator[Hint]:
    sample, time = (answer(student, FIRST, do(name, 5, 0)) for name in ("predict", "last_tried"))
    tried, when = (answer(student, FIRST, do(name, 5, 1)) for name in ("predict", "last_tried"))
    if (sample is None and tried is not None) or (time is None and when is not None):
        yield Hint(
            "untried-has-no-answer",
            "Your model has no answer about an untried action of a known state. It stays in "
            "place for a reward of 0, and was last tried at time 0.",
            "The last-outcome model",
        )
    if type(sample) is list and sorted(sample)[-3:] != [0, 0, 5]:
        yield Hint(
            "wrong-untried-prediction",
            "Your prediction for an untried action is wrong. It stays in its own state, pays 0 "
            "and does not terminate.",
            "The last-outcome model",
        )
    if time == 31:
        yield Hint(
            "untried-gets-a-time",
            "Your model gives an untried action the time of another action of its state. It "
            "counts as last tried at time 0.",
            "The last-outcome model",
        )
    elif time:
        yield Hint(
            "wrong-untried-time",
            "For an action that has not been tried, last_tried does not give 0.",
            "The last-outcome model",
        )


@tags("LastOutcomeModel", "times")
def times(student: Student) -> Iterator[Hint]:
    def time_after(*updates: Call) -> Any:
        return answer(student, *updates, do("last_tried", 5, 1))

    if 11 not in answer(student, FIRST, do("predict", 5, 1)):
        return
    if time_after(FIRST) != 31 or time_after(FIRST, AGAIN) not in (31, 37):
        yield Hint(
            "wrong-time",
            "last_tried does not give the time that the pair's update was given. It is not a "
            "count, and not the time since then.",
            "The last-outcome model",
        )
    elif time_after(FIRST, AGAIN) == 31:
        if 12 in answer(student, FIRST, AGAIN, do("predict", 5, 1)):
            yield Hint(
                "keeps-first-time",
                "After a second update of a pair, last_tried still gives the time of the first.",
                "The last-outcome model",
            )
    elif time_after(FIRST, do("update", *FIRST.args[:-1], 37)) == 31:
        yield Hint(
            "time-only-on-change",
            "Your model notes the time only when a pair's sample changes. A repeated sample "
            "brings a new time too.",
            "The last-outcome model",
        )
    elif time_after(FIRST, OTHER_ACTION) != 31 and 11 in answer(
        student, FIRST, OTHER_ACTION, do("predict", 5, 1)
    ):
        yield Hint(
            "changes-other-times",
            "Trying one action changes when your model says another was last tried. Each pair "
            "has its own time.",
            "The last-outcome model",
        )


PROBES = [pairs_listed, one_prediction, later_predictions, untried, times]
