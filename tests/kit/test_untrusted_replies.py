"""Whatever a worker sends, a check gets plain results or a Failure that fits on a screen."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bellmark.kit.checking.failure import Failure
from bellmark.kit.checking.student import Hosted, Student
from bellmark.kit.judging.manifest import Check
from bellmark.kit.judging.verdict import Named, Verdict
from bellmark.kit.worker.importer import Setup

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
leaves = st.sampled_from([None, True, 0, 1, -1, 2.5, "", "step", np.ones(2), np.ones((2, 2), int)])
junk = st.recursive(leaves, lambda inner: st.lists(inner, max_size=4), max_leaves=8)
changes = junk | st.lists(leaves, min_size=1, max_size=1)
errors = st.none() | junk | st.lists(st.sampled_from(["", "x", "<module>"]), min_size=7, max_size=7)
fields = {"results": junk, "changed": junk, "error": errors, "arrays": changes}
fields |= {"global_draws": junk, "skipped": junk, "trace": junk}
SETUP = Setup([], [], {}, 1, at_home=False)
message = st.tuples(leaves, st.integers(-1, 1), st.just("step") | leaves, leaves, junk).map(list)
messages = junk | message
fields["messages"] = st.none() | messages


class Counter(Hosted):
    def stand_in(self):
        return print

    def on_step(self, amount):
        return amount


@seeded
@given(asked=st.lists(messages, max_size=3), reply=junk | st.fixed_dictionaries(fields))
def test_no_reply_breaks_the_check(asked, reply):
    def runner(request, answer):
        for message in asked:
            answer(message)
        return reply

    q = np.zeros(2)
    with suppress(Failure):
        assert len(Student(runner, {"f": "m"}, SETUP, "seed").repeat(2, "f", Counter(), q)) == 2
    assert (q.shape, q.dtype) == ((2,), np.float64)


@seeded
@given(text=st.text(st.sampled_from("a <\n\0\x1b\u202e\ud800")), times=st.integers(1, 500))
def test_any_message_is_printable_and_fits_in_25_lines(text, times):
    long = text * times
    failure = Failure(
        long, **dict.fromkeys(["Call", "Given", "Before", "Expected"], long), Yours="7"
    )
    check = Check("part", "test_it", "1.1", "Title", 1, "f", False, "visible")
    mistake = Named("id", "word " * 40, "See", 1, None, frozenset([check.id]))
    verdict = Verdict(
        check, failure, only_on_other_inputs=True, note="fix " * 30, mistakes=[mistake]
    )
    lines = f"{verdict.heading()}\n\n{verdict.explanation()}".split("\n")
    assert len(lines) <= 25
    assert all(line.isprintable() and len(line) <= 100 for line in lines)
    assert "Yours     7" in lines


def test_a_list_that_the_code_changed_reaches_the_check():
    reply = {
        "results": [None],
        "changed": [[2, 1]],
        "error": None,
        "arrays": [],
        "global_draws": [],
    }
    student = Student(lambda request, ask: reply, {"flip": "part"}, SETUP, "seed")
    student.call("flip", [1, 2])
    assert student.changed == [[2, 1]]


def test_a_function_defined_in_a_check_is_the_authors_error():
    def features(s):
        return s

    features.__module__ = "checks.part.test_public"
    with pytest.raises(TypeError, match="features is defined in a check"):
        Student(None, {"f": "part"}, SETUP, "seed", recording=True).call("f", [features])
