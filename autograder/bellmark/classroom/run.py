"""`bellmark grade-class`: from an export to grades, a report and each student's files."""

import json
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import filelock
from tqdm import tqdm

from bellmark.classroom import spreadsheets, upgrade
from bellmark.classroom.adjustments import read_adjustments
from bellmark.classroom.attention import add_notes
from bellmark.classroom.batch import ClassGrader
from bellmark.classroom.exports import Export, open_export
from bellmark.classroom.lateness import set_lateness
from bellmark.classroom.layouts import CANVAS, TAKE_FEEDBACK, feedback_files
from bellmark.classroom.lms_gradebook import LmsGradebook
from bellmark.classroom.out_folder import OutFolder
from bellmark.classroom.overview import Overview
from bellmark.classroom.pages import SHOWN_ONCE_PUBLISHED, render
from bellmark.classroom.records import Grade, new_folder_name, some_of
from bellmark.errors import UserError
from bellmark.kit.judging.manifest import Manifest
from bellmark.parallel import grader_pool
from bellmark.release.sources import zipped
from bellmark.settings import read_settings
from bellmark.startup import usable_cores

STUDENT_FOLDERS = ("results/", "feedback/", "sources/")
CLASS_FILES = ("grades.csv", "grades.xlsx", "report.html")
CANVAS_FILE, GRADEBOOK_FILE, FEEDBACK_FILE = "canvas.csv", "gradebook.csv", "feedback.zip"
CHANGES_FILE = "changes.csv"
SCORES_FILE = ".bellmark/scores.json"  # what the last finished run gave, by each student's folder
ADJUSTED_FILE = ".bellmark/adjusted"  # the name of the last --adjust file


@dataclass(frozen=True)
class ClassOptions:
    isolation: bool = True
    jobs: int | None = None
    adjust: Path | None = None
    published: bool = False
    canvas_deducts: bool | None = None  # whether the Canvas course has its own late policy
    gradebook: Path | None = None


def grade_class(
    bundle: Path, export: Path, root: Path, options: ClassOptions, secrets: Sequence[Path] = ()
) -> None:
    manifest = Manifest.read(bundle / "checks")
    source, target = export.resolve(), root.resolve()
    if target.is_relative_to(source) and target.parent != source:
        raise UserError(f"The results would be mixed into {export}. Give --out another folder.")
    given = (export, root, options.adjust, options.gradebook)
    hidden = [*secrets, *(path.resolve() for path in given if path)]
    lms = LmsGradebook(options.gradebook, manifest) if options.gradebook else None
    late = read_settings(bundle).policy.late
    with open_export(export, manifest.files, root) as found:
        groups = _blank_grades(found)
        grades = [grade for group in groups for grade in group]
        absent = lms.match(found.kind, grades) if lms else []
        groups += [[grade] for grade in absent]
        grades = sorted(grades + absent, key=lambda one: (one.student.name.casefold(), one.folder))
        remarks = [f"Part of no submission: {some_of(found.ignored)}."] * bool(found.ignored)
        if options.adjust:
            grace = late.grace_minutes if late else 0
            remarks += read_adjustments(options.adjust, manifest, grades, grace)
        remarks += set_lateness(grades, late, options.canvas_deducts)
        with _only_user(OutFolder(target, manifest.assignment)) as out:
            previous = _previous_scores(out, manifest, found)
            optional = {
                CHANGES_FILE: previous,
                CANVAS_FILE: found.kind == CANVAS,
                GRADEBOOK_FILE: lms,
                FEEDBACK_FILE: found.kind in TAKE_FEEDBACK,
            }
            out.require_replaceable(_planned_files(out, grades, filter(optional.get, optional)))
            batch = ClassGrader(
                bundle, out, isolation=options.isolation, published=options.published
            )
            jobs = min(options.jobs or usable_cores(), len(groups))
            with grader_pool(bundle, jobs, options.isolation, secrets=hidden) as pool:
                finished = batch.grade(groups, pool, 2 * jobs)
                seconds = 0.1 if sys.stderr.isatty() else 10  # a log needs few updates
                list(tqdm(finished, "Grading", len(groups), mininterval=seconds, miniters=1))
            for grade in grades:
                grade.previous = previous.get(grade.folder)
            add_notes(grades, manifest)
            overview = Overview(grades, manifest)
            files = _class_files(manifest, found, grades, overview)
            if lms:
                files[GRADEBOOK_FILE], said = lms.filled(grades)
                remarks += said
            if optional[FEEDBACK_FILE]:
                files[FEEDBACK_FILE], said = _feedback_zip(found.kind, grades, out)
                remarks += said
            for name, content in files.items():
                out.write(name, content)
            _save_scores(out, grades)
            remarks += _note_adjust_file(out, options.adjust)
            out.finish(out.earlier(*STUDENT_FOLDERS, *optional))
    if gone := sorted(previous.keys() - {grade.folder for grade in grades}):
        remarks.append(f"No longer in the export, so their files are removed: {some_of(gone)}.")
    if not options.published and any(c.visibility in SHOWN_ONCE_PUBLISHED for c in manifest.checks):
        remarks.append(
            "The feedback pages leave out hidden checks and totals until you add --published."
        )
    lines = [
        f"{found.kind}: {len(found.submissions)} submissions, {len(grades)} students. "
        f"Graded {batch.graded}; {batch.unchanged} unchanged since the last run.",
        *overview.summary(),
        *remarks,
        f"Wrote {', '.join([*files, *STUDENT_FOLDERS])} in {root}.",
    ]
    encoding = sys.stdout.encoding or "utf-8"
    print("\n".join(lines).encode(encoding, "replace").decode(encoding))


def _blank_grades(export: Export) -> list[list[Grade]]:
    """For each submission, a grade for each of its students."""
    taken: set[str] = set()
    return [
        [Grade(student, one, new_folder_name(student, taken)) for student in one.students]
        for one in export.submissions
    ]


@contextmanager
def _only_user(out: OutFolder) -> Iterator[OutFolder]:
    try:
        lock = filelock.FileLock(out.private / "lock").acquire(timeout=0)
    except filelock.Timeout:
        raise UserError(f"Another run is grading into {out.root}. Let it finish first.") from None
    with lock:
        shutil.rmtree(out.scratch, ignore_errors=True)  # left by a run that was killed
        try:
            yield out
        finally:
            shutil.rmtree(out.scratch, ignore_errors=True)


def _previous_scores(out: OutFolder, manifest: Manifest, export: Export) -> dict[str, float]:
    folders = [stamp.parent.name for stamp in out.root.glob("results/*/.stamp")]
    if folders and not out.earlier("results/"):
        files = {f"results/{folder}/results.json": folder for folder in folders}
        old = upgrade.old_scores(out, manifest, files)
        scores = {files[path]: score for path, score in old.items() if score is not None}
        out.write(SCORES_FILE, json.dumps(scores).encode())
        stamps = [f"results/{folder}/.stamp" for folder in folders]
        tables = [*CLASS_FILES, *[CANVAS_FILE] * (export.kind == CANVAS)]
        upgrade.take_over(out, [*files, *stamps, *tables])
    return dict(json.loads(out.read(SCORES_FILE) or b"{}"))


def _save_scores(out: OutFolder, grades: Sequence[Grade]) -> None:
    """A student who has no score this time keeps the last one, for the next comparison."""
    latest = {one.folder: one.previous if one.score is None else one.score for one in grades}
    known = {folder: score for folder, score in latest.items() if score is not None}
    out.write(SCORES_FILE, json.dumps(known).encode())


def _note_adjust_file(out: OutFolder, adjust: Path | None) -> list[str]:
    """Forgetting the option on a regrade is easy, and takes every adjustment away."""
    if adjust:
        out.write(ADJUSTED_FILE, adjust.name.encode(errors="replace"))
    elif name := out.read(ADJUSTED_FILE):
        return [f"These scores have NO adjustments. An earlier run used --adjust {name.decode()}."]
    return []


def _planned_files(out: OutFolder, grades: Sequence[Grade], more: Iterable[str]) -> Iterator[str]:
    yield from [*CLASS_FILES, *more]
    yield from map(Grade.results_path, grades)
    yield from map(Grade.feedback_path, grades)
    yield from out.earlier(*map(Grade.sources_path, grades))


def _class_files(
    manifest: Manifest, export: Export, grades: list[Grade], overview: Overview
) -> dict[str, bytes]:
    table = list(spreadsheets.grade_rows(grades, manifest))
    report = render(
        "report.html.jinja",
        manifest=manifest,
        grades=grades,
        overview=overview,
        ignored=export.ignored,
    )
    files = {
        "grades.csv": spreadsheets.as_csv(table),
        "grades.xlsx": spreadsheets.as_workbook(table),
        "report.html": report,
    }
    if overview.is_regrade:
        files[CHANGES_FILE] = spreadsheets.as_csv(spreadsheets.change_rows(overview.changed))
    if export.kind == CANVAS and any(grade.student.id for grade in grades):
        rows = spreadsheets.canvas_rows(grades, manifest, overview.maximum)
        files[CANVAS_FILE] = spreadsheets.as_csv(rows)
    return files


def _feedback_zip(kind: str, grades: Sequence[Grade], out: OutFolder) -> tuple[bytes, list[str]]:
    """The pages under the names that the LMS takes back, and lines for the summary."""
    files: dict[str, bytes] = {}
    left_out = []
    for grade in (one for one in grades if one.score is not None):
        uploads = grade.submission.uploads
        page = (out.root / grade.feedback_path()).read_bytes()
        if uploads and (own := feedback_files(kind, uploads[-1], page)):
            files |= own
        else:
            left_out.append(grade.student.name)
    line = f"Not in {FEEDBACK_FILE}, with no file of theirs to comment on: {some_of(left_out)}."
    return zipped(files), [line] * bool(left_out)
