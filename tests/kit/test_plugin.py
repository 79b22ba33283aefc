"""`pytest` in an unzipped student folder, of the toy course."""

import shutil

import pytest

from bellmark.release.sources import write_files
from bellmark.release.stage import staged_bundle
from bellmark.release.student import code_files

RESULT = "    return secret_product"
ONE_CHECK = "checks/base/test_public.py::test_factor"


@pytest.fixture
def unzipped(toy, tmp_path):
    def unzip(files, name="both"):
        folder = tmp_path / f"{name} \N{LATIN SMALL LETTER E WITH ACUTE}"
        shipped = code_files(toy, toy.assignment(name), staged_bundle(toy, name))
        write_files(shipped | files, folder)
        return folder

    return unzip


@pytest.fixture
def with_result(toy_files, edited, unzipped):
    return lambda code: unzipped(edited(toy_files, "base.py", RESULT, code))


def test_stubs_read_not_started_with_no_traceback(run_pytest, unzipped):
    run = run_pytest(unzipped({}))
    assert run.returncode == 1
    assert "(base.py): 2 not started" in run.stdout
    assert " 1. scale: not started. (3 points; see 1.1 and 1.10)" in run.stdout
    assert "Hidden checks" in run.stdout
    assert "Error" not in run.stdout


def test_two_homeworks_and_own_tests_pass_from_the_folder_above(run_pytest, unzipped, toy_files):
    own = b"import base\ndef test_mine():\n    assert base.scale(2, 2) == 4"
    unzipped(toy_files | {"test_mine.py": own})
    run = run_pytest(unzipped(toy_files, "second").parent)
    assert "11 passed" in run.stdout
    assert "Public checks: 59 / 59." in run.stdout
    assert "Public checks: 56 / 56." in run.stdout


def test_a_failure_reads_the_same_as_on_gradescope(run_pytest, with_result, grade, toy_bundle):
    folder = with_result("    print('saw', by)\n    return abs(secret_product)")
    results = grade(toy_bundle, {p.name: p.read_bytes() for p in folder.glob("[bl]*.py")})
    failed = results["tests"][1]["output"]
    printed = run_pytest(folder).stdout
    assert "Likely    base.py:4: You drop the sign." in failed
    assert failed in printed
    assert printed.count("saw 1") == 1
    assert results["output"].splitlines()[1] in printed
    assert "(later.py): 2 ok, 1 waiting" in printed
    alone = run_pytest(folder, "-k", "2.2").stdout
    assert "waiting on scale. In grading a sound version stands in" in alone


def test_a_check_with_a_cause_of_its_own_is_not_waiting(run_pytest, unzipped, toy_files, edited):
    files = edited(toy_files, "base.py", RESULT, "    return abs(secret_product)")
    printed = run_pytest(unzipped(edited(files, "later.py", "else None", "else 1 / 0"))).stdout
    assert "2.3  Only an empty list" in printed
    assert " 2. later.py:19: total: Your code raised ZeroDivisionError" in printed


def test_a_number_selects_only_that_check_even_under_xdist(run_pytest, unzipped, toy_files):
    printed = run_pytest(unzipped(toy_files), "-k", "1.1", "-n", "1").stdout
    assert "1 passed" in printed
    assert "Public checks: 2 / 2." in printed


def test_a_second_run_in_one_process_sees_the_edit(run_pytest, unzipped, toy_files):
    twice = b"import pytest, base\npytest.main()\n"
    twice += b"open('base.py', 'w').write('scale = max')\npytest.main()"
    printed = run_pytest(unzipped(toy_files | {"twice.py": twice}), module="twice").stdout
    assert printed.index("Public checks: 59 / 59.") < printed.index("Public checks: 8 / 59.")


def test_copied_hidden_checks_do_not_pass(run_pytest, unzipped, toy_files, toy):
    folder = unzipped(toy_files)
    shutil.copy(toy.root / "assignments/base/test_hidden.py", folder / "checks/base")
    run = run_pytest(folder)
    assert "1 failed, 5 passed" in run.stdout
    assert "its checks did not run" in run.stdout


def test_a_missing_requirement_is_named_with_no_traceback(run_pytest, unzipped):
    absent = b"raise ModuleNotFoundError(name='gradescope_utils')"
    run = run_pytest(unzipped({"gradescope_utils.py": absent}))
    assert "pip install -r requirements.txt" in run.stderr
    assert "Traceback" not in run.stderr + run.stdout


@pytest.mark.parametrize(
    ("loop", "words"),
    [
        (
            "    while True:\n        try:\n            sum(x for x in range(9999))\n"
            "        except BaseException:\n            pass",
            "used more than 1 s of CPU time",
        ),
        ("    import time\n    time.sleep(100)", "waited for more than 1 s"),
    ],
    ids=["swallowing", "asleep"],
)
def test_a_hang_times_out_and_says_where(run_pytest, with_result, loop, words):
    printed = run_pytest(with_result(loop), ONE_CHECK).stdout
    assert words in printed
    assert "Where     base.py:" in printed


def test_a_debugger_stops_the_clock(run_pytest, with_result):
    folder = with_result(f"    breakpoint()\n{RESULT}")
    run = run_pytest(folder, ONE_CHECK, typed="p by * 100\n!__import__('time').sleep(3.3)\nc\n")
    assert "300" in run.stdout
    assert "1 passed" in run.stdout


def test_pdb_opens_in_the_students_frame(run_pytest, with_result):
    folder = with_result("    mine = 4100\n    mine / 0")
    assert "4101" in run_pytest(folder, ONE_CHECK, "--pdb", typed="p mine + 1\nq\n").stdout


@pytest.mark.parametrize("name", ["hw1", "hw2"])
def test_a_first_run_has_no_failure_and_no_path_into_the_engine(run_pytest, course, tmp_path, name):
    write_files(code_files(course, course.assignment(name), staged_bundle(course, name)), tmp_path)
    printed = run_pytest(tmp_path).stdout
    assert "FAILED" not in printed
    assert "engine" not in printed
    assert ("Copy your own finished backups.py and q_learning.py" in printed) == (name == "hw2")


def test_a_misused_stand_in_has_a_plain_name(run_pytest, course, hw1_bundle, edited, tmp_path):
    hw1 = course.assignment("hw1")
    files = edited(course.solution(hw1), "q_learning.py", "env.step", "env.stp")
    files = edited(files, "rtdp.py", "env.step(a)", "env.step()")
    write_files(code_files(course, hw1, hw1_bundle) | files, tmp_path)
    printed = run_pytest(tmp_path, "checks/q_learning", "checks/rtdp").stdout
    assert "'Env' object has no attribute 'stp'" in printed
    assert "Remote" not in printed
