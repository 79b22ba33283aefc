"""Holds a worker to its limits from outside, and tells the student's time from the machine's."""

import math
import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from time import monotonic, thread_time

from bellmark.sandbox import folders
from bellmark.sandbox.limits import MB, LimitPassed, MachineTrouble
from bellmark.sandbox.protocol import SandboxConfig

TICK = 0.05  # seconds between looks at a worker
PAUSE = 1  # a look that comes this many seconds late means that the machine stood still
# A machine that gives a grade less than this share of a core is to blame if time runs out.
# Gradescope gives half.
FAIR_SHARE = 0.4
# Looks miss very short sleeps, which could then pass for a busy machine. So each time that a
# worker gives up its core, this many seconds count as its own.
SHORT_SLEEP = 0.0001
FULL_DISK_BYTES = 64 * 1024  # a disk with less free space counts as full

IDLE = {"sleeping"}  # not waiting for a core or a disk, nor stopped from outside
GONE = {"zombie", "dead"}


def wall_seconds(cpu_seconds: float) -> float:
    """How long one check may wait for a starved machine."""
    return 20 * cpu_seconds + 20


class Clock:
    """One submission's time. It stops once `total` is passed."""

    def __init__(self, total: float) -> None:
        self.total = total
        self.elapsed = 0.0  # on the wall, less pauses
        self.used = 0.0  # of that, by workers computing or asleep, and by the grader judging them
        self._last = monotonic(), thread_time()

    def advance(self, by_worker: float) -> None:
        before, self._last = self._last, (monotonic(), thread_time())
        passed, used = self._last[0] - before[0], self._last[1] - before[1] + by_worker
        if self.elapsed <= self.total:
            paused = passed > PAUSE + used / FAIR_SHARE
            self.elapsed += used if paused else passed
            self.used += used

    def check(self) -> None:
        if self.elapsed > self.total:
            _blame_if_starved(self.elapsed, self.used)
            raise LimitPassed("total")


def _blame_if_starved(elapsed: float, used: float) -> None:
    if used < FAIR_SHARE * elapsed:
        raise MachineTrouble(
            f"The machine is too busy: in {elapsed:.0f} s the grade got only {used:.1f} s of work "
            "done. Close other programs, or use fewer --jobs."
        )


class Watch:
    """Its `look` methods raise LimitPassed, MachineTrouble, or EOFError if the worker is dead."""

    def __init__(self, config: SandboxConfig, folder: str, pid: int, clock: Clock) -> None:
        import psutil  # here, because the zygote imports this module too and has no use for it

        self._psutil = psutil
        self._config = config
        self._folder = folder
        self._clock = clock
        self._sleeps = 0
        copied = list(folders.sizes([folder]))
        self._most_files = len(copied) + config.limits.written_files
        self._most_bytes = sum(copied) + config.limits.written_mb * MB
        self._free_bytes = shutil.disk_usage(config.temp_folder).free
        try:
            self._process = psutil.Process(pid)
            self._cpu = sum(self._process.cpu_times()[:2])
        except psutil.NoSuchProcess:
            raise EOFError from None
        self.allow(math.inf)

    def allow(self, cpu_seconds: float) -> None:
        with suppress(self._psutil.NoSuchProcess):  # the next run will find out why
            self._clock.advance(self._cpu_since_last_look())
        self.budget = cpu_seconds
        self.computed = 0.0
        self._asleep = 0.0
        self._began = self._clock.elapsed, self._clock.used
        self.next_look = monotonic() + TICK

    def look(self, still_waiting: Callable[[], bool]) -> None:
        """Looks fall at fixed times, so each one that finds the worker asleep stands for a tick.

        A worker also sleeps while it waits for the grader, which `still_waiting` rules out.
        """
        limits = self._config.limits
        try:
            with self._process.oneshot():
                states = self._states()
                computed = self._cpu_since_last_look()
                sleeps = self._process.num_ctx_switches().voluntary
                threads = self._process.num_threads()
                resident = self._process.memory_info().rss
        except self._psutil.NoSuchProcess:
            raise EOFError from None
        # Other systems call every process "running".
        idle = states <= IDLE | GONE if sys.platform == "linux" else not computed
        asleep = TICK if idle and still_waiting() else 0
        self.computed += computed
        self._asleep += asleep
        self._clock.advance(computed + max(asleep, (sleeps - self._sleeps) * SHORT_SLEEP))
        self._sleeps = sleeps
        if states <= GONE:
            raise EOFError
        if threads > limits.threads + 1:
            raise LimitPassed("threads")
        if sys.platform != "linux" and resident > (limits.memory_mb + 200) * MB:
            raise LimitPassed("memory")  # only Linux enforces RLIMIT_AS
        self.look_at_files()
        self.look_at_disk()
        self._look_at_time()
        self.next_look = monotonic() + TICK

    def _look_at_time(self) -> None:
        if self.computed > self.budget:
            raise LimitPassed("time")
        if self._asleep > self.budget:
            raise LimitPassed("asleep")
        self._clock.check()
        elapsed, used = self._clock.elapsed - self._began[0], self._clock.used - self._began[1]
        if elapsed > wall_seconds(self.budget):
            _blame_if_starved(elapsed, used)

    def look_at_files(self) -> None:
        total = 0
        paths = [self._folder, *folders.written_elsewhere(self._config)]
        try:
            for count, size in enumerate(folders.sizes(paths), 1):
                total += size
                if count > self._most_files or total > self._most_bytes:
                    raise LimitPassed("files")
        except OSError:  # nested too deeply to measure
            raise LimitPassed("files") from None

    def look_at_disk(self) -> None:
        """On a full disk, correct code that writes a log would fail."""
        temp_folder = self._config.temp_folder
        try:
            self._free_bytes = shutil.disk_usage(temp_folder).free
        except OSError as error:
            raise MachineTrouble(f"The temporary folder is gone: {error}") from None
        if self._free_bytes < FULL_DISK_BYTES:
            raise MachineTrouble(f"The disk that holds {os.path.dirname(temp_folder)} is full.")

    def held_too_much_disk(self) -> bool:
        """Ask once the worker and its files are gone. This finds files deleted while still open."""
        with suppress(OSError):
            freed = shutil.disk_usage(self._config.temp_folder).free - self._free_bytes
            return freed > 2 * self._most_bytes
        return False

    def send_signal(self, number: int) -> None:
        with suppress(self._psutil.Error):
            self._process.send_signal(number)

    def _cpu_since_last_look(self) -> float:
        before, self._cpu = self._cpu, sum(self._process.cpu_times()[:2])
        return self._cpu - before

    def _states(self) -> set[str]:
        states: set[str] = {self._process.status()}
        if sys.platform == "linux" and self._process.num_threads() > 1:
            for thread in self._process.threads():
                with suppress(self._psutil.NoSuchProcess):
                    states.add(self._psutil.Process(thread.id).status())
        return states
