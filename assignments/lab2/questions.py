"""Questions on Homework 2."""

from random import Random
from typing import Any

from ..shared.questions import count, numbers, question, setting


@question(7, numbers(3))
def replay_chances(random: Random) -> dict[str, Any]:
    """Predict: what prioritized replay draws.

    A new PrioritizedBuffer has capacity 3, exponent = {exponent} and floor = {floor}. In this
    order:

        two transitions are added, which fill slots 0 and 1
        set_error(0, {errors[0]})
        set_error(1, {errors[1]})
        set_error(0, {errors[2]})
        a third transition is added, which fills slot 2

    What is the chance that a draw gives slot 0, slot 1 and slot 2? Give three decimal places: each
    must be within {within}.
    """
    errors = [-random.randint(10, 20), random.randint(5, 9), -random.randint(1, 4)]
    exponent, floor, within = random.choice([0.5, 2]), random.choice([0.5, 2, 3]), 0.002
    return locals()


@question(6, numbers(2))
def two_updates(random: Random) -> dict[str, Any]:
    """Predict: expected against sample updates.

    State A has one action, and Q(A) = {a}. The best value at B is {b}. With gamma = {gamma}, the
    action has these outcomes:

        with probability {p[0]}, the reward is {r[0]} and it stays in A
        with probability {p[1]}, the reward is {r[1]} and it reaches B
        with probability {p[2]}, the reward is {r[2]} and it reaches B, but terminates

    What is Q(A) after one expected update? Then start again from Q(A) = {a}, and make three sample
    updates with alpha = 1 / t. They draw the second outcome, then the first, and then the third.
    What is Q(A) after those?
    """
    p = random.sample(random.choice([[0.2, 0.3, 0.5], [0.1, 0.3, 0.6], [0.1, 0.2, 0.7]]), 3)
    a, b, r = -random.randint(2, 9), random.randint(6, 20), random.sample(range(1, 13), 3)
    gamma = random.choice([0.5, 0.8, 0.9])
    return locals()


@question(6, setting(1, step=0.002))
def timely_bonus(random: Random) -> dict[str, Any]:
    """Tune: a bonus that comes on time.

    A state has two actions. The usual one has a steady value of {usual}. The other was last tried
    at time {tried}, when it paid {reward} and led to a state whose best value is a steady {onward}.
    Dyna-Q+ has alpha = 1 and gamma = {gamma}.

    Choose kappa so that a planning update of the other action at time {early} leaves it below the
    usual one, but an update at time {late} lifts it above.
    """
    tried, wait = 10 * random.randint(5, 40), 20 * random.randint(2, 12)
    early, late = tried + wait, tried + wait + wait // 4
    reward, onward, gamma = random.randint(1, 3), random.choice([4, 6, 8]), 0.5
    usual = reward + onward // 2 + random.choice([-1, 0.5, 1, 1.5, 2, 3, 4, 5, 6])
    return locals()


@question(6, count(300))
def samples_needed(random: Random) -> dict[str, Any]:
    """Experiment: how many samples are enough.

    One run of your sample_updates gives an entry's history:

        outcomes = [(0.2, 1, {r[0]}, True), (0.3, 1, {r[1]}, True), (0.5, 1, {r[2]}, True)]
        q = np.zeros((2, 1))
        history = sample_updates(q, 0, 0, outcomes, budget=300, gamma=1.0, rng=rng)

    The error after t updates is the distance from history[t - 1] to what an expected update gives.
    Over many runs, what is the smallest t for which the root of the mean squared error is at most
    {goal}? Use {runs} runs, with one rng for them all. A root that is off by up to {share:.0%}
    still leads to an answer that passes.
    """
    r = random.sample([random.randint(0, 3), random.randint(8, 12), random.randint(17, 20)], 3)
    goal, runs, share = round(1 / random.uniform(0.45, 1.9), 2), 4000, 0.07
    return locals()
