"""Hidden checks for policy_evaluation.py."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Student

from ..oracles.returns import discounted, first_visit_means, mean_return
from ..shared.inputs import edge_gammas, reward, shapes
from .cases import Stage, endings, episode, expect_result, follow, generated, staged
from .test_public import HEADLINES, expect_episode

ORACLES = {"evaluate_policy": mean_return, "first_visit_values": first_visit_means}


def expect_replay(student: Student, name: str, stage: Stage, gamma: float) -> None:
    got = follow(student, name, stage, gamma=gamma)
    expect_result(stage, got, ORACLES[name](stage.episodes(), gamma), HEADLINES[name])


def check_long_runs(student: Student, name: str) -> None:
    """Many episodes, most of them from one state, and one whose only reward comes late."""
    starts = [*student.random.choices(range(6), k=20), *[3] * 110]
    short = [episode([s], [reward(student.random)]) for s in starts]
    expect_replay(student, name, staged(short), 0.5)
    late = episode([0] * 1000 + [1] * 10, [0] * 1009 + [reward(student.random)])
    expect_replay(student, name, staged([late]), 0.999)


@number(10)
@weight(1)
@tags("returns_to_go", "returns", "edges")
@settings(max_examples=10)
@given(length=st.integers(0, 8), gamma=edge_gammas)
@example(length=3, gamma=0.0)
@example(length=150, gamma=1.0)
def test_any_returns(student: Student, length: int, gamma: float) -> None:
    """Returns are right for generated rewards, large and small."""
    scale = student.random.choice([1, 1e-4, 100])
    rewards = [scale * reward(student.random) * student.random.randint(0, 2) for _ in range(length)]
    want = [discounted(rewards[t:], gamma) for t in range(length)]
    got = student.call("returns_to_go", rewards, gamma)
    student.expect(got, want, "returns_to_go gives the wrong returns.")


@number(11)
@weight(0.5)
@tags("returns_to_go", "edges")
def test_returns_of_a_long_episode(student: Student) -> None:
    """Returns stay right where gamma to the power of the step underflows."""
    r = reward(student.random)
    want = [r * 2 * (1 - 0.5 ** (1100 - t)) for t in range(1100)]
    got = student.call("returns_to_go", [r] * 1100, 0.5)
    last = got[-3:] if isinstance(got, (list, np.ndarray)) else got
    student.expect(last, want[-3:], "The last three of 1,100 returns are wrong.")
    student.expect(got, want, "The returns of 1,100 rewards are wrong.")


@number(12)
@weight(1)
@tags("play_episode", "record", "episodes")
def test_any_episode(student: Student) -> None:
    """Episodes are recorded whole, on generated MDPs and however long."""
    for shape in [(1, 1), (2, 1), (3, 3), (5, 4), (40, 7)]:
        expect_episode(student, generated(student, shape, 1))
    states = student.random.choices(range(6), k=2050)
    expect_episode(student, staged([episode(states, [s - 2.5 for s in states])]))


@number(13)
@weight(1.5)
@tags("evaluate_policy", "means")
@settings(max_examples=10)
@given(shape=shapes, episodes=st.integers(1, 5), gamma=edge_gammas)
@example(shape=(3, 2), episodes=4, gamma=0.0)
@example(shape=(3, 2), episodes=4, gamma=1.0)
def test_any_score(student: Student, shape: tuple[int, int], episodes: int, gamma: float) -> None:
    """On generated MDPs, the score is the mean return of what was played."""
    expect_replay(student, "evaluate_policy", generated(student, shape, episodes), gamma)


@number(14)
@weight(0.5)
@tags("evaluate_policy", "means", "episodes")
def test_long_scores(student: Student) -> None:
    """The score is right over many episodes, and for a late reward."""
    check_long_runs(student, "evaluate_policy")


@number(15)
@weight(1)
@tags("first_visit_values", "means", "visits")
@settings(max_examples=10)
@given(shape=shapes, episodes=st.integers(1, 5), gamma=edge_gammas)
@example(shape=(3, 2), episodes=4, gamma=0.0)
@example(shape=(3, 2), episodes=5, gamma=0.5)
def test_any_values(student: Student, shape: tuple[int, int], episodes: int, gamma: float) -> None:
    """On generated MDPs, the values are the first-visit means."""
    expect_replay(student, "first_visit_values", generated(student, shape, episodes), gamma)


@number(16)
@weight(0.5)
@tags("first_visit_values", "means", "episodes")
def test_long_values(student: Student) -> None:
    """The values are right in long runs, and however episodes end."""
    check_long_runs(student, "first_visit_values")
    expect_replay(student, "first_visit_values", staged(endings(student), strict=True), 0.5)
