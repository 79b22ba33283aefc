"""Check that a `results.json` follows Gradescope's specification and gives full marks."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

Visibility = Literal["hidden", "after_due_date", "after_published", "visible"]
Text = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*$", max_length=100_000)]


class Row(msgspec.Struct, forbid_unknown_fields=True):
    name: Text
    score: float
    max_score: float
    status: Literal["passed", "failed"]
    output: Text
    output_format: Literal["text"]
    visibility: Visibility
    tags: list[str]
    extra_data: dict[str, Any]


class Entry(msgspec.Struct, forbid_unknown_fields=True):
    name: Text
    value: float


class Results(msgspec.Struct, forbid_unknown_fields=True):
    score: float
    output: Text
    output_format: Literal["text"]
    test_output_format: Literal["text"]
    test_name_format: Literal["text"]
    stdout_visibility: Visibility
    extra_data: dict[str, Any]
    tests: list[Row]
    leaderboard: list[Entry] = []


results = msgspec.json.decode(Path(sys.argv[1]).read_bytes(), type=Results)
most = round(sum(row.max_score for row in results.tests), 4)
if not results.score == most > 0:
    sys.exit(f"The reference scored {results.score:g} of {most:g}.\n{results.output}")
print(f"results.json is valid: {len(results.tests)} rows, {results.score:g} of {most:g}.")
