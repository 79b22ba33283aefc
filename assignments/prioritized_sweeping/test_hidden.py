"""Hidden checks for prioritized_sweeping.py."""

from collections.abc import Sequence

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import (
    Call,
    Failure,
    Student,
    describe,
    do,
    new,
    same,
    shaped_like,
    show,
    show_named,
)
from rl_lab import Outcome, Pair, marshmallows

from ..oracles import legal, rules
from ..oracles.sweeping import TIED, expect_legal_sweeping
from ..oracles.values import optimal_q
from ..shared.compare import expect_reference_run
from ..shared.inputs import edge_gammas, shapes, table
from ..shared.worlds import sampled
from .cases import LENGTH, POP, SWEEPING, Scenario

PRIORITIES = [1.0, 1.0, 2.0, 1.00001, 0.0, -1.0, -3.0, 1e-6, 3e-6, 1e12]
# Not round, so that no priority falls within rounding of them.
thetas = st.sampled_from([0.0123457, 0.0, 0.7654321, 2.3456789])


def follow_queue(student: Student, steps: Sequence[Call]) -> None:
    """Any pair of highest priority is a right answer, so follow the student's choices."""
    waiting: dict[Pair, float] = {}
    results = student.script(new("PairQueue"), *steps)[1:]
    for k, (step, got) in enumerate(zip(steps, results, strict=True)):
        if step.name == "push":
            pair, priority = step.args
            waiting[pair] = max(priority, waiting.get(pair, -np.inf))
            continue
        top = max(waiting.values(), default=0)
        highest = [pair for pair in waiting if top - waiting[pair] <= TIED * abs(top)]
        allowed = [len(waiting)] if step is LENGTH else highest
        if not any(same(got, answer) for answer in allowed):
            raise Failure(
                "The queue gives the wrong answer to the last of these calls.",
                Calls=describe(list(steps[: k + 1]), most=16),
                Expected=" or ".join(map(show, allowed)),
                Yours=show(shaped_like(got, allowed[0])),
            )
        if step is POP:
            del waiting[round(got[0]), round(got[1])]


@number(13)
@weight(1)
@tags("PairQueue")
@settings(max_examples=15)
@given(rounds=st.integers(1, 4), pushes=st.integers(1, 8), variety=st.integers(1, 6))
@example(rounds=6, pushes=12, variety=5)
def test_queue_any_calls(student: Student, rounds: int, pushes: int, variety: int) -> None:
    """The queue is right under any mix of pushes and pops, with ties and odd priorities."""
    random = student.random
    steps, fewest = [], 0
    for _ in range(rounds):
        pairs = [divmod(random.randrange(variety), 2) for _ in range(pushes)]
        steps += [do("push", pair, random.choice(PRIORITIES)) for pair in pairs]
        fewest = max(fewest, len(set(pairs)))  # which pairs still wait depends on ties
        pops = random.randint(1, fewest)
        steps += [LENGTH, *[POP] * pops, LENGTH]
        fewest -= pops
    follow_queue(student, steps)


@number(14)
@weight(1)
@tags("PairQueue")
def test_long_queue(student: Student) -> None:
    """The queue is right when it is long, and with priorities below 0 or raised often."""
    random = student.random
    pairs = [(np.int64(n // 12), np.int64(n % 12)) for n in range(150)]
    pushes = [do("push", pair, random.random()) for pair in pairs]
    raises = [do("push", (int(s), int(a)), 2 * random.random()) for s, a in pairs[::3] * 2]
    again = [do("push", pair, random.random() / 4) for pair in pairs[::2]]
    low = [
        do("push", (k, 0), p) for k, p in enumerate(random.sample([-3.0, -2.0, -1.0, 0.0] * 2, 8))
    ]
    follow_queue(student, [*low, LENGTH, *[POP] * 8])
    follow_queue(student, [*(do("push", (n, 0), float(n)) for n in range(1100)), LENGTH, POP])
    follow_queue(student, [*pushes, *raises, LENGTH, *[POP] * 60, *again, LENGTH, *[POP] * 90])


@number(15)
@weight(2)
@tags("prioritized_sweeping")
@settings(max_examples=14)
@given(
    shape=shapes,
    planning_steps=st.integers(1, 4),
    theta=thetas,
    gamma=edge_gammas,
    epsilon=st.sampled_from([0.5, 0.0, 1.0]),
)
@example(shape=(3, 2), planning_steps=1, theta=0.0, gamma=0.9, epsilon=1.0)
@example(shape=(4, 2), planning_steps=2, theta=0.0123457, gamma=1.0, epsilon=1.0)
@example(shape=(3, 3), planning_steps=3, theta=0.7654321, gamma=0.9, epsilon=0.0)
@example(shape=(3, 2), planning_steps=2, theta=0.0123457, gamma=0.0, epsilon=0.5)
def test_every_step_is_legal(
    student: Student,
    shape: tuple[int, int],
    planning_steps: int,
    theta: float,
    gamma: float,
    epsilon: float,
) -> None:
    """On generated MDPs, every step and update of sweeping is one that the rules allow."""
    chosen = {"planning_steps": planning_steps, "theta": theta, "gamma": gamma, "epsilon": epsilon}
    expect_legal_sweeping(rules.generated_run(student, SWEEPING, shape, 7, **chosen))


@number(16)
@weight(1)
@tags("prioritized_sweeping")
def test_long_run(student: Student) -> None:
    """Sweeping keeps to the rules in long runs, long sweeps and with a theta of 0."""
    expect_legal_sweeping(rules.long_run(student, SWEEPING, planning_steps=1, theta=0.00123457))
    rules.check_any_scale(student, SWEEPING, theta=0.0)
    loop = Scenario([[0, 0]], [[1, 0]], planning_steps=1100, gamma=0.999)
    expect_reference_run(student, SWEEPING, loop.play(student), "1,100 pops", steps=1)
    tiny = Scenario([[0, 1]], [[0, 1e-12]], planning_steps=2, theta=0).play(student)
    student.expect(
        tiny.q[:2, 0] * 1e12, [0.5, 1], "With theta = 0, every change is swept (q times 1e12)."
    )


@number(17)
@weight(1)
@tags("prioritized_sweeping", "greedy", "exploration", "update")
def test_action_rules(student: Student) -> None:
    """Sweeping keeps epsilon as given, and breaks ties at random."""
    rules.check_action_rules(student, SWEEPING)


@number(18)
@weight(1)
@tags("prioritized_sweeping")
def test_convergence(student: Student) -> None:
    """With its queue drained, sweeping reaches Q* of the model it learned on Marshmallows."""
    gamma, theta = 0.6, 0.01
    mdp = marshmallows(random_starts=True)
    chosen = {"planning_steps": 5000, "theta": theta, "gamma": gamma, "epsilon": 1.0}
    world = sampled(mdp, 12, student.random, secret=False)
    arena = SWEEPING.play(student, world, table(student.random, mdp.shape), **chosen)
    counts: legal.Counts = {}
    for step in arena.steps:
        legal.count(counts, step)
    model: dict[int, dict[int, list[Outcome]]] = {}
    for (s, a), seen in counts.items():
        model.setdefault(s, {})[a] = legal.frequencies(seen)
    best = optimal_q(model, arena.first_q, gamma)
    rules.expect_near(arena.q, best, theta / (1 - gamma), show_named(episodes=12, **chosen))
