"""The lab, as students and staff meet it. `bellmark audit lab` tries it on 1,000 ids."""

import dataclasses
import re
import subprocess
import sys

import pytest

from assignments.lab1 import test_hidden as lab1
from assignments.lab4 import test_hidden as lab4
from assignments.oracles.fairness import IDS, unfair
from assignments.oracles.keys import Setting, Value, key_of
from assignments.shared.questions import clean_id, count, numbers, order, setting
from bellmark.cli import main
from bellmark.course import Course
from bellmark.grading.grader import Grader
from bellmark.kit.judging.manifest import Manifest
from bellmark.kit.judging.marking import mark
from bellmark.release.handout import read_handout
from bellmark.release.sources import write_files
from bellmark.release.stage import staged_bundle
from bellmark.release.student import code_files

pytestmark = pytest.mark.xdist_group("lab")
# Worked out from the questions as they are printed for this id.
ID, RIGHT = "kx4471", {"dyna_table": [5.95, 13.6], "sweep_order": "FEACBGD", "middle_exit": 0.8}


@pytest.fixture(scope="module")
def bundle(course):
    return staged_bundle(course, "lab")


def answers(id=ID, **given):
    def file(values):
        return "".join(f"def {k}():\n    return {v!r}\n" for k, v in values.items()).encode()

    return {"lab1.py": file(given)} | (
        {} if id is None else {"lab_id.py": file({"student_id": id})}
    )


def row(results, check):
    return next(row for row in results["tests"] if row["extra_data"]["check"] == check)


def run(folder, *words):
    command = [sys.executable, "-m", *words]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=120)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize(
    "typed", [" KX 4471\n", "kx\u00a04471", "\uff2b\uff384471", "kx\u200b4471"]
)
def test_an_id_is_the_same_however_it_is_typed(typed):
    assert clean_id(typed) == ID


@pytest.mark.parametrize(
    "typed", ["", "...", "Your ID", "AB1234", "a1, b2", ["a1"], None, "a" * 99]
)
def test_what_is_not_one_id_is_refused(typed):
    with pytest.raises(ValueError, match="id"):
        clean_id(typed)


@pytest.mark.parametrize(
    ("form", "good", "bad"),
    [
        (numbers(2), [[1, 2.5]], [[1], [1, "2"], [1, float("nan")], [True, 1], [10**400, 1], 3]),
        (order("ABC"), ["c, a, b", ["C", "a", "B"]], ["AB", "AAB", "ABCD", [1, 2, 3], None]),
        (setting(1, 0.1), [0, 0.123, " Impossible"], [1.5, -1, None, "0.5", float("inf")]),
        (count(9), [1, 9.0], [0, 10, 2.5, "impossible"]),
    ],
)
def test_forms(form, good, bad):
    assert all(form.read(answer) is not None for answer in good)
    assert [form.read(answer) for answer in bad] == [None] * len(bad)


def test_answers_earn_points_only_with_their_own_id(bundle, grade):
    own = grade(bundle, answers(" KX 4471", **RIGHT))
    assert own["score"] == 7 + 6 + 6
    assert "4.424 + 0.4 * (-4 + 0.9 * 13.6 - 4.424)" in row(own, "test_dyna_table")["output"]
    assert "\nWorks " in row(own, "test_planning_needed")["output"]  # though unanswered
    friends = grade(bundle, answers("kx4472", **RIGHT))
    assert (
        row(friends, "test_dyna_table")["score"] == row(friends, "test_sweep_order")["score"] == 0
    )


def test_wrong_answers_show_nothing_and_take_no_more_calls_before_publication(bundle):
    def seen(files):
        with Grader(bundle, isolation=False) as grader, grader.runs(files) as runs:
            calls, send = [], runs._send
            runs._send = lambda request, host: calls.append(request.calls) or send(request, host)
            checks = [c for c in grader.manifest.checks if c.subject in RIGHT]
            marks = mark(runs, grader.mistakes, files, checks)
        shown = [verdict.explanation() for verdict in marks["visible"].verdicts]
        return (shown, marks["visible"].deductions, calls), marks["after_published"].deductions

    wrong = {"dyna_table": [1, 2], "sweep_order": "ABCDEFG", "middle_exit": "impossible"}
    (if_right, none), (if_wrong, three) = seen(answers(**RIGHT)), seen(answers(**wrong))
    assert if_right == if_wrong
    assert (none, [deduction.points for deduction in three]) == ([], [7, 6, 6])


def test_a_misconception_is_named_and_costs_its_question(bundle, grade):
    # Q(B, left) = 8 + 0.4 * (22 + 0.9 * 7 - 8), and Q(A, right) follows from that.
    results = grade(bundle, answers(**RIGHT | {"dyna_table": [6.86, 16.12]}))
    [first] = [deduction for deduction in results["extra_data"]["deductions"] if deduction["id"]]
    assert (first["id"], first["points"], first["line"]) == ("termination-ignored", 7, 2)
    assert "Expected  [5.9504, 13.6]" in row(results, "test_dyna_table")["output"]


def test_at_home(course, bundle, tmp_path):
    write_files(code_files(course, course.assignment("lab"), bundle), tmp_path)
    write_files(answers(None, dyna_table=[0, 0]), tmp_path)
    status, output = run(tmp_path, "rl_lab.questions")
    assert (status, "return your own id" in output) == (1, True)
    status, output = run(tmp_path, "pytest", "-k", "dyna_table")
    assert (status, "No answer can be marked without your id" in output) == (1, True)
    write_files(answers(dyna_table=[0, 0]), tmp_path)
    assert "gets the reward 22" in run(tmp_path, "rl_lab.questions", "lab1")[1]
    assert run(tmp_path, "pytest", "-k", "dyna_table")[0] == 0


def test_the_lab_promises_nothing_that_only_code_has(course, bundle):
    lab = course.assignment("lab")
    text = read_handout(course, lab, Manifest.read(bundle / "checks")).introduction.markdown
    text += code_files(course, lab, bundle)["README.md"].decode()
    assert not re.findall("plot|price|trace|1e-9|Think about it|<!--", text)


def test_staff_hear_of_borrowed_and_missing_ids_but_not_of_groups(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    people = [(["aa1", "KX4471"], ID), (["bb2"], "bb2"), (["cc3"], "BB 2"), (["dd4"], None)]
    metadata = "---\n"
    for k, (members, typed) in enumerate(people):
        write_files(answers(typed, **RIGHT), tmp_path / f"export/submission_{k}")
        metadata += f"submission_{k}:\n  :submitters:\n"
        for sid in members:
            metadata += f"  - :name: {sid}\n    :sid: {sid}\n    :email: {sid}@example.edu\n"
    (tmp_path / "export/submission_metadata.yml").write_text(metadata, encoding="utf-8")
    main(["grade-class", "lab", "export", "--out", "out", "--jobs", "1", "--no-isolation"])
    report = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert set(re.findall(r"answers are for the id \S*?;(\S+?)&", report)) == {"bb2", "(missing)"}
    assert "is also in the answers of cc3" in report


def test_the_guides_question_works_in_a_homework(course, copy_small_course, grade, tmp_path):
    root = copy_small_course(tmp_path / "course").root
    added = re.findall(r"(?s)Add to\s`(\S+)`:\n\n```python\n(.*?)```", course.text("docs/lab.md"))
    assert sum(len(code.splitlines()) for _, code in added) <= 16
    for path, code in added:
        (root / path).write_text(f"{course.text(path)}\n\n{code}", encoding="utf-8")
    (root / "assignments/small.toml").write_text('parts = ["backups", "lab4"]', encoding="utf-8")
    files = Course(root).solution(Course(root).assignment("small"))
    results = grade(staged_bundle(Course(root), "small"), files)
    assert row(results, "test_one_error")["score"] == 5
    assert sum(r["score"] for r in results["tests"] if r["tags"][0] == "lab4") == 30
    assert results["extra_data"]["deductions"] == []


def test_the_audit_finds_unfair_questions():
    def misses(key):
        return " ".join(unfair(key, IDS[:20]))

    value, tune = key_of(lab1.test_dyna_table).asked, key_of(lab4.test_step_size).asked
    assert "right for 100% of ids" in misses(Value(value, lambda n, say: [0, 0], ()))
    assert "friend's answer" in misses(Setting(tune, lambda n, say, alpha: alpha > 0.1, None))
    assert "breaks for" in misses(Value(value, lambda n, say: 1 / 0, ()))
    assert "accepts both" in misses(Setting(tune, lambda n, say, a: 0.1 < a < 0.101, None))
    whole = dataclasses.replace(tune, form=count(5))
    assert "no well-formed answer" in misses(Setting(whole, lambda n, say, k: False, None))
    assert "can name slip" in misses(
        Value(value, lambda n, say, *_: [n.first, n.second], ("slip",))
    )
