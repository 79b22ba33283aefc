"""Folders that are built once for their inputs. They hold hidden checks, so they are private."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import platformdirs

UNUSED_DAYS = 30


def cache_root() -> Path:
    return Path(platformdirs.user_cache_dir("bellmark", appauthor=False))


def cached(key: str, build: Callable[[Path], None]) -> Path:
    """The folder for `key`. If there is none, `build` fills one."""
    folder = cache_root() / key
    if not folder.is_dir():
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _drop_unused()
        with tempfile.TemporaryDirectory(dir=folder.parent) as drafts:
            draft = Path(drafts, key)
            draft.mkdir(mode=0o700)
            build(draft)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.is_dir():  # else another process built it meanwhile
                    raise
    os.utime(folder)
    return folder


def _drop_unused() -> None:
    for entry in os.scandir(cache_root()):
        try:
            if time.time() - entry.stat().st_mtime > UNUSED_DAYS * 86_400:
                shutil.rmtree(entry.path)
        except FileNotFoundError:
            continue
