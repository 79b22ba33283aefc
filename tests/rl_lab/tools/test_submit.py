import zipfile

import pytest

from bellmark.intake import take_in
from rl_lab.tools import packing, submit

SOLUTIONS = {"backups.py", "q_learning.py", "dyna_q.py", "prioritized_sweeping.py", "rtdp.py"}


@pytest.fixture
def submitted(homework, monkeypatch):
    """The zip's files, and the output."""
    monkeypatch.setattr(submit, "check_results", lambda: ["rtdp.py starts a process."])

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
    files, output = submitted()
    assert set(files) == SOLUTIONS | set(needed) | {"trees/", "loose/"}
    assert "is not imported by a graded file: notes.py, trees/unused.py\n" in output
    assert "rtdp.py starts a process." in output
    assert files["rtdp.py"] == (homework.root / "rtdp.py").read_bytes()


def test_modules_found_through_sys_path_or_by_file_name_are_packed(homework, submitted):
    needed = {
        "my utils/ties.py": "try: from deep.er import (  # both (of them)\n  a,\n  b)\nexcept: 0",
        "src/lib/deep/er/a.py": "exec(open('src/settings.py').read())",
        "src/lib/deep/er/b.py": "",
        "src/settings.py": "",
    }
    for name, text in (needed | {"my utils/unused.py": "", "old/backups.py": ""}).items():
        homework.write(name, text)
    added = "import sys; sys.path += ['my utils', 'src/lib']; import ties, backups\nimport numpy"
    homework.edit("rtdp.py", "import numpy", added)
    assert {name for name in submitted()[0] if name.endswith(".py")} == SOLUTIONS | set(needed)
    graded = take_in(homework.root / "hw1-submission.zip", dict.fromkeys(SOLUTIONS, b""), [])
    assert (graded.files.keys(), graded.problems) == (SOLUTIONS | {*needed, "old/"}, {})


def test_only_this_homeworks_files_are_missed(homework, submitted):
    homework.declare(["dyna_q", "prioritized_sweeping", "rtdp"], earlier=["backups", "q_learning"])
    homework.unwrite("backups.py", "earlier")
    (homework.root / "rtdp.py").unlink()
    files, output = submitted()
    assert set(files) == SOLUTIONS - {"backups.py", "rtdp.py"}
    assert "grading can do without: backups.py" in output
    assert output.count("MISSING") == output.count("MISSING: rtdp.py") == 1


def test_data_is_packed_as_grading_takes_it_and_the_rest_is_named(homework, submitted):
    left_out = {"big.npy": "0" * 2_000_001, "notes.pdf": "", "rtdp.py.txt": "", "rtdp (1).py": ""}
    not_theirs = ["README.md", "hw1.ipynb", "handout.html", ".git/HEAD", "__pycache__/a.pyc"]
    data = {"config.json": "{}", "data/q.csv": "1"}
    for name, text in (data | left_out | dict.fromkeys(not_theirs, "")).items():
        homework.write(name, text)
    (homework.root / "out").mkdir()
    submitted()  # the next zip must not hold this one
    files, output = submitted()
    assert set(files) == SOLUTIONS | {*data, "data/", "out/"}
    assert all(f": {name}\n" in output for name in left_out)
    assert output.count("Left out") == len(left_out)

    stubs, reserved = dict.fromkeys(SOLUTIONS, b""), ["checks"]
    graded = take_in(homework.root / "hw1-submission.zip", stubs, reserved)
    assert (graded.files.keys(), graded.problems) == (files.keys() - {"data/"}, {})


def test_colabs_own_folders_stay_out(homework, submitted, monkeypatch):
    monkeypatch.setattr(packing, "COLAB_HOME", homework.root)
    homework.write("drive/MyDrive/diary.txt", "")
    assert set(submitted()[0]) == SOLUTIONS


def test_written_answers_are_packed_or_missed(homework, submitted):
    question = {"name": "q1", "title": "Bias", "points": 5, "files": ["answers.pdf", "q1.png"]}
    homework.declare([name.removesuffix(".py") for name in SOLUTIONS], written=[question])
    homework.write("Answers.PDF", "x" * 3_000_000)
    files, output = submitted()
    assert len(files["answers.pdf"]) == 3_000_000
    assert 'MISSING: q1.png, your answer to "Bias" (5 points)' in output
    assert "Left out" not in output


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


def test_the_pictures_that_the_tools_save_stay_behind(homework, submitted):
    for name in ("dyna-maze.png", "schedules.gif", "q_learning-FrozenLake-v1.png", "maze.png"):
        homework.write(name, "")
    assert set(submitted()[0]) == SOLUTIONS | {"maze.png"}


def test_a_zip_of_finished_work_is_not_replaced_by_stubs(homework, submitted):
    submitted()
    finished = (homework.root / "hw1-submission.zip").read_bytes()
    homework.unwrite("rtdp.py")
    status, output = homework.run("submit")
    assert (status, "your work on rtdp.py" in output) == (1, True)
    assert (homework.root / "hw1-submission.zip").read_bytes() == finished
