"""Public checks for dyna_q_plus.py."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight

from bellmark.kit.stats import expect_frequencies
from bellmark.kit.student import Student, do, new

from ..shared import agents
from ..shared.answers import as_pair_list
from ..shared.compare import expect_reference_run
from ..shared.inputs import fraction, mild_reward, reward
from . import cases
from .cases import NO_BONUS, NO_PLANNING, WITH_BONUS, expect_sample, walks


@number(1)
@weight(1.5)
@tags("LastOutcomeModel")
def test_pairs(student: Student) -> None:
    """A model lists every action of the states that it has acted in."""
    s, other = student.random.sample(range(9), 2)
    n = student.random.randint(3, 4)
    steps = [new("LastOutcomeModel", n), do("pairs")]
    known: set[int] = set()
    for time, pair in enumerate([(s, 1), (other, 0), (s, 1), (s, 0), None], 1):
        got = sorted(as_pair_list(student, student.script(*steps)[-1]))
        want = [(state, a) for state in sorted(known) for a in range(n)]
        student.expect(got, want, "pairs gives the wrong list (in any order).")
        if pair:
            steps += [do("update", *pair, 9, 1.0, False, time), do("pairs")]
            known.add(pair[0])


@number(2)
@weight(2)
@tags("LastOutcomeModel")
def test_last_outcome(student: Student) -> None:
    """A pair predicts its latest sample, whole."""
    first, second, third = (
        (s_next, reward(student.random), s_next == 2)
        for s_next in student.random.sample([1, 2, 3], 3)
    )
    steps = [new("LastOutcomeModel", 2)]
    for time, sample in enumerate([first, first, second, third], 1):
        steps += [do("update", 0, 1, *sample, time), do("predict", 0, 1)]
        expect_sample(student, student.script(*steps)[-1], sample, "The prediction is wrong.")
    got = student.script(*steps, do("update", 0, 0, *first, 5), do("predict", 0, 1))[-1]
    expect_sample(student, got, third, "Trying one action changed another's prediction.")


@number(3)
@weight(1)
@tags("LastOutcomeModel")
def test_untried_actions(student: Student) -> None:
    """An untried action stays in place for nothing, and was last tried at time 0."""
    s, time = student.random.randint(1, 8), student.random.randint(2, 50)
    steps = [new("LastOutcomeModel", 3), do("update", s, 1, 9, 2.5, True, time)]
    for a in (0, 2):
        got = student.script(*steps, do("predict", s, a))[-1]
        expect_sample(student, got, (s, 0.0, False), "An untried action's prediction is wrong.")
        got = student.script(*steps, do("last_tried", s, a))[-1]
        student.expect(got, 0, "An untried action has the wrong time.")


@number(4)
@weight(1)
@tags("LastOutcomeModel")
def test_last_tried(student: Student) -> None:
    """Each pair keeps the time of its latest update."""
    times = sorted(student.random.sample(range(2, 90), 4))
    steps = [new("LastOutcomeModel", 2)]
    for pair, time in zip([(0, 1), (1, 1), (0, 1), (0, 0)], times, strict=True):
        steps.append(do("update", *pair, 2, 1.0, False, time))
    for pair, time in zip([(1, 1), (0, 1), (0, 0)], times[1:], strict=True):
        got = student.script(*steps, do("predict", *pair), do("last_tried", *pair))[-1]
        student.expect(got, time, "last_tried gives the wrong time.")


@number(5)
@weight(0.5)
@tags("LastOutcomeModel")
def test_two_models(student: Student) -> None:
    """Two models share nothing."""
    r, time = mild_reward(student.random), student.random.randint(1, 90)
    *_, sample, tried = student.script(
        new("LastOutcomeModel", 1).on("first"),
        do("update", 0, 0, 1, r, False, time).on("first"),
        new("LastOutcomeModel", 1).on("second"),
        do("update", 0, 0, 2, r + 1, False, time + 1).on("second"),
        do("predict", 0, 0).on("first"),
        do("last_tried", 0, 0).on("first"),
    )
    student.expect([sample, tried], [(1, r, False), time], "The second model changed the first.")


@number(6)
@weight(1.5)
@tags("dyna_q_plus")
def test_without_planning(student: Student) -> None:
    """With no planning steps, Dyna-Q+ is Q-learning, whatever kappa is."""
    agents.check_fresh_choice(student, NO_PLANNING, kappa=50.0)
    agents.check_marshmallows(student, NO_PLANNING, kappa=50.0)


@number(7)
@weight(1.5)
@tags("dyna_q_plus")
def test_planning_steps(student: Student) -> None:
    """Each real step is followed by the given number of planning updates."""
    for planning_steps in (1, student.random.randint(2, 5)):
        settings = agents.varied(student, NO_BONUS) | {"planning_steps": planning_steps}
        # With one pair, planning has no choice to make. Its sample changes as the episode ends.
        world = walks((2, 1), [[0, 0, 0], [0, 0]], mild_reward(student.random))
        arena = NO_BONUS.play(student, world, np.array([[60.0], [0.0]]), **settings)
        expect_reference_run(student, NO_BONUS, arena, f"{planning_steps=}")


@number(8)
@weight(1)
@tags("dyna_q_plus")
def test_planning_is_uniform(student: Student) -> None:
    """Planning picks uniformly among the model's pairs, tried or not."""
    planning_steps = student.random.randint(55, 65)
    counts = cases.planned(student, (3, 3), [[1, 0, 0], [0] * 14], planning_steps)
    cases.expect_total(counts, planning_steps)
    totals = counts[3:].sum(axis=0)
    expect_frequencies(
        {(s, a): int(totals[s, a]) for s, a in np.argwhere(totals > 0).tolist()},
        {(s, a): 1 / 6 for s in range(2) for a in range(3)},
        "In the second episode, planning picks the pairs with the wrong chances.",
        Given="three actions; an episode through the states [1, 0, 0], then one in state 0 alone",
    )


@number(9)
@weight(1.5)
@tags("dyna_q_plus")
def test_bonus(student: Student) -> None:
    """Planning adds kappa * sqrt(tau) to the reward."""
    world = walks((4, 1), [[0, 1, 2, 2, 2, 1, 2]], mild_reward(student.random))
    cases.expect_bonuses(cases.settled(student, world, (4, 1), fraction(student.random)))


@number(10)
@weight(1)
@tags("dyna_q_plus")
def test_bonus_in_later_episodes(student: Student) -> None:
    """The clock runs on across episodes, and a last step earns a bonus too."""
    world = walks((4, 1), [[0, 1], [2, 2], [0]], mild_reward(student.random))
    cases.expect_bonuses(cases.settled(student, world, (4, 1), fraction(student.random)))


@number(11)
@weight(0.5)
@tags("dyna_q_plus")
def test_bonus_when_untried(student: Student) -> None:
    """An untried action's bonus grows from the start of the call."""
    world = walks((3, 2), [[0, 1, 1, 1]], mild_reward(student.random))
    arena = cases.settled(student, world, (3, 2), fraction(student.random))
    a = 1 - arena.steps[0].a
    for now, after in enumerate(arena.tables_after(), 1):
        cases.expect_bonus(arena, now, (0, a), 0, 0.0, after[0, a])


@number(12)
@weight(0.5)
@tags("dyna_q_plus")
def test_ways_to_end(student: Student) -> None:
    """In planning too, termination ends the future and a time limit does not."""
    agents.check_endings(student, NO_BONUS)


@number(13)
@weight(0.5)
@tags("dyna_q_plus")
def test_choices(student: Student) -> None:
    """Dyna-Q+ acts epsilon-greedily on the table that planning left."""
    agents.check_choice_after_planning(student, NO_BONUS, planning_steps=80)
    agents.check_exploration(student, NO_PLANNING)


@number(14)
@weight(0.5)
@tags("dyna_q_plus")
def test_episodes(student: Student) -> None:
    """Dyna-Q+ runs exactly the episodes asked for, one reset each."""
    agents.check_episodes(student, NO_BONUS)


@number(15)
@weight(0.5)
@tags("dyna_q_plus")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal runs of Dyna-Q+."""
    agents.check_same_seed(student, WITH_BONUS)
