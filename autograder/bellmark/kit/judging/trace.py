"""Finding, among the lines that a call ran, the one that gave the value which a check refused."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

from bellmark.kit.checking.failure import Failure, Place
from bellmark.kit.worker.tracing import MOST_LINES, RESULT

FRACTION = re.compile(r"-?\d+\.\d+(?:e[-+]?\d+)?")  # whole numbers would match by chance


class TracedLine(NamedTuple):
    place: Place
    changes: dict[str, str]


def read_trace(lines: Any) -> list[TracedLine]:
    """A worker wrote these, so they are checked."""
    trace = []
    for item in lines[: 2 * MOST_LINES] if type(lines) is list else ():
        match item:
            case [str(file), int(line), str(function), dict(changes)]:
                texts = {str(name)[:60]: str(text)[:200] for name, text in changes.items()}
                trace.append(TracedLine(Place(file, line, function[:60]), texts))
    return trace


def first_wrong(trace: list[TracedLine], failure: Failure) -> tuple[int, str] | None:
    """Where in the trace the failure's "Yours" was written or returned, and under which name."""
    yours, expected = (failure.details.get(label, "") for label in ("Yours", "Expected"))
    wrong_numbers = set(FRACTION.findall(yours)) - set(FRACTION.findall(expected))

    def is_wrong(name: str, value: str) -> bool:
        entry = re.escape(f"[{name.partition('[')[2]} = {value}") + r"(?![.\d])"
        shown = value == yours if name == RESULT else re.search(entry, yours)
        return bool(shown or wrong_numbers.intersection(FRACTION.findall(value)))

    for k, (_, changes) in enumerate(trace):
        for name, value in changes.items():
            if "[" in name and is_wrong(name, value):
                return k, name
    if trace and (result := trace[-1].changes.get(RESULT)) and is_wrong(RESULT, result):
        # `return total` says less than the line that computed the total.
        for k in reversed(range(len(trace)) if FRACTION.search(result) else ()):
            names = [n for n, value in trace[k].changes.items() if value == result and n != RESULT]
            if names and trace[k].place.line:
                return k, names[0]
        return len(trace) - 1, RESULT
    return None


def what_it_did(
    trace: list[TracedLine], k: int, name: str, passed: Collection[str]
) -> tuple[Place, str]:
    """The line to look at, then the wrong value and its function's variables, the latest first.

    Code in the files that `passed` their own checks was misused, so the line is its caller's.
    """
    place, changes = trace[k]
    variables: dict[str, str] = {}
    for earlier in (line for line in reversed(trace[:k]) if line.place.function == place.function):
        variables |= {n: v for n, v in earlier.changes.items() if n not in variables}
        if not earlier.place.line:  # the start of this call
            break
    shown = ", ".join(f"{n} = {v}" for n, v in variables.items() if "[" not in n and n != RESULT)
    did = f"returned {changes[name]}" if name == RESULT else f"set {name} = {changes[name]}"
    ends = (j for j in range(k, len(trace) - 1) if RESULT in trace[j].changes)
    callers = (trace[j + 1].place for j in ends if trace[j].place.function == place.function)
    line = next((p for p, _ in trace[k:] if p.line and p.file not in passed), place)
    if line != place:
        did += f" at {place.link.rstrip(':')}"
    elif (caller := next(callers, None)) and caller.line and caller.file != place.file:
        did += f" when called from {caller.link.rstrip(':')}"
    return line, f"{place.function} {did}" + f", with {shown}" * bool(shown)
