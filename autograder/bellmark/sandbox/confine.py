"""Puts a new worker behind its guards, before any student code is in reach."""

import math
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

from bellmark.sandbox import landlock
from bellmark.sandbox.limits import wall_seconds
from bellmark.sandbox.plan import Plan, Start

if sys.platform != "win32":
    import resource
if sys.platform == "linux":
    from bellmark.sandbox import seccomp


class Guards:
    """Made ready before the fork, and put up after it."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        if sys.platform == "linux" and plan.isolation:
            self._filter = seccomp.Filter()
            seccomp.prctl(seccomp.PR_SET_NO_NEW_PRIVS, 1)  # workers inherit it
            landlock.abi()  # looks the C function up, once for all

    def measure(self) -> None:
        """Call this last before a fork: the limit on memory is on top of what is held now."""
        self._limits = list(_resource_limits(self._plan))

    def put_up(self, rulesets: Sequence[int], parent: int) -> None:
        """Raises OSError if a guard cannot be put up."""
        plan = self._plan
        if sys.platform == "win32":
            return
        if os.getpgrp() != os.getpid():  # a spawned worker leads a group already
            os.setpgid(0, 0)
        for limit, value in self._limits:
            resource.setrlimit(limit, (value, value))
        if sys.platform != "linux":
            return
        if plan.landlock:
            (ruleset,) = rulesets
            landlock.restrict(ruleset)
        if plan.uid is not None:
            os.setgroups([])
            os.setresgid(plan.uid, plan.uid, plan.uid)
            os.setresuid(plan.uid, plan.uid, plan.uid)
            seccomp.prctl(seccomp.PR_SET_DUMPABLE, 0)  # closes /proc/<pid> to this user's others
        seccomp.prctl(seccomp.PR_SET_PDEATHSIG, signal.SIGKILL)  # a change of user would reset it
        if os.getppid() != parent:
            raise ProcessLookupError("the zygote has died")
        if plan.isolation:
            self._filter.install()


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


def _resource_limits(plan: Plan) -> Iterator[tuple[int, int]]:
    if sys.platform == "win32":
        return
    wanted = {
        resource.RLIMIT_CORE: 1,  # unlike 0, this also stops a dump piped to a program
        resource.RLIMIT_FSIZE: plan.limits.scratch_mb * 2**20,
        resource.RLIMIT_NOFILE: plan.limits.open_files,
    }
    if plan.uid is not None:
        wanted[resource.RLIMIT_NPROC] = 4 * plan.limits.threads
    if sys.platform == "linux":
        with open("/proc/self/statm", "rb") as statm:
            mapped = int(statm.read().split()[0]) * resource.getpagesize()
        wanted[resource.RLIMIT_AS] = mapped + plan.limits.memory_mb * 2**20
    for limit, value in wanted.items():
        ceiling = resource.getrlimit(limit)[1]
        yield limit, value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
