import json
import stat
import zipfile

import pytest

from bellmark.classroom import unpack
from bellmark.errors import UserError

METADATA = """\
---
submission_1:
  :submitters:
  - :name: Étudiante A
    :sid: '00000001'
    :email: a@example.edu
  - :name: Student B
    :email: b@example.edu
  :score: 100.0
...
submission_2:
  :submitters:
  - :name: Student B
    :sid: '2'
    :email: b2@example.edu
submission_3:
  :submitters:
  - :name: Student C
submission_4:
  :submitters: [
"""


def cells(rows):
    return [list(row.values())[:7] for row in rows]


def test_a_gradescope_export(desk, pack):
    files = {f"submission_{n}/hw1/rtdp.py": f"wrong:{n % 3}" for n in (1, 2, 4, 6)}
    rows = desk.grade(pack(files | {"submission_metadata.yml": METADATA}))
    assert list(rows[0])[:7] == ["name", "id", "email", "score", "backups", "rtdp", "status"]
    assert cells(rows) == [
        ["Student B", "2", "b2@example.edu", "60", "0", "60", "graded"],
        ["Student B", "", "b@example.edu", "90", "30", "60", "graded"],
        ["Student C", "", "", "", "", "", "missing"],
        ["submission_4", "", "", "90", "30", "60", "graded"],
        ["submission_6", "", "", "100", "40", "60", "graded"],
        ["Étudiante A", "00000001", "a@example.edu", "90", "30", "60", "graded"],
    ]
    assert len(desk.events("grade")) == 4  # a group is graded once
    assert len(list(desk.out.glob("results/*/results.json"))) == 5
    assert not (desk.out / "canvas.csv").exists()


def test_a_canvas_download(desk, pack):
    files = {
        "student_a_1101_10002_rtdp-1.py": "wrong:1",
        "student_a_1101_9004_notes.pdf": "%PDF-",
        "student_a_LATE_1102_9005_hw1.zip": desk.zip({"rtdp.py": "right"}, "b.zip").read_bytes(),
        "学生2_1103_9006_rtdp.py": "fault",
        "studentd_1104_text.html": "<p>I have not finished.</p>",
        "roster.csv": "",
    }
    desk.grade(pack(files))
    canvas = desk.table("canvas.csv")
    assert ",".join(canvas[0]) == "Student,ID,SIS User ID,SIS Login ID,Section,Homework 1"
    assert [(row["Student"], row["ID"], row["Homework 1"]) for row in canvas] == [
        ("Points Possible", "", "100"),
        ("student_a", "1101", "90"),
        ("student_a", "1102", "100"),
        ("studentd", "1104", "0"),
    ]  # an empty cell for the student with no score would erase their grade
    report = (desk.out / "report.html").read_text(encoding="utf-8")
    for said in ("Canvas marks it late", "roster.csv"):
        assert said in report


def notebook(source):
    cell = {"cell_type": "code", "source": f"%%writefile rtdp.py\n{source}"}
    return json.dumps({"cells": [cell]})


@pytest.mark.parametrize("ids", [(9001, 9002), (9002, 9001)])
@pytest.mark.parametrize("packed", ["hw1-submission.zip", "hw1.ipynb"])
def test_a_student_s_canvas_files_are_one_upload_in_any_order(desk, ids, packed):
    old = desk.zip({"hw1/rtdp.py": "wrong:3"}).read_bytes()
    files = {f"a_101_{ids[0]}_{packed}": old if packed.endswith("zip") else notebook("wrong:3")}
    desk.grade(desk.folder(files | {f"a_101_{ids[1]}_rtdp-1.py": "right"}))
    assert desk.scores() == {"a": ("100", "graded")}


def test_canvas_lists_a_group_s_file_under_each_member(desk):
    work = desk.zip({"rtdp.py": "wrong:1"}).read_bytes()
    rows = desk.grade(desk.zip({"a_101_9001_hw1.zip": work, "b_LATE_102_9001_hw1.zip": work}))
    assert [(row["id"], row["late"]) for row in rows] == [("101", ""), ("102", "yes")]
    assert [row["Homework 1"] for row in desk.table("canvas.csv")] == ["100", "90", "90"]


def test_different_files_with_one_number_are_not_canvas_s(desk):
    work = {name: desk.zip({"rtdp.py": name}).read_bytes() for name in ("a_101", "b_102")}
    desk.grade(desk.folder({f"{name}_2027_hw1.zip": data for name, data in work.items()}))
    assert list(desk.scores()) == ["a_101_2027_hw1", "b_102_2027_hw1"]


def test_names_that_canvas_cannot_have_written_are_not_merged(desk):
    names = ["first_14_10_hw1", "second_14_11_hw1", "third_15_11_hw1"]
    work = desk.zip({"rtdp.py": "right"}).read_bytes()
    desk.grade(desk.folder({f"{name}.zip": work for name in names}))
    assert list(desk.scores()) == names
    with pytest.raises(UserError, match=r"Cannot tell.*two students with one Canvas id"):
        desk.grade(desk.folder({f"{name}.py": "right" for name in names}, "loose"))


@pytest.mark.parametrize(
    "files",
    [
        {"a_101_9001_rtdp.py": "right", "b_102_9002_rtdp.py": "right", "c_103_9003_x.py": ""},
        {"submission_1/rtdp.py": "right", "submission_metadata.yml": ""},
        {"A/rtdp.py": "right"},
    ],
)
def test_work_added_to_an_export_gets_a_row(desk, files):
    desk.grade(desk.folder(files | {"emailed.ipynb": notebook("wrong:1"), "packed.tar.gz": "x"}))
    assert desk.scores()["emailed"] == ("90", "graded")
    assert desk.scores()["packed"] == ("", "unreadable")


def test_a_folder_of_folders_and_zips(desk, pack):
    files = {
        "Student A/rtdp.py": "right",
        "Student B.v2.zip": desk.zip({"hw1/rtdp (1).py": "wrong:1"}, "b.zip").read_bytes(),
        "Student C/": "",
        "Student D.zip": "not a zip",
        "Student E/" + "a/" * 33 + "rtdp.py": "right",
        "rtdp.py": "the stub, left here",
    }
    desk.grade(pack(files))
    assert desk.scores() == {
        "Student A": ("100", "graded"),
        "Student B.v2": ("90", "graded"),
        "Student C": ("0", "graded"),
        "Student D": ("0", "graded"),
        "Student E": ("0", "refused"),
    }


def test_dates_in_folder_names_are_not_canvas_ids(desk):
    desk.grade(desk.folder({f"{who}_2024_01_hw1/rtdp.py": "right" for who in "ab"}))
    assert list(desk.scores()) == ["a_2024_01_hw1", "b_2024_01_hw1"]


def test_a_student_with_two_submissions_is_pointed_out(desk, capsys):
    again = desk.zip({"rtdp.py": "wrong:1"}).read_bytes()
    rows = desk.grade(desk.folder({"A/rtdp.py": "right", "A.zip": again, "B/rtdp.py": "also"}))
    assert [row["name"] + row["score"] for row in rows] == ["A100", "A90", "B100"]
    assert '"To look at" in the report: 2.' in capsys.readouterr().out


def test_a_class_of_one(desk):
    assert desk.grade(desk.folder({"A/hw1/rtdp.py": "right"}))[0]["name"] == "A"
    assert desk.grade(desk.zip({"class/B/rtdp.py": "right"}))[0]["name"] == "B"
    assert desk.grade(desk.zip({"C/rtdp.py": "right"}))[0]["name"] == "C"


def test_the_folders_that_the_course_hands_out_are_not_students(desk):
    shipped = ["checks/manifest.json", "earlier/backups.py", "rl_lab/plots/rtdp.py"]
    files = dict.fromkeys(shipped, "") | {"rtdp.py": "right"}
    export = desk.folder({f"A/{path}": content for path, content in files.items()})
    assert [row["name"] for row in desk.grade(export)] == ["A"]
    with pytest.raises(UserError, match="For one submission"):
        desk.grade(export / "A")


def test_utf8_names_in_a_zip_that_does_not_say_so(desk):
    export = desk.zip({"XXXtudiant/rtdp.py": "right", "B/rtdp.py": "right"})
    export.write_bytes(export.read_bytes().replace(b"XXX", "E\u0301".encode()))
    desk.grade(export)
    assert list(desk.scores()) == ["B", "Étudiant"]


def test_damage_in_the_export_costs_one_submission_and_is_not_a_zero(desk, monkeypatch, capsys):
    monkeypatch.setattr(unpack, "MOST_UNPACKED_MB", 0.001)
    files = {"A/rtdp.py": "right", "B/rtdp.py": "damaged", "C/rtdp.py": "#" * 1001}
    files |= {f"D/{'d/' * 1500}rtdp.py": "right", f"E/{'e' * 300}": "", "F/x": "", "F/x/y": ""}
    export = desk.zip(files)
    export.write_bytes(export.read_bytes().replace(b"damaged", b"DAMAGED"))
    desk.grade(export)
    assert desk.scores() == {"A": ("100", "graded")} | dict.fromkeys("BCDEF", ("", "unreadable"))
    assert "No score for B (unreadable)" in capsys.readouterr().out


def test_links_and_paths_that_leave_a_submission_are_not_followed(desk):
    export = desk.zip({"A/rtdp.py": "right", "B/../A/rtdp.py": "wrong:2", "../../../x.py": ""})
    link = zipfile.ZipInfo("B/rtdp.py")
    link.external_attr = stat.S_IFLNK << 16
    with zipfile.ZipFile(export, "a") as archive:
        archive.writestr(link, "../A/rtdp.py")
    desk.grade(export)
    assert desk.scores() == {"A": ("100", "graded"), "B": ("0", "graded")}
    assert not list(desk.home.rglob("x.py"))
    folder = desk.folder({"A/rtdp.py": "right"})
    (folder / "B").symlink_to("A")
    desk.grade(folder)
    assert desk.scores() == {"A": ("100", "graded"), "B": ("", "unreadable")}


@pytest.mark.parametrize(
    "files", [{"notes.txt": ""}, {"rtdp.py": "x", "earlier/backups.py": "x", "checks/a.py": "x"}]
)
def test_what_is_not_a_class_is_refused(desk, files):
    with pytest.raises(UserError, match=r"does not hold a class.*bellmark grade"):
        desk.grade(desk.folder(files))
    assert not desk.out.exists()


def test_a_cut_off_download_is_refused(desk):
    export = desk.zip({"A/rtdp.py": "right"})
    export.write_bytes(export.read_bytes()[:-30])
    with pytest.raises(UserError, match="damaged or incomplete"):
        desk.grade(export)


def test_out_folders_inside_the_export_are_not_students(desk):
    export = desk.folder({"A/rtdp.py": "right", "B/rtdp.py": "right"})
    for name in ("graded", "graded", "graded again"):
        desk.out = export / name
        assert [row["name"] for row in desk.grade(export)] == ["A", "B"]
    for desk.out in (export, export / "A" / "graded"):
        with pytest.raises(UserError, match="another folder"):
            desk.grade(export)
