"""What the plots of policy evaluation and plan-space search are meant to show."""

import numpy as np
import pytest


def test_estimates_are_unbiased_and_their_error_falls_as_the_square_root(measured):
    data = measured("policy-values", runs=15)
    assert data["exact"]["eat at once"] == -1.921875
    for label, exact in data["exact"].items():
        estimate, error = data["estimate"][label], data["error"][label]
        assert abs(estimate["mean"][-1] - exact) < 4 * estimate["error"][-1] < 0.2
        slope = np.polyfit(np.log(error["x"]), np.log(error["mean"]), 1)[0]
        assert slope == pytest.approx(-0.5, abs=0.12)


def test_smoothing_keeps_exploring_and_finds_a_better_policy(measured):
    data = measured("policy-search")
    sharp, smooth = (curve["mean"] for curve in data["value"].values())
    assert np.mean(smooth[-5:]) > sharp[-1] > sharp[0]
    assert smooth[-1] > 1.4 * smooth[0]
    sharp, smooth = (curve["mean"] for curve in data["certainty"].values())
    assert sharp[20] > 0.98
    assert smooth[-1] < 0.8
