"""Nothing of a hidden check reaches what a student sees before publication."""

import json

from bellmark.grading.grader import Grader
from bellmark.kit.judging.manifest import Check
from bellmark.kit.judging.runs import RunOptions
from bellmark.release.stage import staged_bundle
from bellmark.release.student import code_files

WORKER = 'import sys; execute = sys.modules["bellmark.kit.worker.execute"]\n'


def shown(results):
    rows = [row for row in results["tests"] if row["visibility"] == "visible"]
    rows = [[row["score"], row["status"], row["output"]] for row in rows]
    return json.dumps([results["output"], results["extra_data"]["visible_deductions"], rows])


def test_the_student_zip_names_no_hidden_check(toy):
    for name in "both", "second":
        shipped = code_files(toy, toy.assignment(name), staged_bundle(toy, name))
        assert not [path for path in shipped if b"test_odd_factors" in shipped[path]]


def test_a_hidden_check_with_a_visible_row_gives_no_skipped_lines(
    copy_toy_course, with_result, grade, tmp_path
):
    course = copy_toy_course(tmp_path / "course")
    with (course.root / "assignments/both.toml").open("a") as file:
        file.write('visibility.base = "visible"')
    tells = WORKER + 'if by == 0.5: execute._importer.skipped["loot"] = ""\nreturn secret_product'
    assert "loot" not in shown(grade(staged_bundle(course, "both"), with_result(tells)))


def test_what_shows_is_the_same_whether_or_not_a_hidden_check_finds_the_cause(toy_grade):
    """Both versions of `scale` break `total`. Only the second fails its own hidden check."""
    unnoticed = toy_grade(("base.py", "x * by", "x * by + (by == 7 and x != -4)"))
    noticed = toy_grade(("base.py", "x * by", "x * by + (by == 7 and x != -3.5)"))
    assert unnoticed["score"] < noticed["score"]
    assert shown(unnoticed) == shown(noticed)


def test_a_line_that_a_worker_makes_up_is_not_shown(grade, toy_bundle, with_result):
    far_down = "\n" * 500 + "def far(x):\n v = x + 0.25\n return v"
    forges = f"exec(compile({far_down!r}, __file__, 'exec'), globals())\nreturn far(x * by)"
    assert "base.py:502" not in shown(grade(toy_bundle, with_result(forges)))


def test_a_check_that_calls_only_sound_versions_earns_nothing(toy_bundle, toy_files, monkeypatch):
    monkeypatch.setattr(Check, "body", lambda _: lambda student: student.call("scale", 1, 1))
    with Grader(toy_bundle, isolation=False) as grader, grader.runs(toy_files) as runs:
        assert not runs.check(runs.manifest.checks[-1], RunOptions()).failure
        assert runs.check(runs.manifest.checks[-1], RunOptions(("scale",))).failure
