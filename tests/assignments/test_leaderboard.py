"""The optional leaderboard: the grader counts the steps and works out the value."""

import os
import re
import shutil
import subprocess
import sys
from random import Random

import numpy as np
import pytest

from bellmark.release.sources import write_files
from bellmark.release.stage import staged_bundle
from bellmark.release.student import code_files
from rl_lab.contest import BUDGET, contest_mdp, expected_total

pytestmark = pytest.mark.xdist_group("leaderboard")

# It swallows whatever a step raises, as code that hoped to overspend would.
ENTRY = """
def find_policy(env, *, budget, rng):
    for _ in range({steps}):
        env.reset()
        try:
            seen = env.step(0)
        except BaseException:
            pass
    {last}
"""


@pytest.fixture(scope="module")
def contest(copy_small_course, tmp_path_factory):
    course = copy_small_course(tmp_path_factory.mktemp("contest"))
    shutil.rmtree(course.root / "reference/mistakes")
    write_files({"assignments/small.toml": b'parts = ["cross_entropy"]'}, course.root)
    return course


@pytest.fixture(scope="module")
def bundle(contest):
    return staged_bundle(contest, "small")


@pytest.fixture(scope="module")
def shipped(contest, bundle):
    return code_files(contest, contest.assignment("small"), bundle)


@pytest.fixture
def entering(contest):
    def files(last, steps=1):
        solution = contest.solution(contest.assignment("small"))
        solution["cross_entropy.py"] += ENTRY.format(steps=steps, last=last).encode()
        return solution

    return files


def optional_rows(results):
    return [row for row in results["tests"] if "Optional" in row["name"]]


def test_the_entry_is_the_exact_value_in_a_world_that_does_not_ship(
    contest, bundle, shipped, entering, grade
):
    results = grade(bundle, entering("return [2] * 20", steps=BUDGET))
    salt = re.search('SALT = "(.+)"', contest.text("assignments/cross_entropy/test_hidden.py"))[1]
    seed = Random(f"{salt}seed 0/cross_entropy.test_leaderboard").getrandbits(128)
    hidden, practice = (round(expected_total(contest_mdp(n), np.full(20, 2)), 2) for n in (seed, 0))
    assert results["leaderboard"] == [{"name": "Policy value", "value": hidden}]
    assert hidden != practice
    assert f"worth {practice:g}, for 2,000 of 2,000 steps" in optional_rows(results)[0]["output"]
    assert results["score"] == 24
    assert not [name for name, content in shipped.items() if salt.encode() in content]


@pytest.mark.parametrize(
    ("last", "steps", "told"),
    [
        ("return [2] * 20", BUDGET + 1, "over the budget of 2,000"),
        ("return 1e9", 1, "list or array of length 20"),
        ("return [-1] * 20", 1, "integer from 0 to 3"),
        ("raise ValueError(f'I saw {seen}')", 1, "I saw"),
        ("raise NotImplementedError(f'I saw {seen}')", 1, "not started"),
    ],
)
def test_a_failed_entry_costs_nothing_and_shows_nothing_of_the_world(
    bundle, entering, grade, last, steps, told
):
    results = grade(bundle, entering(last, steps))
    practice, graded = optional_rows(results)
    assert (results["score"], results.get("leaderboard")) == (24, None)
    assert told in practice["output"]
    assert "carries no points" in graded["output"]
    assert "I saw" not in str(graded)


def test_the_list_of_skipped_lines_cannot_carry_the_world_out(bundle, entering, grade):
    last = "import sys; sys.meta_path[0].skipped[f'saw {seen}'] = 'this'; return [2] * 20"
    output = grade(bundle, entering(last, steps=40))["output"]
    assert output.count("saw (") == 1  # from the practice world


@pytest.mark.parametrize(
    ("last", "shown"),
    [
        ("raise NotImplementedError('find_policy')", "1 optional"),
        ("return [2] * 20", "In contest_mdp(0) your policy is worth"),
    ],
)
def test_pytest_passes_with_or_without_an_entry(shipped, entering, tmp_path, last, shown):
    write_files(shipped | entering(last), tmp_path)
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-k", "practice or tied"],
        cwd=tmp_path,
        env={k: v for k, v in os.environ.items() if not k.startswith("PYTEST")},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert run.returncode == 0
    assert shown in run.stdout
    assert "What to fix" not in run.stdout
