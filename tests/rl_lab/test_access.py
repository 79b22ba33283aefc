"""Model, simulator and RL access, as students get them and as checks hand them out."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from assignments.shared.simulator import simulator_of
from bellmark.kit.checking.failure import Failure
from bellmark.kit.checking.stats import plausible
from rl_lab import marshmallows, random_mdp
from rl_lab.remote import remote_model


def draws(simulator, count):
    return [simulator.sample(1, 1) for _ in range(count)]


def test_a_simulator_draws_by_the_models_probabilities_and_counts_its_calls():
    simulator = marshmallows().simulator(0)
    counts = Counter(draws(simulator, 2000))
    assert set(counts) == {(1, -1.0, False), (2, -4.0, False)}
    assert plausible(counts[2, -4.0, False], 2000, 0.25)
    assert (simulator.n_states, simulator.n_actions, simulator.calls) == (6, 2, 2000)


def test_a_simulator_follows_its_seed():
    first, again, other = (draws(marshmallows().simulator(n), 60) for n in (1, np.int64(1), 2))
    assert first == again != other


@pytest.mark.parametrize(("s", "a", "what"), [(6, 0, "a state"), (0, -1, "an action")])
def test_a_simulator_names_a_bad_argument(s, a, what):
    with pytest.raises(ValueError, match=f"is not {what}"):
        marshmallows().simulator(0).sample(s, a)


def test_a_checks_simulator_records_calls_keeps_a_budget_and_offers_no_more_than_the_real_one():
    mdp = marshmallows()
    hosted = simulator_of(mdp.model, Random(0), budget=3)

    def ask(name, *args):
        return getattr(hosted, f"on_{name}")(*args)

    ask.later = ask
    simulator = hosted.stand_in()(ask)
    assert dir(simulator) == dir(mdp.simulator())
    with pytest.raises(Failure, match="integer from 0 to 5"):
        simulator.sample(6, 0)
    samples = draws(simulator, 3)
    assert hosted.calls == [(1, 1, *sample) for sample in samples]
    with pytest.raises(Failure, match="too often"):
        simulator.sample(0, 0)


def test_a_remote_model_reads_like_the_real_one_and_asks_only_for_outcomes():
    mdp, asked = random_mdp(3, 2, seed=0), []
    model = remote_model(mdp.shape, lambda name, s, a: asked.append((s, a)) or mdp.model[s][a])
    assert (len(model), list(model[1]), 1 in model[2], 3 in model) == (3, [0, 1], True, False)
    assert model[np.int64(2)][1] == mdp.model[2][1]
    assert asked == [(2, 1)]
    assert model == mdp.model
    with pytest.raises(KeyError):
        model[0][2]
