import json
import zipfile

import openpyxl
import pytest
import xlsxwriter
import xlwt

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


@pytest.mark.parametrize(
    ("heading", "cell", "days"),
    [
        ("Lateness (hours)", "5", "1"),
        ("Hours late", "25 h", "2"),
        ("Late hours", "25", "2"),
        ("hrs late", "5", "1"),
        ("Lateness in minutes", "30", "1"),
        ("late (min)", "1445", "1"),
        ("Lateness (H:M:S)", "49:00:00", "3"),
        ("Lateness (H:M:S)", "00:09:59", ""),
        ("Lateness (days)", "0.001", "1"),
    ],
)
def test_lateness_is_read_in_its_unit(desk, export, heading, cell, days):
    desk.assign(Late(percent_per_day=10, grace_minutes=10))
    rows = adjusted(desk, export, f"id,{heading}\n8,{cell}")
    assert [row["days_late"] for row in rows if row["id"] == "8"] == [days]


@pytest.mark.parametrize(
    "content",
    [
        "First Name,Last Name,SID,Email,Total Score,Max Points,Status,Lateness (H:M:S),"
        "1: Autograder (100.0 pts),2: q1 (10.0 pts)\n"
        "Student,B,8,b@example.edu,107.5,110.0,Graded,00:00:00,100.0,7.5\n"
        "Did not,Submit,99,d@example.edu,,110.0,Missing,00:00:00\n",
        "Student,ID,SIS User ID,SIS Login ID,Section,q1 (551),Current Score\n"
        ",,,,,Manual Posting,\n    Points Possible,,,,,10.00,(read only)\n"
        '"B, Student",1102,8,b,A,7.50,75\n"Student, Test",1199,,abc,A,,\n',
        "Student,ID,Section,q1 (551),Midterm corrections (552),Late work quiz (553)\n"
        "Points Possible,,,10,5,5\nStudent B,8,A,7.5,3,3\n",
        "id,q1,correction (+/-)\n8,7.5,\n",
        "Username,Student ID,q1 [Total Pts: 10 Score] |551\nb,8,7.50\n",
        "OrgDefinedId,q1 Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n#8,7.5,#\n",
    ],
)
def test_marks_as_other_systems_export_them(desk, export, content):
    assert scores(adjusted(desk, export, content))["8"] == "107.5"


@pytest.mark.parametrize("rows", ["Sum,Student,7\nTotal,,7", "Sum,Student,7\nSum,,7"])
def test_a_student_called_sum_is_not_a_row_of_totals(desk, rows):
    desk.assign(written=[QUESTION])
    export = desk.folder({"Student Sum/rtdp.py": "right", "Mean/rtdp.py": "right"})
    graded = adjusted(desk, export, f"Last name,First name,q1\n{rows}\nMean,,3")
    assert [row["score"] for row in graded] == ["103", "107"]


@pytest.mark.parametrize("name", ["Max Sum", "Sum, Max"])
def test_a_label_that_is_the_surname_of_a_student_with_no_row_is_refused(desk, name):
    with pytest.raises(UserError, match=f":\n  Row 3 may be totals, or about {name}"):
        adjusted(desk, desk.folder({f"{name}/rtdp.py": "right"}), "name,days late\nMax,2\nSum,2")


def test_a_column_without_a_heading_is_named(desk, export, capsys):
    adjusted(desk, export, "id,,q1,\n8,,7,Good")
    assert "not used: number 4, which has no heading." in capsys.readouterr().out


def test_a_comment_keeps_its_lines(desk, export):
    rows = adjusted(desk, export, 'id,q1,q1 comment\n8,7,"- One\r\n\r\n- Two "')
    assert "<blockquote>- One\n\n- Two</blockquote>" in desk.text("feedback/Student_B_8.html")
    assert adjusted(desk, export, (desk.out / "grades.csv").read_bytes()) == rows


def test_a_student_who_is_struck_out(desk, export):
    book = openpyxl.load_workbook(path := workbook(desk.home / "a.xlsx", 2))
    book.active["A2"].font = openpyxl.styles.Font(strike=True)
    book.save(path)
    with pytest.raises(UserError, match="Row 2 has a cell under 'id' that is struck through"):
        desk.grade(export, adjust=path)


@pytest.mark.parametrize(
    "heading", ["q1 comment", "Q1 (feedback)", "Comment on Q1", "Comments", "reason"]
)
def test_a_comment_on_a_mark_reaches_the_page(desk, export, heading):
    rows = adjusted(desk, export, f"id,q1,{heading}\n8,7,Why <b>this</b> bound?")
    assert "Why &lt;b&gt;this&lt;/b&gt; bound?" in desk.text("feedback/Student_B_8.html")
    assert adjusted(desk, export, (desk.out / "grades.csv").read_bytes()) == rows


def test_a_title_with_brackets_is_a_heading(desk, export):
    desk.assign(written=[Written("q1", "Why TD(0) converges", 10, [])])
    content = "id,Why TD(0) converges (10 pts),Why TD(0) converges comment\n8,7,Good"
    assert scores(adjusted(desk, export, content))["8"] == "107"


def test_a_comment_must_say_which_of_several_questions_it_is_on(desk, export):
    desk.assign(written=[QUESTION, Written("q2", "Another", 5, [])])
    for heading in ("comments", "reason"):
        with pytest.raises(UserError, match=r"comment q1|q1 comment"):
            adjusted(desk, export, f"id,q1,q2,{heading}\n8,1,2,Good")
    assert scores(adjusted(desk, export, "id,q1,q1 comment\n8,1,Good"))["8"] == "101"


def workbook(path, value, number_format="General", *, hidden=False, struck=False, merged=False):
    """Student 8's correction is `value`. If it is merged, it covers student 9's cell too."""
    rows = [["id", "reason", "correction"], [8, "x", value], [9, "x"]]
    if path.suffix == ".xls":
        book = xlwt.Workbook()
        sheet = book.add_sheet("marks", cell_overwrite_ok=True)
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                sheet.write(number, column, cell)
        style = xlwt.easyxf(f"font: struck_out {struck}", num_format_str=number_format)
        sheet.write_merge(1, 1 + merged, 2, 2, value, style)
        sheet.row(1).hidden = hidden
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.active["C2"].number_format = number_format
        book.active["C2"].font = openpyxl.styles.Font(strike=struck)
        book.active.row_dimensions[2].hidden = hidden
        book.active.merge_cells(f"C2:C{2 + merged}")
    book.save(path)
    return path


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls"])
@pytest.mark.parametrize(
    ("value", "number_format", "looks", "message"),
    [
        (0.8, "0%", {}, "Row 2 has a cell under 'correction' that holds 0.8"),
        (7.5, "0", {}, "holds 7.5"),
        (0.8, "# ?/10", {}, "holds 0.8"),
        (2, '"-"0', {}, "holds 2"),
        (-2, "0;[Red]0", {}, "holds -2"),
        (2000, "0,", {}, "holds 2000"),
        (2, ";;;", {}, "holds 2"),
        (45879, "m/d", {}, "Row 2"),
        (2, "General", {"hidden": True}, "hidden"),
        (2, "General", {"struck": True}, "struck through"),
        (2, "General", {"merged": True}, "Row 3 .* merged"),
    ],
)
def test_a_cell_that_does_not_show_what_it_holds(
    desk, export, name, value, number_format, looks, message
):
    with pytest.raises(UserError, match=message):
        desk.grade(export, adjust=workbook(desk.home / name, value, number_format, **looks))


@pytest.mark.parametrize(
    ("name", "value", "number_format", "score"),
    [
        ("a.xlsx", -2.5, "#,##0.00_);[Red](#,##0.00)", "97.5"),
        ("a.xlsx", 22 / 3, "0.00", "107.3333"),
        ("a.xls", 2, "+0;-0", "102"),
    ],
)
def test_a_format_that_shows_the_number(desk, export, name, value, number_format, score):
    path = workbook(desk.home / name, value, number_format)
    assert scores(desk.grade(export, adjust=path))["8"] == score


def test_a_formula_that_was_never_calculated(desk, export):
    with xlsxwriter.Workbook(desk.home / "zero.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["id", "correction", "reason"])
        sheet.write_row("A2", [8, "=1+1", "x"])
    for path in (desk.home / "zero.xlsx", workbook(desk.home / "empty.xlsx", "=1+1")):
        with pytest.raises(UserError, match="formula with no saved value"):
            desk.grade(export, adjust=path)


def test_an_ods_file(desk, export):
    def graded(cell):
        def row(*texts):
            return "".join(f"<table-cell><p>{text}</p></table-cell>" for text in texts)

        gap = '<table-cell number-columns-repeated="3"/>'
        rows = [row("id") + gap + row("q1"), row(8) + gap + cell]
        body = "".join(f"<table-row>{one}</table-row>" for one in rows)
        body += f'<table-row number-rows-repeated="1048574">{gap}</table-row>'
        with zipfile.ZipFile(desk.home / "a.ods", "w") as archive:
            sheet = f'<spreadsheet><table name="a">{body}</table></spreadsheet>'
            archive.writestr("content.xml", f"<document-content>{sheet}</document-content>")
        return scores(desk.grade(export, adjust=desk.home / "a.ods"))["8"]

    assert graded('<table-cell value-type="float" value="7.5"><p>7,50</p></table-cell>') == "107.5"
    for cell in [
        '<table-cell value-type="percentage" value="0.8"><p>80%</p></table-cell>',
        '<table-cell value-type="float" value="7.5"><p>8</p></table-cell>',
        '<table-cell formula="of:=1+1"/>',
    ]:
        with pytest.raises(UserError, match="Row 2 has a cell under 'q1'"):
            graded(cell)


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
        ("id,correction,adjustment\n8,1,2", "two columns"),
        ("id,Q1 (out of 5)\n8,5", r"'Q1 \(out of 5\)', but that column must be out of 10"),
        ("id,Q1 /5\n8,5", "out of 10"),
        ("id,Q1 %\n8,5", "out of 10"),
        ("id,2: q1 (5.0 pts)\n8,5", "out of 10"),
        ("id,Q1 (deducted)\n8,5", "out of 10"),
        ("id,q1\nOut of,5\n8,5", "q1 out of 5, not 10"),
        ("Student,ID,Section,q1 (55)\nPoints Possible,,,5\nStudent B,8,,5", "out of 10"),
        ("id,correction (%),reason\n8,5,x", "must be in points"),
        ("id,correction (-),reason\n8,5,x", "must be in points"),
        ("id,Q1 (-)\n8,2", "out of 10"),
        ("id,q1,q1 comment\n8,5,#N/A", "'#N/A', from a formula that failed"),
        ("id,correction,reason\n8,5,#REF!", "'#REF!', from a formula that failed"),
        ("id,q1,Total hours late\n8,1,5", "'days late' or 'hours late'"),
        ("Student,ID,Section,excused,HW1 Q1 (55)\nStudent B,8,,,5", "If it is 'q1'"),
        ("id,Lateness (weeks)\n8,1", "days, hours or minutes"),
        ("id,Lateness (H:M:S)\n8,5", "Write it as H:M:S"),
        ("id,Lateness (hours)\n8,2 days", "plain number"),
        ("id,q1,Late penalty\n8,1,10", "'Late penalty'"),
        ("id,q1 percent,excused\n8,10,", "'q1 percent'"),
        ("id,q1\n8,2 days", "plain number"),
        ("id,correction,reason\n8,2\u00b2,x", "plain number"),
        ("id,q1\n8,80%", "plain number"),
        ('id,q1,q1 comment\n8,1,"Good\n9,2,Fine', "Row 2 .* Check its quotes"),
        ("last name,first name,q1\nSum,Student,1", "matches nobody"),
        ("id,q1,Grader comments\n8,1,Good", "If it is 'comment q1'"),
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
