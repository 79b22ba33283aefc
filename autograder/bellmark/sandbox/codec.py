"""Plain data as MessagePack: the only thing that the grader accepts from a worker."""

import functools
import math
import struct
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec.msgpack import Ext

MAX_DEPTH = 32
MAX_ITEMS = 250_000  # in one list
MAX_ENTRIES = 10_000  # in one dict: keys chosen to collide take quadratic time
MAX_DIMENSIONS = 8
MAX_ELEMENTS = 2**21
MAX_EMPTY_ROWS = 64

# An array is an extension whose code is a place in this list. Its data is the number of
# dimensions, the length of each, then the elements.
DTYPES = [np.dtype(code) for code in "?bBhHiIqQefd"]
_CODES = {(dtype.kind, dtype.itemsize): code for code, dtype in enumerate(DTYPES)}


@functools.lru_cache(maxsize=256)
def _prefix(dtype: np.dtype[Any], shape: tuple[int, ...]) -> tuple[int, bytes]:
    code = _CODES.get((dtype.kind, min(dtype.itemsize, 8)))
    if code is None or len(shape) > MAX_DIMENSIONS:
        raise TypeError(f"an array of {dtype} with shape {shape} is not plain data")
    return code, struct.pack(f"<B{len(shape)}I", len(shape), *shape)


def _encode_numpy(value: object) -> object:
    if isinstance(value, np.ndarray):
        code, prefix = _prefix(value.dtype, value.shape)
        return Ext(code, prefix + np.asarray(value, DTYPES[code]).tobytes())
    if isinstance(value, np.floating):
        return float(value)
    if isinstance(value, np.integer | np.bool_ | np.str_):
        return value.item()
    raise TypeError(f"a {type(value).__name__} is not plain data")


encode = msgspec.msgpack.Encoder(enc_hook=_encode_numpy).encode

# One level at a time, so that no type, key or depth is built before it has been checked.
_Scalar = bool | int | float | str | None
_Key = _Scalar | tuple[_Scalar | tuple[_Scalar | tuple[_Scalar, ...], ...], ...]
_Items = Annotated[list[msgspec.Raw], msgspec.Meta(max_length=MAX_ITEMS)]
_Entries = Annotated[dict[_Key, msgspec.Raw], msgspec.Meta(max_length=MAX_ENTRIES)]
_decode_level = msgspec.msgpack.Decoder(_Scalar | Ext | _Items | _Entries)
_LIST_STARTS = {*range(0x90, 0xA0), 0xDC, 0xDD}  # a list's first byte
# Nearly every list holds only scalars, arrays and lists of scalars, and takes one call.
_Row = Annotated[list[_Scalar], msgspec.Meta(max_length=MAX_ITEMS)]
_decode_flat_list = msgspec.msgpack.Decoder(
    Annotated[list[_Scalar | Ext | _Row], msgspec.Meta(max_length=MAX_ITEMS)]
)


def decode(data: bytes) -> Any:
    """The value in `data`, whoever wrote it. Raises ValueError, and nothing else."""
    try:
        return _decode(data, MAX_DEPTH)
    except (msgspec.DecodeError, RecursionError, struct.error, IndexError) as error:
        raise ValueError(f"not plain data: {error}") from None


def _decode(data: bytes | msgspec.Raw, depth: int) -> Any:
    if memoryview(data)[0] in _LIST_STARTS and depth > 1:
        try:
            items = _decode_flat_list.decode(data)
            return [_decode_array(i.code, i.data) if type(i) is Ext else i for i in items]
        except msgspec.ValidationError:
            pass
    value = _decode_level.decode(data)
    kind = type(value)
    if kind is Ext:
        return _decode_array(value.code, value.data)
    if kind is not list and kind is not dict:
        return value
    if not depth:
        raise ValueError("nested too deeply")
    if kind is list:
        return [_decode(item, depth - 1) for item in value]
    return {key: _decode(item, depth - 1) for key, item in value.items()}


@functools.lru_cache(maxsize=256)
def _layout(code: int, prefix: bytes) -> tuple[np.dtype[Any], tuple[int, ...], int]:
    shape = struct.unpack_from(f"<{prefix[0]}I", prefix, 1)
    extent = math.prod(length or 1 for length in shape)
    if code < 0 or len(shape) > MAX_DIMENSIONS or extent > MAX_ELEMENTS:
        raise ValueError("not a plain array")
    # An array of shape (10**6, 0) costs nothing to send, and a second to turn into lists.
    if 0 in shape and math.prod(shape[: shape.index(0)]) > MAX_EMPTY_ROWS:
        raise ValueError("too many empty rows")
    return DTYPES[code], shape, math.prod(shape) * DTYPES[code].itemsize


def _decode_array(code: int, data: Any) -> Any:
    start = 1 + 4 * data[0]
    dtype, shape, size = _layout(code, data[:start])
    if len(data) - start != size:
        raise ValueError("an array's shape does not match its data")
    if dtype.kind == "b":  # any byte but 0 and 1 would be neither True nor False
        return np.ndarray(shape, np.uint8, data, start).astype(bool)
    return np.ndarray(shape, dtype, data, start).copy()
