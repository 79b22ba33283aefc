"""Public checks for policy_evaluation.py."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import given, settings
from hypothesis import strategies as st

from bellmark.checks import Student, as_number, same, show
from rl_lab import timed_marshmallows

from ..shared.answers import listed
from ..shared.inputs import fraction, mild_reward, reward
from ..shared.worlds import Episode, sampled, scripted
from .cases import LONG, Stage, endings, episode, expect_result, follow, record, staged
from .tape import Tape

HEADLINES = {
    "evaluate_policy": "evaluate_policy should return the mean of the episodes' returns.",
    "first_visit_values": "first_visit_values should give each state's mean first-visit return.",
}


def expect_returns(student: Student, rewards: list[float], gamma: float) -> None:
    got = student.call("returns_to_go", rewards, gamma)
    want = student.expected(f"{rewards}, gamma = {gamma}", got)
    student.expect(got, want, "returns_to_go gives the wrong returns.")


def paths(student: Student, *visits: Sequence[int]) -> list[Episode]:
    """Episodes through these states, which all finish in state 5."""
    return [episode(path, [mild_reward(student.random) for _ in path], 5) for path in visits]


def expect_estimate(student: Student, name: str, stage: Stage, gamma: float) -> None:
    got = follow(student, name, stage, gamma=gamma)
    label = f"call {student.calls}"
    want: Any = student.expected(label, list(got.items()) if isinstance(got, dict) else got)
    expect_result(stage, got, dict(want) if isinstance(want, list) else want, HEADLINES[name])


def expect_episode(student: Student, stage: Stage) -> None:
    """`follow` checks each action against the policy, and the stage records each step."""
    got = follow(student, "play_episode", stage)
    headline = "play_episode should return the state and the reward of each step."
    expect_result(stage, got, record(stage.steps), headline)


def integer_episodes(student: Student) -> Stage:
    """The rewards are of type int. At gamma 0.25, neither returns nor their means are whole."""
    odd = 2 * student.random.randint(1, 9) + 1
    return staged([episode([0, 1], [2, odd], end=5), episode([0, 1], [3, odd], end=5)])


@number(1)
@weight(0.5)
@tags("returns_to_go", "returns")
def test_returns(student: Student) -> None:
    """Each step's return is the discounted sum from that step on."""
    expect_returns(student, [1.0, 0.0, 8.0], 0.5)
    for length in (1, 2, 5):
        rewards = [reward(student.random) for _ in range(length)]
        expect_returns(student, rewards, fraction(student.random))


@number(2)
@weight(0.5)
@tags("returns_to_go", "edges")
def test_return_edges(student: Student) -> None:
    """Returns are right for gamma 0 and 1, and the rewards stay unchanged."""
    rewards: list[float] = [*student.random.sample(range(1, 20, 2), 4)]  # odd, and of type int
    for gamma in (0.0, 1.0, 0.25):
        expect_returns(student, rewards, gamma)
        for changed in student.changed:
            student.expect(changed, rewards, "returns_to_go changed the rewards.")
    expect_returns(student, [], 0.5)


@number(3)
@weight(0.5)
@tags("returns_to_go", "returns")
@settings(max_examples=8)
@given(
    values=st.lists(st.integers(-9, 9), min_size=2, max_size=6),
    gamma=st.sampled_from([0.5, 0.25, 0.9]),
)
def test_td_errors_cancel(student: Student, values: list[int], gamma: float) -> None:
    """If every TD error along an episode is 0, the returns are the values themselves."""
    # These rewards make r + gamma * v_next - v zero at each step, with a value of 0 at the end.
    rewards = [v - gamma * v_next for v, v_next in zip(values, [*values[1:], 0], strict=True)]
    got = student.call("returns_to_go", rewards, gamma)
    student.expect(got, values, "returns_to_go gives the wrong returns.")


@number(4)
@weight(1.5)
@tags("play_episode", "record")
def test_episode(student: Student) -> None:
    """An episode follows the policy, and each step is recorded."""
    for path in ([0, 2], [0], [0, 1, 1, 4, 3, 1, 2]):
        expect_episode(student, staged(paths(student, path)))
    expect_episode(student, staged([episode([3, 1, 0, 2], [-1.5, 0, reward(student.random), 0])]))


@number(5)
@weight(1)
@tags("play_episode", "episodes")
def test_ways_to_end(student: Student) -> None:
    """One plain reset starts an episode, and only the two flags end it."""
    for one in endings(student):
        expect_episode(student, staged([one], strict=True))
    expect_episode(student, staged([episode([0] * LONG, [1.0] * LONG)]))  # nothing else ends it


@number(6)
@weight(1.5)
@tags("evaluate_policy", "means")
def test_mean_return(student: Student) -> None:
    """A policy's score is the mean discounted return of its episodes."""
    for visits in ([[0, 1, 2]], [[0, 1, 2], [0]], [[0, 1], [0, 3, 1, 4], [0], [0, 2, 1]]):
        stage = staged(paths(student, *visits))
        expect_estimate(student, "evaluate_policy", stage, fraction(student.random))
    expect_estimate(student, "evaluate_policy", integer_episodes(student), 0.25)
    mdp = timed_marshmallows()
    stage = Stage(sampled(mdp, 6, student.random, both_flags=True), np.zeros(mdp.shape))
    expect_estimate(student, "evaluate_policy", stage, 1.0)


@number(7)
@weight(0.5)
@tags("evaluate_policy", "episodes")
def test_episode_count(student: Student) -> None:
    """Exactly the episodes asked for are played, however they end."""
    for count in (1, student.random.randint(12, 20)):
        stage = staged(paths(student, [0]) * count, strict=True)
        expect_estimate(student, "evaluate_policy", stage, 1.0)
    expect_estimate(student, "evaluate_policy", staged(endings(student), strict=True), 1.0)


@number(8)
@weight(1)
@tags("first_visit_values", "means")
def test_state_values(student: Student) -> None:
    """Each state acted in gets the mean of the returns that followed it."""
    for visits in ([[0, 1, 2]], [[0, 1, 2], [0, 2], [0, 3, 2, 1]]):
        stage = staged(paths(student, *visits))
        expect_estimate(student, "first_visit_values", stage, fraction(student.random))
    expect_estimate(student, "first_visit_values", integer_episodes(student), 0.25)
    # A return of 0 is a sample like any other.
    episodes = [episode([0], [r]) for r in (0, mild_reward(student.random))] + [episode([1], [0])]
    stage = Stage(scripted((3, 2), episodes), np.zeros((3, 2)))
    expect_estimate(student, "first_visit_values", stage, 1.0)


@number(9)
@weight(1)
@tags("first_visit_values", "visits")
def test_first_visits(student: Student) -> None:
    """Only the first visit to a state in each episode counts."""
    for visits in ([[0, 1, 0]], [[0, 0, 1, 0], [0, 2, 1, 1, 2]]):
        expect_estimate(student, "first_visit_values", staged(paths(student, *visits)), 1.0)


def expect_order(student: Student, name: str) -> None:
    """It demands only the order of the results, so that ordinary mistakes pass."""
    rewards, results = student.random.sample(range(10, 100, 10), 4), []
    for r in rewards:
        tape = Tape([episode([0, 1, 2], [r, r, r], end=5)])
        got = listed(student.call(name, tape, np.zeros(6, np.int64), episodes=3, gamma=1.0))
        if got and isinstance(got, (list, dict)):
            got = got.get(0) if isinstance(got, dict) else got[0]
        results.append(as_number(got, "The estimate for the first state"))
    if len(set(results)) < len(results) or not same(np.argsort(results), np.argsort(rewards)):
        raise student.failure(
            "Your estimates for the first state are not in the order of the rewards.",
            Rewards=f"{show(rewards)}: one for each call, paid at every step",
            Yours=show(results),
        )


@number(17)
@weight(0)
@tags("returns_to_go", "idea")
def test_returns_add_up(student: Student) -> None:
    """With gamma 1, the gaps between returns are in proportion to the rewards."""
    rewards = [float(r) for r in student.random.sample(range(1, 30), 5)]
    got = listed(student.call("returns_to_go", rewards, 1.0))
    returns = [as_number(g, "A return") for g in got] if isinstance(got, list) else []
    gaps = np.diff(sorted(returns, reverse=True)[:4])  # their order is left to other checks
    if len(gaps) < 3 or not gaps[0] or not same(gaps / gaps[0] * rewards[0], rewards[:3], 1e-4):
        raise student.failure("Each return should be its reward plus the next.", Yours=show(got))


@number(18)
@weight(0)
@tags("play_episode", "idea")
def test_episode_is_played(student: Student) -> None:
    """The policy chooses the first action, and its reward is kept."""
    rewards = [r / 4 for r in student.random.sample(range(25, 99), 3)]
    policy = student.random.sample(range(6), 6)
    start, (*moves, last) = episode([3, 1, 2], rewards)
    for truncated in (True, False):  # it is enough to stop at one of the two
        tape = Tape([(start, [*moves, last._replace(truncated=truncated)])])
        got = student.call("play_episode", tape, np.array(policy))
        if not tape.overran:
            break
    student.expect(tape.actions[:1] and tape.actions[0][0], policy[3], "The first action is wrong.")
    halves = [listed(half) for half in got] if isinstance(got, list) else []
    if not any(
        isinstance(half, list) and any(same(r, rewards[0]) for r in half) for half in halves
    ):
        raise student.failure(f"The rewards were {show(rewards)}.", Yours=show(got))


@number(19)
@weight(0)
@tags("evaluate_policy", "idea")
def test_score_follows_the_rewards(student: Student) -> None:
    """A policy that is paid more has a higher score."""
    expect_order(student, "evaluate_policy")


@number(20)
@weight(0)
@tags("first_visit_values", "idea")
def test_value_follows_the_rewards(student: Student) -> None:
    """A state after which more is paid has a higher value."""
    expect_order(student, "first_visit_values")
