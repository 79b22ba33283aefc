"""Saying what a student's code raised and where, without showing our own code."""

import linecache
import os
import re
import traceback
from collections.abc import Collection
from pathlib import Path
from typing import Any

from bellmark.kit.checking.failure import Failure, Place, while_importing
from bellmark.kit.worker import refusals

NOT_THE_STUDENTS = {"bellmark", "checks", "conftest.py", "site-packages"}
SKIPPED = "__skipped__"  # in a student's module: for each missing name, the error that lost it
STAND_IN = re.compile(r"\b_?Remote(?=[A-Z])")  # to students, a check's RemoteEnv is just an Env
ADVICE = {
    "BdbQuit": "No debugger runs during grading: remove the call to set_trace().",
    "EOFError": "Nobody is at the keyboard during a check: remove the call to input().",
    "FileNotFoundError": refusals.PATHS,
    "MemoryError": "Your code ran out of memory. Look for a list that grows without end.",
    "ModuleNotFoundError": refusals.LIBRARIES,
    "PermissionError": f"{refusals.PATHS} Your code may not start other processes.",
    "RecursionError": "A function calls itself too deeply. Check its base case, or use a loop.",
    "SystemExit": "Your code tried to end the program. Return from the function instead.",
}


def students_file(path: str | None, folder: str, support: Collection[str]) -> str | None:
    """The path from the folder, if the file is the student's own."""
    if path is None or not path.startswith(folder + os.sep):
        return None
    parts = path[len(folder) + 1 :].split(os.sep)
    theirs = NOT_THE_STUDENTS.isdisjoint(parts) and parts[0] not in support
    return "/".join(parts) if theirs else None


def first_cause(error: BaseException) -> BaseException:
    """For a name that is missing because a top-level statement failed, that statement's error."""
    if type(error) is NameError and error.__traceback__:
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        failed = frame.f_globals.get(SKIPPED, {})
        return failed.get(error.name) or failed.get("*") or error
    return error


def one_line(error: BaseException, folder: str) -> str:
    return f"{type(error).__name__}: {_text(error, folder)}".rstrip(": ")


def _text(error: BaseException, folder: str) -> str:
    if isinstance(error, SyntaxError):
        return str(error.msg)
    text = "".join(traceback.format_exception_only(error)).partition(": ")[2].strip()
    text = STAND_IN.sub("", text[:1000].replace(folder + os.sep, ""))
    return text.encode("utf-8", "replace").decode()


def describe_error(error: BaseException, folder: str, support: Collection[str]) -> list[str]:
    """The error's type, text, file, line, function and code, then the file being imported."""
    # Dropping the frames' variables first gives back the memory of code that ran out of it.
    if isinstance(error, MemoryError):
        traceback.clear_frames(error.__traceback__)
    place, importing = ["", "", "", ""], ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        path, function = frame.f_code.co_filename, frame.f_code.co_name
        if file := students_file(path, folder, support):
            linecache.checkcache(path)
            place = [file, str(line), function, linecache.getline(path, line or 0).strip()]
            importing = file if function == "<module>" else importing
    if isinstance(error, SyntaxError) and (file := students_file(error.filename, folder, support)):
        place = [file, str(error.lineno), "", (error.text or "").strip()]
    items = [type(error).__name__, _text(error, folder), *place, importing]
    return [item[:1000].encode("utf-8", "replace").decode() for item in items]


def error_failure(description: Any, call: str) -> Failure:
    """The failure for what `describe_error` gave. It may come from a worker, so it is checked."""
    match description:
        case [str(kind), str(text), str(file), str(line), str(function), str(code), str(imported)]:
            pass
        case _:
            return garbled()
    function = "" if function == "<module>" else function
    details = {"Code": code} if file else {}
    if function or not file:
        details |= while_importing(imported) or {"Call": call}
    # From Python 3.14, a debugger that has no keyboard raises SystemExit.
    advice = ADVICE.get("BdbQuit" if kind == "SystemExit" and "set_trace" in code else kind)
    if advice and text not in (refusals.PROCESS, refusals.NETWORK, refusals.PATHS):
        details["Note"] = advice
    from_a_library = code and kind not in code
    if kind == "NotImplementedError" and file and not from_a_library:
        headline = f"not started: {text or function} in {file}"
        if file.startswith("earlier/"):
            headline += f". Copy your own {file.removeprefix('earlier/')} into this folder."
        failure = Failure(headline, "not started")
    elif kind == "OutOfTime":
        failure = Failure(text, "hung", **details)
    else:
        failure = Failure(f"Your code raised {kind}: {text}".rstrip(": "), "raised", **details)
    if kind == "NotImplementedError":  # at home, that is also all that a sound version does
        failure.unwritten = text or function
    if file and line.isascii() and line.isdecimal() and len(line) < 9:
        failure.place = Place(file, int(line), function)
    failure.importing = imported or ("" if function else file)
    return failure


def garbled() -> Failure:
    return Failure("Your code interfered with the check's messages.", "stopped")


def explain(error: BaseException, folder: Path, support: Collection[str] = ()) -> list[str]:
    """The error in a few lines, for tools that run the student's code themselves."""
    return error_failure(describe_error(error, str(folder), support), "").lines()
