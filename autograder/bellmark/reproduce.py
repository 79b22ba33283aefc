"""`bellmark reproduce`: a folder in which pytest gives a submission the grader's verdicts."""

from pathlib import Path

from bellmark.course import Course
from bellmark.errors import UserError
from bellmark.grading.grader import Grader
from bellmark.installed import read_folders
from bellmark.intake import Refused
from bellmark.kit.judging.manifest import json_bytes
from bellmark.release.sources import support_files, write_files
from bellmark.release.stage import staged_bundle
from bellmark.release.student import code_files
from bellmark.sandbox.folders import fill

# pytest would run the student's own settings and plugins, which grading never reads.
PYTEST_FILES = ("conftest.py", "pytest.toml", "pytest.ini")
WARNING = (
    "pytest there is NOT isolated: the student's code runs with your own rights, so read it first. "
    "The folder holds the hidden checks and parts of the solution, so never share it."
)


def reproduce(course: Course, name: str, submission: Path, out: Path) -> list[str]:
    """Only copies files: none of the student's code runs. Returns the lines to print."""
    if out.is_dir() and any(out.iterdir()):
        raise UserError(f"{out} is not empty. Name a new or empty folder with --out.")
    bundle = staged_bundle(course, name)
    grader = Grader(bundle)
    try:
        submitted, problems = grader.take_in(submission)
    except Refused as reason:
        raise UserError(f"The grader refuses this submission, so it scores 0. {reason}") from None
    ours = code_files(course, course.assignment(name), bundle) | support_files(course)
    ours = {path: ours[path] for path in ours if path.removeprefix("earlier/") not in grader.stubs}
    ours |= read_folders(bundle, "checks")
    ours["checks/grading.json"] = json_bytes({"seed": grader.settings.seed, "sound": grader.sound})
    ours["README.md"] = (
        f"Run `pytest` here, with `-k 2.4`, `-s` or `--pdb`.\n\n{WARNING}\n".encode()
    )
    theirs = [path for path in submitted if path not in ours and not path.endswith(PYTEST_FILES)]
    fill(str(out), {path: submitted[path] for path in theirs}, owner=None)
    write_files(ours, out)
    return [*problems.values(), f"Run `pytest` in {out} to see every check.", WARNING]
