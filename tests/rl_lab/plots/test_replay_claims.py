"""What the two replay plots are meant to show, asserted on the reference's data."""

import numpy as np


def first(curve, reached):
    return next(x for x, y in zip(curve["x"], curve["mean"], strict=True) if reached(y))


def test_a_larger_buffer_solves_the_maze_in_fewer_episodes(measured):
    data = measured("replay-capacity")
    one, ten, thousand = (first(curve, lambda steps: steps <= 25) for curve in data.values())
    assert thousand <= ten < one / 2
    assert thousand <= 5
    assert all(min(curve["mean"]) >= 14 for curve in data.values())


def test_priorities_buy_speed_and_weights_remove_their_bias(measured):
    corridor, lottery = measured("priorities").values()
    uniform, unweighted, weighted = (first(c, lambda value: value > 0.9) for c in corridor.values())
    assert unweighted < uniform < weighted
    uniform, unweighted, weighted = (np.mean(c["mean"][300:]) for c in lottery.values())
    assert abs(uniform - 1) < 0.25
    assert abs(weighted - 1) < 0.25
    assert unweighted > 1.6
