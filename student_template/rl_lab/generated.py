"""Random MDPs with short, readable numbers."""

from random import Random

from rl_lab.mdp import MDP, Outcome


def random_outcomes(
    random: Random, n_states: int, count: int, terminal_chance: float = 0.0
) -> list[Outcome]:
    """`count` outcomes whose probabilities sum to 1. A next state may come up twice."""
    whole = 20 * (1 + count // 20)
    cuts = [0, *sorted(random.sample(range(1, whole), count - 1)), whole]
    return [
        (
            (cuts[i + 1] - cuts[i]) / whole,
            random.randrange(n_states),
            random.randint(-50, 50) / 10,
            random.random() < terminal_chance,
        )
        for i in range(count)
    ]


def random_mdp(
    n_states: int,
    n_actions: int,
    *,
    seed: int,
    branching: int = 2,
    terminal_chance: float = 0.1,
    time_limit: int | None = 20,
) -> MDP:
    """Each pair has `branching` outcomes, and episodes start anywhere.

    Python's generator is used, not NumPy's, whose streams may change between versions.
    """
    random = Random(seed)
    states, actions = range(n_states), range(n_actions)
    model = {
        s: {a: random_outcomes(random, n_states, branching, terminal_chance) for a in actions}
        for s in states
    }
    return MDP(model, states, [f"s{s}" for s in states], [f"a{a}" for a in actions], time_limit)
