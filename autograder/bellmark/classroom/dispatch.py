"""Keep a pool of graders busy, and survive the death of any of them."""

import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from bellmark.classroom.records import GRADER_FAULT
from bellmark.grading import results
from bellmark.parallel import current_grader, discard_grader

DIED = "The grading process died, and again when it had only this submission."

Outcome = results.Results | str  # the grader's results, or why there are none
OpenPool = Callable[[], AbstractContextManager[Executor]]


@dataclass(frozen=True)
class Job:
    submission: Path
    out: Path
    finish: Callable[[Outcome], None]  # called once, in this process


def run_jobs(jobs: Iterator[Job], open_pool: OpenPool, at_once: int) -> None:
    """Draws at most `at_once` jobs ahead, so few submissions are unpacked at a time."""
    while suspects := _run_until_a_death(jobs, open_pool, at_once):
        # A death fails every job in the pool. Alone, only the one that caused it fails again.
        for job in suspects:
            if _run_until_a_death(iter([job]), open_pool, 1):
                job.finish(DIED)


def _run_until_a_death(jobs: Iterator[Job], open_pool: OpenPool, at_once: int) -> list[Job]:
    """Returns the jobs that a death left unfinished."""
    running: dict[Future[Outcome], Job] = {}
    unfinished: list[Job] = []

    def collect(timeout: float | None) -> None:
        for future in wait(running, timeout, FIRST_COMPLETED).done:
            job = running.pop(future)
            if isinstance(future.exception(), BrokenProcessPool):
                unfinished.append(job)
            else:
                job.finish(future.result())

    with open_pool() as pool:
        for job in jobs:
            try:
                running[pool.submit(grade_one, job.submission, job.out)] = job
            except BrokenProcessPool:
                unfinished.append(job)
            collect(timeout=0 if len(running) < at_once else None)
            if unfinished:
                break
        while running:
            collect(timeout=None)
    return unfinished


def grade_one(submission: Path, out: Path) -> Outcome:
    """Runs in a pool process. Failing to make a Grader is an error for the whole class."""
    grader = current_grader()
    try:
        outcome = grader.grade(submission, out)
    except Exception:
        discard_grader()
        return traceback.format_exc()
    if outcome["extra_data"]["status"] == GRADER_FAULT:
        discard_grader()  # whatever broke must not fail the next student too
    return outcome
