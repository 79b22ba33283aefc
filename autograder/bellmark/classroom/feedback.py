"""The page that goes back to a student."""

from bellmark.classroom.pages import render
from bellmark.classroom.records import Deduction, Grade, Row
from bellmark.kit.judging.manifest import Manifest

SHOWN_ONCE_PUBLISHED = ("after_due_date", "after_published")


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
