"""The system calls that a worker may make. Every other one fails with EPERM."""

import ctypes
import errno
import fcntl
import os
import struct
import tempfile
import termios
from contextlib import suppress

from bellmark.sandbox.landlock import checked, libc
from bellmark.sandbox.limits import cannot_isolate

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38
MODE_FILTER = 2
CTL_OPTIMIZE, AS_TREE = 8, 2
CLONE_THREAD = 0x10000
OWN_PID = 0x7E57AB1E  # stands for the worker's id, which is filled in after the fork

ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2
    fsync fdatasync ftruncate getdents64 getcwd chdir fchdir
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    unlink unlinkat rmdir rename renameat renameat2
    brk mmap munmap mremap mprotect madvise
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_sigpending
    sigaltstack restart_syscall alarm setitimer getitimer pause
    nanosleep clock_nanosleep poll ppoll select pselect6
    epoll_create1 epoll_ctl epoll_wait epoll_pwait
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit
    getpid gettid getppid getuid geteuid getgid getegid getresuid getresgid getgroups
    uname sysinfo getrandom exit exit_group
"""
# Not locks, leases or F_SETOWN, which reach other processes.
FCNTLS = (
    fcntl.F_DUPFD,
    fcntl.F_DUPFD_CLOEXEC,
    fcntl.F_GETFD,
    fcntl.F_SETFD,
    fcntl.F_GETFL,
    fcntl.F_SETFL,
)
IOCTLS = (termios.TCGETS, termios.TIOCGWINSZ, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO)


def _build() -> bytes:
    """The filter as a BPF program."""
    try:
        import pyseccomp
    except (ImportError, RuntimeError, OSError):
        raise cannot_isolate("libseccomp is missing (on Debian, install libseccomp2)") from None

    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    with suppress(OSError):  # needs libseccomp 2.5
        rules.set_attr(CTL_OPTIMIZE, AS_TREE)  # quicker for the kernel to install

    def add(call: str, *conditions: object, action: int = pyseccomp.ALLOW) -> None:
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, call) >= 0:  # on this architecture
            rules.add_rule(action, call, *conditions)

    def equal(argument: int, value: int, mask: int = 0xFFFFFFFF) -> object:
        return pyseccomp.Arg(argument, pyseccomp.MASKED_EQ, mask, value)

    for call in ALLOWED.split():
        add(call)
    for command in FCNTLS:
        add("fcntl", equal(1, command))
    for command in IOCTLS:
        add("ioctl", equal(1, command))
    for call, flags in ("open", 1), ("openat", 2):
        # Before ABI 3, Landlock lets a file that is not opened for writing be emptied.
        add(call, equal(flags, 0, os.O_TRUNC))
        add(call, equal(flags, os.O_WRONLY, os.O_ACCMODE))
        add(call, equal(flags, os.O_RDWR, os.O_ACCMODE))
    for call, mode in ("mkdir", 1), ("mkdirat", 2):
        add(call, equal(mode, 0o700, 0o700))  # the grader must be able to measure and empty it
    for call in "kill", "tgkill":
        add(call, equal(0, OWN_PID))
    for call in "prlimit64", "sched_setaffinity":
        add(call, equal(0, 0))  # on itself
    # Threads, but no processes. A filter cannot read clone3's flags, so libc must fall back.
    add("clone", equal(0, CLONE_THREAD, CLONE_THREAD))
    add("clone3", action=pyseccomp.ERRNO(errno.ENOSYS))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def prctl(option: int, value: int, data: bytes | None = None) -> None:
    zero = ctypes.c_ulong(0)
    checked(libc().prctl(option, ctypes.c_ulong(value), data, zero, zero), f"prctl({option})")


class Filter:
    def __init__(self) -> None:
        self._program = _build()
        self._buffer = ctypes.create_string_buffer(self._program)
        self._sock_fprog = struct.pack(
            "HP", len(self._program) // 8, ctypes.addressof(self._buffer)
        )

    def install(self) -> None:
        own_pid = struct.pack("I", os.getpid())
        self._buffer.raw = self._program.replace(struct.pack("I", OWN_PID), own_pid)
        prctl(PR_SET_SECCOMP, MODE_FILTER, self._sock_fprog)
