import pytest

from bellmark.classroom.canvas import Upload, read_names

OTHERS = ["studentx_1200_56000_rtdp.py", "studenty_1900_56900_rtdp.py"]


@pytest.mark.parametrize("others", [[], OTHERS])
@pytest.mark.parametrize(
    "upload",
    [
        Upload("studenta", "1234", False, 56789, "q_learning.py"),
        Upload("studenta", "1234", True, 56789, "rtdp.py"),
        Upload("de_la_étudiante", "1234", False, 56789, "rtdp (1).py"),
        Upload("学生", "1234", True, 56789, "hw1.zip"),
        Upload("student_1_a", "1234", False, 56789, "rtdp.py"),
        Upload("team_2", "1234", False, 56789, "rtdp.py"),
        Upload("team_2024_3000", "1234", True, 56789, "rtdp.py"),
        Upload("late", "1234", False, 56789, "rtdp.py"),
        Upload("studenta", "1234", False, 56789, "2_rtdp.py"),
        Upload("studenta", "1234", False, 56789, "20240101_001_hw1.zip"),
    ],
)
def test_a_name_gives_back_the_upload(upload, others):
    late = "LATE_" if upload.late else ""
    name = f"{upload.name}_{late}{upload.user}_{upload.attachment}_{upload.file}"
    assert read_names([name, *others])[name] == upload


def test_the_rest_of_the_download_settles_a_name_that_ends_in_a_long_number():
    first, second = "team_2024_1234_56789_rtdp.py", "team_2024_1234_56790_dyna_q.py"
    assert read_names([first, *OTHERS])[first].user == "1234"
    assert read_names([first, second])[first].user == "1234"


def test_text_entries_anonymous_uploads_and_other_files():
    names = ["studenta_12_text.html", "LATE_anon_aB3xZ_56789_rtdp.py", "rtdp.py", "12_34_x.py"]
    assert list(read_names(names).values()) == [
        Upload("studenta", "12", False, 0, "text.html"),
        Upload("anon_aB3xZ", "", True, 56789, "rtdp.py"),
    ]


@pytest.mark.parametrize(
    ("file", "first_name"),
    [
        ("rtdp-7.py", "rtdp.py"),
        ("rtdp-0b8f5c1e-7a42-4d6b-9c3e-123456789012.py", "rtdp.py"),
        ("RTDP (1)-1.py", "rtdp.py"),
        ("part 1.zip", "part 1.zip"),
        ("hw1-submission-2.zip", "hw1-submission.zip"),
        ("hw-1-final.zip", "hw-1-final.zip"),
    ],
)
def test_the_mark_of_a_repeated_upload_comes_off(file, first_name):
    assert Upload("studenta", "1", False, 2, file).original == first_name
