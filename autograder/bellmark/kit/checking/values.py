"""Plain data: all that a check ever sees of what student code returns."""

import json
import math
import numbers
from contextlib import suppress
from typing import Any

import numpy as np

from bellmark.kit.checking.failure import Failure

TOLERANCE = 1e-9
DEEPEST = 8
LONGEST = 100_000
MOST_KEYS = 10_000  # the grader accepts no larger dict from a worker


def plain(value: Any, depth: int = 0) -> Any:
    """Tuples become lists, NumPy scalars numbers, and anything unknown a note of its type."""
    kind = type(value)
    if value is None or kind is bool or kind is float or (kind is int and abs(value) < 2**63):
        return value
    if isinstance(value, (list, tuple)) and depth < DEEPEST and len(value) <= LONGEST:
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, (int, np.integer)) and -(2**63) <= int(value) < 2**63:
        return int(value)
    if isinstance(value, (float, numbers.Real)) and not isinstance(value, int):
        return float(value)
    if isinstance(value, str):
        return value[:LONGEST].encode("utf-8", "replace").decode()
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size <= LONGEST:
        return plain(value.item()) if value.ndim == 0 else np.array(value, order="C")
    if isinstance(value, dict) and depth < DEEPEST and len(value) <= MOST_KEYS:
        return {_key(key): plain(item, depth + 1) for key, item in value.items()}
    return f"<{kind.__name__} object>"


def _key(key: Any) -> Any:
    return tuple(map(_key, key)) if isinstance(key, tuple) else plain(key)


def storable(value: Any) -> Any:
    """The value as it reads after a trip through JSON, where arrays are lists."""
    return json.loads(json.dumps(plain(value), default=np.ndarray.tolist))


def same(got: Any, want: Any, tolerance: float = TOLERANCE) -> bool:
    """Equal but for rounding. Lists, tuples and arrays are alike, and NaN equals nothing."""
    got, want = (x.tolist() if isinstance(x, (np.ndarray, np.generic)) else x for x in (got, want))
    if isinstance(want, (int, float)):
        return isinstance(got, (int, float)) and math.isclose(
            got, want, rel_tol=tolerance, abs_tol=tolerance
        )
    if isinstance(want, (list, tuple)):
        if not isinstance(got, (list, tuple)) or len(got) != len(want):
            return False
        with suppress(ValueError):  # `==` is the quick way, but has no answer for arrays in a list
            if got == want:
                return True
        return all(same(g, w, tolerance) for g, w in zip(got, want, strict=True))
    if isinstance(want, dict):
        return (
            isinstance(got, dict)
            and got.keys() == want.keys()
            and all(same(got[key], want[key], tolerance) for key in want)
        )
    return type(got) is type(want) and got == want


def show(value: Any) -> str:
    """A value as a student would type it, with enough digits to tell two values apart."""
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, float):
        return f"{value + 0.0:.11g}"
    if isinstance(value, (list, tuple)):
        items = ", ".join([*map(show, value[:40]), *["..."] * (len(value) > 40)])
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{show(k)}: {show(v)}" for k, v in list(value.items())[:40]) + "}"
    if isinstance(value, np.random.Generator):
        return "rng"
    if isinstance(value, str) and value.endswith(" object>"):
        return value
    return repr(value)


def shaped_like(got: Any, want: Any) -> Any:
    """Tuples arrive as lists. Turn them back, so that a message does not suggest a wrong type."""
    if isinstance(got, list) and isinstance(want, (list, tuple)) and want:
        items = [shaped_like(item, want[min(i, len(want) - 1)]) for i, item in enumerate(got)]
        return tuple(items) if isinstance(want, tuple) else items
    return got


def show_named(**values: Any) -> str:
    return ", ".join(f"{name} = {show(value)}" for name, value in values.items())


def as_number(value: Any, what: str) -> float:
    """`value` if it is a finite number, else a failure that calls it `what`."""
    if type(value) not in (int, float) or not math.isfinite(value):
        raise Failure(f"{what} should be a finite number.{_if_none(value)}", Yours=show(value))
    return float(value)


def as_index(value: Any, count: int, what: str) -> int:
    """`value` if it is a whole number below `count`, else a failure that calls it `what`."""
    if type(value) is not int or not 0 <= value < count:
        yours = f"{value!r} (a float)" if type(value) is float else show(value)
        raise Failure(
            f"{what} should be an integer from 0 to {count - 1}.{_if_none(value)}", Yours=yours
        )
    return value


def _if_none(value: Any) -> str:
    return " A function gives None if it ends without a `return`." * (value is None)
