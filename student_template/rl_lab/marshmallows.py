"""Marshmallows, from Tom Silver's lecture "Planning and Reinforcement Learning".

A state such as 1T is a hunger level and whether the marshmallow remains. Eating it sets hunger
to 0. Otherwise hunger rises with probability 0.25, up to 2. The reward is -(next hunger)^2.
"""

from rl_lab.mdp import MDP, Outcome

STATE_NAMES = ("0T", "1T", "2T", "0F", "1F", "2F")
ACTION_NAMES = ("eat", "wait")
EAT, WAIT = 0, 1
HORIZON = 4


def _outcomes(s: int, a: int) -> list[Outcome]:
    hunger, remains = s % 3, s < 3
    if a == EAT and remains:
        return [(1.0, STATE_NAMES.index("0F"), 0.0, False)]
    if hunger == 2:
        return [(1.0, s, -4.0, False)]
    return [(0.75, s, float(-(hunger**2)), False), (0.25, s + 1, -((hunger + 1.0) ** 2), False)]


def marshmallows(*, random_starts: bool = False) -> MDP:
    """The lecture's six-state table. The fourth step only truncates, so use gamma below 1."""
    states = range(len(STATE_NAMES))
    model = {s: {a: _outcomes(s, a) for a in (EAT, WAIT)} for s in states}
    return MDP(model, states if random_starts else [0], STATE_NAMES, ACTION_NAMES, HORIZON)


def timed_marshmallows() -> MDP:
    """State 6 * t + s is s after t steps. The fourth step terminates, so gamma may be 1."""
    n = len(STATE_NAMES)

    def outcomes(t: int, s: int, a: int) -> list[Outcome]:
        if t == HORIZON:
            return [(1.0, n * t + s, 0.0, True)]
        last = t + 1 == HORIZON
        return [(p, n * (t + 1) + s_next, r, last) for p, s_next, r, _ in _outcomes(s, a)]

    states = [(t, s) for t in range(HORIZON + 1) for s in range(n)]
    model = {n * t + s: {a: outcomes(t, s, a) for a in (EAT, WAIT)} for t, s in states}
    return MDP(model, [0], [f"{STATE_NAMES[s]}@{t}" for t, s in states], ACTION_NAMES)
