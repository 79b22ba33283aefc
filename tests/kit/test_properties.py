"""Running properties. The private settings of Hypothesis are tried in a new interpreter."""

import json
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, assume, event, given, note, settings
from hypothesis import strategies as st

from bellmark.kit.checking.failure import Failure
from bellmark.kit.checking.properties import run_check
from bellmark.kit.checking.student import Student
from bellmark.kit.judging.manifest import json_bytes

SCRIPT = """
import gc
{imports}
from hypothesis import given, settings, strategies as st
from bellmark.kit.checking.properties import run_check
from bellmark.kit.checking.student import Student

drawn = []

@settings(max_examples=300, database=None)
@given(n=st.integers())
def test_any(student, n):
    drawn.append(n)

run_check(test_any, Student(None, {{}}, [], "seed"), shrink=False)
print({shown})
"""


def run(folder, shown, imports=""):
    (folder / "script.py").write_text(SCRIPT.format(imports=imports, shown=shown), encoding="utf-8")
    return subprocess.check_output([sys.executable, "script.py"], cwd=folder, text=True)


def test_examples_do_not_depend_on_what_is_imported(tmp_path):
    (tmp_path / "extra.py").write_text(f"N = {list(range(7001, 7200))}", encoding="utf-8")
    alone = run(tmp_path, "drawn")
    assert alone.count(",") == 299
    assert run(tmp_path, "drawn", "import extra") == alone


def test_no_collector_callback_is_left_to_swallow_an_interrupt(tmp_path):
    assert run(tmp_path, "gc.callbacks") == "[]\n"


def test_properties_still_run_if_hypothesis_moves_its_private_parts(tmp_path):
    moved = "from hypothesis.internal.conjecture import providers as p\n"
    moved += "del p.is_local_module_file\np._get_local_constants = lambda: p._local_constants"
    assert run(tmp_path, "len(drawn)", moved) == "300\n"


def examples_of(body, strategy, shrink=False):
    """What a property was given at release, and then for a student."""
    seen = []

    @settings(max_examples=20, database=None, suppress_health_check=list(HealthCheck))
    @given(value=strategy)
    def check(student, value):
        seen[-1].append(repr(value))
        body(value, len(seen))

    answers = {}
    for recording in (True, False):
        seen.append([])
        run_check(check, Student(None, {}, [], "seed", answers, recording), shrink=shrink)
        answers = json.loads(json_bytes(answers))
    return seen


def test_a_student_gets_the_same_examples_without_new_draws():
    draws = []
    strategy = st.tuples(st.integers(), st.floats()).map(lambda pair: draws.append(pair) or pair)
    first, second = examples_of(lambda *_: None, strategy)
    assert first == second
    assert len(draws) == len(first) == 20


@pytest.mark.parametrize(
    ("body", "strategy"),
    [
        (lambda items, _: items.clear(), st.lists(st.integers(), min_size=1)),
        (lambda data, _: data.draw(st.integers()), st.data()),
        (lambda n, _: assume(n % 2), st.integers()),
        (lambda *_: None, st.floats()),
    ],
)
def test_so_too_if_the_check_changes_them_draws_more_or_turns_some_down(body, strategy):
    first, second = examples_of(body, strategy)
    assert first == second


@pytest.mark.parametrize("call", [note, event, assume], ids=lambda call: call.__name__)
def test_a_property_may_call_on_hypothesis(call, recwarn):
    first, second = examples_of(lambda *_: call("yes"), st.integers())
    assert set(first) == set(second)
    assert not recwarn.list


def test_an_example_turned_down_for_one_student_is_made_up_for():
    _, second = examples_of(lambda n, run: assume(run == 1 or n % 2), st.integers())
    assert len({n for n in second if int(n) % 2}) == 20


def test_a_student_fails_on_the_same_examples():
    def body(n, run):
        assert run == 1 or n == 0, "not zero"

    with pytest.raises(Failure, match="not zero"):
        examples_of(body, st.integers())


def test_a_recorded_example_that_fails_is_shrunk():
    def body(n, run):
        assert run == 1 or n < 1000, f"failed on {n}"

    with pytest.raises(Failure, match=r"failed on 1000\b"):
        examples_of(body, st.integers(0, 5000), shrink=True)


def test_it_still_fails_if_another_version_of_hypothesis_draws_other_examples():
    @settings(max_examples=5, database=None)
    @given(n=st.integers(0, 9))
    def check(student, n):
        assert n < 10, f"failed on {n}"

    student = Student(None, {}, [], "seed", {"@given": [{"n": 77}]})
    with pytest.raises(Failure, match="failed on 77"):
        run_check(check, student, shrink=True)
