"""Hidden checks for dyna_q_plus.py."""

from collections import Counter
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import (
    Call,
    Failure,
    Student,
    describe,
    do,
    expect_frequencies,
    new,
    same,
    show,
)

from ..oracles import rules
from ..oracles.dyna_plus import expect_legal_dyna_plus
from ..shared.answers import as_pair_list
from ..shared.inputs import edge_alphas, edge_gammas, fraction, mild_reward, shapes
from . import cases
from .cases import NO_BONUS, NO_PLANNING, WITH_BONUS, walks

# Values that collide when they are hashed, rounded, narrowed or joined into one key.
STATES = [0, 1, 11, 2, 1000]
REWARDS = [-1.0, 0.0, 3, 0.1, 0.1 + 1e-7, 1e9 + 0.5]


def expect_model(student: Student, n_actions: int, steps: list[Call]) -> None:
    """After these steps on a new model, every question has the right answer."""
    latest = {step.args[:2]: step.args[2:] for step in steps if step.name == "update"}
    pairs = [(s, a) for s in sorted({int(s) for s, _ in latest}) for a in range(n_actions)]
    asked: list[tuple[Call, Any]] = []
    for s, a in pairs:
        *sample, time = latest.get((s, a), (s, 0.0, False, 0))
        asked += [(do("predict", s, a), tuple(sample)), (do("last_tried", s, a), time)]
    asked.append((do("pairs"), pairs))
    steps = [new("LastOutcomeModel", n_actions), *steps]
    *answers, listed = student.script(*steps, *(question for question, _ in asked))[len(steps) :]
    answers.append(sorted(as_pair_list(student, listed)))
    for (question, want), got in zip(asked, answers, strict=True):
        if not same(got, want, 1e-12):
            raise Failure(
                f"{describe([question])} gives the wrong answer.",
                After=describe(steps),
                Expected=show(want),
                Yours=show(got),
            )


@number(17)
@weight(2)
@tags("LastOutcomeModel", "pairs", "prediction", "untried", "times")
@settings(max_examples=12)
@given(updates=st.integers(1, 15), variety=st.integers(1, len(STATES)), n_actions=st.integers(1, 5))
@example(updates=40, variety=3, n_actions=1)
@example(updates=60, variety=2, n_actions=3)
@example(updates=30, variety=len(STATES), n_actions=12)
def test_model_stays_current(student: Student, updates: int, variety: int, n_actions: int) -> None:
    """The model is right after any mix of updates and questions."""
    random, steps = student.random, []
    for time in sorted(random.sample(range(1, 3 * updates), updates)):
        index = random.choice((int, np.int64))
        s, a = index(random.choice(STATES[:variety])), index(random.randrange(n_actions))
        sample = index(random.choice(STATES)), random.choice(REWARDS), random.random() < 0.4
        steps.append(do("update", s, a, *sample, time))
        question = do(random.choice(["predict", "last_tried"]), s, random.randrange(n_actions))
        steps += random.choice([[], [do("pairs")], [question]])
    expect_model(student, n_actions, steps)


@number(18)
@weight(1)
@tags("LastOutcomeModel", "pairs", "prediction", "untried", "times")
def test_model_forgets_nothing(student: Student) -> None:
    """The model keeps every pair, however many there are and however old."""
    r = mild_reward(student.random)
    steps = [do("update", s, s % 2, s + 1, r + s, False, 1 + 997 * s) for s in range(300)]
    expect_model(student, 2, steps)


@number(19)
@weight(3)
@tags("dyna_q_plus", "planning", "update", "endings", "greedy", "bonus")
@settings(max_examples=12)
@given(
    shape=shapes,
    alpha=edge_alphas,
    gamma=edge_gammas,
    epsilon=st.sampled_from([0.5, 0.0, 1.0]),
    kappa=st.sampled_from([0.5, 0.0, 0.001, 3.0]),
)
@example(shape=(3, 3), alpha=0.0, gamma=0.9, epsilon=0.5, kappa=0.5)
@example(shape=(3, 3), alpha=1.0, gamma=1.0, epsilon=0.5, kappa=0.0)
@example(shape=(2, 3), alpha=0.6, gamma=0.9, epsilon=0.0, kappa=3.0)
@example(shape=(4, 2), alpha=0.3, gamma=0.8, epsilon=1.0, kappa=0.0001)
@example(shape=(5, 4), alpha=0.3, gamma=0.8, epsilon=0.5, kappa=0.7)
def test_every_step_is_legal(
    student: Student,
    shape: tuple[int, int],
    alpha: float,
    gamma: float,
    epsilon: float,
    kappa: float,
) -> None:
    """On generated MDPs, every step and update is one that the rules allow."""
    chosen = {"alpha": alpha, "gamma": gamma, "epsilon": epsilon, "kappa": kappa}
    expect_legal_dyna_plus(rules.generated_run(student, WITH_BONUS, shape, 6, **chosen))


@number(20)
@weight(1)
@tags("dyna_q_plus", "planning", "randomness", "update")
def test_planning_draws_afresh(student: Student) -> None:
    """Each planning step draws its own pair from rng, with replacement."""
    counts = cases.planned(student, (3, 1), [[1] + [0] * 100], planning_steps=2)[1:]
    expect_frequencies(
        Counter(counts[:, 0, 0].tolist()),
        {0: 0.25, 1: 0.5, 2: 0.25},
        "With two pairs and two planning steps, a pair is planned 0, 1 or 2 times with the wrong "
        "chances.",
    )
    first, second = (cases.planned(student, (5, 1), [[0, 1, 2, 3] * 3], 30) for _ in range(2))
    if (first == second).all():
        raise Failure(
            "Runs with different rng seeds plan the same pairs, so rng is not being used."
        )


@number(21)
@weight(2)
@tags("dyna_q_plus", "episodes", "planning", "update", "bonus")
def test_long_run(student: Student) -> None:
    """The clock and the bonus keep growing in long runs, and numbers may be huge or tiny."""
    rules.check_any_scale(student, NO_BONUS, updates=2, planning_steps=1)
    world = walks((3, 1), [[1] + [0] * 1030, *[[0]] * 110], mild_reward(student.random))
    q = np.array([[20.0], [1.0], [0.0]])
    expect_legal_dyna_plus(WITH_BONUS.play(student, world, q, kappa=fraction(student.random)))


@number(22)
@weight(1)
@tags("dyna_q_plus", "planning", "update")
def test_much_planning(student: Student) -> None:
    """Planning reaches old and new pairs alike, and each update sees the last."""
    counts = cases.planned(student, (2, 12), [[0]], 1100)
    cases.expect_total(counts, 1100)
    expect_frequencies(
        dict(enumerate(counts[0, 0].tolist())),
        dict.fromkeys(range(12), 1 / 12),
        "Planning picks the 12 actions of the one known state with the wrong chances.",
    )
    counts = cases.planned(student, (121, 2), [[*range(120), *[0] * 30]], 20)
    cases.expect_total(counts, 20)
    late = counts[120:, :120]
    expect_frequencies(
        dict(enumerate(late.sum(axis=0).reshape(3, -1).sum(axis=1).tolist())),
        dict.fromkeys(range(3), 1 / 3),
        "Of 120 states, planning picks the first, second and last third with the wrong chances.",
    )
    # After the last step, only updates that build on each other carry its reward back to state 0.
    r = mild_reward(student.random)
    chosen = {"planning_steps": 300, "alpha": 1.0, "gamma": 0.5}
    arena = NO_BONUS.play(student, walks((4, 1), [[0, 1, 2]], r), np.zeros((4, 1)), **chosen)
    headline = f"In a corridor of three steps that each pay {show(r)}, planning should find Q*."
    student.expect(arena.q[:, 0], [1.75 * r, 1.5 * r, r, 0], headline)


@number(23)
@weight(1)
@tags("dyna_q_plus", "greedy", "exploration")
def test_action_rules(student: Student) -> None:
    """Dyna-Q+ keeps epsilon as given, and breaks ties at random."""
    rules.check_action_rules(student, NO_PLANNING)
