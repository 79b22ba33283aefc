"""The pure function from verdicts to deductions."""

from hypothesis import given, settings
from hypothesis import strategies as st

from bellmark.kit.checking.failure import Failure
from bellmark.kit.judging.manifest import Check
from bellmark.kit.judging.rubric import deduct, scores
from bellmark.kit.judging.verdict import Named, Verdict

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
# Functions f and g each have four visible checks and two hidden ones, of 2 points.
CHECKS = [
    Check(f, str(n), "", "", 2, f, n > 3, "after_published" if n > 3 else "visible")
    for f in "fg"
    for n in range(6)
]
# By function and id: the price, and the checks that it fails.
KNOWN = {
    ("f", "cheap"): (0.5, "1 4"),
    ("g", "cheap"): (1, "1 4"),
    ("f", "dear"): (3, "1 2 4 5"),
    ("f", "odd"): (1.25, "3"),
    ("f", "dearer"): (8, "2 5"),
    ("g", "missing"): (None, "1 2 5"),
    ("g", "fatal"): (1, "0 1 2 3 4 5"),
}


def fails(key):
    return frozenset(f"{key[0]}.{n}" for n in KNOWN[key][1].split())


class Catalogue:
    def fail_together(self, part, function):
        return [set(fails(key)) for key in KNOWN if key[0] == function]


def marked(named, unnamed=(), checks=CHECKS):
    failed = set().union(*map(fails, [*named, *unnamed]))
    verdicts = [Verdict(c, Failure("Wrong.") if c.id in failed else None) for c in checks]
    for verdict in (verdict for verdict in verdicts if verdict.failure):
        own = [key for key in named if key[0] == verdict.check.function]
        verdict.mistakes = [Named(k[1], "", "", KNOWN[k][0], None, fails(k)) for k in own]
    return deduct(verdicts, Catalogue())


def costs(*arguments):
    return {deduction.id: deduction.points for deduction in marked(*arguments)}


def test_one_misconception_is_charged_once_at_its_highest_price():
    assert costs([("f", "cheap"), ("g", "cheap")]) == {"cheap": 1}


def test_missing_work_costs_its_checks():
    assert costs([("g", "missing")]) == {"missing": 6}


def test_a_cheap_mistake_does_not_hide_a_dear_one_that_has_no_name():
    assert costs([("f", "cheap")], [("f", "dear")]) == {"cheap": 0.5, None: 7.5}


def test_prices_that_pile_up_leave_a_quarter_of_the_function():
    assert sum(costs([("f", "dear"), ("f", "dearer"), ("f", "odd")]).values()) == 9


def test_a_function_that_passes_nothing_gets_no_price():
    assert costs([("g", "fatal")]) == {"fatal": 12}


mistakes = st.lists(st.sampled_from(list(KNOWN)), unique=True)


@seeded
@given(named=mistakes, unnamed=mistakes, extra=st.sampled_from(list(KNOWN)))
def test_adding_a_mistake_never_raises_a_score(named, unnamed, extra):
    unnamed = [key for key in unnamed if key not in named]
    # One that fails only checks which named ones fail too leaves no trace, so nothing can show it.
    covered = set().union(*map(fails, [*named, extra]))
    if not any(
        fails(key) & {"f.0", "f.1", "f.2", "f.3", "g.1", "g.2"} <= covered for key in unnamed
    ):
        before = sum(costs(named, unnamed).values())
        assert sum(d.points for d in marked([*named, extra], unnamed)) >= before


@seeded
@given(named=mistakes, unnamed=mistakes)
def test_visible_rows_depend_on_visible_checks_alone(named, unnamed):
    visible = [check for check in CHECKS if not check.hidden]
    rows = scores(visible, marked(named, unnamed))
    assert rows == scores(visible, marked(named, unnamed, visible))
    assert all(0 <= score <= 2 for score in rows.values())
