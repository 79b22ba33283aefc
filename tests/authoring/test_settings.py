"""An assignment's TOML: each key takes effect, and a wrong one is refused by name."""

import json
import re
from pathlib import Path

import pytest

from bellmark.course import AssignmentFile, find_course
from bellmark.grading.settings import CheckLimits
from bellmark.release.sources import write_files
from bellmark.release.stage import staged_bundle
from bellmark.release.student import code_files

WRONG = "def demo_mean(values):\n    return 12345.0\n"


def student_code(name):
    course = find_course()
    return code_files(course, course.assignment(name), staged_bundle(course, name))


def after_first_doing(own, statement):
    return f"import time\n{statement}\n" + own.read("reference/demo.py")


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
        ("check_seconds = 0.1", "while time.process_time() < 0.3: pass", "time"),
        ("total_seconds = 1", "time.sleep(1.1)", "used all the time"),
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
    manual = own.read("docs/running-the-course.md")
    own.write("assignments/short.toml", re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    write_files(course.solution(course.part_alone("rtdp")), Path("work"))
    write_files(course.solution(course.part_alone("q_learning")), Path("work"))
    own.run("grade", "short", "work", "--out", "graded")
    results = json.loads(own.read("graded/results.json"))
    assert {row["tags"][0] for row in results["tests"]} == {"q_learning", "rtdp"}
    assert results["score"] == 100
    shipped = student_code("short")
    assert shipped["earlier/backups.py"] == Path("student_template/backups.py").read_bytes()
    assert {"q_learning.py", "rtdp.py"} <= shipped.keys()
    assert not {"dyna_q.py", "checks/backups/test_public.py"} & shipped.keys()


def test_the_manual_lists_every_key(course):
    manual = course.text("docs/running-the-course.md")
    keys = [*AssignmentFile.__struct_fields__, *CheckLimits.__struct_fields__]
    assert [key for key in keys if not re.search(rf"\| `[\w.]*{key}[`.]", manual)] == []
