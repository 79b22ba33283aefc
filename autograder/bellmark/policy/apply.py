"""What the policy does to a finished result, and what it gives past the daily limit."""

from datetime import timedelta
from typing import Any

from bellmark.policy.history import DAY, PastResults, read_history
from bellmark.policy.late import lateness, with_penalty
from bellmark.policy.metadata import Metadata, MetadataError, show_moment
from bellmark.policy.settings import Policy

Results = dict[str, Any]  # results.json
_CARRIED = ("score", "status", "output", "extra_data")  # of a row, from the last graded submission


def apply_policy(results: Results, policy: Policy, metadata: Metadata | None) -> Results:
    """Takes results of any status and leaves its argument unchanged. Only a grade is penalised."""
    if metadata is None:
        return results
    extra = dict(results["extra_data"])
    try:
        if policy.submissions_per_day:  # the next submission will look for this list here
            history = read_history(metadata, policy.submissions_per_day)
            extra["not_counted"] = [moment.isoformat() for moment in history.not_counted]
        late = lateness(policy.late, metadata) if policy.late else None
    except MetadataError:
        if extra["status"] == "graded":
            raise
        late = None  # this may be the very fault that is being reported
    if late and extra["status"] == "graded":
        return with_penalty(results | {"extra_data": extra}, late)
    if late:  # in case staff grade it later
        extra["late_if_graded"] = late
    return results | {"extra_data": extra}


def over_limit(policy: Policy, metadata: Metadata | None, blank: Results) -> Results | None:
    """The results to give instead of grading, or None to grade. `blank` has every row at zero."""
    per_day = policy.submissions_per_day
    if per_day is None or metadata is None:
        return None
    history = read_history(metadata, per_day)
    if not history.is_full(history.now, per_day):
        return None
    again = history.now + (DAY - (history.now - history.counted[-per_day]))  # in its time zone
    next_whole_minute = again + timedelta(minutes=1, microseconds=-1)
    kept = history.kept or PastResults()
    previous_rows = {str(row.get("name")): row for row in kept.tests or []}
    results = blank | {
        "score": history.kept_score,
        "output": (
            f"This submission was not graded: the limit is {per_day} in any 24 hours. "
            "You keep the score of your last graded submission. "
            f"You may submit again from {show_moment(next_whole_minute)}."
        ),
        "output_format": "text",
        "tests": [_kept_row(row, previous_rows.get(row["name"])) for row in blank["tests"]],
        "extra_data": blank["extra_data"]
        | {"status": "over_limit", "submit_again_at": again.isoformat()}
        | ({"late": kept.notes.late} if kept.notes.late else {})
        | _kept_deductions(blank, kept, history.kept_score),
    }
    if kept.leaderboard:
        results["leaderboard"] = kept.leaderboard
    return apply_policy(results, policy, metadata)


def _kept_deductions(blank: Results, kept: PastResults, score: float) -> dict[str, Any]:
    """The last graded submission's deductions or, if it recorded none, one for all it lost."""
    if kept.notes.deductions is not None:
        return {key: getattr(kept.notes, key) or [] for key in ("deductions", "visible_deductions")}
    everything = blank["extra_data"].get("deductions", [])
    left = [one | {"points": round(one["points"] - score, 6)} for one in everything]
    return {"deductions": left} if left else {}


def _kept_row(row: dict[str, Any], previous: dict[str, Any] | None) -> dict[str, Any]:
    if previous is None:
        return row | {"output": "Not run. Your last graded submission has this check's result."}
    kept = row | {name: previous[name] for name in _CARRIED if name in previous}
    # A row stays hidden if it was hidden in that result, or is hidden now.
    if row.get("visibility", "visible") == "visible" and "visibility" in previous:
        kept["visibility"] = previous["visibility"]
    return kept
