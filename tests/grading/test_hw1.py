"""Whole grades of hw1."""

import io
import zipfile

import pytest


@pytest.fixture(scope="module")
def reference(course):
    return course.solution(course.assignment("hw1"))


def lost(results):
    return [row for row in results["tests"] if row["score"] < row["max_score"]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "    while True:",
            "    while True",
            "SyntaxError: expected ':'\nWhere     rtdp.py, line 10",
        ),
        (
            "s = s_next",
            "s = 1 / 0",
            "ZeroDivisionError: division by zero\nWhere     rtdp.py, line 37",
        ),
    ],
)
def test_an_error_in_rtdp_costs_only_that_part(
    grade, hw1_bundle, reference, edited, old, new, message
):
    results = grade(hw1_bundle, edited(reference, "rtdp.py", old, new))
    assert {row["tags"][0] for row in lost(results)} == {"rtdp"}
    assert message in lost(results)[0]["output"]
    assert sum(row["max_score"] for row in results["tests"]) == 100


def test_a_messy_upload_scores_as_a_clean_one(grade, hw1_bundle, reference):
    windows = {n: b"\xef\xbb\xbf" + s.replace(b"\n", b"\r\n") for n, s in reference.items()}
    windows["RTDP (1).py.txt"] = windows.pop("rtdp.py") + b"import my_helper\r\nprint('hi')\r\n"
    windows["my_helper.py"] = b"import matplotlib.pyplot, tqdm\nif __name__ == '__main__':\n  1/0"
    windows["rl_lab/__init__.py"] = windows["conftest.py"] = b"raise SystemExit"
    upload = io.BytesIO()
    with zipfile.ZipFile(upload, "w") as archive:
        for name, content in windows.items():
            archive.writestr(f"Übung 1/{name}", content)
            archive.writestr(f"__MACOSX/Übung 1/._{name}", b"\0\5\26\7")
    assert grade(hw1_bundle, {"hw1.zip": upload.getvalue()})["score"] == 100


def test_an_ambiguous_file_is_named_first_and_the_rest_are_graded(grade, hw1_bundle, reference):
    results = grade(hw1_bundle, reference | {"old/rtdp.py": reference["rtdp.py"] + b"x = 1"})
    assert "old/rtdp.py" in results["output"].splitlines()[0]
    assert {row["tags"][0] for row in lost(results)} == {"rtdp"}


def test_the_root_cause_comes_first_and_is_named(grade, hw1_bundle, reference, edited):
    results = grade(hw1_bundle, edited(reference, "backups.py", "alpha * error", "error"))
    first, *later = lost(results)
    assert first["extra_data"]["mistake"] == "backups/alpha-ignored"
    assert f"Start with {first['name'].split()[0]}" in results["output"]
    assert {row["tags"][0] for row in later} == {"backups", "q_learning", "dyna_q"}
    assert all(f"Fix {first['name'].split()[0]} first" in row["output"] for row in later)


def test_state_kept_between_calls_is_charged_once(grade, hw1_bundle, reference, edited):
    leaky = edited(reference, "dyna_q.py", "    model = LearnedModel()\n", "    model = MODEL\n")
    leaky["dyna_q.py"] += b"\nMODEL = LearnedModel()\n"
    [row] = lost(grade(hw1_bundle, leaky))
    assert "keeps something from one call to the next" in " ".join(row["output"].split())


def test_the_readme_shows_a_real_failure(grade, hw1_bundle, reference, edited, course):
    wrong = edited(reference, "q_learning.py", "(r), terminated,", "(r), terminated or truncated,")
    first, *others = lost(grade(hw1_bundle, wrong))
    assert f"{first['name']}\n\n{first['output']}\n" in course.text("README.md")
    assert len(others) == 1
