"""The limit on submissions per day."""

from datetime import timedelta
from typing import Any

from bellmark.policy.history import DAY, PastResults, read_history
from bellmark.policy.late import late_if_graded
from bellmark.policy.metadata import Metadata, show_moment
from bellmark.policy.settings import Policy

_CARRIED = ("score", "status", "output", "extra_data")


def over_limit(
    policy: Policy, metadata: Metadata | None, blank: dict[str, Any]
) -> dict[str, Any] | None:
    """The results to give instead of grading, or None to grade. `blank` has every row at zero."""
    per_day = policy.submissions_per_day
    if per_day is None or metadata is None:
        return None
    history = read_history(metadata, per_day)
    if not history.is_full(history.now, per_day):
        return None
    again = history.now + (DAY - (history.now - history.counted[-per_day]))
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
        "extra_data": blank.get("extra_data", {})
        | {"status": "over_limit", "submit_again_at": again.isoformat()}
        | ({"late": kept.notes.late} if kept.notes.late else {})
        | _kept_deductions(blank, kept, history.kept_score)
        | late_if_graded(policy.late, metadata)
        | history.notes(),
    }
    if kept.leaderboard:
        results["leaderboard"] = kept.leaderboard
    return results


def _kept_deductions(blank: dict[str, Any], kept: PastResults, score: float) -> dict[str, Any]:
    """The last graded submission's deductions or, if it recorded none, one for all it lost."""
    if kept.notes.deductions is not None:
        return {key: getattr(kept.notes, key) or [] for key in ("deductions", "visible_deductions")}
    everything = blank.get("extra_data", {}).get("deductions", [])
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
