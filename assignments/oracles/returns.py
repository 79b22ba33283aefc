"""Discounted returns of recorded steps, worked out apart from the reference."""

from collections.abc import Sequence

from ..shared.arena import Step


def discounted(rewards: Sequence[float], gamma: float) -> float:
    return sum(r * gamma**t for t, r in enumerate(rewards))


def mean_return(episodes: Sequence[Sequence[Step]], gamma: float) -> float:
    paid = [discounted([step.move.r for step in steps], gamma) for steps in episodes]
    return sum(paid) / len(paid)


def first_visit_means(episodes: Sequence[Sequence[Step]], gamma: float) -> dict[int, float]:
    tails: dict[int, dict[int, Sequence[Step]]] = {}  # by state, then by episode
    for steps in episodes:
        for step in steps:
            tails.setdefault(step.s, {}).setdefault(step.episode, steps[step.t :])
    return {s: mean_return(list(tails[s].values()), gamma) for s in sorted(tails)}
