"""The environment that a check hands to an agent."""

import numpy as np
import pytest

from assignments.shared.arena import Arena
from assignments.shared.worlds import Move, bandit, finish, sampled, scripted
from bellmark.kit.checking.failure import Failure
from rl_lab import timed_marshmallows
from tests.assignments.sample_agents import Q_LEARNING, TABLE


def test_a_script_is_answered_without_waiting_and_every_step_is_still_recorded(student_of):
    student = student_of(Q_LEARNING)
    run = TABLE.play(student, bandit([1.0], episodes=2, length=75), np.zeros((2, 1)), gamma=0.0)
    assert student.trips == 0
    assert [step.q[0, 0] for step in run.steps] == pytest.approx(1 - 0.5 ** np.arange(150))


def test_a_secret_world_answers_each_call_from_the_check(student_of):
    student, mdp = student_of(Q_LEARNING), timed_marshmallows()
    run = TABLE.play(student, sampled(mdp, 2, student.random), np.zeros(mdp.shape))
    assert student.trips == len(run.calls) > 2


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("env.step(0)", "no episode under way"),
        ("env.reset(); env.step(0); env.step(0); env.step(0)", "no episode under way"),
        ("env.reset(); env.step(0); env.reset()", "before the episode had ended"),
        ("env.reset(); env.reset()", "twice with no step"),
        ("env.reset(seed=1); env.step(0); env.step(0)", "passed a seed"),
        ("env.reset(); env.step(0); env.step(0); env.reset()", "after the last episode"),
        ("env.reset(); env.step(0); env.step(0); env.close()", "closed"),
        ("env.reset(); env.step(0)", "returned before"),
        ("pass", "returned after 0"),
        ("env.reset(); env.step(2)", "integer from 0 to 1"),
        ("env.reset(); env.step(-1)", "integer from 0 to 1"),
        ("env.reset(); env.step(0.0)", "integer from 0 to 1"),
        ("env.reset(); env.step(True)", "integer from 0 to 1"),
    ],
)
def test_a_script_lets_no_broken_rule_pass(student_of, body, told):
    student = student_of(f"def agent(env, q, **settings):\n    {body}")
    world = scripted((2, 2), [(0, [Move(0, 1.0), finish(1, 1.0)])])
    with pytest.raises(Failure, match=told):
        TABLE.play_in(student, Arena(world, np.zeros((2, 2)), strict=True))


def test_a_script_keeps_its_place_after_calls_that_the_check_answers(student_of):
    body = "env.reset(); env.reset(); q[0] = env.step(np.array(1))[1], env.step(0)[1]"
    student = student_of(f"import numpy as np\ndef agent(env, q, **settings):\n    {body}")
    world = scripted((2, 2), [(0, [Move(0, 4.0), finish(1, 7.0)])])
    assert TABLE.play(student, world, np.zeros((2, 2))).q[0].tolist() == [4, 7]


def test_the_env_prints_as_what_it_is(student_of):
    student = student_of("def agent(env):\n    env.reset()\n    return repr(env)")
    arena = Arena(scripted((3, 2), [(1, [finish(2, 0.0)])]), np.zeros((3, 2)))
    assert student.call("agent", arena) == "<env: Discrete(3), 2 actions, in state 1>"
