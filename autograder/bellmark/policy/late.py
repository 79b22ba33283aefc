"""The late penalty."""

from datetime import datetime, timedelta
from typing import Any

from msgspec import Struct

from bellmark.policy.metadata import Metadata, Moment, show_moment
from bellmark.policy.settings import Late


class _Assignment(Struct):
    due_date: Moment | None


class _OwnDates(Struct):
    due_date: Moment | None = None


class _User(Struct):
    assignment: _OwnDates | None = None


class _Dates(Struct):
    created_at: Moment
    assignment: _Assignment
    users: list[_User] | None = None


def lateness(late: Late, metadata: Metadata) -> dict[str, Any] | None:
    """What `extra_data.late` records, or None for a submission that is on time."""
    dates = metadata.decode(_Dates)
    due = _due_date(dates)
    if due is None:
        return None
    overdue = dates.created_at - due - timedelta(minutes=late.grace_minutes)
    days = -(-overdue // timedelta(days=1))  # a day begun counts in full
    if days <= 0:
        return None
    return {
        "due_date": due.isoformat(),
        "submitted_at": dates.created_at.isoformat(),
        "days": days,
        "percent": late.percent(days),
    }


def with_penalty(results: dict[str, Any], facts: dict[str, Any]) -> dict[str, Any]:
    """`facts` holds `days` and `percent`, and the dates if they are known."""
    days, percent = facts["days"], facts["percent"]
    due = facts.get("due_date")
    when = f" (due {show_moment(datetime.fromisoformat(due))})" if due else ""
    # Only the percentage: the points lost would give away the hidden total.
    line = (
        f"Submitted {days} day{'s' * (days > 1)} late{when}, "
        f"so your total is reduced by {percent:g}%. The rows show points before the penalty."
    )
    late = facts | {"score_before": results["score"]}
    score = round(results["score"] * (100 - percent) / 100, 6)
    extra: dict[str, Any] = {"late": late}
    if (deductions := results["extra_data"].get("deductions")) is not None:
        penalty = {"id": "late", "says": line, "points": round(results["score"] - score, 6)}
        extra["deductions"] = [*deductions, penalty | {"file": None, "line": None}]
    return results | {
        "score": score,
        "output": f"{results['output']}\n{line}".lstrip("\n"),
        "extra_data": results["extra_data"] | extra,
    }


def _due_date(dates: _Dates) -> Moment | None:
    """A group has one score, so it gets the latest of its members' dates."""
    general = dates.assignment.due_date
    own = [
        (user.assignment.due_date if user.assignment else None) or general
        for user in dates.users or [_User()]
    ]
    known = [date for date in own if date is not None]
    return max(known) if len(known) == len(own) else None
