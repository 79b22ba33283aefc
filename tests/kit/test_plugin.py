"""`pytest` in the unzipped student folder."""

import os
import subprocess
import sys

import pytest

from bellmark.release.sources import write_files
from bellmark.release.stage import staged_bundle
from bellmark.release.student import code_files

UPDATE = "    q[s, a] += alpha * error"
ONE_CHECK = "checks/backups/test_public.py::test_td_update"


@pytest.fixture
def reference(small_course):
    return small_course.solution(small_course.assignment("small"))


@pytest.fixture
def run_pytest(small_course, tmp_path):
    bundle = staged_bundle(small_course, "small")
    shipped = code_files(small_course, small_course.assignment("small"), bundle)

    def run(files, *arguments, typed=""):
        folder = tmp_path / "hw \N{LATIN SMALL LETTER E WITH ACUTE}"
        write_files(shipped | files, folder)
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST")}
        return subprocess.run(
            [sys.executable, "-m", "pytest", *arguments],
            cwd=folder,
            env=environment | {"PYTHONIOENCODING": "cp1252"},
            input=typed,
            capture_output=True,
            encoding="cp1252",
            timeout=120,
        )

    return run


def test_stubs_read_not_started_with_no_traceback(run_pytest):
    run = run_pytest({})
    assert run.returncode == 1
    assert "not started 1.1      0 / 2" in run.stdout
    assert "Start with 1.1 (not started: expected_backup in backups.py)" in run.stdout
    assert "Hidden checks" in run.stdout
    assert "Error" not in run.stdout


def test_the_reference_passes_beside_the_students_own_tests(run_pytest, reference):
    run = run_pytest(reference | {"test_mine.py": b"def test_mine():\n    assert 1"}, ".")
    assert run.returncode == 0
    assert "Public checks: 11 / 11." in run.stdout
    assert "11 passed" in run.stdout


def test_a_failure_reads_the_same_as_on_gradescope_and_its_command_reruns_it(
    run_pytest, reference, edited, grade, small_course
):
    wrong = edited(reference, "backups.py", UPDATE, "    q[s, a] += alpha * abs(error)")
    rows = grade(staged_bundle(small_course, "small"), wrong)["tests"]
    failed = [row for row in rows if row["output"] and row["visibility"] == "visible"]
    assert "always moves the entry up" in failed[0]["output"]
    everything = run_pytest(wrong).stdout
    assert all(row["output"] in everything for row in failed)
    alone = run_pytest(wrong, failed[1]["output"].split()[-1]).stdout
    assert failed[1]["output"] in alone
    assert "1 failed" in alone


@pytest.mark.parametrize(
    "loop",
    [
        "    while True:\n        pass",
        "    while True:\n        try:\n            sum(x for x in range(9999))\n"
        "        except BaseException:\n            pass",
        "    import time\n    time.sleep(100)",
    ],
    ids=["plain", "swallowing", "asleep"],
)
def test_a_hang_times_out_and_says_where(run_pytest, reference, edited, loop):
    run = run_pytest(edited(reference, "backups.py", UPDATE, loop), ONE_CHECK)
    assert "ran for more than 1 s" in run.stdout
    assert "backups.py, line 3" in run.stdout or "backups.py, line 4" in run.stdout


def test_a_hang_at_import_says_so(run_pytest, reference):
    experiment = b"def experiment():\n    while True:\n        abs(1)\nexperiment()\n"
    run = run_pytest({"backups.py": experiment + reference["backups.py"]}, ONE_CHECK)
    assert "in experiment" in run.stdout
    assert "While backups.py was being imported" in run.stdout


def test_a_debugger_stops_the_clock_and_prints_show(run_pytest, reference, edited):
    pause = "\n    if r == 30 and s_next:\n        breakpoint()"
    paused = edited(reference, "backups.py", UPDATE, UPDATE + pause)
    run = run_pytest(paused, ONE_CHECK, typed="p r\n!__import__('time').sleep(3.3)\nc\n")
    assert "30.0" in run.stdout
    assert "1 passed" in run.stdout


def test_pdb_opens_in_the_students_frame(run_pytest, reference, edited):
    broken = edited(reference, "backups.py", UPDATE, "    mine = 41\n    mine / 0")
    assert "42" in run_pytest(broken, ONE_CHECK, "--pdb", typed="p mine + 1\nq\n").stdout
