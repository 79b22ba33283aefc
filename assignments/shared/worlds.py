"""Worlds to run an agent in.

A world whose `move` is a script is answered beside the student's code, which is much quicker.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from rl_lab import MDP, Model, Outcome
from rl_lab.remote import DrawnScript, Script
from rl_lab.remote import Move as Move

Episode = tuple[int, Sequence[Move]]  # the first state, and what follows whatever the agent does


@dataclass(frozen=True)
class World:
    episodes: int
    start: Callable[[int], int]  # given the episode's index
    move: Callable[[int, int, int, int], Move]  # given the episode's and the step's index, s and a
    model: Model


def finish(end: int, r: float) -> Move:
    """A last step that no mix-up of the two flags can get wrong, if the row `q[end]` is zero.

    Most checks end episodes like this, so that such a mistake costs only the checks about it.
    """
    return Move(end, r, terminated=True, truncated=True)


def scripted(shape: tuple[int, int], episodes: Sequence[Episode]) -> World:
    """Actions make no difference here. The model gives each state's moves by their frequency."""
    seen: list[dict[tuple[int, float, bool], int]] = [{} for _ in range(shape[0])]
    for s, moves in episodes:
        for move in moves:
            seen[s][move[:3]] = seen[s].get(move[:3], 0) + 1
            s = move.s_next

    def outcomes(s: int) -> list[Outcome]:
        total = sum(seen[s].values())
        return [(n / total, *sample) for sample, n in seen[s].items()] or [(1.0, s, 0.0, True)]

    script = Script(episodes)
    model = {s: {a: outcomes(s) for a in range(shape[1])} for s in range(shape[0])}
    return World(len(episodes), script.start, script, model)


def sampled(
    mdp: MDP, episodes: int, random: Random, *, both_flags: bool = False, secret: bool = True
) -> World:
    """The MDP's own dynamics. With `both_flags`, a step that terminates also truncates.

    Give up `secret`, for speed, in a check that knowing the MDP would not help to pass.
    """
    # A generator of its own, since how much is drawn here depends on the agent.
    script = DrawnScript(mdp, episodes, random.random(), both_flags)
    move = script.__call__ if secret else script  # only a script itself is sent
    return World(episodes, script.start, move, mdp.model)


def bandit(rewards: Sequence[float], episodes: int, length: int) -> World:
    """Action `a` pays `rewards[a]` and stays in state 0, until the episode finishes in state 1."""
    going_on, last = [[Move(0, r) for r in rewards]], [[finish(1, r) for r in rewards]]
    script = Script([(0, [going_on] * (length - 1) + [last])] * episodes)
    stay = {a: [(1.0, 0, r, False)] for a, r in enumerate(rewards)}
    ended = {a: [(1.0, 1, 0.0, True)] for a in stay}
    return World(episodes, script.start, script, {0: stay, 1: ended})


def new_states(rewards: Sequence[float], episodes: int) -> World:
    """Episode k is one step from state k, in which action `a` pays `rewards[a]`.

    No state is seen twice, so each choice is made from a row that no update has touched.
    """
    moves = [[finish(episodes, r) for r in rewards]] * episodes
    script = Script([(s, [moves]) for s in range(episodes)])
    row = {a: [(1.0, episodes, r, True)] for a, r in enumerate(rewards)}
    return World(episodes, script.start, script, dict.fromkeys(range(episodes + 1), row))


def corridor(rewards: Sequence[float], length: int) -> World:
    """The steps of `new_states`, joined into one episode."""
    moves = [[Move(s + 1, r) for r in rewards] for s in range(length - 1)]
    moves.append([finish(length, r) for r in rewards])
    model: Model = {
        s: {a: [(1.0, *move[:3])] for a, move in enumerate(row)}
        for s, row in enumerate([*moves, moves[-1]])
    }
    script = Script([(0, [moves] * length)])
    return World(1, script.start, script, model)


def deterministic(model: Model, starts: Sequence[int], length: int) -> World:
    """A model with one outcome for each pair. Episodes are truncated after `length` steps."""
    going_on, last = (
        [[Move(*model[s][a][0][1:], truncated) for a in model[s]] for s in model]
        for truncated in (False, True)
    )
    script = Script([(s, [going_on] * (length - 1) + [last]) for s in starts])
    return World(len(starts), script.start, script, model)
