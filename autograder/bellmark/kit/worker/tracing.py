"""Recording what each line of a student's code does during one call."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

import numpy as np

from bellmark.kit.checking.values import plain, show

MOST_LINES = 3000
MOST_ITEMS = 12  # in a value that is worth showing
RESULT = "return"


@contextmanager
def tracing(
    students_file: Callable[[str], str | None], arrays: list[Any], lines: list[Any]
) -> Iterator[None]:
    """Adds `[file, line, function, changes]` to `lines`. Line 0 stands for the arguments.

    `changes` shows each variable and each entry of an array argument that the line changed.
    """
    arrays_before = [array.copy() for array in arrays]

    def entries(frame: FrameType) -> Iterator[tuple[str, str]]:
        for array, before in zip(arrays, arrays_before, strict=True):
            if array.shape == before.shape and array.tobytes() != before.tobytes():
                name = next((n for n, v in frame.f_locals.items() if v is array), "the array")
                for index in np.argwhere(array != before)[:MOST_ITEMS].tolist():
                    yield f"{name}{index}", show(array[tuple(index)])
                before[...] = array

    def on_call(frame: FrameType, _event: str, _argument: Any) -> Any:
        file, function = students_file(frame.f_code.co_filename), frame.f_code.co_name
        if not file or function.startswith("<") or len(lines) >= MOST_LINES:
            return None
        line, known, raising = 0, dict[str, str](), False

        def on_line(frame: FrameType, event: str, result: Any) -> Any:
            nonlocal line, known, raising
            returns, raising = event == "return" and not raising, event == "exception"
            if raising:  # another event follows for this line
                return on_line
            now = _variables(frame)
            changes = {name: text for name, text in now.items() if known.get(name) != text}
            changes |= dict(entries(frame))
            if returns:
                changes[RESULT] = _short(result) or "..."
            lines.append([file, line, function, changes])
            line, known = frame.f_lineno, now
            frame.f_trace_lines = len(lines) < MOST_LINES
            return on_line

        return on_line

    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(before)


def _variables(frame: FrameType) -> dict[str, str]:
    values = dict(frame.f_locals)
    fields = getattr(values.get("self"), "__dict__", {})
    values |= {f"self.{name}": value for name, value in fields.items()}
    return {name: text for name, value in values.items() if (text := _short(value))}


def _short(value: Any, depth: int = 3) -> str:
    """Nothing for a value that is large, or that only the student's own code could show."""
    if isinstance(value, np.ndarray):
        return show(value) if value.size <= MOST_ITEMS and value.dtype.kind in "biuf" else ""
    if isinstance(value, (list, tuple, dict)):
        items = value.items() if isinstance(value, dict) else value
        small = depth and len(value) <= MOST_ITEMS and all(_short(x, depth - 1) for x in items)
        return show(value)[:120] if small else ""
    is_number = isinstance(value, (int, float, np.number, np.bool_))
    return show(plain(value)) if value is None or is_number else ""
