"""Public checks for mcts.py."""

from collections import Counter
from itertools import product
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Student, as_number, expect_frequencies, same, show
from rl_lab import Sample
from rl_lab.remote_samples import InTurn

from ..shared.inputs import fraction, mild_reward, reward, table
from ..shared.lookahead import generated
from ..shared.seeds import expect_seeded, seeded_runs
from ..shared.simulator import Call, HostedSimulator, show_calls, simulator_of
from .cases import (
    HUGE_C,
    Draw,
    bonus,
    choose,
    expect_return,
    expect_root,
    rollouts,
    scores_of,
    search,
    split,
)

UNEVEN_GAMMA = 0.37  # with it, small whole rewards never give a whole return


def chain(student: Student, lengths: list[int], depth: int) -> list[Sample]:
    """Paths through states 1, 2, 3 and so on. One that is shorter than `depth` terminates.

    The rewards are of type int.
    """
    return [
        (t, student.random.randint(1, 5), t == length < depth)
        for length in lengths
        for t in range(1, length + 1)
    ]


def payouts(student: Student) -> list[float]:
    """A reward for each of three actions. No two are alike, so scores never tie."""
    return [n / 10 for n in student.random.sample(range(1, 30, 2), 3)]


def expect_highest_score(
    student: Student, values: list[float], counts: list[int], c: float
) -> None:
    scores = scores_of(values, counts, c)
    if not same(scores[a := choose(student, values, counts, c)], max(scores)):
        raise student.failure(
            "That action does not have the highest score.",
            Scores=show(scores),
            Expected=f"action {np.argmax(scores)}",
            Yours=f"action {a}",
        )


def expect_choices(
    student: Student, node: str, visits: list[Call], c: float, *, times: int, rolled_out: int
) -> None:
    """Follow one node of three actions, where the return from a step is just its reward.

    There should be `times` visits. The first `rolled_out` are rollouts, which change nothing.
    """
    if len(visits) != times:
        headline = f"You did not take a step {node} in each simulation that leads there."
        raise student.failure(headline, Expected=f"{times} steps", Yours=show_calls(visits))
    values, counts = [0.0] * 3, [0] * 3
    for k, visit in enumerate(visits[rolled_out:], start=rolled_out):
        scores = scores_of(values, counts, c) if all(counts) else []
        if not (same(scores[visit.a], max(scores)) if scores else counts[visit.a] == 0):
            standing = f"scores {show(scores)}" if scores else "so an action is still untried"
            raise student.failure(
                f"On visit {k + 1} {node}, UCB does not allow your action.",
                Earlier=f"actions {show([call.a for call in visits[:k]])}"
                + f", the first {rolled_out} by rollouts, which do not count" * bool(rolled_out),
                Node=f"values {show(values)}, counts {show(counts)}, {standing}",
                Expected=f"action {np.argmax(scores)}" if scores else "an untried action",
                Yours=f"action {visit.a}",
            )
        values[visit.a] = visit.r  # an action pays the same every time
        counts[visit.a] += 1


def expect_same_actions(student: Student, name: str, first: list[int], again: list[int]) -> None:
    if not same(first, again):
        headline = f"Equal rng seeds gave {name} different actions. Draw from rng alone."
        raise student.failure(headline, First=show(first), Second=show(again))


@number(1)
@weight(1.5)
@tags("ucb_action", "untried", "seeds")
def test_untried_first(student: Student) -> None:
    """An untried action comes first, and choosing has no side effects."""
    nodes = [([3, 0], 1.0), ([0, 1, 9], 0.0), ([2, 0, 0, 1], 2.0), ([0, 0], 1.0)]
    nodes += [([1, 0], 1.0), ([0, 1, 0], 0.0), ([0], 1.0)]
    # The tried actions are worth far more than the untried ones' 0, or far less.
    for (counts, c), worth in product(nodes, [100, -100]):
        tries = np.array(student.random.sample(counts, len(counts)), dtype=np.int64)
        values = tries * worth * mild_reward(student.random)
        a = choose(student, values.tolist(), tries.tolist(), c)
        if tries[a]:
            untried = f"one of {show(np.flatnonzero(tries == 0))}"
            raise student.failure("An action is still untried.", Expected=untried, Yours=str(a))
    for counts in ([2, 0, 1], [2, 4, 1]):
        arrays = np.array([1.0, 0.0, 3.0]), np.array(counts, dtype=np.int64)
        student.call("ucb_action", *arrays, 1.0, student.rng())
        student.expect(arrays, ([1, 0, 3], counts), "ucb_action changed the values or the counts.")
    # Among untried or tied actions the choice is free, but it must follow the seed.
    seed = student.random.randrange(1000)
    for count in (0, 2):
        node = np.zeros(4), np.full(4, count)
        first, again = (
            student.repeat(40, "ucb_action", *node, 1.0, np.random.default_rng(seed))
            for _ in range(2)
        )
        expect_same_actions(student, "ucb_action", first, again)


@number(2)
@weight(2.5)
@tags("ucb_action", "scores")
def test_highest_score(student: Student) -> None:
    """Once all are tried, the action with the highest score is chosen."""
    for c, size in [(0.0, 3), (1.0, 2), (5.0, 3), (20.0, 4)] * 2:
        values = table(student.random, (1, size))[0].tolist()
        expect_highest_score(student, values, [student.random.randint(1, 9) for _ in values], c)
    expect_highest_score(student, [0.0, 9.0], [2, 2], 1.0)  # a value of 0 is not an untried action
    expect_highest_score(student, [1.0, 2.0], [1, 1], 1.0)
    expect_highest_score(student, [-9.0, -5.0, -7.0], [2, 2, 2], 1.0)
    for leader in [0, 1, 2] * 3:  # scores that are close, but not within 1e-9
        expect_highest_score(student, [50 + 1e-4 * (a == leader) for a in range(3)], [2] * 3, 1.0)
    # The second action's value falls just short of the first's larger bonus, and then just beats
    # it. Any slip in the formula gets one of the two wrong.
    for few, many in [(1, 3), (2, 8), (5, 95)]:
        c, low = student.random.choice([0.5, 2.0, 3.0]), reward(student.random)
        level = low + c * (bonus(few, few + many) - bonus(many, few + many))
        for margin in (-0.002, 0.002):
            expect_highest_score(student, [low, round(level + margin, 3)], [few, many], c)


@number(3)
@weight(2)
@tags("rollout", "path", "return")
def test_rollout_return(student: Student) -> None:
    """A rollout runs to its depth or to termination, and discounts rewards."""
    for length, depth in [(1, 1), (3, 3), (1, 4), (3, 5), (0, 0)]:
        draw = InTurn(chain(student, [length, 6], depth))  # the second path is for a step too many
        gamma = UNEVEN_GAMMA if length == depth else fraction(student.random)
        [got], calls = rollouts(student, (7, 2), draw, 1, depth=depth, gamma=gamma)
        split(student, calls, 0, depth, runs=1)
        expect_return(student, got, student.expected(f"call {student.calls}", got), calls)


@number(4)
@weight(1)
@tags("rollout", "actions", "seeds")
def test_rollout_actions(student: Student) -> None:
    """Each step of a rollout picks its action afresh, uniformly, from rng."""
    draw = InTurn([(0, 1.0, False)])
    _, calls = rollouts(student, (1, 2), draw, 30, depth=8, gamma=0.5)
    pairs = Counter((one.a, two.a) for one, two in zip(calls[::2], calls[1::2], strict=False))
    if not pairs:
        split(student, calls, 0, 8, runs=30)
    expect_frequencies(
        pairs,
        dict.fromkeys([(0, 0), (0, 1), (1, 0), (1, 1)], 0.25),
        "With two actions, each pair of successive actions should be equally likely.",
    )

    def actions(rng: np.random.Generator) -> list[int]:
        _, calls = rollouts(student, (1, 4), draw, 3, depth=10, gamma=0.5, rng=rng)
        return [call.a for call in calls]

    expect_seeded(seeded_runs(student, actions), "actions")


@number(5)
@weight(1.5)
@tags("mcts", "paths")
def test_simulations(student: Student) -> None:
    """Each simulation is one path from the root, to its depth or termination."""
    for lengths in ([3], [3, 1, 3, 2, 3, 3], student.random.choices([1, 2, 3], k=7), []):
        draw = InTurn(chain(student, [*lengths, 3], depth=3))
        run = search(student, (4, 2), draw, simulations=len(lengths), depth=3, gamma=0.5, c=1.0)
        split(student, run.calls, 0, 3, runs=len(lengths))


@number(6)
@weight(2)
@tags("mcts", "values")
def test_root_values(student: Student) -> None:
    """The result is each root action's mean return, and its count."""

    def compare(actions: int, draw: Draw, gamma: float = 1.0, **settings: Any) -> None:
        run = search(student, (4, actions), draw, **settings, gamma=gamma, c=1.0)
        got = run.values, run.counts
        want = tuple(student.expected(f"call {student.calls}", got))
        expect_root(student, got, want, run.calls)

    for lengths, depth in [([1], 1), ([1, 1, 1], 1), ([2, 2], 2), ([3, 3, 3, 3, 3], 3)]:
        compare(1, InTurn(chain(student, lengths, depth)), simulations=len(lengths), depth=depth)
    # Discounting within the tree: the first two simulations, which roll out, pay nothing.
    unpaid = [(t, 0, False) for t in (1, 2, 3)] * 2
    draw = InTurn(unpaid + chain(student, [3, 3], 3))
    compare(1, draw, UNEVEN_GAMMA, simulations=4, depth=3)
    # Discounting where the tree meets the rollout, and a step in the tree that terminates.
    compare(1, InTurn(chain(student, [3, 3, 1], 3)), UNEVEN_GAMMA, simulations=3, depth=3)
    pays = payouts(student)
    compare(3, lambda s, a: (1, pays[a], False), simulations=3, depth=1)
    compare(3, lambda s, a: (1, pays[a], False), simulations=0, depth=1)


@number(7)
@weight(1.5)
@tags("mcts", "choices")
def test_root_choices(student: Student) -> None:
    """A node chooses by UCB, from the returns so far."""
    pays, c = payouts(student), student.random.choice([1.5, 2.0, 3.0])

    def draw(s: int, a: int) -> Sample:
        return (a + 1, 0.0, False) if s == 0 else (s, pays[s - 1], False)

    run = search(student, (4, 3), draw, simulations=25, depth=2, gamma=1.0, c=c)
    # The root's action a is paid one step later, so count that reward as its own.
    visits = [call._replace(r=pays[call.a]) for call in run.calls if call.s == 0]
    expect_choices(student, "at the root", visits, c, times=25, rolled_out=0)

    def pays_in_state_1(s: int, a: int) -> Sample:
        return 1, pays[a] * s, False

    # A node's returns start from its own step, so gamma does not shrink them beside the bonus.
    run = search(student, (2, 3), pays_in_state_1, simulations=16, depth=2, gamma=0.1, c=0.5)
    visits = [call for call in run.calls if call.s == 1]
    expect_choices(student, "in state 1", visits, 0.5, times=16, rolled_out=1)


@number(8)
@weight(1.5)
@tags("mcts", "growth")
def test_tree_grows(student: Student) -> None:
    """Each simulation adds one node, which then chooses by its own returns."""
    # The states form a chain. The first `last` simulations add its nodes, and roll out the rest.
    # Earlier rewards vary from one simulation to the next, and must not sway the last node.
    for last in (1, 3):
        pays, earlier = payouts(student), InTurn(chain(student, [7], 7))

        def draw(
            s: int, a: int, last: int = last, pays: Any = pays, earlier: Any = earlier
        ) -> Sample:
            return (s, pays[a], False) if s == last else (s + 1, earlier(s, a)[1], False)

        run = search(student, (4, 3), draw, simulations=16, depth=last + 1, gamma=0.5, c=HUGE_C)
        visits = [call for call in run.calls if call.s == last]
        expect_choices(student, f"in state {last}", visits, HUGE_C, times=16, rolled_out=last)


@number(9)
@weight(1)
@tags("mcts", "nodes")
def test_what_a_node_is(student: Student) -> None:
    """A node is a state together with the number of steps left."""
    pays = [payouts(student), payouts(student)]
    # The first step leads to states 0 and 1 in turn, so state 0 is met with two steps left and one.
    nexts = InTurn([(s, 0.0, False) for s in (0, 0, 1, 1)])

    def draw(s: int, a: int) -> Sample:
        return nexts(s, a)[0], pays[s][a], False

    run = search(student, (2, 3), draw, simulations=24, depth=2, gamma=0.5, c=HUGE_C)
    for s in (0, 1):
        visits = [call for call in run.calls[1::2] if call.s == s]
        node = f"in state {s} with one step left"
        expect_choices(student, node, visits, HUGE_C, times=12, rolled_out=1)


@number(10)
@weight(1)
@tags("mcts", "seeds")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal searches, and different seeds different ones."""

    def actions(rng: np.random.Generator) -> list[int]:
        draw = InTurn([(0, 0.0, False)])
        run = search(student, (1, 4), draw, simulations=8, depth=8, gamma=0.5, c=1.0, rng=rng)
        return [call.a for call in run.calls]

    expect_seeded(seeded_runs(student, actions), "actions")


@number(11)
@weight(0.5)
@tags("mcts", "values")
@settings(max_examples=5)
@given(n_actions=st.integers(1, 3), depth=st.integers(1, 3), simulations=st.integers(1, 8))
@example(n_actions=2, depth=3, simulations=7)
def test_every_reward_reaches_the_root(
    student: Student, n_actions: int, depth: int, simulations: int
) -> None:
    """With gamma 1, the root's values times its counts add up to all rewards."""
    world = simulator_of(
        generated(student.random, (3, n_actions), 2, 0.2), student.random, budget=0
    )
    run = search(
        student, world.shape, world.draw, simulations=simulations, depth=depth, gamma=1.0, c=2.0
    )
    paths = split(student, run.calls, 0, depth, runs=simulations)
    # Whatever the choices were, a mean loses nothing: each simulation is in one action's value.
    counts = [sum(path[0].a == a for path in paths) for a in range(n_actions)]
    paid = [sum(c.r for path in paths if path[0].a == a for c in path) for a in range(n_actions)]
    values = [total / max(count, 1) for total, count in zip(paid, counts, strict=True)]
    expect_root(student, (run.values, run.counts), (values, counts), run.calls)


@number(19)
@weight(0)
@tags("ucb_action", "idea")
def test_value_and_bonus_count(student: Student) -> None:
    """Of actions that are otherwise alike, the better or the less tried is chosen."""
    for a in student.random.sample(range(3), 3):
        value = mild_reward(student.random)
        expect_highest_score(student, [value + 5 * (b == a) for b in range(3)], [4] * 3, 1.0)
        expect_highest_score(student, [value] * 3, [3 if b == a else 300 for b in range(3)], 5.0)


@number(20)
@weight(0)
@tags("rollout", "idea")
def test_rollout_counts_rewards(student: Student) -> None:
    """A rollout that is paid more has a higher return."""
    rewards = student.random.sample(range(10, 100, 10), 4)
    returns = []
    for r in rewards:
        draw = InTurn([(1, r, False), (2, r, False), (3, r, False), (4, 0, True)])
        simulator = HostedSimulator((5, 4), draw, budget=1000)
        got = student.call("rollout", simulator, 0, depth=3, gamma=1.0, rng=student.rng())
        returns.append(as_number(got, "The result of rollout"))
    if len(set(returns)) < len(returns) or not same(np.argsort(returns), np.argsort(rewards)):
        raise student.failure(
            "Your returns are not in the order of the rewards.",
            Rewards=f"{show(rewards)}: one for each rollout, paid at each of its steps",
            Yours=show(returns),
        )


@number(21)
@weight(0)
@tags("mcts", "idea")
def test_search_favours_the_best(student: Student) -> None:
    """The action that leads to the most reward gets the most simulations."""
    for best in student.random.sample(range(4), 3):
        # The first action decides what every step pays. State 1 + 2 * t + won follows step t.
        def draw(s: int, a: int, best: int = best) -> Sample:
            won = (s - 1) % 2 if s else int(a == best)
            return min(s + 2, 19 + won) if s else 1 + won, 1.0 + 9 * won, s >= 19

        run = search(student, (21, 4), draw, simulations=20, depth=5, gamma=1.0, c=10.0)
        if not isinstance(run.counts, list) or len(run.counts) <= best:
            raise student.failure(
                "There should be a count for each action.", Yours=show(run.counts)
            )
        counts = [as_number(count, "A count") for count in run.counts]
        if sorted(counts)[-2:-1] >= [counts[best]]:
            raise student.failure(
                f"Every step pays 10 if the first action is {best}, and 1 if not.",
                Expected=f"the highest count for action {best}",
                Yours=f"counts {show(run.counts)}",
            )
