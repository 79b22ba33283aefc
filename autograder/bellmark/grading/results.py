"""Gradescope's `results.json`."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bellmark.kit.checking.failure import WIDTH, Failure, wrap
from bellmark.kit.judging.manifest import Manifest
from bellmark.kit.judging.summary import what_went_wrong
from bellmark.kit.judging.verdict import Verdict

Results = dict[str, Any]

FAULT = (
    "The grader failed before it could finish. This is not your fault, and this score is not "
    "your grade. Submit again, and tell the course staff if it happens twice."
)
WHEN_SHOWN = {
    "after_published": "show after grades are published",
    "after_due_date": "show after the due date",
    "hidden": "are shown only to staff",
}


def graded(manifest: Manifest, verdicts: Sequence[Verdict], problems: Mapping[str, str]) -> Results:
    """`problems` says, by file name, why a stub was graded in place of the student's file."""
    broke = any(verdict.traceback for verdict in verdicts)
    lines = [FAULT] * broke + list(problems.values()) + _summary(manifest, verdicts)
    results = _results(verdicts, "\n".join(lines), "grader_fault" if broke else "graded")
    results["extra_data"]["problems"] = _unimportable(verdicts) | dict(problems)
    for verdict, row in zip(verdicts, results["tests"], strict=True):
        if verdict.failure and (problem := problems.get(f"{verdict.check.part}.py")):
            row["output"] = problem
    scores = {name: value for verdict in verdicts for name, value in verdict.scores.items()}
    if scores:
        results["leaderboard"] = [{"name": name, "value": value} for name, value in scores.items()]
    return results


def ungraded(manifest: Manifest, reason: str, status: str) -> Results:
    """The usual rows, all at zero."""
    skipped = Failure("Not run: see the message at the top.", "not started")
    return _results([Verdict(check, skipped) for check in manifest.checks], reason, status)


def fault(manifest: Manifest, traceback: str = "") -> Results:
    results = ungraded(manifest, FAULT, "grader_fault")
    results["extra_data"]["traceback"] = traceback
    return results


def write(results: Results, folder: Path) -> None:
    """Replace the file in one move, so that a kill never leaves half of it."""
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / "results.json.part"
    draft.write_text(json.dumps(results, indent=1, allow_nan=False) + "\n", encoding="ascii")
    os.replace(draft, folder / "results.json")


def _results(verdicts: Sequence[Verdict], output: str, status: str) -> Results:
    return {
        "score": round(sum(verdict.score for verdict in verdicts), 4),
        "output": output,
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"format": 1, "status": status},
        "tests": [_row(verdict) for verdict in verdicts],
    }


def _row(verdict: Verdict) -> dict[str, Any]:
    check = verdict.check
    mistakes = [{"id": mistake.id, "says": mistake.says} for mistake in verdict.mistakes]
    extra: dict[str, Any] = {"check": check.name, "mistakes": mistakes}
    if mistakes:
        extra |= {"mistake": mistakes[0]["id"], "likely": mistakes[0]["says"]}
    if failure := verdict.failure:
        extra["failure"] = {"kind": failure.kind, "headline": _headline(failure)}
    if verdict.traceback:
        extra["traceback"] = verdict.traceback
    return {
        "name": f"{check.number}  {check.title}",
        "score": verdict.score,
        "max_score": check.points,
        "status": "failed" if verdict.failure else "passed",
        "output": verdict.explanation(),
        "output_format": "text",
        "visibility": check.visibility,
        "tags": [check.part, "hidden" if check.hidden else "public"],
        "extra_data": extra,
    }


def _headline(failure: Failure) -> str:
    return " ".join(wrap(failure.headline, WIDTH, 3))


def _unimportable(verdicts: Sequence[Verdict]) -> dict[str, str]:
    """By file, a syntax error or a failed top-level line that made a visible check fail."""
    found: dict[str, str] = {}
    for verdict in verdicts:
        failure = verdict.failure
        if failure and verdict.failed_as("raised") and verdict.check.visibility == "visible":
            where = " ".join(wrap(failure.details.get("Where", ""), WIDTH, 1))
            if where and "Call" not in failure.details:
                found.setdefault(where.partition(",")[0], f"{where}: {_headline(failure)}")
    return found


def _summary(manifest: Manifest, verdicts: Sequence[Verdict]) -> list[str]:
    """Nothing here may depend on how the checks that are not visible went."""
    visible = [verdict for verdict in verdicts if verdict.check.visibility == "visible"]
    earned, most = sum(v.score for v in visible), sum(v.check.points for v in visible)
    lines = what_went_wrong(manifest, visible)
    lines += [""] * bool(lines) + [f"The checks shown here give you {earned:g} of {most:g} points."]
    for visibility, when in WHEN_SHOWN.items():
        if points := sum(v.check.points for v in verdicts if v.check.visibility == visibility):
            lines.append(f"Hidden checks carry another {points:g} points and {when}.")
    if points := sum(question.points for question in manifest.written):
        lines.append(f"Written questions carry another {points:g} points, and staff mark those.")
    if any(verdict.failure and manifest.is_earlier(verdict.check.part) for verdict in visible):
        lines.append(
            "The checks numbered 0 are about earlier homework, and cost nothing. Where your own "
            "function is missing or wrong, a sound one was used."
        )
    return lines
