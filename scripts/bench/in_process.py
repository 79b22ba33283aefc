"""What the peers run: the same checks, seeds and examples, with the submission imported here.

Nothing is copied, sent, shrunk or diagnosed, so this is as little as a peer could do.
"""

import os
import pickle
import signal
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from bellmark.kit.execute import Step, perform
from bellmark.kit.manifest import SHIPPED_SEED, Check, Manifest, read_json
from bellmark.kit.properties import run_check
from bellmark.kit.student import Enough, Hosted, Student

BUNDLE, SUBMISSION = Path(os.environ["BUNDLE"]), os.environ["SUBMISSION"]
sys.path[:0] = [SUBMISSION, str(BUNDLE / "support")]
MANIFEST = Manifest.read(BUNDLE / "checks")
ANSWERS = read_json(BUNDLE / "checks" / "expected.json")
GRADING_SEED = read_json(BUNDLE / "settings.json")["seed"]


class DirectStudent(Student):
    def _run(self, steps: list[Step]) -> list[Any]:
        lists = [a for step in steps for a in step.args if isinstance(a, (list, dict))]
        before = [pickle.dumps(container) for container in lists]
        objects: dict[str, Any] = {}
        try:
            results = [perform(step, objects, _connect) for step in steps]
        except Enough:
            results = [None] * len(steps)
        self.changed = [c for c, b in zip(lists, before, strict=True) if pickle.dumps(c) != b]
        return results


def _connect(arg: Any) -> Any:
    return arg.stand_in()(partial(_ask, arg)) if isinstance(arg, Hosted) else arg


def _ask(hosted: Hosted, method: str, *args: Any) -> Any:
    return getattr(hosted, "on_" + method)(*(a if a is None else int(a) for a in args))


@pytest.mark.parametrize("check", MANIFEST.checks, ids=lambda check: check.id)
def test_check(check: Check) -> None:
    for seed in [SHIPPED_SEED] * (not check.hidden) + [GRADING_SEED]:
        answers = ANSWERS.get(seed, {}).get(check.id, {})
        no_runner: Any = None
        student = DirectStudent(no_runner, MANIFEST.modules, [], f"{seed}/{check.id}", answers)
        run_check(check.function(), student, shrink=False)
        if not student.drew:
            break


def seconds_in_student_code() -> float:
    """CPU time of one grade in the submission's own frames and what they call, by sampling."""
    samples: list[bool] = []

    def sample(_signal: int, frame: Any) -> None:
        ours = SUBMISSION, str(BUNDLE), __file__
        while frame and not frame.f_code.co_filename.startswith(ours):
            frame = frame.f_back
        samples.append(bool(frame) and frame.f_code.co_filename.startswith(SUBMISSION))

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, 0.001, 0.001)
    start = time.process_time()
    for check in MANIFEST.checks:
        test_check(check)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return (time.process_time() - start) * sum(samples) / len(samples)


if __name__ == "__main__":
    print(seconds_in_student_code())
