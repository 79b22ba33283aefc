"""Every way that replay from a buffer may go, given the steps that an agent took.

Uniform replay is the case of exponent 0. Rewards here seldom repeat, so a change of `q` shows
which transition was drawn, and few possibilities stay open.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bellmark.checks import Failure, Student, show, show_named
from rl_lab import random_mdp
from rl_lab.experience import Transition

from ..shared.arena import Agent, Arena, Step
from ..shared.inputs import table
from ..shared.worlds import Episode, Move, finish, sampled, scripted
from .legal import expect_greedy_actions

Table = list[list[float]]
ROUNDING = 1e-8
# A float32 weight rounds an update, which changes the next error, and so a priority near the floor.
FLOAT32_ROUNDING = 1e-4


class Shares(NamedTuple):
    """Priorities raised to the exponent: each slot's, and the highest there has been."""

    slots: tuple[float, ...] = ()
    highest: float = 1.0

    def given(self, slot: int, share: float) -> "Shares":
        slots = (*self.slots[:slot], share, *self.slots[slot + 1 :])
        return Shares(slots, max(self.highest, share))


def check_generated_run(
    student: Student, agent: Agent, shape: tuple[int, int], **settings: Any
) -> None:
    """A run on a random MDP, with self-loops and both ways to end."""
    random = student.random
    mdp = random_mdp(*shape, seed=random.getrandbits(32), terminal_chance=0.15, time_limit=4)
    q, world = table(random, shape), sampled(mdp, 3, random)
    rewards = table(random, (3, 4)).tolist()

    def move(episode: int, t: int, s: int, a: int) -> Move:
        return world.move(episode, t, s, a)._replace(r=rewards[episode][t])

    expect_legal(agent.play(student, replace(world, move=move), q, **settings))


def check_long_run(student: Student, agent: Agent, length: int, **settings: Any) -> None:
    """One long episode, then 60 short ones: caps and slow decays show only here."""
    rewards = [r / 10 for r in student.random.sample(range(1, 100), 7)]
    moves = [Move(t % 2, rewards[t % 7]) for t in range(length)]
    episodes: list[Episode] = [(0, [*moves, finish(2, 0.0)])]
    episodes += [(k % 2, [finish(2, rewards[k % 7])]) for k in range(60)]
    expect_legal(agent.play(student, scripted((3, 1), episodes), np.zeros((3, 1)), **settings))


def expect_legal(arena: Arena) -> None:
    held: dict[int, Transition] = {}
    possible = [Shares()]
    rounding = ROUNDING + FLOAT32_ROUNDING * arena.settings["alpha"] * ("beta" in arena.settings)
    before, tables = arena.first_q.tolist(), arena.tables_after()
    for t, (step, array) in enumerate(zip(arena.steps, tables, strict=True)):
        slot = t % arena.settings["capacity"]
        held[slot] = (step.s, step.a, *step.move[:3])
        starts = [shares.given(slot, shares.highest) for shares in possible]
        ends = [(before, shares) for shares in starts]
        for _ in range(arena.settings["replay_steps"]):
            ends = [_replayed(arena, *end, *drawn) for end in ends for drawn in held.items()]
        after = array.tolist()
        possible = list(dict.fromkeys(shares for q, shares in ends if _close(q, after, rounding)))
        if not possible:
            raise _unexplained(arena, step, held, starts[0], before, after)
        before = after
    expect_greedy_actions(arena, tables)


def _replayed(
    arena: Arena, q: Table, shares: Shares, slot: int, transition: Transition
) -> tuple[Table, Shares]:
    given = arena.settings
    s, a, s_next, r, end = transition
    gap = r + given["gamma"] * max(q[s_next]) * (not end) - q[s][a]
    size = given["alpha"] * (min(shares.slots) / shares.slots[slot]) ** given.get("beta", 0)
    q = [row.copy() for row in q]
    q[s][a] += size * gap
    return q, shares.given(slot, (abs(gap) + given.get("floor", 1)) ** given.get("exponent", 0))


def _close(want: Table, got: Table, rounding: float) -> bool:
    for wanted, found in zip(want, got, strict=True):
        for x, y in zip(wanted, found, strict=True):
            if not abs(x - y) <= rounding:
                return False
    return True


def _unexplained(
    arena: Arena, step: Step, held: dict[int, Transition], shares: Shares, old: Table, new: Table
) -> Failure:
    def changes(q: Table) -> str:
        pairs = np.argwhere(np.not_equal(q, old)).tolist()
        return ", ".join(f"q[{s}, {a}] = {show(q[s][a])}" for s, a in pairs) or "no change"

    exponent, draws = arena.settings.get("exponent"), arena.settings["replay_steps"]
    priorities = [share ** (1 / exponent) for share in shares.slots] if exponent else None
    firsts = [changes(_replayed(arena, old, shares, *drawn)[0]) for drawn in held.items()]
    return Failure(
        f"{step}. No draws from the buffer give your table.",
        Given=show_named(**arena.settings),
        Buffer=show(list(held.values())) + f", priorities {show(priorities)}" * bool(priorities),
        Before=f"q = {show(old)}",
        Expected=" or ".join(dict.fromkeys(firsts)) + f", then {draws - 1} more" * (draws > 1),
        Yours=changes(new),
    )
