"""From each LMS's download and gradebook, to what that LMS would make of the files we write."""

import io
import zipfile

import pytest

from bellmark.classroom import run
from bellmark.errors import UserError
from bellmark.kit.judging.manifest import Written
from tests.classroom import importers

CANVAS = """\
\ufeffStudent,ID,SIS User ID,SIS Login ID,Section,Homework 1 (551),Homework 10 (552),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,100.00,20.00,(read only)
"A, Étudiante",1101,007,ea,S1,,-2.00,50
"B, Student",1102,1101,sb,S1,12.00,,50
"B, Student",1103,9,sb2,S1,,EX,50
"C, Student",1104,10,sc,S1,55.00,,50
"""
MOODLE = """\
\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum grade","Grade can be changed",\
"Last modified (grade)","Feedback comments"
"Participant 31","Étudiante A",a@example.edu,Submitted,,100.00,Yes,-,"- one
  - two"
"Participant 32","Student B",b@example.edu,Submitted,,100.00,Yes,-,
"Participant 33","Student B",b2@example.edu,"No submission",,100.00,Yes,-,
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Total [Total Pts: up to 100 Score] |70"\t\
"Homework 1 [Total Pts: 100 Score] |71"
"A"\t"Étudiante"\t"20270001"\t"007"\t""\t"Needs Grading"
"B"\t"Student"\t"s_b"\t"20270001"\t""\t"Needs Grading"
"C"\t"Student"\t"sc"\t"9"\t""\t""
""".encode("utf-16")
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,HW 01 Points Grade <Numeric MaxPoints:100 Weight:5>,\
End-of-Line Indicator
#007,#ea,A,Étudiante,,#
#501,#sb,B-Name,Student,,#
#9,#sc,C,Student,,#
"""


def graded(desk, files, gradebook, **options):
    export = desk.zip(files) if isinstance(files, dict) else files
    path = desk.folder({"lms.csv": gradebook}, ".") / "lms.csv"
    rows = desk.grade(export, gradebook=path, **options)
    return [(row["name"], row["id"], row["score"]) for row in rows]


def zipped(desk, source):
    return desk.zip({"hw1/rtdp.py": source}, "work.zip").read_bytes()


def page(desk, folder):
    return (desk.out / f"feedback/{folder}.html").read_bytes()


def test_canvas(desk, capsys):
    download = {
        "aétudiante_1101_9001_hw1.zip": zipped(desk, "wrong:1"),
        "aétudiante_1101_9002_answers.pdf": "%PDF-",
        "bstudent_1102_9003_rtdp.py": "right",
        "bstudent_1103_9004_answers.pdf": "%PDF-",
    }
    assert graded(desk, download, CANVAS)[-1] == ("C, Student", "1104", "")
    scores = {1101: 90, 1102: 100, 1103: 0}
    assert importers.canvas_grades(desk.out / "gradebook.csv", "551") == scores | {1104: 55}
    assert importers.canvas_grades(desk.out / "canvas.csv", "Homework 1") == scores
    other = importers.canvas_grades(desk.out / "gradebook.csv", "552")
    assert other == {1101: -2, 1102: None, 1103: "EX", 1104: None}
    feedback = importers.canvas_feedback(desk.out / "feedback.zip", download)
    assert {who: name for who, (name, _) in feedback.items()} == {1101: "hw1.zip", 1102: "rtdp.py"}
    inside = zipfile.ZipFile(io.BytesIO(feedback[1101][1])).read("feedback.html")
    assert inside == page(desk, "aétudiante_1101")
    assert "no file of theirs to comment on: B, Student." in capsys.readouterr().out


@pytest.mark.parametrize("end", ["/", "_/", "_"])
def test_moodle(desk, end):
    download = {
        f"Étudiante A_31_assignsubmission_file{end}hw1.zip": zipped(desk, "wrong:1"),
        f"Étudiante A_31_assignsubmission_onlinetext{end}onlinetext.html": "<p>Done.</p>",
        f"Student B_32_assignsubmission_file{end}rtdp.py": "right",
        f"Student B_32_assignsubmission_file{end}answers.pdf": "%PDF-",
    }
    assert graded(desk, download, MOODLE) == [
        ("Student B", "32", "100"),
        ("Student B", "33", ""),
        ("Étudiante A", "31", "90"),
    ]
    assert importers.moodle_grades(desk.out / "gradebook.csv") == {31: 90, 32: 100}
    assert desk.table("gradebook.csv")[0]["Feedback comments"].splitlines() == ["- one", "  - two"]
    assert importers.moodle_feedback(desk.out / "feedback.zip") == {
        31: ("feedback.html", page(desk, "Étudiante_A_31")),
        32: ("feedback.html", page(desk, "Student_B_32")),
    }


def test_moodle_in_another_language_with_extra_credit(desk, capsys):
    worksheet = (
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\n"
        'Teilnehmer/in 31,Student A,Abgegeben,"100,00","100,00",-\n'
        'Teilnehmer/in 32,Student B,Abgegeben,"100,00","100,00",-\n'
    )
    download = {
        "Student A_31_assignsubmission_file/rtdp.py": "wrong:1",
        "Student B_32_assignsubmission_file/rtdp.py": "wrong:1",
    }
    adjust = desk.folder({"a.csv": "id,correction,reason\n32,15,Bonus"}, ".") / "a.csv"
    graded(desk, download, worksheet, adjust=adjust)
    words = ("ID", "Bewertung", "Zuletzt geändert (Bewertung)")
    assert importers.moodle_grades(desk.out / "gradebook.csv", words) == {31: 90, 32: 100}
    assert "Moodle skips a higher grade: Student B." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("folders", "headings", "cells", "grades"),
    [
        (["Teilnehmer_in_31", "Teilnehmer_in_33"], "Status", ["Ja"] * 3, {31: 90, 33: 60}),
        (["X_32", "Y_31"], "Name,Gruppe", ["A,X", "B,X", "C,Y"], {31: 90, 32: 90, 33: 60}),
    ],
)
def test_moodle_s_blind_marking_and_groups_in_another_language(
    desk, folders, headings, cells, grades
):
    rows = [f'Teilnehmer/in {31 + n},{own},,"100,00",-\n' for n, own in enumerate(cells)]
    paths = [f"{folder}_assignsubmission_file/rtdp.py" for folder in folders]
    download = dict(zip(paths, ["wrong:1", "wrong:2"], strict=True))
    graded(desk, download, f"ID,{headings},Bewertung,Bestwertung,Zuletzt\n{''.join(rows)}")
    words = ("ID", "Bewertung", "Zuletzt")
    assert importers.moodle_grades(desk.out / "gradebook.csv", words) == grades


def test_a_moodle_group_s_number_is_not_a_student_s(desk):
    worksheet = (
        "Identifier,Full name,Group,Grade,Maximum Grade,Last modified (grade)\n"
        "Total,,,,100.00,\n"
        "Participant 7,Student A,Team 2,,100.00,-\n"
        "Participant 8,Student B,Team 1,,100.00,-\nParticipant 9,Student C,Team 1,,100.00,-\n"
    )
    graded(desk, {"Team 1_7_assignsubmission_file/rtdp.py": "right"}, worksheet)
    assert importers.moodle_grades(desk.out / "gradebook.csv") == {8: 100, 9: 100}


def test_moodle_s_export_of_the_whole_gradebook(desk):
    whole = (
        '"First name","Last name","ID number","Email address","Assignment: Homework 1 (Real)",'
        '"Last downloaded from this course"\nStudent,A,32,a@example.edu,-,1\n'
        "Student,B,31,b@example.edu,-,1\n"
    )
    graded(desk, {"Student A_31_assignsubmission_file/rtdp.py": "right"}, whole)
    cells = [row["Assignment: Homework 1 (Real)"] for row in desk.table("gradebook.csv")]
    assert cells == ["100", "-"]


@pytest.mark.parametrize("with_notes", [True, False])
def test_blackboard(desk, with_notes):
    def attempt(user, name, time, file, content):
        stem = f"Homework_4_{user}_attempt_2027-01-03-{time}"
        note = {f"{stem}.txt": f"Name: {name} ({user})\r\nAssignment: Homework_4\r\n"}
        return {f"{stem}_{file}": content} | (note if with_notes else {})

    download = (
        attempt(
            "20270001", "Étudiante A", "10-00-01", "hw4-submission.zip", zipped(desk, "wrong:1")
        )
        | attempt("20270001", "Étudiante A", "09-00-00", "rtdp.py", "wrong:3")
        | attempt("s_b", "Student B", "11-00-00", "rtdp.py", "right")
    )
    names = ["Étudiante A", "Student B"] if with_notes else ["20270001", "s_b"]
    assert set(graded(desk, download, BLACKBOARD)) == {
        (names[0], "20270001", "90"),
        (names[1], "s_b", "100"),
        ("Student C", "sc", ""),
    }
    scores = importers.blackboard_grades(desk.out / "gradebook.csv", 71)
    assert scores == {"20270001": 90, "s_b": 100}
    assert not {"feedback.zip", "canvas.csv"} & desk.files().keys()


@pytest.mark.parametrize(("end", "username"), [("/", ""), (" - ", ""), ("/", "sb ")])
def test_brightspace(desk, end, username):
    first, second = "501-88 - Étudiante A - ", f"502-88 - {username}Student B-Name - "
    download = {
        f"{first}Sep 20, 2024 1104 AM{end}rtdp.py": "wrong:3",
        f"{first}Sep 20, 2024 1235 PM{end}rtdp.py": "wrong:2",
        f"{first}Sep 20, 2024 115 PM{end}hw1-submission.zip": zipped(desk, "wrong:1"),
        f"{second}Sept. 30, 2024 1035 PM{end}rtdp.py": "wrong:3",
        f"{second}Oct 1, 2024 900 AM{end}rtdp.py": "right",
        f"{second}Oct 1, 2024 905 AM{end}answers.pdf": "%PDF-",
        "index.html": "",
    }
    assert len(graded(desk, download, BRIGHTSPACE)) == 3
    scores = importers.brightspace_grades(desk.out / "gradebook.csv", "HW 01")
    assert scores == {"007": 90, "501": 100}
    assert (desk.out / "gradebook.csv").read_bytes().startswith(b"OrgDefinedId")
    feedback = importers.brightspace_feedback(desk.out / "feedback.zip", download)
    assert (list(feedback), feedback[501]) == ([502, 501], page(desk, "Étudiante_A_501"))
    assert "The latest attempt lacks rtdp.py" in desk.text("report.html")


@pytest.mark.parametrize(
    "layout", ["T_s_attempt_2027-01-0{}-10-00-00_", "5-8 - S - Jan {}, 2027 900 AM/"]
)
@pytest.mark.parametrize(
    ("attempts", "score", "note"),
    [
        ([{"rtdp.py": "right"}, {"answers.zip": {"answers.pdf": ""}}], "100", "lacks rtdp.py"),
        ([{"a.zip": {"hw/rtdp.py": "right"}}, {"plots.py": "x"}], "100", "lacks rtdp.py"),
        ([{"rtdp.py": "odd"}, {"rtdp.py": "right"}, {"backups.py": "x"}], "100", "lacks rtdp.py"),
        ([{"rtdp.py": "odd"}, {"a.zip": {"hw/RTDP (1).py": "right"}}], "100", None),
        ([{"a.zip": "damaged"}, {"rtdp.py": "right"}], "100", None),
        ([{"rtdp.py": "right"}, {"a.zip": "damaged"}], "0", "a.zip"),
        ([{"rtdp.py": "right", "backups.py": "x"}, {"backups.py": "y"}], "0", "has rtdp.py"),
    ],
)
def test_attempts_count_back_to_one_that_is_replaced(desk, layout, attempts, score, note):
    download = {
        layout.format(day) + name: desk.zip(sent).read_bytes() if isinstance(sent, dict) else sent
        for day, files in enumerate(attempts, 1)
        for name, sent in files.items()
    }
    assert [row["score"] for row in desk.grade(desk.zip(download))] == [score]
    report = desk.text("report.html")
    assert note in report if note else "To look at" not in report


def test_a_helper_sent_afterwards_lies_beside_the_code(desk):
    start = "5-8 - S - Jan 1, 2027"
    desk.grade(desk.zip({f"{start} 900 AM/rtdp.py": "right", f"{start} 905 AM/utils.py": "x = 1"}))
    assert desk.text("sources/S_5/utils.py") == "x = 1"


def test_attempts_that_cannot_be_put_in_order_are_refused(desk):
    download = {f"501-88 - A - {day} févr. 2024 1035/rtdp.py": "right" for day in (1, 2)}
    with pytest.raises(UserError, match="Cannot read the date in '501-88 - A - 1 févr"):
        desk.grade(desk.zip(download))


def test_namesakes_are_never_guessed_between(desk, capsys):
    download = {"501-88 - Student C - Sep 20, 2024 1104 AM/rtdp.py": "right"}
    rows = graded(desk, download, BRIGHTSPACE + "#10,#sc2,C,Student,,#\n")
    assert [row for row in rows if row[0] == "Student C"] == [("Student C", "501", "100")]
    assert importers.brightspace_grades(desk.out / "gradebook.csv", "HW 01") == {}
    assert "no one row is certainly theirs: Student C." in capsys.readouterr().out


def test_from_gradescope_to_canvas(desk, capsys):
    export = desk.gradescope(
        ("Nickname A", "wrong:1", {"sid": "007"}),
        ("Student B", "right", {"sid": "1101"}),  # another student's id in Canvas
        ("Student C", "right", {"sid": "99"}),  # a namesake, from another section
    )
    graded(desk, export, CANVAS)
    scores = importers.canvas_grades(desk.out / "gradebook.csv", "551")
    assert scores == {1101: 90, 1102: 100, 1103: None, 1104: 55}
    assert "certainly theirs: Student C." in capsys.readouterr().out
    assert [row["status"] for row in desk.table()].count("missing") == 2


def test_an_id_that_is_a_classmate_s_does_not_give_them_the_grade(desk, capsys):
    graded(desk, desk.gradescope(("Étudiante A", "right", {"sid": "10"})), CANVAS)
    assert importers.canvas_grades(desk.out / "gradebook.csv", "551")[1104] == 55
    assert "certainly theirs: Étudiante A." in capsys.readouterr().out


def test_canvas_s_students_get_their_names_from_the_gradebook(desk, capsys):
    download = {"cstudent_1104_901_rtdp.py": "right", "team_1103_902_rtdp.py": "odd"}
    rows = graded(desk, download, CANVAS)
    assert rows[2:] == [("C, Student", "1104", "100"), ("team", "1103", "40")]
    assert "C, Student" in desk.text("feedback/cstudent_1104.html")
    assert "A, Étudiante (missing); B, Student (missing)." in capsys.readouterr().out


def test_a_row_with_no_name_goes_by_its_id(desk):
    gradebook = "Username,hw1 Points Grade,End-of-Line Indicator\n#ab1,,#\n"
    assert ("ab1", "ab1", "") in graded(desk, {"A/rtdp.py": "right"}, gradebook)


def test_only_a_finished_grade_replaces_what_the_gradebook_has(desk):
    desk.assign(written=[Written("q1", "Why", 10, [])])
    download = {f"s_{user}_9{user}_rtdp.py": "right" for user in (1101, 1102, 1103)}
    download["s_1104_9004_rtdp.py"] = "fault"
    adjust = desk.folder({"a.csv": "SID,q1\n007,5\n9,5\n10,5"}, ".") / "a.csv"
    gradebook = CANVAS.replace("100.00", "110.00").replace("S1,,EX", "S1,EX,")
    graded(desk, download, gradebook, adjust=adjust)
    scores = importers.canvas_grades(desk.out / "gradebook.csv", "551")
    assert scores == {1101: 105, 1102: 12, 1103: "EX", 1104: 55}


def test_the_gradebook_is_hidden_from_student_code(desk, monkeypatch):
    pool, hidden = run.grader_pool, []
    monkeypatch.setattr(run, "grader_pool", lambda *_, **how: hidden.append(how) or pool())
    graded(desk, {"a_1101_9001_rtdp.py": "right"}, CANVAS)
    assert (desk.home / "lms.csv").resolve() in hidden[0]["secrets"]


@pytest.mark.parametrize(
    ("gradebook", "message"),
    [
        (CANVAS.replace("100.00", "10.00"), "is out of 10, but hw1 is out of 100"),
        (MOODLE.replace("100.00", "10.00"), "is out of 10, but"),
        (BRIGHTSPACE.replace(":100", ":10"), "is out of 10, but"),
        (CANVAS.replace("Homework 1 ", "Homework 1 quiz "), "Cannot tell which column"),
        (CANVAS.replace("Homework 10", "HW1"), r"'Homework 1', 'HW1'"),
        (CANVAS + "a,1,2,3,4,5,6,7,8\n", "Row 8 .* more cells"),
        ("name,id,score\nA,1,", "is not a gradebook"),
        ("Identifier,Grade,Maximum grade\n,1,\n", "is not a gradebook"),
    ],
)
def test_a_doubtful_gradebook_stops_the_run_before_any_grading(desk, gradebook, message):
    with pytest.raises(UserError, match=message):
        graded(desk, {"a_1101_9001_rtdp.py": "right"}, gradebook)
    assert not desk.out.exists()
