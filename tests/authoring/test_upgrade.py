"""`bellmark upgrade`, from this Bellmark to a later one."""

import itertools
from pathlib import Path

import pytest

from bellmark import installed, overlay
from bellmark.authoring import upgrade
from bellmark.course import find_course
from bellmark.release.sources import write_files

CHECKS = "assignments/base/test_public.py"
PAGE = "assignments/base/handout.md"
LINES = "".join(f"Line {n}.\n" for n in range(9))


@pytest.fixture
def package(desk, copy_toy_course, tmp_path_factory, monkeypatch):
    """The folder of the installed package's course, a toy, from which this folder was made."""
    root = copy_toy_course(tmp_path_factory.mktemp("package")).root
    (root / "pyproject.toml").write_text('project.version = "0.3.0"')
    (root / PAGE).write_text(LINES)
    monkeypatch.setattr(installed, "BUNDLED", root)
    desk.run("init", ".")
    return root


def test_the_version_is_the_projects(desk, course):
    assert f'version = "{desk.run("--version").split()[1]}"' in course.text("pyproject.toml")


def test_a_course_that_is_up_to_date_is_left_alone(desk, package):
    before = desk.files()
    assert "up to date" in desk.run("upgrade")
    assert desk.files() == before


@pytest.mark.parametrize("command", ["release", "audit", "grade both . --out g", "edit base"])
def test_changed_checks_are_refused_until_the_upgrade(desk, package, command):
    desk.edit(package / CHECKS, "@weight(", "@weight(1 + ")
    assert "Run `bellmark upgrade`" in desk.refused(*command.split())
    desk.run("upgrade")
    assert "1 + " in find_course().text(CHECKS)


def test_a_changed_engine_is_refused_and_could_move_every_mark(desk, package, monkeypatch):
    monkeypatch.setattr(overlay, "ENGINE", overlay.ENGINE / "kit")
    assert "Run `bellmark upgrade`" in desk.refused("release")
    assert "both: the grader itself\n  second: the grader itself" in desk.run("upgrade")


def test_an_earlier_bellmark_is_refused(desk, package):
    desk.edit(package / "pyproject.toml", "0.3.0", "0.10.0")
    assert "Bellmark 0.3.0, and Bellmark 0.10.0 is installed" in desk.refused("release")
    desk.run("upgrade")
    desk.edit(package / "pyproject.toml", "0.10.0", "0.9.0")
    assert "Install 0.10.0" in desk.refused("upgrade")


@pytest.mark.parametrize(
    ("path", "marks"),
    [
        (PAGE, "No marks can move."),
        ("assignments/shared/unused.py", "No marks can move."),
        (CHECKS, "to:\n  both: base\nRun"),
        ("assignments/shared/used.py", "to:\n  both: base\nRun"),
        ("reference/later.py", "to:\n  both: later\n  second: later\nRun"),
        ("assignments/second.toml", "to:\n  second: its settings\nRun"),
    ],
)
def test_it_says_what_changed_and_whose_marks_could_move(desk, package, path, marks):
    write_files({f"assignments/shared/{name}.py": b"" for name in ("used", "unused")}, package)
    desk.write(package / CHECKS, "from ..shared import used\n" + desk.read(package / CHECKS))
    desk.run("upgrade")
    desk.write(package / path, desk.read(package / path) + "# new\n")
    said = desk.run("upgrade")
    assert f"removed:\n  {path}\n\n" in said
    assert marks in said


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_both_sides_edits_are_merged_again_and_again(desk, package, newline):
    desk.run("edit", "base")
    Path(PAGE).write_bytes(LINES.replace("Line 1", "Mine").replace("\n", newline).encode())
    for line in "Line 5", "Line 7":
        desk.edit(package / PAGE, line, "New")
        assert f"Merged the new changes with yours in {PAGE}" in desk.run("upgrade")
    assert desk.read(PAGE) == desk.read(package / PAGE).replace("Line 1", "Mine")


def test_a_conflict_keeps_the_instructors_file_and_shows_both(desk, package):
    desk.run("edit", PAGE)
    desk.edit(PAGE, "Line 4", "Mine")
    mine = desk.read(PAGE)
    for old, new in ("Line 4", "First"), ("First", "Second"):
        desk.edit(package / PAGE, old, new)
        assert f"CONFLICT: {PAGE}" in desk.run("upgrade")
        assert find_course().text(PAGE) == mine
    assert "Mine.\n||||||| original\nLine 4.\n=======\nFirst." in desk.read(f"{PAGE}.conflict")
    assert "Second." in desk.read(f"{PAGE}.conflict.conflict")


def test_a_file_copied_by_hand_is_never_overwritten(desk, package):
    write_files({PAGE: b"Mine.\n"}, Path())
    desk.edit(package / PAGE, "Line 4", "New")
    assert "CONFLICT" in desk.run("upgrade")
    assert desk.read(PAGE) == "Mine.\n"


def test_added_and_removed_files(desk, package):
    desk.run("edit", "base")
    desk.edit(PAGE, "Line 4", "Mine")
    Path("assignments/second.toml").unlink()
    (package / "assignments/second.toml").rename(package / "assignments/third.toml")
    desk.write(package / "assignments/second.toml", 'parts = ["base"]')
    for path in PAGE, "assignments/base/test_hidden.py":
        (package / path).unlink()
    assert f"{PAGE} is no longer bundled" in desk.run("upgrade")
    assert find_course().assignment_names() == ["both", "third"]
    assert "Mine" in desk.read(PAGE)
    assert not (find_course().root / "assignments/base/test_hidden.py").exists()


def test_a_new_bundled_part_never_mixes_with_the_instructors_of_that_name(desk, package):
    desk.run("new-part", "mine")
    before = desk.files(find_course().root)
    names = ["part.toml", "test_public.py", "test_hidden.py"]
    write_files({f"assignments/mine/{name}": b"# bundled\n" for name in names}, package)
    assert "No marks can move" in desk.run("upgrade")
    assert desk.files(find_course().root) == before


def test_an_interruption_at_any_write_loses_nothing(desk, package, monkeypatch, tmp_path_factory):
    desk.run("edit", PAGE, "assignments/both.toml")
    desk.edit(PAGE, "Line 1", "Mine")
    desk.edit(package / PAGE, "Line 7", "New")
    desk.write(package / "assignments/both.toml", 'parts = ["base"]')
    start = {path: data for path, data in desk.files().items() if data is not None}
    said = desk.run("upgrade")
    finished = desk.files()
    for stop in itertools.count():
        monkeypatch.chdir(tmp_path_factory.mktemp("again"))
        write_files(start, Path())
        writes = itertools.count()

        def replace_file(path, content, writes=writes, stop=stop):
            if next(writes) == stop:
                raise KeyboardInterrupt
            overlay.replace_file(path, content)

        monkeypatch.setattr(upgrade, "replace_file", replace_file)
        if desk.attempt("upgrade")[0] == 0:
            break
        assert "Run `bellmark upgrade`" in desk.refused("release")
        assert desk.run("upgrade") == said
        assert desk.files() == finished
    assert stop == 5  # the plan, a backup, two files and the lock
