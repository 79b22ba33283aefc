"""Experiments on how episodes are played, in play_episode or in a function with its own loop."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Hint, Student, same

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


def conduct(student: Student, name: str) -> Iterator[Hint]:
    """Two episodes are asked for, of any function but play_episode."""

    def tape_of(episode: Episode) -> Tape:
        return play(student, name, episode, episode)[1]

    try:
        tape = tape_of(through(STATES, REWARDS))
    except Failure as failure:
        if "expected 4" in str([failure.headline, failure.details]):
            yield Hint(
                "old-gym-step",
                "You unpack four results from env.step. Gymnasium gives five: the next state, the "
                "reward, terminated, truncated and info.",
                "Playing an episode",
            )
        elif "only integers, slices" in str([failure.headline, failure.details]):
            yield Hint(
                "state-not-an-integer",
                "You index an array with something that is not an integer. Note that env.reset "
                "gives a pair: the state, and info.",
                "Playing an episode",
            )
        return
    if tape.overran and len(tape.resets) < 2 - (name == "play_episode"):
        yield Hint(
            "no-reset",
            "You take a step with no episode under way. Each episode starts with a reset, and "
            "ends on either flag.",
            "Playing an episode",
        )
    if any(seed is not None for seed in tape.resets):
        yield Hint(
            "seeded-reset",
            "You pass a seed to the reset, which fixes the episode's luck. Pass none.",
            "Playing an episode",
        )
    if tape.closed:
        yield Hint(
            "closes-the-environment",
            "You close the environment, which belongs to the caller.",
            "Playing an episode",
        )
    if tape.overran:
        return
    if len(tape.resets) > len(tape.actions):
        yield Hint(
            "spare-reset",
            "You reset the environment more than once for each episode.",
            "Playing an episode",
        )
    actions = tape.actions[0]
    if len(actions) < len(STATES):
        yield Hint(
            "stops-early",
            "You stop playing before the episode has ended. Go on until a step is terminated or "
            "truncated.",
            "Playing an episode",
        )
        return
    if actions == [POLICY[STATES[0]]] * len(STATES):
        yield Hint(
            "state-not-advanced",
            "You never move on to the next state, so every action is the first state's.",
            "Playing an episode",
        )
    elif actions != [POLICY[s] for s in STATES]:
        yield Hint(
            "not-the-policy",
            "Your actions are not the policy's for the state that you are in.",
            "Playing an episode",
        )
    if tape_of((0, [Move(1, 1.0), Move(2, 1.0, truncated=True)])).overran:
        yield Hint(
            "ignores-truncation",
            "You play on after a truncated step. Either flag ends the episode.",
            "Playing an episode",
        )
    if tape_of((0, [Move(1, 1.0), Move(2, 1.0, terminated=True)])).overran:
        yield Hint(
            "ignores-termination",
            "You play on after a terminated step. Either flag ends the episode.",
            "Playing an episode",
        )
    if len(play(student, name, through([0] * 1010, [0.0] * 1010))[1].actions[0]) < 1010:
        yield Hint(
            "own-step-limit",
            "You cut long episodes short with a step limit of your own.",
            "Playing an episode",
        )


def conduct_probe(name: str) -> Any:
    @tags(name, "episodes")
    def probe(student: Student) -> Iterator[Hint]:
        yield from conduct(student, name)

    return probe


@tags("play_episode", "record", "episodes")
def record(student: Student) -> Iterator[Hint]:
    got, tape = play(student, "play_episode", through(STATES, REWARDS))
    if [*map(len, tape.actions)] != [len(STATES)] or tape.overran:
        return
    if [np.ndim(half) for half in got] != [1, 1]:
        yield Hint(
            "not-states-and-rewards",
            "play_episode does not return two lists, the states and the rewards.",
            "Playing an episode",
        )
        return
    states, rewards = (np.asarray(half).tolist() for half in got)
    if any(s % 1 for s in states) and not any(r % 1 for r in rewards):
        yield Hint(
            "rewards-before-states",
            "You return the rewards first. The order is the states, and then the rewards.",
            "Playing an episode",
        )
        states, rewards = rewards, states
    visited, stuck = [*STATES, LAST_STATE], len(set(tape.actions[0])) == 1
    if len(rewards) == len(STATES) - 1 and same(rewards, REWARDS[:-1]):
        yield Hint(
            "last-step-not-recorded",
            "You leave out the step that ends the episode. Its state and its reward count like "
            "any other's.",
            "Playing an episode",
        )
    elif same(rewards, np.cumsum(REWARDS)):
        yield Hint(
            "running-totals",
            "You record the total so far, not the reward of each step.",
            "Playing an episode",
        )
    elif not same(rewards, REWARDS):
        yield Hint(
            "wrong-rewards",
            "Your rewards are not exactly those that were paid, one for each step and in order.",
            "Playing an episode",
        )
    if states in (visited[1:], visited[1:-1]):
        yield Hint(
            "records-next-states",
            "You record the state that each step led to, not the one in which it was taken.",
            "Playing an episode",
        )
    elif states == visited or (stuck and len(states) == len(visited)):
        yield Hint(
            "records-the-final-state",
            "You also record the state in which the episode ended. No step is taken there.",
            "Playing an episode",
        )
    elif states not in (STATES, STATES[: len(rewards)]) and not stuck:
        yield Hint(
            "wrong-states",
            "Your states are not those in which the steps were taken, one for each step and in "
            "order.",
            "Playing an episode",
        )


PROBES = [*map(conduct_probe, ["play_episode", "evaluate_policy", "first_visit_values"]), record]
