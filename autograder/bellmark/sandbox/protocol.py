"""What the grader tells the other processes. It travels pickled, in that direction only."""

import struct

from msgspec import Struct

from bellmark.sandbox.limits import Limits

# Every message, either way, starts with its kind and the length of its body.
HEADER = struct.Struct("<BI")
FROM_GRADER, READY, QUESTION, RESULT, REFUSAL = range(5)

CONFIG_FILE = "config"  # in the sandbox's temporary folder


class SandboxConfig(Struct, frozen=True):
    """All that the zygote ever learns: nothing of any submission, check or secret."""

    temp_folder: str  # holds copies of the support code, and the worker's folder
    path: tuple[str, ...]
    preload: tuple[str, ...]
    handler: str
    limits: Limits
    isolation: bool
    uid: int | None  # the user that workers become, if the grader is root
    landlock: int  # the kernel's version of it, or 0


class WorkerConfig(Struct, frozen=True):
    """A worker's first message. It confines itself, and answers READY or REFUSAL."""

    folder: str
    largest_file: int  # in the folder, in bytes
    secrets: tuple[str, ...]
    core: int | None
