"""Public checks for replay.py."""

from collections import Counter
from itertools import chain

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Student, describe, do, expect_frequencies, show

from ..shared import agents, replaying
from ..shared.buffers import distinct, fragile, seeded_draws
from ..shared.compare import expect_table
from ..shared.inputs import mild_reward
from ..shared.replaying import expect_shares, replay_counts
from ..shared.seeds import expect_seeded
from ..shared.worlds import Move, finish, scripted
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
    lone = filled(9, added[:1])
    counts = Counter(chain(*drawn(student, lone, 1, 3)))
    if len(counts) > 1 or not set(counts) <= {added[0], *own_list(student, lone)}:
        raise student.failure("sample should draw the only transition.", Yours=show([*counts]))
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
@tags("experience_replay", "replay", "update", "endings")
def test_replay_steps(student: Student) -> None:
    """Each step is followed by replay_steps updates, and each sees the last."""
    replaying.check_replay_steps(student, REPLAY)


@number(6)
@weight(1)
@tags("experience_replay", "replay", "update", "episodes")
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
@tags("experience_replay", "capacity", "replay", "update")
def test_capacity(student: Student) -> None:
    """The agent replays only the latest steps that fit its capacity."""
    replaying.check_capacity(student, REPLAY)


@number(8)
@weight(0.5)
@tags("experience_replay", "endings", "update", "replay")
def test_ways_to_end(student: Student) -> None:
    """In replay too, termination ends the future and a time limit does not."""
    agents.check_endings(student, REPLAY)


@number(9)
@weight(0.5)
@tags("experience_replay", "greedy", "exploration")
def test_choices(student: Student) -> None:
    """The agent acts epsilon-greedily on the table that replay left."""
    replaying.check_choices(student, REPLAY)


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
    replaying.check_same_seed(student, REPLAY)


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


@number(20)
@weight(0)
@tags("ReplayBuffer", "contents")
def test_remembers(student: Student) -> None:
    """A buffer lists several of the transitions that it was given."""
    added = distinct(student.random, 4)
    held = own_list(student, filled(9, added))
    if sum(any({s, s_next} <= set(item) for item in held) for s, _, s_next, *_ in added) < 3:
        raise student.failure("transitions should list what was added.", Yours=show(held))


@number(21)
@weight(0)
@tags("experience_replay", "update", "episodes")
def test_learns(student: Student) -> None:
    """Replay carries a reward back to the steps that led to it."""
    agents.check_learns(student, REPLAY, replay_steps=4)


@number(22)
@weight(0)
@tags("experience_replay", "replay")
def test_plans(student: Student) -> None:
    """Replay reaches a step that is not taken again."""
    agents.check_plans(student, REPLAY, replay_steps=60)
