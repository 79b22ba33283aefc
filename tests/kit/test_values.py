import math
from fractions import Fraction

import numpy as np
import pytest

from bellmark.kit.checking.failure import Failure
from bellmark.kit.checking.values import as_index, as_number, plain, same, show


class Agreeable(float):
    def __eq__(self, other):
        return True

    __hash__ = float.__hash__


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.float32(0.5), 0.5),
        (np.int8(3), 3),
        (np.bool_(True), True),
        (np.array(2.0), 2.0),
        (Fraction(1, 4), 0.25),
        (Agreeable(7), 7.0),
        ((1, (2.0, None)), [1, [2.0, None]]),
        ({(np.int64(0), 1): "a"}, {(0, 1): "a"}),
        ({1}, "<set object>"),
        (10**30, "<int object>"),
        (np.array([None]), "<ndarray object>"),
        ("\ud800", "?"),
    ],
    ids=ascii,
)
def test_plain_keeps_the_value_and_nothing_of_the_class(value, expected):
    assert repr(plain(value)) == repr(expected)


def test_plain_ends_on_a_list_that_holds_itself():
    loop = []
    loop.append(loop)
    assert "<list object>" in repr(plain(loop))


@pytest.mark.parametrize(
    ("got", "want", "equal"),
    [
        (0.1 + 0.2, 0.3, True),
        (np.array([[1.0, 2.0]]), [(1, 2)], True),
        ({"a": 1 + 1e-12}, {"a": 1}, True),
        (float(np.float32(0.1)), 0.1, False),
        (math.nan, math.nan, False),
        (math.inf, 1e308, False),
        ([1.0], 1.0, False),
        (None, 0.0, False),
        ("1", 1, False),
        ([1], [1, 1], False),
    ],
)
def test_same_allows_only_rounding(got, want, equal):
    assert same(got, want) is equal


def test_values_that_differ_are_shown_differently():
    assert not same(1 + 2e-9, 1.0)
    assert show(1 + 2e-9) != show(1.0)
    assert show([np.float64(0.1 + 0.2), (1, False)]) == "[0.3, (1, False)]"


@pytest.mark.parametrize("value", [None, math.nan, math.inf, "1", [1.0], True])
def test_as_number_names_what_it_got(value):
    with pytest.raises(Failure, match="The result should be a finite number") as caught:
        as_number(value, "The result")
    assert caught.value.details == {"Yours": show(value)}


@pytest.mark.parametrize("value", [-1, 3, 1.0, True, None])
def test_as_index_refuses_all_but_integers_in_range(value):
    with pytest.raises(Failure, match="from 0 to 2"):
        as_index(value, 3, "The action")


def test_arrays_inside_a_list_are_compared_by_their_entries():
    rows = [np.array([1.0, 2.0]), np.array([3, 4])]
    assert same(rows, [[1, 2], [3, 4]])
    assert not same(rows, [[1, 2], [3, 5]])
    assert not same(rows, [1.0, 3.0])
