"""Experiments that name the mistakes in `LastOutcomeModel`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Call, Student, do, new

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
def pairs_listed(student: Student) -> Iterator[str]:
    once = student.script(new("LastOutcomeModel", 3), FIRST, do("pairs"))[-1]
    if type(once) is not list or not all(type(pair) is list for pair in once):
        yield "not-a-list-of-pairs"
        return
    actions = {a for s, a in once if s == 5}
    if actions == {1}:
        yield "tried-pairs-only"
    elif actions != {0, 1, 2}:
        yield "wrong-actions-listed"
    if any(s != 5 for s, _ in once) and actions:
        yield "unknown-states-listed"
    later = answer(student, FIRST, AGAIN, OTHER_ACTION, do("pairs"))
    if len(set(map(tuple, later))) < len(later):
        yield "pairs-listed-twice"
    elsewhere = do("update", 6, 0, 14, 29.0, False, 50)
    states = {s for s, _ in answer(student, FIRST, do("pairs"), elsewhere, do("pairs"))}
    if actions and not states >= {5, 6}:
        yield "known-state-missing"


@tags("LastOutcomeModel", "prediction")
def one_prediction(student: Student) -> Iterator[str]:
    # The first reward is an integer, in case it decides the type of an array.
    whole, exact = do("update", 5, 0, 11, 2, False, 30), do("update", 5, 1, 12, 7.1, True, 31)
    got = answer(student, whole, exact, do("predict", 5, 1))
    if type(got) is not list or len(got) != 3:
        yield "not-a-sample"
        return
    if got[0] != 12 and 12 in got:
        yield "sample-out-of-order"
    if any(type(field) is float and field == 12 for field in got):
        yield "next-state-as-float"
    if 7 in got:
        yield "rewards-as-integers"
    elif float(np.float32(7.1)) in got:
        yield "rewards-as-float32"
    if 12 in got and True not in got:
        yield "loses-terminated"


@tags("LastOutcomeModel", "prediction")
def later_predictions(student: Student) -> Iterator[str]:
    asking = do("predict", 5, 1)
    first = answer(student, FIRST, asking)
    if 11 not in first:
        yield "sample-not-kept"
        return
    second = answer(student, FIRST, AGAIN, asking)
    if 11 in second:
        yield "keeps-first-sample"
    elif 21 in first and 24 not in second:
        yield "mixes-rewards"
    if 11 not in (answer(student, FIRST, OTHER_ACTION, asking) or []):
        yield "erases-other-actions"
    other = [new("LastOutcomeModel", 3).on("other"), OTHER_ACTION.on("other")]
    if 13 in (answer(student, FIRST, *other, do("predict", 5, 2)) or []):
        yield "shared-between-models"


@tags("LastOutcomeModel", "untried")
def untried(student: Student) -> Iterator[str]:
    sample, time = (answer(student, FIRST, do(name, 5, 0)) for name in ("predict", "last_tried"))
    tried, when = (answer(student, FIRST, do(name, 5, 1)) for name in ("predict", "last_tried"))
    if (sample is None and tried is not None) or (time is None and when is not None):
        yield "untried-has-no-answer"
    if type(sample) is list and sorted(sample)[-3:] != [0, 0, 5]:
        yield "wrong-untried-prediction"
    if time == 31:
        yield "untried-gets-a-time"
    elif time:
        yield "wrong-untried-time"


@tags("LastOutcomeModel", "times")
def times(student: Student) -> Iterator[str]:
    def time_after(*updates: Call) -> Any:
        return answer(student, *updates, do("last_tried", 5, 1))

    if 11 not in answer(student, FIRST, do("predict", 5, 1)):
        return
    if time_after(FIRST) != 31 or time_after(FIRST, AGAIN) not in (31, 37):
        yield "wrong-time"
    elif time_after(FIRST, AGAIN) == 31:
        if 12 in answer(student, FIRST, AGAIN, do("predict", 5, 1)):
            yield "keeps-first-time"
    elif time_after(FIRST, do("update", *FIRST.args[:-1], 37)) == 31:
        yield "time-only-on-change"
    elif time_after(FIRST, OTHER_ACTION) != 31 and 11 in answer(
        student, FIRST, OTHER_ACTION, do("predict", 5, 1)
    ):
        yield "changes-other-times"


PROBES = [pairs_listed, one_prediction, later_predictions, untried, times]
