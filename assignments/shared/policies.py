"""Reading a policy that student code returned."""

from typing import Any

import numpy as np

from bellmark.kit.failure import Failure
from bellmark.kit.values import as_index, show


def as_indices(value: Any, length: int, count: int, what: str) -> list[int]:
    """`value` if it lists `length` whole numbers below `count`, else a failure about `what`."""
    items = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(items, list) or len(items) != length:
        raise Failure(f"{what} should be a list or array of length {length}.", Yours=show(value))
    entry = f"Each entry of {what[0].lower()}{what[1:]}"
    return [as_index(item, count, entry) for item in items]


def as_policy(value: Any, shape: tuple[int, ...], what: str) -> list[int]:
    return as_indices(value, shape[0], shape[1], what)
