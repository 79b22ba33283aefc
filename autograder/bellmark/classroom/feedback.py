"""What goes back to students: a page for each, and the zip that Canvas hands out."""

import io
import zipfile
from collections.abc import Iterable, Mapping, Sequence

from bellmark.classroom.out_folder import OutFolder
from bellmark.classroom.overview import full_marks
from bellmark.classroom.pages import render
from bellmark.classroom.paths import feedback_path
from bellmark.classroom.records import Grade, Row
from bellmark.intake.names import is_zip
from bellmark.kit.judging.manifest import Manifest

SHOWN_ONCE_PUBLISHED = ("after_due_date", "after_published")


def feedback_page(grade: Grade, rows: Sequence[Row], manifest: Manifest, published: bool) -> bytes:
    """The template is given nothing that depends on a check which the student may not see."""
    may_see = ("visible", *(SHOWN_ONCE_PUBLISHED if published else ()))
    shown = [row for row in rows if row.check.visibility in may_see]
    withheld = sum(row.check.points for row in rows if row.check.visibility not in may_see)
    parts = []
    for part in manifest.parts:
        if own := [row for row in shown if row.check.part == part.name]:
            earned, most = sum(row.score for row in own), sum(row.check.points for row in own)
            parts.append((part.title, earned, most))
    return render(
        "feedback.html.jinja",
        manifest=manifest,
        student=grade.student,
        adjustment=grade.adjustment,
        lateness=grade.lateness,
        left_to_canvas=grade.submission.late_in_canvas and not grade.lateness.penalty,
        problems=grade.problems,
        score=None if withheld else grade.score,  # it would reveal how those checks went
        maximum=full_marks(manifest),
        withheld=withheld,
        parts=parts,
        rows=shown if grade.status == "graded" else [],
    )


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
