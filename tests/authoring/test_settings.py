"""An assignment's TOML: each key takes effect, and a wrong one is refused by name."""

import json
import re
import zipfile
from pathlib import Path

import pytest

from bellmark.course import AssignmentFile, find_course
from bellmark.release.sources import write_files
from bellmark.release.stage import staged_bundle
from bellmark.release.student import code_files
from bellmark.settings import CheckLimits

WRONG = "def demo_mean(values):\n    return 12345.0\n"


def student_code(name):
    course = find_course()
    return code_files(course, course.assignment(name), staged_bundle(course, name))


def after_first_doing(own, statement):
    return own.read("reference/demo.py").replace(":\n", f":\n    import time\n    {statement}\n", 1)


@pytest.mark.parametrize(
    ("points", "public", "hidden"),
    [
        ("demo = 25", 15, 10),
        ('"demo.test_mean" = 1.5', 1.5, 4),
        ('demo = 20\n"demo.test_mean" = 1', 4, 16),
    ],
)
def test_points(own, points, public, hidden):
    own.configure(f"[points]\n{points}")
    rows = own.grade()
    assert [(row["score"], row["max_score"]) for row in rows.values()] == [
        (public, public),
        (hidden, hidden),
    ]
    assert json.loads(student_code("demo")["checks/manifest.json"])["checks"][0]["points"] == public


@pytest.mark.parametrize(
    ("points", "shares"), [("demo = 5", [2.5, 2.5]), ('demo = 5\n"demo.test_mean" = 0', [0, 5])]
)
def test_points_for_a_part_whose_checks_weigh_nothing(own, points, shares):
    own.edit("assignments/demo/test_public.py", "@weight(6)", "@weight(0)")
    own.edit("assignments/demo/test_hidden.py", "@weight(4)", "@weight(0)")
    own.configure(f"[points]\n{points}")
    assert [row["score"] for row in own.grade().values()] == shares


def test_points_that_no_check_may_carry_are_refused(own):
    own.configure('[points]\ndemo = 5\n"demo.test_mean" = 0\n"demo.test_mean_of_many_or_none" = 0')
    assert "gives demo 5 points but each of its checks 0" in own.refused("release", "demo")


def test_a_public_and_a_hidden_check_of_one_name_are_two_checks(own):
    alone = own.grade(WRONG)["public"]
    hidden = "assignments/demo/test_hidden.py"
    own.edit(hidden, "_of_many_or_none", "")
    own.edit(hidden, "fmean(values) if values else 0", "student.call('demo_mean', values)")
    own.edit(hidden, "want, ", "student.expected(f'{count} values', want), ")
    own.edit(hidden, "(30, 0)", "(4, 9)")  # the public check also records "4 values"
    assert [row["score"] for row in own.grade().values()] == [6, 4]
    rows = own.grade("def demo_mean(values):\n    return sum(values[:4]) / (len(values) or 1)\n")
    assert [(row["score"], row["extra_data"]["check"]) for row in rows.values()] == [
        (6, "test_mean"),
        (0, "test_mean"),
    ]
    assert own.grade(WRONG)["public"] == alone
    for extra, shares in ("", [2, 2]), ('"demo.test_mean.hidden" = 3', [2, 3]):
        own.configure(f'[points]\n"demo.test_mean" = 2\n{extra}')
        assert [row["score"] for row in own.grade().values()] == shares


def test_a_release_passes_with_broken_checks_waived_and_counts_written_questions(own):
    own.edit("assignments/demo/test_public.py", '"demo_mean", values', '"demo_mean", vaules')
    own.edit("assignments/demo/test_hidden.py", "fmean(values)", "fmean(values) + 1")
    waived = 'waived = ["demo.test_mean", "demo.test_mean_of_many_or_none"]'
    own.configure(f'{waived}\n[written.q1]\ntitle = "Why?"\npoints = 5\nfiles = ["why.pdf"]')
    said = own.run("release", "demo")
    assert "the reference scores 10 of 10, and the stubs 10" in said
    assert "written questions add 5 points" in said
    with zipfile.ZipFile("dist/demo/demo-student.zip") as archive:
        assert b"why.pdf" in archive.read("handout.html")


def test_earlier_solutions_ship_in_place_of_stubs_and_stay_out_of_the_solutions_zip(own):
    own.run("new-part", "first")
    own.edit(
        "reference/first.py", "if not values:\n        return 0.0", "if values == []: return 0"
    )
    own.edit("assignments/demo/part.toml", "background =", 'builds_on = ["first"]\nbackground =')
    own.configure("earlier_solutions = true")
    own.run("release", "demo")
    with zipfile.ZipFile("dist/demo/demo-student.zip") as archive:
        assert archive.read("earlier/first.py").decode() == own.read("reference/first.py")
        assert archive.read("demo.py").decode() == own.read("student_template/demo.py")
        assert b"solutions are in `earlier/`" in archive.read("README.md")
    with zipfile.ZipFile("dist/demo/demo-solutions.zip") as archive:
        assert "first.py" not in archive.namelist()


def test_support_code_ships_only_if_it_is_used_or_listed(own):
    assert "rl_lab/contest.py" not in student_code("demo")
    own.edit(
        "assignments/demo/part.toml", "background =", 'support = ["rl_lab.contest"]\nbackground ='
    )
    assert "rl_lab/contest.py" in student_code("demo")


@pytest.mark.parametrize("helper", ["build.py", "jinja2/tools.py", "tqdm.py", "shelve.py"])
def test_a_helper_named_like_an_installed_package_is_the_one_imported(own, helper):
    write_files({helper: own.read("reference/demo.py").encode()}, Path("submission"))
    module = helper.removesuffix(".py").replace("/", ".")
    rows = own.grade(f"from {module} import demo_mean\n")
    assert [row["score"] for row in rows.values()] == [6, 4]


@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ("", ["visible", "after_published"]),
        ('policy.hidden_results = "after_due_date"', ["visible", "after_due_date"]),
        ('[visibility]\ndemo = "hidden"\n"demo.test_mean" = "visible"', ["visible", "hidden"]),
        ('[visibility]\ndemo = "visible"', ["visible", "visible"]),
    ],
)
def test_visibility(own, settings, shown):
    own.configure(settings)
    assert [row["visibility"] for row in own.grade().values()] == shown
    assert "checks/demo/test_hidden.py" not in student_code("demo")


@pytest.mark.parametrize(
    ("limit", "statement", "said"),
    [
        (
            "check_seconds = 0.1",
            "while len(values) > 9 and time.process_time() < 0.5: pass",
            "0.1 s",
        ),
        ("total_seconds = 1", "time.sleep(1.1 * (len(values) == 1))", "used all the time"),
        ("memory_mb = 32", "bytes(100_000_000)", "(?i)memory"),
    ],
)
def test_limits(own, limit, statement, said):
    demanding = after_first_doing(own, statement)
    assert own.grade(demanding)["hidden"]["status"] == "passed"
    own.configure(f"[limits]\n{limit}")
    row = own.grade(demanding)["hidden"]
    assert row["score"] == 0
    assert re.search(said, row["output"])


def test_a_new_seed_gives_new_hidden_inputs_and_tells_students_nothing(own):
    calls, shipped = [], []
    for seed in ("1", '"autumn"', "1"):
        own.configure(f"seed = {seed}")
        calls.append(re.search(r"demo_mean\(\[.*", own.grade(WRONG)["hidden"]["output"])[0])
        shipped.append(student_code("demo"))
    assert calls[0] == calls[2] != calls[1]
    assert shipped[0] == shipped[1]


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ("sead = 2", "sead"),
        ("seed = 1.5", "seed"),
        ("[limits]\ncheck_second = 2", "check_second"),
        ("[limits]\ncheck_seconds = 0", "check_seconds"),
        ("[limits]\nseed = 2", "seed"),
        ("[points]\ndmeo = 5", "dmeo"),
        ('[points]\n"demo.test_maen" = 5', "demo.test_maen"),
        ('[points]\ndemo = 5\n"demo.test_mean" = "3"', '["demo.test_mean"]'),
        ("[points]\ndemo = -1", '["demo"]'),
        ("[points]\ndemo.test_mean = 3", 'in quotes: "demo.test_mean"'),
        ('[visibility]\ndemo = "never"', '["demo"]'),
        ("[policy]\nsubmissions_per_day = 0", "submissions_per_day"),
        ("title = \u201cWeek 1\u201d", "curly quotes"),
        ("title = [", "end of document"),
    ],
)
def test_a_mistake_is_refused_with_its_file_and_name(own, settings, named):
    own.configure(settings)
    message = own.refused("release", "demo")
    assert "assignments/demo.toml" in message
    assert named in message
    assert not list(Path().glob("dist/*"))


def test_the_way_an_editor_saves_it_makes_no_difference(own):
    own.configure('title = "\u201cWeek 1\u201d"')
    clean, path = find_course().assignment("demo"), Path("assignments/demo.toml")
    text = own.read(path)
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert find_course().assignment("demo") == clean
    path.write_bytes(text.encode("utf-16"))
    assert "Save it again as UTF-8" in own.refused("release", "demo")


def test_the_manuals_assignment_is_cut_from_existing_parts(own, course):
    manual = course.text("docs/running-the-course.md")
    own.write("assignments/short.toml", re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    write_files(course.solution(course.part_alone("rtdp")), Path("work"))
    write_files(course.solution(course.part_alone("q_learning")), Path("work"))
    own.run("grade", "short", "work", "--out", "graded")
    results = json.loads(own.read("graded/results.json"))
    assert {row["tags"][0] for row in results["tests"] if row["max_score"]} == {
        "q_learning",
        "rtdp",
    }
    assert results["score"] == 100
    shipped = student_code("short")
    assert shipped["earlier/backups.py"] == course.read("student_template/backups.py")
    assert {"q_learning.py", "rtdp.py"} <= shipped.keys()
    assert not {"dyna_q.py", "backups.py", "rl_lab/plots/dyna_maze.py"} & shipped.keys()


def test_the_manual_lists_every_key(course):
    manual = course.text("docs/running-the-course.md")
    keys = [*AssignmentFile.__struct_fields__, *CheckLimits.__struct_fields__]
    assert [key for key in keys if not re.search(rf"\| `[\w.]*{key}[`.]", manual)] == []
