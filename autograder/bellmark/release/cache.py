"""Folders that are built once for their inputs. They hold hidden checks, so they are private."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

from bellmark.errors import UserError

UNUSED_DAYS = 30


def cache_root() -> Path:
    return Path(platformdirs.user_cache_dir("bellmark", appauthor=False))


def cached(key: str, build: Callable[[Path], None]) -> Path:
    """The folder for `key`. If there is none, `build` fills one."""
    folder = _writable_root() / key
    if not folder.is_dir():
        from filelock import FileLock  # late: most runs find the folder built

        _drop_unused()
        with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as drafts:
            if not folder.is_dir():  # else another process built it while this one waited
                draft = Path(drafts, key)
                draft.mkdir(mode=0o700)
                build(draft)
                draft.rename(folder)
    os.utime(folder)
    return folder


def _writable_root() -> Path:
    root = cache_root()
    with suppress(OSError):
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.access(root, os.W_OK):
        raise UserError(
            f"Bellmark keeps its cache in {root}, which it cannot write to. "
            "Set HOME, or on Linux XDG_CACHE_HOME, to a folder of your own."
        )
    return root


def _drop_unused() -> None:
    for entry in os.scandir(cache_root()):
        with suppress(FileNotFoundError):
            if time.time() - entry.stat().st_mtime > UNUSED_DAYS * 86_400:
                (shutil.rmtree if entry.is_dir() else os.remove)(entry.path)
