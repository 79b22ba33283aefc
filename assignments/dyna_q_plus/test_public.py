"""Public checks for dyna_q_plus.py."""

import math

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Failure, Student, do, expect_frequencies, new, show, show_named

from ..shared import agents
from ..shared.answers import as_pair_list, listed
from ..shared.compare import expect_reference_run
from ..shared.inputs import fraction, mild_reward, reward
from ..shared.worlds import bandit
from . import cases
from .cases import NO_BONUS, NO_PLANNING, WITH_BONUS, expect_sample, walks


@number(1)
@weight(1.5)
@tags("LastOutcomeModel", "pairs")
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
@tags("LastOutcomeModel", "prediction")
def test_last_outcome(student: Student) -> None:
    """A pair predicts its latest sample, whole."""
    first, second, third = (
        (s_next, reward(student.random), s_next == 2)
        for s_next in student.random.sample([1, 2, 3], 3)
    )
    whole = (0, student.random.randint(1, 5), False)  # its reward is an integer
    steps = [new("LastOutcomeModel", 2)]
    for time, sample in enumerate([whole, first, first, second, third], 1):
        steps += [do("update", 0, 1, *sample, time), do("predict", 0, 1)]
        expect_sample(student, student.script(*steps)[-1], sample, "The prediction is wrong.")
    got = student.script(*steps, do("update", 0, 0, *first, 6), do("predict", 0, 1))[-1]
    expect_sample(student, got, third, "Trying one action changed another's prediction.")


@number(3)
@weight(1)
@tags("LastOutcomeModel", "untried")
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
@tags("LastOutcomeModel", "times")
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
@tags("LastOutcomeModel", "prediction")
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
@tags("dyna_q_plus", "update", "greedy", "endings")
def test_without_planning(student: Student) -> None:
    """With no planning steps, Dyna-Q+ is Q-learning, whatever kappa is.

    Its greedy actions and its table are compared with Q-learning's, step by step: where each
    update changes the best action, on Marshmallows, and where every value is negative.
    """
    agents.check_fresh_choice(student, NO_PLANNING, kappa=50.0)
    agents.check_marshmallows(student, NO_PLANNING, kappa=50.0)
    agents.check_negative_values(student, NO_PLANNING)


@number(7)
@weight(1.5)
@tags("dyna_q_plus", "planning", "update", "endings")
def test_planning_steps(student: Student) -> None:
    """Each real step is followed by the given number of planning updates."""
    for planning_steps in (1, student.random.randint(2, 5)):
        chosen = agents.varied(student, NO_BONUS) | {"planning_steps": planning_steps}
        # With one pair, planning has no choice to make. Its sample changes as the episode ends.
        world = walks((2, 1), [[0, 0, 0], [0, 0]], mild_reward(student.random))
        arena = NO_BONUS.play(student, world, np.array([[60.0], [0.0]]), **chosen)
        expect_reference_run(student, NO_BONUS, arena, f"{planning_steps=}")
    # Again, where every value is negative and the reward is an integer.
    world = walks((2, 1), [[0, 0]], -student.random.randint(1, 5))
    arena = NO_BONUS.play(student, world, np.array([[-7.5], [0.0]]), planning_steps=2)
    expect_reference_run(student, NO_BONUS, arena, "negative values")


@number(8)
@weight(1)
@tags("dyna_q_plus", "planning", "update")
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
        Given="three actions, of which action 0 has the highest value; an episode through the "
        "states [1, 0, 0], then one in state 0 alone",
    )


@number(9)
@weight(1)
@tags("dyna_q_plus", "bonus", "planning", "update")
def test_bonus(student: Student) -> None:
    """Planning adds kappa * sqrt(tau) to the reward."""
    # With gamma 0 and enough planning, an entry settles at its reward plus its bonus.
    r = student.random.randint(1, 5)  # an integer, as many environments pay
    world = walks((4, 1), [[0, 1, 2, 2, 2, 1, 2]], r)
    cases.expect_bonuses(cases.settled(student, world, (4, 1), fraction(student.random)))


@number(10)
@weight(1)
@tags("dyna_q_plus", "bonus", "planning", "update")
def test_bonus_in_later_episodes(student: Student) -> None:
    """The clock runs on across episodes, and a last step earns a bonus too."""
    world = walks((4, 1), [[0, 1], [2, 2], [0]], mild_reward(student.random))
    cases.expect_bonuses(cases.settled(student, world, (4, 1), fraction(student.random)))


@number(11)
@weight(0.5)
@tags("dyna_q_plus", "bonus", "planning", "update")
def test_bonus_when_untried(student: Student) -> None:
    """An untried action's bonus grows from the start of the call."""
    world = walks((3, 2), [[0, 1, 1, 1]], mild_reward(student.random))
    arena = cases.settled(student, world, (3, 2), fraction(student.random))
    a = 1 - arena.steps[0].a
    for now, after in enumerate(arena.tables_after(), 1):
        cases.expect_bonus(arena, now, (0, a), 0, 0.0, after[0, a])


@number(12)
@weight(0.5)
@tags("dyna_q_plus", "endings", "update", "planning")
def test_ways_to_end(student: Student) -> None:
    """In planning too, termination ends the future and a time limit does not."""
    agents.check_endings(student, NO_BONUS)


@number(13)
@weight(0.5)
@tags("dyna_q_plus", "greedy", "exploration")
def test_choices(student: Student) -> None:
    """Dyna-Q+ acts epsilon-greedily on the table that planning left.

    First, an action that is still best after its real update falls behind in planning. Then the
    values are held still, and the actions are counted over many episodes.
    """
    agents.check_choice_after_planning(student, NO_BONUS, planning_steps=80)
    agents.check_exploration(student, NO_PLANNING)


@number(14)
@weight(0.5)
@tags("dyna_q_plus", "episodes")
def test_episodes(student: Student) -> None:
    """Dyna-Q+ runs exactly the episodes asked for, one reset each.

    It is asked for one episode, for several and for none, and then for one of 260 steps.
    """
    agents.check_episodes(student, NO_BONUS)


@number(15)
@weight(0.5)
@tags("dyna_q_plus", "randomness")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal runs of Dyna-Q+.

    It plays the same episodes, full of ties, with one seed, that seed again, and another.
    """
    agents.check_same_seed(student, WITH_BONUS)


@number(16)
@weight(0.5)
@tags("dyna_q_plus", "bonus", "planning", "update")
@settings(max_examples=4)
@given(patience=st.integers(1, 5), kappa=st.sampled_from([1.0, 0.25, 0.001]))
@example(patience=3, kappa=0.5)
def test_curiosity_wins(student: Student, patience: int, kappa: float) -> None:
    """However good the known action is, a greedy agent comes to try the other."""
    # Action 0 pays more than the bonus of action 1, until that has waited over `patience` steps.
    pay = kappa * math.sqrt(patience + student.random.uniform(0.2, 0.8))
    world = bandit([pay, 0.0], episodes=1, length=patience + 2)
    # At alpha 1 one update settles a pair. Planning misses one of two with a chance of 1e-12.
    chosen = {"planning_steps": 40, "alpha": 1.0, "gamma": 0.0, "epsilon": 0.0, "kappa": kappa}
    arena = WITH_BONUS.play(student, world, np.array([[pay, 0.0], [0.0, 0.0]]), **chosen)
    actions, want = [step.a for step in arena.steps], [0] * (patience + 1) + [1]
    if actions != want:
        raise Failure(
            f"Action 0 pays {show(pay)}, and action 1 has never been tried. After step "
            f"{patience + 1} its bonus is higher than that, so it should be tried next.",
            Given=show_named(**chosen) + ", and one state",
            Expected=f"the actions {show(want)}",
            Yours=f"the actions {show(actions)}, ending with q[0] = {show(arena.q[0])}",
        )


@number(24)
@weight(0)
@tags("LastOutcomeModel", "prediction")
def test_remembers(student: Student) -> None:
    """Pairs that keep leading to one state come to predict it."""
    ends = student.random.sample(range(20, 90), 2)
    updates = [do("update", t % 2, 0, ends[t % 2], 1.0, False, t + 1) for t in range(4)]
    for s, s_next in enumerate(ends):
        got = listed(student.script(new("LastOutcomeModel", 2), *updates, do("predict", s, 0))[-1])
        if type(got) is not list or s_next not in got:
            raise student.failure(f"The prediction should hold state {s_next}.", Yours=show(got))


@number(25)
@weight(0)
@tags("dyna_q_plus", "update", "episodes")
def test_learns(student: Student) -> None:
    """Dyna-Q+ carries a reward back to the steps that led to it."""
    agents.check_learns(student, NO_BONUS)


@number(26)
@weight(0)
@tags("dyna_q_plus", "planning")
def test_plans(student: Student) -> None:
    """Planning reaches a step that is not taken again."""
    agents.check_plans(student, NO_BONUS, planning_steps=60)
