"""Hidden checks for rtdp.py."""

from collections.abc import Sequence

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Failure, Student, show, show_named
from rl_lab import QTable, random_mdp

from ..oracles import legal, rules
from ..oracles.values import backup, optimal_q
from ..shared.arena import Arena, Step
from ..shared.compare import expect_table
from ..shared.inputs import edge_gammas, gammas, shapes, table
from ..shared.worlds import sampled
from .cases import RTDP, iterate_loops


def back_up(arena: Arena, q: QTable, step: Step) -> None:
    q[step.s, step.a] = backup(q, arena.world.model[step.s][step.a], arena.settings["gamma"])


def expect_loops(
    student: Student, rewards: Sequence[float], start: float, gamma: float, tolerance: float
) -> None:
    values, moving = [float(start)] * len(rewards), True
    while moving:
        moving = False
        for s, r in enumerate(rewards):
            old, values[s] = values[s], r + gamma * values[s]
            moving |= abs(values[s] - old) > tolerance
    got = iterate_loops(student, rewards, start, gamma, tolerance)
    headline = "value_iteration does not stop after the right sweep."
    expect_table(student, got, np.array(values)[:, None], headline, scale=tolerance)


@number(14)
@weight(2)
@tags("value_iteration")
@settings(max_examples=8)
@given(
    shape=shapes, gamma=st.sampled_from([0.5, 0.8, 0.0]), tolerance=st.sampled_from([1e-3, 1e-7])
)
@example(shape=(3, 2), gamma=0.0, tolerance=1e-3)
@example(shape=(20, 5), gamma=0.3, tolerance=1e-3)
def test_lands_near_optimal(
    student: Student, shape: tuple[int, int], gamma: float, tolerance: float
) -> None:
    """On generated MDPs, value iteration lands within gamma * tolerance / (1 - gamma) of Q*."""
    seed = student.random.getrandbits(32)
    model = random_mdp(*shape, seed=seed, branching=3, terminal_chance=0.3).model
    q = table(student.random, shape)
    best = optimal_q(model, q, gamma)
    given = show_named(gamma=gamma, tolerance=tolerance, q=q, model=model)
    student.call("value_iteration", model, q, gamma=gamma, tolerance=tolerance)
    rules.expect_near(q, best, gamma * tolerance / (1 - gamma), given)


@number(15)
@weight(1)
@tags("value_iteration", "stopping", "sweep")
def test_stops_at_any_scale(student: Student) -> None:
    """The stopping rule holds for tiny and huge values, and however many sweeps it takes."""
    k = student.random.randrange(1, 16, 2)
    expect_loops(student, [k * 2.0**-40], 0, 0.5, k * 2.0**-44)
    expect_loops(student, [2.0**20, -k], 2.0**21, 0.5, 2.0**-6)
    expect_loops(student, [2.0**20 + k], 2.0**21, 0.5, 2.0**-4)
    expect_loops(student, [0.0, k, 0.0], 4, 0.75, 0.1)
    expect_loops(student, [k], 2 * k + 1, 0.5, 100.0)
    expect_loops(student, [0.0], k, 0.5, 0.3)
    expect_loops(student, [k], 2 * k, 0.5, 0.3)  # already at Q*
    expect_loops(student, [1.0], 0, 0.9999, 0.35)  # 10,499 sweeps


@number(16)
@weight(2)
@tags("rtdp")
@settings(max_examples=12)
@given(shape=shapes, gamma=edge_gammas, epsilon=st.sampled_from([0.5, 0.0, 1.0]))
@example(shape=(3, 3), gamma=1.0, epsilon=1.0)
@example(shape=(2, 3), gamma=0.0, epsilon=0.0)
@example(shape=(2, 3), gamma=0.9, epsilon=0.0)
def test_every_step_is_legal(
    student: Student, shape: tuple[int, int], gamma: float, epsilon: float
) -> None:
    """On generated MDPs, every step and backup of RTDP is one that the rules allow."""
    arena = rules.generated_run(student, RTDP, shape, 4, gamma=gamma, epsilon=epsilon)
    legal.expect_legal_run(RTDP, arena, back_up)


@number(17)
@weight(1)
@tags("rtdp")
def test_long_run(student: Student) -> None:
    """RTDP keeps to the rules through a long episode, and through many."""
    legal.expect_legal_run(RTDP, rules.long_run(student, RTDP, gamma=0.999), back_up)
    rules.check_any_scale(student, RTDP)


@number(18)
@weight(1)
@tags("rtdp", "greedy", "exploration", "update")
def test_action_rules(student: Student) -> None:
    """RTDP keeps epsilon as given, and breaks ties at random."""
    rules.check_action_rules(student, RTDP)


@number(19)
@weight(0.5)
@tags("rtdp")
@settings(max_examples=4)
@given(shape=shapes, gamma=gammas)
def test_stays_optimistic(student: Student, shape: tuple[int, int], gamma: float) -> None:
    """From an optimistic table, RTDP's values fall but never below Q*."""
    mdp = random_mdp(*shape, seed=student.random.getrandbits(32), time_limit=5)
    q = np.full(shape, 6 / (1 - gamma))  # no reward is above 5
    best = optimal_q(mdp.model, q, gamma)
    world = sampled(mdp, 6, student.random, secret=False)
    arena = RTDP.play(student, world, q, gamma=gamma, epsilon=0.0)
    for step in arena.steps:
        pair = step.s, step.a
        if not best[pair] - 1e-9 <= q[pair] < arena.first_q[pair]:
            raise Failure(
                f"{step}. By the end, that pair's value is out of bounds.",
                Given=show_named(gamma=gamma, model=mdp.model),
                Expected=f"from Q* = {show(best[pair])} to under {show(arena.first_q[pair])}",
                Yours=show(q[pair]),
            )


@number(20)
@weight(0.5)
@tags("rtdp")
def test_convergence(student: Student) -> None:
    """RTDP converges to Q* when it explores."""
    rules.check_convergence(student, RTDP)
