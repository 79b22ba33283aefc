"""What goes back to students: a page for each, and the zip that Canvas hands out."""

import io
import zipfile
from collections.abc import Iterable, Mapping

from bellmark.classroom.out_folder import OutFolder
from bellmark.classroom.pages import render
from bellmark.classroom.paths import feedback_path
from bellmark.classroom.records import Deduction, Grade, Row
from bellmark.intake.names import is_zip
from bellmark.kit.judging.manifest import Manifest

SHOWN_ONCE_PUBLISHED = ("after_due_date", "after_published")


def feedback_page(grade: Grade, manifest: Manifest, published: bool) -> bytes:
    """The template is given nothing that depends on a check which the student may not see."""
    may_see = ("visible", *(SHOWN_ONCE_PUBLISHED if published else ()))
    shown = [check for check in manifest.checks if check.visibility in may_see]
    withheld = sum(check.points for check in manifest.checks if check.visibility not in may_see)
    rows = [row for row in grade.rows if row.check.visibility in may_see]
    deductions = grade.deductions
    if not published or shown != manifest.checks:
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
        grade=None if withheld else grade,  # its score would reveal how those checks went
        earned=most - sum(one.points for one in deductions) if rows else 0,
        most=most,
        withheld=withheld,
        deductions=deductions,
        rows=rows,
    )


def _cost_of(row: Row) -> Deduction:
    says = f'{row.check.subject}: See the check "{row.check.title}".'
    return Deduction(None, says, row.lost, f"{row.check.part}.py", None, [row])


def canvas_zip(grades: Iterable[Grade], out: OutFolder) -> bytes:
    """For "Re-Upload Submissions", which turns each file into a comment on an upload."""
    files = {}
    for grade in grades:
        if grade.score is not None and can_reply_in_canvas(grade):
            upload = grade.submission.uploads[-1][0]
            page = (out.root / feedback_path(grade)).read_bytes()
            # Canvas gives the file the name of the student's upload, so a zip must get a zip.
            if is_zip(upload.file):
                files[f"{upload.reply_prefix}_feedback.zip"] = _zipped({"feedback.html": page})
            else:
                files[f"{upload.reply_prefix}_feedback.html"] = page
    return _zipped(files)


def can_reply_in_canvas(grade: Grade) -> bool:
    """Text typed into Canvas has no attachment to comment on."""
    uploads = grade.submission.uploads
    return bool(uploads and uploads[-1][0].attachment)


def _zipped(files: Mapping[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            undated = zipfile.ZipInfo(name)
            undated.external_attr = 0o644 << 16
            archive.writestr(undated, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()
