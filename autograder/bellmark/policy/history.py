"""Work out which earlier submissions counted against the daily limit.

Gradescope gives the time and score of each, but the results of only the latest. So the limit is
worked out again from the times, and each result passes on the list of those known not to count.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import msgspec
from msgspec import Struct

from bellmark.policy.metadata import Metadata, Moment, finite_number

DAY = timedelta(days=1)


class _Notes(Struct):
    status: str = ""
    not_counted: list[Moment] = []
    late: dict[str, Any] | None = None
    deductions: list[dict[str, Any]] | None = None
    visible_deductions: list[dict[str, Any]] | None = None


class PastResults(Struct):
    score: float | None = None
    tests: list[dict[str, Any]] | None = None
    leaderboard: list[dict[str, Any]] | None = None
    extra_data: _Notes | None = None

    @property
    def notes(self) -> _Notes:
        return self.extra_data or _Notes()


class _Previous(Struct):
    submission_time: Moment
    score: float | str | None = None
    autograder_error: bool | None = None
    results: Any = None


class _Submissions(Struct):
    created_at: Moment
    previous_submissions: list[_Previous]


@dataclass
class History:
    now: datetime  # when this submission was made, never the clock, so that regrades agree
    counted: list[datetime]
    not_counted: list[datetime]  # times and scores alone cannot tell a grader fault from a zero
    kept_score: float = 0.0
    kept: PastResults | None = None

    def is_full(self, moment: datetime, per_day: int) -> bool:
        return len(self.counted) >= per_day and moment - self.counted[-per_day] < DAY


def read_history(metadata: Metadata, per_day: int) -> History:
    submissions = metadata.decode(_Submissions)
    history = History(submissions.created_at, [], [])
    earlier = [
        (previous, _results(previous))
        for previous in sorted(submissions.previous_submissions, key=lambda p: p.submission_time)
        if previous.submission_time < history.now
    ]
    excused = {moment for _, results in earlier for moment in results.notes.not_counted}
    # On a time-out Gradescope puts a zero of its own in place of our results and their list.
    # Any earlier zero may then have been a time-out or a fault too.
    list_is_lost = not any(results.notes.status for _, results in earlier)
    for previous, results in earlier:
        moment, status = previous.submission_time, results.notes.status
        score = finite_number(results.score if results.score is not None else previous.score)
        failed = previous.autograder_error or status == "grader_fault"
        unearned = score == 0 and not status and (list_is_lost or bool(previous.results))
        if failed or unearned or moment in excused:
            history.not_counted.append(moment)
        elif score is None:
            continue  # not graded yet, so there is no score to keep
        elif status == "over_limit":
            history.not_counted.append(moment)
            history.kept_score, history.kept = score, results  # it holds what was kept then
        elif status or not history.is_full(moment, per_day):
            history.counted.append(moment)
            history.kept_score, history.kept = score, results
    return history


def _results(previous: _Previous) -> PastResults:
    """Results that are absent, or that another autograder wrote, say nothing."""
    try:
        return msgspec.convert(previous.results, PastResults, strict=False)
    except msgspec.ValidationError:
        return PastResults()
