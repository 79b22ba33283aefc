"""Replaying a tree search from its calls to the simulator, and asking if the rules allow it."""

import math
from collections.abc import Sequence

from bellmark.checks import TOLERANCE, Student, same, show

from ..shared.simulator import Call, show_calls


def ucb_scores(values: Sequence[float], counts: Sequence[int], c: float) -> list[float]:
    return [
        value + c * math.sqrt(math.log(sum(counts)) / n) if n else math.inf
        for value, n in zip(values, counts, strict=True)
    ]


def allowed(scores: Sequence[float]) -> list[int]:
    """The actions with the highest score, but for rounding."""
    return [a for a, score in enumerate(scores) if same(score, max(scores), TOLERANCE)]


def returns(path: Sequence[Call], gamma: float) -> list[float]:
    """The return from each step, and then 0."""
    backwards = [0.0]
    for call in reversed(path):
        backwards.append(call.r + gamma * backwards[-1])
    return backwards[::-1]


def replay(
    student: Student, paths: list[list[Call]], n_actions: int, gamma: float, c: float
) -> tuple[list[float], list[int]]:
    """Fail at the first choice that UCT cannot make. Returns the root's values and counts."""
    root = [0.0] * n_actions, [0] * n_actions
    tree = {(path[0].s, 0): root for path in paths[:1]}  # by state and steps taken
    for number, path in enumerate(paths, start=1):
        for t, (call, outcome) in enumerate(zip(path, returns(path, gamma), strict=False)):
            if (call.s, t) not in tree:
                tree[call.s, t] = [0.0] * n_actions, [0] * n_actions
                break
            means, tries = tree[call.s, t]
            scores = ucb_scores(means, tries, c)
            if call.a not in (best := allowed(scores)):
                raise student.failure(
                    f"Step {t + 1} of simulation {number}, in state {call.s}: UCB does not allow "
                    "your action, so your tree differs from the one that your samples give.",
                    Earlier=show_calls([x for p in paths[: number - 1] for x in p] + path[:t]),
                    Node=f"values {show(means)}, counts {show(tries)}, scores {show(scores)}",
                    Expected="action " + " or ".join(map(str, best)),
                    Yours=f"action {call.a}",
                )
            # A path meets a node only once, so the update need not wait for the path's end.
            tries[call.a] += 1
            means[call.a] += (outcome - means[call.a]) / tries[call.a]
    return root
