"""Recognise an export, and list the submissions in it."""

import io
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import astuple, dataclass
from itertools import count
from pathlib import Path

from bellmark.classroom.gradescope import FOLDER_NAME, METADATA_FILE, read_metadata
from bellmark.classroom.layouts import CANVAS, Upload, read_download, why_not_canvas
from bellmark.classroom.out_folder import PRIVATE
from bellmark.classroom.records import Person, Submission, one_line, some_of
from bellmark.classroom.unpack import is_package
from bellmark.errors import UserError
from bellmark.intake import Refused
from bellmark.intake.files import Unreadable, reading
from bellmark.intake.listing import list_contents
from bellmark.intake.names import is_notebook, is_zip, key, unmarked
from bellmark.intake.tree import Node, as_file, children, is_folder, open_zip

GRADESCOPE, FOLDERS = "Gradescope export", "Folder of submissions"
ADVICE = (
    "Give a Gradescope export, a download from Canvas, Moodle, Blackboard or Brightspace, or a "
    "folder with one folder or zip for each student. For one submission, use `bellmark grade`."
)
_DEEPEST = 6  # how many enclosing folders are looked through


@dataclass(frozen=True)
class Export:
    kind: str
    submissions: list[Submission]
    ignored: list[str]  # names that belong to no submission


@contextmanager
def open_export(path: Path, wanted: Collection[str], out: Path) -> Iterator[Export]:
    """`wanted` names the assignment's files. Submissions are readable inside the block."""
    with ExitStack() as stack:
        place = path.resolve()
        if not place.exists():
            raise UserError(f"{path} does not exist. {ADVICE}")
        try:
            top = children(place if place.is_dir() else open_zip(place, stack))
        except Unreadable as error:
            raise UserError(f"{path} cannot be read as an export: it {error}. {ADVICE}") from None
        top = {name: node for name, node in top.items() if not _is_output(node, out)}
        export = _recognise(top, set(map(key, wanted)), stack, zipped=place.is_file())
        if export is None or not export.submissions:
            raise UserError(f"{path} does not hold a class's submissions. {ADVICE}")
        _note_repeats(export.submissions)
        yield export


def _note_repeats(submissions: list[Submission]) -> None:
    """Warns of a student with two submissions, such as a zip and its unpacked folder."""
    seen = Counter(astuple(student) for one in submissions for student in one.students)
    for one in submissions:
        if any(seen[astuple(student)] > 1 for student in one.students):
            one.notes.append("Another submission has the same name, id and email. Each has a row.")


def _is_output(node: Node, out: Path) -> bool:
    """This run's out folder, or another's, may sit among the submissions."""
    if not isinstance(node, Path):
        return False
    with suppress(OSError):
        is_class = (node / PRIVATE / "reuse").is_dir() or any(node.glob("results/*/.stamp"))
        return is_class or node == out.resolve()
    return False


def _recognise(
    level: dict[str, Node], wanted: set[str], stack: ExitStack, *, zipped: bool
) -> Export | None:
    """Go down through enclosing folders and zips, to the level that holds the class."""
    lone: list[dict[str, Node]] = []  # the levels passed, any of which may be a class of one
    for _ in range(_DEEPEST):
        if METADATA_FILE in level:
            return _from_gradescope(level)
        if download := _from_download(level, wanted):
            return download
        packages = {name: node for name, node in level.items() if is_package(name, node)}
        if not packages or _is_one_submission(level, wanted):
            break
        if len(packages) > 1:
            return _from_folders(level)
        lone.append(level)
        [only] = packages.values()
        try:
            level = children(only if is_folder(only) else open_zip(only, stack))
        except Unreadable:
            break
    if not lone:
        return None
    # A class of one. In a zip, the outermost folder is the class's own, unless it is the only one.
    return _from_folders(lone[1] if zipped and len(lone) > 1 else lone[0])


def _is_one_submission(level: dict[str, Node], wanted: set[str]) -> bool:
    """Whether this is one student's folder, and not a class's folder with a stray stub in it."""

    def holds_work(name: str, node: Node, depth: int) -> bool:
        if not is_folder(node):
            return is_package(name, node) or (depth > 0 and key(name) in wanted)
        return depth < 3 and any(holds_work(*child, depth + 1) for child in _peek(node).items())

    loose = any(key(name) in wanted and not is_folder(node) for name, node in level.items())
    # In the folder that students are given, the course's own subfolders seem to hold work.
    as_handed_out = "manifest.json" in _peek(level.get("checks", []))
    return loose and (as_handed_out or sum(holds_work(*child, 0) for child in level.items()) < 2)


def _peek(node: Node) -> dict[str, Node]:
    with suppress(Unreadable):
        return children(node)
    return {}


def _from_folders(level: dict[str, Node]) -> Export:
    submissions, ignored = [], []
    for name, node in level.items():
        if is_package(name, node):
            student = Person(name if is_folder(node) else Path(name).stem.removesuffix(".tar"))
            submissions.append(Submission(name, node, [student]))
        else:
            ignored.append(one_line(name))
    return Export(FOLDERS, submissions, ignored)


def _with_additions(kind: str, submissions: list[Submission], rest: dict[str, Node]) -> Export:
    """Staff add work to an export by hand, such as a zip that came by email."""
    added = _from_folders(rest)
    for submission in added.submissions:
        submission.notes.append(f"It is not named like the rest of this {kind}, so it has no id.")
    return Export(kind, submissions + added.submissions, added.ignored)


def _from_gradescope(level: dict[str, Node]) -> Export:
    listed = {name: Submission(name, None, []) for name in level if FOLDER_NAME.fullmatch(name)}
    with suppress(Unreadable), reading(), as_file(level[METADATA_FILE]).open() as stream:
        for one in read_metadata(io.TextIOWrapper(stream, "utf-8-sig", "replace")):
            listed[one.source] = one
    for name, submission in listed.items():
        submission.content = level.get(name)
        if name not in level:
            submission.notes.append(f"The export lists {name} but does not hold it. Export again.")
        if not submission.students:
            submission.students = [Person(name)]
            submission.notes.append(
                f"Its entry in {METADATA_FILE} is missing or damaged, so the student "
                "is unknown. Look up the submission's number on Gradescope."
            )
        for student in submission.students:
            student.name = student.name or student.email or name
    rest = {name: level[name] for name in level if name not in listed and name != METADATA_FILE}
    return _with_additions(GRADESCOPE, [listed[name] for name in sorted(listed)], rest)


def _from_download(level: dict[str, Node], wanted: set[str]) -> Export | None:
    """None unless an LMS wrote these names."""
    kind, uploads = read_download(level)
    rest = {name: node for name, node in level.items() if name not in uploads}
    if len(uploads) <= sum(is_package(*entry) for entry in rest.items()):
        return None
    if kind == CANVAS and (reason := why_not_canvas(uploads, level)):
        if all(is_package(name, level[name]) for name in uploads):
            return None  # as with a_2024_01_hw1.zip and b_2024_01_hw1.zip
        raise UserError(
            f"Cannot tell whose files these are. They are named like a Canvas download, but "
            f"{one_line(reason)}. Put each student's files in a folder of their own."
        )
    by_user = defaultdict(list)
    for upload in uploads.values():
        by_user[upload.user or upload.name].append(upload)
    submissions = [_submission(own, level, wanted) for own in by_user.values()]
    return _with_additions(kind, submissions, rest)


def _submission(uploads: list[Upload], level: dict[str, Node], wanted: set[str]) -> Submission:
    def holds_code(upload: Upload) -> bool:
        node = level[upload.entry]
        files = {upload.file: node} if upload.file else _peek(node)
        return any(is_package(*file) or unmarked(file[0]).is_python for file in files.items())

    notes: list[str] = []
    if len({upload.attempt for upload in uploads}) > 1:
        uploads, notes = _latest_work(uploads, level, wanted)
    # Feedback is attached to the last upload, so put the best one for that last.
    uploads.sort(key=lambda upload: (holds_code(upload), is_zip(upload.file), upload.attachment))
    files: dict[str, Node] = {}
    several = len({upload.attempt for upload in uploads}) > 1
    for upload in uploads:
        # The attempts' folders become one, so that a helper sent later can be imported.
        inside = _peek(level[upload.entry]) if several and is_folder(level[upload.entry]) else {}
        for name, node in (inside or {upload.file or upload.entry: level[upload.entry]}).items():
            copies = ("Copy of " * number + name for number in count())
            files[next(copy for copy in copies if copy not in files)] = node
    return Submission(
        ", ".join(upload.entry for upload in uploads),
        [((name,), node) for name, node in files.items()],
        [Person(uploads[-1].name, uploads[-1].user)],
        notes,
        uploads,
    )


def _latest_work(
    uploads: list[Upload], level: dict[str, Node], wanted: set[str]
) -> tuple[list[Upload], list[str]]:
    """The uploads to grade, and notes for staff.

    Students send a forgotten file, or each of their files, as an attempt of its own. So earlier
    attempts count too, back to the first whose code a later one replaces.
    """
    attempts = defaultdict(list)
    for upload in uploads:
        attempts[upload.time].append(upload)
    kept: list[Upload] = []
    notes: list[str] = []
    sent: set[str] = set()
    for time in sorted(attempts, reverse=True):
        code = _code_in(attempts[time], level, wanted)
        if code is None:  # it may have replaced anything before it
            return kept if sent & wanted else kept + attempts[time], notes
        lacking = some_of(sorted(code[name] for name in code.keys() & wanted - sent))
        if not sent.isdisjoint(code):
            if lacking:
                notes.append(f"The attempt of {time} is not graded, but only it has {lacking}.")
            break
        if kept and lacking:
            notes.append(f"The latest attempt lacks {lacking}, so that of {time} is graded too.")
        kept += attempts[time]
        sent |= code.keys()
    return kept, notes


def _code_in(
    uploads: list[Upload], level: dict[str, Node], wanted: set[str]
) -> dict[str, str] | None:
    """The names of the Python files, by `key`. None if an archive or notebook is unreadable."""
    with (
        suppress(Refused),
        list_contents([((one.file or one.entry,), level[one.entry]) for one in uploads]) as listing,
    ):
        packed = [file for file in listing.files if is_package(file.name, file)]
        if all(is_notebook(file.name) and not file.fault for file in packed):
            names = {key(file.name): file.name for file in listing.files}
            return {k: name for k, name in names.items() if k in wanted or unmarked(name).is_python}
    return None
