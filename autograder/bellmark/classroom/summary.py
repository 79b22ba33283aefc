"""What `grade-class` prints when it has finished."""

from collections.abc import Iterator, Sequence

from bellmark.classroom.exports import Export
from bellmark.classroom.feedback import SHOWN_ONCE_PUBLISHED
from bellmark.classroom.gradebook import Gradebook
from bellmark.classroom.overview import Overview
from bellmark.classroom.records import MOST_NAMED, Grade, points, some_of
from bellmark.kit.judging.manifest import Manifest


def summary(
    export: Export,
    book: Gradebook,
    grades: Sequence[Grade],
    overview: Overview,
    manifest: Manifest,
    published: bool,
) -> Iterator[str]:
    yield (
        f"{export.kind}: {len(export.submissions)} submissions, {len(grades)} students. "
        f"Graded {book.graded}; {book.unchanged} unchanged since the last run."
    )
    if overview.scores:
        mean, median = (points(round(value, 1)) for value in (overview.mean, overview.median))
        so_far = " so far" * bool(overview.unmarked)
        yield f"Mean {mean}, median {median}{so_far}, out of {points(overview.maximum)}."
    if waived := [check.number for check in manifest.checks if check.waived]:
        yield f"Waived, so everyone has the points: {', '.join(waived)}."
    if any(grade.previous is not None for grade in grades):
        yield f"Scores changed since the last run: {len(overview.changed)}."
        for one in overview.changed[:MOST_NAMED]:
            yield f"  {one.student.name}: {points(one.previous or 0)} to {points(one.score or 0)}"
        if len(overview.changed) > MOST_NAMED:
            yield "  The rest are in changes.csv."
    if any(grade.submission.export_score is not None for grade in grades):
        yield f"Scores that differ from the export's: {len(overview.unlike_export)}."
    yield from _gaps(export, grades, overview)
    if overview.noted:
        yield f'Students under "To look at" in the report: {len(overview.noted)}.'
    if not published and any(c.visibility in SHOWN_ONCE_PUBLISHED for c in manifest.checks):
        yield "The feedback pages leave out hidden checks and totals until you add --published."
    if any(grade.student.id.startswith("0") for grade in grades):
        yield "In Excel, open grades.xlsx: from a CSV it drops the leading zeros of ids."


def _gaps(export: Export, grades: Sequence[Grade], overview: Overview) -> Iterator[str]:
    if names := some_of(f"{g.student.name} ({g.status})" for g in grades if g.score is None):
        yield f"No score for {names}."
    if names := some_of(grade.student.name for grade in grades if grade.score == 0):
        yield f"Scored 0: {names}."
    if names := some_of(grade.student.name for grade in overview.unmarked):
        yield (
            f"Written questions are not all marked for {names}. No file for an LMS has their "
            "scores until you add the marks with --adjust."
        )
    if export.ignored:
        yield f"Part of no submission: {some_of(export.ignored)}."
