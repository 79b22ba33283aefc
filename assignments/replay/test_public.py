"""Public checks for replay.py."""

from collections import Counter
from itertools import chain

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Student, describe, do, expect_frequencies

from ..shared import agents
from ..shared.buffers import distinct, fragile, seeded_draws
from ..shared.compare import expect_reference_run, expect_table, is_greedy, not_greedy
from ..shared.inputs import mild_reward, mild_table
from ..shared.replaying import expect_shares, replay_counts, replayed_ages, seeded_tables
from ..shared.seeds import expect_seeded
from ..shared.worlds import Move, bandit, finish, scripted
from .cases import REPLAY, chances_of, drawn, expect_held, filled, own_list


@number(1)
@weight(1.5)
@tags("ReplayBuffer", "contents")
def test_keeps_transitions(student: Student) -> None:
    """A buffer with room keeps all it is given, and shares nothing."""
    a, b, c = distinct(student.random, 3)
    for added in ([], [a], [a, b, c], [a, b, a], fragile(student.random)):
        expect_held(student, filled(9, added), added)
    other = [call.on("other") for call in filled(9, [b, c])]
    expect_held(student, [*filled(9, [a]), *other], [a])


@number(2)
@weight(2)
@tags("ReplayBuffer", "capacity")
def test_drops_the_oldest(student: Student) -> None:
    """A full buffer drops its oldest transition, and only then."""
    for capacity in (3, 1):
        added = distinct(student.random, 2 * capacity + 2)
        for count in range(capacity, len(added) + 1):
            expect_held(student, filled(capacity, added[:count]), added[count - capacity : count])


@number(3)
@weight(2)
@tags("ReplayBuffer.sample", "draws")
def test_sample(student: Student) -> None:
    """Draws are uniform, with replacement, and leave the buffer unchanged."""
    added = distinct(student.random, 3)
    script = filled(9, added)
    for count, times in [(1, 300), (7, 60)]:
        counts = Counter(chain(*drawn(student, script, count, times)))
        chances = chances_of(student, script, added, counts)
        headline = f"sample({count}, rng) draws with the wrong chances."
        expect_frequencies(counts, chances, headline, After=describe(script))
    drawn(student, script, 0, 1)  # fails unless the list is empty
    pairs = Counter(len(set(batch)) for batch in drawn(student, script, 2, 200))
    repeat = sum(chance**2 for chance in chances.values())
    headline = "Two draws should give 1 or 2 different transitions, as independent draws do."
    expect_frequencies(pairs, {1: repeat, 2: 1 - repeat}, headline, After=describe(script))
    before = sorted(own_list(student, script))
    after = sorted(own_list(student, [*script, do("sample", 2, student.rng())]))
    student.expect(after, before, "sample changed what the buffer holds.")


@number(4)
@weight(0.5)
@tags("ReplayBuffer.sample", "randomness")
def test_draws_follow_the_seed(student: Student) -> None:
    """Equal seeds give equal draws."""
    script = filled(9, distinct(student.random, 4))
    runs = seeded_draws(student, script, lambda rng: do("sample", 2, rng).times(15))
    expect_seeded(runs, "draws")


@number(5)
@weight(1.5)
@tags("experience_replay", "replay", "update")
def test_replay_steps(student: Student) -> None:
    """Each step is followed by replay_steps updates, and each sees the last."""
    # The transitions held are all alike, so it does not matter which of them are drawn.
    for replay_steps in (1, student.random.randint(2, 5), 0):
        chosen = agents.varied(student, REPLAY) | {"replay_steps": replay_steps}
        r = student.random.randint(1, 5)  # an integer, as many environments pay
        loop = scripted((2, 1), [(0, [Move(0, r)] * 3 + [finish(1, r)])])
        arena = REPLAY.play(student, loop, np.array([[60.5], [0.0]]), **chosen)
        expect_reference_run(student, REPLAY, arena, f"loop, {replay_steps=}", steps=3)
        short = scripted((2, 1), [(0, [finish(1, r)])] * 2)
        arena = REPLAY.play(student, short, np.array([[30.0], [0.0]]), **chosen)
        expect_reference_run(student, REPLAY, arena, f"one-step episodes, {replay_steps=}")
    agents.check_negative_values(student, REPLAY)


@number(6)
@weight(1)
@tags("experience_replay", "replay")
def test_replays_the_past(student: Student) -> None:
    """Steps of this episode and of earlier ones are replayed alike."""
    stays = student.random.randint(5, 8)
    paths = [[1], [2, *[0] * stays]]
    expect_shares(
        replay_counts(student, REPLAY, paths, replay_steps=400)[-1],
        {0: stays / (stays + 2), 1: 1 / (stays + 2), 2: 1 / (stays + 2)},
        "After the last step, the states",
        f"two episodes, through the states {paths[0]} and {paths[1]}, and room for every step",
    )


@number(7)
@weight(1)
@tags("experience_replay", "capacity", "replay")
def test_capacity(student: Student) -> None:
    """The agent replays only the latest steps that fit its capacity."""
    capacity = student.random.randint(2, 4)
    expect_shares(
        replayed_ages(student, REPLAY, capacity, replay_steps=15),
        dict.fromkeys(range(capacity), 1 / capacity),
        "Transitions of each age (0 is the step just taken)",
        f"capacity = {capacity}, replay_steps = 15, and a new state on every step",
    )


@number(8)
@weight(0.5)
@tags("experience_replay", "endings")
def test_ways_to_end(student: Student) -> None:
    """In replay too, termination ends the future and a time limit does not."""
    # An episode of one step, into a state whose row is not zero. Then the same again.
    for terminated, truncated in [(True, False), (False, True), (True, True)]:
        move = Move(1, mild_reward(student.random), terminated, truncated)
        q, chosen = mild_table(student.random, (2, 1)), agents.varied(student, REPLAY)
        arena = REPLAY.play(student, scripted(q.shape, [(0, [move])] * 2), q, **chosen)
        expect_reference_run(student, REPLAY, arena, f"{terminated=}, {truncated=}")


@number(9)
@weight(0.5)
@tags("experience_replay", "greedy", "exploration")
def test_choices(student: Student) -> None:
    """The agent acts epsilon-greedily on the table that replay left."""
    # Replay soon drops each action taken far below the others, so the best keeps changing.
    q = np.vstack([mild_table(student.random, (1, 6)) + 100, np.zeros(6)])
    world = bandit([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], episodes=1, length=6)
    for step in REPLAY.play(student, world, q, replay_steps=4, gamma=0.0, epsilon=0.0).steps:
        if not is_greedy(step.q[0], step.a):
            raise not_greedy(step, step.q[0])
    # Then the values are held still, and the actions are counted over many episodes.
    agents.check_exploration(student, REPLAY)


@number(10)
@weight(0.5)
@tags("experience_replay", "episodes")
def test_episodes(student: Student) -> None:
    """The agent runs exactly the episodes asked for, one reset each.

    It is asked for one episode, for several and for none, and then for one of 260 steps.
    """
    agents.check_episodes(student, REPLAY)


@number(11)
@weight(0.5)
@tags("experience_replay", "randomness")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal runs of experience replay.

    It plays the same episodes with one seed, that seed again, and another: first with ties among
    the actions, and then with one action, so that only the draws from the buffer matter.
    """
    agents.check_same_seed(student, REPLAY)
    expect_seeded(seeded_tables(student, REPLAY), "draws from the buffer")


@number(12)
@weight(0.5)
@tags("experience_replay", "replay", "capacity", "update")
@settings(max_examples=3)
@given(length=st.integers(1, 4), capacity=st.integers(1, 3))
@example(length=2, capacity=3)
def test_news_travels_back(student: Student, length: int, capacity: int) -> None:
    """In one episode, replay carries a reward back as far as the buffer reaches."""
    # A corridor that pays only at its end. Q-learning would teach its last state alone.
    r = mild_reward(student.random)
    moves = [*(Move(s, 0.0) for s in range(1, length)), finish(length, r)]
    q = np.zeros((length + 1, 1))
    # The news takes one right draw for each step back. 90 draws fail with a chance below 1e-12.
    chosen = {"capacity": capacity, "replay_steps": 90}
    REPLAY.play(student, scripted(q.shape, [(0, moves)]), q, **chosen, alpha=1.0, gamma=0.5)
    want = np.zeros_like(q)
    for back in range(min(length, capacity)):
        want[length - 1 - back] = r * 0.5**back
    headline = (
        f"A corridor of {length} steps pays only on its last. Replaying the {capacity} latest "
        "steps, each with its own flag and the latest q, should settle their values and no others."
    )
    expect_table(student, q, want, headline)
