"""Public checks for prioritized_replay.py."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight

from bellmark.kit.execute import Step
from bellmark.kit.failure import Failure
from bellmark.kit.student import Student, do
from bellmark.kit.values import same, show, show_named

from ..shared import agents, replaying
from ..shared.buffers import adding, distinct, seeded_draws
from ..shared.compare import expect_table
from ..shared.inputs import fraction, mild_reward, mild_table
from ..shared.seeds import expect_seeded
from ..shared.worlds import Move, finish, scripted
from .cases import NO_FLOOR, PRIORITIZED, UNIFORM, expect_draws, filled, replays_of_a_dull_step


def expect_probabilities(student: Student, script: list[Step], label: str) -> None:
    got = student.script(*script, do("probabilities"))[-1]
    student.expect(got, student.expected(label, got), "The probabilities are wrong.")


@number(1)
@weight(1)
@tags("td_error")
def test_td_error(student: Student) -> None:
    """The TD error is the target minus the entry, with its sign."""
    for shift, terminated in [(0, False), (30, False), (0, True), (30, True)]:
        before = mild_table(student.random, (3, 2))
        before[0, 1] += shift
        q, transition = before.copy(), (0, 1, 2, mild_reward(student.random), terminated)
        got = student.call("td_error", q, transition, fraction(student.random))
        student.expect(got, student.expected(f"{shift=}, {terminated=}", got), "Wrong TD error.")
        expect_table(student, q, before, "td_error changed q.")


@number(2)
@weight(2)
@tags("PrioritizedBuffer")
def test_probabilities(student: Student) -> None:
    """Probabilities follow the latest errors, the floor and the exponent."""
    given = distinct(student.random, 3)
    got = student.script(*filled(given, [0.0, -3.0, 8.0], exponent=0.5), do("probabilities"))[-1]
    student.expect(got, [1 / 6, 2 / 6, 3 / 6], "The probabilities are wrong.")
    for exponent in (1.0, fraction(student.random), 0.0):
        errors = [mild_reward(student.random) + 0.25, 0.0, -fraction(student.random)]
        script = filled(given, errors, exponent=exponent, floor=0.125)
        expect_probabilities(student, [*script, do("set_error", 0, 0.5)], f"{exponent=}")


@number(3)
@weight(1.5)
@tags("PrioritizedBuffer")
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
        expect_probabilities(student, [*script, *adding([c])], label)


@number(4)
@weight(1)
@tags("PrioritizedBuffer")
def test_slots(student: Student) -> None:
    """Slots fill in order, and then the oldest is replaced."""
    given = distinct(student.random, 7)
    for count in range(6):
        length = student.script(*filled(given[:count], capacity=3), do("__len__"))[-1]
        student.expect(length, min(count, 3), "The buffer's length is wrong.")
    errors = [2.0, 3.0, mild_reward(student.random) + 3]
    script = filled(given[:3], errors, capacity=3, floor=NO_FLOOR)
    for count in (1, 2):
        expect_probabilities(student, script + adding(given[3 : 3 + count]), f"{count} more")
    again = [*adding(given[3:6]), do("set_error", 0, 1.0), do("set_error", 1, 2.0)]
    expect_probabilities(student, script + again + adding(given[6:]), "round again")


@number(5)
@weight(1.5)
@tags("PrioritizedBuffer.sample")
def test_sample(student: Student) -> None:
    """Slots are drawn by their probabilities, from rng alone."""
    given, shares = distinct(student.random, 3), student.random.sample([1, 2, 7], 3)
    script = filled(given, [share**2.0 for share in shares], exponent=0.5, floor=NO_FLOOR)
    expect_draws(student, script, [(t, n / 10) for t, n in zip(given, shares, strict=True)], 600)
    even = filled(given)
    runs = seeded_draws(student, even, lambda rng: do("sample", rng).times(30))
    expect_seeded(runs, "draws")


@number(6)
@weight(1.5)
@tags("PrioritizedBuffer.weight")
def test_weights(student: Student) -> None:
    """The least likely slot has weight 1, and likelier ones have less."""
    errors = [float(n) for n in student.random.sample(range(1, 20), 3)]
    script = filled(distinct(student.random, 3), errors, exponent=0.5, floor=NO_FLOOR)
    for beta in (1.0, fraction(student.random), 0.0):
        for slot in range(3):
            got = student.script(*script, do("weight", slot, beta))[-1]
            student.expect(got, student.expected(f"{slot=}, {beta=}", got), "The weight is wrong.")


@number(7)
@weight(1)
@tags("prioritized_replay")
def test_replay_steps(student: Student) -> None:
    """Each step is followed by replay_steps updates, and each sees the last."""
    replaying.check_replay_steps(student, PRIORITIZED)


@number(8)
@weight(1)
@tags("prioritized_replay")
def test_replays_surprises(student: Student) -> None:
    """The agent replays by priority, and refreshes a priority at once."""
    share = student.random.randint(7, 12)
    rewards = [share**2 - 1.0, 3.0, share**2 - 1.0]
    total = 2 * share + 2
    replaying.expect_shares(
        replaying.replay_counts(student, PRIORITIZED, [[0], [1, 2]], rewards, replay_steps=180)[-1],
        {0: share / total, 1: 2 / total, 2: share / total},
        "After the last step, the states",
        f"exponent = 0.5, floor = 1, one episode from state 0 and one through 1 and 2, with TD "
        f"errors that stay at {show(rewards)}",
    )
    # Correct code falls outside these limits with a chance of 1e-12.
    if not 1 <= (times := replays_of_a_dull_step(student, rewards[0])) <= 3:
        raise Failure(
            "A new transition should be drawn soon, and the next draw should see its new priority.",
            Given=f"two steps with the TD errors {show(rewards[0])} and 1e-05, replay_steps = 40, "
            "exponent = 1, floor = 1e-05",
            Expected="the second is replayed once",
            Yours=f"it is replayed {times} times",
        )


@number(9)
@weight(1)
@tags("prioritized_replay")
def test_weighted_update(student: Student) -> None:
    """An update is scaled by the weight that its slot had when drawn."""
    for _ in range(12):
        small, r = student.random.choice((0.15, 0.35)), mild_reward(student.random)
        beta = student.random.choice((1.0, 0.5))
        world = scripted((3, 1), [(0, [Move(1, small), finish(2, r)])])
        settings = {"exponent": 0.5, "floor": 0.01, "beta": beta, "gamma": 0.0}
        arena = PRIORITIZED.play(student, world, np.zeros((3, 1)), **settings)
        ratio = {0.15: 0.4, 0.35: 0.6}[small]  # of the two probabilities, at the second draw
        allowed = [[0.75 * small, 0, 0], [0.5 * small, 0.5 * ratio**beta * r, 0]]
        if not any(same(arena.q[:, 0], values) for values in allowed):
            raise Failure(
                f"State 0 led to 1 for {small}, and 1 terminated for {show(r)}. The second draw "
                f"should see the priorities {show(small + 0.01)} and 1.",
                Given=show_named(**arena.settings) + ", and a table of zeros",
                Expected=f"q[:, 0] = {show(allowed[0])} if it gives slot 0, or {show(allowed[1])}",
                Yours=f"q[:, 0] = {show(arena.q[:, 0])}",
            )


@number(10)
@weight(0.5)
@tags("prioritized_replay")
def test_without_priorities(student: Student) -> None:
    """With exponent 0, the latest steps that fit are replayed uniformly."""
    replaying.check_capacity(student, UNIFORM)
    replaying.check_news_travels_back(student, UNIFORM)


@number(11)
@weight(0.5)
@tags("prioritized_replay")
def test_ways_to_end(student: Student) -> None:
    """In replay too, termination ends the future and a time limit does not."""
    agents.check_endings(student, PRIORITIZED)


@number(12)
@weight(0.5)
@tags("prioritized_replay")
def test_choices(student: Student) -> None:
    """The agent acts epsilon-greedily on the table that replay left."""
    replaying.check_choices(student, PRIORITIZED)


@number(13)
@weight(0.5)
@tags("prioritized_replay")
def test_episodes(student: Student) -> None:
    """The agent runs exactly the episodes asked for, one reset each."""
    agents.check_episodes(student, PRIORITIZED)


@number(14)
@weight(0.5)
@tags("prioritized_replay")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal runs of prioritized replay."""
    replaying.check_same_seed(student, UNIFORM)
