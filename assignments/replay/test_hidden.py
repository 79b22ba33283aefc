"""Hidden checks for replay.py."""

from collections import Counter
from itertools import chain

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Failure, Student, describe, do, expect_frequencies

from ..oracles import experience, rules
from ..shared.buffers import adding, awkward, distinct
from ..shared.inputs import edge_alphas, edge_gammas, shapes
from ..shared.replaying import expect_shares, replay_counts
from .cases import REPLAY, chances_of, drawn, expect_held, filled, own_list


@number(13)
@weight(1.5)
@tags("ReplayBuffer", "contents", "capacity")
@settings(max_examples=10)
@given(capacity=st.integers(1, 7), count=st.integers(0, 20))
@example(capacity=5, count=23)
@example(capacity=30, count=30)
@example(capacity=21, count=50)
def test_holds_the_latest(student: Student, capacity: int, count: int) -> None:
    """A buffer holds exactly its latest transitions, however often it is asked."""
    random = student.random
    added = [awkward(random) for _ in range(count)]
    script = filled(capacity, [])
    for s, a, s_next, r, terminated in added:
        index = random.choice((int, np.int64))
        script.append(do("add", index(s), index(a), index(s_next), r, terminated))
        script += random.choice([[], [], [do("__len__")], [do("transitions")]])
    expect_held(student, script, added[-capacity:])


@number(14)
@weight(0.5)
@tags("ReplayBuffer", "contents", "capacity")
def test_large_buffer(student: Student) -> None:
    """A large buffer fills to its capacity, and in time replaces all it held."""
    capacity = student.random.randint(1030, 1100)
    a, b, c = distinct(student.random, 3)
    script = [*filled(capacity, [a, a, a]), do("add", *b).times(capacity - 3), *adding([c, c])]
    expect_held(student, script, [a, *[b] * (capacity - 3), c, c])
    script += [do("add", *c).times(capacity - 2), *adding([a])]
    expect_held(student, script, [*[c] * (capacity - 1), a])


@number(15)
@weight(2)
@tags("ReplayBuffer.sample", "draws")
def test_sample_stays_current(student: Student) -> None:
    """Draws are independent, and come from all that the buffer holds now."""
    a, b, c, d, e = distinct(student.random, 5)
    early = do("sample", 2, student.rng())
    script = [*filled(4, [a]), early, *adding([b, c, d]), early, *adding([e, d])]
    # Dropping the wrong transition is charged elsewhere, so the buffer's own list is believed.
    held = own_list(student, script) or [c, d, e, d]
    chances = {each: n / len(held) for each, n in Counter(held).items()}
    pairs = drawn(student, script, 2, 500)
    headline = "sample draws with the wrong chances."
    expect_frequencies(Counter(chain(*pairs)), chances, headline, After=describe(script))
    for place in (0, 1):
        counts = Counter(pair[place] for pair in pairs)
        headline_here = f"Draw {place + 1} of 2 has the wrong chances."
        expect_frequencies(counts, chances, headline_here, After=describe(script))
    repeats = sum(chance**2 for chance in chances.values())
    expect_frequencies(
        Counter(x == y for x, y in pairs),
        {True: repeats, False: 1 - repeats},
        "Two draws give the same transition (True) with the wrong chance.",
        After=describe(script),
    )
    script = [*filled(1500, []), *(do("add", *each).times(400) for each in (a, b, c))]
    [batch] = drawn(student, script, 1300, 1)
    chances = chances_of(student, script, [a, b, c], batch)
    expect_frequencies(Counter(batch), chances, headline, After=describe(script))


@number(16)
@weight(1.5)
@tags("experience_replay", "replay", "update", "endings", "greedy")
@settings(max_examples=8)
@given(shape=shapes, replay_steps=st.integers(1, 2), alpha=edge_alphas, gamma=edge_gammas)
@example(shape=(3, 3), replay_steps=1, alpha=1.0, gamma=1.0)
@example(shape=(2, 2), replay_steps=2, alpha=0.6, gamma=0.9)
@example(shape=(4, 2), replay_steps=1, alpha=0.3, gamma=0.8)
@example(shape=(2, 2), replay_steps=1, alpha=0.0, gamma=0.5)
def test_every_step_is_legal(
    student: Student, shape: tuple[int, int], replay_steps: int, alpha: float, gamma: float
) -> None:
    """On generated MDPs, every step and update is one that the rules allow."""
    chosen = {"replay_steps": replay_steps, "alpha": alpha, "gamma": gamma}
    epsilon = student.random.choice((0.0, 0.5, 1.0))
    experience.check_generated_run(student, REPLAY, shape, **chosen, epsilon=epsilon)


@number(17)
@weight(1)
@tags("experience_replay", "replay", "update", "episodes")
def test_draws_afresh(student: Student) -> None:
    """Each replay step makes its own draw, from the whole buffer."""
    steps = replay_counts(student, REPLAY, [[0, 1] * 50], capacity=2, replay_steps=2)
    expect_frequencies(
        Counter(counts[0] for counts in steps[1:]),
        {0: 0.25, 1: 0.5, 2: 0.25},
        "With two transitions held and two replay steps, one of them is replayed 0, 1 or 2 times "
        "with the wrong chances.",
    )
    late = replay_counts(student, REPLAY, [[0] * 100 + [1] * 200], replay_steps=4)[-20:]
    if not any(counts[0] for counts in late):  # correct code has a chance below (2/3)^80
        raise Failure(
            "Old transitions are never replayed, though the buffer has room for them.",
            Given="capacity = 500, and 100 steps from state 0 followed by 200 from state 1",
            Expected="state 0 in about a third of the last 80 draws",
            Yours="state 0 in none of them",
        )
    last = replay_counts(student, REPLAY, [[0, 1, 2]], replay_steps=1100)[-1]
    student.expect(last.total(), 1100, "The number of replayed updates is wrong.")
    expect_shares(last, dict.fromkeys(range(3), 1 / 3), "The states", "one step from each")


@number(18)
@weight(1)
@tags("experience_replay", "episodes", "replay", "update", "capacity")
def test_long_run(student: Student) -> None:
    """The agent keeps to the rules in long runs, and with huge or tiny numbers."""
    experience.check_long_run(student, REPLAY, 1010, capacity=2)
    experience.check_generated_run(student, REPLAY, (3, 2), capacity=1)
    rules.check_any_scale(student, REPLAY)


@number(19)
@weight(0.5)
@tags("experience_replay", "greedy", "exploration")
def test_action_rules(student: Student) -> None:
    """The agent keeps epsilon as given, and breaks ties at random."""
    rules.check_action_rules(student, REPLAY)
