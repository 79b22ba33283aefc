"""Each homework as a whole. `make audit` is the full proof; this is what stays quick."""

import ast

import pytest

from bellmark.course import bundled_course
from bellmark.kit.judging.manifest import Manifest
from bellmark.release.leaks import leaks
from bellmark.release.stage import staged_bundle
from bellmark.release.student import code_files

HOMEWORK = [
    pytest.param(name, marks=pytest.mark.xdist_group(name))
    for name in bundled_course().assignment_names()
]


@pytest.mark.parametrize("name", HOMEWORK)
def test_another_correct_solution_scores_100(course, grade, name):
    files = course.solution(course.assignment(name), "reference/other_solutions/plain_python")
    results = grade(staged_bundle(course, name), files)
    assert [row["name"] for row in results["tests"] if row["status"] != "passed"] == []
    assert results["score"] == 100
    hidden = [row for row in results["tests"] if row["visibility"] == "after_published"]
    assert sum(row["max_score"] for row in hidden) >= 40


@pytest.mark.parametrize("name", HOMEWORK)
def test_the_student_folder_scores_0_and_gives_nothing_away(course, grade, name):
    bundle, assignment = staged_bundle(course, name), course.assignment(name)
    shipped = code_files(course, assignment, bundle)
    results = grade(bundle, shipped)
    assert (results["score"], results["extra_data"]["status"]) == (0, "graded")
    assert all(row["output"].startswith("not started") for row in results["tests"][:-1])
    assert list(leaks(shipped, course, Manifest.read(bundle / "checks"))) == []
    assert not [part for part in assignment.earlier if f"{part}.py" in shipped]


@pytest.mark.parametrize("name", HOMEWORK)
def test_what_a_stub_imports_from_earlier_parts_is_listed_in_uses(course, name):
    """Or a fault in that code would be charged again."""
    for part, file in course.assignment(name).parts.items():
        imported = {
            alias.name
            for node in ast.parse(course.text(f"student_template/{part}.py")).body
            if isinstance(node, ast.ImportFrom) and node.module in file.builds_on
            for alias in node.names
        }
        assert imported <= {used.partition(".")[0] for uses in file.uses.values() for used in uses}
