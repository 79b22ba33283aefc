import pytest

from bellmark.classroom.layouts import Upload, read_canvas_names

OTHERS = ["studentx_1200_56000_rtdp.py", "studenty_1900_56900_rtdp.py"]


@pytest.mark.parametrize("others", [[], OTHERS])
@pytest.mark.parametrize(
    "upload",
    [
        ("studenta", "1234", False, 56789, "q_learning.py"),
        ("studenta", "1234", True, 56789, "rtdp.py"),
        ("de_la_étudiante", "1234", False, 56789, "rtdp (1).py"),
        ("学生", "1234", True, 56789, "hw1.zip"),
        ("student_1_a", "1234", False, 56789, "rtdp.py"),
        ("team_2", "1234", False, 56789, "rtdp.py"),
        ("team_2024_3000", "1234", True, 56789, "rtdp.py"),
        ("late", "1234", False, 56789, "rtdp.py"),
        ("studenta", "1234", False, 56789, "2_rtdp.py"),
        ("studenta", "1234", False, 56789, "20240101_001_hw1.zip"),
    ],
)
def test_a_name_gives_back_the_upload(upload, others):
    student, user, late, attachment, file = upload
    name = f"{student}_{'LATE_' * late}{user}_{attachment}_{file}"
    found = read_canvas_names([name, *others])[name]
    assert found == Upload(name, student, user, file, "", late, attachment)


def test_the_rest_of_the_download_settles_a_name_that_ends_in_a_long_number():
    first, second = "team_2024_1234_56789_rtdp.py", "team_2024_1234_56790_dyna_q.py"
    assert read_canvas_names([first, *OTHERS])[first].user == "1234"
    assert read_canvas_names([first, second])[first].user == "1234"


def test_text_entries_anonymous_uploads_and_other_files():
    names = ["studenta_12_text.html", "LATE_anon_aB3xZ_56789_rtdp.py", "rtdp.py", "12_34_x.py"]
    assert list(read_canvas_names(names).values()) == [
        Upload(names[0], "studenta", "12", "text.html"),
        Upload(names[1], "anon_aB3xZ", "", "rtdp.py", late=True, attachment=56789),
    ]
