"""Help, and what the commands say to an instructor's slips. An uncaught exception fails a test."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from bellmark.cli import parser
from bellmark.errors import UserError
from bellmark.release import cache


def test_every_command_has_an_example_that_parses(desk):
    verbs = re.findall(r"^    ([a-z-]+)", desk.run("--help"), re.MULTILINE)
    assert {"release", "grade", "grade-class", "audit", "init", "edit", "upgrade"} <= set(verbs)
    for verb in verbs:
        example = shlex.split(desk.run(verb, "--help").partition("example: bellmark")[2])
        assert example[0] == verb
        parser().parse_args(example)


def test_no_file_in_the_current_folder_runs_in_the_grader(tmp_path):
    (tmp_path / "argparse.py").write_text("raise SystemExit(7)", encoding="utf-8")
    command = [sys.executable, "-m", "bellmark", "--help"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode == 0


def test_a_cache_that_cannot_be_written_is_named_with_the_remedy(tmp_path, monkeypatch):
    (tmp_path / "home").touch()
    monkeypatch.setattr(cache, "cache_root", lambda: tmp_path / "home/bellmark")
    with pytest.raises(UserError, match=r"cache in .*bellmark.*XDG_CACHE_HOME"):
        cache.cached("key", print)


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("release hw9", "Choose from: demo, hw1"),
        ("grade demo nowhere.zip --out graded", "nowhere.zip does not exist"),
        ("grade demo reference --out graded --metadata m.json", "m.json does not exist"),
        ("grade-class demo nowhere --out graded", "nowhere does not exist"),
        ("grade demo reference --out README.md", "README.md is a file. Name a folder"),
        ("grade-class demo reference --out README.md/sub", "README.md is a file. Name a folder"),
        ("release demo --out README.md", "README.md is a file. Name a folder"),
        ("init README.md", "README.md is a file. Name a folder"),
        ("edit q_lerning", "Try: q_learning"),
        ("edit rtdp.py", "reference/rtdp.py"),
        ("edit rtdp ../outside", "no file, folder or part '../outside'"),
        ("edit ..", "no file, folder or part '..'"),
        ("audit demo --part dmeo", "Try: demo"),
        ("audit demo --jobs 0", "a whole number from 1 up"),
    ],
)
def test_a_bad_argument_changes_nothing(own, command, said):
    before = own.files()
    assert said in own.refused(*command.split())
    assert own.files() == before


@pytest.mark.parametrize(
    "path",
    [
        "assignments/course.toml",
        "assignments/demo/handout.md",
        "assignments/demo/test_public.py",
        "reference/demo.py",
        "student_template/demo.py",
    ],
)
def test_a_missing_file_is_named(own, path):
    Path(path).unlink()
    assert re.search(f"{path} is missing.* Add it", own.refused("release", "demo"))


@pytest.mark.parametrize(
    ("path", "old", "new", "said"),
    [
        ("assignments/demo.toml", '["demo"]', '["dmeo"]', "no part is named 'dmeo'"),
        ("assignments/course.toml", 'support = ["rl_lab"', 'support = ["lab"', "no module 'lab'"),
        ("assignments/course.toml", "rl_lab.remote", "rl_lab.remot", "no module 'rl_lab.remot'"),
        ("assignments/demo/handout.md", "# Demo", "Demo", "has no title"),
        ("assignments/demo/test_hidden.py", "(30, 0):", "(30, 0)", "cannot be imported"),
        ("assignments/demo/test_hidden.py", "@number(2)", "@number(1)", "needs @number"),
        (
            "assignments/demo/test_public.py",
            '"""The mean of a few values is right."""',
            '""" """',
            "needs a docstring",
        ),
        ("assignments/demo/test_public.py", '@tags("demo_mean")', "", "needs @tags"),
        ("reference/demo.py", "if not values:", "if not values", "line 2"),
        ("student_template/demo.py", "(values:", "(numbers:", "Make them the same"),
        ("reference/mistakes/demo.toml", '"The mean"', '"Mean"', "not a heading"),
    ],
)
def test_a_broken_file_is_named(own, path, old, new, said):
    own.edit(path, old, new)
    message = own.refused("release", "demo")
    assert path in message
    assert said in message
    assert "Traceback" not in message


def test_a_checks_own_visibility_must_be_one_that_gradescope_knows(own):
    path = "assignments/demo/test_hidden.py"
    own.edit(path, "tags, weight", "tags, visibility, weight")
    own.edit(path, "@number(2)", '@number(2)\n@visibility("after_due")')
    message = own.refused("release", "demo")
    assert f"{path}: test_mean_of_many_or_none has @visibility('after_due')" in message
    own.edit(path, "after_due", "after_due_date")
    assert own.grade()["hidden"]["visibility"] == "after_due_date"


def test_a_check_that_crashes_is_named_with_its_error(own):
    own.edit("assignments/demo/test_hidden.py", "fmean(values)", "fmaen(values)")
    message = own.refused("release", "demo")
    assert "demo.test_mean_of_many_or_none" in message
    assert "name 'fmaen' is not defined" in message


def test_every_import_that_would_fail_elsewhere_stops_the_release(own):
    late = "\ndef only_for_a_wrong_answer():\n    import {}\n"
    hidden, mdp = "assignments/demo/test_hidden.py", "student_template/rl_lab/mdp.py"
    own.run("edit", mdp, "assignments/oracles")
    own.write(
        hidden, own.read(hidden) + "from ..oracles import mine\n" + late.format("scipy.stats")
    )
    own.write("assignments/oracles/mine.py", "import jinja2, numpy, PIL" + late.format("tomllib"))
    own.write("assignments/oracles/unused.py", "import pandas")
    own.write(mdp, own.read(mdp) + late.format("yaml"))
    own.write("assignments/demo/probes.py", "from . import more_probes")
    own.write("assignments/demo/more_probes.py", "from ..oracles import mine")
    said = own.refused("release", "demo")
    assert "more_probes.py, line 1, goes to students and imports checks.oracles.mine" in said
    named = re.findall(r"(\S+), line \d+, imports (\w+)", said)
    assert set(named) == {
        (hidden, "scipy"),
        ("assignments/oracles/mine.py", "jinja2"),
        ("assignments/oracles/mine.py", "tomllib"),
        (mdp, "yaml"),
    }


def test_a_course_without_assignments_says_how_to_start(own):
    for name in Path("assignments").glob("*.toml"):
        if name.stem != "course":
            name.unlink()
    assert "bellmark new-part" in own.refused("audit")
