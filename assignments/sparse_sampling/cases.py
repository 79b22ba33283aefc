"""What the public checks, the hidden checks and the probes of this part share."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from bellmark.checks import Student, same, show
from rl_lab import Model
from rl_lab.remote_samples import Dealt

from ..shared.answers import listed
from ..shared.simulator import Call, HostedSimulator, show_calls


def dealer(model: Model, budget: int) -> HostedSimulator:
    """Gives each pair's outcomes in turn, in place of drawing them.

    The order of a search's calls then makes no difference to its result, provided that each pair
    has just one outcome, or has `width` of them and is in the search tree once.
    """
    return HostedSimulator((len(model), len(model[0])), Dealt(model), budget)


def search(
    student: Student, model: Model, depth: int, width: int, gamma: float, s: int = 0
) -> tuple[Any, list[Call]]:
    """The student's result and their calls. Spare calls are left to other checks."""
    branches = len(model[0]) * width
    simulator = dealer(model, budget=1000 + 40 * branches**depth)
    got = student.call("sparse_sampling", simulator, s, depth=depth, width=width, gamma=gamma)
    return listed(got), simulator.calls


def expect_values(student: Student, got: Any, want: Any, calls: list[Call]) -> None:
    if not same(got, want):
        raise student.failure(
            "sparse_sampling returns the wrong estimates for the samples it was given.",
            Samples=show_calls(calls, most=12),
            Expected=show(want),
            Yours=show(got),
        )


def expect_calls(
    student: Student, calls: list[Call], want: Mapping[int, int], actions: int
) -> None:
    """Each action of state s is sampled `want[s]` times, and no other pair is sampled."""
    made = Counter((call.s, call.a) for call in calls)
    for s in sorted({*want, *(call.s for call in calls)}):
        for a in range(actions):
            if made[s, a] != want.get(s, 0):
                raise student.failure(
                    f"You called simulator.sample({s}, {a}) the wrong number of times.",
                    Samples=show_calls(calls, most=12),
                    Expected=str(want.get(s, 0)),
                    Yours=str(made[s, a]),
                )
