"""The `bellmark` command. Each verb imports what it needs, so `--help` answers at once."""

import argparse
import errno
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bellmark.errors import UserError
from bellmark.installed import version
from bellmark.startup import tune

if TYPE_CHECKING:
    from bellmark.course import Course

Option = tuple[str, dict[str, Any]]  # what `add_argument` is given
Verb = Callable[..., int | None]  # it may return an exit code
VERBS: dict[Verb, tuple[str, Sequence[Option]]] = {}  # each with its example and options


def main(arguments: Sequence[str] | None = None) -> int:
    tune()
    options = vars(parser().parse_args(arguments))
    try:
        return options.pop("run")(**options) or 0
    except UserError as error:
        print(f"bellmark: {error}", file=sys.stderr)
    except BrokenPipeError:  # as in `bellmark audit | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        advice = "Free some space and run it again" if is_full else "Check the path and permissions"
        print(f"bellmark: {error}. {advice}.", file=sys.stderr)
    except KeyboardInterrupt:
        print("bellmark: interrupted. Run the same command to go on.", file=sys.stderr)
        return 130
    return 1


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="bellmark",
        description="Build, check and grade the course's homework. Commands use the course that "
        "the current folder is in, or else the bundled one.",
        epilog="example: bellmark release hw1",
    )
    top.add_argument("--version", action="version", version=f"bellmark {version()}")
    verbs = top.add_subparsers(required=True, metavar="COMMAND")
    for run, (example, options) in VERBS.items():
        name = run.__name__.replace("_", "-")
        epilog = f"example: bellmark {name} {example}".strip()
        sub = verbs.add_parser(name, help=run.__doc__, description=run.__doc__, epilog=epilog)
        sub.set_defaults(run=run)
        for flag, settings in options:
            sub.add_argument(flag, **settings)
    return top


def verb(example: str, *options: Option) -> Callable[[Verb], None]:
    """Makes the function a command, with its docstring as the help."""
    return lambda run: VERBS.update({run: (example, options)})


def option(flag: str, help: str, **settings: Any) -> Option:
    return flag, settings | {"help": help}


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} will not do. Give a whole number from 1 up.")
    return int(text)


def folder(text: str) -> Path:
    for path in (Path(text), *Path(text).parents):
        if os.path.lexists(path) and not os.path.isdir(path):
            raise argparse.ArgumentTypeError(f"{path} is a file. Name a folder instead.")
    return Path(text)


ASSIGNMENT = option("assignment", "such as hw1")
ASSIGNMENTS = option("assignments", "default: all of them", nargs="*")
SUBMISSION = option("submission", "a folder, a zip or a file", type=Path)
OUT = option("--out", "where to write", type=folder, required=True, metavar="DIR")
JOBS = option("--jobs", "default: one for each core", type=positive, metavar="N")
PARTS = option("--part", "only this part (repeatable)", action="append", dest="parts")
NO_ISOLATION = option(
    "--no-isolation",
    "run the code with your own rights: only for code that you trust",
    dest="isolation",
    action="store_false",
)


@verb(
    "hw1 --out dist",
    ASSIGNMENTS,
    option("--out", "default: dist", type=folder, default="dist", metavar="DIR"),
)
def release(assignments: list[str], out: Path) -> None:
    """Build the student zip and the Gradescope zip."""
    from bellmark.release import run

    run.release(*_course_and(assignments), out)


@verb(
    "hw1 submission.zip --out graded",
    ASSIGNMENT,
    SUBMISSION,
    OUT,
    NO_ISOLATION,
    option("--metadata", "Gradescope's, for the policy", type=Path, metavar="FILE"),
)
def grade(
    assignment: str, submission: Path, out: Path, isolation: bool, metadata: Path | None
) -> None:
    """Grade one submission."""
    from bellmark.classroom.single import grade_one

    bundle, secrets = _prepare(assignment, submission, metadata)
    results = grade_one(bundle, submission, out, metadata, isolation=isolation, secrets=secrets)
    if results["extra_data"]["status"] == "grader_fault":
        raise UserError(f"The grader failed, so {out / 'results.json'} holds no grade. See above.")
    most = sum(row["max_score"] for row in results["tests"])
    print(results["output"].encode("ascii", "backslashreplace").decode())
    print(f"Score: {results['score']:g} / {most:g}. Feedback: {out / 'results.json'}")


@verb(
    "hw1 export.zip --out graded",
    ASSIGNMENT,
    option("export", "a download from Gradescope or an LMS, or a folder of folders", type=Path),
    OUT,
    NO_ISOLATION,
    option(
        "--adjust",
        "a spreadsheet of marks for written questions, corrections and days late",
        type=Path,
        metavar="FILE",
    ),
    option(
        "--gradebook",
        "the gradebook that your LMS exports, to be filled in and written as gradebook.csv",
        type=Path,
        metavar="FILE",
    ),
    option(
        "--published",
        "grades are out, so the feedback pages show hidden checks and the total",
        action="store_true",
    ),
    option(
        "--canvas-late-policy",
        "whether Canvas deducts for lateness itself; if it does, Bellmark does not",
        choices=["on", "off"],
    ),
    JOBS,
)
def grade_class(assignment: str, export: Path, out: Path, **options: Any) -> None:
    """Grade a whole class."""
    from bellmark.classroom import run

    bundle, secrets = _prepare(assignment, export, options["adjust"], options["gradebook"])
    options["canvas_deducts"] = {"on": True, "off": False}.get(options.pop("canvas_late_policy"))
    run.grade_class(bundle, export, out, run.ClassOptions(**options), secrets)


@verb("hw1 submission.zip --out regrade", ASSIGNMENT, SUBMISSION, OUT)
def reproduce(assignment: str, submission: Path, out: Path) -> None:
    """Write a folder in which pytest runs every check on one submission."""
    from bellmark.course import find_course
    from bellmark.reproduce import reproduce

    _require(submission)
    print(*reproduce(find_course(), assignment, submission, out), sep="\n")


@verb(
    "hw1 --part rtdp --seeds 20",
    ASSIGNMENTS,
    PARTS,
    option(
        "--seeds",
        "grading seeds for each correct solution (default: 3)",
        type=positive,
        default=3,
        metavar="N",
    ),
    option(
        "--only",
        "only this kind of trial (repeatable)",
        action="append",
        choices=["mistakes", "mixes", "mutants", "correct", "cheats", "hints"],
    ),
    option("--match", "only mistakes whose part/id matches this pattern", metavar="TEXT"),
    option("--verbose", "a line for each mistake", action="store_true"),
    JOBS,
)
def audit(assignments: list[str], **options: Any) -> int:
    """Measure how accurate the checks are."""
    from bellmark.audit import run

    return 0 if run.audit(*_course_and(assignments), run.AuditOptions(**options)) else 1


@verb(
    "hw1",
    ASSIGNMENT,
    PARTS,
    option("--record", "find out again which checks each mistake fails", action="store_true"),
    JOBS,
)
def rubric(assignment: str, parts: list[str] | None, record: bool, jobs: int | None) -> None:
    """List every mistake with its price."""
    from bellmark import rubric
    from bellmark.course import find_course

    course = find_course()
    graded = course.assignment(assignment).file.parts
    if unknown := [part for part in parts or [] if part not in graded]:
        raise UserError(f"No part is named {unknown[0]!r} here. Try: {', '.join(graded)}.")
    chosen = course, assignment, parts or graded
    for line in rubric.record(*chosen, jobs) if record else rubric.listing(*chosen):
        print(line, flush=True)


@verb("my-course", option("folder", "a new or empty folder", type=folder, metavar="DIR"))
def init(folder: Path) -> None:
    """Start a course of your own."""
    from bellmark.authoring.copying import start_course

    start_course(folder)
    print(f"The course is in {folder}. Keep it private: its seeds and zips are for staff only.")
    print("Run `bellmark release` there to build its zips.")


@verb("q_learning", option("paths", "a file, a folder or a part's name", nargs="+", metavar="PATH"))
def edit(paths: list[str]) -> None:
    """Copy bundled files into this course, to change them."""
    from bellmark.authoring import copying

    print(*copying.edit(paths), sep="\n")
    print("These are yours to change, and `bellmark upgrade` will merge later changes into them.")
    print("If you delete one, the course goes without it. This command brings it back.")


@verb("")
def upgrade() -> None:
    """Move this course to the installed Bellmark, keeping your edits."""
    from bellmark.authoring.upgrade import upgrade

    print(*upgrade(), sep="\n")


@verb("sarsa", option("name", "the student's file, without .py"))
def new_part(name: str) -> None:
    """Start a small working part in this course."""
    from bellmark.authoring.scaffold import start_part

    print(*start_part(name), sep="\n")
    print(f"The part works as it stands: try `bellmark audit {name}` or `bellmark release {name}`.")
    print("docs/authoring.md shows how to make it your own.")


def _course_and(assignments: list[str]) -> tuple["Course", list[str]]:
    """The course, and those assignments or else all that it has."""
    from bellmark.course import find_course

    course = find_course()
    if not (every := course.assignment_names()):
        raise UserError("The course has no assignment. Start one with `bellmark new-part NAME`.")
    return course, list(dict.fromkeys(assignments or every))


def _require(*paths: Path | None) -> None:
    for path in paths:
        if path and not path.exists():
            raise UserError(f"{path} does not exist. Check the path.")


def _prepare(assignment: str, *inputs: Path | None) -> tuple[Path, list[Path]]:
    """The bundle to grade with, and the folders that student code must not see."""
    from bellmark.course import bundled_course, find_course
    from bellmark.release.cache import cache_root
    from bellmark.release.stage import staged_bundle

    _require(*inputs)
    course = find_course()
    return staged_bundle(course, assignment), [course.folder, bundled_course().root, cache_root()]
