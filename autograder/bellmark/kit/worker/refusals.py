"""What grading does not allow, refused in the same words on a student's own machine.

None of this guards the grader, whose workers are confined by the kernel. It is here so that
code which passes at home also passes in grading.
"""

import os
import site
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any

PROCESS = "Your code may not start other processes during grading."
NETWORK = "Your code may not use the network during grading."
PATHS = (
    "Grading has a copy of your homework folder, with its small data files, and nothing else. "
    'Keep files there, and name them like "out/q.npy".'
)
LIBRARIES = (
    "You can import the standard library, what requirements.txt lists, and your own files. "
    "Write `import helpers`, without the name of the homework's folder in front."
)

PROCESS_EVENTS = ["exec", "fork", "forkpty", "posix_spawn", "spawn", "startfile", "system"]
EVENTS = {
    **{f"os.{name}": PROCESS for name in PROCESS_EVENTS},
    "subprocess.Popen": PROCESS,
    **{f"socket.{name}": NETWORK for name in ("bind", "connect", "getaddrinfo")},
    **dict.fromkeys(["open", "os.chdir", "os.listdir", "os.mkdir"], PATHS),
    "import": PROCESS,  # of multiprocessing's starters, which raise no event of their own
}
# What these do is not the student's doing, even when the student's code set them off.
EXCUSED = ("importlib", "linecache", "bdb.py", "pdb.py", "pydev", "_pytest", "font_manager.py")


def missing_library(name: str) -> ModuleNotFoundError:
    if name == "checks":
        return ModuleNotFoundError("Your code may not import from checks during grading", name=name)
    return ModuleNotFoundError(f"Grading has no module named {name!r}", name=name)


@dataclass
class Refusals:
    folder: str
    is_students: Callable[[str], bool]  # given a file's path
    at_home: bool  # in grading the kernel refuses paths, and knows better which ones
    absolute_paths: set[str] = field(default_factory=set)  # written out in the student's files

    def refuse(self, event: str, arguments: tuple[Any, ...]) -> None:
        words = EVENTS[event]
        if event == "import":
            if arguments[0].startswith("multiprocessing.popen_"):
                raise PermissionError(words)
        elif words is not PATHS or (self.at_home and self._is_outside(event, *arguments)):  # noqa: SIM102
            if self._student_did_it(sys._getframe(2)):
                raise PermissionError(words)

    def _is_outside(self, event: str, path: Any, *details: Any) -> bool:
        if path is None or isinstance(path, int) or os.fsdecode(path) == os.devnull:
            return False
        if os.fsdecode(path).startswith(tuple(self.absolute_paths)):
            return True  # even if it leads into the homework's folder, it does so only here
        real = Path(os.path.realpath(os.fsdecode(path)))
        temporary = Path(os.path.realpath(tempfile.tempdir or "/tmp"))
        writing = event == "os.mkdir" or (event == "open" and details[1] & os.O_CREAT)
        if writing and real.parent in (temporary, Path.home()):  # grading has an empty one of each
            return False
        made_by_tempfile = real.is_relative_to(temporary) and any(
            part.startswith("tmp") for part in real.relative_to(temporary).parts[:1]
        )
        readable = [self.folder, sys.prefix, sys.base_prefix, site.getusersitepackages()]
        is_readable = any(real.is_relative_to(os.path.realpath(folder)) for folder in readable)
        return not (made_by_tempfile or real == temporary or is_readable)

    def _student_did_it(self, frame: FrameType | None) -> bool:
        while frame:
            file = frame.f_code.co_filename
            if self.is_students(file):
                return True
            if frame.f_globals.get("__name__", "").startswith(("bellmark", "checks")):
                return False
            if any(name in file for name in EXCUSED):
                return False
            frame = frame.f_back
        return False


_active: Refusals | None = None
_hooked = False


def enforce(refusals: Refusals | None) -> None:
    """From now on, until called with None. Python cannot remove a hook, so there is only one."""
    global _active, _hooked
    _active = refusals
    if not _hooked:
        _hooked = True
        sys.addaudithook(_hook)


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event in EVENTS and _active:
        _active.refuse(event, arguments)
