"""Hidden checks for mcts.py."""

from collections import Counter
from itertools import count, cycle, product
from typing import Any

from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Student, expect_frequencies, show
from rl_lab import Model, Sample, timed_marshmallows
from rl_lab.remote_samples import Dealt, InTurn

from ..oracles import uct
from ..shared.inputs import edge_gammas, reward
from ..shared.lookahead import generated
from ..shared.simulator import simulator_of
from .cases import (
    HUGE_C,
    Draw,
    choose,
    expect_return,
    expect_root,
    rollouts,
    search,
    split,
)

shapes = st.tuples(st.integers(1, 4), st.integers(1, 3))


def check_choice(student: Student, values: list[float], counts: list[int], c: float) -> None:
    scores = uct.ucb_scores(values, counts, c)
    if (a := choose(student, values, counts, c)) not in (best := uct.allowed(scores)):
        raise student.failure(
            "That action does not have the highest score.",
            Scores=show(scores),
            Expected=" or ".join(map(str, best)),
            Yours=str(a),
        )


def check_search(student: Student, model: Model, s: int, **settings: Any) -> None:
    world = simulator_of(model, student.random, budget=0)
    check_draws(student, world.shape, world.draw, s, **settings)


def check_draws(
    student: Student, shape: tuple[int, int], draw: Draw, s: int = 0, **settings: Any
) -> None:
    run = search(student, shape, draw, s, **settings)
    paths = split(student, run.calls, s, settings["depth"], settings["simulations"])
    want = uct.replay(student, paths, shape[1], settings["gamma"], settings["c"])
    expect_root(student, (run.values, run.counts), want, run.calls)


def check_second_search(student: Student, model: Model) -> None:
    """A search with the same simulator and root starts from nothing all the same."""
    simulator = simulator_of(model, student.random, budget=200)
    settings = {"simulations": 10, "depth": 2, "gamma": 0.5, "c": HUGE_C}
    _, got = student.repeat(2, "mcts", simulator, 0, **settings, rng=student.rng())
    paths = split(student, simulator.calls, 0, 2, runs=20)[10:]
    want = uct.replay(student, paths, simulator.shape[1], 0.5, HUGE_C)
    expect_root(student, got, want, simulator.calls)


def check_large_trees(student: Student) -> None:
    """The last node of a tall tree, and of a broad one, chooses like any other."""
    pays, visits = [reward(student.random) for _ in range(37)], count()

    def onward(s: int, a: int) -> Sample:
        return s + 1, pays[(3 * s + a) % 37], False

    def outward(s: int, a: int) -> Sample:
        return s or min(next(visits) + 1, 130), pays[(3 * s + a) % 37], False

    check_draws(student, (13, 3), onward, simulations=24, depth=12, gamma=1.0, c=HUGE_C)
    check_draws(student, (131, 3), outward, simulations=145, depth=2, gamma=1.0, c=HUGE_C)


@number(12)
@weight(2.5)
@tags("ucb_action", "scores", "untried")
def test_close_scores(student: Student) -> None:
    """The choice is right for close scores, ties, large counts and any values."""
    random = student.random
    levels = cycle([(-50, 1e-6), (0, 2e-8), (50, 1e-6)])  # each with a lead that is no tie
    for c, most, size in product([0.0, 0.3, 1.0, 40.0], [3, 10**6], [2, 9]):
        counts = [random.randint(1, most) for _ in range(size)]
        level, lead = next(levels)
        bonuses = uct.ucb_scores([0.0] * size, counts, c)
        for leader in random.sample(range(size), 2):
            values = [level - bonus + lead * (a == leader) for a, bonus in enumerate(bonuses)]
            check_choice(student, values, counts, c)
    for values, counts in [([4.0], [1]), ([0.0], [0]), ([1.0, 3.0, 0.0, 3.0], [2, 2, 2, 2])] * 3:
        check_choice(student, values, counts, 1.0)
    check_choice(student, [-3e15, -1e15, -2e15], [1, 2, 3], 1.0)
    check_choice(student, [1e15, 0.0, 1e15], [1, 0, 1], 0.0)


@number(13)
@weight(1.5)
@tags("rollout", "path", "return")
def test_generated_rollouts(student: Student) -> None:
    """On generated MDPs, short and long rollouts give the return of their path."""
    runs = [
        (3, 4, 0.0, 0.2),
        (3, 6, 1.0, 0.2),
        (3, 50, 0.99, 0.0),
        (3, 20, 0.5, 0.0),
        (1, 2, 1.0, 0.0),
    ]
    for n_actions, depth, gamma, ending in runs:
        model = generated(student.random, (5, n_actions), 2, ending)
        world = simulator_of(model, student.random, budget=0)
        results, calls = rollouts(student, world.shape, world.draw, 3, 2, depth=depth, gamma=gamma)
        for got, path in zip(results, split(student, calls, 2, depth, runs=3), strict=True):
            expect_return(student, got, uct.returns(path, gamma)[0], path)


@number(14)
@weight(1)
@tags("rollout", "actions")
def test_rollouts_with_many_actions(student: Student) -> None:
    """A rollout is uniform over many actions, whatever they pay."""
    pays_its_number = Dealt({0: {a: [(1.0, 0, float(a), False)] for a in range(5)}})
    _, calls = rollouts(student, (1, 5), pays_its_number, 70, depth=10, gamma=0.9)
    if not calls:
        split(student, calls, 0, 10, runs=70)
    expect_frequencies(
        Counter(call.a for call in calls),
        dict.fromkeys(range(5), 0.2),
        "A rollout should pick uniformly among all five actions.",
    )


@number(15)
@weight(3)
@tags("mcts")
@settings(max_examples=6)
@given(shape=shapes, depth=st.integers(1, 4), gamma=edge_gammas, c=st.sampled_from([HUGE_C, 0.0]))
@example(shape=(2, 2), depth=3, gamma=0.0, c=HUGE_C)
@example(shape=(2, 2), depth=3, gamma=1.0, c=0.0)
@example(shape=(3, 3), depth=4, gamma=0.5, c=HUGE_C)
@example(shape=(2, 3), depth=3, gamma=0.9, c=0.0)
def test_every_choice_is_legal(
    student: Student, shape: tuple[int, int], depth: int, gamma: float, c: float
) -> None:
    """On generated MDPs, every step of a search is one that UCT allows."""
    model = generated(student.random, shape, 2, ending=0.15)
    s = student.random.randrange(shape[0])
    check_search(student, model, s, simulations=30, depth=depth, gamma=gamma, c=c)


@number(16)
@weight(2)
@tags("mcts")
def test_long_searches(student: Student) -> None:
    """Long searches and large trees weigh values against bonuses rightly."""
    s = student.random.randrange(3)
    check_search(student, timed_marshmallows().model, s, simulations=260, depth=4, gamma=1.0, c=4.0)
    model = generated(student.random, (2, 3), 2, ending=0)
    check_search(student, model, 0, simulations=60, depth=3, gamma=0.5, c=3.0)
    check_large_trees(student)


@number(17)
@weight(1)
@tags("mcts")
def test_extreme_searches(student: Student) -> None:
    """Deep, very long, very short and repeated searches come out right."""
    random = student.random
    deep, wide = generated(random, (1, 2), 2, ending=0), generated(random, (300, 8), 1, ending=0)
    check_search(student, deep, 0, simulations=8, depth=50, gamma=1.0, c=HUGE_C)
    for simulations in (0, 1, 5):
        check_search(student, wide, 299, simulations=simulations, depth=2, gamma=1.0, c=1.0)
    check_second_search(student, generated(random, (1, 3), 2, ending=0))
    # A mean still weighs every return alike after a thousand.
    draw = InTurn([(0, reward(random), False) for _ in range(97)])
    check_draws(student, (1, 1), draw, simulations=1030, depth=1, gamma=1.0, c=1.0)


@number(18)
@weight(1)
@tags("mcts", "growth", "seeds")
def test_search_rolls_out_at_random(student: Student) -> None:
    """Outside the tree a search acts at random, and differently each time."""
    runs = 150
    # The first step always reaches a new state, so the other two are the rollout's.
    samples = [(k + 1, reward(student.random), False) for k in range(runs) for _ in range(3)]
    run = search(
        student, (runs + 1, 2), InTurn(samples), simulations=runs, depth=3, gamma=0.9, c=1.0
    )
    expect_frequencies(
        Counter((path[1].a, path[2].a) for path in split(student, run.calls, 0, 3, runs)),
        dict.fromkeys(product(range(2), repeat=2), 0.25),
        "From a new node, each pair of two actions should be equally likely.",
    )
