"""Read a Gradescope export's submission_metadata.yml, one entry at a time.

The file can run to hundreds of megabytes, and is not always valid YAML. Each entry is
parsed apart from the others, and only as far as we need, so damage costs that entry alone.
"""

import base64
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any

import yaml

from bellmark.classroom.records import GRADER_FAULT, Person, Submission
from bellmark.policy.metadata import finite_number

METADATA_FILE = "submission_metadata.yml"
FOLDER_NAME = re.compile(r"submission_\d+")

_ENTRY_START = re.compile(rf"""["']?({FOLDER_NAME.pattern})["']?:(?:\s|$)""")
_WANTED = {"submitters", "score", "results"}
_NULLS = {"~", "null", "Null", "NULL"}
_STATUS_NOTES = {
    GRADER_FAULT: "The export's score came from a grader fault.",
    "over_limit": "This submission was past the daily limit, so it had kept an older one's score.",
}


def read_metadata(lines: Iterable[str]) -> Iterator[Submission]:
    """The active submissions, without their files. A damaged entry has no students."""
    folder = ""

    def current_folder(line: str) -> str:
        nonlocal folder
        if start := _ENTRY_START.match(line):
            folder = start[1]
        return folder

    people: dict[str, Any] = {}  # anchors under :submitters:, which later entries may use
    for name, entry in groupby(lines, current_folder):
        if name:
            fields = _read_fields(entry, people)
            results = fields.get("results")
            extra = results.get("extra_data") if isinstance(results, dict) else None
            extra = extra if isinstance(extra, dict) else {}
            status = _text(extra.get("status"))  # none after a time-out, which replaces our results
            yield Submission(
                name,
                None,
                _students(fields.get("submitters")),
                export_score=finite_number(fields.get("score")),
                export_note=_STATUS_NOTES.get(status, ""),
                penalty=_penalty(extra.get("late_if_graded") or extra.get("late")),
                lateness_unknown=not status,
            )


@dataclass
class _LineByLine:
    """Keeps the parser from reading ahead, into text that we do not need."""

    lines: Iterator[str]

    def read(self, _size: int = -1, /) -> str:
        return next(self.lines, "")


def _read_fields(lines: Iterator[str], people: dict[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    anchors = dict(people)
    # Events, unlike a loader, leave Ruby's tags alone and 00123 a string.
    events = yaml.parse(_LineByLine(lines), Loader=yaml.CBaseLoader)
    with suppress(yaml.YAMLError, ValueError, RecursionError, StopIteration):
        for _ in range(5):  # opens the stream, the document, the root, the folder and its fields
            next(events)
        while not fields.keys() >= _WANTED:
            event = next(events)
            if not isinstance(event, yaml.ScalarEvent):
                break
            key = event.value.lstrip(":")
            if key in fields:  # the next entry has lost its first line
                break
            defined = people if key == "submitters" else {}
            fields[key] = _value(next(events), events, anchors, defined)
    return fields


def _value(
    event: Any, events: Iterator[Any], anchors: dict[str, Any], defined: dict[str, Any]
) -> Any:
    """Build the node that starts at `event` from strings, lists and dicts."""
    if isinstance(event, yaml.AliasEvent):
        return anchors.get(str(event.anchor))
    value: Any
    if isinstance(event, yaml.ScalarEvent):
        value = event.value
        if (event.tag or "").endswith("binary"):
            value = base64.b64decode(value).decode("utf-8", "replace")
        elif not event.style and value in _NULLS:
            value = None
    else:
        value = []
        while not isinstance(child := next(events), yaml.CollectionEndEvent):
            value.append(_value(child, events, anchors, defined))
        if isinstance(event, yaml.MappingStartEvent):
            pairs = zip(value[::2], value[1::2], strict=True)
            value = {_text(key).lstrip(":"): item for key, item in pairs}
    if event.anchor:
        anchors[event.anchor] = defined[event.anchor] = value
    return value


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _students(submitters: object) -> list[Person]:
    if not isinstance(submitters, list) or not all(isinstance(one, dict) for one in submitters):
        return []
    return [
        Person(_text(one.get("name")), _text(one.get("sid")), _text(one.get("email")))
        for one in submitters
    ]


def _penalty(recorded: Any) -> dict[str, Any] | None:
    """`extra_data.late` with its numbers restored, and without the score that it applied to."""
    percent = finite_number(recorded.get("percent")) if isinstance(recorded, dict) else None
    if percent is None:
        return None
    dates = {}
    for name in ("due_date", "submitted_at"):
        with suppress(ValueError):
            dates[name] = datetime.fromisoformat(_text(recorded.get(name))).isoformat()
    days = int(finite_number(recorded.get("days")) or 1)
    return dates | {"days": days, "percent": min(percent, 100.0)}
