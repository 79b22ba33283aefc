"""Reading what comes back from student code, none of which is trusted."""

from typing import Any

import numpy as np

from bellmark.kit.failure import Failure, while_importing

ADVICE = {
    "BdbQuit": "No debugger runs during grading: remove the call to set_trace().",
    "EOFError": "Nobody is at the keyboard during a check: remove the call to input().",
    "FileNotFoundError": "Grading runs in an empty folder: only your .py files come along.",
    "MemoryError": "Your code ran out of memory. Look for a list that grows without end.",
    "PermissionError": (
        "During grading, code may write only to the current folder, and may not start processes."
    ),
    "RecursionError": "A function calls itself too deeply. Check its base case, or use a loop.",
    "SystemExit": "Your code tried to end the program. Return from the function instead.",
    "ModuleNotFoundError": (
        "You can import the standard library, what requirements.txt lists, and your own files. "
        "Write `import helpers`, without the name of the homework's folder in front."
    ),
}


def garbled() -> Failure:
    return Failure("Your code interfered with the check's messages.", "stopped")


def copy_back(changes: Any, arrays: list[Any]) -> None:
    """Give the check's own arrays the values that the student's code wrote into theirs."""
    if type(changes) is not list or len(changes) != len(arrays):
        raise garbled()
    for i, after in enumerate(changes):
        if after is None:
            continue
        if type(after) is not np.ndarray:
            raise garbled()
        if after.shape != arrays[i].shape or after.dtype != arrays[i].dtype:
            raise Failure("Your code changed the shape or the type of an array argument.")
        arrays[i][...] = after


def error_failure(error: Any, call: str) -> Failure:
    """The failure for an exception that `execute` described."""
    match error:
        case [str(kind), str(text), str(file), str(line), str(function), str(code), str(imported)]:
            pass
        case _:
            return garbled()
    if kind == "NotImplementedError" and file:
        headline = f"not started: {text or function} in {file}"
        if file.startswith("earlier/"):
            headline += f". Copy your own {file.removeprefix('earlier/')} into this folder."
        failure = Failure(headline, "not started")
        failure.unwritten = file
        return failure
    details = {}
    if file:
        inside = f", in {function}" if function not in ("", "<module>") else ""
        details = {"Where": f"{file}, line {line}{inside}", "Code": code}
    if function != "<module>" and (function or not file):
        details |= while_importing(imported) or {"Call": call}
    # From Python 3.14, a debugger that has no keyboard raises SystemExit.
    if advice := ADVICE.get("BdbQuit" if kind == "SystemExit" and "set_trace" in code else kind):
        details["Note"] = advice
    return Failure(f"Your code raised {kind}: {text}".rstrip(": "), "raised", **details)
