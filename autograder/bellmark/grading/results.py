"""Gradescope's `results.json`."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bellmark.kit.checking.failure import WIDTH, Failure, wrap
from bellmark.kit.judging import summary
from bellmark.kit.judging.manifest import FINAL, VISIBILITIES, Hints, Manifest
from bellmark.kit.judging.rubric import Deduction, Marks, scores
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
REFUND = (
    "This row gives back points that rows above have lost. A hidden check showed that an earlier "
    "function was to blame for them, and that is charged only once."
)


def graded(manifest: Manifest, marks: Mapping[str, Marks], problems: Mapping[str, str]) -> Results:
    """`problems` says, by file name, why a stub was graded in place of the student's file."""
    final, visible = marks[FINAL], marks["visible"]
    broke = any(verdict.traceback for stage in marks.values() for verdict in stage.verdicts)
    lines = [FAULT] * broke + list(problems.values()) + _opening(manifest, visible)
    results = _results(manifest, marks, "\n".join(lines), "grader_fault" if broke else "graded")
    results["extra_data"]["problems"] = _unimportable(visible.verdicts) | dict(problems)
    for row in results["tests"]:
        if row["status"] == "failed" and (problem := problems.get(f"{row['tags'][0]}.py")):
            row["output"] = problem
    columns = {name: value for verdict in final.verdicts for name, value in verdict.scores.items()}
    if columns:
        results["leaderboard"] = [{"name": name, "value": value} for name, value in columns.items()]
    return results


def ungraded(manifest: Manifest, reason: str, status: str) -> Results:
    """The usual rows, all at zero."""
    skipped = Failure("Not run: see the message at the top.", "not started")
    verdicts = [Verdict(check, skipped) for check in manifest.checks]
    everything = Deduction(None, "", None, verdicts, {c.id: c.points for c in manifest.checks})
    marks = dict.fromkeys([*VISIBILITIES, FINAL], Marks(verdicts, [everything]))
    results = _results(manifest, marks, reason, status)
    results["tests"][-1]["output"] = skipped.headline
    for key in "deductions", "visible_deductions":
        results["extra_data"][key][0] |= {"says": reason or "Not graded.", "file": None}
    return results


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


def _results(manifest: Manifest, marks: Mapping[str, Marks], output: str, status: str) -> Results:
    final = marks[FINAL].deductions
    score = round(sum(scores(manifest.checks, final).values()), 4)
    rows = {
        verdict.check.id: _row(verdict, marks, manifest.hints)
        for visibility in VISIBILITIES
        for verdict in marks[visibility].verdicts
        if verdict.check.visibility == visibility
    }
    refund = round(score - sum(row["score"] for row in rows.values()), 4) + 0.0
    return {
        "score": score,
        "output": output,
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {
            "format": 1,
            "status": status,
            "deductions": [_deduction(deduction, "full") for deduction in final],
            "visible_deductions": [
                _deduction(deduction, manifest.hints) for deduction in marks["visible"].deductions
            ],
        },
        "tests": [
            *(rows[check.id] for check in manifest.checks),
            _last_row(manifest, final, refund),
        ],
    }


def _deduction(deduction: Deduction, hints: Hints) -> dict[str, Any]:
    place = summary.place(deduction, hints)
    return {
        "id": deduction.id if hints == "full" else None,
        "says": " ".join(wrap(summary.says(deduction, hints), WIDTH, 8)),
        "points": deduction.points,
        "file": " ".join(wrap(place.file, 300, 1))
        if place
        else f"{deduction.evidence[0].check.part}.py",
        "line": place.line if place else None,
    }


def _row(verdict: Verdict, marks: Mapping[str, Marks], hints: Hints) -> dict[str, Any]:
    check = verdict.check
    deductions = marks[check.visibility].deductions
    named = [d for d in deductions if d.id and d.cites(check)]
    extra: dict[str, Any] = {
        "check": check.name,
        "mistakes": [{"id": f"{check.part}/{d.id}", "says": d.text} for d in named],
        "deductions": [k for k, d in enumerate(marks[FINAL].deductions) if d.cites(check)],
        "visible_deductions": [
            k for k, d in enumerate(marks["visible"].deductions) if d.cites(check)
        ],
    }
    if failure := verdict.failure:
        extra["failure"] = {"kind": failure.kind, "headline": _headline(failure)}
    if verdict.student_id:
        extra["student_id"] = " ".join(wrap(verdict.student_id, WIDTH, 1))
    if verdict.traceback:
        extra["traceback"] = verdict.traceback
    is_published = check.visibility in ("after_published", "hidden")
    lines = [verdict.explanation("full" if is_published else hints)]
    score = scores([check], deductions)[check.id]
    if score != (0 if failure else check.points):
        lines.append(summary.WHY_THESE_POINTS)
    return {
        "name": verdict.heading(),
        "score": score,
        "max_score": check.points,
        "status": "failed" if failure else "passed",
        "output": "\n".join(filter(None, lines)),
        "output_format": "text",
        "visibility": check.visibility,
        "tags": [check.part, "hidden" if check.hidden else "public"],
        "extra_data": extra,
    }


def _last_row(manifest: Manifest, deductions: Sequence[Deduction], refund: float) -> dict[str, Any]:
    """The whole list. The text at the top of a result cannot hold it, since that always shows."""
    shown = [check.visibility for check in manifest.checks]
    shown += ["after_published"] * (manifest.hints != "full")
    lines = summary.what_went_wrong(deductions) + [REFUND] * bool(refund)
    return {
        "name": "All deductions",
        "score": refund,
        "max_score": 0,
        "status": "passed",  # it is no check
        "output": "\n".join(lines),
        "output_format": "text",
        "visibility": max(shown, key=VISIBILITIES.index),
        "tags": ["summary", "hidden"],
        "extra_data": {"check": "", "mistakes": [], "deductions": [], "visible_deductions": []},
    }


def _headline(failure: Failure) -> str:
    return " ".join(wrap(failure.headline, WIDTH, 3))


def _unimportable(verdicts: Sequence[Verdict]) -> dict[str, str]:
    """By file, a syntax error or a failed top-level line that made one of these checks fail."""
    found: dict[str, str] = {}
    for failure in (verdict.failure for verdict in verdicts if verdict.failed_as("raised")):
        if failure and failure.place and failure.importing:
            where = " ".join(wrap(str(failure.place), WIDTH, 1))
            found.setdefault(where.partition(",")[0], f"{where}: {_headline(failure)}")
    return found


def _opening(manifest: Manifest, visible: Marks) -> list[str]:
    checks = [verdict.check for verdict in visible.verdicts]
    earned, most = sum(scores(checks, visible.deductions).values()), sum(c.points for c in checks)
    lines = summary.what_went_wrong(visible.deductions, manifest.hints)
    lines += summary.skipped_lines(visible.verdicts)
    lines += [""] * bool(lines) + [f"The checks shown here give you {earned:g} of {most:g} points."]
    for visibility, when in WHEN_SHOWN.items():
        if points := sum(c.points for c in manifest.checks if c.visibility == visibility):
            lines.append(f"Hidden checks carry another {points:g} points and {when}.")
    if points := sum(question.points for question in manifest.written):
        lines.append(f"Written questions carry another {points:g} points, and staff mark those.")
    if any(v.failure and manifest.is_earlier(v.check.part) for v in visible.verdicts):
        lines.append(
            "The checks numbered 0 are about earlier homework, and cost nothing. Where your own "
            "function is missing or wrong, a sound one was used."
        )
    return lines
