"""The page that goes back to a student, and the templates that it shares with the report."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

import jinja2

from bellmark.classroom.records import Deduction, Grade, Row, full_marks, points, signed
from bellmark.kit.judging.manifest import Manifest

SHOWN_ONCE_PUBLISHED = ("after_due_date", "after_published")
LINES_AROUND = 3  # shown on each side of a deduction


def feedback_page(grade: Grade, manifest: Manifest, published: bool) -> bytes:
    """The template is given nothing that depends on a check which the student may not see."""
    may_see = ("visible", *(SHOWN_ONCE_PUBLISHED if published else ()))
    shown = [check for check in manifest.checks if check.visibility in may_see]
    withheld = sum(check.points for check in manifest.checks if check.visibility not in may_see)
    rows = [row for row in grade.rows if row.check.visibility in may_see]
    deductions = grade.deductions
    sees_all = shown == manifest.checks and (published or manifest.hints == "full")
    if not sees_all:
        # With a check that only staff see, the whole list stays private after publication too.
        later = [row for row in rows if row.check.visibility != "visible" and row.lost]
        deductions = grade.visible_deductions + list(map(_cost_of, later))
    most = sum(check.points for check in shown)
    return render(
        "feedback.html.jinja",
        manifest=manifest,
        student=grade.student,
        adjustment=grade.adjustment,
        lateness=grade.lateness,
        left_to_canvas=grade.submission.late_in_canvas and not grade.lateness.penalty,
        problems=grade.problems,
        code=grade.submission.code,
        grade=grade if sees_all else None,  # its score would reveal how the other checks went
        earned=most - sum(one.points for one in deductions) if rows else 0,
        most=most,
        withheld=withheld,
        deductions=deductions,
        rows=rows,
    )


def _cost_of(row: Row) -> Deduction:
    says = f'{row.check.subject}: See the check "{row.check.title}".'
    return Deduction(None, says, row.lost, f"{row.check.part}.py", None, [row])


def render(template: str, **values: object) -> bytes:
    return _templates().get_template(template).render(values).encode(errors="replace")


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates"), encoding="utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"points": points, "signed": signed}
    templates.globals |= {"full_marks": full_marks, "stretches": _stretches}
    return templates


def _stretches(
    lines: Sequence[str], deductions: Sequence[Deduction]
) -> Iterator[tuple[bool, list[int]]]:
    """A file's line numbers in runs, each with whether it is near a deduction."""
    around = range(-LINES_AROUND, LINES_AROUND + 1)
    near = {one.line + step for one in deductions if one.line for step in around}
    for is_near, numbers in groupby(range(1, len(lines) + 1), near.__contains__):
        yield is_near, list(numbers)
