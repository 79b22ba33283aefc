import shutil
import zipfile

import pytest

from bellmark.errors import UserError
from bellmark.release import cache
from bellmark.release.run import release

ZIPS = ["small/small-student.zip", "small/small-autograder.zip"]
pytestmark = pytest.mark.xdist_group("release")


def contents(out):
    return {name: (out / name).read_bytes() for name in ZIPS}


@pytest.fixture(scope="module")
def released(small_course, tmp_path_factory):
    out = tmp_path_factory.mktemp("dist")
    release(small_course, ["small"], out)
    return out


def test_the_zips_hold_what_each_side_needs(released):
    student, grader = (zipfile.ZipFile(released / name) for name in ZIPS)
    with student, grader:
        names = student.namelist()
        assert {"backups.py", "README.md", "handout.html", "requirements.txt"} <= set(names)
        assert not [name for name in names if "hidden" in name or "oracles" in name]
        assert b"seed 0" in grader.read("settings.json")
        assert not [name for name in names if b"seed 0" in student.read(name)]
        for script in ("setup.sh", "run_autograder"):
            assert grader.getinfo(script).external_attr >> 16 & 0o111 == 0o111


def test_the_same_inputs_give_the_same_bytes(released, copy_small_course, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_root", lambda: tmp_path / "empty cache")
    elsewhere = copy_small_course(tmp_path / "another course")
    (elsewhere.root / "student_template/rl_lab/._mdp.py").write_bytes(b"\0\5")
    release(elsewhere, ["small"], tmp_path)
    assert contents(tmp_path) == contents(released)


SOLUTION = """
    error = target(q, s_next, r, terminated, gamma) - q[s, a]
    q[s, a] += alpha * error
"""
STUB = 'raise NotImplementedError("monte_carlo_backup")'
FILLED = "return sum(r + gamma * q[s].max() * (not end) for s, r, end in samples) / len(samples)"


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        ("reference/backups.py", "alpha * error", "error", "reference does not get full marks"),
        ("student_template/backups.py", STUB, FILLED, "stubs do not score 0"),
        ("student_template/backups.py", "gamma: float)", "discount: float)", "Make them the same"),
        (
            "student_template/backups.py",
            STUB,
            STUB + SOLUTION.replace("\n ", "\n    #"),
            "backups.py holds td_update from reference/backups.py",
        ),
        (
            "assignments/backups/handout.md",
            "## TD update",
            f"## TD update\n\n```{SOLUTION}```\n",
            "handout.html holds td_update",
        ),
        (
            "assignments/shared/inputs.py",
            "def reward(",
            "def test_td_update_anywhere(): ...\ndef reward(",
            "inputs.py holds a hidden check",
        ),
        ("assignments/backups/handout.md", "## TD update", "## TD", "not a heading"),
    ],
)
def test_a_bad_release_is_refused_and_the_last_good_one_stays(
    released, copy_small_course, tmp_path, path, old, new, cause
):
    course = copy_small_course(tmp_path / "course")
    assert old in course.text(path)
    (course.root / path).write_text(course.text(path).replace(old, new), encoding="utf-8")
    out = shutil.copytree(released, tmp_path / "dist")
    with pytest.raises(UserError, match=cause):
        release(course, ["small"], out)
    assert contents(out) == contents(released)
    assert [entry.name for entry in out.iterdir()] == ["small"]
