"""Convergence on generated MDPs. Each is built around a chosen Q*, so none has to be solved."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from hypothesis import strategies as st

from bellmark.checks import TOLERANCE, Failure, Student, show, show_named
from rl_lab import MDP, Model, Outcome, QTable

from .arena import Agent, Step
from .layouts import ONE_TABLE, Layout
from .worlds import World, deterministic, sampled

STRETCHES = 8  # at alpha 0.5 and gamma 0.5, these leave a tenth of the error
EPISODES_PER_STATE = 12  # in one call
MOST_CALLS = 12  # uniform choices need more with a chance below 1e-20
EPISODE_LENGTH = 2


@dataclass(frozen=True)
class SolvedMDP:
    model: Model
    q_star: QTable
    gamma: float

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text("mdp")  # a failure shows it, and Hypothesis's own printing is slow


@st.composite
def solved_mdps(draw: st.DrawFn, stochastic: bool = False) -> SolvedMDP:
    """Choose Q* and the transitions. Then choose the rewards that make Q* its own backup."""
    n_states, n_actions = draw(st.integers(1, 3)), draw(st.integers(1, 2))
    gamma = draw(st.sampled_from([0.5, 0.25]))
    values = st.sampled_from([4, -4, 2, -2, 6, -6, 8, -8])  # at 0, many mistakes would look alike
    states = st.integers(0, n_states - 1)
    q_star = np.array([[draw(values) for _ in range(n_actions)] for _ in range(n_states)], float)
    worth = q_star.max(axis=1).tolist()

    def outcome(chance: float, value: float) -> Outcome:
        s_next, terminated = draw(states), draw(st.booleans())
        return chance, s_next, value if terminated else value - gamma * worth[s_next], terminated

    def outcomes(value: float) -> list[Outcome]:
        if stochastic and draw(st.booleans()):
            return [outcome(0.25, value + 3), outcome(0.75, value - 1)]  # on average, `value`
        return [outcome(1.0, value)]

    model = {s: dict(enumerate(map(outcomes, row))) for s, row in enumerate(q_star.tolist())}
    return SolvedMDP(model, q_star, gamma)


def stretches(steps: Iterable[Step], n_pairs: int) -> int:
    """Into how many stretches the steps can be cut, so that each one tries every pair."""
    count, tried = 0, set()
    for step in steps:
        tried.add((step.s, step.a))
        if len(tried) == n_pairs:
            count, tried = count + 1, set()
    return count


def check_convergence(
    student: Student, agent: Agent, mdp: SolvedMDP, slack: float = 0.0, **settings: Any
) -> None:
    """Each stretch that tries every pair shrinks the largest error by 1 - alpha * (1 - gamma).

    An agent with no alpha has an alpha of 1. `slack` allows for one that skips small updates.
    """
    errors = student.random.choices([-9, -5, 5, 9], k=mdp.q_star.size)
    start = mdp.q_star + np.reshape(errors, mdp.q_star.shape)
    q, steps = start.copy(), []
    settings |= {"gamma": mdp.gamma, "epsilon": 1.0}
    for _ in range(MOST_CALLS):
        steps += agent.play(student, world_of(student, mdp), q, **settings).steps
        if (count := stretches(steps, q.size)) >= STRETCHES:
            break
    else:
        raise Failure(
            "With epsilon = 1, your agent seldom or never tries some action.",
            Expected=f"each of {q.size} pairs many times in {len(steps)} steps",
            Yours=f"{count} stretches that try them all",
        )
    settings = agent.settings | settings
    shrink = 1 - settings.get("alpha", 1) * (1 - mdp.gamma)
    why = (
        f"{show_named(**settings)}, from {agent.layout.show_all(start)}. Your {len(steps)} steps "
        f"made {count} stretches that try every pair. Each should multiply the error by "
        f"{show(shrink)} or less."
    )
    expect_near(mdp, q, max(map(abs, errors)) * shrink**count + slack, why, agent.layout)


def world_of(student: Student, mdp: SolvedMDP) -> World:
    """Short episodes that start everywhere, so that no state is out of reach."""
    states = range(len(mdp.model))
    if all(len(outcomes) == 1 for row in mdp.model.values() for outcomes in row.values()):
        return deterministic(mdp.model, list(states) * EPISODES_PER_STATE, EPISODE_LENGTH)
    names = [[str(number) for number in range(count)] for count in mdp.q_star.shape]
    limited = MDP(mdp.model, states, names[0], names[1], EPISODE_LENGTH)
    return sampled(limited, len(states) * EPISODES_PER_STATE, student.random, secret=False)


def expect_near(
    mdp: SolvedMDP, q: QTable, bound: float, why: str, layout: Layout = ONE_TABLE
) -> None:
    """Every entry of `q` is within `bound` of Q*."""
    errors = np.nan_to_num(np.abs(q - mdp.q_star), nan=np.inf)
    s, a = divmod(int(errors.argmax()), q.shape[1])
    if errors[s, a] > bound + TOLERANCE:
        raise Failure(
            "Your values end further from Q* than the algorithm allows.",
            Model=show(mdp.model),
            Given=why,
            Expected=f"{layout.show(mdp.q_star, s, a)}, to within {bound + TOLERANCE:.2g}",
            Yours=layout.show(q, s, a),
        )
