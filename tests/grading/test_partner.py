"""A grade that is shared between two processes is the same grade."""

import os
import sys
import time

import psutil
import pytest

from bellmark.grading.grader import Grader
from bellmark.kit.judge import Judge
from bellmark.release.sources import write_files
from bellmark.sandbox import Worker, landlock

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux" or not landlock.abi(), reason="needs Landlock"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),  # pytest has threads
]

RIGHT = "return sum(targets) / len(targets)"
LEAKING = "seen = globals().setdefault('seen', []); seen += targets\nreturn sum(seen) / len(seen)"


@pytest.fixture
def shared(small_bundle, tmp_path, monkeypatch):
    """Grades on two cores. Returns the results, and each attempt's process and visibility."""
    log, own_pid, attempt = tmp_path / "attempts", os.getpid(), Judge.attempt

    def run(files, in_partner=lambda: None):
        def logged(judge, check, **options):
            with log.open("a", encoding="utf-8") as out:
                print(os.getpid() == own_pid, check.visibility, file=out)
            if os.getpid() != own_pid:
                in_partner()
            # However busy the machine is, the partner gets a turn.
            deadline = time.monotonic() + 30
            while b"False" not in log.read_bytes() and time.monotonic() < deadline:
                time.sleep(0.01)
            return attempt(judge, check, **options)

        write_files(files, tmp_path / "submission")
        before = psutil.Process().children(recursive=True)
        with monkeypatch.context() as patch, Grader(small_bundle, two_cores=True) as grader:
            patch.setattr(Judge, "attempt", logged)
            results = grader.grade(tmp_path / "submission", tmp_path / "out")
        assert psutil.Process().children(recursive=True) == before
        return results, [line.split() for line in log.read_text(encoding="utf-8").splitlines()]

    return run


@pytest.mark.parametrize("code", [RIGHT, "return sum(targets)", LEAKING, "while True: pass"])
def test_the_results_are_those_of_one_process(shared, grade, small_bundle, with_mean, code):
    results, attempts = shared(with_mean(code))
    assert {own for own, _ in attempts} == {"True", "False"}
    assert results == grade(small_bundle, with_mean(code))


def test_each_check_runs_once_and_the_visible_ones_first(shared, small_reference):
    results, attempts = shared(small_reference)
    assert [seen for _, seen in attempts] == sorted(
        (row["visibility"] for row in results["tests"]), key=lambda seen: seen != "visible"
    )


def die():
    os._exit(1)


def lose_the_zygote():
    def broken(*_):
        raise RuntimeError("The sandbox's zygote ended.")

    Worker.run = broken  # in the partner's process alone


@pytest.mark.parametrize("mishap", [die, lose_the_zygote])
def test_a_partners_mishap_costs_nothing(shared, grade, small_bundle, small_reference, mishap):
    results, _ = shared(small_reference, in_partner=mishap)
    assert results == grade(small_bundle, small_reference)
