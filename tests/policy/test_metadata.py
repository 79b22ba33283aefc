import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bellmark.policy import (
    Late,
    Metadata,
    MetadataError,
    Policy,
    apply_policy,
    over_limit,
    read_metadata,
)

ON = Policy(late=Late(10), submissions_per_day=1)
SOUND = {
    "created_at": "2024-03-02T12:00:00.000000-08:00",
    "assignment": {"due_date": "2024-03-02T00:00:00.000000-08:00"},
    "users": [{"name": "Student Å", "assignment": {"due_date": None}}],
    "previous_submissions": [
        {
            "submission_time": "2024-03-02T11:00:00.000000-07:00",
            "score": "5.0",
            "results": {"score": 5, "tests": [{"name": "1.1  Public"}], "extra_data": {}},
        }
    ],
}


def test_a_file_as_windows_saves_it(tmp_path, results_with):
    path = tmp_path / "metadata.json"
    path.write_text(json.dumps(SOUND, ensure_ascii=False, indent=1), "utf-8-sig", newline="\r\n")
    assert apply_policy(results_with(80), ON, read_metadata(path))["score"] == 72


def test_without_metadata_nothing_applies(results_with):
    assert over_limit(ON, read_metadata(None), results_with(0)) is None
    assert apply_policy(results_with(80), ON, read_metadata(None)) == results_with(80)


@pytest.mark.parametrize(
    "content",
    [
        None,
        b"",
        b"\xff",
        b"{}",
        b'{"x":' + b"[" * 100_000,
        json.dumps(SOUND | {"created_at": "2024-03-02T12:00:00"}).encode(),
    ],
    ids=["absent", "empty", "binary", "no fields", "deep", "no offset"],
)
def test_damage_matters_only_to_a_rule_that_is_on(tmp_path, results_with, content):
    path = tmp_path / "metadata.json"
    if content is not None:
        path.write_bytes(content)
    metadata, results = read_metadata(path), results_with(80)
    assert over_limit(Policy(), metadata, results) is None
    assert apply_policy(results, Policy(), metadata) == results
    with pytest.raises(MetadataError):
        over_limit(ON, metadata, results)
    with pytest.raises(MetadataError):
        apply_policy(results, Policy(late=Late(10)), metadata)
    fault = results_with(0, "grader_fault")
    assert apply_policy(fault, ON, metadata) == fault


def slots(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    )
    for key in keys:
        yield value, key
        yield from slots(value[key])


extremes = ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "inf", "1e999", [], {}, [{}]]
junk = (
    st.sampled_from([None, True, 10**400, *extremes]) | st.floats() | st.text("1.-TZ", max_size=4)
)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(st.tuples(st.integers(0, len(list(slots(SOUND))) - 1), junk), max_size=2))
def test_any_metadata_gives_a_valid_result_or_its_own_error(results_with, changes):
    document = json.loads(json.dumps(SOUND))
    places = list(slots(document))
    for index, value in changes:
        holder, key = places[index]
        holder[key] = value
    metadata = Metadata(json.dumps(document))
    try:
        kept = over_limit(ON, metadata, results_with(0))
        graded = apply_policy(results_with(80), ON, metadata)
    except MetadataError:
        return
    assert 0 <= graded["score"] <= 80
    json.dumps([kept, graded], allow_nan=False)
