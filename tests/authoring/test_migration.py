"""`bellmark upgrade`, on courses that 0.1 and 0.2 made. Both are taken from Git's history."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tomli
from markdown_it import MarkdownIt

from bellmark.authoring.old_formats import converted, mistakes_file
from bellmark.course import find_course
from bellmark.installed import FOLDERS, read_folders
from bellmark.release.sources import write_files

COMMITS = {"0.1": "bc06141", "0.2": "04f90a8"}
pytestmark = pytest.mark.xdist_group("migration")
only_the_later = pytest.mark.parametrize("release", ["0.2"], indirect=True)


@pytest.fixture(scope="session")
def releases(course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("releases")
    for version, commit in COMMITS.items():
        archive = ["git", "archive", "--output", folder / "source.zip", commit]
        subprocess.run(archive, cwd=course.root, check=True)
        shutil.unpack_archive(folder / "source.zip", folder / version)
    return folder


@pytest.fixture(params=COMMITS)
def release(request, releases):
    return releases / request.param


@pytest.fixture
def old(release, desk):
    """Runs the old Bellmark, in a course that it has made."""

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(release / "autograder")}
        command = [sys.executable, "-m", "bellmark", *arguments]
        subprocess.run(command, env=environment, check=True, capture_output=True)

    run("init", ".")
    return run


def files(desk, folder="."):
    return {path: data for path, data in desk.files(folder).items() if data is not None}


def test_an_unedited_course_is_refused_and_then_becomes_a_new_one(desk, old, tmp_path_factory):
    assert "Run `bellmark upgrade`" in desk.refused("release", "hw1")
    texts = {path: data for path, data in files(desk).items() if not path.endswith(".png")}
    write_files({path: data.replace(b"\n", b"\r\n") for path, data in texts.items()}, Path())
    assert "hw1: backups, q_learning" in desk.run("upgrade")
    desk.run("init", fresh := tmp_path_factory.mktemp("fresh"))
    assert desk.files().keys() == desk.files(fresh).keys()
    assert {p: c.replace(b"\r\n", b"\n") for p, c in files(desk).items()} == files(desk, fresh)


def test_the_guides_part_and_an_edited_check_grade_as_before(desk, old):
    old("new-part", "sarsa")
    paragraph = ""
    for token in MarkdownIt().parse(desk.read("docs/authoring.md")):
        if token.type == "inline":
            paragraph = token.content
        elif token.type == "fence" and token.info != "sh":
            desk.write(re.search(r"Write\s`(\S+)`:$", paragraph)[1], token.content)
    checks = "assignments/backups/test_public.py"
    desk.write(checks, desk.read(checks).replace("@weight(", "@weight(7 + ", 1))
    desk.write("assignments/short.toml", 'parts = ["backups", "sarsa"]\nseed = "autumn"\n')
    work = {f"work/{p}.py": desk.read(f"reference/{p}.py") for p in ("backups", "q_learning")}
    work["work/sarsa.py"] = "from q_learning import q_learning as sarsa"
    write_files({path: text.encode() for path, text in work.items()}, Path())

    said = desk.run("upgrade")
    assert re.findall(r"Kept the part (\w+)", said) == ["backups", "sarsa"]
    assert not Path("assignments/rtdp").exists()
    # Both old versions give this work 29 of 35. They take too long to be asked on every run.
    assert "Score: 29 / 35" in desk.run("grade", "short", "work", "--out", "out", "--no-isolation")
    [deduction] = json.loads(desk.read("out/results.json"))["extra_data"]["deductions"]
    assert (deduction["id"], deduction["points"]) == ("best-next-action", 6)
    assert "Your target uses the best next action" in deduction["says"]


def test_settings_and_words_stay_and_take_no_part_with_them(desk, old, course):
    desk.edit("assignments/hw1.toml", "seed = 1", 'seed = "autumn"')
    Path("assignments/hw3.toml").unlink()
    shutil.rmtree("assignments/mcts")
    desk.write("reference/rtdp.py", "# Ours.\n" + desk.read("reference/rtdp.py"))
    desk.write("docs/notes.md", "Ours.")
    desk.write("assignments/introduction.md", "Ours.")
    desk.run("upgrade")
    upgraded = find_course()
    assert upgraded.assignment("hw1").file.seed == "autumn"
    assert "hw3" not in upgraded.assignment_names()
    assert not (upgraded.root / "assignments/mcts").exists()
    assert upgraded.text("reference/rtdp.py").startswith("# Ours.")
    assert desk.read("docs/notes.md") == upgraded.text("assignments/introduction.md") == "Ours."
    assert upgraded.read("assignments/backups/probes.py") == course.read(
        "assignments/backups/probes.py"
    )


@only_the_later
def test_an_edited_helper_keeps_the_parts_that_import_it(desk, old, course):
    desk.edit("assignments/shared/lookahead.py", "\nfrom coll", "\nOURS = 1\nfrom coll")
    edited = desk.read("assignments/shared/lookahead.py")
    kept = re.findall(r"Kept the part (\w+)", desk.run("upgrade"))
    assert kept == ["expectimax", "mcts", "sparse_sampling"]
    assert "OURS" in desk.read("assignments/shared/v0_2/lookahead.py")
    assert desk.read("before-upgrade/assignments/shared/lookahead.py") == edited
    assert not Path("assignments/shared/lookahead.py").exists()


@only_the_later
def test_a_file_that_is_not_python_stops_it_before_any_change(desk, old):
    desk.write("assignments/rtdp/probes.py", "def broken(")
    before = read_folders(Path(), *FOLDERS)
    assert "assignments/rtdp/probes.py is not Python" in desk.refused("upgrade")
    assert read_folders(Path(), *FOLDERS) == before


def test_the_check_of_zero_draws_that_relied_on_empty_counts_is_mended(releases):
    path = "assignments/replay/test_public.py"
    assert b"count and expect_freq" in converted(path, (releases / "0.1" / path).read_bytes())
    assert b"count and expect_freq" not in converted(path, (releases / "0.2" / path).read_bytes())


PROBES = b"""from bellmark.kit.execute import Step
from bellmark.kit.hints import Hint, about
from bellmark.kit.watchdog import time_limit


@tags("f")
def data(student):
    return about(1, 2)


@tags("f")
def named(student) -> Iterator[Hint]:
    yield Hint("low", see="F", says='Too "low".')  # why
    yield from (Hint("high", "Too high.", "Elsewhere") for hint in others() if hint.id == "x")
"""


def test_probes_and_mistakes_take_todays_formats():
    assert converted("assignments/p/probes.py", PROBES).decode().splitlines() == [
        "from bellmark.checks import Call as Step",
        "def about(value, within):",
        "    return value",
        "from bellmark.kit.worker.watchdog import time_limit",
        "",
        "",
        '@tags("f")',
        "def named(student) -> Iterator[str]:",
        '    yield "low"  # why',
        '    yield from ("high" for hint in others() if hint == "x")',
    ]
    course = {
        "assignments/p/probes.py": PROBES,
        "assignments/shared/s.py": b'Hint("low", "Low.", "G")',
        "reference/mistakes/p.toml": b"format = 1\n[[mistake]]\nedits = []\nid = 'low' # ours",
        "reference/equivalent/p.toml": b'[[equivalent]]\nwhy = "Same."',
    }
    text = mistakes_file("p", course, [p for p in course if p.endswith(".py")]).decode()
    assert "# ours" in text
    assert tomli.loads(text) == {
        "low": {"says": 'Too "low".', "see": "F", "edits": []},
        "high": {"says": "Too high.", "see": "Elsewhere"},
        "shared": {"low": {"says": "Low.", "see": "G"}},
        "equivalent": [{"why": "Same."}],
    }
