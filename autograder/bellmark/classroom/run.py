"""`bellmark grade-class`: from an export to grades, a report and each student's results."""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NoReturn

from tqdm import tqdm

from bellmark.classroom import spreadsheets, store
from bellmark.classroom.dispatch import run_jobs
from bellmark.classroom.exports import CANVAS, Export, open_export
from bellmark.classroom.files import scratch_folder
from bellmark.classroom.gradebook import Gradebook
from bellmark.classroom.overview import Overview, summarise
from bellmark.classroom.records import MISSING, UNREADABLE, Grade, points
from bellmark.classroom.report import write_report
from bellmark.errors import UserError
from bellmark.kit.manifest import Manifest
from bellmark.parallel import grader_pool
from bellmark.startup import usable_cores

MOST_NAMED = 10


def grade_class(
    bundle: Path,
    export: Path,
    out: Path,
    *,
    isolation: bool,
    jobs: int | None,
    secrets: Sequence[Path],
) -> None:
    manifest = Manifest.read(bundle / "checks")
    source, target = export.resolve(), out.resolve()
    if target.is_relative_to(source) and target.parent != source:
        raise UserError(f"The results would be mixed into {export}. Give --out another folder.")
    jobs = jobs or usable_cores()
    with open_export(export, manifest.files, out) as found:
        root = target / store.RESULTS_FOLDER
        root.mkdir(parents=True, exist_ok=True)
        with scratch_folder(target) as scratch, _progress_bar(len(found.submissions)) as bar:
            # Without isolation a submission could forge its result, so none is reused with it on.
            version = f"{bundle.name} {isolation}"
            book = Gradebook(manifest, version, root, scratch, bar.update)
            hidden = [*secrets, source, target]
            pool = partial(grader_pool, bundle, jobs=jobs, isolation=isolation, secrets=hidden)
            run_jobs(book.jobs(found.submissions), pool, at_once=2 * jobs)
    grades = sorted(book.grades, key=lambda one: (one.student.name.casefold(), one.folder.name))
    current = [one.folder for one in grades if one.status not in (MISSING, UNREADABLE)]
    store.remove_others(root, current)
    overview = summarise(grades, sum(check.points for check in manifest.checks))
    written = _write_outputs(out, manifest, found, grades, overview)
    summary = "\n".join(_summary(found, book, grades, overview, written))
    encoding = sys.stdout.encoding or "utf-8"
    print(summary.encode(encoding, "replace").decode(encoding))


def _progress_bar(total: int) -> "tqdm[NoReturn]":
    seconds = 0.1 if sys.stderr.isatty() else 10  # a log needs few updates
    return tqdm(total=total, desc="Grading", unit=" submissions", miniters=1, mininterval=seconds)


def _write_outputs(
    out: Path, manifest: Manifest, export: Export, grades: list[Grade], overview: Overview
) -> list[Path]:
    table, workbook, report, canvas = written = [
        out / name for name in ("grades.csv", "grades.xlsx", "report.html", "canvas.csv")
    ]
    parts = [part.name for part in manifest.parts]
    spreadsheets.write_csv(table, spreadsheets.grade_rows(grades, parts))
    spreadsheets.write_workbook(workbook, spreadsheets.grade_rows(grades, parts))
    write_report(report, manifest.title, grades, overview, export.ignored)
    if export.kind == CANVAS and any(grade.student.id for grade in grades):
        rows = spreadsheets.canvas_rows(grades, manifest.title, overview.maximum)
        spreadsheets.write_csv(canvas, rows)
    else:
        canvas.unlink(missing_ok=True)  # an earlier run's would disagree with grades.csv
        written.remove(canvas)
    return written


def _summary(
    export: Export, book: Gradebook, grades: list[Grade], overview: Overview, written: list[Path]
) -> Iterator[str]:
    yield (
        f"{export.kind}: {len(export.submissions)} submissions, {len(grades)} students. "
        f"Graded {book.graded}; {book.reused} unchanged since the last run."
    )
    if overview.scores:
        mean, median = (points(round(value, 1)) for value in (overview.mean, overview.median))
        yield f"Mean {mean}, median {median}, out of {points(overview.maximum)}."
    if any(grade.earlier_score is not None for grade in grades):
        yield (
            f"Scores that differ from the export's: {sum(grade.changed for grade in grades)}. "
            "No late penalty is applied."
        )
    if unscored := [f"{one.student.name} ({one.status})" for one in grades if one.score is None]:
        yield f"No score for {_some_of(unscored)}."
    if zeros := [one.student.name for one in grades if one.score == 0]:
        yield f"Scored 0: {_some_of(zeros)}."
    if export.ignored:
        yield f"Part of no submission: {_some_of(export.ignored)}."
    if noted := sum(bool(grade.notes) for grade in grades):
        yield f'Students under "To look at" in the report: {noted}.'
    yield f"Wrote {', '.join(map(str, written))}."
    if any(grade.student.id.startswith("0") for grade in grades):
        yield "In Excel, open grades.xlsx: from a CSV it drops the leading zeros of ids."


def _some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
