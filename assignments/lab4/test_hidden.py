import numpy as np

from rl_lab.features import TileCoder

from ..oracles.keys import Numbers, Say, rounded, setting_for, value_of
from . import questions


@value_of(
    questions.new_weights,
    "no-features-factor",
    "next-features",
    "full-gradient",
    "truncation-as-terminal",
    "same-action-next",
    "no-discount",
)
def test_new_weights(n: Numbers, say: Say, mistake: str = "") -> list[float]:
    weights, x, x_next = (np.array(value, float) for value in (n.weights, n.x, n.x_next))
    old, onward = weights[0] @ x, (weights @ x_next).tolist()
    say(f"Action 0 is worth {old:g} at x. At x_next the actions are worth {rounded(onward)}.")
    future = {"truncation-as-terminal": 0, "same-action-next": onward[0]}.get(mistake, max(onward))
    error = n.r + (1 if mistake == "no-discount" else n.gamma) * future - old
    say(
        f"Truncation keeps the future: error = {n.r} + {n.gamma} * {future:g} - {old:g} = {error:g}"
    )
    full = x - n.gamma * x_next
    wrong = {"no-features-factor": 1, "next-features": x_next, "full-gradient": full}
    row: list[float] = (weights[0] + n.alpha * error * wrong.get(mistake, x)).tolist()
    say(f"{n.weights[0]} + {n.alpha} * {error:g} * {n.x} = {rounded(row)}")
    return row


def step_bounds(n: Numbers) -> str:
    return (
        f"Each update multiplies the error by 1 - {n.tilings} * alpha. So two leave the value at "
        f"{n.r} - {n.r} * (1 - {n.tilings} * alpha)^2, which is never above {n.r}."
    )


@setting_for(questions.step_size, step_bounds)
def test_step_size(n: Numbers, say: Say, alpha: float) -> bool:
    first = n.tilings * alpha * n.r
    second = first + n.tilings * alpha * (n.r - first)
    say(
        f"With alpha = {alpha}, the value moves by {n.tilings} * alpha * error: to {first:g}, and "
        f"then to {second:g}. It should end from {n.low} to {n.high}."
    )
    return bool(n.low - 1e-9 <= second <= n.high + 1e-9)


@value_of(questions.unseen_state)
def test_unseen_state(n: Numbers, say: Say) -> float:
    features = TileCoder([0.0], [1.0], tilings=n.tilings, tiles=n.tiles)
    walk = np.array([features(np.array([point])) for point in n.points])
    unseen, weights = features(np.array([n.unseen])), np.zeros(features.n_features)
    for done in range(1, n.walks + 1):
        for x, x_next in zip(walk, [*walk[1:], 0 * unseen], strict=True):
            weights += n.alpha * (n.r + (n.gamma * x_next - x) @ weights) * x
        if done in (1, n.walks):
            say(f"After walk {done}, the points are worth {rounded((walk @ weights).tolist())}.")
    value = float(unseen @ weights)
    say(f"{n.unseen} shares {rounded((walk @ unseen).tolist())} tiles with those four points.")
    say(f"The weights of its {n.tilings} tiles add up to {value:.4f}.")
    return value
