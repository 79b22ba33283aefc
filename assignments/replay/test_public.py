"""Public checks for replay.py."""

from collections import Counter
from itertools import chain

from gradescope_utils.autograder_utils.decorators import number, tags, weight

from bellmark.kit.stats import expect_frequencies
from bellmark.kit.student import Student, describe, do

from ..shared import agents, replaying
from ..shared.buffers import distinct, seeded_draws
from ..shared.seeds import expect_seeded
from .cases import REPLAY, as_transitions, drawn, expect_held, filled


@number(1)
@weight(1.5)
@tags("ReplayBuffer")
def test_keeps_transitions(student: Student) -> None:
    """A buffer with room keeps all it is given, and shares nothing."""
    a, b, c = distinct(student.random, 3)
    for given in ([], [a], [a, b, c], [a, b, a]):
        expect_held(student, filled(9, given), given)
    other = [step.on("other") for step in filled(9, [b, c])]
    expect_held(student, [*filled(9, [a]), *other], [a])


@number(2)
@weight(2)
@tags("ReplayBuffer")
def test_drops_the_oldest(student: Student) -> None:
    """A full buffer drops its oldest transition, and only then."""
    for capacity in (3, 1):
        given = distinct(student.random, 2 * capacity + 2)
        for count in range(capacity, len(given) + 1):
            expect_held(student, filled(capacity, given[:count]), given[count - capacity : count])


@number(3)
@weight(2)
@tags("ReplayBuffer.sample")
def test_sample(student: Student) -> None:
    """Draws are uniform, with replacement, and leave the buffer unchanged."""
    given = distinct(student.random, 3)
    script = filled(9, given)
    for count, times in [(1, 300), (7, 60), (0, 1)]:
        counts = Counter(chain(*drawn(student, script, count, times)))
        headline = f"sample({count}, rng) draws with the wrong chances."
        expect_frequencies(counts, dict.fromkeys(given, 1 / 3), headline, After=describe(script))
    pairs = Counter(len(set(batch)) for batch in drawn(student, script, 2, 200))
    headline = "Two draws should give 1 or 2 different transitions, as independent draws do."
    expect_frequencies(pairs, {1: 1 / 3, 2: 2 / 3}, headline, After=describe(script))
    ask = do("transitions")
    *_, before, _, after = student.script(*script, ask, do("sample", 2, student.rng()), ask)
    held, left = sorted(as_transitions(before)), sorted(as_transitions(after))
    student.expect(left, held, "sample changed what the buffer holds.")


@number(4)
@weight(0.5)
@tags("ReplayBuffer.sample")
def test_draws_follow_the_seed(student: Student) -> None:
    """Equal seeds give equal draws."""
    script = filled(9, distinct(student.random, 4))
    runs = seeded_draws(student, script, lambda rng: do("sample", 2, rng).times(15))
    expect_seeded(runs, "draws")


@number(5)
@weight(1.5)
@tags("experience_replay")
def test_replay_steps(student: Student) -> None:
    """Each step is followed by replay_steps updates, and each sees the last."""
    replaying.check_replay_steps(student, REPLAY)


@number(6)
@weight(1.5)
@tags("experience_replay")
def test_replays_the_past(student: Student) -> None:
    """Steps of this episode and of earlier ones are replayed alike."""
    stays = student.random.randint(5, 8)
    paths = [[1], [2, *[0] * stays]]
    replaying.expect_shares(
        replaying.replay_counts(student, REPLAY, paths, replay_steps=400)[-1],
        {0: stays / (stays + 2), 1: 1 / (stays + 2), 2: 1 / (stays + 2)},
        "After the last step, the states",
        f"two episodes, through the states {paths[0]} and {paths[1]}, and room for every step",
    )
    replaying.check_news_travels_back(student, REPLAY)


@number(7)
@weight(1)
@tags("experience_replay")
def test_capacity(student: Student) -> None:
    """The agent replays only the latest steps that fit its capacity."""
    replaying.check_capacity(student, REPLAY)


@number(8)
@weight(0.5)
@tags("experience_replay")
def test_ways_to_end(student: Student) -> None:
    """In replay too, termination ends the future and a time limit does not."""
    agents.check_endings(student, REPLAY)


@number(9)
@weight(0.5)
@tags("experience_replay")
def test_choices(student: Student) -> None:
    """The agent acts epsilon-greedily on the table that replay left."""
    replaying.check_choices(student, REPLAY)


@number(10)
@weight(0.5)
@tags("experience_replay")
def test_episodes(student: Student) -> None:
    """The agent runs exactly the episodes asked for, one reset each."""
    agents.check_episodes(student, REPLAY)


@number(11)
@weight(0.5)
@tags("experience_replay")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal runs of experience replay."""
    replaying.check_same_seed(student, REPLAY)
