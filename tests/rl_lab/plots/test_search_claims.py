"""What the plots of the three searches are meant to show, asserted on the reference's data."""

from itertools import pairwise

from expectimax import expectimax
from rl_lab import timed_marshmallows
from rl_lab.plots import mcts, sparse_sampling
from rl_lab.tools.lookahead import Q_STAR

EAT = [-1.921875, -1.921875, -1.921875, -3.390625, -9.84765625, -16]
WAIT = [-0.84375, -2.625, -4.875, -3.390625, -9.84765625, -16]


def test_expectimax_equals_the_exact_table():
    model = timed_marshmallows().model
    rows = [expectimax(model, s, depth=4, gamma=1.0).tolist() for s in range(6)]
    assert rows == Q_STAR.tolist() == [list(row) for row in zip(EAT, WAIT, strict=True)]


def test_a_shallow_search_eats_and_a_full_one_is_exact(measured):
    data = measured("expectimax")
    errors = data["error"]["Expectimax"]["mean"]
    assert errors[0] > errors[1] > errors[2] > 0
    assert errors[3:] == [0, 0, 0]
    eat, wait = (data["values"][action]["mean"] for action in ("eat", "wait"))
    assert eat[0] > wait[0] and eat[1] == wait[1] and eat[2] < wait[2]


def test_both_sampling_planners_approach_the_table_and_uct_does_so_sooner(measured):
    sparse, uct = measured("sparse-sampling"), measured("mcts")
    slow, fast = sparse["error"][sparse_sampling.LABEL], uct["error"][mcts.LABEL]
    assert slow["x"] == [30, 340, 1554, 4680, 22620]
    assert fast["x"] == [32, 128, 512, 2048]
    for curve, shrinks_to in [(slow, 0.5), (fast, 0.3)]:
        assert all(first > second for first, second in pairwise(curve["mean"][::2]))
        assert curve["mean"][-1] < shrinks_to * curve["mean"][0]
    assert fast["mean"][2] < slow["mean"][-1]
    assert sparse["values"]["eat"]["mean"][-1] > EAT[0]
    assert uct["values"]["wait"]["mean"][-1] < WAIT[0]
    for data in (sparse, uct):
        assert data["values"]["wait"]["mean"][-1] > data["values"]["eat"]["mean"][-1]
