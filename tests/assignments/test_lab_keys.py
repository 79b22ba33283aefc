"""The lab's keys agree with the homework's solutions, which share no code with them."""

import importlib

import numpy as np
import pytest

from assignments.lab1 import test_hidden as lab1
from assignments.lab2 import test_hidden as lab2
from assignments.lab3 import test_hidden as lab3
from assignments.lab4 import test_hidden as lab4
from assignments.oracles.fairness import IDS, solution
from assignments.oracles.keys import key_of, quietly


@pytest.fixture
def code(course):
    """`code("mcts")` is that part's reference."""
    with solution(course.root / "reference/backups.py", course.root / "reference"):
        yield importlib.import_module


def cases(check):
    key = key_of(check)
    return [(n := key.asked.numbers(id), key.answer(n)) for id in IDS[:20]]


def test_dyna_table(code):
    for n, answer in cases(lab1.test_dyna_table):
        q, first = np.array([n.a, n.b, n.c], float), (0, 1, 1, n.first, False)
        for step in first, first, (1, 0, 2, n.second, True), first:
            code("backups").td_update(q, *step, alpha=n.alpha, gamma=n.gamma)
        assert answer == pytest.approx([q[0, 1], q[1, 0]])


def test_replay_chances(code):
    for n, answer in cases(lab2.test_replay_chances):
        buffer = code("prioritized_replay").PrioritizedBuffer(3, exponent=n.exponent, floor=n.floor)
        for s in 0, 1:
            buffer.add(s, 0, 0, 0.0, False)
        for slot, error in zip([0, 1, 0], n.errors, strict=True):
            buffer.set_error(slot, error)
        buffer.add(2, 0, 0, 0.0, False)
        assert answer == pytest.approx(list(buffer.probabilities()))


def test_two_updates(code):
    for n, answer in cases(lab2.test_two_updates):
        q = np.array([[n.a], [n.b]], float)
        outcomes = list(zip(n.p, [0, 1, 1], n.r, [False, False, True], strict=True))
        expected = code("backups").expected_backup(q, outcomes, n.gamma)
        for t, drawn in enumerate([1, 0, 2], 1):
            code("backups").td_update(q, 0, 0, *outcomes[drawn][1:], alpha=1 / t, gamma=n.gamma)
        assert answer == pytest.approx([expected, q[0, 0]])


def test_search_values(code):
    for n, answer in cases(lab3.test_search_values):
        model = {s: dict(enumerate(actions)) for s, actions in n.model.items()}
        values = code("expectimax").expectimax(model, "A", depth=2, gamma=n.gamma)
        assert answer == pytest.approx(list(values))


def test_first_visits(code):
    for n, answer in cases(lab3.test_first_visits):
        one, two = (code("policy_evaluation").returns_to_go(r, n.gamma) for r in (n.one, n.two))
        assert answer == pytest.approx([one[0], (one[1] + two[1]) / 2])


def test_one_more_try(code):
    key, rng = key_of(lab3.test_one_more_try), np.random.default_rng(0)
    for n, _ in cases(lab3.test_one_more_try):
        for c in range(30):
            values, counts = np.array(n.values, float), np.array(n.counts)
            taken = [code("mcts").ucb_action(values, counts + more, c, rng) for more in (0, (0, 1))]
            assert key.works(n, quietly, c) == (taken == [1, 0])


def test_new_weights(code):
    for n, answer in cases(lab4.test_new_weights):
        weights, x, x_next = (np.array(value, float) for value in (n.weights, n.x, n.x_next))
        update = code("approximate_q").semi_gradient_update
        update(weights, x, 0, x_next, n.r, False, alpha=n.alpha, gamma=n.gamma)
        assert answer == pytest.approx(list(weights[0]))
