"""The late penalty."""

from datetime import timedelta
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


def with_penalty(results: dict[str, Any], late: Late, metadata: Metadata) -> dict[str, Any]:
    dates = metadata.decode(_Dates)
    due = _due_date(dates)
    if due is None:
        return results
    overdue = dates.created_at - due - timedelta(minutes=late.grace_minutes)
    days = -(-overdue // timedelta(days=1))  # a day begun counts in full
    if days <= 0:
        return results
    percent = min(round(days * late.percent_per_day, 6), late.max_percent)
    # Only the percentage: the points lost would give away the hidden total.
    line = (
        f"Submitted {days} day{'s' * (days > 1)} late (due {show_moment(due)}), "
        f"so your total is reduced by {percent:g}%. The rows show points before the penalty."
    )
    facts = {
        "due_date": due.isoformat(),
        "submitted_at": dates.created_at.isoformat(),
        "days": days,
        "percent": percent,
        "score_before": results["score"],
    }
    return results | {
        "score": round(results["score"] * (100 - percent) / 100, 6),
        "output": f"{results.get('output', '')}\n{line}".lstrip("\n"),
        "extra_data": results.get("extra_data", {}) | {"late": facts},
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
