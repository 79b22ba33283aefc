"""The worlds of the lab's experiments."""

from rl_lab.mdp import MDP


def corridor(length: int) -> MDP:
    """One action, which leads on from state 0. Step number `length` pays 1 and terminates."""
    last = length - 1
    model = {s: {0: [(1.0, min(s + 1, last), float(s == last), s == last)]} for s in range(length)}
    return MDP(model, [0], [str(s) for s in model], ["on"])


def lotteries(actions: int, chance: float, prize: float) -> MDP:
    """One state. Each action pays `prize` with probability `chance`, or else 0, and terminates."""
    outcomes = [(chance, 0, float(prize), True), (1 - chance, 0, 0.0, True)]
    names = [str(a) for a in range(actions)]
    return MDP({0: dict.fromkeys(range(actions), outcomes)}, [0], ["0"], names)
