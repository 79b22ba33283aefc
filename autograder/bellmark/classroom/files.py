"""Writing the out folder so that an interruption leaves every file whole."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from bellmark.errors import UserError

_SCRATCH = ".unpacked-"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` if the block succeeds."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise UserError(
            f"Cannot write {path}: {error.strerror}. Close it if another program has it open, "
            "then run the same command again."
        ) from error
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def scratch_folder(out: Path) -> Iterator[Path]:
    """A folder that only we can open. In `out`, the next run finds one left by a kill."""
    for left in out.glob(f"{_SCRATCH}*"):
        owner = re.match(r"\d+", left.name.removeprefix(_SCRATCH))
        if owner and not psutil.pid_exists(int(owner[0])):
            shutil.rmtree(left, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=f"{_SCRATCH}{os.getpid()}-", dir=out) as folder:
        yield Path(folder)
