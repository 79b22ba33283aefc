"""Public checks for prioritized_replay.py."""

from collections.abc import Sequence

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Call, Failure, Student, as_number, describe, do, same, show, show_named

from ..shared import agents, replaying
from ..shared.answers import listed
from ..shared.buffers import adding, distinct, fragile, seeded_draws
from ..shared.compare import expect_table
from ..shared.inputs import fraction, mild_reward, mild_table
from ..shared.replaying import expect_shares, replay_counts
from ..shared.seeds import expect_seeded
from ..shared.worlds import Move, finish, scripted
from . import cases
from .cases import HUGE, NO_FLOOR, PRIORITIZED, UNIFORM, agrees, expect_answer, expect_draws, filled


def expect_probabilities(student: Student, script: list[Call], label: str, headline: str) -> None:
    """After the script, the probabilities are those that the course's solution gave."""
    got = student.script(*script, do("probabilities"))[-1]
    if not agrees(got, want := student.expected(label, got)):
        raise student.failure(headline, Expected=show(want), Yours=show(got))


@number(1)
@weight(1)
@tags("td_error", "update")
def test_td_error(student: Student) -> None:
    """The TD error is the target minus the entry, with its sign."""
    for terminated in (False, True):
        # The entry below its target, then above it, and then a table with no positive value.
        for raised, lowered in [(0, 0), (30, 0), (0, 10)]:
            before = mild_table(student.random, (3, 2)) - lowered
            before[0, 1] += raised
            r = student.random.randint(1, 5)  # an integer, as many environments pay
            q, transition = before.copy(), (0, 1, 2, r, terminated)
            got = student.call("td_error", q, transition, fraction(student.random))
            want = student.expected(f"{raised=}, {lowered=}, {terminated=}", got)
            student.expect(got, want, "Wrong TD error.")
            expect_table(student, q, before, "td_error changed q.")


@number(2)
@weight(2)
@tags("PrioritizedBuffer", "priorities")
def test_probabilities(student: Student) -> None:
    """Probabilities follow the latest errors, the floor and the exponent."""
    added = distinct(student.random, 3)
    asked_twice = [*filled(added, [0, -3, 8], exponent=0.5), *[do("probabilities")] * 2]
    for script in (asked_twice[:-1], asked_twice):
        expect_answer(student, script, [1 / 6, 2 / 6, 3 / 6], "The probabilities are wrong.")
    for exponent in (1.0, fraction(student.random), 0.0):
        errors = [mild_reward(student.random) + 0.25, 0.0, -fraction(student.random)]
        script = filled(added, errors, exponent=exponent, floor=0.125)
        script.append(do("set_error", 0, 0.5))
        expect_probabilities(student, script, f"{exponent=}", "The probabilities are wrong.")
    script = [*filled(added, [0, HUGE, 2]), do("set_error", 1, 1), do("probabilities")]
    headline = "A huge priority that has been replaced should leave no trace, not even in a total."
    expect_answer(student, script, [1 / 6, 2 / 6, 3 / 6], headline)


@number(3)
@weight(1.5)
@tags("PrioritizedBuffer", "newcomers")
def test_new_priority(student: Student) -> None:
    """A new transition gets the highest priority so far, at least 1."""
    a, b, c = distinct(student.random, 3)
    error = mild_reward(student.random) + 3
    scripts = {
        "raised": filled([a, b], [error]),
        "raised, then lowered": [*filled([a, b], [error]), do("set_error", 0, 1.0)],
        "all below 1": filled([a, b], [0.25, 0.5], floor=0.25),
        "with an exponent": filled([a, b], [error], exponent=0.5),
    }
    for label, script in scripts.items():
        headline = "The probabilities are wrong after the last add, which fills slot 2."
        expect_probabilities(student, [*script, *adding([c])], label, headline)


@number(4)
@weight(1)
@tags("PrioritizedBuffer", "slots")
def test_slots(student: Student) -> None:
    """Slots fill in order, and then the oldest is replaced."""
    added = distinct(student.random, 7)
    for count in range(6):
        length = student.script(*filled(added[:count], capacity=3), do("__len__"))[-1]
        student.expect(length, min(count, 3), "The buffer's length is wrong.")
    errors = [2.0, 3.0, mild_reward(student.random) + 3]
    script = filled(added[:3], errors, capacity=3, floor=NO_FLOOR)
    headline = (
        "The probabilities are wrong after adding to a full buffer. The oldest slot should get the "
        "highest priority so far, and the others should keep theirs."
    )
    for count in (1, 2):
        more = adding(added[3 : 3 + count])
        expect_probabilities(student, script + more, f"{count} more", headline)
    again = [*adding(added[3:6]), do("set_error", 0, 1.0), do("set_error", 1, 2.0)]
    expect_probabilities(student, script + again + adding(added[6:]), "round again", headline)


@number(5)
@weight(1.5)
@tags("PrioritizedBuffer.sample", "draws", "randomness")
def test_sample(student: Student) -> None:
    """Slots are drawn by their probabilities, from rng alone."""
    added, shares = distinct(student.random, 3), student.random.sample([1, 2, 7], 3)
    script = filled(added, [share**2.0 for share in shares], exponent=0.5, floor=NO_FLOOR)
    expect_draws(student, script, [(t, n / 10) for t, n in zip(added, shares, strict=True)], 600)
    # At exponent 0 the draws are uniform, but still only among the slots that are filled.
    flat = fragile(student.random)
    expect_draws(student, filled(flat, [1.0, 9.0], exponent=0.0), [(t, 0.5) for t in flat], 50)
    expect_draws(student, filled(added[:1], capacity=1), [(added[0], 1.0)], 3)
    even = filled(added)
    runs = seeded_draws(student, even, lambda rng: do("sample", rng).times(30))
    expect_seeded(runs, "draws")


@number(6)
@weight(1.5)
@tags("PrioritizedBuffer.weight", "weights")
@settings(max_examples=4)
@given(
    shares=st.lists(st.integers(1, 9), min_size=2, max_size=4),
    exponent=st.sampled_from([1.0, 0.5]),
    beta=st.sampled_from([1.0, 0.5, 0.25]),
)
@example(shares=[2, 1, 3], exponent=0.5, beta=1.0)
@example(shares=[3, 7, 2], exponent=0.5, beta=0.35)
@example(shares=[2, 5, 3], exponent=0.5, beta=0.0)
def test_weights(student: Student, shares: list[int], exponent: float, beta: float) -> None:
    """Weights undo the priorities: in full at beta 1, and not at all at beta 0."""
    # These errors make the slots' probabilities proportional to their shares.
    scale = student.random.randint(1, 5)
    errors = [scale * share ** (1 / exponent) for share in shares]
    script = filled(
        distinct(student.random, len(shares)), errors, exponent=exponent, floor=NO_FLOOR
    )
    asked = [do("weight", slot, beta) for slot in range(len(shares))]
    weights = [as_number(w, "A weight") for w in student.script(*script, *asked)[len(script) :]]
    if not agrees(max(weights), 1):
        headline = "The largest weight, that of the least likely slot, should be 1."
        raise student.failure(headline, Yours=f"the weights {show(weights)}")

    def products(chances: Sequence[float]) -> list[float]:
        return [w * chance**beta for w, chance in zip(weights, chances, strict=True)]

    def balanced(chances: Sequence[float]) -> bool:
        return agrees(max(products(chances)), min(products(chances)))

    right = [share / sum(shares) for share in shares]
    if not balanced(right) and not balanced(cases.believed(student, script, right)):
        raise Failure(
            f"With beta = {show(beta)}, weight * probability ** beta should be the same for every "
            "slot.",
            After=describe(script),
            Given=f"the probabilities {show(right)}",
            Yours=f"the weights {show(weights)}, and so the products {show(products(right))}",
        )


@number(7)
@weight(1)
@tags("prioritized_replay", "replay", "update", "endings")
def test_replay_steps(student: Student) -> None:
    """Each step is followed by replay_steps updates, and each sees the last."""
    replaying.check_replay_steps(student, PRIORITIZED)


@number(8)
@weight(1)
@tags("prioritized_replay", "priorities", "replay", "update", "episodes")
def test_replays_surprises(student: Student) -> None:
    """The agent replays by priority, and refreshes a priority at once."""
    # With floor 1 and exponent 0.5, an error of n * n - 1 gives a slot a share of n.
    share = student.random.randint(7, 12)
    rewards = [share**2 - 1.0, 3.0, share**2 - 1.0]
    total = 2 * share + 2
    expect_shares(
        replay_counts(student, PRIORITIZED, [[0], [1, 2]], rewards, replay_steps=180)[-1],
        {0: share / total, 1: 2 / total, 2: share / total},
        "After the last step, the states",
        f"exponent = 0.5, floor = 1, one episode from state 0 and one through 1 and 2, with TD "
        f"errors that stay at {show(rewards)}",
    )
    # A dull second step arrives with the first's priority. Its own is next to nothing.
    chosen = {"replay_steps": 40, "exponent": 1.0, "floor": 1e-5}
    times = replay_counts(student, PRIORITIZED, [[0, 1]], [rewards[0], 1e-5], **chosen)[-1][1]
    if not 1 <= times <= 3:  # correct code is outside these limits with a chance of 1e-12
        raise Failure(
            "A new transition should be drawn soon, and the next draw should see its new priority.",
            Given=f"two steps with the TD errors {show(rewards[0])} and 1e-05, replay_steps = 40, "
            "exponent = 1, floor = 1e-05",
            Expected="the second is replayed once",
            Yours=f"it is replayed {times} times",
        )


@number(9)
@weight(1)
@tags("prioritized_replay", "weights", "priorities", "replay", "update")
def test_weighted_update(student: Student) -> None:
    """An update is scaled by the weight that its slot had when drawn."""
    for _ in range(12):
        small, r = student.random.choice((0.15, 0.35)), mild_reward(student.random)
        beta = student.random.choice((1.0, 0.5))
        world = scripted((3, 1), [(0, [Move(1, small), finish(2, r)])])
        chosen = {"exponent": 0.5, "floor": 0.01, "beta": beta, "gamma": 0.0}
        arena = PRIORITIZED.play(student, world, np.zeros((3, 1)), **chosen)
        # The first step is left with priority 0.16 or 0.36, and the second arrives with 1. So
        # the first is 0.4 or 0.6 times as likely, and either it moves again or the second does.
        ratio = {0.15: 0.4, 0.35: 0.6}[small]
        allowed = [[0.75 * small, 0, 0], [0.5 * small, 0.5 * ratio**beta * r, 0]]
        if not any(same(arena.q[:, 0], values, cases.FLOAT32) for values in allowed):
            raise Failure(
                f"State 0 led to 1 for {small}, and 1 terminated for {show(r)}. The second draw "
                f"should see the priorities {show(small + 0.01)} and 1.",
                Given=show_named(**arena.settings) + ", and a table of zeros",
                Expected=f"q[:, 0] = {show(allowed[0])} if it gives slot 0, or {show(allowed[1])}",
                Yours=f"q[:, 0] = {show(arena.q[:, 0])}",
            )


@number(10)
@weight(0.5)
@tags("prioritized_replay", "capacity", "replay", "update")
def test_without_priorities(student: Student) -> None:
    """With exponent 0, the latest steps that fit are replayed uniformly."""
    replaying.check_capacity(student, UNIFORM)
    # At alpha 1, 45 uniform draws settle two steps, but for a chance of 2e-12.
    first, last, q = mild_reward(student.random), mild_reward(student.random), np.zeros((3, 1))
    world = scripted(q.shape, [(0, [Move(1, first), finish(2, last)])])
    UNIFORM.play(student, world, q, replay_steps=45, alpha=1.0, gamma=0.5)
    expect_table(
        student,
        q,
        np.array([[first + 0.5 * last], [last], [0.0]]),
        f"State 0 led to 1 for {show(first)}, and 1 terminated for {show(last)}. Replaying both, "
        "each with its own flag and the latest q, should settle their values.",
    )


@number(11)
@weight(0.5)
@tags("prioritized_replay", "endings", "update", "replay")
def test_ways_to_end(student: Student) -> None:
    """In replay too, termination ends the future and a time limit does not."""
    agents.check_endings(student, PRIORITIZED)


@number(12)
@weight(0.5)
@tags("prioritized_replay", "greedy", "exploration")
def test_choices(student: Student) -> None:
    """The agent acts epsilon-greedily on the table that replay left."""
    replaying.check_choices(student, PRIORITIZED)


@number(13)
@weight(0.5)
@tags("prioritized_replay", "episodes")
def test_episodes(student: Student) -> None:
    """The agent runs exactly the episodes asked for, one reset each.

    It is asked for one episode, for several and for none, and then for one of 260 steps.
    """
    agents.check_episodes(student, PRIORITIZED)


@number(14)
@weight(0.5)
@tags("prioritized_replay", "randomness")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal runs of prioritized replay.

    It plays the same episodes with one seed, that seed again, and another: first with ties among
    the actions, and then with one action, so that only the draws from the buffer matter.
    """
    replaying.check_same_seed(student, UNIFORM)


@number(23)
@weight(0)
@tags("td_error", "update")
def test_td_error_inputs(student: Student) -> None:
    """The TD error depends on the reward and on the table."""
    r, value = student.random.sample(range(10, 90), 2)
    given, got = [(0, 0), (r, 0), (0, value)], []
    for r, old in given:
        error = student.call("td_error", np.array([[old], [4.0 * old]]), (0, 0, 1, r, False), 0.5)
        got.append(as_number(error, "The TD error"))
    if got[0] or not got[1] or not got[2]:
        raise Failure(
            "The TD error should be 0 when the reward and the table are, and not when only one is.",
            Given=f"(r, q[s, a]) = {show(given)}, a next value of 4 * q[s, a], and gamma = 0.5",
            Yours=show(got),
        )


@number(24)
@weight(0)
@tags("PrioritizedBuffer", "priorities")
def test_surprise_is_likeliest(student: Student) -> None:
    """The slot with the largest error has the largest probability."""
    for slot in student.random.sample(range(3), 2):
        errors = [student.random.uniform(5, 9) if k == slot else 0.125 for k in range(3)]
        script = filled(distinct(student.random, 3), errors, floor=0.125)
        got = listed(student.script(*script, do("probabilities"))[-1])
        chances = [as_number(p, "A probability") for p in got] if type(got) is list else []
        if [k for k, p in enumerate(chances[:3]) if p == max(chances)] != [slot]:
            raise student.failure(f"Slot {slot} should be the likeliest.", Yours=show(got))


@number(25)
@weight(0)
@tags("prioritized_replay", "update", "episodes")
def test_learns(student: Student) -> None:
    """Prioritized replay carries a reward back to the steps that led to it."""
    agents.check_learns(student, PRIORITIZED, replay_steps=4)


@number(26)
@weight(0)
@tags("prioritized_replay", "replay")
def test_plans(student: Student) -> None:
    """Prioritized replay reaches a step that is not taken again."""
    agents.check_plans(student, PRIORITIZED, replay_steps=60, exponent=0.0)
