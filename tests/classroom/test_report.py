import re
from dataclasses import replace
from html import unescape

import pytest

from bellmark.kit.judging.manifest import Written
from tests.classroom.stand_in import MANIFEST, STUB

MARKUP = "</pre></title><img src=x onerror='document.title=1'><script>document.title=2</script>"


@pytest.fixture
def page(desk, browser):
    def export(source_of_b):
        return desk.gradescope(
            (MARKUP, f"wrong:2 {MARKUP}", {":score": 60.0}),
            ("Student B", source_of_b, {":score": 5.0}),
            ("Student Ç", "odd", {":score": 40.0}),
            ("Student D", "fault", {":score": 50.0}),
            ("Student E", STUB, {}),
            ("Student F", "wrong:2", {}),
        )

    desk.grade(export("right"))
    desk.folder({"submission_5/rtdp.py": "wrong:1"})
    (desk.home / "export/submission_1/rtdp.py").write_text("wrong:3")
    desk.grade(desk.home / "export")
    with browser.new_page(viewport={"width": 390, "height": 800}) as page:
        page.requested = []
        page.on("request", lambda request: page.requested.append(request.url))
        page.goto((desk.out / "report.html").as_uri())
        yield page


def rows_of(page, section):
    return page.eval_on_selector_all(
        f"#{section} tbody tr", "rows => rows.map(r => [...r.cells].map(c => c.textContent))"
    )


def lists_of(page, section):
    """Each line's count and text, and the students under it."""
    return page.eval_on_selector_all(
        f"#{section} details",
        "all => all.map(d => [...d.querySelectorAll('.count, .grow, a')].map(e => e.textContent))",
    )


def found(page):
    return page.locator("#students .name:visible").all_inner_texts()


def test_the_report_in_a_browser(page):
    assert page.requested == [page.url]
    assert page.title() == "Homework 1: class report"
    assert page.locator("img").count() == 0
    assert "5 of 6 students have a final score. Mean 38, median 40" in page.inner_text("#headline")
    assert "".join(page.locator(".histogram b").all_inner_texts()) == "20001010010"
    fault, drop, stubs = rows_of(page, "attention")
    assert fault[:2] == ["Student D", "grader_fault"]
    assert drop[0] == "Student B" and "Down 100 points from the last run." in drop[2]
    assert stubs == ["Student E", "0", "Not started: backups.py, rtdp.py.One of the lowest scores."]
    assert rows_of(page, "changes") == [
        ["Student B", "100", "0", "-100"],
        ["Student F", "60", "90", "+30"],
    ]
    assert rows_of(page, "export") == [["Student B", "5", "0", "-5"]]
    assert lists_of(page, "mistakes") == [
        ["3 of 5", "You got <sign> wrong. sign", MARKUP, "Student B", "Student F"],
        ["2 of 5", "You got <hidden-slip> wrong. hidden-slip", MARKUP, "Student B"],
        ["1 of 5", "You got <ties> wrong. ties", "Student B"],
        ["2 of 5", "Lost points with no mistake named.", "Student E", "Student Ç"],
    ]
    assert [(line[0], line[1][:3], len(line) - 2) for line in lists_of(page, "checks")] == [
        ("4 of 5", "1.1", 4),
        ("3 of 5", "1.2", 3),
        ("3 of 5", "2.1", 3),
    ]

    searches = {"c student": "Ç", "grader fault": "D", "not started": "E"}
    for text, letter in searches.items():
        page.fill("#find", text)
        assert found(page) == [f"Student {letter}"]
    page.fill("#find", "graded")
    assert len(found(page)) == 5
    page.fill("#find", "nobody")
    assert page.inner_text("#found") == "No student matches."
    page.fill("#find", "f  graded student")
    page.click("#changes a >> nth=0")
    assert " ".join(page.inner_text("#student-Student_B .entry").split()).startswith(
        "0 of 100 Backups 0 / 40 RTDP 0 / 60 -100 since the last run, which gave 100. "
        "-5 against the export, which has 5."
    )
    assert page.inner_text("#student-Student_B .marked") == "wrong:3"
    page.click("#student-Student_B .note a >> nth=1")
    assert page.inner_text("#student-Student_B .check[open] .tag") == "hidden"
    page.go_back()
    page.go_back()
    assert found(page) == ["Student F"]
    page.click("#student-Student_F summary")
    page.click("#student-Student_F >> text=their feedback page")
    page.go_back()
    assert found(page) == ["Student F"]

    page.fill("#find", "student")
    page.select_option("#order", label="highest score")
    assert [name[-1] for name in found(page)] == list("FÇBED")
    page.fill("#find", "")
    page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
    widest = "all => Math.max(...all.map(one => one.getBoundingClientRect().right))"
    assert page.eval_on_selector_all("body *", widest) <= 390


def notes(desk):
    """Under "To look at", by student."""
    section = desk.text("report.html").partition('id="attention"')[2].partition("</section>")[0]
    rows = re.findall(r"<bdi>(.*?)</bdi>(.*?)</tr>", section, re.DOTALL)
    return {name: list(map(unescape, re.findall("<div>(.*?)</div>", row))) for name, row in rows}


def test_unmarked_and_missing_answers_are_to_look_at(desk):
    desk.assign(written=[Written("q1", "Why?", 10, ["answers.pdf"])])
    packed = desk.zip({"hw/rtdp.py": "right b", "hw/Answers (1).PDF": ""}).read_bytes()
    files = {"A/rtdp.py": "right a", "A/answers.pdf": "", "B.zip": packed}
    files |= {"C/rtdp.py": "right c", "C/answers.docx": ""}
    marks = desk.folder({"marks.csv": "name,q1\nA,5\nC,0"}, "staff") / "marks.csv"
    desk.grade(desk.folder(files), adjust=marks)
    assert notes(desk) == {"C": ["answers.pdf is missing."], "B": ["Unmarked: q1."]}
    report = desk.text("report.html")
    assert "2 of 3 students have a final score." in report
    assert report.count('<span class="tag">unmarked</span>') == 1


def test_copies_crashes_and_low_scores_are_to_look_at_but_a_group_is_no_copy(desk):
    sources = {"A": "right\n", "B": "right\r\n", "C": "crash", "D": "odd", "E": "wrong:1"}
    export = desk.gradescope(
        *[(name, source, {}) for name, source in sources.items()],
        ("", "right together", {":submitters": [{":name": "F"}, {":name": "G"}]}),
    )
    desk.grade(export)
    assert notes(desk) == {
        "A": ["Identical to the submission of B."],
        "B": ["Identical to the submission of A."],
        "C": ['One error cost 60 points. g: It fails "Third".', "One of the lowest scores."],
        "D": ["One of the lowest scores."],
        "E": ["One of the lowest scores."],
    }


def test_an_id_in_the_answers_must_be_a_submitter_s_own(desk):
    group = [{":name": "D", ":sid": "4"}, {":name": "E", ":email": "e@example.edu"}]
    export = desk.gradescope(
        ("A", "right a id=1", {"sid": "1"}),
        ("B", "right b id= 1", {"sid": "2"}),
        ("C", "right id=unknown to the export", {}),
        ("", "right id=E@example.edu", {":submitters": group}),
    )
    desk.grade(export)
    assert notes(desk) == {
        "A": ['The id "1" is also in the answers of B.'],
        "B": [
            'The id "1" is also in the answers of A.',
            'The answers are for the id "1". Is it theirs?',
        ],
    }


def test_canvas_s_own_ids_and_groups_raise_no_suspicion_and_its_gradebook_gives_real_ids(desk):
    group = dict.fromkeys(["a_101_9001_rtdp.py", "b_102_9001_rtdp.py"], "right id=s2")
    export = desk.folder(group | {"c_103_9002_rtdp.py": "right id=s9"})
    desk.grade(export)
    assert notes(desk) == {}
    rows = ["Student,ID,SIS User ID,Section,hw1 (7)", "a,101,s1,,", "b,102,s2,,", "c,103,s3,,"]
    desk.grade(export, gradebook=desk.folder({"lms.csv": "\n".join(rows)}, "staff") / "lms.csv")
    assert notes(desk) == {"c": ['The answers are for the id "s9". Is it theirs?']}


def test_a_long_list_says_how_many_more_it_has(desk, browser):
    desk.grade(desk.folder({f"s{number}/rtdp.py": "right" for number in range(12)}))
    with browser.new_page() as page:
        page.goto((desk.out / "report.html").as_uri())
        assert page.locator("#attention tbody tr:visible").count() == 10
        page.click("text=Show all 12 students")
        assert page.locator("#attention tbody tr:visible").count() == 12


def test_earlier_homework_that_was_left_out_is_no_failure(desk):
    earlier = replace(MANIFEST.checks[0], points=0, title="Earlier")
    desk.assign(parts=MANIFEST.parts[1:], checks=[earlier, MANIFEST.checks[2]])
    desk.grade(desk.folder({"A/rtdp.py": "unwritten", "B/rtdp.py": "wrong:1"}))
    for name in "AB":
        assert "What the checks saw: 1 failed" in desk.text(f"feedback/{name}.html")
    assert re.search(r">1 of 2<.*\n.*Earlier", desk.text("report.html"))


def test_a_waived_check_is_shown_as_such(desk):
    desk.assign(checks=[replace(MANIFEST.checks[0], waived=True), *MANIFEST.checks[1:]])
    desk.grade(desk.gradescope(("A", "wrong:1", {})))
    for path in ("report.html", "feedback/A.html"):
        assert 'First <span class="tag">waived</span>' in desk.text(path)


def test_a_class_in_which_nobody_has_a_score_still_gets_its_report(desk):
    desk.grade(desk.gradescope(("Student A", "fault", {})))
    assert "Nobody has a score." in desk.text("report.html")
