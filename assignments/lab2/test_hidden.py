from math import sqrt

from ..oracles.keys import Numbers, Say, rounded, setting_for, value_of
from . import questions


@value_of(
    questions.replay_chances,
    "current-highest",
    "floor-ignored",
    "floor-after-exponent",
    "exponent-ignored",
)
def test_replay_chances(n: Numbers, say: Say, mistake: str = "") -> list[float]:
    floor = 0 if mistake in ("floor-ignored", "floor-after-exponent") else n.floor
    exponent = 1 if mistake == "exponent-ignored" else n.exponent
    first, second, third = (abs(error) + floor for error in n.errors)
    say(f"A priority is |error| + {floor}: slot 0 gets {first}, slot 1 {second}, slot 0 {third}.")
    newest = max(second, third) if mistake == "current-highest" else max(first, second, third)
    say(f"Slot 2 gets the highest priority that there has ever been, which is {newest}.")
    late_floor = n.floor * (mistake == "floor-after-exponent")
    shares = [priority**exponent + late_floor for priority in (third, second, newest)]
    say(f"To the power {exponent}, they are {rounded(shares)}, which add up to {sum(shares):g}.")
    chances = [share / sum(shares) for share in shares]
    say(f"Divided by that, they are {rounded(chances)}.")
    return chances


@value_of(
    questions.two_updates,
    "ignores-probabilities",
    "termination-ignored",
    "stale-targets",
    "slide-update",
    "step-size-off-by-one",
)
def test_two_updates(n: Numbers, say: Say, mistake: str = "") -> list[float]:
    def targets(q: float) -> list[float]:
        futures = q, n.b, n.b * (mistake == "termination-ignored")
        return [r + n.gamma * future for r, future in zip(n.r, futures, strict=True)]

    chances = [1 / 3] * 3 if mistake == "ignores-probabilities" else n.p
    say(f"The targets are {n.r[0]} + {n.gamma} * Q(A), {n.r[1]} + {n.gamma} * {n.b} and {n.r[2]}.")
    terms = list(zip(chances, targets(n.a), strict=True))
    expected, q = sum(p * target for p, target in terms), n.a
    say(f"Expected: {' + '.join(f'{p} * {target:g}' for p, target in terms)} = {expected:g}")
    for t, drawn in enumerate([1, 0, 2], 1 + (mistake == "step-size-off-by-one")):
        old, target = q, targets(n.a if mistake == "stale-targets" else q)[drawn]
        q += (target - old * (mistake != "slide-update")) / t
        say(f"Sample {t}: Q(A) = {old:g} + ({target:g} - {old:g}) / {t} = {q:g}")
    return [expected, q]


def bonus_bounds(n: Numbers) -> str:
    return (
        f"The bonus must make up {n.usual} - ({n.reward} + {n.gamma} * {n.onward}) = "
        f"{n.usual - n.reward - n.gamma * n.onward:g}. That must be above kappa * "
        f"sqrt({n.early - n.tried}) and below kappa * sqrt({n.late - n.tried})."
    )


@setting_for(questions.timely_bonus, bonus_bounds)
def test_timely_bonus(n: Numbers, say: Say, kappa: float) -> bool:
    plain = n.reward + n.gamma * n.onward
    early, late = (plain + kappa * sqrt(time - n.tried) for time in (n.early, n.late))
    say(
        f"With kappa = {kappa}, {n.reward} + kappa * sqrt(time - {n.tried}) + {n.gamma} * "
        f"{n.onward} is {early:.4f} at time {n.early} and {late:.4f} at time {n.late}. "
        f"The usual action has {n.usual}."
    )
    return bool(early < n.usual < late)


def variance(n: Numbers) -> float:
    outcomes = list(zip([0.2, 0.3, 0.5], n.r, strict=True))
    return float(sum(p * r * r for p, r in outcomes) - sum(p * r for p, r in outcomes) ** 2)


@setting_for(questions.samples_needed)
def test_samples_needed(n: Numbers, say: Say, t: int) -> bool:
    spread = variance(n)
    sooner, error = sqrt(spread / max(t - 1, 1)), sqrt(spread / t)
    say(
        f"The entry is the mean of t rewards, whose variance is {spread:.4g}. So for t = {t} the "
        f"error is sqrt({spread:.4g} / t) = {error:.3f}. The goal is {n.goal}."
    )
    return bool(error * (1 - n.share) <= n.goal < sooner * (1 + n.share))
