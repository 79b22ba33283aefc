"""Shares out user ids and cores between graders that run side by side, on Linux.

A claim is a name in the abstract socket namespace: it needs no file, and ends with its holder.
"""

import os
import socket
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from bellmark.sandbox.landlock import libc
from bellmark.sandbox.limits import cannot_isolate

UIDS = range(60578, 61184)  # a range that neither distributions nor systemd give out
GRADERS_PER_CORE = 16


@contextmanager
def _first_free(names: Iterable[tuple[str, int]]) -> Iterator[int | None]:
    with socket.socket(socket.AF_UNIX, socket.SOCK_STREAM) as claim:
        for name, number in names:
            try:
                claim.bind(f"\0bellmark-{name}-{number}")
            except OSError:
                continue
            yield number
            return
        yield None


@contextmanager
def unused_uid() -> Iterator[int]:
    import pwd

    taken = {number for user in pwd.getpwall() for number in (user.pw_uid, user.pw_gid)}
    # Starting at different places, a grader rarely gets the id that a killed one just lost.
    first = os.getpid() % len(UIDS)
    uids = (uid for uid in (*UIDS[first:], *UIDS[:first]) if uid not in taken)
    with _first_free(("uid", uid) for uid in uids) as uid:
        if uid is None:
            raise cannot_isolate(f"every user id from {UIDS[0]} to {UIDS[-1]} is in use")
        yield uid


@contextmanager
def one_core() -> Iterator[int | None]:
    """Pins this thread to the least claimed core. A round trip within one is 4 times faster."""
    if sys.platform != "linux":
        yield None
        return
    allowed = os.sched_getaffinity(0)
    current = libc().sched_getcpu()
    cores = sorted(allowed, key=lambda core: core != current)
    seats = ((f"seat-{seat}-core", core) for seat in range(GRADERS_PER_CORE) for core in cores)
    with _first_free(seats) as core:
        try:
            if core is not None:
                os.sched_setaffinity(0, {core})
            yield core
        finally:
            os.sched_setaffinity(0, allowed)
