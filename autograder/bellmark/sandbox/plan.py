"""What the grader tells the zygote and each worker. It travels pickled, in that direction only."""

import os
import struct
from dataclasses import dataclass

from bellmark.sandbox.limits import Limits

# Every frame, either way, starts with its kind and the length of its body.
HEADER = struct.Struct("<BI")
READY, ASK, RESULT, ANSWER, RUN = range(1, 6)

COMMAND_BYTES = 128  # a command to the zygote is a few words, padded to this length
REFUSED = 3  # the zygote's exit status when its last words are meant for the user


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


@dataclass(frozen=True)
class Plan:
    """All that the zygote ever learns: nothing of any submission, check or secret."""

    home: str  # holds the support code, the submission and the scratch folders
    path: tuple[str, ...]
    preload: tuple[str, ...]
    handler: str
    limits: Limits
    isolation: bool
    uid: int | None  # the user that workers become, if the grader is root
    landlock: int  # the ABI version, or 0

    @property
    def stray_uid(self) -> int | None:
        """The owner of files that workers can leave outside their scratch folder, if they can."""
        return None if self.landlock else self.uid


@dataclass(frozen=True)
class Setup:
    """A worker's first message. It confines itself, reports READY and waits."""

    folder: str
    scratch: str
    modules: tuple[str, ...]  # the top-level names that the submission provides
    intake: bool  # serve `intake`, not the handler


@dataclass(frozen=True)
class Start:
    """A worker's second message, sent when a check needs it."""

    cpu_seconds: float
    core: int | None
