"""Why staff should look at a student's grade: the notes under "To look at" in the report."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from statistics import median

from bellmark.classroom.records import Grade, full_marks, points, some_of
from bellmark.intake.names import key
from bellmark.kit.judging.manifest import Manifest

LARGE_LOSS = 0.1  # of full marks
LOWEST_NAMED = 3
CRASHES = {"raised", "hung", "stopped"}  # kinds of failure


def add_notes(grades: Sequence[Grade], manifest: Manifest) -> None:
    large = LARGE_LOSS * full_marks(manifest)
    for grade in grades:
        grade.notes += _own_notes(grade, manifest, large)
    for grade in _lowest(grades, large):
        grade.notes.append("One of the lowest scores.")

    def work(grade: Grade) -> list[str]:
        sources = [grade.submission.code.get(f"{part.name}.py") for part in manifest.parts]
        return [repr(sources)] if any(sources) else []

    for grade, _, others in _shared(grades, work):
        grade.notes.append(f"Identical to the submission of {others}.")
    for grade, typed, others in _shared(grades, _typed_ids):
        grade.notes.append(f'The id "{typed}" is also in the answers of {others}.')
    for grade, typed in _foreign_ids(grades):
        grade.notes.append(f'The answers are for the id "{typed}". Is it theirs?')


def _own_notes(grade: Grade, manifest: Manifest, large: float) -> Iterator[str]:
    submission = grade.submission
    yield from dict.fromkeys([*submission.notes, *grade.problems.values()])
    yield from _causes(grade, manifest, large)
    drops = {"the last run": -grade.change, "the export": -grade.change_from_export}
    for since, drop in drops.items():
        if drop and drop >= large:
            yield f"Down {points(drop)} points from {since}."
    if submission.late_in_canvas and grade.lateness.excused:
        yield "Excused, but Canvas marks it late. Clear that status if Canvas has a late policy."
    elif submission.late_in_canvas and grade.lateness.days is None:
        yield "Canvas marks it late. No penalty is applied here."
    sent = set(map(_spelling, submission.file_names))
    for name in dict.fromkeys(name for question in manifest.written for name in question.files):
        if grade.rows and _spelling(name) not in sent:
            yield f"{name} is missing."
    if grade.score is not None and (unmarked := grade.unmarked(manifest)):
        yield f"Unmarked: {', '.join(unmarked)}."


def _causes(grade: Grade, manifest: Manifest, large: float) -> Iterator[str]:
    """Unstarted files and costly crashes. Unusable files have their own notes."""
    usable = [row for row in grade.rows if f"{row.check.part}.py" not in grade.problems]
    counted = [row for row in usable if not row.check.waived]
    started = {row.check.part for row in counted if row.kind != "not started"}
    unstarted = {row.check.part for row in counted if row.lost} - started
    if stubs := [f"{part.name}.py" for part in manifest.parts if part.name in unstarted]:
        yield f"Not started: {', '.join(stubs)}."
    crashes = [
        one
        for one in grade.deductions
        if one.points >= large and one.file not in grade.problems
        if one.evidence and {row.kind for row in one.evidence} <= CRASHES
    ]
    for one in crashes:
        yield f"One error cost {points(one.points)} points. {one.says}"
    explained = stubs or crashes or grade.problems
    if grade.failures and not explained and not any(row.score for row in grade.rows):
        yield f"No check gave points. The first failure is: {grade.failures[0].headline}"


def _lowest(grades: Sequence[Grade], large: float) -> list[Grade]:
    """The few lowest, if well below the median. Written marks may be unfinished, so are ignored."""
    scored = [(grade.autograded, grade) for grade in grades if grade.autograded is not None]
    if not (scores := sorted(score for score, _ in scored)):
        return []
    limit = min(scores[:LOWEST_NAMED][-1], median(scores) - large)
    return [grade for score, grade in scored if score <= limit]


def _shared(
    grades: Sequence[Grade], texts_of: Callable[[Grade], Iterable[str]]
) -> Iterator[tuple[Grade, str, str]]:
    """Yields (grade, text, names) wherever other submissions have the same text as this one."""
    having: dict[str, list[Grade]] = defaultdict(list)
    for grade in grades:
        for text in texts_of(grade):
            having[text].append(grade)
    for text, group in having.items():
        for grade in group:
            if names := [g.student.name for g in group if _origin(g) != _origin(grade)]:
                yield grade, text, some_of(names)


def _foreign_ids(grades: Sequence[Grade]) -> Iterator[tuple[Grade, str]]:
    """Each id in a submission's answers that belongs to none of those who submitted it."""
    known: dict[int, set[str]] = defaultdict(set)
    for grade in grades:
        known[_origin(grade)] |= {text.casefold() for text in grade.ids}
    typed = [(grade, text) for grade in grades for text in _typed_ids(grade)]
    # A download may hold only the LMS's own numbers, which no student knows.
    ids_are_used = any(grade.gradebook_ids for grade in grades)
    ids_are_used |= not set().union(*known.values()).isdisjoint(text for _, text in typed)
    for grade, text in typed:
        theirs = known[_origin(grade)]
        if theirs and text not in theirs and (ids_are_used or not grade.submission.uploads):
            yield grade, text


def _origin(grade: Grade) -> int:
    """A key that a group's members share. Canvas may list one attachment under each of them."""
    attachments = [upload.attachment for upload in grade.submission.uploads]
    return max(attachments, default=0) or id(grade.submission)


def _typed_ids(grade: Grade) -> list[str]:
    return sorted({row.student_id.casefold() for row in grade.rows if row.student_id})


def _spelling(name: str) -> tuple[str, str]:
    """The same for "answers.pdf" and "Answers (1).PDF"."""
    path = PurePosixPath(name)
    return key(path.stem), path.suffix.casefold()
