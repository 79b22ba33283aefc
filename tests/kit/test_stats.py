from fractions import Fraction
from math import comb

import pytest

from bellmark.kit.checking.failure import Failure
from bellmark.kit.checking.stats import FALSE_ALARM, expect_frequencies, plausible


@pytest.mark.parametrize(
    ("trials", "chance"), [(60, Fraction(1, 2)), (300, Fraction(1, 60)), (400, Fraction(4, 5))]
)
def test_the_false_alarm_rate_is_as_stated_and_not_needlessly_low(trials, chance):
    refused = sum(
        comb(trials, k) * chance**k * (1 - chance) ** (trials - k)
        for k in range(trials + 1)
        if not plausible(k, trials, float(chance))
    )
    assert FALSE_ALARM / 50 < refused <= FALSE_ALARM


def test_what_cannot_happen_fails_at_once():
    expect_frequencies({"a": 99}, {"a": 1, "b": 0}, "wrong")
    with pytest.raises(Failure) as caught:
        expect_frequencies({"a": 99, "c": 1}, {"a": 1}, "wrong")
    assert caught.value.details["Yours"] == "'a': 0.99, 'c': 0.01 (of 100 draws)"


def test_no_counts_is_a_failure():
    with pytest.raises(Failure, match="Wrong"):
        expect_frequencies({}, {0: 0.5, 1: 0.5}, "Wrong.")
