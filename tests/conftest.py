"""Fixtures that more than one folder of tests uses."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from bellmark.course import Course, bundled_course
from bellmark.grading.grader import Grader
from bellmark.installed import FOLDERS
from bellmark.release.sources import write_files
from bellmark.release.stage import staged_bundle


@pytest.fixture(scope="session")
def browser():
    """The system's Chromium, driven by Playwright."""
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium)
        yield launched
        launched.close()


@pytest.fixture(scope="session")
def course():
    return bundled_course()


@pytest.fixture(scope="session")
def hw1_bundle(course):
    return staged_bundle(course, "hw1")


@pytest.fixture(scope="session")
def copy_small_course(course):
    """Makes a course of its own with one quick assignment, `small`, of the part `backups`."""

    def copy(root):
        for folder in FOLDERS:
            ignored = shutil.ignore_patterns("__pycache__", "hw?.toml")
            shutil.copytree(course.root / folder, root / folder, ignore=ignored)
        small = 'parts = ["backups"]\n[limits]\ncheck_seconds = 1\nmemory_mb = 64\n'
        (root / "assignments/small.toml").write_text(small, encoding="utf-8")
        return Course(root)

    return copy


@pytest.fixture(scope="session")
def small_course(copy_small_course, tmp_path_factory):
    """Shared, so never edit it."""
    return copy_small_course(tmp_path_factory.mktemp("small"))


@pytest.fixture(scope="session")
def edited():
    """`edited(files, "rtdp.py", old, new)`: the files, with that text replaced."""

    def edit(files, name, old, new):
        assert old.encode() in files[name]
        return files | {name: files[name].replace(old.encode(), new.encode())}

    return edit


@pytest.fixture
def grade(tmp_path):
    """`grade(bundle, files)`: the results of an isolated grade, read back as strict JSON."""

    def run(bundle, files, metadata=None, secrets=()):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        (folder / "submission").mkdir()
        write_files(files, folder / "submission")
        with Grader(bundle, isolation=sys.platform == "linux", secrets=secrets) as grader:
            grader.grade(folder / "submission", folder / "out", metadata)
        text = (folder / "out/results.json").read_text(encoding="utf-8")
        assert "\\u0000" not in text
        return json.loads(text, parse_constant=pytest.fail)

    return run


TOY = Path(__file__).parent / "toy_course"


@pytest.fixture(scope="session")
def copy_toy_course(course):
    """Makes a course of two tiny parts, `base` and `later`, whose checks take no time."""

    def copy(root):
        shutil.copytree(TOY, root, dirs_exist_ok=True)
        for name in "assignments/grader-requirements.txt", "student_template/requirements.txt":
            shutil.copy(course.root / name, root / name)
        return Course(root)

    return copy


@pytest.fixture(scope="session")
def toy(copy_toy_course, tmp_path_factory):
    """Shared, so never edit it."""
    return copy_toy_course(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="session")
def toy_bundle(toy):
    return staged_bundle(toy, "both")


@pytest.fixture(scope="session")
def toy_files(toy):
    return toy.solution(toy.assignment("both"))


@pytest.fixture
def run_pytest(tmp_path):
    """`run_pytest(folder, *arguments)`: a new pytest, as a student would start it."""

    def run(folder, *arguments, typed="", module="pytest"):
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST")}
        return subprocess.run(
            [sys.executable, "-m", module, *arguments],
            cwd=folder,
            env=environment | {"PYTHONIOENCODING": "cp1252"},
            input=typed,
            capture_output=True,
            encoding="cp1252",
            timeout=120,
        )

    return run
