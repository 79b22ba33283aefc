"""Experiments on which pairs and samples dyna_q draws. tally.py explains how they see that."""

from collections.abc import Iterator

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Student, plausible
from rl_lab import QTable

from ..shared.worlds import Episode, Move, finish
from . import tally
from .model_probes import distinct_samples

ROUNDS = 30  # of planning, that an experiment watches
PLANS = 8  # in a round
LIKE_AN_EVEN_CHANCE = 0.36  # as the share of draws of a reward that should get about 0.16


def picks(student: Student) -> QTable:
    """How often each round picks state 0, 1 and 2. Each should get a third.

    State 0 was seen in the episode before, and state 1 just once. The agent stays in state 2,
    whose rewards differ, but by so little that they still count as 1.
    """
    stays = [Move(2, 1 + k * 1e-6) for k in range(ROUNDS)]
    earlier: Episode = (0, [Move(0, 1.0), finish(3, 1.0)])
    current: Episode = (1, [Move(2, 1.0), *stays, finish(3, 1.0)])
    found = tally.by_state(student, [earlier, current], PLANS)[-1 - ROUNDS : -1, :3]
    found[:, 2] -= found[:, 2].min() > 0  # the real step's own update
    return found


@tags("dyna_q", "planning", "picking", "pairs")
def picked_pairs(student: Student) -> Iterator[str]:
    found = picks(student)
    earlier, once, current = found.sum(axis=0)
    if np.abs(found.sum(axis=1) - PLANS).max() > 2 or not current:
        return  # these are not the draws, or the agent does not know where it is
    if not earlier and not once:
        yield "plans-latest-pair"
        return
    if not earlier:
        yield "model-reset-each-episode"
    if (found.max(axis=1) >= found.sum(axis=1) - 1).all():
        yield "one-pair-per-round"
    elif found[:, 1].min() >= 1 and np.ptp(found[:, 1]) <= 1:
        yield "without-replacement"
    elif current > once > 0 and not plausible(round(current), round(once + current), 0.5):
        yield "plans-by-visits"


@tags("dyna_q", "planning", "picking")
def lone_action(student: Student) -> Iterator[str]:
    """One action is tried in state 1 and all six in state 0. Is each state planned equally?"""
    # Each update lowers its entry, so that even a greedy agent tries every action.
    episodes = [(1, [*[Move(0, -1.0)] * 2 * ROUNDS, finish(2, -1.0)])]
    found = np.abs(tally.changes(student, np.zeros((3, 6)), episodes, PLANS, epsilon=0.5))
    tried = np.count_nonzero(found[:ROUNDS, 0].sum(axis=0))
    lone = found[ROUNDS:-1, 1].sum(axis=1)
    count, draws = round(lone.sum()), PLANS * ROUNDS
    # If one pair is drawn for a whole round, there are too few draws to judge.
    if tried < 2 or np.count_nonzero(lone) < 0.8 * ROUNDS:
        return
    by_state = plausible(count, draws, 1 / 2) and not plausible(count, draws, 1 / (1 + tried))
    if by_state and not any(unseen_pairs(student)):  # the whole table's pairs are even by state too
        yield "state-then-action"


@tags("dyna_q", "planning", "picking")
def unseen_pairs(student: Student) -> Iterator[str]:
    """Two steps in one state, so most of the table is never visited and should never change."""
    q = np.ones((3, 4))
    episodes = [(0, [Move(0, 2.0), finish(1, 2.0)])]

    def plans_unseen(planning_steps: int) -> bool:
        try:
            return len(np.flatnonzero(tally.changes(student, q, episodes, planning_steps)[0])) > 1
        except Failure as failure:
            if failure.kind != "raised":
                raise
            return tally.plans_after_each_step(student)  # there, no pair is unseen

    if plans_unseen(20) and not plans_unseen(0):
        yield "plans-unseen-pairs"


@tags("dyna_q", "planning", "picking")
def who_is_paid(student: Student) -> Iterator[str]:
    """A walk through 24 states in which only the step from state 16 pays. Only it should gain."""
    paying = 16
    walk = [(0, [*(Move(s + 1, float(s == paying)) for s in range(24)), finish(25, 0.0)])]
    found = tally.by_state(student, walk, PLANS)
    others = np.flatnonzero(found[paying, :paying])
    spread = len(others) > 2 or (len(others) > 0 and found[paying, paying])
    if spread and not found[paying + 1 :].any():
        yield "planning-uses-real-reward"
    elif len(others) == 1 and others[0] > 0 and not found[:, paying].any():
        remembered = found[paying + 1 :].any()
        if remembered or tally.by_state(student, walk, 0)[paying, paying]:
            yield "planning-overwrites-state"


def counts_whole_updates(student: Student, steps: int, plans: int) -> bool:
    """A control: with nothing to average, only another alpha or table leaves a fraction."""
    unpaid, paid = (tally.one_pair(student, [r] * steps, plans) for r in (0.0, 1.0))
    return not unpaid.any() and bool((paid == paid.round()).all())


@tags("dyna_q", "planning", "sampling", "outcomes")
def drawn_rewards(student: Student) -> Iterator[str]:
    """One pair pays 1 on every eighth step and 0 on the others. How many 1s does planning draw?"""
    plans, rewards = 12, ([1.0] + [0.0] * 7) * 4
    constant = np.abs(tally.one_pair(student, [1.0] * 4, plans))[1:3]
    if constant[0] != constant[1] or not plans - 1 <= constant[0] <= plans + 2:
        return  # the tally does not count updates
    found = np.abs(tally.one_pair(student, rewards, plans)).reshape(4, 8)
    ones = found[:, 3:7]  # after steps that pay 0, when at most a quarter of all have paid 1
    if not ones.any():
        paid = found[:, :2].sum(axis=1)
        # A control: in code that never leaves its first state, the real reward is the latest too.
        advances = tally.by_state(student, [(0, [Move(1, 1.0), finish(2, 1.0)])], plans)[:, 1].any()
        if paid.min() >= plans - 1 and advances and not any(who_is_paid(student)):
            yield "last-outcome-only"
        return
    if ones.min() >= plans - 1:
        yield "first-outcome-only"
    elif (ones != ones.round()).any():
        # The average may be the model's own, and planning may not even use the drawn pair's.
        in_the_model = "one-reward-per-state" in distinct_samples(student)
        if counts_whole_updates(student, len(rewards), plans) and (
            "planning-uses-real-reward" not in who_is_paid(student)
        ):
            yield "one-reward-per-state" if in_the_model else "plans-with-an-average"
    elif ((ones == 0) | (ones >= plans - 1)).all():
        return  # one draw for a whole round: too few to judge
    elif ones.mean() / plans > LIKE_AN_EVEN_CHANCE:
        yield "samples-distinct-uniformly"
    # With alpha 1, an entry is the reward of its last update.
    rewards = [float(k) for k in range(1, 16)]
    values = tally.one_pair(student, rewards, 2, alpha=1.0, gamma=0.0).cumsum()
    if values.tolist() == rewards:
        yield "real-update-after-planning"


DRAW_PROBES = [who_is_paid, unseen_pairs, picked_pairs, lone_action, drawn_rewards]
