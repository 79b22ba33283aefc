"""The judge's rules, on the real homework. Each case is the reference with a few edits."""

import pytest

from bellmark.grading.grader import Grader
from bellmark.kit.home.local import Homework
from bellmark.kit.judging.marking import mark
from bellmark.release.sources import write_files
from bellmark.release.stage import staged_bundle
from bellmark.release.student import code_files

SIGN = "backups.py", "q[s, a] += alpha * error", "q[s, a] -= alpha * error"
TIES = "q_learning.py", "best[rng.integers(len(best))]", "best[0]"
DECAY = [
    ("q_learning.py", "def epsilon_greedy", "decay = 1.0\ndef epsilon_greedy"),
    ("q_learning.py", "< epsilon:", "< epsilon * decay:"),
    ("q_learning.py", "    for _ in range(", "    global decay\n    for _ in range("),
    ("q_learning.py", "env.reset()", "env.reset()\n        decay *= 0.99"),
]
FORGETS = "dyna_q.py", "env.reset()", "env.reset()\n        model.counts = {}"


@pytest.fixture
def deductions(course, edited):
    """`deductions(parts, *edits)`: by function, the points lost on those parts' checks."""

    def run(parts, *edits, name="hw1"):
        files = course.solution(course.assignment(name))
        for edit in edits:
            files = edited(files, *edit)
        with Grader(staged_bundle(course, name), isolation=False) as grader:
            checks = [check for check in grader.manifest.checks if check.part in parts.split()]
            with grader.runs(files) as runs:
                found = mark(runs, grader.mistakes, files, checks)["final"].deductions
        lost = {}
        for check in checks:
            if points := sum(deduction.taken.get(check.id, 0) for deduction in found):
                lost[check.function] = lost.get(check.function, 0) + points
        return lost

    return run


def test_a_sound_version_does_not_undo_what_later_code_does_to_a_global(deductions):
    alone = deductions("q_learning", *DECAY)
    assert alone.keys() == {"q_learning"}
    assert deductions("q_learning", *DECAY, TIES)["q_learning"] >= alone["q_learning"]


def test_nor_what_it_does_to_an_object(deductions):
    none_if_empty = "dyna_q.py", "return list(self.counts)", "return list(self.counts) or None"
    both = deductions("dyna_q", FORGETS, none_if_empty)
    assert both["dyna_q"] >= deductions("dyna_q", FORGETS)["dyna_q"] > 0
    assert both["LearnedModel"] > 0


@pytest.mark.parametrize(
    "habit",
    [
        [
            ("backups.py", "alpha * error", "alpha * error\n    return q"),
            ("q_learning.py", "td_update(q,", "q = td_update(q,"),
        ],
        [
            ("backups.py", "    *,\n", ""),
            ("q_learning.py", "alpha=alpha, gamma=gamma", "alpha, gamma"),
        ],
    ],
    ids=["returns the table", "called by position"],
)
def test_a_sound_version_keeps_the_students_harmless_habits(deductions, habit):
    assert deductions("backups q_learning", SIGN, *habit).keys() == {"td_update"}


def test_a_syntax_error_is_one_cause(grade, course, edited):
    files = course.solution(course.assignment("hw4"))
    results = grade(
        staged_bundle(course, "hw4"), edited(files, "approximate_q.py", "(episodes):", "(episodes)")
    )
    [deduction] = results["extra_data"]["deductions"]
    assert (deduction["points"], deduction["file"]) == (100, "approximate_q.py")
    assert b"(episodes)" in files["approximate_q.py"].splitlines()[deduction["line"] - 1]
    assert not any("sound" in row["output"] for row in results["tests"])


def test_at_home_checks_wait_for_a_wrong_function_that_they_call(course, edited, tmp_path):
    hw4, wrong = course.assignment("hw4"), "(weights * x).sum(axis=0)"
    files = edited(course.solution(hw4), "approximate_q.py", "weights @ x", wrong)
    write_files(code_files(course, hw4, staged_bundle(course, "hw4")) | files, tmp_path)
    homework = Homework(tmp_path)
    checks = [c for c in homework.manifest.checks if c.function == "semi_gradient_update"]
    failed = [verdict for verdict in map(homework.verdict, checks) if verdict.failure]
    assert failed
    assert all(verdict.waiting and not verdict.mistakes for verdict in failed)
