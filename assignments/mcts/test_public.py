"""Public checks for mcts.py."""

from collections import Counter
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight

from bellmark.kit.stats import expect_frequencies
from bellmark.kit.student import Student
from bellmark.kit.values import same, show
from rl_lab import Sample

from ..shared.inputs import fraction, mild_reward, reward, table
from ..shared.simulator import Call, show_calls
from .cases import (
    HUGE_C,
    Draw,
    choices_by_seed,
    choose,
    expect_return,
    expect_root,
    in_turn,
    rollouts,
    search,
    split,
)

# Two counts, and by how much the first action's bonus exceeds the second's when c is 1.
BONUS_GAPS = [((1, 3), 0.49763), ((2, 8), 0.53649), ((5, 95), 0.73953)]


def chain(student: Student, lengths: list[int], depth: int) -> list[Sample]:
    """Paths through states 1, 2, 3 and so on. One that is shorter than `depth` terminates."""
    return [
        (t, mild_reward(student.random), t == length < depth)
        for length in lengths
        for t in range(1, length + 1)
    ]


def payouts(student: Student) -> list[float]:
    """A reward for each of three actions. No two are alike, so scores never tie."""
    return [n / 10 for n in student.random.sample(range(1, 30, 2), 3)]


def expect_choices(student: Student, where: str, visits: list[Call], rolled_out: int) -> None:
    """After its rollouts, a node tries each of three actions once. From then on nothing is free."""
    actions = [call.a for call in visits]
    free = rolled_out + 3
    want = student.expected(f"call {student.calls}, {where}", actions[free:])
    if sorted(actions[rolled_out:free]) != [0, 1, 2] or actions[free:] != want:
        rollout = f"{rolled_out} by rollout, then " * bool(rolled_out)
        raise student.failure(
            f"Your actions {where} are not those that the rules give.",
            Samples=show_calls(visits[:free]) + "; ...",
            Expected=f"{rollout}0, 1 and 2 in any order, then {show(want)}",
            Yours=f"{show(actions[:free])}, then {show(actions[free:])}",
        )


@number(1)
@weight(1.5)
@tags("ucb_action")
def test_untried_first(student: Student) -> None:
    """An untried action comes first, and the arrays are left unchanged."""
    for counts, c in [([3, 0], 1.0), ([0, 1, 9], 0.0), ([2, 0, 0, 1], 2.0), ([0, 0], 1.0)] * 2:
        tries = np.array(student.random.sample(counts, len(counts)), dtype=np.int64)
        values = tries * 100 * mild_reward(student.random)
        a = choose(student, values.tolist(), tries.tolist(), c)
        if tries[a]:
            untried = f"one of {show(np.flatnonzero(tries == 0))}"
            raise student.failure("An action is still untried.", Expected=untried, Yours=str(a))
    for counts in ([2, 0, 1], [2, 4, 1]):
        arrays = np.array([1.0, 0.0, 3.0]), np.array(counts, dtype=np.int64)
        student.call("ucb_action", *arrays, 1.0, student.rng())
        student.expect(arrays, ([1, 0, 3], counts), "ucb_action changed the values or the counts.")


@number(2)
@weight(2.5)
@tags("ucb_action")
def test_highest_score(student: Student) -> None:
    """Once all are tried, the action with the highest score is chosen."""
    headline = "That action does not have the highest score."
    for c, size in [(0.0, 3), (1.0, 2), (5.0, 3), (20.0, 4)] * 2:
        values = table(student.random, (1, size))[0].tolist()
        a = choose(student, values, [student.random.randint(1, 9) for _ in values], c)
        student.expect(a, student.expected(f"call {student.calls}", a), headline)
    student.expect(choose(student, [0.0, 9.0], [2, 2], 1.0), 1, headline)
    for counts, gap in BONUS_GAPS:
        c, low = student.random.choice([0.5, 2.0, 3.0]), reward(student.random)
        for want, lead in enumerate([c * gap - 0.002, c * gap + 0.002]):
            student.expect(choose(student, [low, round(low + lead, 3)], counts, c), want, headline)


@number(3)
@weight(2)
@tags("rollout")
def test_rollout_return(student: Student) -> None:
    """A rollout runs to its depth or to termination, and discounts rewards."""
    for length, depth in [(1, 1), (3, 3), (1, 4), (3, 5), (0, 0)]:
        draw = in_turn(chain(student, [length, 6], depth))
        [got], calls = rollouts(
            student, (7, 2), draw, 1, depth=depth, gamma=fraction(student.random)
        )
        split(student, calls, 0, depth, runs=1)
        expect_return(student, got, student.expected(f"call {student.calls}", got), calls)


@number(4)
@weight(1)
@tags("rollout")
def test_rollout_actions(student: Student) -> None:
    """Each step of a rollout picks its action afresh, uniformly."""
    _, calls = rollouts(student, (1, 2), in_turn([(0, 1.0, False)]), 30, depth=8, gamma=0.5)
    pairs = Counter((one.a, two.a) for one, two in zip(calls[::2], calls[1::2], strict=False))
    if not pairs:
        split(student, calls, 0, 8, runs=30)
    expect_frequencies(
        pairs,
        dict.fromkeys([(0, 0), (0, 1), (1, 0), (1, 1)], 0.25),
        "With two actions, each pair of successive actions should be equally likely.",
    )


@number(5)
@weight(1.5)
@tags("mcts")
def test_simulations(student: Student) -> None:
    """Each simulation is one path from the root, to its depth or termination."""
    for lengths in ([3], [3, 1, 3, 2, 3, 3], student.random.choices([1, 2, 3], k=7), []):
        draw = in_turn(chain(student, [*lengths, 3], depth=3))
        run = search(student, (4, 2), draw, simulations=len(lengths), depth=3, gamma=0.5, c=1.0)
        split(student, run.calls, 0, 3, runs=len(lengths))


@number(6)
@weight(2.5)
@tags("mcts")
def test_root_values(student: Student) -> None:
    """The result is each root action's mean return, and its count."""

    def compare(actions: int, draw: Draw, gamma: float = 1.0, **settings: Any) -> None:
        run = search(student, (4, actions), draw, **settings, gamma=gamma, c=1.0)
        got = run.values, run.counts
        want = tuple(student.expected(f"call {student.calls}", got))
        expect_root(student, got, want, run.calls)

    for lengths, depth in [([1], 1), ([1, 1, 1], 1), ([2, 2], 2), ([3, 3, 3, 3, 3], 3)]:
        compare(1, in_turn(chain(student, lengths, depth)), simulations=len(lengths), depth=depth)
    # Discounting within the tree: the first two simulations, which roll out, pay nothing.
    unpaid = [(t, 0.0, False) for t in (1, 2, 3)] * 2
    draw = in_turn(unpaid + chain(student, [3, 3], 3))
    compare(1, draw, fraction(student.random), simulations=4, depth=3)
    pays = payouts(student)
    compare(3, lambda s, a: (1, pays[a], False), simulations=3, depth=1)
    compare(3, lambda s, a: (1, pays[a], False), simulations=0, depth=1)


@number(7)
@weight(1.5)
@tags("mcts")
def test_root_choices(student: Student) -> None:
    """The root chooses by UCB, from the returns so far."""
    pays, c = payouts(student), student.random.choice([1.5, 2.0, 3.0])

    def draw(s: int, a: int) -> Sample:
        return (a + 1, 0.0, False) if s == 0 else (s, pays[s - 1], False)

    run = search(student, (4, 3), draw, simulations=25, depth=2, gamma=1.0, c=c)
    expect_choices(student, "at the root", [call for call in run.calls if call.s == 0], 0)


@number(8)
@weight(1.5)
@tags("mcts")
def test_tree_grows(student: Student) -> None:
    """Each simulation adds one node, which then chooses by its own returns."""
    for last in (1, 3):
        pays, earlier = payouts(student), in_turn(chain(student, [7], 7))

        def draw(
            s: int, a: int, last: int = last, pays: Any = pays, earlier: Any = earlier
        ) -> Sample:
            return (s, pays[a], False) if s == last else (s + 1, earlier(s, a)[1], False)

        run = search(student, (4, 3), draw, simulations=16, depth=last + 1, gamma=0.5, c=HUGE_C)
        visits = [call for call in run.calls if call.s == last]
        expect_choices(student, f"in state {last}", visits, rolled_out=last)


@number(9)
@weight(1)
@tags("mcts")
def test_what_a_node_is(student: Student) -> None:
    """A node is a state together with the number of steps left."""
    pays = [payouts(student), payouts(student)]
    nexts = in_turn([(s, 0.0, False) for s in (0, 0, 1, 1)])

    def draw(s: int, a: int) -> Sample:
        return nexts(s, a)[0], pays[s][a], False

    run = search(student, (2, 3), draw, simulations=24, depth=2, gamma=0.5, c=HUGE_C)
    for s in (0, 1):
        visits = [call for call in run.calls[1::2] if call.s == s]
        expect_choices(student, f"in state {s} with one step left", visits, rolled_out=1)


@number(10)
@weight(1)
@tags("mcts")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal choices, rollouts and searches."""
    seed = student.random.randrange(1000)
    for name in ("ucb_action", "rollout", "mcts"):
        first, again = (choices_by_seed(student, name, seed) for _ in range(2))
        if not same(first, again):
            headline = f"Equal rng seeds gave {name} different actions. Draw from rng alone."
            raise student.failure(headline, First=show(first), Second=show(again))
        if name != "ucb_action" and same(first, choices_by_seed(student, name, seed + 1)):
            headline = f"Different rng seeds gave {name} the same actions. Rollouts use rng."
            raise student.failure(headline, Yours=show(first))
