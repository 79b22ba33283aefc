"""A student's top-level code, imported over and over in this process."""

import importlib
import math
import os
import sys
import time

import numpy as np
import pytest

from bellmark.course import bundled_course
from bellmark.kit.worker.grader_names import VERSIONS
from bellmark.kit.worker.importer import Importer, Setup
from bellmark.kit.worker.needs import effects_of
from bellmark.kit.worker.newer_names import as_in_grading
from bellmark.kit.worker.statements import statements_of
from bellmark.kit.worker.syntax import GRADER_PYTHON
from bellmark.release.sources import write_files

WORK = """import os, signal, sys, time
def work(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
    return 1
"""


@pytest.fixture
def importing(tmp_path, monkeypatch):
    """`importing(source, files)()` imports answer.py afresh. Its function `graded` is graded."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    importers = []

    def prepare(source, files=(), sound=None, **options):
        files = {"answer.py": WORK + source, **dict(files)}
        write_files({name: text.encode() for name, text in files.items()}, tmp_path)
        setup = Setup([], ["numpy"], sound or {}, 0.4, True, graded=["graded"], **options)
        importers.append(importer := Importer(str(tmp_path), setup))
        sys.meta_path.insert(0, importer)

        def afresh():
            importer.forget()
            return importlib.import_module("answer")

        afresh.skipped = importer.skipped
        return afresh

    yield prepare
    for importer in importers:
        importer.forget()


def is_needed(source):
    """Of the last statement."""
    statements = statements_of(source.encode(), "answer.py")
    return effects_of(statements, ["graded"])[statements[-1]].needed


READS = "import helpers, numpy as np\nN = 3\nT = {}\ndef graded(q): return np.sum(inner(), N)\n"
READS += "def inner(): return T, helpers.H, open('cache/t.npy')\n"


@pytest.mark.parametrize(
    "lines",
    [
        "T = f()",
        "_, T = f()",
        "for i in f(): T[i] = 1",
        "for row in T: row.append(f())",
        "T.update(f())",
        "T[0].rows.sort()",
        "fill(into=T)",
        "helpers.H[0] = f()",
        "T = g(U)\nU = f()",
        "def setup():\n    global T\n    T = f()\nsetup()",
        "def a(): T[0] = 1\ndef b(): a()\nb()",
        "class A:\n    def __init__(self): T[0] = 1\nA()",
        "np.save('cache/t.npy', f())",
        "globals()['T'] = f()",
        "import sys\nfor folder in f(): sys.path.append(folder)",
        "graded = wrap(graded)",
    ],
)
def test_a_line_that_changes_what_a_graded_function_reads_is_needed(lines):
    assert is_needed(READS + lines)


@pytest.mark.parametrize(
    "lines",
    [
        "q = graded(T)",
        "print(T, f())",
        "compare(graded, N)",
        "np.testing.assert_equal(f(), 1)",
        "np.save('other.npy', f())",
        "def report(): print(result)\nresult = f()",
        "R = []\ndef experiment(): R.append(graded(T))\nexperiment()",
        "def experiment():\n    T = {}\n    T[0] = f()\nexperiment()",
        "def graded(): T[0] += 1\ngraded()",
        "def plot(): np.sum(f())\nplot()",
    ],
)
def test_an_experiment_is_not_needed(lines):
    assert not is_needed(READS + lines)


@pytest.mark.parametrize("line", ["r = work(0.015)\nprint(abs(r))", "time.sleep(0.15)"])
def test_experiments_cost_a_little_once_and_then_nothing(importing, line):
    source = f"{line}\n" * 100 + "ONE = work(0.03)\ndef graded(): return ONE"
    afresh = importing(source)
    started = time.perf_counter()
    assert afresh().graded() == 1
    assert time.perf_counter() - started < 3
    started = time.process_time()
    assert all(afresh().graded() == 1 for _ in range(5))
    assert time.process_time() - started < 0.1
    assert all("too long" in why for why in afresh.skipped.values())


def test_a_quick_line_runs_after_the_experiments(importing):
    source = "work(1)\n" * 3 + "ONE = abs(-1)"
    assert importing(source)().ONE == 1


@pytest.mark.parametrize(
    "lines",
    [
        "T = [work(0.05)]\nSAME = T",
        "T = SAME = []\nT.append(work(0.05))",
        "def setup():\n    global T\n    T = [work(0.05)]\nsetup()\nSAME = T",
    ],
)
def test_a_slow_needed_line_runs_once_and_each_import_gets_its_own_values(importing, lines):
    afresh = importing(f"{lines}\ndef graded(): return T.pop(), SAME")
    assert afresh().graded() == (1, [])
    started = time.process_time()
    assert [afresh().graded() for _ in range(2)] == [(1, [])] * 2
    assert time.process_time() - started < 0.05


def test_a_slow_line_in_a_helper_is_needed_by_the_file_that_imports_it(importing):
    helper = f"{WORK}work(9)\nONE = work(0.03)\nTWO = 2 * work(0.03)"
    source = "import slow\nfrom slow import ONE as one\ndef graded(): return one + slow.TWO"
    assert importing(source, {"slow.py": helper})().graded() == 3


def test_an_endless_needed_line_spares_the_next(importing):
    module = importing("A = work(9)\nB = work(0)\ndef graded(): return A, B")()
    assert module.B == 1
    with pytest.raises(TimeoutError, match="line 6, was skipped because it takes too long"):
        _ = module.A


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("sys.path.insert(0, 'a/utils')", "inside"),
        ("sys.path = [os.path.join(os.path.dirname(__file__), 'a', 'utils')] + sys.path", "inside"),
        ("sys.path.append('./a/utils/')", "beside"),
    ],
)
def test_a_folder_put_on_the_path_is_searched_in_its_turn(importing, line, found):
    files = {"a/utils/both.py": "IS = 'inside'", "both.py": "IS = 'beside'", "a/utils/only.py": ""}
    path = list(sys.path)
    afresh = importing(f"{line}\nimport both, only", files)
    first, second = afresh(), afresh()
    assert (second.both.IS, afresh.skipped) == (found, {})
    assert first.only is not second.only
    assert len(sys.path) == len(path) + 1


def test_a_folder_that_grading_will_not_find_is_not_searched_at_home(importing, tmp_path):
    afresh = importing(f"sys.path.append({str(tmp_path / 'u')!r})\nimport only", {"u/only.py": ""})
    afresh()
    assert "Grading has no module named 'only'" in afresh.skipped["answer.py, line 7"]


@pytest.mark.parametrize(
    "line",
    [
        "os.mkdir('new')",
        "os.makedirs('a/b')",
        "import pathlib; pathlib.Path('old').mkdir()",
        "os.remove('old/log.txt')",
        "os.rename('old', 'older')",
        "open('new.txt', 'x').close()",
        "os.chdir('old')",
    ],
)
def test_setting_up_the_folder_works_at_every_import(importing, line):
    source = f"def setup():\n    {line}\n    return 1\nA = setup()\ndef graded(): return A"
    afresh = importing(source, {"old/log.txt": ""})
    assert (afresh().A, afresh().A, afresh.skipped) == (1, 1, {})


def test_a_handler_of_the_students_own_still_runs(importing):
    source = "try: os.mkdir('old')\nexcept FileExistsError: A = 1"
    assert importing(source, {"old/log.txt": ""})().A == 1


@pytest.mark.parametrize(
    "line",
    [
        "os._exit(0)",
        "from os import abort; abort()",
        "os.kill(os.getpid(), signal.SIGTERM)",
        "signal.raise_signal(signal.SIGTERM)",
    ],
)
def test_a_line_that_would_end_the_process_is_skipped(importing, line):
    real, afresh = os._exit, importing(f"{line}\nA = 1")
    assert (afresh().A, afresh.skipped) == (1, {"answer.py, line 6": "SystemExit"})
    assert os._exit is real


def test_a_module_that_is_left_out_holds_only_its_sound_versions(importing, tmp_path):
    sound = {"answer": {"graded": "def graded(): return 2"}}
    module = importing("open('ran', 'w')\ndef graded(): 1", sound=sound, left_out=["answer"])()
    assert module.graded() == 2
    assert not hasattr(module, "work")
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def newer(monkeypatch):
    """Names that the grader lacks, on whichever Python runs the tests."""
    for module in math, np.linalg:
        monkeypatch.setattr(module, "sumprod", max, raising=False)
    as_in_grading.cache_clear()


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("import math as m; m.sumprod", "math.sumprod"),
        ("from math import sqrt, sumprod", "math.sumprod"),
        ("import numpy as np; np.linalg.sumprod", "numpy.linalg.sumprod"),
        ("from numpy import linalg; linalg.sumprod", "numpy.linalg.sumprod"),
        ("import numpy.linalg as la; la.sumprod", "numpy.linalg.sumprod"),
    ],
)
def test_a_name_that_grading_lacks_fails_at_home(importing, newer, line, name):
    afresh = importing(line)
    afresh()
    assert f"Grading has no {name}, as it runs Python 3.10" in afresh.skipped["answer.py, line 6"]


@pytest.mark.parametrize(
    "lines",
    [
        "import math\nf = getattr(math, 'sumprod', min)",
        "try: from math import sumprod as f\nexcept ImportError: f = min",
        "sumprod = min\nfrom math import *\nf = sumprod if sqrt(1) else 0",
        "import math\nf = math.sumprod if sys.version_info >= (3, 11) else min",
        "import math\nmath.sumprod = min\nf = math.sumprod",
        "try: f = ExceptionGroup\nexcept NameError: f = min",
    ],
)
def test_code_with_a_fallback_takes_it_at_home_as_in_grading(importing, newer, lines):
    assert importing(lines)().f is min


def test_the_table_of_names_is_for_the_versions_that_grading_installs():
    python = "{}.{}".format(*GRADER_PYTHON)
    pins = bundled_course().text("assignments/grader-requirements.txt")
    oldest_numpy = pins.partition("\nnumpy==")[2].split()[0].rpartition(".")[0]
    assert f"Python {python} and NumPy {oldest_numpy}" == VERSIONS
