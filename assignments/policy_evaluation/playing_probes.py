"""Experiments on how episodes are played, in play_episode or in a function with its own loop."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Student, same

from ..shared.worlds import Episode, Move, finish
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


def conduct(student: Student, name: str) -> Iterator[str]:
    """Two episodes are asked for, of any function but play_episode."""

    def tape_of(episode: Episode) -> Tape:
        return play(student, name, episode, episode)[1]

    try:
        tape = tape_of(through(STATES, REWARDS))
    except Failure as failure:
        if "expected 4" in str([failure.headline, failure.details]):
            yield "old-gym-step"
        elif "only integers, slices" in str([failure.headline, failure.details]):
            yield "state-not-an-integer"
        return
    if tape.overran and len(tape.resets) < 2 - (name == "play_episode"):
        yield "no-reset"
    if any(seed is not None for seed in tape.resets):
        yield "seeded-reset"
    if tape.closed:
        yield "closes-the-environment"
    if tape.overran:
        return
    if len(tape.resets) > len(tape.actions):
        yield "spare-reset"
    actions = tape.actions[0]
    if len(actions) < len(STATES):
        yield "stops-early"
        return
    if actions == [POLICY[STATES[0]]] * len(STATES):
        yield "state-not-advanced"
    elif actions != [POLICY[s] for s in STATES]:
        yield "not-the-policy"
    if tape_of((0, [Move(1, 1.0), Move(2, 1.0, truncated=True)])).overran:
        yield "ignores-truncation"
    if tape_of((0, [Move(1, 1.0), Move(2, 1.0, terminated=True)])).overran:
        yield "ignores-termination"
    if len(play(student, name, through([0] * 1010, [0.0] * 1010))[1].actions[0]) < 1010:
        yield "own-step-limit"


def conduct_probe(name: str) -> Any:
    @tags(name, "episodes")
    def probe(student: Student) -> Iterator[str]:
        yield from conduct(student, name)

    return probe


@tags("play_episode", "record", "episodes")
def record(student: Student) -> Iterator[str]:
    got, tape = play(student, "play_episode", through(STATES, REWARDS))
    if [*map(len, tape.actions)] != [len(STATES)] or tape.overran:
        return
    if [np.ndim(half) for half in got] != [1, 1]:
        yield "not-states-and-rewards"
        return
    states, rewards = (np.asarray(half).tolist() for half in got)
    if any(s % 1 for s in states) and not any(r % 1 for r in rewards):
        yield "rewards-before-states"
        states, rewards = rewards, states
    visited, stuck = [*STATES, LAST_STATE], len(set(tape.actions[0])) == 1
    if len(rewards) == len(STATES) - 1 and same(rewards, REWARDS[:-1]):
        yield "last-step-not-recorded"
    elif same(rewards, np.cumsum(REWARDS)):
        yield "running-totals"
    elif not same(rewards, REWARDS):
        yield "wrong-rewards"
    if states in (visited[1:], visited[1:-1]):
        yield "records-next-states"
    elif states == visited or (stuck and len(states) == len(visited)):
        yield "records-the-final-state"
    elif states not in (STATES, STATES[: len(rewards)]) and not stuck:
        yield "wrong-states"


PROBES = [*map(conduct_probe, ["play_episode", "evaluate_policy", "first_visit_values"]), record]
