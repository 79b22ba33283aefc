"""Repeat experiments on the student's code over seeds, within a time budget, and average them."""

import math
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from bellmark.kit.worker.watchdog import OutOfTime, time_limit
from rl_lab.tools.student import ToolError, explain

Data: TypeAlias = dict[str, Any]  # only what JSON can hold
Result = TypeVar("Result")


@dataclass
class Lab:
    given: Data = field(default_factory=dict)  # what the plot's `given()` returned at release
    seconds: float = math.inf  # of CPU time, for one call of `compare`
    first_runs_seconds: float = 0  # in its place for the first run of each curve, if this is more
    progress: bool = False
    is_varied: bool = False  # the student has changed a setting, so correct code too may fail
    left_out: dict[str, BaseException] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def compare(
        self, trials: Mapping[str, Callable[[int], Result]], runs: int, once: Collection[str] = ()
    ) -> dict[str, list[Result]]:
        """Call each trial with seeds 0 to runs - 1, or only with 0 if its label is in `once`.

        A trial that raises, as an unwritten function does, is missing from the result. The
        trials take turns, so that slow code gets fewer runs of every curve.
        """
        results: dict[str, list[Result]] = {label: [] for label in trials}
        turns = [(n, label) for n in range(runs) for label in trials if n == 0 or label not in once]
        started = time.process_time()
        with tqdm(turns, unit="run", leave=False, disable=not self.progress) as bar:
            for turn, (seed, label) in enumerate(bar):
                if label not in results:
                    continue
                # In the first round, an endless loop must leave time for the other curves.
                seconds = self.seconds if seed else max(self.seconds, self.first_runs_seconds)
                share = (started + seconds - time.process_time()) / max(1, len(trials) - turn)
                try:
                    if seed > 0 and share <= 0:
                        raise OutOfTime
                    with time_limit(round(max(share, 0), 2)):
                        results[label].append(trials[label](seed))
                except (Exception, SystemExit, OutOfTime) as error:
                    if isinstance(error, OutOfTime) and seed > 0:
                        self.notes.append(
                            f"Time ran out after {seed} of {runs} runs, during {label}. "
                            "Allow more with --seconds."
                        )
                        break
                    self.left_out[label] = error
                    del results[label]
        return results

    def report(self) -> list[str]:
        """What the student should know about the curves."""
        labels: dict[str, list[str]] = {}
        for label, error in self.left_out.items():
            advice = "\n  If it is only slow, raise --seconds." * isinstance(error, OutOfTime)
            labels.setdefault(explain(error) + advice, []).append(label)
        lines = [f"Left out {', '.join(names)}: {why}" for why, names in labels.items()]
        if self.is_varied and any(isinstance(e, ToolError) for e in self.left_out.values()):
            lines.append("If pytest passes, the cause may be the settings that you chose.")
        return lines + self.notes


def band(x: ArrayLike, rows: ArrayLike) -> Data:
    """A curve: the mean of `rows`, one for each run, with its standard error."""
    table = np.array(rows, dtype=float)
    runs = len(table)
    error = table.std(axis=0, ddof=min(1, runs - 1)) / math.sqrt(runs)
    mean = table.mean(axis=0)
    return {"x": np.array(x).tolist(), "mean": mean.tolist(), "error": error.tolist(), "runs": runs}
