"""Questions on Homework 4."""

from random import Random
from typing import Any

from ..shared.questions import numbers, question, setting


@question(9, numbers(3))
def new_weights(random: Random) -> dict[str, Any]:
    """Predict: a semi-gradient update.

    There are two actions and three features, with alpha = {alpha} and gamma = {gamma}:

        weights = {weights}
        x       = {x}
        x_next  = {x_next}

    Action 0 leads from x to x_next, and pays {r}. The step is truncated, but does not terminate.
    What are the three weights of action 0 after the update?
    """
    weights = [random.sample(range(-3, 4), 3), random.sample(range(1, 7), 3)]
    x, x_next = random.sample([0, 2, random.choice([-1, 0.5])], 3), random.sample([1, 1, 2], 3)
    alpha, gamma = random.choice([0.1, 0.2, 0.25]), random.choice([0.5, 0.8, 0.9])
    r = random.randint(1, 12)
    return locals()


@question(8, setting(0.5, step=0.001))
def step_size(random: Random) -> dict[str, Any]:
    """Tune: a step size for tiles.

    A tile coder has {tilings} tilings, so {tilings} features of any state are 1 and the rest are 0.
    All weights start at 0. One step, which pays {r} and terminates, is learned twice in a row.

    Choose alpha so that the value of that state and action ends up from {low} to {high}.
    """
    r = 20 * random.randint(2, 10)
    low = r * random.choice([*range(2, 17), 21, 22]) // 20
    high, tilings = low + r // 20, random.randint(4, 12)
    return locals()


@question(8, numbers())
def unseen_state(random: Random) -> dict[str, Any]:
    """Experiment: the value of a state that was never seen.

    An agent with one action walks through four points on a line. Each step pays {r}, and the step
    from the last point terminates.

        from rl_lab.features import TileCoder
        features = TileCoder([0.0], [1.0], tilings={tilings}, tiles={tiles})
        walk = [features(np.array([point])) for point in {points}]
        weights = np.zeros((1, features.n_features))

    Learn from that walk {walks} times, by your semi_gradient_update on each of its four steps in
    order, with alpha = {alpha} and gamma = {gamma}. What is the value at the point {unseen} then?
    """
    # Each point ends in 3, so that none lies on the edge of a tile.
    points = [(250 * k + random.randrange(23, 110, 10)) / 1000 for k in range(4)]
    unseen = (250 * random.randint(0, 2) + random.randrange(153, 230, 10)) / 1000
    tilings, tiles = random.choice([4, 8]), random.randint(2, 4)
    alpha, gamma = random.choice([0.02, 0.05, 0.1]), random.choice([0.8, 0.9, 1.0])
    r, walks = random.randint(2, 20), random.randint(8, 20)
    return locals()
