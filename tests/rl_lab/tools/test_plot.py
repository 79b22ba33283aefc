import json
import re

import pytest
from PIL import Image

from rl_lab import plots
from rl_lab.plots import racetrack, schedules
from rl_lab.tools.options import SETTINGS


def ship(homework, name, given=None):
    stored = {"given": given or {}, "reference": {}}
    homework.write(f"rl_lab/data/{name}.json", json.dumps(stored))


@pytest.fixture
def undrawn(monkeypatch):
    """For tests of what is said, where drawing would take most of the time."""
    for name in plots.names():
        monkeypatch.setattr(plots.load(name), "draw", lambda *args: None)


def test_only_plots_with_data_are_offered(homework):
    ship(homework, "dyna-maze")
    status, listing = homework.run("plot")
    assert status == 0
    assert "dyna-maze" in listing
    assert "racetrack" not in listing
    status, output = homework.run("plot", "racetrack")
    assert status == 1
    assert listing in output


def test_an_animation_is_saved_as_a_gif_without_the_unwritten_curve(homework, monkeypatch):
    ship(homework, "schedules", schedules.given())
    homework.unwrite("prioritized_sweeping.py")
    monkeypatch.setattr(schedules, "EDGES", [0, 20, 40])
    monkeypatch.setattr(schedules, "STILL", 0)
    status, output = homework.run("plot", "schedules", "--runs", "2")
    assert status == 0
    assert "Left out Prioritized sweeping: prioritized_sweeping in" in output
    assert output.count("Left out") == 1
    assert f"Saved {homework.root / 'schedules.gif'}" in output
    with Image.open("schedules.gif") as animation:
        assert animation.n_frames == 2


def test_an_agent_that_never_reaches_the_goal_is_stopped(homework, undrawn):
    ship(homework, "sweeping")
    homework.unwrite("dyna_q.py")
    homework.write(
        "prioritized_sweeping.py",
        "def prioritized_sweeping(env, q, **_):\n"
        "    env.reset()\n"
        "    for _ in range(10**5):\n"
        "        env.step(0)\n",
    )
    status, output = homework.run("plot", "sweeping", "--out", "new folder/a.pdf")
    assert status == 1
    assert "Episode 1 had not reached the goal" in output
    assert "prioritized_sweeping.py, line 4" in output
    assert (homework.root / "new folder" / "a.pdf").read_bytes().startswith(b"%PDF")


def test_sweeps_that_never_settle_are_stopped(homework, undrawn, monkeypatch):
    ship(homework, "racetrack")
    monkeypatch.setattr(racetrack, "MOST_SWEEPS", 5)
    homework.write("rtdp.py", "def value_iteration(model, q, **_):\n for _ in range(50): q += 1\n")
    status, output = homework.run("plot", "racetrack")
    assert status == 1
    assert "value_iteration had not stopped after 5 sweeps" in output


def test_a_file_that_cannot_be_written_is_named(homework, undrawn):
    ship(homework, "dyna-maze")
    homework.unwrite("dyna_q.py")
    status, output = homework.run("plot", "dyna_maze", "--out", "rtdp.py/maze.png")
    assert status == 1
    assert "Cannot write rtdp.py" in output


def test_a_dropped_part_is_not_asked_for_but_a_lost_file_is(homework, undrawn):
    ship(homework, "schedules", schedules.given())
    (homework.root / "prioritized_sweeping.py").unlink()
    command = ["plot", "schedules", "--runs", "1"]
    assert "prioritized_sweeping.py is missing" in homework.run(*command)[1]
    homework.declare(["backups", "q_learning", "dyna_q", "rtdp"])
    status, output = homework.run(*command)
    assert (status, "Left out" in output) == (0, False)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("dyna-maze --theta 1", "does not take --theta. It takes --planning-steps, --alpha"),
        ("dyna-maze --alpha 0.1 0.2", "takes one value for --alpha"),
        ("dyna-maze --alpha 2", "from 0 to 1"),
    ],
)
def test_a_setting_that_cannot_be_used_is_refused(homework, command, expected):
    ship(homework, "dyna-maze")
    status, output = homework.run("plot", *command.split())
    assert status != 0
    assert expected in output


def test_settings_reach_the_students_code_for_one_command(homework, undrawn):
    ship(homework, "dyna-maze")
    homework.write(
        "dyna_q.py", "def dyna_q(*_, **k): print('got', k['planning_steps'], k['alpha'])"
    )
    output = homework.run("plot", "dyna-maze", "--planning-steps", "7", "2", "--alpha", "0.5")[1]
    assert re.findall("got (.*)", output) == ["2 0.5", "7 0.5"]
    assert "--planning-steps 0 5 50 --alpha 0.1" in homework.run("plot")[1]


def test_every_setting_of_every_plot_is_an_option():
    assert {key for name in plots.names() for key in plots.load(name).SETTINGS} <= set(SETTINGS)


def test_a_large_alpha_is_seen_to_diverge(homework):
    ship(homework, "mountain-car")
    homework.add("approximate_q")
    status, output = homework.run("plot", "mountain-car", "--alpha", "1", "--epsilon", "0.3")
    assert (status, "the weights have diverged" in output) == (0, True)
