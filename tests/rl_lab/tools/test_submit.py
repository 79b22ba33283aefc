import zipfile

import pytest

from rl_lab.tools import submit

SOLUTIONS = {"backups.py", "q_learning.py", "dyna_q.py", "prioritized_sweeping.py", "rtdp.py"}


@pytest.fixture
def submitted(homework, monkeypatch):
    """The zip's files, and the output. test_main.py has the run with a real pytest."""
    monkeypatch.setattr(submit, "run_checks", lambda: True)

    def call():
        status, output = homework.run("submit")
        assert status == 0, output
        with zipfile.ZipFile(homework.root / "hw1-submission.zip") as archive:
            return {name: archive.read(name) for name in archive.namelist()}, output

    return call


def test_it_holds_the_solutions_and_the_modules_they_import(homework, submitted):
    needed = {
        "helpers.py": "\ufeffimport rtdp, numpy\r\ndef f():\r\n    from trees import heap\r\n",
        "trees/__init__.py": "",
        "trees/heap.py": "from . import node\nfrom .leaf import x\nimport loose.part\n",
        "trees/node.py": "import importlib\nimportlib.import_module('late')\n",
        "trees/leaf.py": "def broken(:\n    import despite_the_error\n",
        "loose/part.py": "",
        "late.py": "import rl_lab, conftest, checks.test_it\n",
        "despite_the_error.py": "",
    }
    others = [
        "notes.py",
        "trees/unused.py",
        "rl_lab/__init__.py",
        "conftest.py",
        "checks/test_it.py",
    ]
    for name, text in {**needed, **dict.fromkeys(others, "")}.items():
        homework.write(name, text)
    homework.edit("rtdp.py", "import numpy", "import helpers  # import notes\nimport numpy")
    files, _ = submitted()
    assert set(files) == SOLUTIONS | set(needed)
    assert files["rtdp.py"] == (homework.root / "rtdp.py").read_bytes()


def test_an_earlier_stub_is_reported_missing(homework, submitted):
    homework.unwrite("backups.py", "earlier")
    files, output = submitted()
    assert set(files) == SOLUTIONS - {"backups.py"}
    assert "MISSING: backups.py" in output


def test_work_done_inside_earlier_is_not_lost(homework, submitted):
    homework.unwrite("backups.py", "earlier")
    homework.write("earlier/backups.py", "written = True")
    assert submitted()[0]["backups.py"] == b"written = True"


def test_a_file_partly_written_inside_earlier_is_not_lost(homework, submitted):
    homework.unwrite("q_learning.py", "earlier")
    homework.edit(
        "earlier/q_learning.py", 'raise NotImplementedError("epsilon_greedy")', "return 0"
    )
    files, output = submitted()
    assert files["q_learning.py"] == (homework.root / "earlier/q_learning.py").read_bytes()
    assert "MISSING" not in output


def test_a_helper_inside_earlier_is_found_as_python_finds_it(homework, submitted):
    homework.edit("rtdp.py", "import numpy", "import old, both\nimport numpy")
    for name in ("earlier/old.py", "earlier/both.py", "both.py"):
        homework.write(name, f"# {name}")
    files, _ = submitted()
    assert (files["old.py"], files["both.py"]) == (b"# earlier/old.py", b"# both.py")


def test_a_missing_manifest_is_named(homework):
    (homework.root / "checks" / "manifest.json").unlink()
    status, output = homework.run("submit")
    assert status == 1
    assert "checks/manifest.json is missing" in output
