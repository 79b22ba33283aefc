"""Timing whole processes, with everything that they start."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import psutil


@dataclass(frozen=True)
class Command:
    words: Sequence[str | Path]
    cwd: Path | None = None
    env: dict[str, str] = field(default_factory=dict)
    may_fail: bool = False

    def start(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            self.words,
            cwd=self.cwd,
            env=os.environ | self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def __call__(self) -> None:
        process = self.start()
        output, _ = process.communicate()
        if process.returncode and not self.may_fail:
            raise SystemExit(f"{self.words} failed:\n{output.decode(errors='replace')[-3000:]}")


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} s wall, {self.cpu:.2f} s CPU"

    def beside(self, other: "Cost") -> str:
        return f"{self.wall / other.wall:.2f}x wall, {self.cpu / other.cpu:.2f}x CPU"


def once(work: Callable[[], object]) -> Cost:
    def children_cpu() -> float:
        return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))

    cpu, wall = children_cpu(), time.perf_counter()
    work()
    return Cost(time.perf_counter() - wall, children_cpu() - cpu)


def middle(costs: Sequence[Cost]) -> Cost:
    return Cost(median(cost.wall for cost in costs), median(cost.cpu for cost in costs))


def paired(commands: Sequence[Command], rounds: int) -> list[Cost]:
    """Medians over rounds in which the commands take turns, after one round to warm up."""
    costs = [[once(command) for command in commands] for _ in range(rounds + 1)]
    return [middle(column) for column in zip(*costs[1:], strict=True)]


def on_every_core(commands: Sequence[Command]) -> None:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(lambda command: command(), commands))


@contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


@contextmanager
def half_a_core() -> Iterator[None]:
    """One core, shared with a process that only spins."""
    with one_core(), subprocess.Popen([sys.executable, "-c", "while True: pass"]) as rival:
        try:
            yield
        finally:
            rival.kill()


def peak_mb(command: Command, interval: float = 0.01) -> float:
    """The most that the process tree held at once, with shared pages counted once (PSS)."""
    process, peak = command.start(), 0
    with ThreadPoolExecutor(1) as pool:
        finished = pool.submit(process.communicate)
        while not finished.done():
            held = 0
            with suppress(psutil.Error):
                top = psutil.Process(process.pid)
                for member in (top, *top.children(recursive=True)):
                    with suppress(psutil.Error):
                        held += member.memory_full_info().pss
            peak = max(peak, held)
            time.sleep(interval)
    return peak / 1e6
