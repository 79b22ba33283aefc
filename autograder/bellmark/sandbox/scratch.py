"""Measures and removes what a worker has written."""

import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

from bellmark.sandbox.limits import Limits

# Where any user may write. Only Landlock keeps a worker out of them.
SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock", "/var/crash")


def strays(uid: int | None, folders: Sequence[str] = SHARED_FOLDERS) -> Iterator[str]:
    """What `uid` owns in the shared folders, and in shared folders within them."""
    if uid is None:
        return
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                with suppress(OSError):
                    status = entry.stat(follow_symlinks=False)
                    if status.st_uid == uid:
                        yield entry.path
                    elif stat.S_ISDIR(status.st_mode) and status.st_mode & stat.S_IWOTH:
                        yield from strays(uid, [entry.path])


def overfull(scratch: str, stray_uid: int | None, limits: Limits) -> bool:
    pending = [scratch, *strays(stray_uid)]
    files, size = len(pending) - 1, 0
    while pending:
        path = pending.pop()
        try:
            status = os.lstat(path)
            if stat.S_ISDIR(status.st_mode):
                names = os.listdir(path)
                files += len(names)
                pending += (os.path.join(path, name) for name in names)
            else:
                size += status.st_size
        except (FileNotFoundError, NotADirectoryError):
            continue  # the worker is still at work
        except OSError:
            return True  # nested too deeply to measure
        if files > limits.scratch_files or size > limits.scratch_mb * 2**20:
            return True
    return False


def remove(path: str) -> None:
    with suppress(OSError):
        os.rmdir(path)
    if not os.path.lexists(path):
        return
    if os.path.isdir(path) and not os.path.islink(path):
        with suppress(RecursionError):
            shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            os.unlink(path)
    if os.path.lexists(path) and sys.platform != "win32":
        subprocess.run(["/bin/rm", "-rf", "--", path], check=False)  # copes with any depth


def sweep(stray_uid: int | None) -> None:
    for path in list(strays(stray_uid)):
        remove(path)


def publish(folder: str) -> None:
    """Makes a tree readable whatever the umask, and such that reading it leaves no trace."""
    for parent, _, names in os.walk(folder):
        for path in (parent, *(os.path.join(parent, name) for name in names)):
            os.chmod(path, 0o755 if path == parent else 0o644)
            # Under relatime, the usual mount option, an access time in the future stays put.
            os.utime(path, ns=(2_100_000_000 * 10**9, os.stat(path).st_mtime_ns))
