"""What the public checks, the hidden checks and the probes of this part share."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bellmark.checks import Student, as_index, same, show
from rl_lab import Sample

from ..shared.answers import listed
from ..shared.simulator import Call, HostedSimulator, show_calls

Draw = Callable[[int, int], Sample]  # given s and a

# With so large a c, a node takes its least-tried action, and of those the best. Checks of the tree
# use it, or 0, so that a slip in the bonus is not charged again.
HUGE_C = 10_000.0


def bonus(count: int, total: int) -> float:
    """What the stub's formula multiplies by c."""
    return math.sqrt(math.log(total) / count)


def scores_of(values: Sequence[float], counts: Sequence[int], c: float) -> list[float]:
    """For a node that has tried every action."""
    return [value + c * bonus(n, sum(counts)) for value, n in zip(values, counts, strict=True)]


def choose(student: Student, values: Sequence[float], counts: Sequence[int], c: float) -> int:
    arrays = np.array(values, dtype=float), np.array(counts, dtype=np.int64)
    a = student.call("ucb_action", *arrays, c, student.rng())
    return as_index(a, len(values), "The result of ucb_action")


@dataclass
class Search:
    values: Any
    counts: Any
    calls: list[Call]


def search(
    student: Student, shape: tuple[int, int], draw: Draw, s: int = 0, **settings: Any
) -> Search:
    """Run mcts. The budget leaves a few spare calls to the checks that are about them."""
    simulator = HostedSimulator(
        shape, draw, 4 * (settings["simulations"] + 2) * (settings["depth"] + 2)
    )
    rng = settings.pop("rng", None) or student.rng()
    result = student.call("mcts", simulator, s, **settings, rng=rng)
    if not isinstance(result, (list, np.ndarray)) or len(result) != 2:
        raise student.failure(
            "mcts should return the root's values and counts.", Yours=show(result)
        )
    return Search(listed(result[0]), listed(result[1]), simulator.calls)


def split(student: Student, calls: list[Call], s: int, depth: int, runs: int) -> list[list[Call]]:
    """The calls as `runs` unbroken paths from `s`, each to termination or `depth` steps."""
    paths: list[list[Call]] = []
    i = 0

    def broken(expected: str) -> Exception:
        return student.failure(
            f"Your calls to the simulator go wrong at call {i + 1}.",
            Earlier=show_calls(calls[:i], most=8),
            Expected=expected,
            Yours=f"a call at state {calls[i].s}" if i < len(calls) else "no further call",
        )

    for run in range(runs):
        path: list[Call] = []
        while len(path) < depth and not (path and path[-1].terminated):
            state = path[-1].s_next if path else s
            if i == len(calls) or calls[i].s != state:
                within = f" of simulation {run + 1}" * (runs > 1)
                raise broken(f"a call at state {state}, for step {len(path) + 1}{within}")
            path.append(calls[i])
            i += 1
        paths.append(path)
    if i < len(calls):
        raise broken("no further call")
    return paths


def rollouts(
    student: Student, shape: tuple[int, int], draw: Draw, times: int, s: int = 0, **settings: Any
) -> tuple[list[Any], list[Call]]:
    """The results of several rollouts with one generator, and all their calls."""
    simulator = HostedSimulator(shape, draw, 4 * times * (settings["depth"] + 2))
    rng = settings.pop("rng", None) or student.rng()
    return student.repeat(times, "rollout", simulator, s, **settings, rng=rng), simulator.calls


def expect_return(student: Student, got: Any, want: float, calls: list[Call]) -> None:
    if not same(got, want):
        raise student.failure(
            "The return is wrong.", Samples=show_calls(calls), Expected=show(want), Yours=show(got)
        )


def expect_root(student: Student, got: Any, want: Any, calls: list[Call]) -> None:
    """`want` is the root's values and counts."""
    if same(got, want):
        return
    counted = isinstance(got, (list, tuple)) and len(got) == 2 and same(got[1], want[1])
    raise student.failure(
        "The root's values are not the means of its actions' returns."
        if counted
        else "The root's counts are not how often each action began a simulation.",
        Samples=show_calls(calls, most=15),
        Expected=f"values {show(want[0])}, counts {show(want[1])}",
        Yours=f"values {show(got[0])}, counts {show(got[1])}" if counted else show(got),
    )
