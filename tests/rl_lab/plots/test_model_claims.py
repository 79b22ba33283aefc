"""What the plots about planning with a model are meant to show, on the reference's data."""

import numpy as np
import pytest

from rl_lab.plots import marshmallows, trajectory_sampling, wrong_model
from rl_lab.plots.wrong_model import COUNTING, PLAIN, PLUS


def at(curve, x):
    return np.interp(x, curve["x"], curve["mean"])


def test_only_dyna_q_plus_takes_the_shortcut_and_a_last_outcome_misleads(measured):
    data = measured("wrong-model")

    def goals(maze, label, first, last):
        return at(data[maze][label], last) - at(data[maze][label], first)

    # The long way round takes 16 steps, so it reaches the goal at most 63 times in 1,000.
    assert 45 < goals("Shortcut maze", PLAIN, 5000, 6000) <= 63
    assert goals("Shortcut maze", PLUS, 5000, 6000) > 70
    assert all(goals("Blocking maze", label, 2000, 3000) > 35 for label in (PLAIN, PLUS))
    assert goals("Blocking maze", PLUS, 1000, 2000) > 1.3 * goals(
        "Blocking maze", PLAIN, 1000, 2000
    )
    late = {label: np.mean(curve["mean"][20:]) for label, curve in data["Marshmallows"].items()}
    assert late[PLAIN] > 1.5 * late[COUNTING]


def test_sample_updates_follow_the_books_formula(measured):
    data = measured("sample-updates")
    expected = data["Expected, b = 100"]
    assert at(expected, [0, 0.99, 1, 2]) == pytest.approx([1, 1, 0, 0], abs=1e-9)
    for b in (2, 10, 100, 1000):
        spent = np.array([0.5, 1, 2])
        book = np.sqrt((b - 1) / (b * spent * b))
        assert at(data[f"Sample, b = {b}"], spent) == pytest.approx(book, rel=0.2)


def test_on_policy_updates_lead_early_and_uniform_ones_later(measured):
    data = measured("trajectory-sampling")

    def lead(b, updates):
        curves = data[f"b = {b}"]
        return at(curves["On-policy"], updates) - at(curves["Uniform"], updates)

    assert lead(1, 500) > lead(3, 500) > max(lead(10, 500), 0)
    assert all(lead(b, 8000) < 0 for b in (1, 3, 10))


def test_a_policy_is_valued_as_a_linear_solve_values_it():
    task = trajectory_sampling.Task(b=3, seed=0, states=1000)
    q = np.random.default_rng(0).random((1000, 2))
    flows, rewards = np.zeros((1000, 1000)), np.zeros(1000)
    for s, a in enumerate(q.argmax(axis=1)):
        assert sum(outcome[0] for outcome in task.model[s][a]) == pytest.approx(1)
        for p, s_next, r, terminated in task.model[s][a]:
            rewards[s] += p * r
            flows[s, s_next] += p * (not terminated)
    exact = np.linalg.solve(np.eye(1000) - flows, rewards)[0]
    assert task.greedy_value(q) == pytest.approx(exact, abs=0.005)


def test_the_stored_table_is_the_one_that_value_iteration_finds():
    assert np.allclose(wrong_model.Q_STAR, marshmallows.given()["q_star"], atol=1e-4)
