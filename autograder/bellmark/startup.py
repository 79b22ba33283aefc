"""Settings that make every Bellmark process faster. They must come before NumPy is imported."""

import atexit
import gc
import os
import sys
from functools import cache


def tune() -> None:
    # Checks do no large linear algebra, and OpenBLAS's idle threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects that live to the end: look for garbage seldom, and not at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


@cache
def imports_are_done() -> None:
    """Exempts imported objects from garbage collection, which Hypothesis runs in full at first."""
    gc.freeze()


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
