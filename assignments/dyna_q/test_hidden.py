"""Hidden checks for dyna_q.py."""

from collections import Counter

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
    expect_frequencies,
    new,
    same,
    show,
)

from ..oracles import legal, rules
from ..oracles.dyna import expect_legal_dyna
from ..shared.inputs import edge_alphas, edge_gammas, shapes
from ..shared.worlds import Move, finish, scripted
from . import cases
from .cases import DYNA_Q, as_outcomes, as_pairs, as_samples, taught, update_counts

# Values that collide when they are hashed, rounded or joined into one key.
PAIRS = [(0, 0), (1, 11), (11, 1), (0, 1), (1, 0), (2, 1), (0, 1000)]
REWARDS = [-1.0, -2.0, 0.0, 0.1, 0.1 + 1e-7, 1e9, 3]


def expect_counts(student: Student, steps: list[Call], counts: legal.Counts) -> None:
    """After these steps, the model holds these counts."""
    questions = [do("pairs"), *(do("outcomes", *pair) for pair in counts)]
    pairs, *answers = student.script(*steps, *questions)[len(steps) :]
    compared = [(as_pairs(pairs), sorted(counts))]
    for answer, seen in zip(answers, counts.values(), strict=True):
        compared += [(as_outcomes(answer), as_outcomes([*map(list, legal.frequencies(seen))]))]
    for question, (got, want) in zip(questions, compared, strict=True):
        if not same(got, want):
            raise Failure(
                f"{describe([question])} gives the wrong list (in any order).",
                After=describe(steps),
                Expected=show(want),
                Yours=show(got),
            )


def planned_rewards(student: Student, rewards: list[float], plans: int) -> list[list[int]]:
    """One pair pays these rewards, each 0 or 1. For each step: those that planning then drew.

    With alpha 1/2 and gamma 0, the binary digits of q spell them out.
    """
    world = scripted((2, 1), [(0, [*(Move(0, r) for r in rewards), finish(1, 0.0)])])
    arena = DYNA_Q.play(student, world, np.zeros((2, 1)), planning_steps=plans, gamma=0.0)
    drawn = []
    for step, after in zip(arena.steps[:-1], arena.tables_after(), strict=False):
        digits = float(after[0, 0] * 2 ** (plans + 1) - step.q[0, 0] - step.move.r)
        if not -1 < digits < 2 ** (plans + 1) or abs(digits - 2 * round(digits / 2)) > 1e-4:
            raise Failure(
                f"{step}. No TD update followed by {plans} on sampled rewards gives this value.",
                Given="alpha = 0.5, gamma = 0, and rewards of 0 and 1",
                Before=f"q[0, 0] = {show(step.q[0, 0])}",
                Yours=f"q[0, 0] = {show(after[0, 0])}",
            )
        drawn.append([round(digits) >> k & 1 for k in range(1, plans + 1)])
    return drawn


@number(13)
@weight(2)
@tags("LearnedModel")
@settings(max_examples=12)
@given(updates=st.integers(1, 20), variety=st.integers(1, len(PAIRS)))
@example(updates=60, variety=len(PAIRS))
def test_model_counts(student: Student, updates: int, variety: int) -> None:
    """The model counts any mix of pairs and samples, however often it is asked."""
    random = student.random
    steps = [new("LearnedModel")]
    counts: legal.Counts = {}
    for _ in range(updates):
        s, a = pair = random.choice(PAIRS[:variety])
        s_next, r, end = random.randrange(2), random.choice(REWARDS), random.random() < 0.3
        counts.setdefault(pair, Counter())[s_next, r, end] += 1
        index = random.choice((int, np.int64))
        steps.append(do("update", index(s), index(a), index(s_next), r, end))
        steps += random.choice([[], [], [do("pairs")], [do("outcomes", s, a)]])
    expect_counts(student, steps, counts)


@number(14)
@weight(1)
@tags("LearnedModel")
def test_model_forgets_nothing(student: Student) -> None:
    """The model keeps every count, however many samples and pairs there are."""
    seen = {(1, r, False): k + 1 for k, r in enumerate(REWARDS)} | {(2, 0.0, True): 1100}
    expect_counts(student, taught(seen), {(0, 1): Counter(seen)})
    many = [(s // 3, s % 3) for s in range(1100)]
    updates = [do("update", *pair, 0, 1.0, False) for pair in many]
    got = as_pairs(student.script(new("LearnedModel"), *updates, do("pairs"))[-1])
    student.expect(len(got), len(many), "After 1,100 pairs, pairs has the wrong length.")


@number(15)
@weight(1)
@tags("LearnedModel.sample", "sampling", "randomness")
def test_sample_stays_current(student: Student) -> None:
    """Samples come whole, from the latest counts and from rng alone."""
    a, b, c = (1, 0.5, False), (1, -2.0, False), (2, 0.5, True)
    seed = student.random.randrange(1000)
    script = [*taught({a: 1}), do("sample", 0, 1, student.rng()).times(5)]
    script += [do("update", 0, 1, *b).times(2), do("update", 0, 1, *c)]
    draws = [do("sample", 0, 1, np.random.default_rng(n)).times(40) for n in (seed, seed, seed + 1)]
    more = do("sample", 0, 1, student.rng()).times(1200)
    *_, first, again, other, drawn = student.script(*script, *draws, more)
    headline = "sample draws with the wrong chances."
    chances = {a: 0.25, b: 0.5, c: 0.25}
    expect_frequencies(as_samples(drawn), chances, headline, After=describe(script))
    if not same(first, again) or same(first, other):
        raise Failure("Equal rng seeds, and only those, should give equal samples.")
    rare = {a: 1, b: 59}
    drawn = student.script(*taught(rare), do("sample", 0, 1, student.rng()).times(1600))[-1]
    chances = {a: 1 / 60, b: 59 / 60}
    expect_frequencies(as_samples(drawn), chances, headline, After=describe(taught(rare)))


@number(16)
@weight(2)
@tags("dyna_q")
@settings(max_examples=12)
@given(shape=shapes, alpha=edge_alphas, gamma=edge_gammas, epsilon=st.sampled_from([0.5, 0.0, 1.0]))
@example(shape=(3, 3), alpha=0.0, gamma=0.9, epsilon=0.5)
@example(shape=(3, 3), alpha=1.0, gamma=1.0, epsilon=0.5)
@example(shape=(2, 3), alpha=0.6, gamma=0.9, epsilon=0.0)
@example(shape=(4, 2), alpha=0.3, gamma=0.8, epsilon=1.0)
def test_every_step_is_legal(
    student: Student, shape: tuple[int, int], alpha: float, gamma: float, epsilon: float
) -> None:
    """On generated MDPs, every step and update of Dyna-Q is one that the rules allow."""
    chosen = {"alpha": alpha, "gamma": gamma, "epsilon": epsilon}
    expect_legal_dyna(rules.generated_run(student, DYNA_Q, shape, 5, **chosen))


@number(17)
@weight(1)
@tags("dyna_q", "planning", "picking", "sampling", "update")
def test_planning_draws_afresh(student: Student) -> None:
    """Each planning step draws its own pair, with replacement, and its own sample."""
    steps = update_counts(student, (3, 1), [[1] + [0] * 70], planning_steps=2)[1:]
    expect_frequencies(
        Counter(counts[0, 0] for _, counts in steps),
        {0: 0.25, 1: 0.5, 2: 0.25},
        "With two seen pairs and two planning steps, a pair is planned 0, 1 or 2 times with the "
        "wrong chances.",
    )
    rounds = planned_rewards(student, [1.0, 0.0, 0.0, 0.0] * 12, plans=24)[3::4]
    drawn = [r for rewards in rounds for r in rewards]
    expect_frequencies(
        Counter(zip(drawn[::2], drawn[1::2], strict=True)),
        {(0, 0): 9 / 16, (0, 1): 3 / 16, (1, 0): 3 / 16, (1, 1): 1 / 16},
        "Successive planning steps sample their rewards with the wrong chances.",
        Given="one pair, which has paid 1 on a quarter of its steps and 0 on the rest",
    )
    expect_frequencies(
        Counter(r for _ in range(4) for r in planned_rewards(student, [0.0, 1.0], plans=24)[1]),
        {0: 0.5, 1: 0.5},
        "Planning samples a pair's first and latest rewards with the wrong chances.",
        Given="one pair, which has paid 0 and then 1",
    )


@number(18)
@weight(1)
@tags("dyna_q")
def test_long_run(student: Student) -> None:
    """Dyna-Q keeps to the rules in long runs, with many pairs and many planning steps."""
    expect_legal_dyna(rules.long_run(student, DYNA_Q))
    rules.check_any_scale(student, DYNA_Q, updates=2)
    [(_, counts)] = update_counts(student, (2, 1), [[0]], planning_steps=1100)
    student.expect(counts[0, 0], 1100, "The number of planning updates is wrong.")
    late = update_counts(student, (122, 1), [[*range(121), *[0] * 92]], planning_steps=4)[120:]
    ages = ["oldest 15"] * 15 + ["others"] * 91 + ["newest 15"] * 15
    expect_frequencies(
        Counter(ages[min(s, 120)] for _, planned in late for s, _ in planned.elements()),
        {age: n / 121 for age, n in Counter(ages).items()},
        "Of 121 seen pairs, planning picks old and new ones with the wrong chances.",
    )
    # The chance falls a little from step to step. A binomial at its mean has the wider tails.
    rounds = planned_rewards(student, [1.0] * 60 + [0.0] * 300, plans=5)[-50:]
    chance = sum(60 / seen for seen in range(311, 361)) / 50
    expect_frequencies(
        Counter(r for rewards in rounds for r in rewards),
        {0: 1 - chance, 1: chance},
        "Planning samples old rewards with the wrong chances. Every sample counts, however old.",
        Given="the last 50 steps of one pair, which paid 1 for 60 steps and then 0 for 300",
    )


@number(19)
@weight(1)
@tags("dyna_q", "greedy", "exploration", "update")
def test_action_rules(student: Student) -> None:
    """Dyna-Q keeps epsilon as given, and breaks ties at random."""
    rules.check_action_rules(student, DYNA_Q)


@number(20)
@weight(1)
@tags("dyna_q")
def test_convergence(student: Student) -> None:
    """Dyna-Q converges to Q* at least as fast as Q-learning must."""
    rules.check_convergence(student, DYNA_Q)
    cases.check_planning_converges(student)
