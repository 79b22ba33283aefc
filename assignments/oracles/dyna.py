"""Dyna-Q with one planning step: some sample that was seen must explain each change."""

import math

from bellmark.checks import TOLERANCE, show
from rl_lab import Pair, QTable, Sample

from ..shared.arena import Arena
from ..shared.compare import wrong_step
from .legal import Counts, count, expect_greedy_actions, td, td_step


def expect_legal_dyna(arena: Arena) -> None:
    counts: Counts = {}
    before, tables = arena.first_q, arena.tables_after()
    for step, after in zip(arena.steps, tables, strict=True):
        count(counts, step)
        stepped = before.copy()
        td_step(arena, stepped, step)
        changed = different_pairs(after, stepped)
        if len(changed) > 1 or not any(
            _is_planned(arena, stepped, pair, sample, after.item(pair))
            for pair in changed or counts
            for sample in counts.get(pair, ())
        ):
            failure = wrong_step(arena, step, before, stepped, after)
            failure.details["Expected"] = (
                f"q = {show(stepped)} after the step's own update, then one more TD update from a "
                "sample seen so far"
            )
            failure.details["Yours"] = f"q = {show(after)}"
            raise failure
        before = after
    expect_greedy_actions(arena, tables)


def different_pairs(got: QTable, want: QTable, tolerance: float = TOLERANCE) -> list[Pair]:
    """Where two tables differ. On tables this small, lists are several times faster than NumPy."""
    values = enumerate(zip(got.ravel().tolist(), want.ravel().tolist(), strict=True))
    return [
        divmod(k, got.shape[1])
        for k, (x, y) in values
        if not abs(x - y) <= tolerance * max(1, abs(y))
    ]


def _is_planned(arena: Arena, q: QTable, pair: Pair, sample: Sample, got: float) -> bool:
    q = q.copy()
    td(arena, q, pair, sample)
    return math.isclose(got, q.item(pair), rel_tol=1e-8, abs_tol=1e-8)
