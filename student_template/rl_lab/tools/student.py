"""Find the student's code, and say what went wrong in it without showing our own."""

import importlib
import site
import sys
import sysconfig
import traceback
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE.parent  # the unzipped homework


class ToolError(Exception):
    """Something for the student to put right. The message says what."""


def add_earlier_homework() -> None:
    """Last on the path, so the student's own copy of a file wins over its stub."""
    sys.path.append(str(ROOT / "earlier"))


def load(module: str, name: str) -> Any:
    """The student's function or class `name`, from the file `module`.py."""
    try:
        found = importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        raise ToolError(f"{module}.py is missing. Put it in {ROOT}.") from None
    if not hasattr(found, name):
        raise ToolError(f"{module}.py has no {name}. Keep the names that the stub came with.")
    return getattr(found, name)


def explain(error: BaseException) -> str:
    """The error in a few lines, with the student's file and line where there is one."""
    frames = _own_frames(error)
    if isinstance(error, NotImplementedError) and frames:
        file = Path(frames[-1].filename)
        name = str(error) or frames[-1].name
        if file.resolve().parent == ROOT / "earlier":
            return f"{name} is from an earlier homework. Copy your {file.name} into {ROOT}."
        return f"{name} in {file.name} is not written yet."
    headline = f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename:
        headline = f"{type(error).__name__}: {error.msg}"
        frames.append(traceback.FrameSummary(error.filename, error.lineno, "", line=error.text))
    elif type(error).__module__.startswith("rl_lab."):
        headline = str(error)
    places = [
        f"  {Path(frame.filename).name}, line {frame.lineno}: {(frame.line or '').strip()}"
        for frame in frames[-3:]
    ]
    return "\n".join([headline, *places])


def _own_frames(error: BaseException) -> list[traceback.FrameSummary]:
    libraries = [sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), site.USER_SITE]
    not_theirs = [PACKAGE, *(Path(folder).resolve() for folder in libraries if folder)]
    return [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).is_file()
        and not any(map(Path(frame.filename).resolve().is_relative_to, not_theirs))
    ]
