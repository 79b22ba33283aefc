"""The decoder returns plain data or raises ValueError, whatever a worker sends."""

import pickle
import struct
from contextlib import suppress

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from msgspec.msgpack import Ext

from bellmark.kit.checking.values import plain
from bellmark.sandbox.codec import MAX_DEPTH, MAX_ENTRIES, decode, encode

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
numeric = arrays.boolean_dtypes() | arrays.integer_dtypes() | arrays.floating_dtypes()
scalars = st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text()
values = st.recursive(
    scalars | arrays.arrays(numeric, arrays.array_shapes(min_dims=0, min_side=0, max_side=3)),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)


def assert_plain(value):
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            assert_plain(item)
    elif isinstance(value, np.ndarray):
        assert value.dtype.kind in "biuf"
        assert value.flags.writeable
    else:
        assert value is None or type(value) in (bool, int, float, str)


def array(code, shape, data):
    prefix = struct.pack(f"<B{len(shape)}I", len(shape), *shape)
    return msgspec.msgpack.encode(Ext(code, prefix + data))


@seeded
@given(values)
def test_plain_data_comes_back_the_same(value):
    decoded = decode(encode(value))
    assert_plain(decoded)
    np.testing.assert_equal(decoded, value)


@seeded
@given(values, st.integers(0, 999), st.integers(0, 3), st.binary(max_size=6))
def test_a_damaged_message_is_plain_or_refused(value, position, removed, added):
    data = bytearray(encode(value))
    position %= len(data)
    data[position : position + removed] = added
    with suppress(ValueError):
        assert_plain(decode(bytes(data)))


@seeded
@given(st.binary(max_size=30), st.integers(-128, 127))
def test_any_bytes_are_plain_or_refused(data, code):
    for message in data, msgspec.msgpack.encode(Ext(code, data)):
        with suppress(ValueError):
            assert_plain(decode(message))


REFUSED = {
    "pickle": pickle.dumps([1]),
    "too deep": b"\x91" * (MAX_DEPTH + 1) + b"\xc0",
    "far too deep": b"\x91" * 2_000_000 + b"\xc0",
    "a list that claims 4 billion items": b"\xdd\xff\xff\xff\xff",
    "bytes": msgspec.msgpack.encode(b"x"),
    "a dict as a key": b"\x81\x80\x01",
    "too many keys": encode(dict.fromkeys(range(MAX_ENTRIES + 1))),
    "broken text": b"\xa1\xff",
    "short array": array(11, [2], bytes(8)),
    "vast empty array": array(11, [0, 2**31], b""),
    "many empty rows": array(11, [10, 10, 0], b""),
    "unknown type of array": array(12, [1], bytes(8)),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_not_plain_is_refused(name):
    with pytest.raises(ValueError):
        decode(REFUSED[name])


def test_a_table_keyed_by_pairs_comes_back_the_same():
    table = {(0, 1): 0.5, ((2, 3), "left"): 1, None: 2, 1.5: 3, True: 4}
    assert decode(encode(table)) == table


def test_a_boolean_is_true_or_false():
    assert decode(array(0, [2], b"\x07\x00")).tobytes() == b"\x01\x00"


def test_numpy_scalars_and_views_are_sent_by_value():
    view = np.arange(6).reshape(2, 3).T
    number, flag, table = decode(encode([np.float32(0.5), np.True_, view]))
    assert (number, flag, table.tolist()) == (0.5, True, view.tolist())


def test_an_array_of_objects_is_not_sent():
    with pytest.raises(TypeError):
        encode(np.array([None]))


def test_the_kit_passes_on_exactly_the_dicts_that_the_grader_accepts():
    largest = dict.fromkeys(range(MAX_ENTRIES))
    assert decode(encode(plain(largest))) == largest
    assert decode(encode(plain(largest | {-1: None}))) == "<dict object>"
