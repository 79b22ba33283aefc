import json

import pytest
import xlsxwriter

from bellmark.errors import UserError
from bellmark.kit.judging.manifest import Written
from bellmark.policy import Late

QUESTION = Written("q1", "Why it converges", 10, ["answers.pdf"])
PLAIN = "id,q1,correction,reason,days late\n007,7.5,-2,Shared code,2\n8,10,,,excused\n"


@pytest.fixture
def export(desk):
    desk.assign(Late(percent_per_day=10), written=[QUESTION])
    return desk.gradescope(
        ("Étudiante A", "wrong:1", {"sid": "007", "email": "a@example.edu"}),
        ("Student B", "right", {"sid": "8", "email": "b@example.edu"}),
        ("Student C", "right", {"sid": "9"}),
        ("Student C", "right", {"sid": "10"}),
    )


def adjusted(desk, export, content, **options):
    return desk.grade(export, adjust=desk.folder({"a.csv": content}, ".") / "a.csv", **options)


def scores(rows):
    return {row["id"]: row["score"] for row in rows}


def test_adjustments_reach_the_table_and_the_page(desk, export, capsys):
    rows = adjusted(desk, export, PLAIN, published=True)
    assert scores(rows) == {"007": "76", "8": "110", "9": "100", "10": "100"}  # 97.5 * 0.8 - 2
    assert list(rows[-1].items())[7:] == [
        *[("late", "yes"), ("days_late", "2"), ("excused", ""), ("late_penalty_percent", "20")],
        *[("q1", "7.5"), ("correction", "-2"), ("reason", "Shared code")],
    ]
    page = desk.text("feedback/Étudiante_A_007.html")
    assert all(text in page for text in ["76 of 110", "7.5 / 10", "-20%", "Correction: Shared"])
    assert "not marked yet" in desk.text("feedback/Student_C_9.html")
    assert "not all marked for Student C, Student C." in capsys.readouterr().out
    assert adjusted(desk, export, (desk.out / "grades.csv").read_bytes()) == rows
    desk.grade(export)
    assert "NO adjustments. An earlier run used --adjust a.csv." in capsys.readouterr().out


@pytest.mark.parametrize(
    "content",
    [
        "sep=;\r\nMarks\r\n\r\nSID;Q1 (10 pts);Adjustment;Reason;Late days\r\n"
        "7;7,5;\u22122;x;1,2\r\n;;;;\r\n8.0;10/10;-;;EX\r\nAverage;8,75;;;\r\n",
        "E-mail\tWhy it converges\tcorrection\treason\tlate\texcused\n"
        "A@Example.edu \t7.5\t(2)\tx\t2 days\tno\nb@example.edu\t10\t\t\t3\tYes".encode("utf-16"),
        '\ufeffStudent,q1,correction,reason,days_late\n"A, Etudiante",7.5,-2,x,2\nbstudent,10\n',
        "First name,Last name,q1,correction,reason,days late,TA\n"
        "étudiante,a,7.5,-2,x,2,T\nStudent,B,10,,,0,T\nDid not,Submit,,,,,T\n",
    ],
)
def test_a_file_as_staff_save_it(desk, export, content):
    assert scores(adjusted(desk, export, content)) == {
        "007": "76",
        "8": "110",
        "9": "100",
        "10": "100",
    }


def test_a_workbook_with_a_sheet_for_each_assignment(desk, export):
    with xlsxwriter.Workbook(desk.home / "a.xlsx") as book:
        for name, mark in [("hw0", 1), ("HW 1", 7.5)]:
            sheet = book.add_worksheet(name)
            sheet.write_row("B3", ["id", "q1"])
            sheet.write_row("B4", [7, mark])
    assert scores(desk.grade(export, adjust=desk.home / "a.xlsx"))["007"] == "97.5"


def test_a_formula_that_failed_is_not_an_empty_cell(desk, export):
    with xlsxwriter.Workbook(desk.home / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["id", "days late"])
        sheet.write("A2", 7)
        sheet.write_formula("B2", "=1/0", None, "#DIV/0!")
    with pytest.raises(UserError, match="Row 2 has '#DIV/0!' for days late"):
        desk.grade(export, adjust=desk.home / "a.xlsx")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,q1\n8,1\n99,1\n77,0", r"Row 3 \(99\) matches nobody.*\n.*Row 4 \(77\)"),
        ("name,id,q1\nStudent B,99,1", "matches nobody: the export has 8"),
        ("name,id,q1\nStudent B,9,1", "one student in one cell and another"),
        ("name,q1\nStudent C,1", "matches Student_C_10, Student_C_9"),
        ("id,q1\n8,1\n08,2", "Row 3 is about Student B, as row 2 is"),
        ("id,q1\n8,11", "out of 10"),
        ("id,q1\n8,4/5", "plain number"),
        ("id,q1\n8,nan", "plain number"),
        ("id,q1\n8,7,5", "more cells than the header"),
        ("id,correction\n8,2", "no reason"),
        ("id,days late\n8,-1", "for days late"),
        ("id,excused\n8,maybe", "Write yes"),
        ("id,q1,corection\n8,1,2", "'corection'"),
        ("id,q1,Q1\n8,1,2", "two columns"),
        ("id,points\n8,1", "no row of headings"),
        ("name,q1\nÉtudiante A,1".encode("cp1252"), "CSV UTF-8"),
        (b"PK\x03\x04 cut off", "cannot be read as a workbook"),
    ],
)
def test_a_doubtful_file_stops_the_run_before_any_grading(desk, export, content, message):
    with pytest.raises(UserError, match=message):
        adjusted(desk, export, content)
    assert not desk.out.exists()


def test_the_penalties_that_gradescope_recorded_survive_unless_staff_change_them(desk):
    def late(key="late", **more):
        facts = {"due_date": "2024-03-01T23:00:00-08:00", "days": 2, "percent": 30.0, **more}
        return {":results": {"extra_data": {"status": "graded", key: facts}}}

    export = desk.gradescope(
        ("A", "wrong:1", late(score_before=60) | {":score": 42.0}),
        ("B", "right", late("late_if_graded")),
        ("C", "right", {":results": {"score": 0, "output": "Your submission timed out."}}),
    )
    assert [row["score"] for row in desk.grade(export)] == ["63", "70", "100"]
    results = json.loads(desk.text("results/A/results.json"))
    assert (results["score"], results["extra_data"]["late"]["score_before"]) == (63, 90)
    with pytest.raises(UserError, match=r"Add \[policy.late\]"):
        adjusted(desk, export, "name,days late\nB,1")
    desk.assign(Late(percent_per_day=10))
    rows = adjusted(desk, export, "name,days late\nA,excused\nB,1")
    assert [row["score"] for row in rows] == ["90", "90", "100"]
    assert desk.text("report.html").count("any lateness is unknown") == 2  # both about C
    assert [row["score"] for row in desk.grade(export)] == ["63", "70", "100"]


def test_canvas_s_late_policy_and_ours_are_never_both_applied(desk):
    desk.assign(Late(percent_per_day=10))
    export = desk.folder({"a_LATE_101_9001_rtdp.py": "right", "b_102_9002_rtdp.py": "right"})
    assert [row["late"] + row["score"] for row in desk.grade(export)] == ["yes100", "100"]
    days = "id,days late\n101,1\n102,2"
    with pytest.raises(UserError, match="--canvas-late-policy on"):
        adjusted(desk, export, days)
    for deducts, expected in [(True, ["100", "100", "80"]), (False, ["100", "90", "80"])]:
        adjusted(desk, export, days, canvas_deducts=deducts)
        assert [row["Homework 1"] for row in desk.table("canvas.csv")] == expected


def test_canvas_gets_a_total_only_once_the_written_questions_are_marked(desk):
    desk.assign(written=[QUESTION])
    export = desk.folder({"a_101_9001_rtdp.py": "right", "b_102_9002_rtdp.py": "right"})
    adjusted(desk, export, "id,q1\n102,0")
    assert [(row["ID"], row["Homework 1"]) for row in desk.table("canvas.csv")] == [
        ("", "110"),
        ("102", "100"),
    ]
