"""Dyna-Q+ with one planning step: some pair of a known state must explain each change."""

import math

import numpy as np

from bellmark.checks import TOLERANCE, Failure, show
from rl_lab import Pair, Sample

from ..shared.arena import Arena, Step
from ..shared.compare import wrong_step
from .legal import expect_greedy_actions

Latest = dict[int, dict[int, tuple[int, Step]]]  # by state and action: a time and its step
Table = list[list[float]]  # for tables this small, lists are much quicker than arrays


def expect_legal_dyna_plus(arena: Arena) -> None:
    latest: Latest = {}
    tables = [arena.first_q, *arena.tables_after()]
    for now, step in enumerate(arena.steps, 1):
        latest.setdefault(step.s, {})[step.a] = now, step
        stepped, after = tables[now - 1].tolist(), tables[now].tolist()
        stepped[step.s][step.a] = _updated(arena, stepped, (step.s, step.a), step.move[:3])
        changed = [
            (s, a)
            for s, row in enumerate(after)
            for a, value in enumerate(row)
            if not _close(value, stepped[s][a], TOLERANCE)
        ]
        suspects = changed or [(s, a) for s in latest for a in range(len(after[0]))]
        allowed = {p: _planned(arena, stepped, latest, now, p) for p in suspects if p[0] in latest}
        explained = any(_close(after[s][a], value, 1e-8) for (s, a), value in allowed.items())
        if len(changed) > 1 or not explained:
            raise _unexplained(arena, now, stepped, allowed)
    expect_greedy_actions(arena, tables[1:])


def _close(x: float, y: float, tolerance: float) -> bool:
    return math.isclose(x, y, rel_tol=tolerance, abs_tol=tolerance)


def _updated(arena: Arena, q: Table, pair: Pair, sample: Sample) -> float:
    (s, a), (s_next, r, terminated) = pair, sample
    alpha, gamma = arena.settings["alpha"], arena.settings["gamma"]
    return float((1 - alpha) * q[s][a] + alpha * (r + gamma * max(q[s_next]) * (not terminated)))


def _planned(arena: Arena, q: Table, latest: Latest, now: int, pair: Pair) -> float:
    s, a = pair
    then, step = latest[s].get(a, (0, None))
    s_next, r, terminated = step.move[:3] if step else (s, 0.0, False)
    bonus = arena.settings["kappa"] * (now - then) ** 0.5
    return _updated(arena, q, pair, (s_next, r + bonus, terminated))


def _unexplained(arena: Arena, now: int, stepped: Table, allowed: dict[Pair, float]) -> Failure:
    before, after = [arena.first_q, *arena.tables_after()][now - 1 : now + 1]
    failure = wrong_step(arena, arena.steps[now - 1], before, np.array(stepped), after)
    options = " or ".join(f"q{list(pair)} = {show(value)}" for pair, value in allowed.items())
    failure.details["Expected"] = (
        f"q = {show(stepped)} after the step's own update, then exactly one planning update at "
        f"time {now}" + f", such as {options}" * bool(options)
    )
    failure.details["Yours"] = f"q = {show(after)}"
    return failure
