"""What the peers run: the same checks, seeds and examples, with the submission imported here.

Nothing is copied, sent, shrunk or diagnosed, so this is as little as a peer could do. A check
that hangs gets the same CPU time as in Bellmark.
"""

import os
import pickle
import signal
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from bellmark.kit.checking.hosting import Enough, Hosted
from bellmark.kit.checking.properties import EXAMPLES, run_check
from bellmark.kit.checking.student import Student
from bellmark.kit.checking.values import plain
from bellmark.kit.judging.manifest import SHIPPED_SEED, Check, Manifest, read_json
from bellmark.kit.worker.execute import Call, perform

BUNDLE, SUBMISSION = Path(os.environ["BUNDLE"]), os.environ["SUBMISSION"]
sys.path[:0] = [SUBMISSION, str(BUNDLE / "support")]
MANIFEST = Manifest.read(BUNDLE / "checks")
ANSWERS = read_json(BUNDLE / "checks" / "expected.json")
GRADING_SEED = read_json(BUNDLE / "settings.json")["seed"]


class DirectStudent(Student):
    def _run(self, calls: list[Call]) -> list[Any]:
        lists = [a for call in calls for a in call.args if isinstance(a, (list, dict))]
        before = [pickle.dumps(container) for container in lists]
        objects: dict[str, Any] = {}
        try:
            results = [perform(call, objects, _connect) for call in calls]
        except Enough:
            results = [None] * len(calls)
        self.changed = [c for c, b in zip(lists, before, strict=True) if pickle.dumps(c) != b]
        return results


@dataclass
class DirectAsk:
    hosted: Hosted

    def __call__(self, method: str, *args: Any) -> Any:
        return getattr(self.hosted, "on_" + method)(*map(plain, args))

    later = __call__


def _connect(arg: Any) -> Any:
    if not isinstance(arg, Hosted):
        return arg
    build = arg.stand_in()
    if "script" in getattr(build, "keywords", ()):  # asking is as quick here, so do that alone
        build = partial(build, script=None)
    return build(DirectAsk(arg))


@pytest.mark.parametrize("check", MANIFEST.checks, ids=lambda check: check.id)
def test_check(check: Check) -> None:
    signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("out of time"))
    signal.setitimer(signal.ITIMER_VIRTUAL, check.seconds or MANIFEST.seconds)
    try:
        for seed in [SHIPPED_SEED] * (not check.hidden) + [GRADING_SEED]:
            answers = ANSWERS.get(seed, {}).get(check.id, {})
            answers.pop(EXAMPLES, None)  # as in any suite with @given, Hypothesis draws them
            unused: Any = None
            student = DirectStudent(unused, MANIFEST.modules, unused, f"{seed}/{check.id}", answers)
            run_check(check.body(), student, shrink=False)
            if not student.drew_inputs:
                break
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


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
