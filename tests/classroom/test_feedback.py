import io
import re
import zipfile
from dataclasses import replace

import pytest

from bellmark.classroom.pages import feedback_page
from bellmark.classroom.records import Adjustment, Grade, Person, Submission
from bellmark.kit.judging.manifest import Written
from bellmark.policy import Late
from tests.classroom.stand_in import MANIFEST


def pages(desk, visibility, **options):
    """Of two students who differ only in how the second check goes, under one name."""
    first, second, third = MANIFEST.checks
    desk.assign(checks=[first, replace(second, visibility=visibility), third])
    found = []
    for source in ("wrong:1", "wrong:2"):
        desk.grade(desk.folder({"A/rtdp.py": source, "Other/rtdp.py": "right"}), **options)
        found.append(desk.text("feedback/A.html").replace(source, ""))
    return found


@pytest.mark.parametrize(
    ("visibility", "published"),
    [("after_published", False), ("after_due_date", False), ("hidden", False), ("hidden", True)],
)
def test_a_page_does_not_depend_on_a_check_that_the_student_may_not_see(
    desk, visibility, published
):
    passing, failing = pages(desk, visibility, published=published)
    assert passing == failing
    assert "60 of 70 on the checks shown here" in passing
    assert "Second" not in passing


@pytest.mark.parametrize(
    ("visibility", "published"), [("after_published", True), ("visible", False)]
)
def test_a_page_with_every_check_has_the_total_and_every_mistake(desk, visibility, published):
    _, page = pages(desk, visibility, published=published)
    assert "60 of 100" in page
    assert "You got &lt;hidden-slip&gt; wrong." in page
    assert not re.search(r'Other<|Other |href="[^#]|src=|<script', page)


def test_a_check_that_only_staff_see_stays_out_of_a_published_page_that_still_adds_up(desk):
    first, second, third = MANIFEST.checks
    desk.assign(checks=[first, second, replace(third, visibility="hidden")])
    found = []
    for source in ("wrong:2", "wrong:3"):
        desk.grade(desk.folder({"A/rtdp.py": source}), published=True)
        found.append(desk.text("feedback/A.html").replace(source, ""))
    assert found[0] == found[1]
    assert "0 of 40 on the checks shown here" in found[0]
    assert re.findall(r'<b class="lost">(.*?)<', found[0]) == ["-10", "-30"]


def test_points_lost_with_no_mistake_named_are_listed_too(desk):
    desk.grade(desk.folder({"A/rtdp.py": "odd"}))
    listed = desk.text("feedback/A.html").partition("<h2>What went wrong")[2]
    assert "-60</b> g: It fails &#34;Third&#34;." in listed


def test_points_that_the_last_row_gives_back_count_and_show_only_once_published(desk):
    export = desk.folder({"A/rtdp.py": "refund"})
    assert desk.grade(export)[0]["score"] == "100"
    assert "60 of 70 on the checks shown here" in desk.text("feedback/A.html")
    desk.grade(export, published=True)
    assert re.search(r"(?s)100 of 100.*30 / 40.*Given back.*>\+10<", desk.text("feedback/A.html"))


def test_a_comment_on_a_written_mark_is_shown_as_text():
    student = Person("A")
    marks = Adjustment({"q1": 5}, comments={"q1": "<b>Close</b>"})
    grade = Grade(student, Submission("A", None, [student]), "A", marks)
    manifest = replace(MANIFEST, written=[Written("q1", "Why?", 10, [])])
    assert b"&lt;b&gt;Close&lt;/b&gt;" in feedback_page(grade, manifest, published=False)


def test_the_page_in_a_browser(desk, browser):
    desk.assign(Late(percent_per_day=10), written=[Written("q1", "Why?", 10, [])])
    lines = ["wrong:2", *(f"line{n} = '<img src=x>\f'" for n in range(2, 100))]
    marks = "name,q1,days late,correction,reason\nA,6.5,1,2,Unclear"
    desk.grade(
        desk.folder({"A/rtdp.py": "\r\n".join(lines)}),
        adjust=desk.folder({"marks.csv": marks}, "staff") / "marks.csv",
        published=True,
    )
    with browser.new_page(viewport={"width": 390, "height": 800}) as page:
        page.goto((desk.out / "feedback/A.html").as_uri())
        assert " ".join(page.inner_text(".parts").split()) == (
            "Backups 0 / 40 RTDP 60 / 60 Why? written 6.5 / 10 Subtotal 66.5 "
            "Late by 1 day: -10% of 66.5 -6.65 Correction: Unclear +2 Total 61.85"
        )
        assert page.inner_text(".marked").startswith("line50 = '<img src=x>")
        assert page.locator(".marked ~ .note").all_inner_texts() == [
            "-10 f: You got <sign> wrong. Line 50. See 1.1.",
            "-30 f: You got <hidden-slip> wrong. Line 50. See 1.2.",
        ]
        assert [page.locator(css).count() for css in (".line:visible", ".line")] == [7, 99]
        width, height = page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]")
        assert width <= 390 and height < 1200
        page.click(".note a >> nth=1")
        assert page.inner_text(".check[open] pre").startswith("Second: wrong:2")
        page.emulate_media(color_scheme="dark")
        assert page.evaluate("getComputedStyle(document.body).color") == "rgb(230, 230, 230)"


def test_the_zip_has_the_names_that_canvas_looks_for(desk, capsys):
    files = {
        "team_2_LATE_1101_9001_rtdp.py": "right",
        "b_1102_9002_rtdp.py": "wrong:3",
        "b_1102_9003_hw1.zip": desk.zip({"rtdp.py": "wrong:1"}).read_bytes(),
        "anon_aB3xZ_9004_rtdp.py": "right",
        "c_1103_9005_rtdp.py": "fault",
        "d_1104_text.html": "",
    }
    desk.grade(desk.folder(files))
    with zipfile.ZipFile(desk.out / "feedback.zip") as archive:
        assert archive.namelist() == [
            "anon_aB3xZ_9004_feedback.html",
            "b_1102_9003_feedback.zip",
            "team2_1101_9001_feedback.html",
        ]
        inner = zipfile.ZipFile(io.BytesIO(archive.read("b_1102_9003_feedback.zip")))
    assert inner.read("feedback.html") == (desk.out / "feedback/b_1102.html").read_bytes()
    assert "no file of theirs to comment on: d." in capsys.readouterr().out
