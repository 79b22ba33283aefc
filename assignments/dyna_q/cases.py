"""What the public checks, the hidden checks and the probes of this part share."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from bellmark.checks import Call, Failure, Student, do, new, same, show, show_named
from rl_lab import Pair, Sample

from ..shared.arena import Agent, Step
from ..shared.worlds import Episode, Move, finish, scripted

DYNA_Q = Agent(
    "dyna_q",
    {"planning_steps": 1, "alpha": 0.5, "gamma": 0.9, "epsilon": 0.2},
    one_update={"planning_steps": 0},
)
SMALL_ALPHA = 2**-9  # after thousands of updates, an entry still shows how many it had


def rows(answer: Any, fields: str, what: str) -> list[tuple[Any, ...]]:
    """`answer` as tuples, if it has these `fields`: i for an integer, n a number, b a flag."""
    allowed = {"i": (int,), "n": (int, float), "b": (bool, int)}
    right_types = set(product(*(allowed[field] for field in fields)))
    if type(answer) is list and all(
        type(row) is list and tuple(map(type, row)) in right_types for row in answer
    ):
        return list(map(tuple, answer))
    raise Failure(f"The result should be {what}. States are integers.", Yours=repr(answer))


def as_pairs(answer: Any) -> list[tuple[Any, ...]]:
    return sorted(rows(answer, "ii", "a list of pairs (s, a)"))


def as_outcomes(answer: Any) -> list[tuple[Any, ...]]:
    found = rows(answer, "ninb", "a list of (frequency, s_next, r, terminated)")
    return sorted(found, key=lambda outcome: outcome[1:])


def as_samples(answers: Any) -> Counter[tuple[Any, ...]]:
    return Counter(rows(answers, "inb", "(s_next, r, terminated)"))


def taught(counts: dict[Sample, int], pair: Pair = (0, 1)) -> list[Call]:
    """The start of a script: a new model that has seen each sample of one pair so many times."""
    updates = [do("update", *pair, *sample).times(n) for sample, n in counts.items()]
    return [new("LearnedModel"), *updates]


def check_planning_converges(student: Student) -> None:
    """The last step of a corridor pays. Planning has to carry that back to its start."""
    r = student.random.randint(2, 30)
    world = scripted((3, 1), [(0, [Move(1, 0.0), finish(2, r)])])
    # With alpha 1 it is enough to draw state 0 once, which 40 draws all but surely do.
    arena = DYNA_Q.play(student, world, np.zeros((3, 1)), planning_steps=40, alpha=1.0, gamma=0.5)
    headline = f"State 0 leads to state 1, which pays {r}. Planning should bring q[0, 0] to Q*."
    student.expect(arena.q[0, 0], r / 2, headline)


def update_counts(
    student: Student, shape: tuple[int, int], paths: Sequence[Sequence[int]], planning_steps: int
) -> list[tuple[Step, Counter[Pair]]]:
    """Each real step, with how often each pair was then updated in planning.

    Every reward is 0 and gamma is 0, so an entry that starts at 1 is (1 - alpha)^n after n updates.
    """
    end = shape[0] - 1
    episodes: list[Episode] = [
        (path[0], [*(Move(s, 0.0) for s in path[1:]), finish(end, 0.0)]) for path in paths
    ]
    settings = {"planning_steps": planning_steps, "alpha": SMALL_ALPHA, "gamma": 0.0}
    q = np.ones(shape)
    q[end] = 0
    arena = DYNA_Q.play(student, scripted(shape, episodes), q, **settings, epsilon=1.0)
    found = []
    for step, after in zip(arena.steps, arena.tables_after(), strict=True):
        counts: Counter[Pair] = Counter({(step.s, step.a): -1})  # the real step's own update
        for s, a in np.argwhere(after != step.q).tolist():
            ratio = after[s, a] / step.q[s, a] if step.q[s, a] > 0 else math.nan
            times = math.log(ratio, 1 - SMALL_ALPHA) if 0 < ratio < math.inf else -0.5
            if times < 0 or not same(times, round(times), 1e-6):
                raise Failure(
                    f"{step}. No number of TD updates changes an entry like this.",
                    Given=show_named(**arena.settings) + ", and every reward is 0",
                    Before=f"q[{s}, {a}] = {show(step.q[s, a])}",
                    Yours=f"q[{s}, {a}] = {show(after[s, a])}",
                )
            counts[s, a] += round(times)
        found.append((step, counts))
    return found
