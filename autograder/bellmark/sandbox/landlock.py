"""Landlock, with which any Linux process can give up access to files. See landlock(7)."""

import ctypes
import functools
import os
import struct

# The same numbers on every architecture but Alpha.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_VERSION = 1
PATH_BENEATH = 1

WRITE_FILE, READ_FILE, READ_DIR, REMOVE_DIR, REMOVE_FILE = (1 << bit for bit in range(1, 6))
MAKE_DIR, MAKE_FILE, REFER, TRUNCATE = (1 << bit for bit in (7, 8, 13, 14))
READ = READ_FILE | READ_DIR
WRITE = WRITE_FILE | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_FILE | REFER | TRUNCATE
RIGHTS_IN_ABI = {1: 13, 2: 14}  # later ones have 15 that matter here


@functools.cache
def libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def checked(result: int, call: str) -> int:
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{call}: {os.strerror(code)}")
    return result


def _call(*arguments: int | bytes) -> int:
    words = (ctypes.c_long(value) if isinstance(value, int) else value for value in arguments)
    return checked(libc().syscall(*words), "Landlock")


def abi() -> int:
    """The kernel's Landlock version, or 0 if it is missing, switched off or forbidden."""
    try:
        return _call(CREATE_RULESET, 0, 0, ASK_VERSION)
    except OSError:
        return 0


class Ruleset:
    """Rights to files, each on a path and all beneath it."""

    def __init__(self, version: int) -> None:
        self._known = (1 << RIGHTS_IN_ABI.get(version, 15)) - 1
        self.descriptor = _call(CREATE_RULESET, struct.pack("=Q", self._known), 8, 0)

    def allow(self, path: str, rights: int) -> None:
        """A process that has already restricted itself gains nothing by this."""
        target = os.open(path, os.O_PATH)
        try:
            rule = struct.pack("=Qi", rights & self._known, target)
            _call(ADD_RULE, self.descriptor, PATH_BENEATH, rule, 0)
        finally:
            os.close(target)

    def close(self) -> None:
        os.close(self.descriptor)


def restrict(ruleset: int) -> None:
    """From now on this process has only the rights in `ruleset`, which it closes."""
    _call(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
