"""Hidden checks for approximate_q.py."""

from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Student, same, show
from rl_lab import random_mdp
from rl_lab.features import Vector, Weights

from ..oracles import legal, linear, rules
from ..shared import layouts
from ..shared.arena import Arena
from ..shared.inputs import alpha_and_gamma, edge_alphas, edge_gammas, reward, shapes, table
from ..shared.worlds import Move, finish, sampled, scripted
from .cases import AGENT, any_features, expect_greedy, expect_weights, updated, weights_after

sizes = st.tuples(st.integers(1, 4), st.integers(1, 5))  # actions and features


def awkward_features(student: Student, count: int) -> Vector:
    """Sevenths, which no rounding leaves alone, with some zeros and ones among them."""
    return np.array(student.random.choices([0, 0, 1, -6 / 7, -1 / 7, 2 / 7, 9 / 7], k=count), float)


def tiles(student: Student, count: int, active: int) -> Vector:
    x = np.zeros(count)
    x[[*student.random.sample(range(count - 1), active - 1), count - 1]] = 1
    return x


def expect_update(
    student: Student, weights: Weights, *step: Any, scale: float = 1, **settings: Any
) -> None:
    """`scale` is the size of the weights, so that tiny ones must be right too."""
    want = linear.after_update(weights, *step, **settings)
    got = updated(student, weights, *step, **settings)
    if not same(got / scale, want / scale):
        headline = "After the update, the weights are wrong."
        raise student.failure(headline, Expected=show(want), Yours=show(got))


def expect_legal_run(run: Arena) -> None:
    vectors = run.arguments["features"].vectors
    alpha, gamma, epsilon = (run.settings[name] for name in ("alpha", "gamma", "epsilon"))
    for step, got in zip(run.steps, weights_after(run), strict=True):
        if epsilon == 0:
            expect_greedy(run, step)
        s_next, r, terminated, _ = step.move
        seen = (vectors[step.s], step.a, vectors[s_next], r, terminated)
        want = linear.after_update(step.arrays["weights"], *seen, alpha=alpha, gamma=gamma)
        expect_weights(run, step, got, want)


@number(13)
@weight(5)
@tags("action_values", "values")
@settings(max_examples=15)
@given(size=sizes, scale=st.sampled_from([1.0, 1e3, 1e-3]))
@example(size=(1, 1), scale=1.0)
@example(size=(3, 700), scale=1.0)
def test_any_values(student: Student, size: tuple[int, int], scale: float) -> None:
    """The values are right for any shape, and for large and small features."""
    weights = np.array([awkward_features(student, size[1]) for _ in range(size[0])])
    for x in (scale * awkward_features(student, size[1]), np.zeros(size[1])):
        want = [float(linear.value(row, x)) for row in weights]
        student.expect(student.call("action_values", weights, x), want, "The values are wrong.")


@number(14)
@weight(8)
@tags("semi_gradient_update", "update", "features", "endings", "rows")
@settings(max_examples=15)
@given(size=sizes, alpha=edge_alphas, gamma=edge_gammas)
@example(size=(1, 1), alpha=0.5, gamma=0.9)
@example(size=(3, 3), alpha=0.0, gamma=0.9)
@example(size=(3, 3), alpha=1.0, gamma=1.0)
@example(size=(2, 4), alpha=0.9, gamma=0.0)
def test_any_update(student: Student, size: tuple[int, int], alpha: float, gamma: float) -> None:
    """The update is right for any shape, alpha and gamma, and for NumPy's types."""
    random, weights = student.random, table(student.random, size)
    a, r = random.randrange(size[0]), reward(random)
    x, x_next = (awkward_features(student, size[1]) for _ in range(2))
    for step in [
        (x, a, x_next, r, False),
        (x, a, x.copy(), round(r), False),
        (x, np.int64(a), x_next, np.float64(r), np.False_),
        (x, a, x_next, r, np.True_),
        (np.zeros(size[1]), a, x_next, r, False),
    ]:
        expect_update(student, weights, *step, alpha=alpha, gamma=gamma)


@number(15)
@weight(5)
@tags("semi_gradient_update", "update", "features", "rows")
def test_any_scale(student: Student) -> None:
    """The update is right for huge and tiny numbers, and for hundreds of tiles."""
    random, parameters = student.random, alpha_and_gamma(student.random)
    for scale, size in [(1e9, 1), (1e-9, 1), (1, 40), (1, 1e-4)]:
        x, x_next = (size * any_features(random, 3) for _ in range(2))
        step = (x, 1, x_next, scale * reward(random), False)
        expect_update(student, scale * table(random, (2, 3)), *step, scale=scale, **parameters)
    x, x_next = (tiles(student, 300, active=8) for _ in range(2))
    expect_update(student, table(random, (3, 300)), x, 2, x_next, -1, False, **parameters)


@number(16)
@weight(9)
@tags("approximate_q_learning", "update", "features", "endings", "rows", "greedy")
@settings(max_examples=10)
@given(size=sizes, alpha=edge_alphas, gamma=edge_gammas, epsilon=st.sampled_from([0.5, 0.0, 1.0]))
@example(size=(1, 1), alpha=0.5, gamma=0.9, epsilon=0.5)
@example(size=(3, 4), alpha=0.5, gamma=0.9, epsilon=0.0)
@example(size=(3, 2), alpha=0.25, gamma=1.0, epsilon=1.0)
def test_every_step_is_legal(
    student: Student, size: tuple[int, int], alpha: float, gamma: float, epsilon: float
) -> None:
    """On generated MDPs with shared features, every step and update is one that the rules allow."""
    random, (n_actions, n_features) = student.random, size
    mdp = random_mdp(4, n_actions, seed=random.getrandbits(32), terminal_chance=0.15, time_limit=5)
    vectors = np.array([awkward_features(student, n_features) for _ in range(mdp.shape[0])])
    start = {"features": layouts.features(vectors), "weights": table(random, size)}
    world = sampled(mdp, 4, random, secret=False)
    expect_legal_run(AGENT.play(student, world, start, alpha=alpha, gamma=gamma, epsilon=epsilon))


@number(17)
@weight(5)
@tags("approximate_q_learning", "update", "features", "endings", "rows", "greedy")
@settings(max_examples=8)
@given(shape=shapes, alpha=edge_alphas, gamma=edge_gammas, epsilon=st.sampled_from([0.5, 0.0, 1.0]))
@example(shape=(3, 3), alpha=0.0, gamma=0.9, epsilon=0.5)
@example(shape=(2, 3), alpha=0.9, gamma=0.0, epsilon=0.0)
def test_one_hot_from_any_table(
    student: Student, shape: tuple[int, int], alpha: float, gamma: float, epsilon: float
) -> None:
    """With one-hot features the agent is tabular Q-learning, from any weights and in any MDP."""
    run = rules.generated_run(student, AGENT, shape, 4, alpha=alpha, gamma=gamma, epsilon=epsilon)
    legal.expect_legal_run(AGENT, run, legal.td_step)


@number(18)
@weight(4)
@tags("approximate_q_learning", "episodes", "update", "features", "rows", "greedy")
def test_long_run(student: Student) -> None:
    """The agent keeps to the rules in long runs, with huge or tiny numbers, and with many tiles."""
    legal.expect_legal_run(AGENT, rules.long_run(student, AGENT), legal.td_step)
    rules.check_any_scale(student, AGENT)
    vectors = np.array([*(tiles(student, 40, active=8) for _ in range(3)), np.zeros(40)])
    start = {"features": layouts.features(vectors), "weights": table(student.random, (3, 40))}
    world = scripted((4, 3), [(0, [Move(1, -1), Move(2, -1), Move(1, -1), finish(3, -1)])] * 2)
    expect_legal_run(AGENT.play(student, world, start, alpha=0.0625, gamma=1.0, epsilon=0.0))


@number(19)
@weight(4)
@tags("approximate_q_learning", "exploration", "greedy", "update", "features", "rows")
def test_action_rules(student: Student) -> None:
    """The agent keeps epsilon as given, and breaks ties at random."""
    rules.check_action_rules(student, AGENT)
