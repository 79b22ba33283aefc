import io
import tracemalloc

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from bellmark.classroom.gradescope import read_metadata
from bellmark.classroom.records import Person

FIRST = """\
submission_1001:
  :submitters:
  - :name: Student A
    :sid: '00000001'
    :email: a@example.edu
  :created_at: 2024-01-02 03:04:05.123456000 Z
  :score: 61.5
  :status: processed
  :results:
  :history:
  - :submitters:
    - :name: Earlier Partner
    :score: 99.0
"""
GROUP = """\
submission_1002:
  :submitters:
  - :name: Student B
    :email: b@example.edu
  - :name: Student C
    :sid: 0017
    :email: c@example.edu
  :score: '7'
"""
A = Person("Student A", "00000001", "a@example.edu")
B = Person("Student B", "", "b@example.edu")
C = Person("Student C", "0017", "c@example.edu")
AWKWARD = st.lists(st.sampled_from([*"\n\r\x85\u2028 :'\"#-.é~", "submission_1002:"])).map("".join)


def read(text):
    return [
        (one.source, one.students, one.export_score) for one in read_metadata(io.StringIO(text))
    ]


@pytest.mark.parametrize("between", ["", "...\n", "...\n---\n", "\n# a comment\n"])
def test_entries_give_the_active_submission_and_every_member(between):
    assert read(f"---\n{FIRST}{between}{GROUP}{between}") == [
        ("submission_1001", [A], 61.5),
        ("submission_1002", [B, C], 7),
    ]


def test_ruby_tags_aliases_and_binary_names():
    text = """\
submission_1:
  :submitters: &1
  - !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    name: !binary |-
      w4l0dWRpYW50IEE=
    sid: ~
    email: &2 a@example.edu
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: &3 2024-01-02 03:04:05.000000000 Z
    zone: *elsewhere
    time: *3
  :score: .nan
submission_2:
  :submitters:
  - {":name": NO, !ruby/symbol sid: 1e5, ":email": *2}
submission_3:
  :submitters: *1
"""
    first = Person("Étudiant A", "", "a@example.edu")
    assert read(text) == [
        ("submission_1", [first], None),
        ("submission_2", [Person("NO", "1e5", "a@example.edu")], None),
        ("submission_3", [first], None),
    ]


@pytest.mark.parametrize("damage", ['"never closed', "[1, {", "\x00\x1b", "[" * 3000, "a: b: c"])
def test_damage_costs_only_what_follows_it_in_its_entry(damage):
    in_results = FIRST.replace(":results:", f":results: {damage}")
    assert [students for _, students, _ in read(in_results + GROUP)] == [[A], [B, C]]
    in_submitters = FIRST.replace(":name: Student A", f":name: {damage}")
    assert read(in_submitters + GROUP) == [
        ("submission_1001", [], None),
        ("submission_1002", [B, C], 7),
    ]


def test_an_entry_without_its_first_line_does_not_take_over_the_one_before():
    assert read(GROUP + FIRST.partition("\n")[2]) == [("submission_1002", [B, C], 7)]


def test_memory_does_not_grow_with_results_or_history():
    def lines():
        for number in range(100):
            yield from FIRST.replace("1001", str(number)).splitlines(keepends=True)[:8]
            yield f"  :results: &{number} {'x' * 100_000}\n"
            yield "  :history:\n"
            yield from (f"  - {'y' * 10_000}{old}\n" for old in range(200))

    tracemalloc.start()
    entries = list(read_metadata(lines()))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [entry.students for entry in entries] == [[A]] * 100
    assert peak < 1_500_000  # of 210 MB


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(AWKWARD, AWKWARD)
def test_no_name_or_output_disturbs_another_entry(name, output):
    entry = {":results": {"output": output}, ":submitters": [{":name": name}], ":score": 1.0}
    text = yaml.dump({"submission_1": entry}, allow_unicode=True)
    assert read(text + GROUP) == [
        ("submission_1", [Person(name)], 1),
        ("submission_1002", [B, C], 7),
    ]
