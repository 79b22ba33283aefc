"""What the public checks, the hidden checks and the probes of this part share."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from bellmark.checks import Failure, Student, same, show, show_named
from rl_lab import Policy, random_mdp

from ..shared.arena import Arena, Step
from ..shared.inputs import mild_reward
from ..shared.worlds import Episode, Move, finish, sampled, scripted

LONG = 1010  # steps: more than the usual limits of 100 to 1,000


class Stage(Arena):
    """An arena for code that returns a result, so a spare last reset cannot end the call.

    Its `q` is a table that the code updates, if there is one, and else only gives the shape.
    """

    def on_reset(self, seed: Any) -> Any:
        if self.finished < self.world.episodes or self.strict:
            return super().on_reset(seed)
        self.calls.append("reset")
        if self.calls[-9:] == ["reset"] * 9:
            raise self._broke("You keep resetting the environment after the last episode.")
        return 0

    def on_step(self, action: Any) -> Move:
        if self.finished == self.world.episodes and self.calls[-1:] == ["reset"]:
            raise self._broke("You played more episodes than were asked for.")
        return super().on_step(action)

    def episodes(self) -> list[list[Step]]:
        return [list(steps) for _, steps in groupby(self.steps, lambda step: step.episode)]

    def _broke(self, headline: str) -> Failure:
        details = super()._broke(headline).details
        details["Expected"] = f"{self.world.episodes} episodes in all, each with one reset"
        return Failure(headline, Given=show_named(**self.settings), **details)


def episode(states: Sequence[int], rewards: Sequence[float], end: int = 0) -> Episode:
    """Acts in these states for these rewards, and then finishes in `end`."""
    moves = [Move(s, r) for s, r in zip(states[1:], rewards[:-1], strict=True)]
    return states[0], [*moves, finish(end, rewards[-1])]


def endings(student: Student) -> list[Episode]:
    """One episode for each way to end."""
    flags = [(True, False), (False, True), (True, True)]
    paid = [mild_reward(student.random) for _ in flags]
    return [(0, [Move(1, 2.0), Move(2, r, *end)]) for r, end in zip(paid, flags, strict=True)]


def staged(episodes: Sequence[Episode], *, strict: bool = False) -> Stage:
    """Six states and four actions, which make no difference to what happens."""
    return Stage(scripted((6, 4), episodes), np.zeros((6, 4)), strict)


def generated(
    student: Student, shape: tuple[int, int], episodes: int, time_limit: int = 5
) -> Stage:
    """Episodes end with both flags, so that a mix-up of the two is charged only once."""
    seed = student.random.getrandbits(32)
    mdp = random_mdp(*shape, seed=seed, terminal_chance=0.2, time_limit=time_limit)
    world = sampled(mdp, episodes, student.random)

    def move(episode: int, t: int, s: int, a: int) -> Move:
        made = world.move(episode, t, s, a)
        return finish(made.s_next, made.r) if made.terminated or made.truncated else made

    return Stage(replace(world, move=move), np.zeros(shape))


def any_policy(student: Student, stage: Stage) -> Policy:
    n_states, n_actions = stage.q.shape
    return np.array(student.random.choices(range(n_actions), k=n_states), np.int64)


def follow(
    student: Student, name: str, stage: Stage, policy: Policy | None = None, **settings: Any
) -> Any:
    """What the function returns, once it has played every episode by the policy."""
    policy = any_policy(student, stage) if policy is None else policy
    given = policy.copy()
    if name != "play_episode":
        settings = {"episodes": stage.world.episodes, **settings}
    stage.settings = {"policy": policy, **settings}
    result = student.call(name, stage, given, **settings)
    for step in stage.steps:
        if step.a != policy[step.s]:
            raise Failure(
                f"{step}. That is not the policy's action.",
                Given=show_named(**stage.settings),
                Expected=f"action {policy[step.s]}",
                Yours=f"action {step.a}",
            )
    stage.expect_finished()
    student.expect(given, policy, f"{name} changed the policy.")
    return result


def record(steps: Sequence[Step]) -> tuple[list[int], list[float]]:
    return [step.s for step in steps], [step.move.r for step in steps]


def _ends(items: list[Any]) -> str:
    if len(items) <= 12:
        return show(items)
    return f"{show(items[:3])[:-1]}, ({len(items) - 6} more), {show(items[-3:])[1:]}"


def expect_result(stage: Stage, got: Any, want: Any, headline: str) -> None:
    """Fail, showing the episodes that were played, unless the two are equal but for rounding."""
    if same(got, want):
        return
    played = [record(steps) for steps in stage.episodes()]
    lines = [f"states {_ends(states)}, rewards {_ends(rewards)}" for states, rewards in played[:6]]
    raise Failure(
        headline,
        Given=show_named(**stage.settings),
        Episodes="\n".join(lines + ["..."] * (len(played) > 6)),
        Expected=show(want),
        Yours=show(got),
    )
