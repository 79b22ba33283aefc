"""Probes that suit both agents with a replay buffer: what they replay, when, and how often."""

from collections.abc import Iterator
from functools import wraps
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags
from numpy.typing import NDArray

from bellmark.checks import Failure, Hint, Student

from . import counting, probing
from .arena import Agent
from .counting import Paths, whole_updates
from .observing import near, unless_it_raises
from .probing import Probe

STEPS = 14
CORRIDOR = [range(STEPS)]  # one episode, with a new state on every step
FOLLOW_FROM_THE_COUNT = {
    "updates-twice",
    "wrong-step-size",
    "alpha-ignored",
    "alpha-reversed",
    "learns-on-a-copy",
    "updates-late",
    "last-step-not-learned",
}


def for_agent(agent: Agent) -> list[Probe]:
    """The agent's settings must make it draw uniformly, from a buffer with room to spare."""

    def probe(experiment: probing.AgentProbe, *rules: str) -> Probe:
        def run(student: Student) -> Iterator[Hint]:
            yield from experiment(student, agent)

        run.__name__ = experiment.__name__
        tags(agent.name, *rules)(run)
        return run

    return [
        probe(real_variables, "replay", "episodes"),
        probe(number_of_updates, "replay", "update"),
        probe(transitions_drawn, "replay"),
        probe(memory, "replay", "capacity"),
        probe(stored_fields, "replay", "endings", "update"),
        probe(latest_table, "replay", "update"),
        *(unless_miscounted(shared, agent) for shared in probing.for_agent(agent)),
    ]


def unless_miscounted(shared: Probe, agent: Agent) -> Probe:
    """The shared probes expect one update a step. If that is what is wrong, ours say so."""

    def miscounts(student: Student) -> bool:
        try:
            runs = [whole_updates(student, agent, [range(6)], capacity=n) for n in (2, 9)]
        except Failure:
            return False
        if runs[1][0].sum() > 1:
            return counting.first_count_is_wrong(student, agent, 1)
        return any(run.any() for run in runs) and any((run.sum(axis=1) != 1).any() for run in runs)

    @wraps(shared)
    def probe(student: Student) -> Iterator[Hint]:
        for hint in shared(student):
            if hint.id not in FOLLOW_FROM_THE_COUNT or not miscounts(student):
                yield hint

    return probe


def real_updates(student: Student, agent: Agent, paths: Paths) -> NDArray[np.int64]:
    """The updates that the agent makes from each real step itself. There should be none."""
    found = whole_updates(student, agent, paths, replay_steps=0)
    states = [s for path in paths for s in path]
    own = np.eye(found.shape[1], dtype=np.int64)[states]
    return own if (found == own).all() else 0 * own


def replayed(student: Student, agent: Agent, paths: Paths, **settings: Any) -> NDArray[np.int64]:
    """By step and state, the updates that come from the buffer."""
    return whole_updates(student, agent, paths, **settings) - real_updates(student, agent, paths)


def real_variables(student: Student, agent: Agent) -> Iterator[Hint]:
    if counting.loses_its_state(student, agent, "replay_steps") or counting.loses_its_flags(
        student, agent, "replay_steps"
    ):
        yield Hint(
            "replay-overwrites-variables",
            "After replaying, your agent carries on from the replayed transition's state or flag. "
            "Unpack a drawn transition into names of its own.",
            "Learning from the buffer",
        )


def number_of_updates(student: Student, agent: Agent) -> Iterator[Hint]:
    real = unless_it_raises(real_updates, student, agent, CORRIDOR)
    if real is not None and real.any():
        yield Hint(
            "extra-real-update",
            "You also update from the real step, as Dyna-Q does. Here a step counts only when it "
            "is drawn.",
            "Learning from the buffer",
        )

    def totals(**settings: Any) -> list[int]:
        found = whole_updates(student, agent, CORRIDOR, **settings)
        return [int(total) for total in (found - (0 if real is None else real)).sum(axis=1)]

    *during, last = totals(replay_steps=5, capacity=30)
    usual = during[-1]
    if not any(during):
        if last:
            yield Hint(
                "replays-once-an-episode",
                "You replay only when an episode ends. Replay after every real step.",
                "Learning from the buffer",
            )
        elif any(totals(replay_steps=2, capacity=3)):
            yield Hint(
                "waits-until-full",
                "You replay nothing until the buffer is full. Replay starts with the first step.",
                "Learning from the buffer",
            )
        elif real is not None and real.any():
            yield Hint(
                "never-replays",
                "In a short run, replay makes no difference to your table. Replay starts with the "
                "first step, and changes q itself.",
                "Learning from the buffer",
            )
        return
    if not last and usual:
        yield Hint(
            "no-replay-after-last-step",
            "You do not replay after the last step of an episode. Leave the loop only afterwards.",
            "Learning from the buffer",
        )
    if during[:2] == [0, 0] and all(during[-3:]):
        yield Hint(
            "waits-for-a-batch",
            "You replay nothing until the buffer holds several transitions. Draws are with "
            "replacement, so replay starts with the first step.",
            "Learning from the buffer",
        )
    if during[-3:] == [11, 12, 13] or during[-3:] == [10, 11, 12]:
        yield Hint(
            "replays-whole-buffer",
            "You make one update for each transition held. Make replay_steps updates, however "
            "many the buffer holds.",
            "Learning from the buffer",
        )
    elif usual == 30:
        yield Hint(
            "capacity-for-replay-steps",
            "You make as many updates after a step as the capacity. Their number is replay_steps.",
            "Learning from the buffer",
        )
    elif during[-3:] != [5] * 3:
        right = 5 + bool(real is not None and real.any())
        if counting.first_count_is_wrong(student, agent, right, replay_steps=5):
            yield Hint(
                "wrong-number-of-updates",
                "A real step is not followed by exactly replay_steps updates from the buffer.",
                "Learning from the buffer",
            )
    elif 0 < during[1] < 5:
        yield Hint(
            "updates-capped",
            "While the buffer holds fewer than replay_steps transitions, you make fewer updates. "
            "Draws are with replacement, so their number never changes.",
            "Learning from the buffer",
        )


def transitions_drawn(student: Student, agent: Agent) -> Iterator[Hint]:
    counts = replayed(student, agent, CORRIDOR, replay_steps=6)
    batches = counts[2:][counts[2:].sum(axis=1) > 1]
    # Too few states get updates if the agent loses track of its state, and then little shows.
    if np.count_nonzero(counts.sum(axis=0)) < 5 or len(batches) < 6:
        return
    if not np.tril(counts, -1).any():
        yield Hint(
            "replays-only-the-latest",
            "Every update is of the step just taken. Update from the transition that you drew, "
            "out of a buffer that keeps the earlier ones.",
            "Learning from the buffer",
        )
    elif (np.count_nonzero(batches, axis=1) == 1).all():
        yield Hint(
            "replays-one-draw",
            "After a real step, all your updates are of one transition. Each needs its own draw.",
            "Learning from the buffer",
        )
    elif batches.max() == 1 and batches.sum(axis=1).max() <= 7:
        yield Hint(
            "replays-without-replacement",
            "After a real step, you never replay a transition twice. The draws are independent, "
            "with replacement.",
            "Learning from the buffer",
        )


def memory(student: Student, agent: Agent) -> Iterator[Hint]:
    # Until the second step has been stored, there is nothing that replay could overwrite.
    both = replayed(student, agent, [[0, 1]], replay_steps=28, capacity=28)
    ongoing = replayed(student, agent, [[0, 1, 2, 3]], replay_steps=28, capacity=28)
    if both[1].sum() == 0:
        both = ongoing  # it makes no update at the end of an episode
    if both[1, 0] and not both[0, 0] and not both[1, 1]:
        yield Hint(
            "adds-after-replay",
            "The step just taken is never among those replayed. Add it to the buffer first, so "
            "that it can be drawn at once.",
            "Learning from the buffer",
        )
    elif both[1, 0] and not both[1, 1] and ongoing[1, 1]:
        yield Hint(
            "last-step-not-stored",
            "The last step of an episode is never replayed. It goes into the buffer too.",
            "Learning from the buffer",
        )
    if ongoing[2:, 0].any():
        split = replayed(student, agent, [[0, 1], [2, 3]], replay_steps=28, capacity=28)
        if split[2:].any() and not split[2:, :2].any():
            yield Hint(
                "buffer-per-episode",
                "You never replay a step of an earlier episode. One buffer lasts for the whole "
                "call.",
                "Learning from the buffer",
            )
    counts = replayed(student, agent, [range(7)], replay_steps=16, capacity=3)
    if np.count_nonzero(counts, axis=1).max() > 3:
        yield Hint(
            "capacity-ignored",
            "Your agent replays more different steps than fit its capacity. Give the buffer the "
            "capacity that you were given.",
            "Learning from the buffer",
        )


def stored_fields(student: Student, agent: Agent) -> Iterator[Hint]:
    if counting.takes_the_reward_for_a_state(student, agent):
        yield Hint(
            "reward-and-next-state-swapped",
            "You use the reward as the next state. In add, in a transition and in td_update, "
            "s_next comes before r.",
            "Learning from the buffer",
        )
        return
    for field in counting.borrowed_from_the_real_step(student, agent, replay_steps=24):
        if field == "terminated":
            yield Hint(
                "real-steps-flag",
                "You replay old transitions with the latest real step's terminated flag. Each has "
                "its own.",
                "Learning from the buffer",
            )
        else:
            yield Hint(
                "real-steps-sample",
                "You replay old transitions with the latest real step's reward or next state. "
                "Take all five fields from the transition that you drew.",
                "Learning from the buffer",
            )


def latest_table(student: Student, agent: Agent) -> Iterator[Hint]:
    """Three updates from one transition should do the same after one step as over three."""
    counts = [whole_updates(student, agent, [[0, 0]], replay_steps=n)[0, 0] for n in (1, 3)]
    apart = counting.after_a_loop(student, agent, 3, replay_steps=1, capacity=1)
    together = counting.after_a_loop(student, agent, 1, replay_steps=3, capacity=3)
    if counts == [1, 3] and not near(apart, together):
        yield Hint(
            "stale-table",
            "Your replayed updates do not see the ones before them. Work out each from q as it "
            "is then, not from a copy or from a target that you stored.",
            "Learning from the buffer",
        )
    elif counts == [1, 1] and near(
        counting.updates(student, agent, [[0, 0]], replay_steps=2, alpha=0.5)[0, 0], 0.875
    ):  # two steps of a quarter close 7/16 of the gap, which is 7/8 of alpha
        yield Hint(
            "alpha-shared-out",
            "You divide alpha among the replayed updates, as when a batch is averaged. Each is a "
            "whole TD update.",
            "Learning from the buffer",
        )
