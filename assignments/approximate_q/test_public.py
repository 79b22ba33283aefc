"""Public checks for approximate_q.py.

The rules of the loop hold for every agent in the course, so those checks are written once, in
shared/agents.py. They number the states and pass one-hot features, so `weights[a, s]` is the value
of action a in state s.

`student.expected` is what the course's solution gave for the same inputs.
"""

from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import given, settings

from bellmark.checks import Student, same, show
from rl_lab.features import Vector, Weights

from ..shared import agents, layouts
from ..shared.compare import expect_learning, expect_tables
from ..shared.convergence import SolvedMDP, solved_mdps
from ..shared.inputs import alpha_and_gamma, alphas, mild_reward, mild_table, table
from ..shared.worlds import Episode, Move, deterministic, finish, scripted
from .cases import (
    AGENT,
    any_features,
    expect_greedy,
    expect_weights,
    one_choice,
    updated,
    weights_after,
)


def expect_update(student: Student, label: str, weights: Weights, *step: Any) -> None:
    """One update from the step `x, a, x_next, r, terminated` gives the solution's weights."""
    got = updated(student, weights, *step, **alpha_and_gamma(student.random))
    student.expect(got, student.expected(label, got), "After the update, the weights are wrong.")


@number(1)
@weight(6)
@tags("action_values", "values")
def test_action_values(student: Student) -> None:
    """Each action's value is the sum of its weights times the features."""
    got = student.call("action_values", np.array([[1.0, 0, 2], [0, 3, -1]]), np.array([2, 1, 0.5]))
    student.expect(got, [3, 2.5], "The values of the docstring's example are wrong.")
    for n_actions, n_features in [(3, 3), (4, 2), (1, 4)]:
        weights = table(student.random, (n_actions, n_features))
        got = student.call("action_values", weights, any_features(student.random, n_features))
        student.expect(got, student.expected(f"{n_actions} actions", got), "The values are wrong.")


@number(2)
@weight(2)
@tags("action_values", "arguments")
def test_values_change_nothing(student: Student) -> None:
    """Working out the values leaves the weights and the features as they were."""
    weights, x = table(student.random, (3, 3)), any_features(student.random, 3)
    before = [weights.copy(), x.copy()]
    got = student.call("action_values", weights, x)
    student.expect([weights, x], before, "action_values changed weights or x.")
    if not isinstance(got, (list, np.ndarray)) or len(got) != 3:
        headline = "action_values should return one value for each of the 3 actions."
        raise student.failure(headline, Yours=show(got))


@number(3)
@weight(6)
@tags("semi_gradient_update", "update", "features", "rows")
def test_update_with_tiles(student: Student) -> None:
    """With features of 0 and 1, each active weight of the action moves by alpha times the error.

    The two states have no feature in common, and the last feature is active in neither.
    """
    x, x_next = np.array([1.0, 1, 0, 0, 0]), np.array([0.0, 0, 1, 1, 0])
    weights, r = mild_table(student.random, (3, 5)), mild_reward(student.random)
    for a in range(3):
        expect_update(student, f"action {a}", weights, x, a, x_next, r, False)


@number(4)
@weight(6)
@tags("semi_gradient_update", "update", "features", "rows")
def test_update_with_any_features(student: Student) -> None:
    """Each weight moves in proportion to its feature, which can be any number.

    Here the two states share their features, so changing a weight changes both of their values.
    """
    weights = np.array([[1.0, 0, 2], [0, 3, -1]])
    x, x_next = np.array([2, 1, 0.5]), np.array([1, 0, 0.5])
    got = updated(student, weights, x, 1, x_next, 5.5, False, alpha=0.25, gamma=0.5)
    student.expect(got, [[1, 0, 2], [2, 4, -0.5]], "The docstring's example is wrong.")
    weights, x = mild_table(student.random, (2, 3)), any_features(student.random, 3)
    x_next = np.abs(any_features(student.random, 3))
    for a in range(2):
        expect_update(student, f"action {a}", weights, x, a, x_next, 2.0, False)


@number(5)
@weight(4)
@tags("semi_gradient_update", "endings", "update", "features", "rows")
def test_target(student: Student) -> None:
    """Termination ends the future. Otherwise it counts, even if it is negative."""
    x, x_next = np.array([1.0, 0]), np.array([0.0, 1])
    weights, r = mild_table(student.random, (2, 2)), mild_reward(student.random)
    expect_update(student, "terminated", weights, x, 1, x_next, r, True)
    expect_update(student, "negative", -weights, x, 1, x_next, -20 * r, False)


@number(6)
@weight(4)
@tags("semi_gradient_update", "rows", "arguments")
def test_only_one_row_changes(student: Student) -> None:
    """The update changes the row of the action taken, in place, and nothing else."""
    weights = mild_table(student.random, (3, 2))
    for a in range(3):
        x, x_next = np.array([1.0, 0.5]), np.array([0.25, 1.0])
        got = updated(student, weights, x, a, x_next, 50.0, False, alpha=0.25, gamma=0.5)
        rows = np.flatnonzero((got != weights).any(axis=1))
        student.expect(rows, [a], "The wrong rows of weights changed.")
        student.expect([x, x_next], [[1, 0.5], [0.25, 1]], "The update changed x or x_next.")


@number(7)
@weight(8)
@tags("approximate_q_learning", "update", "endings", "features", "rows")
@settings(max_examples=10)
@given(mdp=solved_mdps(), alpha=alphas)
def test_one_hot_is_tabular(student: Student, mdp: SolvedMDP, alpha: float) -> None:
    """With one-hot features, the agent is tabular Q-learning, step for step.

    Hypothesis makes up small deterministic MDPs whose Q* is known. The weights start at Q*, except
    that each action that is not a best one is too low by some gap. Each state's highest value is
    then right, and stays so, which makes every target equal to Q*. So each step should close a
    fraction alpha of one weight's gap, and change nothing else.
    """
    worse = mdp.q_star < mdp.q_star.max(axis=1, keepdims=True)
    gaps = mild_table(student.random, mdp.q_star.shape) * worse
    world = deterministic(mdp.model, starts=list(mdp.model) * 4, length=3)
    run = AGENT.play(student, world, mdp.q_star - gaps, alpha=alpha, gamma=mdp.gamma, epsilon=1.0)
    tables = []
    for step in run.steps:
        gaps[step.s, step.a] *= 1 - alpha
        tables.append(mdp.q_star - gaps)
    expect_tables(AGENT, run, tables)


@number(8)
@weight(8)
@tags("approximate_q_learning", "update", "features", "rows", "greedy")
def test_shared_features(student: Student) -> None:
    """When states share features, each step acts on the latest weights and makes one update.

    The episodes follow fixed paths. With epsilon 0 and no ties, only one run is right.
    """
    random, end = student.random, 3
    vectors = np.array([*(any_features(random, 3) for _ in range(end)), [0, 0, 0]])
    episodes: list[Episode] = [
        (first, [*(Move(s, mild_reward(random)) for s in rest), finish(end, mild_reward(random))])
        for first, *rest in [[0, 1, 2], [2, 2, 0, 1, 1, 0], [1]]
    ]
    start = {"features": layouts.features(vectors), "weights": table(random, (2, 3))}
    world = scripted((end + 1, 2), episodes)
    run = AGENT.play(student, world, start, **alpha_and_gamma(random), epsilon=0.0)
    after = weights_after(run)
    actions = student.expected("actions", [step.a for step in run.steps])
    wanted = student.expected("weights", after)
    for step, got, a, want in zip(run.steps, after, actions, wanted, strict=True):
        expect_greedy(run, step)
        if step.a != a and same(step.q[step.s, step.a], step.q[step.s, a]):
            break  # a tie, after which the runs may part and both be right
        expect_weights(run, step, got, np.array(want))


@number(9)
@weight(5)
@tags("approximate_q_learning", "endings", "update", "features")
def test_ways_to_end(student: Student) -> None:
    """Termination ends the future, and a time limit does not.

    Each episode is one step into a state whose value is not 0. In the last run it is negative.
    """
    agents.check_endings(student, AGENT)
    agents.check_negative_values(student, AGENT)


@number(10)
@weight(5)
@tags("approximate_q_learning", "exploration", "greedy", "update", "features", "rows")
def test_choices(student: Student) -> None:
    """The agent acts epsilon-greedily on its latest values, with the epsilon that it was given.

    First its choices are counted, on values that cannot change, in short runs and in a long one.
    Then it stays in one state, where each update makes another action the best. Last, it makes
    single choices in which the size and the sign of the features decide.
    """
    agents.check_exploration(student, AGENT)
    agents.check_fresh_choice(student, AGENT)
    for x in ([2.0, 0.5], [0.5, 2.0], [-0.5, -2.0], [-2.0, -0.5]):
        run = AGENT.play_in(student, one_choice(x), epsilon=0.0)
        expect_greedy(run, run.steps[0])


@number(11)
@weight(4)
@tags("approximate_q_learning", "episodes", "update")
def test_episodes(student: Student) -> None:
    """The agent runs exactly the episodes asked for, one reset each.

    It is asked for one episode, for several and for none, and then for one of 260 steps.
    """
    agents.check_episodes(student, AGENT)


@number(12)
@weight(2)
@tags("approximate_q_learning", "randomness")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal runs.

    It plays the same episodes, full of ties, with one seed, that seed again, and another.
    """
    agents.check_same_seed(student, AGENT)


@number(20)
@weight(0)
@tags("semi_gradient_update", "update", "features", "rows")
def test_update_learns(student: Student) -> None:
    """What an update learns depends on the reward and on the next features' values."""
    active, following = student.random.sample(range(4), 2)

    def learned(r: float, next_value: float) -> Vector:
        weights, (x, x_next) = np.zeros((2, 4)), np.eye(4)[[active, following]]
        weights[:, following] = next_value, 2 * next_value
        for terminated in (True, False):
            step = (x.copy(), 1, x_next.copy(), r, terminated)
            weights = updated(student, weights, *step, alpha=0.5, gamma=0.75)
        return weights[:, active]

    expect_learning(student, learned, f"weights[:, {active}]")


@number(21)
@weight(0)
@tags("approximate_q_learning", "update", "episodes", "features")
def test_learns(student: Student) -> None:
    """The agent learns from rewards, and passes their value back."""
    agents.check_learns(student, AGENT)
