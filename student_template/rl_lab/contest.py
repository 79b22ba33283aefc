"""The leaderboard's family of worlds, and how a policy is scored in one."""

from collections import defaultdict
from dataclasses import replace
from random import Random

from rl_lab.generated import random_mdp
from rl_lab.mdp import MDP, Policy

BUDGET = 2_000  # calls of env.step()
HORIZON = 10  # steps in an episode
SHAPE = (20, 4)  # states and actions


def contest_mdp(seed: int) -> MDP:
    """Episodes start in state 0, and each pair has three outcomes.

    A step from one of three rich states pays from 0 to 10, and any other from 0 to 1. So the
    reward of a step says little about where it leads, and a good policy has to look ahead.
    """
    mdp = random_mdp(*SHAPE, seed=seed, branching=3, terminal_chance=0, time_limit=HORIZON)
    rich = Random(f"rich {seed}").sample(range(1, SHAPE[0]), 3)

    def paid(s: int, r: float) -> float:
        return round((r + 5) * (1 if s in rich else 0.1), 2)

    model = {
        s: {a: [(p, to, paid(s, r), end) for p, to, r, end in row[a]] for a in row}
        for s, row in mdp.model.items()
    }
    return replace(mdp, model=model, starts=[0])


def expected_total(mdp: MDP, policy: Policy, steps: int = HORIZON) -> float:
    """The exact expected sum of the first `steps` rewards. It takes the model, not an `env`."""
    chances = {s: mdp.starts.count(s) / len(mdp.starts) for s in mdp.starts}
    total = 0.0
    for _ in range(steps):
        arrived: dict[int, float] = defaultdict(float)
        for s, chance in chances.items():
            for p, s_next, r, terminated in mdp.model[s][int(policy[s])]:
                total += chance * p * r
                arrived[s_next] += chance * p * (not terminated)
        chances = arrived
    return total
