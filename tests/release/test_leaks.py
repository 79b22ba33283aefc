import html
import json
from dataclasses import replace

import pytest

from bellmark.kit.judging.manifest import Manifest
from bellmark.release.leaks import leaks
from bellmark.release.stage import staged_bundle


@pytest.fixture
def manifest(small_course):
    return Manifest.read(staged_bundle(small_course, "small") / "checks")


@pytest.mark.parametrize("name", ["rl_lab/__pycache__/mdp.cpython-311.pyc", "fast.so"])
def test_a_compiled_file_is_found(small_course, manifest, name):
    assert list(leaks({name: b"\0"}, small_course, manifest)) == [f"{name} is a compiled file"]


def test_a_hidden_check_is_found(small_course, manifest):
    hidden = next(check.name for check in manifest.checks if check.hidden and not check.twin)
    shipped = {"checks/shared/x.py": f"def {hidden}(student): ...".encode()}
    assert list(leaks(shipped, small_course, manifest)) == [
        "checks/shared/x.py holds a hidden check"
    ]


def test_a_solution_is_found_in_a_page_and_in_a_notebook(copy_small_course, manifest, tmp_path):
    course = copy_small_course(tmp_path)
    code = (
        'def greet(name):\n    return "Hello, " + name if name < "m" else "Good morning, " + name\n'
    )
    (tmp_path / "reference/greeting.py").write_text(code)
    notebook = json.dumps({"cells": [{"source": code.splitlines(keepends=True)}]})
    shipped = {"a.html": html.escape(code).encode(), "a.ipynb": notebook.encode()}
    found = list(leaks(shipped, course, manifest))
    assert found == [f"{name} holds greet from reference/greeting.py" for name in shipped]


@pytest.mark.parametrize("on_purpose", [False, True])
def test_only_earlier_solutions_may_ship_and_only_in_their_own_place(
    copy_small_course, manifest, tmp_path, on_purpose
):
    course = copy_small_course(tmp_path)
    settings = f'parts = ["dyna_q"]\nearlier_solutions = {str(on_purpose).lower()}'
    (tmp_path / "assignments/later.toml").write_text(settings)
    earlier, own = course.read("reference/backups.py"), course.read("reference/dyna_q.py")
    misplaced = {"backups.py": earlier, "earlier/q_learning.py": own, "earlier/dyna_q.py": own}
    shipped = misplaced | {"earlier/backups.py": earlier}
    found = leaks(shipped, course, replace(manifest, assignment="later"))
    assert {line.split()[0] for line in found} == set(misplaced if on_purpose else shipped)
