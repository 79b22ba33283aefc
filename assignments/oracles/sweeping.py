"""Every way that prioritized sweeping may go, given the steps that an agent took."""

from collections import defaultdict

import numpy as np

from rl_lab import Outcome, Pair

from ..shared.arena import Arena
from ..shared.compare import wrong_step
from .dyna import Rows, different_pairs
from .legal import Counts, count, expect_greedy_actions, frequencies

Queue = dict[Pair, float]
Branch = tuple[Rows, Queue]
ROUNDING = 1e-9  # priorities this close are tied, and one this small is no priority
TIED = 1e-6  # so are two that agree to seven digits: a queue may store them as float32


def expect_legal_sweeping(arena: Arena) -> None:
    counts: Counts = {}
    model: dict[Pair, list[Outcome]] = {}
    leading: dict[int, set[Pair]] = defaultdict(set)  # the pairs that have led to each state
    queues: list[Queue] = [{}]  # ties can leave different queues behind the same table
    before, tables = arena.first_q, arena.tables_after()
    for step, after in zip(arena.steps, tables, strict=True):
        count(counts, step)
        taken = step.s, step.a
        model[taken] = frequencies(counts[taken])
        leading[step.move.s_next].add(taken)
        ends = _sweep(arena, model, leading, before.tolist(), queues, taken)
        got = after.tolist()
        queues = [queue for q, queue in ends if not different_pairs(got, q, 100 * ROUNDING)]
        if not queues:
            raise wrong_step(arena, step, before, np.array(ends[0][0]), after)
        before = after
    expect_greedy_actions(arena, tables)


def _sweep(
    arena: Arena,
    model: dict[Pair, list[Outcome]],
    leading: dict[int, set[Pair]],
    start: Rows,
    queues: list[Queue],
    taken: Pair,
) -> list[Branch]:
    gamma, theta = arena.settings["gamma"], max(arena.settings["theta"], ROUNDING)

    def backup(q: Rows, pair: Pair) -> float:
        total = 0.0
        for p, s_next, r, terminated in model[pair]:
            total += p * (r if terminated else r + gamma * max(q[s_next]))
        return total

    def considered(q: Rows, queue: Queue, pairs: set[Pair]) -> Queue:
        queue = queue.copy()
        for pair in pairs:
            error = abs(backup(q, pair) - q[pair[0]][pair[1]])
            if error > theta and error > queue.get(pair, 0):
                queue[pair] = error
        return queue

    def after_pop(q: Rows, queue: Queue, pair: Pair) -> Branch:
        (s, a), q = pair, list(map(list, q))
        q[s][a] = backup(q, pair)
        return q, considered(q, {p: e for p, e in queue.items() if p != pair}, leading[s])

    branches = [(start, considered(start, queue, {taken})) for queue in queues]
    for _ in range(arena.settings["planning_steps"]):
        following = [(q, queue) for q, queue in branches if not queue]
        for q, queue in branches:
            top = max(queue.values(), default=0)
            highest = [pair for pair, e in queue.items() if top - e < ROUNDING + TIED * top]
            following += [after_pop(q, queue, pair) for pair in highest]
        branches = following if len(following) == 1 else _distinct(following)
    return branches


def _distinct(branches: list[Branch]) -> list[Branch]:
    by_content = {(repr(q), frozenset(queue.items())): (q, queue) for q, queue in branches}
    return list(by_content.values())
