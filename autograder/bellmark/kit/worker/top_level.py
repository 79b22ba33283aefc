"""Running top-level statements so that no one of them can use up a check's time, or end it."""

import os
import pickle
import signal
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import numpy as np

from bellmark.kit.worker.needs import ALWAYS_NEEDED, Effects
from bellmark.kit.worker.statements import Statement
from bellmark.kit.worker.watchdog import OutOfTime, time_limit

# Shares of the time for one check. The first is for all the statements that graded functions may
# need. The second is for a file's other statements: once they have used it, the rest are skipped.
NEEDED_SHARE = 0.6
OTHER_SHARE = 0.05
WORTH_REPEATING = 0.005  # seconds: an unneeded statement that takes longer runs only once
MOST_KEPT_BYTES = 2**24
TOO_SLOW = "it takes too long"
NO_TIME_LEFT = "the lines before it took too long"
CONTAINERS = (dict, list, set, np.ndarray)
WAYS_OUT = [(os, "_exit"), (os, "abort"), (os, "kill"), (os, "killpg"), (signal, "raise_signal")]

Space = dict[str, Any]  # a module's variables


class Skipped(Exception):
    """Its text says why."""


class Budget:
    """Files are imported again for every check, so it remembers what was slow."""

    def __init__(self, check_seconds: float) -> None:
        self._long, self._short = NEEDED_SHARE * check_seconds, OTHER_SHARE * check_seconds
        self._spent: dict[Any, float] = defaultdict(float)
        # What later imports do in place of a slow statement: skip it, or restore its values.
        self._instead: dict[tuple[Statement, bool], Callable[[Space], None]] = {}

    def renew(self) -> None:
        self._spent.clear()

    def run(self, statement: Statement, effects: Effects, space: Space) -> None:
        key = statement, effects.needed
        if key in self._instead:
            return self._instead[key](space)
        # Lines with no loop behind them have a budget apart, so that a quick
        # `sys.path.append(...)` still runs after a row of experiments.
        budget: Any = statement.code.co_filename, effects.needed, effects.loops
        seconds = self._short
        if effects.needed and self._spent["needed"] < self._long:
            budget, seconds = "needed", max(seconds, self._long - self._spent["needed"])
        elif self._spent[budget] >= self._short:
            self._instead[key] = _skipping(NO_TIME_LEFT)
            raise Skipped(NO_TIME_LEFT)
        before, started, timer = dict(space), time.process_time(), None
        try:
            with time_limit(seconds, spare_imports=True) as timer:
                exec(statement.code, space)
        except OutOfTime:
            if not (timer and timer.exceeded):
                raise  # the whole check's time is up
            self._instead[key] = _skipping(TOO_SLOW)
            raise Skipped(TOO_SLOW) from None
        finally:
            took = time.process_time() - started + (timer.slept if timer else 0)
            took = max(took, seconds) if key in self._instead else took
            self._spent[budget] += took
            is_slow = took > (self._short if effects.needed else WORTH_REPEATING)
            if is_slow and not effects.needed:
                self._instead.setdefault(key, lambda _: None)
        if is_slow and effects.reads.isdisjoint(ALWAYS_NEEDED):
            with suppress(Exception):  # not everything can be copied
                self._instead[key] = _restoring(effects, before, space)


def _skipping(why: str) -> Callable[[Space], None]:
    def skip(_: Space) -> None:
        raise Skipped(why)

    return skip


def _restoring(effects: Effects, before: Space, after: Space) -> Callable[[Space], None]:
    """What gives a later import its own copy of the values that a statement has just computed."""
    bound = {name for name in after if name not in before or after[name] is not before[name]}
    filled = {name for name in effects.reads - bound if isinstance(after.get(name), CONTAINERS)}
    kept = pickle.dumps({name: after[name] for name in bound | filled})
    if len(kept) > MOST_KEPT_BYTES or not effects.changes <= bound | filled:
        raise ValueError

    def restore(space: Space) -> None:
        for name, value in pickle.loads(kept).items():
            if name in bound:
                space[name] = value
            elif isinstance(value, (dict, set)):  # in place, since others may refer to it
                space[name].clear()
                space[name].update(value)
            elif isinstance(value, list):
                space[name][:] = value
            elif space[name].flags.writeable:
                space[name][...] = value

    return restore


@contextmanager
def no_way_out() -> Iterator[None]:
    """Inside, whatever would end the process raises SystemExit, as `sys.exit()` does."""

    def leave(*_: object) -> NoReturn:
        raise SystemExit

    real = {(owner, name): getattr(owner, name) for owner, name in WAYS_OUT if hasattr(owner, name)}
    for owner, name in real:
        setattr(owner, name, leave)
    try:
        yield
    finally:
        for (owner, name), function in real.items():
            setattr(owner, name, function)
