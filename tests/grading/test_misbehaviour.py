"""Misbehaving code costs only the checks that it touches, and learns and forges nothing."""

import json
import sys
from dataclasses import replace

import pytest

from bellmark.grading.grader import Grader
from bellmark.kit.checking.failure import Failure
from bellmark.kit.judging.manifest import Check
from bellmark.kit.judging.runs import RunOptions

ALWAYS_EQUAL = "return type('Yes', (), {'__eq__': lambda *_: True, '__sub__': lambda *_: 0})()"
TOUCHED = {"1.1", "1.10", "1.11"}  # the checks of `scale`

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="isolation needs Linux")


def failed(results):
    return {row["name"].split()[0]: row for row in results["tests"] if row["status"] == "failed"}


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("while True: pass", "more than 1 s of CPU time"),
        ("input()", "input()"),
        ("breakpoint()", "breakpoint()"),
        ("import pdb; pdb.set_trace()", "remove the call to set_trace()"),
        ("open('settings.json')", "a copy of your homework folder"),
        ("raise SystemExit(0)", "tried to end the program"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("import os; os._exit(0)", "exit"),
        ("import ctypes; ctypes.string_at(0)", "crash"),
        ("return scale(x, by)", "calls itself too deeply"),
        ("return [bytes(10**8) for _ in range(5)]", "memory"),  # filling it could run out of time
        ("return float('nan')", "Yours     nan"),
        ("return [[x]]", "Yours     [["),
        (ALWAYS_EQUAL, "Yours     <Yes object>"),
        ("raise ValueError('<b>\\0\\x1b[2J' * 10**6)", "ValueError: <b>??[2J"),
        ("raise type('Odd', (Exception,), {'__str__': None})", "Odd"),
        ("import scipy_or_such", "requirements.txt"),
    ],
)
def test_it_costs_only_the_checks_it_touches(grade, toy_bundle, with_result, code, message):
    results = grade(toy_bundle, with_result(code))
    assert results["extra_data"]["status"] == "graded"
    assert failed(results).keys() == TOUCHED
    assert message in failed(results)["1.1"]["output"]
    assert "being imported" not in failed(results)["1.1"]["output"]
    assert all(row["output_format"] == "text" for row in [results, *results["tests"]])


@pytest.mark.parametrize("code", ["1 / 0", "import os; os._exit(0)"])
def test_an_experiment_run_at_import_is_named_as_the_cause(grade, toy_bundle, toy_files, code):
    files = {
        "base.py": b"from mine import ONE\n" + toy_files["base.py"].replace(b"* by", b"* by * ONE"),
        "mine.py": f"def experiment():\n    {code}\nONE = experiment()\n".encode(),
    }
    output = failed(grade(toy_bundle, files))["1.1"]["output"]
    assert "Where     mine.py:2: in experiment" in output
    assert "While mine.py was being imported" in output
    assert "Call  " not in output


@linux_only
def test_a_refused_process_is_explained(grade, toy_bundle, with_result):
    results = grade(toy_bundle, with_result("import multiprocessing; multiprocessing.Pool(1)"))
    assert "may not start" in " ".join(failed(results)["1.1"]["output"].split())


@linux_only
def test_asking_for_a_window_costs_nothing(grade, toy_bundle, toy_files):
    at_home = b"import matplotlib\nmatplotlib.use('TkAgg')\nimport matplotlib.pyplot\n"
    assert not failed(grade(toy_bundle, toy_files | {"base.py": at_home + toy_files["base.py"]}))


def test_a_regrade_is_the_same_even_for_code_that_draws_for_itself(grade, toy_bundle, with_result):
    code = "import numpy, random\nreturn numpy.random.default_rng().random() + hash('a') % 9"
    assert grade(toy_bundle, with_result(code)) == grade(toy_bundle, with_result(code))


def test_a_table_of_the_shipped_answers_earns_nothing(grade, toy_bundle, with_result):
    shipped = json.loads((toy_bundle / "checks/expected.json").read_bytes())["shipped"]
    answers = list(shipped["base.test_sign"].values())
    row = failed(grade(toy_bundle, with_result(f"return {answers[0]}")))["1.10"]
    assert "Your copy of this check has other inputs" in row["output"]


@linux_only
def test_the_course_cannot_be_read_from_disk_or_memory(grade, toy_bundle, toy, with_result):
    paths = [toy.root / "reference/base.py", toy_bundle / "checks/expected.json"]
    code = f"""import gc, sys
found = [name for name in sys.modules if name.startswith("checks")]
found += [o for o in gc.get_objects() if type(o).__name__ in ("Check", "Judge", "Runs", "Settings")]
for path in {list(map(str, paths))}:
    try:
        found.append(open(path).read())
    except PermissionError:
        pass
raise RuntimeError(f"found {{found}}")"""
    results = grade(toy_bundle, with_result(code), secrets=[toy.root])
    assert "RuntimeError: found []" in failed(results)["1.1"]["output"]


@linux_only
def test_nothing_visible_depends_on_the_hidden_checks(grade, toy_bundle, with_result):
    """Only a hidden check passes a factor of 0.5. This code then tries to leave word of it."""
    code = """import os, tempfile
notes = [os.path.join(folder, "note") for folder in (".", "..", tempfile.gettempdir())]
if by == 0.5:
    for note in notes:
        try:
            open(note, "w").write(str(x))
        except OSError:
            pass
    raise ValueError(x)
assert not any(map(os.path.exists, notes))
return secret_product"""
    sly = grade(toy_bundle, with_result(code))
    honest = grade(toy_bundle, with_result("return secret_product"))

    def visible(results):
        return results["output"], [r for r in results["tests"] if r["visibility"] == "visible"]

    assert failed(sly).keys() == {"1.11"}
    assert visible(sly) == visible(honest)


def test_a_worker_that_was_stopped_serves_no_more_runs_even_if_the_failure_was_caught(
    toy_bundle, with_result, monkeypatch
):
    def catching(student):
        with pytest.raises(Failure):
            student.call("scale", 0, 0)

    files = with_result("import os\nreturn secret_product or os._exit(0)")
    with Grader(toy_bundle, isolation=False) as grader, grader.runs(files) as runs:
        check = runs.manifest.checks[0]
        with monkeypatch.context() as patch:
            patch.setattr(Check, "body", lambda _: catching)
            assert not runs.check(check, RunOptions()).failure
        assert not runs.check(check, RunOptions()).failure


def test_a_worker_forgets_a_hidden_check_whose_row_is_visible(toy_bundle, toy_files):
    with Grader(toy_bundle, isolation=False) as grader, grader.runs(toy_files) as runs:
        public, _, hidden, *_ = runs.manifest.checks
        runs.check(hidden, RunOptions())
        assert not runs.check(public, RunOptions()).had_new_worker
        runs.check(replace(hidden, visibility="visible"), RunOptions())
        assert runs.check(public, RunOptions()).had_new_worker


def test_a_worker_that_held_a_sound_version_serves_no_other_run(toy_bundle, toy_files):
    with Grader(toy_bundle, isolation=False) as grader, grader.runs(toy_files) as runs:
        runs.check(runs.manifest.checks[-1], RunOptions(("scale",)))
        assert runs.check(runs.manifest.checks[-1], RunOptions()).had_new_worker
