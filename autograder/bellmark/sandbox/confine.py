"""Puts a new worker behind its guards, before any student code is in reach."""

import math
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

from bellmark.sandbox import landlock
from bellmark.sandbox.interpreter import Interpreter, within
from bellmark.sandbox.limits import Limits, wall_seconds
from bellmark.sandbox.plan import Setup, Start

if sys.platform != "win32":
    import resource
if sys.platform == "linux":
    from bellmark.sandbox import seccomp

# What the standard library and the dynamic loader read, besides Python's own folders.
SYSTEM_FILES = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/dev/urandom",
    os.path.join(sys.base_prefix, "lib"),
)
_SYSTEM = sorted({os.path.realpath(path) for path in SYSTEM_FILES if os.path.exists(path)})


def confine(interpreter: Interpreter, setup: Setup, parent: int) -> None:
    """Raises OSError if a guard cannot be put up."""
    plan = interpreter.plan
    if sys.platform == "win32":
        return
    with suppress(PermissionError):  # a spawned worker leads a session already
        os.setpgid(0, 0)
    _limit_resources(plan.limits)
    if sys.platform != "linux":
        return
    if plan.isolation:
        seccomp.prctl(seccomp.PR_SET_NO_NEW_PRIVS, 1)
    if plan.landlock:
        landlock.restrict(plan.landlock, _rules(interpreter, setup))
    if plan.uid is not None:
        os.chown(".", plan.uid, plan.uid)
        _lower(resource.RLIMIT_NPROC, 4 * plan.limits.threads)
        os.setgroups([])
        os.setresgid(plan.uid, plan.uid, plan.uid)
        os.setresuid(plan.uid, plan.uid, plan.uid)
        seccomp.prctl(seccomp.PR_SET_DUMPABLE, 0)  # closes /proc/<pid> to this user's other workers
    seccomp.prctl(seccomp.PR_SET_PDEATHSIG, signal.SIGKILL)  # a change of user would reset it
    if os.getppid() != parent:
        raise ProcessLookupError("the zygote has died")
    if plan.isolation:
        seccomp.install(interpreter.syscall_filter)


def begin(start: Start) -> None:
    if sys.platform == "linux" and start.core is not None:
        with suppress(OSError):
            os.sched_setaffinity(0, {start.core})
    if sys.platform != "win32":
        # A backstop for threads that run on while the grader is not watching. The kernel
        # counts it in sampled ticks, which on a busy machine run far ahead of the time used.
        seconds = math.ceil(wall_seconds(start.cpu_seconds))
        with suppress(ValueError):  # the grader's own limit is lower still
            resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))


def _lower(limit: int, value: int) -> None:
    ceiling = resource.getrlimit(limit)[1]
    if ceiling != resource.RLIM_INFINITY:
        value = min(value, ceiling)
    resource.setrlimit(limit, (value, value))


def _limit_resources(limits: Limits) -> None:
    _lower(resource.RLIMIT_CORE, 1)  # unlike 0, this also stops a dump piped to a program
    _lower(resource.RLIMIT_FSIZE, limits.scratch_mb * 2**20)
    _lower(resource.RLIMIT_NOFILE, limits.open_files)
    if sys.platform == "linux":
        statm = os.open("/proc/self/statm", os.O_RDONLY)
        pages = int(os.read(statm, 100).split()[0])
        os.close(statm)
        _lower(resource.RLIMIT_AS, pages * resource.getpagesize() + limits.memory_mb * 2**20)


def _rules(interpreter: Interpreter, setup: Setup) -> Iterator[tuple[str, int]]:
    yield setup.scratch, landlock.READ | landlock.WRITE
    yield os.devnull, landlock.READ_FILE | landlock.WRITE_FILE
    yield setup.folder, landlock.READ
    for root in (*interpreter.readable, *_SYSTEM):
        yield from _all_but(root, setup.secrets)


def _all_but(path: str, secrets: Sequence[str]) -> Iterator[tuple[str, int]]:
    """Rules to read `path` except for the secrets within it. Landlock itself can only allow."""
    inside = [secret for secret in secrets if within(secret, path)]
    if not inside:
        yield path, landlock.READ if os.path.isdir(path) else landlock.READ_FILE
    elif path not in inside and os.path.isdir(path):
        yield path, landlock.READ_DIR  # imports list the folder
        for entry in os.scandir(path):
            if not entry.is_symlink():
                yield from _all_but(entry.path, inside)
