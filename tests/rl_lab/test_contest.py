import numpy as np
import pytest
from mdptoolbox.mdp import FiniteHorizon

from rl_lab import timed_marshmallows
from rl_lab.contest import HORIZON, SHAPE, contest_mdp, expected_total
from rl_lab.marshmallows import EAT, WAIT


def best_total(mdp, actions):
    """By an independent solver, where `actions[k][s]` is the k-th choice that state s has."""
    flows, paid = np.zeros((len(actions), SHAPE[0], SHAPE[0])), np.zeros((SHAPE[0], len(actions)))
    for (k, s), a in np.ndenumerate(actions):
        for p, s_next, r, _ in mdp.model[s][a]:
            flows[k, s, s_next] += p
            paid[s, k] += p * r
    solver = FiniteHorizon(flows, paid, 1, HORIZON)
    solver.run()
    return solver.V[0, 0]


def test_the_exact_value_matches_the_marshmallows_table():
    mdp = timed_marshmallows()
    assert expected_total(mdp, np.full(30, EAT)) == -1.921875
    assert expected_total(mdp, np.full(30, WAIT)) == -3.390625


@pytest.mark.parametrize("seed", range(3))
def test_the_exact_value_matches_an_independent_solver(seed):
    mdp, policy = contest_mdp(seed), np.random.default_rng(seed).integers(4, size=20)
    assert expected_total(mdp, policy) == pytest.approx(best_total(mdp, [policy]))


def test_the_practice_world_is_as_the_handout_says():
    mdp = contest_mdp(0)
    highest = [max(r for a in row for _, _, r, _ in row[a]) for row in mdp.model.values()]
    assert sum(r > 1 for r in highest) == 3
    assert min(o[2] for row in mdp.model.values() for a in row for o in row[a]) >= 0
    assert 25 < best_total(mdp, [[a] * 20 for a in range(4)]) < 25.5
