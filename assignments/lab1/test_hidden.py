from functools import cache

import numpy as np

from ..oracles.keys import Numbers, Say, setting_for, value_of
from . import questions


@value_of(
    questions.dyna_table,
    "termination-ignored",
    "no-discount",
    "old-value-not-subtracted",
    "no-real-update",
    "same-action-next",
    "alpha-reversed",
)
def test_dyna_table(n: Numbers, say: Say, mistake: str = "") -> list[float]:
    q = {"A": [*n.a], "B": [*n.b], "C": [*n.c]}
    alpha = 1 - n.alpha if mistake == "alpha-reversed" else n.alpha
    gamma = 1 if mistake == "no-discount" else n.gamma
    first, second = ("A", 1, n.first, "B"), ("B", 0, n.second, "C")
    steps = [("Real", first), ("Planned", first), ("Real", second), ("Planned", first)]
    for kind, (s, a, r, s_next) in steps[1::2] if mistake == "no-real-update" else steps:
        future = q[s_next][a] if mistake == "same-action-next" else max(q[s_next])
        if s_next == "C" and mistake != "termination-ignored":
            future = 0
        old = q[s][a]
        q[s][a] += alpha * (r + gamma * future - old * (mistake != "old-value-not-subtracted"))
        say(
            f"{kind}: Q({s}, {['left', 'right'][a]}) = {old:g} + {alpha:g} * "
            f"({r} + {gamma} * {future:g} - {old:g}) = {q[s][a]:g}"
            + ", as the step terminated"
            * (s_next == "C")
        )
    return [q["A"][1], q["B"][0]]


@value_of(questions.sweep_order, "pops-lowest", "no-discount")
def test_sweep_order(n: Numbers, say: Say, mistake: str = "") -> list[str]:
    gamma = 1 if mistake == "no-discount" else n.gamma
    queue, popped = {n.names[0]: n.reward}, []
    while queue:
        s = (min if mistake == "pops-lowest" else max)(queue, key=queue.__getitem__)
        value, pushes = queue.pop(s), []  # from 0, a pair moves by exactly its priority
        for before, (onward, chance) in n.leads.items():
            if onward == s:
                queue[before] = chance * gamma * value
                pushes.append(f" Push {before}: {chance} * {gamma} * Q({s}) = {queue[before]:.5g}.")
        say(f"Pop {s}, so Q({s}) = {value:.5g}.{''.join(pushes)}")
        popped.append(s)
    return popped


def exit_bounds(n: Numbers) -> str:
    (near, middle, far), apart = n.prizes, n.steps[1] - n.steps[0]
    return (
        f"Middle beats near only if gamma^{apart} > {near} / {middle} = {near / middle:.4f}, and "
        f"beats far only if gamma^{apart} < {middle} / {far} = {middle / far:.4f}."
    )


@setting_for(questions.middle_exit, exit_bounds)
def test_middle_exit(n: Numbers, say: Say, gamma: float) -> bool:
    near, middle, far = (r * gamma ** (t - 1) for t, r in zip(n.steps, n.prizes, strict=True))
    say(
        f"With gamma = {gamma}, prize * gamma^(step - 1) is {near:.5g} for near, {middle:.5g} for "
        f"middle and {far:.5g} for far."
    )
    return bool(middle > max(near, far) * (1 + 1e-12))


@cache
def mean_estimate(length: int, alpha: float, planning_steps: int) -> float:
    """Exact: with one action an update is linear, so the mean table follows the same rule."""
    updates = np.array([np.eye(length + 1)] * length)  # the last entry stands for the reward
    for s in range(length):
        updates[s, s, s : s + 2] = 1 - alpha, alpha
    q = np.eye(length + 1)[length]
    for t in range(2 * length):
        planned = np.linalg.matrix_power(updates[: t + 1].mean(axis=0), planning_steps)
        q = planned @ updates[t % length] @ q
    return float(q[0])


@setting_for(questions.planning_needed)
def test_planning_needed(n: Numbers, say: Say, steps: int) -> bool:
    fewer, mean = (mean_estimate(n.length, n.alpha, k) for k in (steps - 1, steps))
    say(
        f"Over endless runs the mean is {fewer:.3f} for n = {steps - 1} and {mean:.3f} for "
        f"n = {steps}. The goal is {n.goal}, give or take {n.within}."
    )
    return bool(fewer - n.within < n.goal <= mean + n.within)
