"""Prices. In the toy course `scale` is worth 7: 2 and 1 that are visible, and 4 hidden."""

import json

import pytest

from bellmark.errors import UserError
from bellmark.grading.grader import Grader
from bellmark.kit.home.local import report
from bellmark.kit.judging.runs import Runs
from bellmark.release.sources import write_files
from bellmark.release.stage import staged_bundle
from bellmark.release.student import code_files
from bellmark.rubric import listing

DROPS_SIGN = "base.py", "return secret_product", "return abs(secret_product)"
SAYS = "You drop the sign."


@pytest.fixture
def with_settings(copy_toy_course, tmp_path):
    def make(settings):
        course = copy_toy_course(tmp_path / "course")
        with (course.root / "assignments/both.toml").open("a") as file:
            file.write(settings)
        return course

    return make


@pytest.fixture
def both_places(with_settings, toy_files, edited, grade, tmp_path):
    def run(settings, *edits):
        course, files = with_settings(settings), toy_files
        for edit in edits:
            files = edited(files, *edit)
        bundle = staged_bundle(course, "both")
        shipped = code_files(course, course.assignment("both"), bundle)
        write_files(shipped | files, tmp_path / "home")
        return grade(bundle, files), "\n".join(report(tmp_path / "home")), shipped

    return run


@pytest.mark.parametrize("price", [0, 0.5, 2.5])
def test_a_mistake_costs_its_price_everywhere(both_places, price):
    results, at_home, _ = both_places(f"rubric.drops-sign = {price}", DROPS_SIGN)
    deduction = {"id": "drops-sign", "says": f"scale: {SAYS}", "points": price}
    assert results["extra_data"]["deductions"] == [deduction | {"file": "base.py", "line": 3}]
    assert results["extra_data"]["visible_deductions"] == results["extra_data"]["deductions"]
    assert results["score"] == sum(row["score"] for row in results["tests"]) == 63 - price
    assert all(0 <= row["score"] <= row["max_score"] for row in results["tests"])
    line = f" 1. base.py:3: scale: {SAYS} ({price:g} points; see 1.10"
    assert line in at_home
    assert line in results["output"]
    assert line in results["tests"][-1]["output"]


def test_code_that_only_fools_a_probe_earns_nothing(both_places):
    fake = "base.py", "return secret_product", "return 2 if x == -2 else 0"
    results, _, _ = both_places("rubric.drops-sign = 0\nrubric.no-factor = 0", fake)
    assert "drops-sign" in [deduction["id"] for deduction in results["extra_data"]["deductions"]]
    assert results["score"] == 63 - 7


@pytest.mark.parametrize(
    ("tag", "named"), [("factor", {"drops-sign", "no-factor"}), ("alone", {"no-factor"})]
)
def test_a_probe_tagged_alone_silences_the_others(
    with_settings, toy_files, edited, grade, tag, named
):
    course = with_settings("")
    checks = course.root / "assignments/base/test_public.py"
    checks.write_text(checks.read_text().replace('"factor")\ndef factor', f'"{tag}")\ndef factor'))
    files = edited(toy_files, "base.py", "return secret_product", "return abs(x)")
    deductions = grade(staged_bundle(course, "both"), files)["extra_data"]["deductions"]
    assert {deduction["id"] for deduction in deductions} - {None} == named


def test_a_waived_rule_is_not_charged_by_a_hidden_check(both_places):
    results, _, _ = both_places('waived = ["base.test_sign"]', DROPS_SIGN)
    assert results["score"] == 63


def test_a_new_price_runs_no_student_code(with_settings, toy_files, edited, tmp_path, monkeypatch):
    write_files(edited(toy_files, *DROPS_SIGN), tmp_path / "submission")
    bundles = [staged_bundle(with_settings(f"rubric.drops-sign = {p}"), "both") for p in (1, 2)]
    for price, bundle in enumerate(bundles, 1):
        with Grader(bundle, isolation=False) as grader:
            results = grader.grade(tmp_path / "submission", tmp_path / "out", reuse=tmp_path / "r")
        assert results["score"] == 63 - price
        monkeypatch.delattr(Runs, "_start_worker", raising=False)


def test_prices_are_listed_and_a_misspelt_one_is_refused(with_settings):
    lines = listing(with_settings("rubric.drops-sign = 0.5"), "both", ["base"])
    assert ["drops-sign", "0.5", *SAYS.split()] in [line.split() for line in lines]
    with pytest.raises(UserError, match="has 'drop-sign', which is not one of its mistakes"):
        staged_bundle(with_settings("rubric.drop-sign = 1"), "both")


@pytest.mark.parametrize("hints", ["where", "none"])
def test_what_staff_withhold_is_nowhere_that_a_student_can_look(both_places, hints):
    results, at_home, shipped = both_places(f'hints = "{hints}"', DROPS_SIGN)
    shown = [row["output"] for row in results["tests"] if row["visibility"] == "visible"]
    shown += [results["output"], json.dumps(results["extra_data"]["visible_deductions"])]
    assert SAYS not in "".join([*shown, at_home])
    assert not any(SAYS.encode() in content for content in shipped.values())
    for text in results["output"], at_home:
        assert ("base.py:" in text) == (hints == "where")
    assert SAYS in results["tests"][-1]["output"]
    assert results["tests"][-1]["visibility"] == "after_published"
