"""What confines a worker: resource limits, Landlock, a user of its own, and a seccomp filter.

Landlock lets any Linux process give up access to files. See landlock(7).
"""

import ctypes
import functools
import os
import re
import signal
import socket
import struct
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from bellmark.sandbox import folders
from bellmark.sandbox.limits import MB, cannot_isolate
from bellmark.sandbox.protocol import SandboxConfig, WorkerConfig

if sys.platform != "win32":
    import resource

# Landlock's system calls have the same numbers on every architecture but Alpha.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_VERSION = PATH_BENEATH = 1
WRITE_FILE, READ_FILE, READ_DIR, REMOVE_DIR, REMOVE_FILE = (1 << bit for bit in range(1, 6))
MAKE_DIR, MAKE_FILE, REFER, TRUNCATE = (1 << bit for bit in (7, 8, 13, 14))
READ = READ_FILE | READ_DIR
WRITE = WRITE_FILE | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_FILE | REFER | TRUNCATE
RIGHTS_IN_VERSION = {1: 13, 2: 14}  # later ones have 15 that matter here

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38
SECCOMP_FILTER = 2
# What root needs to make, end and clear up after another user's process, with their bits.
CAPABILITIES = {"CHOWN": 0, "DAC_OVERRIDE": 1, "KILL": 5, "SETGID": 6, "SETUID": 7}
WITHOUT_LANDLOCK = {"FOWNER": 3}  # to remove that user's files from /tmp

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
TESTED_PER_SECRET = 20  # Landlock treats all files in a folder alike, so a few are enough


def check_machine() -> int:
    """Raises UserError unless workers can be confined here. Returns Landlock's version."""
    if sys.platform != "linux":
        system = {"darwin": "macOS", "win32": "Windows"}.get(sys.platform, sys.platform)
        raise cannot_isolate(
            f"isolation needs Linux, and this is {system}",
            "To grade students' work safely, build a container from the Dockerfile that comes "
            'with Bellmark: see "On a Mac or Windows" in docs/isolation.md.',
        )
    if not os.path.exists("/proc/self/status"):
        raise cannot_isolate("/proc is not mounted")
    landlock = landlock_version()
    if os.geteuid() == 0:
        (mask,) = re.findall(rb"CapEff:\s*(\w+)", Path("/proc/self/status").read_bytes())
        needed = CAPABILITIES if landlock else CAPABILITIES | WITHOUT_LANDLOCK
        if missing := [name for name, bit in needed.items() if not int(mask, 16) >> bit & 1]:
            names = ", ".join(f"CAP_{name}" for name in missing)
            options = " ".join(f"--cap-add={name}" for name in missing)
            raise cannot_isolate(f"root lacks {names}. In a container of your own, add {options}")
    elif not landlock:
        raise cannot_isolate(
            "this kernel offers no Landlock (Linux 5.13 or later, with it enabled), "
            "which grading needs unless it runs as root"
        )
    return landlock


def confine(config: SandboxConfig, own: WorkerConfig, readable: Sequence[str], parent: int) -> None:
    """In a worker: puts up every guard, or raises OSError."""
    if sys.platform == "win32":
        return
    if os.getsid(0) != os.getpid():  # a worker that was not forked leads a session already
        os.setsid()
    _limit_resources(config, own)
    if sys.platform != "linux":
        return
    from bellmark.sandbox import seccomp

    if own.core is not None:
        run_on({own.core})
    program = seccomp.program_for(os.getpid()) if config.isolation else b""
    if config.isolation:
        _prctl(PR_SET_NO_NEW_PRIVS, 1)
    if config.landlock:
        _restrict_files(config.landlock, _rules(own, readable))
    if config.uid is not None:
        os.setgroups([])
        os.setresgid(config.uid, config.uid, config.uid)
        os.setresuid(config.uid, config.uid, config.uid)
        _prctl(PR_SET_DUMPABLE, 0)  # closes /proc/<pid> to this user's other processes
    _prctl(PR_SET_PDEATHSIG, signal.SIGKILL)  # a change of user would reset it
    if os.getppid() != parent:
        sys.exit("The zygote has died.")
    if config.isolation:
        buffer = ctypes.create_string_buffer(program)
        sock_fprog = struct.pack("HP", len(program) // 8, ctypes.addressof(buffer))
        _prctl(PR_SET_SECCOMP, SECCOMP_FILTER, sock_fprog)


def self_test(
    config: SandboxConfig, own: WorkerConfig, needed: Sequence[str], detours: Mapping[str, str]
) -> str | None:
    """In a confined worker, before any student code: what is wrong with its guards, if anything."""
    with suppress(OSError), socket.socket():
        return "the kernel does not enforce the system call filter"
    for folder in needed:
        if not os.access(folder, os.R_OK | os.X_OK):
            return f"student code could not read {folder}. Run chmod -R a+rX on it"
    exposed = _can_read if config.landlock else _is_permitted
    for secret in own.secrets:
        # A detour (see zygote.py) bypasses closed parents, so ".." from one may reach a secret.
        sideways = [os.path.join(way, os.path.relpath(secret, to)) for to, way in detours.items()]
        if any(exposed(path) for path in (secret, *sideways)):
            advice = "Move it" if config.landlock else "Close it with chmod go-rwx"
            return f"student code could read {secret}. {advice}"
    return None


def _is_permitted(path: str) -> bool:
    """Without Landlock, even passing through a folder exposes the files in it."""
    return any(os.access(path, mode) for mode in (os.R_OK, os.W_OK, os.X_OK))


def _can_read(path: str) -> bool:
    inside = filter(os.path.isfile, folders.tree(path))
    for file in (path, *islice(inside, TESTED_PER_SECRET)):
        with suppress(OSError):
            os.close(os.open(file, os.O_RDONLY | os.O_NONBLOCK))
            if os.path.isfile(file):
                return True
    return False


def run_on(cores: Collection[int]) -> None:
    with suppress(OSError):  # where this is forbidden, grading is only slower
        os.sched_setaffinity(0, cores)


def _limit_resources(config: SandboxConfig, own: WorkerConfig) -> None:
    wanted = {
        resource.RLIMIT_CORE: 1,  # unlike 0, this also stops a dump piped to a program
        resource.RLIMIT_FSIZE: own.largest_file + config.limits.written_mb * MB,
        resource.RLIMIT_NOFILE: config.limits.open_files,
    }
    if config.uid is not None:
        wanted[resource.RLIMIT_NPROC] = 4 * config.limits.threads
    if sys.platform == "linux":
        with open("/proc/self/statm", "rb") as statm:
            mapped = int(statm.read().split()[0]) * resource.getpagesize()
        wanted[resource.RLIMIT_AS] = mapped + config.limits.memory_mb * MB
    for limit, value in wanted.items():
        ceiling = resource.getrlimit(limit)[1]
        allowed = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        resource.setrlimit(limit, (allowed, allowed))


def _rules(own: WorkerConfig, readable: Sequence[str]) -> Iterator[tuple[str, int]]:
    """Each path that a worker may use, with its rights there and beneath."""
    yield os.devnull, READ_FILE | WRITE_FILE
    yield own.folder, READ | WRITE
    for root in readable:
        yield from _all_but(root, own.secrets)


def system_files() -> list[str]:
    return sorted({os.path.realpath(path) for path in SYSTEM_FILES if os.path.exists(path)})


def _all_but(path: str, secrets: Sequence[str]) -> Iterator[tuple[str, int]]:
    """Rules to read `path` except for the secrets within it. Landlock itself can only allow."""
    inside = [secret for secret in secrets if folders.within(secret, path)]
    if not inside:
        yield path, READ if os.path.isdir(path) else READ_FILE
    elif path not in inside and os.path.isdir(path):
        yield path, READ_DIR  # imports list the folder
        for entry in os.scandir(path):
            if not entry.is_symlink():
                yield from _all_but(entry.path, inside)


def _restrict_files(version: int, rules: Iterator[tuple[str, int]]) -> None:
    known = (1 << RIGHTS_IN_VERSION.get(version, 15)) - 1
    ruleset = _landlock(CREATE_RULESET, struct.pack("=Q", known), 8, 0)
    for path, rights in rules:
        target = os.open(path, os.O_PATH)
        _landlock(ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", rights & known, target), 0)
        os.close(target)
    _landlock(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def landlock_version() -> int:
    """0 if Landlock is missing, switched off or forbidden."""
    try:
        return _landlock(CREATE_RULESET, 0, 0, ASK_VERSION)
    except OSError:
        return 0


@functools.cache
def libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _landlock(*arguments: int | bytes) -> int:
    words = (ctypes.c_long(value) if isinstance(value, int) else value for value in arguments)
    return _checked(libc().syscall(*words), "Landlock")


def _prctl(option: int, value: int, data: bytes | None = None) -> None:
    zero = ctypes.c_ulong(0)
    _checked(libc().prctl(option, ctypes.c_ulong(value), data, zero, zero), f"prctl({option})")


def _checked(result: int, call: str) -> int:
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{call}: {os.strerror(code)}")
    return result
