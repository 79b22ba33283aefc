"""Dyna-Q with one planning step: some sample that was seen must explain each change.

Tables are lists of rows here. On ones this small, that is several times faster than NumPy.
"""

import math

import numpy as np

from bellmark.checks import TOLERANCE, show
from rl_lab import Pair, Sample

from ..shared.arena import Arena
from ..shared.compare import wrong_step
from .legal import Counts, count, expect_greedy_actions

Rows = list[list[float]]


def expect_legal_dyna(arena: Arena) -> None:
    alpha, gamma = arena.settings["alpha"], arena.settings["gamma"]

    def updated(q: Rows, s: int, a: int, sample: Sample) -> float:
        s_next, r, terminated = sample
        return float(
            q[s][a] + alpha * ((r if terminated else r + gamma * max(q[s_next])) - q[s][a])
        )

    counts: Counts = {}
    before, tables = arena.first_q, arena.tables_after()
    for step, after in zip(arena.steps, tables, strict=True):
        count(counts, step)
        stepped, got = before.tolist(), after.tolist()
        stepped[step.s][step.a] = updated(stepped, step.s, step.a, step.move[:3])
        changed = different_pairs(got, stepped)
        if len(changed) > 1 or not any(
            math.isclose(got[s][a], updated(stepped, s, a, sample), rel_tol=1e-8, abs_tol=1e-8)
            for s, a in changed or counts
            for sample in counts.get((s, a), ())
        ):
            failure = wrong_step(arena, step, before, want := np.array(stepped), after)
            failure.details["Expected"] = (
                f"q = {show(want)} after the step's own update, then one more TD update from a "
                "sample seen so far"
            )
            failure.details["Yours"] = f"q = {show(after)}"
            raise failure
        before = after
    expect_greedy_actions(arena, tables)


def different_pairs(got: Rows, want: Rows, tolerance: float = TOLERANCE) -> list[Pair]:
    return [
        (s, a)
        for s, row in enumerate(want)
        for a, y in enumerate(row)
        if got[s][a] != y and not abs(got[s][a] - y) <= tolerance * max(1, abs(y))
    ]
