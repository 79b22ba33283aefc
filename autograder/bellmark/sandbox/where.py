"""Finds the student's line at which a worker was stopped.

The worker writes stacks to a stream of its own, innermost frame first, in faulthandler's
format. Student code can write there too, so the grader believes only what fits the source.
"""

import faulthandler
import os
import re
import signal
import sys
import traceback
from collections.abc import Iterable, Iterator, Mapping
from types import FrameType
from typing import Any, NoReturn

TRACED_LINES = 100_000
FRAME = re.compile(r'^  File "(.{1,600})", line (\d{1,9}) in (.{1,500})$', re.MULTILINE)
UNNAMED = ("<module>", "<lambda>", "<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>")
OWN_REASONS = ("memory", "exit", "raised", "oversize", "unsendable")
if sys.platform != "win32":
    LOOP, STACK = signal.SIGUSR1, signal.SIGUSR2  # ask for the running loop, or just the line

exit_now = os._exit  # `prepare` replaces the original


def _escaped(text: str) -> str:
    return text.encode("ascii", "backslashreplace").decode("ascii")


def _write(stream: int, title: str, frames: Iterable[tuple[FrameType, int]]) -> None:
    lines = [f'  File "{f.f_code.co_filename}", line {n} in {f.f_code.co_name}' for f, n in frames]
    os.write(stream, _escaped("\n".join([title, *lines[:50], ""])).encode("ascii"))


def give_up(stream: int, reason: str, error: BaseException | None = None) -> NoReturn:
    """Ends the worker for one of OWN_REASONS."""
    try:
        os.write(stream, f"Stop: {reason}\n".encode("ascii"))
        raised = list(traceback.walk_tb(error.__traceback__)) if error else []
        _write(stream, "Stack:", [*reversed(raised), *traceback.walk_stack(sys._getframe())])
    finally:
        exit_now(1)


def prepare(stream: int, folder: str) -> None:
    """Makes the worker write its stack when it crashes, exits or is asked."""
    if sys.version_info >= (3, 14):  # a C stack too would fill the stream, and block
        faulthandler.enable(stream, all_threads=False, c_stack=False)
    else:
        faulthandler.enable(stream, all_threads=False)
    os._exit = lambda status: give_up(stream, "exit")
    if sys.platform != "win32":
        faulthandler.register(STACK, stream, all_threads=False, chain=True)  # and then it dies
        signal.signal(LOOP, lambda _, frame: _find_loop(stream, folder, frame))
        faulthandler.register(LOOP, stream, all_threads=False, chain=True)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        faulthandler.register(signal.SIGXFSZ, stream, all_threads=False, chain=True)


def _find_loop(stream: int, folder: str, frame: FrameType | None) -> None:
    """Runs on a little, to report the first line of the outermost loop that is still running.

    The line that the signal happened to interrupt would differ from one regrade to the next.
    """
    frames = (f for f, _ in traceback.walk_stack(frame))
    stack = [f for f in frames if f.f_code.co_filename.startswith(folder)]
    height = {f: place for place, f in enumerate(stack)}
    best = (-1, 0)
    remaining = TRACED_LINES

    def on_line(frame: FrameType, event: str, _: object) -> Any:
        nonlocal best, remaining
        if event == "line" and frame in height and (height[frame], -frame.f_lineno) > best:
            best = (height[frame], -frame.f_lineno)
            _write(stream, "Stack:", [(frame, frame.f_lineno)])
        remaining -= 1
        if not remaining:
            exit_now(1)
        return on_line

    for student_frame in stack:
        student_frame.f_trace = on_line
    sys.settrace(on_line)


def own_reason(trace: str) -> str | None:
    return next((reason for reason in OWN_REASONS if f"Stop: {reason}\n" in trace), None)


def locate(trace: str, folder: str, files: Mapping[str, bytes]) -> tuple[str | None, str | None]:
    """The submission's line that was running, and its file that was being imported, if any."""
    frames = list(_own_frames(trace, folder, files))
    if not frames:
        return None, None
    name, line, function = frames[0]
    defined = re.findall(r"\b(?:def|class) +(\w{1,60})\b", files[name].decode("latin-1"))
    inside = f", in {function}" if function in (*defined, *UNNAMED) else ""
    importing = next((_shown(file) for file, _, scope in frames if scope == "<module>"), None)
    return f"{_shown(name)}, line {line}{inside}", importing


def _shown(name: str) -> str:
    return "".join(c if c.isprintable() else "?" for c in name[-80:])


def _own_frames(
    trace: str, folder: str, files: Mapping[str, bytes]
) -> Iterator[tuple[str, int, str]]:
    """File, line and function: the last stack first, and in each the innermost frame first."""
    names = {_escaped(name).replace("\\", "/"): name for name in files}
    last_line = {name: len(source.splitlines()) for name, source in files.items()}
    marker = os.path.basename(folder) + "/"
    for stack in reversed(re.split(r"(?m)^Stack", trace)[-50:]):
        for path, line, function in FRAME.findall(stack):
            name = names.get(path.replace("\\", "/").partition(marker)[2])
            if name is not None and 1 <= int(line) <= last_line[name]:
                yield name, int(line), function
