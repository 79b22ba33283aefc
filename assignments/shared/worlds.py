"""Worlds to run an agent in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from rl_lab import MDP, Model, Outcome
from rl_lab.mdp import pick_outcome


class Move(NamedTuple):
    s_next: int
    r: float
    terminated: bool = False
    truncated: bool = False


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

    return World(
        len(episodes),
        lambda episode: episodes[episode][0],
        lambda episode, t, s, a: episodes[episode][1][t],
        {s: {a: outcomes(s) for a in range(shape[1])} for s in range(shape[0])},
    )


def sampled(mdp: MDP, episodes: int, random: Random, *, both_flags: bool = False) -> World:
    """The MDP's own dynamics. With `both_flags`, a step that terminates also truncates."""
    chance = Random(random.random())  # how much is drawn here depends on the agent

    def move(episode: int, t: int, s: int, a: int) -> Move:
        s_next, r, terminated = pick_outcome(mdp.model[s][a], chance.random())
        return Move(s_next, r, terminated, t + 1 == mdp.time_limit or (both_flags and terminated))

    return World(episodes, lambda episode: chance.choice(mdp.starts), move, mdp.model)


def bandit(rewards: Sequence[float], episodes: int, length: int) -> World:
    """Action `a` pays `rewards[a]` and stays in state 0, until the episode finishes in state 1."""

    def move(episode: int, t: int, s: int, a: int) -> Move:
        return finish(1, rewards[a]) if t + 1 == length else Move(0, rewards[a])

    stay = {a: [(1.0, 0, r, False)] for a, r in enumerate(rewards)}
    ended = {a: [(1.0, 1, 0.0, True)] for a in stay}
    return World(episodes, lambda episode: 0, move, {0: stay, 1: ended})
