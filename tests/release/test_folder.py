"""What each homework's folder holds, and that its examples run there."""

import json
import os
import re
import subprocess
import sys

import pytest

from bellmark.course import bundled_course
from bellmark.kit.judging.manifest import Manifest
from bellmark.release.handout import read_handout
from bellmark.release.imports import imported_files
from bellmark.release.leaks import leaks
from bellmark.release.markdown import commands, figure_names
from bellmark.release.run import solution_files
from bellmark.release.sources import write_files
from bellmark.release.stage import staged_bundle
from bellmark.release.student import code_files

HOMEWORK = [
    pytest.param(name, marks=pytest.mark.xdist_group(name))
    for name in bundled_course().assignment_names()
]
# One process for all of them. The release itself draws each plot with the shipped modules, and
# the notebook's test submits, so those two commands are only parsed here.
RUN_EXAMPLES = """
import json, re, shlex, sys
import pytest
from rl_lab import plots
from rl_lab.tools import cli

parser = cli.make_parser()
examples = json.loads(sys.argv[1]) + re.findall("  (python -m rl_lab .*)", parser.format_help())
for example in dict.fromkeys(examples):
    print(example, file=sys.stderr)
    words = shlex.split(example)
    if words[0] == "pytest":
        assert pytest.main([*words[1:], "--collect-only"]) == 0
    elif words[3] in ("plot", "submit") and words[3:] != ["plot"]:
        if name := getattr(parser.parse_args(words[3:]), "name", None):
            assert plots.load(name).measure and name in json.loads(sys.argv[2])
    elif words[3] != "--help":
        assert cli.main(words[3:]) == 0
"""


def shipped_for(course, name):
    return code_files(course, course.assignment(name), staged_bundle(course, name))


@pytest.mark.parametrize("name", HOMEWORK)
def test_every_example_runs_in_the_homeworks_folder(course, name, tmp_path):
    assignment, shipped = course.assignment(name), shipped_for(course, name)
    manifest = Manifest.read(staged_bundle(course, name) / "checks")
    texts = [chapter.markdown for chapter in read_handout(course, assignment, manifest).parts]
    plots = [figure.removesuffix(".png") for text in texts for figure in figure_names(text)]
    data = {f"rl_lab/data/{plot}.json": b"{}" for plot in plots}
    write_files(shipped | data | course.solution(assignment), tmp_path)
    readme = shipped["README.md"].decode()
    examples = [c for c in commands(readme) if c.startswith(("pytest", "python -m rl_lab "))]
    assert len(examples) >= 5 and "$" not in readme
    run = subprocess.run(
        [sys.executable, "-c", RUN_EXAMPLES, json.dumps(examples), json.dumps(plots)],
        cwd=tmp_path,
        env={k: v for k, v in os.environ.items() if not k.startswith("PYTEST")}
        | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("name", HOMEWORK)
def test_a_homework_holds_nothing_of_the_others(course, name):
    assignment, shipped = course.assignment(name), shipped_for(course, name)
    handouts = [course.text(f"assignments/{part}/handout.md") for part in assignment.file.parts]
    own = {figure.removesuffix(".png") for text in handouts for figure in figure_names(text)}
    plots = re.findall(r"rl_lab/plots/([a-z]\w+)\.py", " ".join(shipped))
    assert {plot.replace("_", "-") for plot in plots} == own
    assert ("rl_lab/tools/walk.py" in shipped) == (name == "hw1")
    assert ("checks/shared/buffers.py" in shipped) == (name == "hw2")
    manifest = Manifest.read(staged_bundle(course, name) / "checks")
    for check in manifest.checks:
        assert (f'"{check.number}"'.encode() in shipped["checks/manifest.json"]) != check.hidden
    found = leaks(solution_files(course, assignment), course, manifest)
    solved = set(re.findall(r"reference/(\w+)", " ".join(found)))
    # The lab's solutions are bare numbers, too short to be told from other text.
    assert solved - set(assignment.earlier) == (
        set() if name == "lab" else {*assignment.file.parts}
    )


def test_imports_are_followed_however_they_are_written():
    files = {
        "a/__init__.py": b"from . import b",
        "a/b.py": b"def late():\n    from .c.d import name",
        "a/c/__init__.py": b"",
        "a/c/d.py": b"from .. import e\nif TYPE_CHECKING:\n    import a.unused",
        "a/e.py": b"importlib.import_module('a.f')",
        "a/f.py": b"import a.b, numpy",
    }
    assert imported_files(files | {"a/unused.py": b""}, ["a"]) == files
