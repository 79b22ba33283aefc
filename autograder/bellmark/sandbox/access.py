"""Which files a submission's workers may open, as Landlock rules. The grader draws them up."""

import os
import sys
from collections.abc import Iterator, Sequence

from bellmark.sandbox import landlock
from bellmark.sandbox.plan import within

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
SCRATCH_RIGHTS = landlock.READ | landlock.WRITE


def shared_rules(
    submission: str, import_folders: Sequence[str], secrets: Sequence[str]
) -> Iterator[tuple[str, int]]:
    """Every rule but the one for a worker's own scratch folder."""
    yield os.devnull, landlock.READ_FILE | landlock.WRITE_FILE
    yield submission, landlock.READ
    system = {os.path.realpath(path) for path in SYSTEM_FILES if os.path.exists(path)}
    for root in (*import_folders, *sorted(system)):
        yield from _all_but(root, secrets)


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
