"""Judging frequencies by exact binomial tails."""

import math
from collections.abc import Mapping
from typing import Any

from bellmark.kit.checking.failure import Failure
from bellmark.kit.checking.values import show

# The chance that one comparison fails correct code. A grade makes fewer than 10,000 of them,
# which keeps the chance of any false alarm below one in a million.
FALSE_ALARM = 1e-10


def plausible(count: int, trials: int, chance: float) -> bool:
    """Could `count` successes in `trials` come from this chance?"""
    if chance <= 0 or chance >= 1:
        return count == round(chance) * trials
    log_hit, log_miss = math.log(chance), math.log1p(-chance)
    tail = 0.0
    for k in range(count, trials + 1) if count > trials * chance else range(count, -1, -1):
        log_ways = math.lgamma(trials + 1) - math.lgamma(k + 1) - math.lgamma(trials - k + 1)
        tail += math.exp(log_ways + k * log_hit + (trials - k) * log_miss)
        if tail > FALSE_ALARM / 2:
            return True
    return False


def expect_frequencies(
    counts: Mapping[Any, int], chances: Mapping[Any, float], headline: str, **details: str
) -> None:
    """Fail unless independent draws with these chances could have given these counts."""
    trials = sum(counts.values())
    if not trials:
        raise Failure(headline, **details, Yours="nothing to count: your code made no such choice")
    keys = [*chances, *(key for key in counts if key not in chances)]
    if all(plausible(counts.get(key, 0), trials, chances.get(key, 0)) for key in keys):
        return
    expected = ", ".join(f"{show(key)}: {chances.get(key, 0):.3g}" for key in keys)
    yours = ", ".join(f"{show(key)}: {counts.get(key, 0) / trials:.3g}" for key in keys)
    raise Failure(headline, **details, Expected=expected, Yours=f"{yours} (of {trials} draws)")
