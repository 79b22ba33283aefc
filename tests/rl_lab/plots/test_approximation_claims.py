"""What the MountainCar plot is meant to show, asserted on the reference's data."""

import numpy as np

from rl_lab.plots import mountain_car


def test_the_car_learns_to_swing_up_to_the_flag(measured, monkeypatch):
    monkeypatch.setitem(mountain_car.SETTINGS, "episodes", 35)
    data = measured("mountain-car")
    [steps] = [curve["mean"] for curve in data["steps"].values()]
    assert np.mean(steps[:3]) > 700
    assert np.mean(steps[-10:]) < 250
    positions = [position for position, _ in data["path"]]
    assert min(positions) < -0.8  # it backs up the other slope first
    assert positions[-1] > 0.4
    row, column = np.unravel_index(np.argmax(data["map"]), np.shape(data["map"]))
    where = np.linspace(mountain_car.LOW, mountain_car.HIGH, mountain_car.MAP_SIDE)
    assert abs(where[column, 0] + 0.5) < 0.25  # the worst state is at rest in the valley
    assert abs(where[row, 1]) < 0.02
