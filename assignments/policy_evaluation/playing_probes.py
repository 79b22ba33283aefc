"""Experiments on how episodes are played, in play_episode or in a function with its own loop."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student, same

from ..shared.episode_probes import ENDINGS, overrun_hints
from ..shared.worlds import Episode, Move, finish
from .cases import LONG
from .tape import Tape

POLICY = [2, 4, 0, 5, 1, 3]
STATES, REWARDS, LAST_STATE = [3, 1, 4, 2], [1.5, -2.25, 7.5, 0.75], 5


def through(states: Sequence[int], rewards: Sequence[float]) -> Episode:
    moves = [Move(s, r) for s, r in zip(states[1:], rewards, strict=False)]
    return states[0], [*moves, finish(LAST_STATE, rewards[-1])]


def play(student: Student, name: str, *episodes: Episode, gamma: float = 1.0) -> tuple[Any, Tape]:
    tape = Tape(episodes)
    given = {} if name == "play_episode" else {"episodes": len(episodes), "gamma": gamma}
    return student.call(name, tape, np.array(POLICY), **given), tape


def tape_of(student: Student, name: str, episode: Episode) -> Tape:
    """Two episodes are asked for, of any function but play_episode."""
    return play(student, name, episode, episode)[1]


def following(student: Student, name: str) -> Iterator[str]:
    tape = tape_of(student, name, through(STATES, REWARDS))
    if tape.overran:
        yield from ["no-reset"] * (len(tape.resets) < 2 - (name == "play_episode"))
    elif len(actions := tape.actions[0]) < len(STATES):
        yield "stops-early"
    elif actions == [POLICY[STATES[0]]] * len(STATES):
        yield "state-not-advanced"
    elif actions != [POLICY[s] for s in STATES]:
        yield "not-the-policy"


def starting_and_ending(student: Student, name: str) -> Iterator[str]:
    tape = tape_of(student, name, through(STATES, REWARDS))
    if any(seed is not None for seed in tape.resets):
        yield "seeds-the-reset"
    if tape.closed:
        yield "closes-the-env"
    overruns = [
        tape_of(student, name, (0, [Move(1, 1.0), Move(2, 1.0, *flags)])).overran
        for flags in ENDINGS
    ]
    if not all(overruns):  # or else it does not reset
        yield from overrun_hints(*overruns)
    if tape.overran or len(tape.actions[0]) < len(STATES):
        return
    if len(tape.resets) > len(tape.actions):
        yield "spare-reset"
    if len(play(student, name, through([0] * LONG, [0.0] * LONG))[1].actions[0]) < LONG:
        yield "caps-the-episode"


def probe_of(name: str, experiment: Callable[[Student, str], Iterator[str]], *rules: str) -> Any:
    @tags(name, *rules)
    def probe(student: Student) -> Iterator[str]:
        yield from experiment(student, name)

    return probe


@tags("play_episode", "record", "episodes")
def record(student: Student) -> Iterator[str]:
    got, tape = play(student, "play_episode", through(STATES, REWARDS))
    if [*map(len, tape.actions)] != [len(STATES)] or tape.overran:
        return
    states, rewards = (np.asarray(half).tolist() for half in got)
    if any(s % 1 for s in states) and not any(r % 1 for r in rewards):
        yield "rewards-before-states"
        states, rewards = rewards, states
    visited, stuck = [*STATES, LAST_STATE], len(set(tape.actions[0])) == 1
    if same(rewards, REWARDS[:-1]):
        yield "last-step-not-recorded"
    elif not same(rewards, REWARDS):
        yield "wrong-rewards"
    if states in (visited[1:], visited[1:-1]):
        yield "records-next-states"
    elif states == visited or (stuck and len(states) == len(visited)):
        yield "records-the-final-state"


PROBES = [record]
for name in "play_episode", "evaluate_policy", "first_visit_values":
    PROBES += [
        probe_of(name, following, "episodes", "record", "means", "visits"),
        probe_of(name, starting_and_ending, "episodes"),
    ]
