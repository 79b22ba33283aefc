import codecs

import openpyxl

from tests.classroom.stand_in import STUB


def test_names_stay_text_in_a_spreadsheet(desk):
    names = ["=1+1", " \t+1", "-1", "@SUM(A1)", "\uff1d1", 'Ü, "B"\n=C']
    rows = desk.grade(desk.gradescope(*[(name, "right", {"sid": "=A1"}) for name in names]))
    expected = ["'+1", "'-1", "'=1+1", "'@SUM(A1)", 'Ü, "B" =C', "'\uff1d1"]
    assert [(row["name"], row["id"]) for row in rows] == [(name, "'=A1") for name in expected]
    assert (desk.out / "grades.csv").read_bytes().startswith(codecs.BOM_UTF8)


def test_the_workbook_keeps_ids_as_text_and_scores_as_numbers(desk):
    desk.grade(desk.gradescope(("=1+1", "wrong:1", {"sid": "007"})))
    cells = openpyxl.load_workbook(desk.out / "grades.xlsx").active[2][:4]
    assert [cell.value for cell in cells] == ["=1+1", "007", None, 90]
    assert cells[0].data_type == "s"


def test_sources_hold_each_submission_s_own_code_under_the_usual_names(desk):
    work = {"hw1/RTDP (1).py": "right\nimport aid", "hw1/aid.py": "x", "hw1/backups.py": STUB}
    group = "submission_1:\n  :submitters:\n  - :name: A\n  - :name: B\n"
    files = {"submission_1/hw1.zip": desk.zip(work | {"hw1/data.json": "{}"}).read_bytes()}
    desk.grade(desk.folder(files | {"submission_metadata.yml": group}))
    sources = {path: data for path, data in desk.files().items() if path.startswith("sources")}
    assert sources == {"sources/A/rtdp.py": b"right\nimport aid", "sources/A/aid.py": b"x"}


def test_every_student_gets_a_folder_of_their_own_with_a_safe_name(desk):
    names = ["../../x", "a/b", "A B", "a b", "", "CON", "*", "学" * 300]
    desk.grade(desk.gradescope(*[(name, "right", {}) for name in names]))
    folders = {path.parent.name for path in desk.home.rglob("results.json")}
    assert folders == {"x", "a_b", "A_B-2", "a_b-3", "submission_4", "CON-2", "student", "学" * 40}
