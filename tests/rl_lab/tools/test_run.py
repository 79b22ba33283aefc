import re

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Discrete, MultiDiscrete, Tuple

from rl_lab.tools import run
from rl_lab.tools.algorithms import ALGORITHMS
from rl_lab.tools.discrete import Numbering


class Corridor(gymnasium.Env):
    """States -1 to 1 and actions 5 and 6. Action 6 goes right, and the far end pays 1."""

    def __init__(self, endless=False):
        self.observation_space, self.action_space = Discrete(3, start=-1), Discrete(2, start=5)
        self.P = {
            s: {5: [(1, s, 0, False)], 6: [(1, min(s + 1, 1), int(s == 0), s == 0 and not endless)]}
            for s in (-1, 0, 1)
        }

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.s = -1
        return self.s, {}

    def step(self, action):
        _, self.s, r, terminated = self.P[self.s][action][0]
        return self.s, r, terminated, False, {}


@pytest.fixture
def greedy_return(homework, monkeypatch):
    spec = gymnasium.envs.registration.EnvSpec("Corridor-v0", Corridor)
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    monkeypatch.setattr(run, "save_curve", lambda *args: None)
    monkeypatch.setattr(run, "GREEDY_EPISODES", 10)

    def call(command):
        for part in {"policy_evaluation", ALGORITHMS[command.split()[0].replace("-", "_")].module}:
            homework.add(part)
        status, output = homework.run("run", *command.split())
        assert status == 0, output
        return float(re.search(r"Mean return .*: (.*)", output)[1])

    return call


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("dyna-q FrozenLake-v1 --episodes 300 --option is_slippery=False", 1),
        ("prioritized_sweeping CliffWalking --episodes 40", -13),
        ("value_iteration CliffWalking --max-steps 50", -13),
        ("q_learning Corridor-v0 --episodes 20", 1),
        ("rtdp Corridor-v0 --episodes 20", 1),
        ("q_learning Corridor-v0 --episodes 2 --option endless=true", 1),
        ("uniform_updates Corridor-v0 --updates 20", 1),
        ("on_policy_updates Corridor-v0 --updates 200", 1),
        ("cross_entropy_search Corridor-v0 --iterations 4 --max-steps 2", 1),
        ("approximate_q_learning Corridor-v0 --episodes 20", 1),
        ("approximate_q_learning MountainCar --episodes 2 --max-steps 9 --tiles 3", -9),
        ("expectimax Corridor-v0 --depth 2 --max-steps 2", 1),
        ("sparse_sampling Corridor-v0 --depth 2 --width 1 --max-steps 2", 1),
        ("mcts Corridor-v0 --simulations 30 --c 1 --depth 2 --max-steps 2", 1),
        ("q_learning Taxi --episodes 2 --max-steps 7", -7),
    ],
)
def test_the_greedy_return(greedy_return, command, expected):
    assert greedy_return(command) == expected


def test_it_prints_and_saves_a_learning_curve(homework):
    status, output = homework.run("run", "q_learning", "Blackjack-v1", "--episodes", "100")
    assert status == 0
    assert "704 states, 2 actions" in output
    assert re.search(r"91-100 +-?\d\.\d+ +#", output)
    assert (homework.root / "q_learning-Blackjack-v1.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("command", ["dyna_q DynaMaze --episodes 20", "value_iteration DynaMaze"])
def test_a_maze_is_measured_in_steps(homework, monkeypatch, command):
    curves = []
    monkeypatch.setattr(run, "save_curve", lambda curve, *_: curves.append(curve))
    assert "mean steps" in homework.run("run", *command.split(), "--max-steps", "300")[1]
    assert max(curves[0].y) > 100 > curves[0].y[-1] >= 14


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("q_learning CartPole-v1", "has a Box"),
        ("q_learning Frozenlake", "Did you mean"),
        ("rtdp Blackjack", "needs a model"),
        ("q_learning Taxi --planning-steps 5", "q_learning does not take --planning-steps"),
        ("value_iteration Taxi --episodes 5", "It takes --gamma, --tolerance."),
        ("sarsa Taxi", "invalid choice"),
        ("q_learning Taxi --episodes 0", "at least 1"),
        ("q_learning Taxi --gamma nan", "from 0 to 1"),
        ("q_learning FrozenLake --option colour=red", "colour"),
        ("q_learning Taxi --out curve", "must end in"),
    ],
)
def test_a_refusal_says_why(homework, command, expected):
    status, output = homework.run("run", *command.split())
    assert status != 0
    assert expected in output


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("range(episodes)", "range(episodes + 1)", "more than 3 times"),
        ("range(episodes)", "range(episodes - 1)", "finished 2 episodes, not 3"),
        ("(terminated or truncated)", "terminated", "call env.reset() before"),
        ("    for _ in", "    q[1] = np.inf\n    for _ in", "NaN or infinity"),
    ],
)
def test_a_broken_algorithm_is_explained(homework, old, new, expected):
    homework.edit("q_learning.py", old, new)
    command = "run q_learning Marshmallows --episodes 3 --epsilon 1"
    with np.errstate(invalid="ignore"):
        status, output = homework.run(*command.split())
    assert status == 1
    assert expected in output


def test_numbering_covers_a_nested_space():
    space = Tuple([Discrete(2, start=-4), MultiDiscrete([2, 3], start=[1, 7])])
    numbering = Numbering(space)
    members = [numbering.member(n) for n in range(numbering.size)]
    assert all(member in space for member in members)
    assert [numbering.number(member) for member in members] == list(range(12))
