"""What a failure shows of a run."""

from types import SimpleNamespace

import numpy as np
import pytest

from assignments.dyna_q.cases import DYNA_Q
from assignments.q_learning.cases import Q_LEARNING
from assignments.replay.cases import REPLAY
from assignments.shared.arena import Agent
from assignments.shared.compare import wrong_step
from assignments.shared.worlds import Move, finish, scripted


def take_two_steps(name, arena, *args, **settings):
    arena.on_reset(None)
    arena.on_step(0)
    arena.on_step(0)


@pytest.mark.parametrize(
    ("agent", "earlier"),
    [
        (DYNA_Q, "0 -> 1 for 3"),
        (REPLAY, "0 -> 1 for 3"),
        (Agent("an_instructors_own", {"planning_steps": 1}), "0 -> 1 for 3"),
        (Q_LEARNING, ""),
    ],
)
def test_earlier_steps_are_listed_if_the_agent_remembers_them(agent, earlier):
    student = SimpleNamespace(call=take_two_steps, rng=np.random.default_rng)
    q = np.zeros((3, 1))
    arena = agent.play(student, scripted(q.shape, [(0, [Move(1, 3.0), finish(2, 1.0)])]), q)
    failure = wrong_step(arena, arena.steps[1], before=q, want=q + 1, got=q)
    assert failure.details.get("Earlier", "") == earlier
