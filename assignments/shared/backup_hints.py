"""Naming what is wrong with a backup over several outcomes or samples.

Each outcome is first backed up alone. How the code combines them is then judged against its own
results for them, so a wrong target does not hide a wrong average, nor the other way round.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from rl_lab import Outcome, QTable, Sample

from .target_hints import target_hints
from .trials import GAMMA, LARGE, Trial, Update, close, weigh

# Given q, the outcomes or samples, and gamma: the student's backup.
Expected = Callable[[QTable, list[Outcome], float], float]
Sampled = Callable[[QTable, list[Sample], float], float]

# Whole numbers when multiplied by the chances below, which keeps rounding out of the way.
TABLE = LARGE * np.array([[1.0], [3.0], [11.0], [6.0]])
SAMPLES = [(1, 2 * LARGE, False), (2, 29 * LARGE, False), (3, 7 * LARGE, False)]
CHANCES = [1 / 8, 1 / 4, 5 / 8]


def one_outcome(backup: Expected) -> Update:
    def update(trial: Trial) -> tuple[float, int]:
        return backup(trial.table(), [(1.0, 1, trial.r, trial.terminated)], trial.gamma), 0

    return update


def one_sample(backup: Sampled) -> Update:
    return one_outcome(lambda q, outcomes, gamma: backup(q, [outcomes[0][1:]], gamma))


def transition_hints(update: Update) -> Iterator[str]:
    """For a backup of one transition, which should be that transition's target."""
    if w := weigh(update):
        yield from target_hints(w)


def termination_hints(update: Update) -> Iterator[str]:
    """Only the next state's value differs between the trials."""

    def counts_future(terminated: object) -> bool:
        trial = Trial(old=0.0625, r=0.125, next_row=[0.25], terminated=terminated)
        return update(trial) != update(replace(trial, next_row=[0.875]))

    if not counts_future(False):
        return
    if counts_future(True):
        yield "termination-ignored"
    elif counts_future(np.True_):
        yield "numpy-flags"


def outcome_hints(backup: Expected) -> Iterator[str]:
    def value(samples: Sequence[Sample], chances: Sequence[float] = CHANCES) -> float:
        outcomes = [(p, *sample) for p, sample in zip(chances, samples, strict=True)]
        return backup(TABLE.copy(), outcomes, GAMMA)

    def alone(samples: Sequence[Sample]) -> list[float]:
        return [value([sample], [1.0]) for sample in samples]

    def is_weighted(samples: Sequence[Sample], chances: Sequence[float] = CHANCES) -> bool:
        return close(value(samples, chances), np.dot(chances, alone(samples)))

    each, got = alone(SAMPLES), value(SAMPLES)
    weighted = float(np.dot(CHANCES, each))
    unpaid = [(s_next, 0.0, False) for s_next, _, _ in SAMPLES]
    if close(got, weighted):
        first, second, third = SAMPLES
        same_state, same_outcome = [first, (1, second[1], False), third], [first, first, third]
        if not (is_weighted(same_state) and is_weighted(same_outcome, [0.25, 0.25, 0.5])):
            yield "merges-next-states"
        if not all(is_weighted(samples) for samples in with_an_ending()):
            yield "stops-at-terminal-outcome"
    elif any(close(got, x) for k in (0, -1) for x in (each[k], CHANCES[k] * each[k])):
        yield "one-outcome-only"
    elif is_weighted(unpaid) and any(alone(unpaid)) and value(unpaid) != got:
        yield "reward-not-weighted"
    # Unless the futures differ, weighting only those would look the same.
    elif len(set(alone(unpaid))) > 1 and close(got, value(SAMPLES, CHANCES[::-1])):
        yield "ignores-probabilities"
    elif close(got, np.dot(CHANCES, np.subtract(each, alone(unpaid))) + sum(alone(unpaid))):
        yield "future-not-weighted"
    elif close(got * len(SAMPLES), weighted):
        yield "divides-by-outcomes"
    else:
        yield "wrong-weights"


def with_an_ending() -> list[list[Sample]]:
    """The SAMPLES with the first terminated, and with the last."""
    first, second, third = SAMPLES
    return [[(*first[:2], True), second, third], [first, second, (*third[:2], True)]]


def sample_hints(backup: Sampled) -> Iterator[str]:
    def value(samples: Sequence[Sample]) -> float:
        return backup(TABLE.copy(), list(samples), GAMMA)

    each, got = [value([sample]) for sample in SAMPLES], value(SAMPLES)
    if close(got, sum(each)):
        yield "sum-not-mean"
    elif any(close(got, x) or close(got * len(each), x) for x in each):
        yield "one-sample-only"
        return
    elif not close(got, value(SAMPLES[::-1])):
        yield "order-of-samples"
    elif not close(got, sum(each) / len(each)):
        yield "not-the-mean"
    if close(value([*SAMPLES, SAMPLES[1]]), got):
        yield "drops-repeated-samples"
    ended = [value([*SAMPLES, (0, r, True)]) for r in (-LARGE, LARGE / 2)]
    if all(close(x, got) for x in ended) and not close(got, sum(each)):
        yield "skips-terminal-samples"
