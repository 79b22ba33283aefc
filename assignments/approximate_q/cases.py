"""What the public checks, the hidden checks and the probes of this part share."""

from random import Random
from typing import Any

import numpy as np

from bellmark.checks import Failure, Student, show, show_named
from rl_lab.features import Vector, Weights

from ..shared import layouts
from ..shared.arena import Agent, Arena, Step
from ..shared.compare import differs, is_greedy
from ..shared.worlds import finish, scripted

AGENT = Agent(
    "approximate_q_learning",
    {"alpha": 0.5, "gamma": 0.9, "epsilon": 0.2},
    layout=layouts.linear("features", "weights"),
    remembers_steps=False,
)


def any_features(random: Random, count: int) -> Vector:
    """Quarters of both signs, none of them 0 or 1."""
    return np.array(random.choices([-0.75, -0.5, -0.25, 0.25, 0.5, 0.75, 1.25], k=count))


def updated(student: Student, weights: Weights, *step: Any, **settings: float) -> Weights:
    """A copy of `weights`, after semi_gradient_update has learned from the step."""
    copy = weights.copy()
    student.call("semi_gradient_update", copy, *step, **settings)
    return copy


def one_choice(x: list[float]) -> Arena:
    """An episode of one step from features `x`, in which action `a` is worth `(a + 2) * x[a]`."""
    start: dict[str, Any] = {
        "features": layouts.features(np.array([x, [0.0, 0.0]])),
        "weights": np.diag([2.0, 3.0]),
    }
    world = scripted((2, 2), [(0, [finish(1, 0.0)])])
    return Arena(world, AGENT.layout.table(**start), arguments=start)


def weights_after(run: Arena) -> list[Weights]:
    """For each step, the weights at the next step, or at the return."""
    return [*(step.arrays["weights"] for step in run.steps[1:]), run.arguments["weights"]]


def expect_weights(run: Arena, step: Step, got: Weights, want: Weights) -> None:
    """`got` and `want` are the weights after this step of a run with features of its own."""
    vectors, before = run.arguments["features"].vectors, step.arrays["weights"]
    scale = max(1.0, float(np.abs(before).max()))  # large weights leave large rounding errors
    if differs(got / scale, want / scale).any():
        raise Failure(
            f"{step}. After it, the weights are wrong.",
            Given=show_named(**run.settings),
            Features=show_named(x=vectors[step.s], x_next=vectors[step.move.s_next]),
            Before=f"weights = {show(before)}",
            Expected=f"weights = {show(want)}",
            Yours=f"weights = {show(got)}",
        )


def expect_greedy(run: Arena, step: Step) -> None:
    """The action is a best one by the weights that the agent held at that moment."""
    values = step.q[step.s]
    if not is_greedy(values, step.a):
        raise Failure(
            f"{step}. With epsilon = 0 that action is not allowed.",
            Features=show_named(x=run.arguments["features"].vectors[step.s]),
            Before=f"weights = {show(step.arrays['weights'])}, after the last step's update",
            Expected=f"action {values.argmax()}, since the values are {show(values)}",
            Yours=f"action {step.a}",
        )
