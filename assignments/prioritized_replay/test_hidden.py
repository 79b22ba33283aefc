"""Hidden checks for prioritized_replay.py."""

from collections import Counter
from itertools import chain
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Call, Failure, Student, describe, do, expect_frequencies, show

from ..oracles import experience, rules
from ..oracles.values import backup
from ..shared.answers import listed
from ..shared.buffers import adding, awkward, distinct
from ..shared.inputs import edge_alphas, edge_gammas, reward, shapes, table
from ..shared.replaying import replay_counts
from .cases import (
    HUGE,
    NO_FLOOR,
    PRIORITIZED,
    UNIFORM,
    agrees,
    believed,
    drawn,
    expect_answer,
    expect_draws,
    filled,
)

powers = st.sampled_from([0.5, 1.0, 0.0, 0.7])


def history(student: Student, capacity: int, exponent: float) -> tuple[list[Call], list[Any]]:
    """A new buffer, random changes to it, and the right probabilities after each change."""
    random = student.random
    floor = random.choice((0.001, 0.25, 2.0))
    steps = filled([], capacity=capacity, exponent=exponent, floor=floor)
    shares, added, chances = experience.Shares(), 0, []
    for _ in range(4 * capacity + 6):
        if not added or random.random() < 0.45:
            steps.append(do("add", *awkward(random)))
            shares, added = shares.given(added % capacity, shares.highest), added + 1
        else:
            slot = random.randrange(len(shares.slots))
            error = reward(random) * random.choice((0, 0.01, 1, 1, 100))
            steps.append(do("set_error", random.choice((int, np.int64))(slot), error))
            shares = shares.given(slot, (abs(error) + floor) ** exponent)
        total = sum(shares.slots)
        chances.append([share / total for share in shares.slots])
    return steps, chances


def asked_throughout(student: Student, steps: list[Call], questions: list[Call]) -> list[Any]:
    """The answers to these questions, one after each change in a history."""
    turns = zip(steps[1:], questions, strict=True)
    return student.script(steps[0], *chain(*turns))[2::2]


def wrong_answer(steps: list[Call], question: Call, want: Any, got: Any) -> Failure:
    return Failure(
        f"{describe([question])} gives the wrong result.",
        Buffer=describe(steps[:1]),
        After=describe(steps[1:], most=9),
        Expected=show(want),
        Yours=show(got),
    )


@number(15)
@weight(1)
@tags("td_error", "update")
def test_td_error_anywhere(student: Student) -> None:
    """The TD error is right for negative values, self-loops and any gamma."""
    for gamma, s_next in [(0.0, 1), (1.0, 1), (0.9, 0), (0.5, 1)]:
        for terminated in (False, True):
            q = table(student.random, (2, 3)) - 10 * (gamma == 0.5)
            a, r = student.random.randrange(3), reward(student.random)
            want = backup(q, [(1.0, s_next, r, terminated)], gamma) - q[0, a]
            got = student.call("td_error", q, (0, a, s_next, r, terminated), gamma)
            student.expect(got, want, "Wrong TD error.")


@number(16)
@weight(2)
@tags("PrioritizedBuffer", "priorities", "newcomers", "slots")
@settings(max_examples=6)
@given(capacity=st.integers(1, 6), exponent=powers)
@example(capacity=3, exponent=0.6)
@example(capacity=7, exponent=1.0)
@example(capacity=19, exponent=0.5)
def test_any_history(student: Student, capacity: int, exponent: float) -> None:
    """The probabilities are right after any mix of additions and errors."""
    steps, chances = history(student, capacity, exponent)
    answers = asked_throughout(student, steps, [do("probabilities")] * len(chances))
    for done, (got, want) in enumerate(zip(answers, chances, strict=True), 2):
        if not agrees(got, want):
            raise wrong_answer(steps[:done], do("probabilities"), want, got)


@number(17)
@weight(0.5)
@tags("PrioritizedBuffer", "priorities", "slots")
def test_extremes(student: Student) -> None:
    """Large buffers, tiny priorities and two buffers at once all work."""
    capacity, (a, b) = student.random.randint(1030, 1100), distinct(student.random, 2)
    many = [*filled([], capacity=capacity), do("add", *a).times(capacity + 2)]
    length = student.script(*many, do("__len__"))[-1]
    student.expect(length, capacity, "The buffer's length is wrong.")
    # A whole round of newcomers, all with the highest priority, leaves no slot behind.
    again = [*many, do("set_error", 5, 2.0), do("add", *b).times(capacity), do("probabilities")]
    if not agrees(got := student.script(*again)[-1], [1 / capacity] * capacity):
        raise student.failure(
            "Every slot was replaced with the same priority, so all should be equally likely.",
            Expected=f"{capacity} probabilities of {show(1 / capacity)}",
            Yours=show(got),
        )
    other = [call.on("other") for call in filled([a, b, a], [7.0], exponent=0.5, floor=2.0)]
    script = [*filled([a]), *other, *adding([b]), do("set_error", 0, 2.0), do("probabilities")]
    expect_answer(student, script, [0.75, 0.25], "Buffers should share nothing.")
    script = [*filled([a, b]), *other, do("probabilities")]
    expect_answer(student, script, [0.5, 0.5], "Buffers should share nothing.")
    tiny = [*filled([a, a], [2e-12, 0.0], floor=1e-12), do("probabilities")]
    expect_answer(student, tiny, [0.75, 0.25], "The probabilities are wrong.")


@number(18)
@weight(1.5)
@tags("PrioritizedBuffer.sample", "draws")
def test_sample_stays_current(student: Student) -> None:
    """Draws are independent, and follow the latest contents and priorities."""
    a, b, c, d = distinct(student.random, 4)
    e, early = (70_000, 300, 70_001, 1e9 + 0.1, True), do("sample", student.rng()).times(3)
    script = [*filled([a, b], capacity=3, floor=NO_FLOOR), early, *adding([c, d, e])]
    expect_draws(student, script, [(d, 1 / 3), (e, 1 / 3), (c, 1 / 3)], 100)
    script += [early, do("set_error", 0, 4.0), do("set_error", 1, 5.0)]
    order = expect_draws(student, script, [(d, 0.4), (e, 0.5), (c, 0.1)], 800)
    repeat = sum(chance**2 for chance in believed(student, script, [0.4, 0.5, 0.1]))
    expect_frequencies(
        Counter(x == y for x, y in zip(order[::2], order[1::2], strict=True)),
        {True: repeat, False: 1 - repeat},
        "Two draws in a row give the same slot (True) with the wrong chance.",
        After=describe(script),
    )
    replaced = [*filled([a, b, c], [1.0, HUGE, 1.0], floor=NO_FLOOR), do("set_error", 1, 2.0)]
    expect_draws(student, replaced, [(a, 0.25), (b, 0.5), (c, 0.25)], 150)
    twice = filled([a, b, a], [1.0, 1.0, 2.0], floor=NO_FLOOR)
    expect_draws(student, twice, [(a, 0.25), (b, 0.25), (a, 0.5)], 100)
    large = [*filled([], capacity=1200), do("add", *a).times(1200)]
    expect_frequencies(
        Counter(slot // 400 for slot, _ in drawn(student, large, 120)),
        dict.fromkeys(range(3), 1 / 3),
        "sample draws the first, second and last third of the slots with the wrong chances.",
        After=describe(large),
    )


@number(19)
@weight(1.5)
@tags("PrioritizedBuffer.weight", "weights")
@settings(max_examples=5)
@given(capacity=st.integers(1, 6), exponent=powers, beta=powers)
@example(capacity=3, exponent=0.6, beta=0.4)
@example(capacity=7, exponent=1.0, beta=1.0)
def test_weights_stay_current(
    student: Student, capacity: int, exponent: float, beta: float
) -> None:
    """Weights follow the lowest probability that the buffer has now."""
    steps, chances = history(student, capacity, exponent)
    slots = [student.random.randrange(len(right)) for right in chances]
    questions = [do("weight", slot, beta) for slot in slots]
    weights = asked_throughout(student, steps, questions)
    claimed = asked_throughout(student, steps, [do("probabilities")] * len(chances))
    for k, (slot, right, own) in enumerate(zip(slots, chances, map(listed, claimed), strict=True)):
        # Wrong probabilities are charged elsewhere: a weight that follows from them is accepted.
        usable = type(own) is list and all(type(p) is float and p > 0 for p in own)
        lists = [right, own] if usable and len(own) == len(right) else [right]
        allowed = [(min(each) / each[slot]) ** beta for each in lists]
        if not any(agrees(weights[k], want) for want in allowed):
            raise wrong_answer(steps[: k + 2], questions[k], allowed[0], weights[k])
    script = filled(distinct(student.random, 2), [1.0, 4.0], floor=NO_FLOOR)
    expect_answer(student, [*script, do("weight", 1, 0.5)], 0.5, "The weight is wrong.")
    large = [
        *filled([], capacity=1200, floor=NO_FLOOR),
        do("add", *awkward(student.random)).times(1200),
    ]
    for least in (0, 1199):
        script = [*large, do("set_error", least, 0.25), do("set_error", 600, 1.0)]
        expect_answer(student, [*script, do("weight", 600, 1.0)], 0.25, "The weight is wrong.")


@number(20)
@weight(2)
@tags("prioritized_replay", "replay", "update", "endings", "greedy", "priorities", "weights")
@settings(max_examples=6)
@given(shape=shapes, capacity=st.integers(1, 4), alpha=edge_alphas, gamma=edge_gammas, beta=powers)
@example(shape=(3, 3), capacity=2, alpha=1.0, gamma=1.0, beta=1.0)
@example(shape=(2, 1), capacity=3, alpha=0.6, gamma=0.9, beta=0.4)
@example(shape=(4, 2), capacity=4, alpha=0.3, gamma=0.8, beta=0.7)
@example(shape=(2, 2), capacity=2, alpha=0.0, gamma=0.5, beta=0.5)
def test_every_step_is_legal(
    student: Student, shape: tuple[int, int], capacity: int, alpha: float, gamma: float, beta: float
) -> None:
    """On generated MDPs, every update and priority is one that the rules allow."""
    random = student.random
    chosen = {
        "capacity": capacity,
        "replay_steps": 1 if capacity == 4 else 2,
        "exponent": random.choice((1.0, 0.6, 0.3)),
        "floor": random.choice((0.01, 0.5, 2.0)),
        "epsilon": random.choice((0.0, 0.5, 1.0)),
    }
    rates = {"alpha": alpha, "gamma": gamma, "beta": beta}
    experience.check_generated_run(student, PRIORITIZED, shape, **chosen, **rates)


@number(21)
@weight(1)
@tags("prioritized_replay", "episodes", "replay", "update", "capacity", "weights", "priorities")
def test_long_run(student: Student) -> None:
    """The agent keeps beta and the other rules, in long runs and dull ones."""
    experience.check_long_run(student, PRIORITIZED, 150, capacity=3, beta=0.4, floor=0.1)
    rules.long_run(student, PRIORITIZED, replay_steps=0)  # fails if an episode is cut short
    rules.check_any_scale(student, PRIORITIZED, **PRIORITIZED.one_update)
    # Steps that repeat each other and teach next to nothing, which tempt an agent to skip them.
    settings = {"capacity": 3, "replay_steps": 10}
    steps = replay_counts(student, UNIFORM, [[1] + [0] * 8], [1e-7, 1e-7], **settings)
    for t, counts in enumerate(steps, 1):
        student.expect(counts.total(), 10, f"Step {t} is followed by the wrong number of updates.")
        if t > 3 and counts[1]:
            raise Failure(
                "A transition is replayed after it should have been replaced.",
                Given="capacity = 3, and one step from state 1, then equal steps from state 0",
                Expected="each of the equal steps takes a slot, so state 1 is gone after step 4",
                Yours=f"state 1 is replayed after step {t}",
            )


@number(22)
@weight(0.5)
@tags("prioritized_replay", "greedy", "exploration")
def test_action_rules(student: Student) -> None:
    """The agent keeps epsilon as given, and breaks ties at random."""
    rules.check_action_rules(student, PRIORITIZED)
