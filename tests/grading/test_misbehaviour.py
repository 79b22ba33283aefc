"""Misbehaving code costs only the checks that it touches, and learns and forges nothing."""

import json
import sys

import pytest

ALWAYS_EQUAL = "return type('Yes', (), {'__eq__': lambda *_: True, '__sub__': lambda *_: 0})()"
TOUCHED = {"1.3", "1.4", "1.6", "1.10", "1.13"}  # the checks that call monte_carlo_backup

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
        ("open('settings.json')", "only your .py files come along"),
        ("raise SystemExit(0)", "tried to end the program"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("import os; os._exit(0)", "exit"),
        ("import ctypes; ctypes.string_at(0)", "crash"),
        ("return monte_carlo_backup(q, samples, gamma)", "calls itself too deeply"),
        ("return [bytearray(10**7) for _ in range(20)]", "memory"),
        ("return float('nan')", "Yours     nan"),
        ("return q", "Yours     [["),
        (ALWAYS_EQUAL, "Yours     <Yes object>"),
        ("raise ValueError('<b>\\0\\x1b[2J' * 10**6)", "ValueError: <b>??[2J"),
        ("raise type('Odd', (Exception,), {'__str__': None})", "Odd"),
        ("import scipy_or_such", "requirements.txt"),
    ],
)
def test_it_costs_only_the_checks_it_touches(grade, small_bundle, with_mean, code, message):
    results = grade(small_bundle, with_mean(code))
    assert results["extra_data"]["status"] == "graded"
    assert failed(results).keys() == TOUCHED
    assert message in failed(results)["1.3"]["output"]
    assert "being imported" not in failed(results)["1.3"]["output"]
    assert "mistake" not in failed(results)["1.3"]["extra_data"]
    assert all(row["output_format"] == "text" for row in [results, *results["tests"]])


@pytest.mark.parametrize("code", ["1 / 0", "import os; os._exit(0)"])
def test_an_experiment_run_at_import_is_named_as_the_cause(
    grade, small_bundle, small_reference, code
):
    files = {
        "backups.py": b"import mine\n" + small_reference["backups.py"],
        "mine.py": f"def experiment():\n    {code}\nexperiment()\n".encode(),
    }
    output = failed(grade(small_bundle, files))["1.1"]["output"]
    assert "Where     mine.py, line 2, in experiment" in output
    assert "While mine.py was being imported" in output
    assert "Call  " not in output


@linux_only
def test_a_refused_process_is_explained(grade, small_bundle, with_mean):
    results = grade(small_bundle, with_mean("import multiprocessing; multiprocessing.Pool(1)"))
    assert "may not start" in " ".join(failed(results)["1.3"]["output"].split())


@linux_only
def test_asking_for_a_window_costs_nothing(grade, small_bundle, small_reference):
    at_home = b"import matplotlib\nmatplotlib.use('TkAgg')\nimport matplotlib.pyplot\n"
    assert not failed(grade(small_bundle, {"backups.py": at_home + small_reference["backups.py"]}))


def test_a_regrade_is_the_same_even_for_code_that_draws_for_itself(grade, small_bundle, with_mean):
    code = "import numpy, random\nreturn numpy.random.default_rng().random() + hash('a') % 9"
    assert grade(small_bundle, with_mean(code)) == grade(small_bundle, with_mean(code))


def test_a_table_of_the_shipped_answers_earns_nothing(grade, small_bundle, with_mean):
    shipped = json.loads((small_bundle / "checks/expected.json").read_bytes())["shipped"]
    answers = list(shipped["backups.test_monte_carlo_terminated"].values())
    row = failed(grade(small_bundle, with_mean(f"return {answers}[len(samples) > 1]")))["1.4"]
    assert "Your copy of this check has other inputs" in row["output"]


@linux_only
def test_the_course_cannot_be_read_from_disk_or_memory(
    grade, small_bundle, small_course, with_mean
):
    paths = [small_course.root / "reference/backups.py", small_bundle / "checks/expected.json"]
    code = f"""import gc, sys
found = [name for name in sys.modules if name.startswith("checks")]
found += [o for o in gc.get_objects() if type(o).__name__ in ("Check", "Judge", "Settings")]
for path in {list(map(str, paths))}:
    try:
        found.append(open(path).read())
    except PermissionError:
        pass
raise RuntimeError(f"found {{found}}")"""
    results = grade(small_bundle, with_mean(code), secrets=[small_course.root])
    assert "RuntimeError: found []" in failed(results)["1.3"]["output"]


@linux_only
def test_nothing_visible_depends_on_the_hidden_checks(grade, small_bundle, with_mean):
    """Only a hidden check passes over 1,000 samples. This code then tries to leave word of it."""
    code = """import os, tempfile
notes = [os.path.join(folder, "note") for folder in (".", "..", tempfile.gettempdir())]
if len(samples) > 1000:
    for note in notes:
        try:
            open(note, "w").write(str(samples[:9]))
        except OSError:
            pass
    raise ValueError(samples[:9])
assert not any(map(os.path.exists, notes))
return sum(targets) / len(targets)"""
    sly = grade(small_bundle, with_mean(code))
    honest = grade(small_bundle, with_mean("return sum(targets) / len(targets)"))

    def visible(results):
        return results["output"], [r for r in results["tests"] if r["visibility"] == "visible"]

    assert failed(sly).keys() == {"1.13"}
    assert visible(sly) == visible(honest)
