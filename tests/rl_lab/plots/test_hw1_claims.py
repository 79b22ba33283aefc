"""What each hw1 plot is meant to show, asserted on the reference's data."""

import numpy as np

from rl_lab.mazes import DYNA_MAZE


def at(curve, x):
    return np.interp(x, curve["x"], curve["mean"])


def test_planning_solves_the_dyna_maze_in_fewer_episodes(measured):
    data = measured("dyna-maze")

    def near_optimal(n):
        curve = data["steps"][f"{n} planning steps"]
        assert min(curve["mean"]) >= 14
        return next(x for x, steps in zip(curve["x"], curve["mean"], strict=True) if steps <= 25)

    # The book has about 25, 5 and 3.
    assert 15 <= near_optimal(0) <= 35
    assert 4 <= near_optimal(5) <= 7
    assert near_optimal(50) <= 3
    valued = {label: np.max(q, axis=1) > 0 for label, q in data["q"].items()}
    assert valued["0 planning steps"].sum() == 2
    assert valued["50 planning steps"][DYNA_MAZE.states("S")].all()


def test_sweeping_needs_several_times_fewer_updates(measured):
    data = measured("sweeping")
    dyna = np.array(data["backups"]["Dyna-Q"]["mean"])
    backups, steps = (np.array(data[unit]["Prioritized sweeping"]["mean"]) for unit in data)
    assert data["backups"]["Dyna-Q"]["x"] == [47, 94, 188]
    assert (dyna > 10 * backups).all()
    # The book has 5 to 10 times. Charging sweeping for each real step as well comes near that.
    assert 4 < np.exp(np.log(dyna / (backups + steps)).mean()) < 15
    assert (np.diff(dyna) > 0).all()


def test_rtdp_needs_about_half_the_backups_and_leaves_states_untouched(measured):
    data = measured("racetrack")
    work = data["work"]
    assert data["error"]["Value iteration"]["mean"][-1] < 1e-3  # so the stored value is optimal
    rtdp, sweeps = work["RTDP"], work["Value iteration"]
    assert 0.4 < rtdp["until_close"] / sweeps["until_close"] < 0.75
    assert rtdp["total"] < 0.55 * sweeps["total"]
    assert sweeps["untouched_states"] == 0 < rtdp["untouched_states"]
    assert sum(rtdp["by_cell"]) == rtdp["total"]


def test_planning_helps_per_real_step_and_not_per_backup(measured):
    steps, backups = measured("marshmallows").values()
    assert len(steps) == 4
    assert all(curve["mean"][-1] < curve["mean"][0] / 5 for curve in steps.values())
    assert steps["RTDP"]["mean"][-1] < 0.01
    assert at(steps["Dyna-Q"], 500) < at(steps["Q-learning"], 500) / 2
    assert at(steps["Prioritized sweeping"], 100) < at(steps["Dyna-Q"], 100)
    assert at(backups["Dyna-Q"], 1000) > 0.9 * at(backups["Q-learning"], 1000)


def test_each_algorithm_has_its_own_schedule(measured):
    runs = measured("schedules", runs=2)["typical"]
    assert runs["Value iteration"]["pairs"][:120] == 2 * list(range(60))
    assert runs["Q-learning"]["steps"][:50] == list(range(1, 51))
    assert runs["Dyna-Q"]["steps"][:12] == [1] * 6 + [2] * 6
    assert not any(runs["Dyna-Q"]["changed"][:12])
    sweeping = runs["Prioritized sweeping"]
    assert sweeping["pairs"][0] == 9 * 4  # up, from the cell below the goal
    assert all(sweeping["changed"])
