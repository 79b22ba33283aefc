"""A regrade that reuses runs equals a fresh one. And `bellmark reproduce`, and waived checks."""

from random import Random
from types import SimpleNamespace

import pytest

from bellmark.errors import UserError
from bellmark.grading import reuse
from bellmark.grading.grader import Grader
from bellmark.kit.judging.runs import Runs
from bellmark.release.sources import write_files
from bellmark.release.stage import staged_bundle
from bellmark.reproduce import reproduce

SETTINGS = "assignments/both.toml", "limits.check"
EDITS = [
    (*SETTINGS, "points.base = 70\nlimits.check"),
    (*SETTINGS, 'visibility."base.test_odd_factors" = "visible"\nlimits.check'),
    (*SETTINGS, 'visibility.later = "after_due_date"\nlimits.check'),
    (*SETTINGS, 'seed = "next term"\nlimits.check'),
    (*SETTINGS, 'waived = ["base.test_sign"]\nlimits.check'),
    ("assignments/base/test_public.py", "@weight(2)", "@weight(3)"),
    ("reference/mistakes/base.toml", "You drop the sign.", "The sign is lost."),
    ("assignments/base/test_hidden.py", "0.5, 7", "1, 1"),
    ("assignments/later/test_public.py", ", -3]", ", 3]"),
    (*SETTINGS, "rubric.drops-sign = 0.5\nlimits.check"),
    ("reference/later.py", "self.items", "self.kept"),
]


@pytest.fixture
def wrong(toy_files, edited, tmp_path):
    files = edited(toy_files, "base.py", "return secret_product", "return abs(secret_product)")
    write_files(edited(files, "later.py", " if xs else None", ""), tmp_path / "submission")
    return tmp_path / "submission"


def edit(course, path, old, new):
    text = course.text(path)
    assert old in text
    (course.root / path).write_text(text.replace(old, new), encoding="utf-8")


def results_of(course, submission, out, reuse=None):
    with Grader(staged_bundle(course, "both"), isolation=False) as grader:
        grader.grade(submission, out, reuse=reuse)
    return (out / "results.json").read_bytes()


def test_reuse_changes_no_byte_under_random_edits(copy_toy_course, wrong, tmp_path):
    course, kept = copy_toy_course(tmp_path / "course"), tmp_path / "kept.json"
    seen = {results_of(course, wrong, tmp_path / "out", kept)}
    for change in Random(1).sample(EDITS, len(EDITS)):
        edit(course, *change)
        fresh = results_of(course, wrong, tmp_path / "fresh")
        assert results_of(course, wrong, tmp_path / "out", kept) == fresh
        seen.add(fresh)
    assert len(seen) >= 8


def test_only_an_edited_check_runs_again(copy_toy_course, wrong, tmp_path, monkeypatch):
    course, kept = copy_toy_course(tmp_path / "course"), tmp_path / "kept.json"
    results_of(course, wrong, tmp_path / "out", kept)
    for change in EDITS[0], EDITS[5], EDITS[7]:
        edit(course, *change)
    staged_bundle(course, "both")
    ran, check = [], Runs.check
    monkeypatch.setattr(Runs, "check", lambda *args: ran.append(args[1].id) or check(*args))
    results_of(course, wrong, tmp_path / "out", kept)
    assert set(ran) == {"base.test_odd_factors"}


def test_an_edit_to_an_instructors_own_decorator_is_seen(copy_toy_course, wrong, tmp_path):
    course, kept = copy_toy_course(tmp_path / "course"), tmp_path / "kept.json"
    own = (
        "def weighted_by(n):\n    return lambda check: check if n else wraps(check)(lambda _: 0)\n"
    )
    own = f"from functools import wraps\n{own}@number(3)\n@weight(32)\n@weighted_by(1)"
    edit(course, "assignments/later/test_public.py", "@number(3)\n@weight(32)", own)
    before = results_of(course, wrong, tmp_path / "out", kept)
    edit(course, "assignments/later/test_public.py", "@weighted_by(1)", "@weighted_by(0)")
    after = results_of(course, wrong, tmp_path / "out", kept)
    assert before != after == results_of(course, wrong, tmp_path / "fresh")


def test_runs_are_not_reused_once_a_library_has_been_installed(toy, wrong, tmp_path, monkeypatch):
    library = tmp_path / "library.py"
    monkeypatch.setattr(reuse, "find_spec", lambda name: SimpleNamespace(origin=str(library)))
    results_of(toy, wrong, tmp_path / "out", tmp_path / "kept.json")
    ran, check = [], Runs.check
    monkeypatch.setattr(Runs, "check", lambda *args: ran.append(args[1].id) or check(*args))
    library.touch()
    results_of(toy, wrong, tmp_path / "out", tmp_path / "kept.json")
    assert "base.test_factor" in ran


def test_a_waived_check_gives_its_points_even_if_it_is_broken(
    copy_toy_course, wrong, tmp_path, grade
):
    course = copy_toy_course(tmp_path / "course")
    edit(course, "assignments/base/test_hidden.py", "-4 * by", "1 / 0")
    edit(course, *SETTINGS, 'waived = ["base.test_odd_factors"]\nlimits.check')
    rows = grade(staged_bundle(course, "both"), {"base.py": b"x = 1"})["tests"]
    assert [row["score"] for row in rows if row["score"]] == [4]
    assert sum(row["max_score"] for row in rows) == 63


def test_pytest_in_a_reproduced_folder_gives_the_graders_verdicts(
    toy, toy_bundle, wrong, grade, run_pytest, tmp_path
):
    with (wrong / "base.py").open("a") as file:
        file.write("open('ran', 'w').close()\n")
    out = tmp_path / "request"
    assert "NOT isolated" in reproduce(toy, "both", wrong, out)[-1]
    assert not list(tmp_path.rglob("ran"))
    results = grade(toy_bundle, {path.name: path.read_bytes() for path in wrong.iterdir()})
    printed = run_pytest(out, "-v").stdout
    assert f"All checks: {results['score']:g} / 63." in printed
    assert all(
        row["output"] in printed for row in results["tests"][:-1] if row["status"] == "failed"
    )
    with pytest.raises(UserError, match="not empty"):
        reproduce(toy, "both", wrong, out)
