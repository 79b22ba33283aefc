"""The reference against known tables and an independent solver."""

import gymnasium
import numpy as np
import pytest
from mdptoolbox.mdp import PolicyIteration

from rl_lab import marshmallows, timed_marshmallows
from rtdp import value_iteration


def solve(model, shape, gamma):
    q = np.zeros(shape)
    value_iteration(model, q, gamma=gamma, tolerance=1e-11)
    return q


def test_timed_marshmallows_at_the_first_step():
    mdp = timed_marshmallows()
    eat = [-1.921875, -1.921875, -1.921875, -3.390625, -9.84765625, -16]
    wait = [-0.84375, -2.625, -4.875, -3.390625, -9.84765625, -16]
    np.testing.assert_allclose(solve(mdp.model, mdp.shape, 1.0)[:6].T, [eat, wait], atol=1e-12)


def test_the_six_state_marshmallows_table():
    mdp = marshmallows()
    eat = [-21.301775148, -21.301775148, -21.301775148, -23.668639053, -33.076923077, -40]
    wait = [-14.706767970, -20.131998179, -23.171597633, -23.668639053, -33.076923077, -40]
    np.testing.assert_allclose(solve(mdp.model, mdp.shape, 0.9).T, [eat, wait], rtol=0, atol=1e-8)


@pytest.mark.filterwarnings("ignore:.*latest versioned environment")
@pytest.mark.parametrize("env_id", ["FrozenLake", "CliffWalking", "Taxi"])
def test_agrees_with_pymdptoolbox(env_id):
    model, gamma = gymnasium.make(env_id).unwrapped.P, 0.9
    n_states, n_actions = len(model), len(model[0])
    # The toolbox has no termination, so one more state absorbs it.
    transitions = np.zeros((n_actions, n_states + 1, n_states + 1))
    transitions[:, n_states, n_states] = 1
    rewards = np.zeros((n_states + 1, n_actions))
    for s, a in np.ndindex(n_states, n_actions):
        for p, s_next, r, terminated in model[s][a]:
            transitions[a, s, n_states if terminated else s_next] += p
            rewards[s, a] += p * r
    # Tied policies can take turns for ever, hence the limit.
    solver = PolicyIteration(transitions, rewards, gamma, max_iter=25)
    solver.run()
    expected = rewards + gamma * (transitions @ np.array(solver.V)).T
    assert np.ptp(expected) > 0.5
    np.testing.assert_allclose(solve(model, (n_states, n_actions), gamma), expected[:-1], atol=1e-8)
