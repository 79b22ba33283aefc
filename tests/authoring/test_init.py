"""`bellmark init` and `bellmark edit`."""

import json
from pathlib import Path

import pytest

from bellmark.course import find_course, open_course
from bellmark.installed import read_folders
from bellmark.overlay import read_lock
from bellmark.release.sources import grader_files, write_files


def test_a_dozen_files_make_the_same_course(desk, course):
    desk.run("init", "new/my [course] é")
    copy = open_course(Path("new/my [course] é"))
    assert sum(data is not None for data in desk.files().values()) <= 12
    assert copy.assignment_names() == course.assignment_names()
    for name in course.assignment_names():
        assignment = course.assignment(name)
        assert grader_files(copy, copy.assignment(name)) == grader_files(course, assignment)
        assert copy.solution(assignment) == course.solution(assignment)
    assert "private" in copy.text("README.md")
    assert "/dist/" in copy.text(".gitignore")


def test_caches_and_compiled_files_are_no_part_of_a_course(desk):
    litter = ["__pycache__/a.cpython-310.pyc", "a.pyc", "a.so", ".hypothesis/x", "._a.py"]
    write_files({f"reference/{name}": b"" for name in ["a.py", *litter]}, Path())
    assert list(read_folders(Path(), "reference")) == ["reference/a.py"]


def test_edit_takes_over_a_part_and_never_overwrites(desk, course):
    desk.run("init", ".")
    desk.run("edit", "reference/rtdp.py")
    desk.write("reference/rtdp.py", "# mine\n")
    assert "reference/rtdp.py (yours already)" in desk.run("edit", "rtdp")
    assert find_course().text("reference/rtdp.py") == "# mine\n"
    originals = read_lock(Path()).original_files()
    for path in "assignments/rtdp/test_hidden.py", "student_template/rtdp.py":
        assert Path(path).read_bytes() == originals[path] == course.read(path)
    assert originals["reference/rtdp.py"] == course.read("reference/rtdp.py")
    assert not Path("assignments/q_learning").exists()


def test_edit_takes_paths_from_the_current_folder_or_the_top(desk, monkeypatch):
    desk.run("init", ".")
    monkeypatch.chdir("assignments")
    desk.run("edit", "introduction.md", "docs/")
    assert Path("introduction.md").is_file()
    assert Path("../docs/authoring.md").is_file()


def test_a_deleted_file_leaves_the_course_until_it_is_taken_again(desk):
    desk.run("init", ".")
    Path("assignments/hw2.toml").unlink()
    assert "hw2" not in find_course().assignment_names()
    desk.run("edit", "assignments/hw2.toml")
    assert "hw2" in find_course().assignment_names()


def test_writing_through_the_course_takes_the_file_over(desk, course):
    desk.run("init", ".")
    path, own = "reference/mistakes/rtdp.toml", find_course()
    own.write(path, "# mine\n")
    assert own.text(path) == desk.read(path) == "# mine\n"
    assert read_lock(Path()).original_files()[path] == course.read(path)


def test_student_code_cannot_read_the_instructors_folder_or_the_whole_course(own):
    for folder in find_course().folder, find_course().root:
        own.grade(f"exec(open({str(folder / 'reference/demo.py')!r}).read())")
        assert json.loads(own.read("graded/results.json"))["score"] == 0


@pytest.mark.parametrize("text", [None, "<<<<<<< HEAD"])
def test_a_lost_or_damaged_lock_is_named(desk, text):
    desk.run("init", ".")
    Path("bellmark.lock").unlink()
    if text:
        desk.write("bellmark.lock", text)
    assert "Restore it from Git" in desk.refused("release")


@pytest.mark.parametrize("name", ["README.md", ".gitignore", "notes/week1.txt"])
def test_a_folder_in_use_is_left_alone(desk, name):
    write_files({name: b"mine"}, Path("taken"))
    before = desk.files()
    assert "taken is not empty" in desk.refused("init", "taken")
    assert desk.files() == before


def test_a_new_git_repository_counts_as_empty(desk):
    write_files({".git/HEAD": b"mine"}, Path())
    desk.run("init", ".")
    assert desk.read(".git/HEAD") == "mine"
    assert Path("assignments/hw1.toml").is_file()


def test_commands_use_the_copy_from_any_folder_in_it(own, monkeypatch, tmp_path):
    own.configure("[points]\ndemo = 7")
    monkeypatch.chdir("assignments/demo")
    assert find_course().folder == tmp_path
    assert "Score: 7 / 7" in own.run("grade", "demo", "../../reference/demo.py", "--out", "out")


def test_outside_a_course_the_bundled_one_is_used_and_named(desk, course, capsys):
    assert find_course() == course
    assert "the bundled one" in capsys.readouterr().err
