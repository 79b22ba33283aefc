"""When the grader itself fails, the result says so. And `run_autograder`, as Gradescope runs it."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from bellmark.grading import grader
from bellmark.release.sources import write_files
from bellmark.sandbox.limits import MachineTrouble
from bellmark.sandbox.worker import Worker

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="isolation needs Linux")


def assert_fault(results):
    assert results["extra_data"]["status"] == "grader_fault"
    assert "not your fault" in results["output"]
    assert len(results["tests"]) == 7


@pytest.fixture
def autograder(toy_bundle, tmp_path):
    """Lays a submission out as Gradescope does, and starts run_autograder on it."""

    def start(files, python=Path(sys.executable).parent, policy=None, metadata=None):
        shutil.copytree(toy_bundle, tmp_path / "source")
        shutil.copy(toy_bundle / "run_autograder", tmp_path)
        write_files(files, tmp_path / "submission")
        if policy:
            settings = json.loads((toy_bundle / "settings.json").read_bytes()) | {"policy": policy}
            written = {"source/settings.json": settings, "submission_metadata.json": metadata}
            write_files({n: json.dumps(data).encode() for n, data in written.items()}, tmp_path)
        environment = os.environ | {"PATH": f"{python}:/usr/bin:/bin"}
        return subprocess.Popen(["bash", tmp_path / "run_autograder"], env=environment)

    start.results = lambda: json.loads((tmp_path / "results/results.json").read_bytes())
    return start


def test_an_error_in_the_engine_is_no_earned_zero(grade, toy_bundle, toy_files, monkeypatch):
    monkeypatch.setattr(grader, "take_in", lambda *_, **__: 1 / 0)
    results = grade(toy_bundle, toy_files)
    assert_fault(results)
    assert "ZeroDivisionError" in results["extra_data"]["traceback"]
    assert "ZeroDivisionError" not in results["output"]


def test_an_error_in_a_check_spares_the_other_rows(grade, toy_bundle, toy_files, tmp_path):
    bundle = shutil.copytree(toy_bundle, tmp_path / "bundle")
    (bundle / "checks/expected.json").write_text("{}", encoding="utf-8")
    results = grade(bundle, toy_files)
    assert_fault(results)
    assert "KeyError" in results["tests"][1]["extra_data"]["traceback"]
    assert results["tests"][-1]["status"] == "passed"


@pytest.mark.parametrize(("troubles", "status"), [(2, "graded"), (3, "grader_fault")])
def test_machine_trouble_is_retried_and_never_a_grade(
    grade, toy_bundle, toy_files, monkeypatch, troubles, status
):
    run, left = Worker.run, list(range(troubles))

    def unlucky(worker, request, answer):
        if left and "total" in repr(request):
            raise MachineTrouble(f"killed from outside, {left.pop()}")
        return run(worker, request, answer)

    monkeypatch.setattr(Worker, "run", unlucky)
    results = grade(toy_bundle, toy_files)
    assert results["extra_data"]["status"] == status
    assert results["score"] == (63 if status == "graded" else 0)


def test_the_reference_folder_grades_as_it_is(toy_bundle, toy, tmp_path):
    with grader.Grader(toy_bundle, isolation=False) as judge:
        results = judge.grade(toy.root / "reference", tmp_path)
    assert {row["status"] for row in results["tests"]} == {"passed"}


def test_a_submission_past_a_limit_is_an_earned_zero(grade, toy_bundle, toy_files):
    results = grade(toy_bundle, {"a/" * 60 + "base.py": toy_files["base.py"]})
    assert (results["score"], results["extra_data"]["status"]) == (0, "refused")


@linux_only
def test_run_autograder_gives_what_bellmark_grade_gives(autograder, grade, toy_bundle, with_result):
    wrong = with_result("return abs(x)")
    assert autograder(wrong).wait() == 0
    assert autograder.results() == grade(toy_bundle, wrong)


@linux_only
def test_run_autograder_applies_the_late_penalty(autograder, toy_files):
    metadata = {
        "created_at": "2027-02-02T10:00:00-08:00",
        "assignment": {"due_date": "2027-02-02T09:00:00-08:00"},
    }
    autograder(toy_files, policy={"late": {"percent_per_day": 50}}, metadata=metadata).wait()
    assert autograder.results()["score"] == 31.5


@linux_only
def test_a_result_remains_if_python_never_starts(autograder, toy_files, tmp_path):
    write_files({"broken/python3": b"#!/bin/sh\nexit 1\n"}, tmp_path)
    (tmp_path / "broken/python3").chmod(0o755)
    assert autograder(toy_files, python=tmp_path / "broken").wait() == 1
    assert_fault(autograder.results())


@linux_only
def test_a_killed_grader_leaves_a_result_and_no_process(autograder, with_result):
    process = autograder(with_result("import time; time.sleep(30)"))
    while len(started := psutil.Process(process.pid).children(recursive=True)) < 2:
        assert process.poll() is None
        time.sleep(0.02)
    process.kill()
    process.wait()
    assert_fault(autograder.results())
    _, alive = psutil.wait_procs(started, timeout=5)
    assert [p for p in alive if p.status() != psutil.STATUS_ZOMBIE] == []
