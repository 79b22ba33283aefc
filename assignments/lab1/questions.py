"""Questions on Homework 1."""

from random import Random
from typing import Any

from ..shared.questions import count, numbers, order, question, setting

# With primes, no two products of different chances are equal, so no two priorities tie.
PERCENTS = [29, 37, 43, 53, 61, 67, 73, 79, 83, 89, 97]


@question(7, numbers(2))
def dyna_table(random: Random) -> dict[str, Any]:
    """Predict: two steps of Dyna-Q.

    Dyna-Q has alpha = {alpha}, gamma = {gamma}, one planning step, an empty model and this table:

            left  right
        A   {a[0]:4}  {a[1]:5}
        B   {b[0]:4}  {b[1]:5}
        C   {c[0]:4}  {c[1]:5}

    First it goes right from A, gets the reward {first} and reaches B. Planning draws (A, right).
    Then it goes left from B, gets the reward {second} and reaches C, which terminates the episode.
    Planning draws (A, right) again. What are Q(A, right) and Q(B, left) now?
    """
    a, b, c = (random.sample(range(1, 10), 2) for _ in range(3))
    first, second = random.choice([-4, -3, -2, 2, 3, 4]), random.randint(12, 30)
    alpha, gamma = random.choice([0.2, 0.4, 0.6, 0.75]), random.choice([0.5, 0.8, 0.9])
    return locals()


@question(6, order("ABCDEFG"))
def sweep_order(random: Random) -> dict[str, Any]:
    """Predict: the order of a sweep.

    Seven states have one action each, so a state's letter also names its pair. Every value is 0,
    and the queue is empty. In the learned model, each of these six pairs pays 0. It leads on with
    the probability shown, and otherwise terminates:

    {table}

    Now the agent acts in {names[0]} for the first time. That pays {reward} and terminates.
    Prioritized sweeping has gamma = {gamma}, theta = 0 and enough planning steps to empty the
    queue. In what order does it pop the seven pairs? No two priorities are equal, though some may
    be close.
    """
    names = random.sample("ABCDEFG", 7)
    onward = [names[k] for k in (0, 0, 0, 1, 2, random.choice([1, 3, 4]))]
    chances = [percent / 100 for percent in random.sample(PERCENTS, 6)]
    leads = dict(sorted(zip(names[1:], zip(onward, chances, strict=True), strict=True)))
    table = "\n".join(f"    {s} leads to {to} with probability {p}" for s, (to, p) in leads.items())
    reward, gamma = random.choice([10, 20, 50, 100]), random.choice([0.5, 0.6, 0.8])
    return locals()


@question(6, setting(1, step=0.005))
def middle_exit(random: Random) -> dict[str, Any]:
    """Tune: a discount for the middle exit.

    From the start, an agent picks one of three roads. Each ends in an exit, which terminates the
    episode. Only a road's last step pays anything:

        near     step number {steps[0]} pays {prizes[0]}
        middle   step number {steps[1]} pays {prizes[1]}
        far      step number {steps[2]} pays {prizes[2]}

    The first step is number 1. Choose gamma so that the optimal policy takes the middle road, and
    neither of the others is as good.
    """
    first, apart = random.randint(1, 3), random.choice([1, 1, 2])
    near = random.randint(20, 40)
    growth = random.choice([1.2, 1.3, 1.4, 1.5, 1.7, 2, 2.2, 2.5, 3, 3.5, 4, 5])
    middle = round(near * growth)
    far = round(middle * growth * random.choice([0.82, 0.84, 0.86, 0.88, 0.9, 0.92, 1.1]))
    steps, prizes = [first + k * apart for k in range(3)], [near, middle, far]
    return locals()


@question(6, count(100))
def planning_needed(random: Random) -> dict[str, Any]:
    """Experiment: how much planning is enough.

    In a corridor, the start is truly worth 1. One run of your Dyna-Q gives an estimate of that:

        from rl_lab.small_worlds import corridor
        q = np.zeros(({length}, 1))
        dyna_q(corridor({length}).env(), q, episodes=2, planning_steps=n, alpha={alpha}, gamma=1.0,
               epsilon=0.0, rng=rng)
        estimate = q[0, 0]

    What is the smallest n for which the mean estimate is at least {goal}? Average {runs} runs for
    each n that you try, with a new q each time and one rng for them all. A mean that is off by up
    to {within} still leads to an answer that passes.
    """
    length, alpha = random.randint(3, 8), random.choice([0.1, 0.15, 0.2, 0.3, 0.4, 0.5])
    goal, runs, within = random.randint(35, 70) / 100, 500, 0.05
    return locals()
