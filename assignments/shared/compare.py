"""Finding the first step at which a run leaves the expected one."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bellmark.checks import TOLERANCE, Failure, Student, same, show, show_named
from rl_lab import QTable

from .arena import Agent, Arena, Step
from .layouts import ONE_TABLE, Layout


def differs(got: QTable, want: QTable, tolerance: float = TOLERANCE) -> np.ndarray:
    """Where two tables, or stacks of tables, differ by more than rounding. NaN always does."""
    return np.asarray(~(np.abs(got - want) <= tolerance * np.maximum(1, np.abs(want))))


def entries(q: QTable, pairs: Sequence[Sequence[int]], layout: Layout = ONE_TABLE) -> str:
    shown = [layout.show(q, s, a) for s, a in pairs[:4]]
    return ", ".join(shown + ["..."] * (len(pairs) > 4))


def expect_table(
    student: Student, got: QTable, want: QTable, headline: str, scale: float = 1
) -> None:
    """Fail, showing the last call, unless the tables agree. `scale` is their values' usual size."""
    if wrong := np.argwhere(differs(got / scale, want / scale)).tolist():
        raise student.failure(headline, Expected=entries(want, wrong), Yours=entries(got, wrong))


def expect_learning(student: Student, learned: Callable[[float, float], Any], what: str) -> None:
    """`learned(r, next_value)` gives `what` after one backup or update. All else is 0."""
    size = float(student.random.randint(20, 90))
    for r, next_value in [(0.0, 0.0), (size, 0.0), (0.0, size)]:
        got = learned(r, next_value)
        if np.any(got) != bool(r or next_value):
            raise student.failure(
                f"{what} should be 0 just when both the reward and the next values are.",
                Yours=f"{what} = {show(got)}",
            )


def wrong_step(arena: Arena, step: Step, before: QTable, want: QTable, got: QTable) -> Failure:
    wrong = np.argwhere(differs(got, want, arena.tolerance)).tolist()
    layout = arena.layout
    known = ", ".join(layout.show(before, s) for s in dict.fromkeys([step.s, step.move.s_next]))
    remembered = arena.steps[: arena.steps.index(step)] if arena.shows_earlier else []
    earlier = [f"{s.s} -> {s.move.s_next} for {show(s.move.r)}" for s in remembered]
    outcomes = arena.world.model[step.s][step.a] if arena.shows_model else None
    return Failure(
        f"{step}. After it, {'q is' if layout is ONE_TABLE else 'your values are'} wrong.",
        Given=show_named(**arena.settings),
        Model=f"model[{step.s}][{step.a}] = {show(outcomes)}" if outcomes else "",
        Earlier=", ".join(["..."] * (len(earlier) > 10) + earlier[-10:]),
        Before=layout.show_all(before) if earlier and before.size <= 12 else known,
        Expected=entries(want, wrong, layout),
        Yours=entries(got, wrong, layout),
    )


def expect_arrays(arena: Arena, k: int, *allowed: dict[str, Any]) -> None:
    """For an agent with a layout of its own: after step `k`, its arrays are one of `allowed`."""
    step = arena.steps[k]
    got = arena.steps[k + 1].arrays if k + 1 < len(arena.steps) else arena.read_arrays()
    if not any(same(got, want, arena.tolerance) for want in allowed):
        raise Failure(
            f"{step}. After it, your values are wrong.",
            Given=show_named(**arena.settings),
            Before=show_named(**step.arrays),
            Expected="\nor ".join(show_named(**want) for want in allowed),
            Yours=show_named(**got),
        )


def expect_tables(agent: Agent, arena: Arena, tables: Sequence[QTable]) -> None:
    """`tables[k]` is what `q` should hold once the updates of step k are made."""
    steps = arena.steps[: len(tables)]
    want = np.array([arena.first_q, *tables])
    got = np.array([steps[0].q, *arena.tables_after()[: len(tables)]])
    wrong = np.asarray(differs(got, want, agent.tolerance).any(axis=(1, 2)))
    if agent.may_update_early:
        wrong[:-1] &= differs(got[:-1], want[1:], agent.tolerance).any(axis=(1, 2))
        wrong[-1] &= len(steps) == len(arena.steps)  # else the next table is not known
    if not wrong.any():
        return
    k = int(wrong.argmax())
    if k == 0 and not agent.may_update_early:
        changed = np.argwhere(differs(got[0], want[0])).tolist()
        raise Failure(
            "You changed the values that you were given before the first step.",
            Expected=entries(want[0], changed, agent.layout),
            Yours=entries(got[0], changed, agent.layout),
        )
    updated_before_stepping = agent.may_update_early and differs(got[0], want[0]).any()
    if updated_before_stepping and k < len(steps):
        raise wrong_step(arena, steps[k], want[k], want[k + 1], got[k])
    raise wrong_step(arena, steps[k - 1], want[k - 1], want[k], got[k])


def is_greedy(row: QTable, a: int) -> bool:
    return not differs(row[a], row.max())


def not_greedy(step: Step, row: QTable, layout: Layout = ONE_TABLE) -> Failure:
    q = step.q.copy()
    q[step.s] = row
    return Failure(
        f"{step}. With epsilon = 0 that action is not allowed.",
        Before=f"{layout.show(q, step.s)}, after all the updates of the step before",
        Expected=f"action {row.argmax()}",
        Yours=f"action {step.a}",
    )


def expect_reference_run(
    student: Student, agent: Agent, arena: Arena, label: str = "run", steps: int | None = None
) -> None:
    """The same greedy actions and the same tables as the reference, over the first `steps`."""
    taken = arena.steps[:steps]
    actions = student.expected(f"{label}: actions", [step.a for step in taken])
    tables = np.array(student.expected(f"{label}: q", np.array(arena.tables_after()[:steps])))
    agreed = next((k for k, step in enumerate(taken) if step.a != actions[k]), len(taken))
    if agreed:
        expect_tables(agent, arena, list(tables[:agreed]))
    if agreed < len(taken):
        step = taken[agreed]
        row = (tables[agreed - 1] if agreed else arena.first_q)[step.s]
        if not is_greedy(row, step.a):  # on a tie the runs may part, and both are right
            raise not_greedy(step, row, agent.layout)
