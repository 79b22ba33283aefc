"""Courses made by version 0.1 build as they are."""

from collections import Counter

import pytest

from bellmark.kit.checking.failure import Failure
from bellmark.kit.checking.stats import expect_frequencies
from bellmark.release.migrations import migrated

# The lines of that version's assignments/replay/test_public.py, which also counted zero draws.
OLD = b"""
for count, times in [(1, 300), (7, 60), (0, 1)]:
    counts = draws(count * times)
    expect_frequencies(counts, dict.fromkeys(given, 1 / 3), headline, After=describe(script))
"""


def run(source, items):
    names = {"given": "abc", "headline": "Wrong.", "describe": str, "script": ""}
    names["draws"] = lambda n: Counter((items * n)[:n])
    exec(source, names | {"expect_frequencies": expect_frequencies})


def test_the_old_check_of_zero_draws_still_passes_right_code_and_fails_wrong_code():
    with pytest.raises(Failure, match="Wrong"):
        run(OLD, "abc")
    new = migrated("checks/replay/test_public.py", OLD)
    run(new, "abc")
    with pytest.raises(Failure, match="Wrong"):
        run(new, "aaa")
