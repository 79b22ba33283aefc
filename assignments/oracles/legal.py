"""Going over the steps that an agent really took, to ask whether the rules allow each one."""

from collections import Counter
from collections.abc import Callable

from rl_lab import Outcome, Pair, QTable, Sample

from ..shared.arena import Agent, Arena, Step
from ..shared.compare import expect_tables, is_greedy, not_greedy
from .values import backup

Update = Callable[[Arena, QTable, Step], None]
Counts = dict[Pair, Counter[Sample]]


def td(arena: Arena, q: QTable, pair: Pair, sample: Sample) -> None:
    alpha, gamma = arena.settings["alpha"], arena.settings["gamma"]
    q[pair] = (1 - alpha) * q.item(pair) + alpha * backup(q, [(1.0, *sample)], gamma)


def td_step(arena: Arena, q: QTable, step: Step) -> None:
    td(arena, q, (step.s, step.a), step.move[:3])


def count(counts: Counts, step: Step) -> None:
    if (pair := (step.s, step.a)) not in counts:
        counts[pair] = Counter()
    counts[pair][step.move[:3]] += 1


def frequencies(seen: Counter[Sample]) -> list[Outcome]:
    total = sum(seen.values())
    return [(times / total, s_next, r, end) for (s_next, r, end), times in seen.items()]


def expect_legal_run(agent: Agent, arena: Arena, update: Update) -> None:
    """For agents whose updates follow from their steps."""
    q, tables = arena.first_q.copy(), []
    for step in arena.steps:
        update(arena, q, step)
        tables.append(q.copy())
    expect_tables(agent, arena, tables)
    expect_greedy_actions(arena, tables)


def expect_greedy_actions(arena: Arena, tables_after: list[QTable]) -> None:
    if arena.settings["epsilon"] == 0 and arena.q.shape[1] > 1:
        for step, q in zip(arena.steps, [arena.first_q, *tables_after], strict=False):
            if not is_greedy(q[step.s], step.a):
                raise not_greedy(step, q[step.s], arena.layout)
