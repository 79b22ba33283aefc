import codecs
import zipfile
from xml.etree import ElementTree

import pytest
import yaml

MARKUP = "</pre></title><img src=x onerror='document.title=1'><script>document.title=2</script>"


def export_of(desk, *entries):
    """Each entry is a name, its rtdp.py, and any other fields for the metadata."""
    metadata, files = {}, {}
    for number, (name, source, fields) in enumerate(entries):
        submitter = {":name": name, ":sid": fields.pop("sid", None)}
        metadata[f"submission_{number}"] = {":submitters": [submitter], **fields}
        files[f"submission_{number}/rtdp.py"] = source
    return desk.folder(files | {"submission_metadata.yml": yaml.dump(metadata)})


def test_names_stay_text_in_a_spreadsheet(desk):
    names = ["=1+1", " \t+1", "-1", "@SUM(A1)", "\uff1d1", 'Ü, "B"\n=C']
    rows = desk.grade(export_of(desk, *[(name, "right", {"sid": "=A1"}) for name in names]))
    expected = ["'+1", "'-1", "'=1+1", "'@SUM(A1)", 'Ü, "B" =C', "'\uff1d1"]
    assert [(row["name"], row["id"]) for row in rows] == [(name, "'=A1") for name in expected]
    assert (desk.out / "grades.csv").read_bytes().startswith(codecs.BOM_UTF8)


def test_the_workbook_keeps_ids_as_text_and_scores_as_numbers(desk):
    desk.grade(export_of(desk, ("=1+1", "wrong:1", {"sid": "007"})))
    with zipfile.ZipFile(desk.out / "grades.xlsx") as book:
        sheet = ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml"))
    cells = {c.get("r"): (c.get("t"), "".join(c.itertext())) for c in sheet.findall(".//{*}c")}
    assert cells["A2"] == ("inlineStr", "=1+1")
    assert cells["B2"] == ("inlineStr", "007")
    assert cells["D2"] == (None, "90")


def test_every_student_gets_a_folder_of_their_own_with_a_safe_name(desk):
    names = ["../../x", "a/b", "A B", "a b", "", "CON", "*", "学" * 300]
    desk.grade(export_of(desk, *[(name, "right", {}) for name in names]))
    folders = {path.parent.name for path in desk.home.rglob("results.json")}
    assert folders == {"x", "a_b", "A_B-2", "a_b-3", "submission_4", "CON-2", "student", "学" * 40}


@pytest.fixture
def page(desk, browser):
    late = {"extra_data": {"status": "graded", "late": {"percent": 10, "score_before": 100}}}
    desk.grade(
        export_of(
            desk,
            (MARKUP, f"wrong:2 {MARKUP}", {":score": 60.0}),
            ("Student B", "wrong:3", {":score": 12.5}),
            ("Student Ç", "right", {":score": 90.0, ":results": late}),
            ("Student D", "fault", {":score": 50.0}),
        )
    )
    with browser.new_page() as page:
        page.requested = []
        page.on("request", lambda request: page.requested.append(request.url))
        page.goto((desk.out / "report.html").as_uri())
        yield page


def rows_of(page, section):
    return page.eval_on_selector_all(
        f"#{section} tbody tr", "rows => rows.map(r => [...r.cells].map(c => c.textContent))"
    )


def test_the_report_in_a_browser(page):
    assert page.requested == [page.url]
    assert page.title() == "Homework 1: class report"
    assert page.locator("img").count() == 0
    assert "3 of 4 students have a score. Mean 53.3, median 60" in page.inner_text("#headline")
    assert "".join(page.locator(".histogram b").all_inner_texts()) == "10000010001"
    assert [row[:2] for row in rows_of(page, "attention")] == [
        ["Student D", "grader_fault"],
        ["Student B", "graded"],
    ]
    assert [row[:3] for row in rows_of(page, "checks")] == [
        ["1.1  First", "1 of 3", "33%"],
        ["1.2  Second hidden", "1 of 3", "33%"],
        ["2.1  Third", "2 of 3", "66%"],
    ]

    lower, higher = rows_of(page, "changes")
    assert lower == ["Student B", "12.5", "0", "-12.5", ""]
    assert higher[:4] == ["Student Ç", "90", "100", "+10"]
    assert "100 less a late penalty of 10%" in higher[4]

    common, rare = page.locator("#misconceptions details").all()
    assert common.locator(".count").inner_text() == "2 of 3"  # each of them failed two checks by it
    assert "You got the <sign> wrong." in common.inner_text()
    assert common.locator("a").all_inner_texts() == [MARKUP, "Student B"]
    assert rare.locator("a").all_inner_texts() == ["Student B"]

    page.fill("#find", "student c")
    assert page.locator("#students .name:visible").all_inner_texts() == ["Student Ç"]
    common.locator("a").first.click()
    assert page.locator("#students pre:visible").all_inner_texts() == [f"wrong:2 {MARKUP}"] * 3


def test_a_class_in_which_nobody_has_a_score_still_gets_its_report(desk):
    desk.grade(export_of(desk, ("Student A", "fault", {})))
    assert "Nobody has a score." in (desk.out / "report.html").read_text(encoding="utf-8")
