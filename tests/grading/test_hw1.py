"""Whole grades of hw1."""

import io
import zipfile

import pytest

from bellmark.release.stage import staged_bundle


@pytest.fixture(scope="module")
def reference(course):
    return course.solution(course.assignment("hw1"))


def lost(results):
    return [row for row in results["tests"] if row["score"] < row["max_score"]]


def test_a_syntax_error_costs_only_its_own_part(grade, hw1_bundle, reference, edited):
    results = grade(hw1_bundle, edited(reference, "q_learning.py", "< epsilon:", "< epsilon"))
    assert {row["tags"][0] for row in lost(results)} == {"q_learning"}
    assert "SyntaxError: expected ':'\nWhere     q_learning.py:10:" in lost(results)[0]["output"]
    assert "line 10" in results["extra_data"]["problems"]["q_learning.py"]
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


def test_an_ambiguous_file_is_named_first_and_the_rest_are_graded(grade, toy_bundle, toy_files):
    results = grade(toy_bundle, toy_files | {"old/base.py": toy_files["base.py"] + b"x = 1"})
    assert "old/base.py" in results["output"].splitlines()[0]
    assert {row["tags"][0] for row in lost(results)} == {"base"}


def test_a_wrong_backups_file_costs_nothing_later(grade, hw1_bundle, reference, edited):
    results = grade(hw1_bundle, edited(reference, "backups.py", "r + gamma *", "r +"))
    assert {row["tags"][0] for row in lost(results)} == {"backups"}
    assert [deduction["id"] for deduction in results["extra_data"]["deductions"]] == ["no-discount"]


def test_the_readme_shows_a_real_result(grade, hw1_bundle, reference, edited, course):
    """The usual tutorial's epsilon_greedy, and one more mistake in the loop."""
    for old, new in [
        ("rng.random() <", "np.random.rand() <"),
        ("best[rng.integers(len(best))]", "int(np.argmax(q_values))"),
        ("(r), terminated,", "(r), terminated or truncated,"),
    ]:
        reference = edited(reference, "q_learning.py", old, new)
    results = grade(hw1_bundle, reference)
    first = next(row for row in results["tests"] if row["status"] == "failed")
    readme = course.text("README.md")
    assert results["output"].partition("\n\n")[0] in readme
    assert f"{first['name']}\n\n{first['output']}\n" in readme


def test_hw2_needs_none_of_hw1s_files(grade, course):
    hw2 = course.assignment("hw2")
    files = {f"{part}.py": course.read(f"reference/{part}.py") for part in hw2.file.parts}
    assert grade(staged_bundle(course, "hw2"), files)["score"] == 100


def test_rendering_is_harmless(grade, hw1_bundle, reference, edited):
    files = edited(reference, "q_learning.py", "s = s_next", "s = s_next; env.render()")
    assert grade(hw1_bundle, files)["score"] == 100


def test_a_library_that_lacks_a_method_is_not_taken_for_a_stub(grade, toy_bundle, toy_files):
    source = b"from numbers import Real\ndef scale(x, by):\n    return Real.__abs__(x)"
    [deduction] = grade(toy_bundle, toy_files | {"base.py": source})["extra_data"]["deductions"]
    assert deduction["says"] == "scale: Your code raised NotImplementedError."
    assert deduction["line"] == 3
